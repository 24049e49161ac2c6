package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.RefusedException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds a row that breaks a foreign key, since SQLite's own error names neither row nor table. */
final class Orphans {
    private Orphans() {}

    /** Looks at the foreign keys from and to these tables. */
    static Optional<RefusedException> find(Connection connection, Catalog catalog, Collection<TableName> tables)
            throws SQLException {
        Set<ForeignKey> keys = new LinkedHashSet<>();
        for (TableName name : tables) {
            catalog.table(name.name()).ifPresent(table -> keys.addAll(table.foreignKeys()));
        }
        keys.addAll(catalog.referencesTo(tables));
        for (ForeignKey key : keys) {
            Optional<String> orphan =
                    orphan(connection, catalog.table(key.child().name()).orElseThrow(), key);
            if (orphan.isPresent()) {
                return Optional.of(new RefusedException(
                        RefusedException.Rule.FOREIGN_KEY,
                        "FOREIGN KEY constraint failed: %s refers by (%s) to a row that table %s does not have"
                                .formatted(orphan.get(), String.join(", ", key.columns()), key.parent())));
            }
        }
        return Optional.empty();
    }

    static void send(Connection connection, ForeignKey key, List<String> columns, Consumer<Row> receiver)
            throws SQLException {
        RowBuilder builder = new RowBuilder();
        try (PreparedStatement statement = connection.prepareStatement(query(key, columns));
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                receiver.accept(Cells.row(rows, 1, columns.size(), builder));
            }
        }
    }

    private static String query(ForeignKey key, List<String> columns) {
        List<String> references = key.columns().stream()
                .map(name -> Clauses.column(Clauses.ROW, name))
                .toList();
        return "%s WHERE %s AND NOT EXISTS (SELECT 1 FROM %s AS parent WHERE %s)"
                .formatted(
                        TableScan.query(key.child(), columns),
                        Clauses.all(references.stream().map(column -> column + " IS NOT NULL")),
                        Sql.quote(key.parent().name()),
                        Clauses.all(IntStream.range(0, references.size())
                                .mapToObj(i -> Clauses.column(
                                                "parent", key.parentColumns().get(i)) + " = +" + references.get(i))));
    }

    private static Optional<String> orphan(Connection connection, Table child, ForeignKey key) throws SQLException {
        List<Column> shown = child.key().stream().map(child::column).toList();
        return Sql.first(
                connection,
                query(key, child.key()) + " LIMIT 1",
                row -> Destination.describe(
                        child.name(),
                        shown,
                        IntStream.range(0, shown.size()).toArray(),
                        Cells.row(row, 1, shown.size(), new RowBuilder())));
    }
}
