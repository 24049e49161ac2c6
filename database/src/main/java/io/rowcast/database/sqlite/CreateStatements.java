package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** The DDL of adopted tables. */
final class CreateStatements {
    private CreateStatements() {}

    /** SQLite looks a foreign key's parent up only when rows are written, so any order will do. */
    static List<String> of(List<Table> tables) {
        List<String> statements = new ArrayList<>();
        for (Table table : tables) {
            statements.add(table(table));
            table.indexes().forEach(index -> statements.add(index(table, index)));
        }
        return statements;
    }

    static String table(Table table) {
        StringJoiner items = new StringJoiner(
                ",\n    ", "CREATE TABLE " + Sql.quote(table.name().name()) + " (\n    ", "\n)");
        table.columns().forEach(column -> items.add(column(column)));
        if (!table.primaryKey().isEmpty()) {
            items.add("PRIMARY KEY (" + Sql.quoteAll(table.primaryKey()) + ")");
        }
        table.foreignKeys().forEach(key -> items.add(foreignKey(key)));
        return items.toString();
    }

    static String index(Table table, Index index) {
        return "CREATE %sINDEX %s ON %s %s"
                .formatted(
                        index.unique() ? "UNIQUE " : "",
                        Sql.quote(index.name()),
                        Sql.quote(table.name().name()),
                        Objects.requireNonNullElse(index.definition(), "(" + Sql.quoteAll(index.columns()) + ")"));
    }

    /** SQLite adds a column only with a constant default. */
    static String addition(Table table, Column column) {
        String fallback = column.expression();
        boolean constant = fallback != null && fallback.matches("'(?:[^']++|'')*+'|-?\\d++(?:\\.\\d++)?");
        return "ALTER TABLE %s ADD %s"
                        .formatted(
                                Sql.quote(table.name().name()),
                                (Sql.quote(column.name()) + " " + column.declared()).strip())
                + (constant ? " DEFAULT " + fallback : "");
    }

    private static String column(Column column) {
        String sql =
                (Sql.quote(column.name()) + " " + column.declared()).strip() + (column.nullable() ? "" : " NOT NULL");
        String expression = column.expression();
        if (expression == null) {
            return sql;
        } else if (column.origin() == Column.Origin.COMPUTED) {
            return sql + " GENERATED ALWAYS AS (" + expression + ") STORED";
        }
        // A lone word is a string as it stands, and would be a column in brackets.
        return sql + " DEFAULT " + (Phrase.parse(expression).size() == 1 ? expression : "(" + expression + ")");
    }

    private static String foreignKey(ForeignKey key) {
        return "FOREIGN KEY (%s) REFERENCES %s (%s)%s%s%s"
                .formatted(
                        Sql.quoteAll(key.columns()),
                        Sql.quote(key.parent().name()),
                        Sql.quoteAll(key.parentColumns()),
                        action("DELETE", key.onDelete()),
                        action("UPDATE", key.onUpdate()),
                        key.timing() == ForeignKey.Timing.DEFERRED ? " DEFERRABLE INITIALLY DEFERRED" : "");
    }

    private static String action(String event, ForeignKey.Action action) {
        return action == ForeignKey.Action.NO_ACTION ? "" : " ON " + event + " " + action.sql();
    }
}
