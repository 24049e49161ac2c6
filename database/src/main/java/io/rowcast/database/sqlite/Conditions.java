package io.rowcast.database.sqlite;

import io.rowcast.database.Where;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** WHERE clauses that pick any number of rows. */
final class Conditions {
    private Conditions() {}

    /** The clause, or nothing if it picks every row. Its parameters are added to {@code values}. */
    static String of(String table, Where where, List<String> vacant, List<@Nullable Object> values) {
        StringJoiner condition = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        List<Integer> varying = new ArrayList<>();
        // SQLite may use only the first column of an index for a list of several, so a share's columns stand apart.
        for (int position : where.equal()) {
            String first = where.rows().get(0).text(position);
            if (where.rows().stream().allMatch(row -> Objects.equals(row.text(position), first))) {
                condition.add(Clauses.column(table, name(where, position)) + " = " + Statements.PARAMETER);
                values.add(Cells.value(first));
            } else {
                varying.add(position);
            }
        }
        if (!varying.isEmpty()) {
            int[] equal = varying.stream().mapToInt(Integer::intValue).toArray();
            List<String> names =
                    varying.stream().map(position -> name(where, position)).toList();
            where.rows().forEach(row -> Cells.addValues(row, equal, values));
            condition.add("(%s) IN (SELECT * FROM (VALUES %s))"
                    .formatted(
                            Clauses.columns(table, names),
                            String.join(
                                    ", ",
                                    Collections.nCopies(
                                            where.rows().size(), "(" + Statements.parameters(equal.length) + ")"))));
        }
        Stream.concat(where.nulls().stream(), vacant.stream())
                .forEach(name -> condition.add(Clauses.column(table, name) + " IS NULL"));
        return condition.toString();
    }

    private static String name(Where where, int position) {
        return where.destination().columns().get(position).name();
    }
}
