package io.rowcast.transform;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The tables that a query may read: those that it holds as a word, or that the views and routines behind it do. */
final class Reach {
    private static final List<Pattern> NAMES = Stream.of(
                    "([\\w$]++)", "\"((?:[^\"]|\"\")++)\"", "`((?:[^`]|``)++)`", "\\[([^]]++)]")
            .map(name -> Pattern.compile(name, Pattern.UNICODE_CHARACTER_CLASS))
            .toList();

    private Reach() {}

    /** Every table, if a definition on the way is hidden. */
    static Predicate<TableName> of(String query, Queries database) {
        StringBuilder sql = new StringBuilder(query);
        Set<String> asked = new HashSet<>();
        for (Set<String> names = names(List.of(query), asked); !names.isEmpty(); ) {
            asked.addAll(names);
            Optional<List<String>> definitions = database.definitions(names);
            if (definitions.isEmpty()) {
                return table -> true;
            }
            definitions.get().forEach(definition -> sql.append('\n').append(definition));
            names = names(definitions.get(), asked);
        }
        String all = sql.toString();
        return table -> RowQuery.mentions(all, table.name());
    }

    private static Set<String> names(List<String> texts, Set<String> known) {
        return texts.stream()
                .flatMap(text ->
                        NAMES.stream().flatMap(name -> name.matcher(text).results()))
                .map(found ->
                        found.group(1).replace("\"\"", "\"").replace("``", "`").toLowerCase(Locale.ROOT))
                .filter(name -> !known.contains(name))
                .collect(toSet());
    }
}
