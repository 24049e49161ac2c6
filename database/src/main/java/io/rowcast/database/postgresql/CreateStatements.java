package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Hashing;
import io.rowcast.core.Index;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.TableOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The DDL for adopted tables. Foreign keys come last, so the tables may refer to one another in any way. */
final class CreateStatements {
    private final Server server;

    CreateStatements(Server server) {
        this.server = server;
    }

    List<String> of(Connection connection, List<Table> tables) throws SQLException {
        List<String> statements = new ArrayList<>();
        for (String schema : tables.stream()
                .map(table -> server.schemaOf(table.name()))
                .distinct()
                .toList()) {
            if (Sql.test(connection, "SELECT to_regnamespace(?) IS NULL", Sql.quote(schema))) {
                statements.add("CREATE SCHEMA IF NOT EXISTS " + Sql.quote(schema));
            }
        }
        for (Table table : tables) {
            statements.add(table(table));
            for (Column column : table.columns()) {
                if (needsSequence(column)) {
                    statements.addAll(sequence(connection, table.name(), column));
                }
            }
            table.indexes().forEach(index -> statements.add(index(table, index)));
        }
        TableOrder order = TableOrder.of(tables);
        for (Table table : tables) {
            Set<String> names = new HashSet<>();
            for (ForeignKey key : table.foreignKeys()) {
                boolean named = !key.name().isEmpty() && Adoption.fits(key.name()) && names.add(key.name());
                // A table's own rows can go in with NULL for their parents, where the columns allow it.
                boolean loose = key.parent().equals(key.child())
                        && key.columns().stream()
                                .anyMatch(name -> table.column(name).nullable());
                statements.add(foreignKey(key, named, order.isInCycle(key) && !loose));
            }
        }
        return statements;
    }

    private String table(Table table) {
        List<String> parts = new ArrayList<>();
        table.columns().forEach(column -> parts.add(column(column)));
        if (!table.primaryKey().isEmpty()) {
            parts.add("PRIMARY KEY (" + Sql.quoteAll(table.primaryKey()) + ")");
        }
        return "CREATE TABLE " + server.sql(table.name()) + " (\n    " + String.join(",\n    ", parts) + ")";
    }

    /** An unsigned bigint becomes numeric, which cannot be an identity. */
    private static boolean needsSequence(Column column) {
        return column.origin() == Column.Origin.COUNTER && column.declared().startsWith("numeric");
    }

    private List<String> sequence(Connection connection, TableName table, Column column) throws SQLException {
        String usual = table.name() + "_" + column.name() + "_seq";
        boolean free = Adoption.fits(usual)
                && Sql.test(
                        connection, "SELECT to_regclass(?) IS NULL", server.sql(new TableName(table.schema(), usual)));
        String name = server.sql(new TableName(table.schema(), free ? usual : "seq_" + Hashing.digest(usual)));
        return List.of(
                "CREATE SEQUENCE %s OWNED BY %s.%s".formatted(name, server.sql(table), Sql.quote(column.name())),
                "ALTER TABLE %s ALTER %s SET DEFAULT nextval(%s)"
                        .formatted(server.sql(table), Sql.quote(column.name()), Server.literal(name)));
    }

    String alteration(Table table, List<Column> added, List<Column> widened) {
        return Stream.concat(
                        widened.stream().flatMap(column -> widening(table.column(column.name()), column)),
                        added.stream().map(column -> "ADD " + column(column)))
                .collect(joining(", ", "ALTER TABLE " + server.sql(table.name()) + " ", ""));
    }

    private static Stream<String> widening(Column narrow, Column wide) {
        String alter = "ALTER " + Sql.quote(wide.name());
        return Stream.concat(
                wide.declared().equals(narrow.declared())
                        ? Stream.empty()
                        : Stream.of(alter + " TYPE " + wide.declared()),
                wide.nullable() == narrow.nullable() ? Stream.empty() : Stream.of(alter + " DROP NOT NULL"));
    }

    private static String column(Column column) {
        String origin = switch (column.origin()) {
            case PLAIN -> column.expression() == null ? "" : " DEFAULT " + column.expression();
            case COMPUTED -> " GENERATED ALWAYS AS (" + column.expression() + ") STORED";
            case COUNTER, STRICT_COUNTER -> needsSequence(column) ? "" : " GENERATED BY DEFAULT AS IDENTITY";
        };
        return Sql.quote(column.name()) + " " + column.declared() + origin + (column.nullable() ? "" : " NOT NULL");
    }

    private String index(Table table, Index index) {
        String definition = Objects.requireNonNullElse(index.definition(), "(" + Sql.quoteAll(index.columns()) + ")");
        if (definition.startsWith(Catalog.DEFERRABLE_UNIQUE)) {
            return "ALTER TABLE %s ADD CONSTRAINT %s %s"
                    .formatted(server.sql(table.name()), Sql.quote(index.name()), definition);
        }
        return "CREATE %sINDEX %s ON %s %s"
                .formatted(
                        index.unique() ? "UNIQUE " : "", Sql.quote(index.name()), server.sql(table.name()), definition);
    }

    /** A key in a cycle is deferrable whatever the source's is, since no order of tables or rows would load it. */
    private String foreignKey(ForeignKey key, boolean named, boolean inCycle) {
        String timing = switch (key.timing()) {
            case IMMEDIATE -> inCycle ? " DEFERRABLE" : "";
            case DEFERRABLE -> " DEFERRABLE";
            case DEFERRED -> " DEFERRABLE INITIALLY DEFERRED";
        };
        return "ALTER TABLE %s ADD %sFOREIGN KEY (%s) REFERENCES %s (%s)%s%s%s"
                .formatted(
                        server.sql(key.child()),
                        named ? "CONSTRAINT " + Sql.quote(key.name()) + " " : "",
                        Sql.quoteAll(key.columns()),
                        server.sql(key.parent()),
                        Sql.quoteAll(key.parentColumns()),
                        action(" ON DELETE ", key.onDelete()),
                        action(" ON UPDATE ", key.onUpdate()),
                        timing);
    }

    private static String action(String event, ForeignKey.Action action) {
        return action == ForeignKey.Action.NO_ACTION ? "" : event + action.sql();
    }
}
