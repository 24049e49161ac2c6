package io.rowcast.database.sqlite;

import io.rowcast.database.Where;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** WHERE clauses that pick any number of rows. */
final class Conditions {
    private Conditions() {}

    /** The clause, or nothing if it picks every row. Its parameters are added to {@code values}. */
    static String of(String table, Where where, List<String> vacant, List<@Nullable Object> values) {
        StringJoiner condition = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        int[] equal = where.equal().stream().mapToInt(Integer::intValue).toArray();
        List<String> names = where.equal().stream()
                .map(position -> where.destination().columns().get(position).name())
                .toList();
        where.rows().forEach(row -> Cells.addValues(row, equal, values));
        if (where.rows().size() == 1) {
            names.forEach(name -> condition.add(Clauses.column(table, name) + " = " + Statements.PARAMETER));
        } else {
            // Without the SELECT, SQLite would use no index.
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
}
