package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.type.TextType;
import io.rowcast.database.Filter;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;

/** Writes filters as SQL on a table or its alias. Text is compared by its column's collation. */
record Filters(CharacterSets characterSets, String table) {
    /** What follows WHERE. */
    String sql(Filter filter) {
        if (filter instanceof Filter.Bounded bounded) {
            String name = name(bounded.column());
            // These sort by the order of their members, and compare as text.
            String ordered =
                    Declared.of(bounded.column().declared()).members().isEmpty() ? name : "concat(" + name + ")";
            Function<String, String> literal = literals(bounded.column());
            return bounded.condition(ordered, bound -> bound.operator() + " " + literal.apply(bound.value()))
                    + bounded.limit(ordered);
        }
        Filter.Listed listed = (Filter.Listed) filter;
        List<List<String>> rows = listed.converted(this::literals);
        return listed.condition(
                this::name,
                () -> rows.isEmpty()
                        ? "FALSE"
                        : "(%s) IN (%s)"
                                .formatted(
                                        listed.equal().stream().map(this::name).collect(joining(", ")),
                                        rows.stream()
                                                .map(row -> "(" + String.join(", ", row) + ")")
                                                .collect(joining(", "))));
    }

    private Function<String, String> literals(Column column) {
        if (!(column.type() instanceof TextType type)) {
            return new Codec(column)::sql;
        }
        Declared declared = Declared.of(column.declared());
        IntPredicate characters = characterSets.named(declared.characterSet());
        return text -> {
            Codec.require(text.codePoints().allMatch(characters), "a character that the column lacks");
            // In a list of several columns, the server would compare the bytes without converting them.
            return "CONVERT(%s USING %s) COLLATE `%s`"
                    .formatted(Codec.quoted((String) type.decode(text)), declared.characterSet(), declared.collation());
        };
    }

    private String name(Column column) {
        return Server.of(table, column.name());
    }
}
