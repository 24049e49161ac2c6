package io.rowcast.ldap.source;

import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The columns that an item's rules may read. A directory knows hundreds of attributes, so its tables have only those.
 *
 * @param all whether the rules also copy the columns that they do not name
 * @param copied the names that must be attributes
 * @param masked the names that a copy of the other columns must leave out
 * @param words every word of the scripts, queries and routes; those that are attributes become columns
 * @param ownProgress whether the item names its progress column
 */
public record Uses(boolean all, Set<String> copied, Set<String> masked, Set<String> words, boolean ownProgress) {
    private static final List<String> NAMING_KEYS =
            List.of("filter", "route", "progress_column", "chunk_column", "change_flag_column", "owner_column");
    private static final Set<String> CONSTANT_KEYS = Set.of("const", "default", "values", "when", "type");
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");
    private static final Pattern WORD = Pattern.compile("[A-Za-z]\\w*+");

    static Uses read(Section table, Set<String> copied, Set<String> masked) {
        Set<String> words = new TreeSet<>();
        NAMING_KEYS.forEach(key -> table.optional(key).ifPresent(setting -> gather(setting, words)));
        List<Setting> into = table.optional("into").map(Setting::list).orElse(List.of());
        boolean all = into.isEmpty();
        for (Setting item : into) {
            Map<String, Setting> keys = entries(item);
            Map<String, Setting> columns = keys.containsKey("columns") ? entries(keys.get("columns")) : Map.of();
            all |= keys.containsKey("other_columns")
                    || columns.values().stream()
                            .noneMatch(rule -> rule.peek("remove").isEmpty());
            columns.forEach((name, rule) -> {
                // Some rules read the source column of their own column's name.
                if (!rule.list().stream().allMatch(Uses::namesItsInput)) {
                    words.add(name);
                }
                gather(rule, words);
            });
        }
        return new Uses(
                all, copied, masked, words, table.optional("progress_column").isPresent());
    }

    private static boolean namesItsInput(Setting rule) {
        return !rule.isMap() || Stream.of("copy", "script", "const").anyMatch(entries(rule)::containsKey);
    }

    private static Map<String, Setting> entries(Setting setting) {
        return setting.isMap() ? setting.named() : Map.of();
    }

    private static void gather(Setting setting, Set<String> words) {
        if (setting.isMap()) {
            setting.named().forEach((key, value) -> {
                if (!CONSTANT_KEYS.contains(key)) {
                    gather(value, words);
                }
            });
        } else if (!setting.isEmpty() && setting.list().contains(setting)) {
            // A name with a hyphen is no word, and a script may quote one.
            words.add(setting.text());
            WORD.matcher(QUOTED.matcher(setting.text()).replaceAll(" "))
                    .results()
                    .forEach(word -> words.add(word.group()));
        } else if (!setting.isEmpty()) {
            setting.list().forEach(item -> gather(item, words));
        }
    }
}
