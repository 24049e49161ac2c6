package io.rowcast.router;

import static java.util.stream.Collectors.joining;

import io.rowcast.config.Location;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.Table;
import java.util.Set;

/** Makes the failure of a rule on a row, which names the rule's place, the table and the key. */
record Blame(Location location, String setting, Table table, Set<String> maskedColumns) {
    RowException of(Row row, String what, String fix) {
        Problem problem = location.problem("`" + setting + "` fails on " + describe(row) + ": " + what, fix);
        return new RowException(problem.what(), problem.fix());
    }

    private String describe(Row row) {
        if (table.key().isEmpty()) {
            return "a row of table " + table.name() + ", which has no key";
        }
        return table.key().stream()
                .map(name -> name + "=" + show(name, row))
                .collect(joining(", ", "table " + table.name() + ", key (", ")"));
    }

    private String show(String column, Row row) {
        if (maskedColumns.contains(column)) {
            return "<masked>";
        }
        String text = row.fields().text(table.columnNames().indexOf(column));
        return text == null ? "NULL" : table.column(column).type().show(text);
    }
}
