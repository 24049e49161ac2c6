package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Reads tables that were not locked before the snapshot, and so may since have been rewritten, and then read as empty. */
final class LatePeek implements ChangeLog.Peek {
    private static final Set<String> UNKNOWN_NAMES = Set.of("3F000", "42P01", "42703");

    private final Server server;
    private final Connection connection;
    private final Map<TableName, TableShape> shapes = new HashMap<>();

    LatePeek(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    /** Takes a table's shape at the snapshot. */
    void include(TableName table, TableShape shape) {
        shapes.put(table, shape);
    }

    /** The savepoint gives back the lock, and the settings that reading changes. */
    @Override
    public void at(Table table, Consumer<Snapshot> reader) {
        server.errors().run(() -> {
            Sql.execute(connection, "SAVEPOINT peek");
            if (!lockIfUnchanged(table, requireNonNull(shapes.get(table.name())))) {
                // A later snapshot can read it, or shows the break.
                throw new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "link " + server.link() + ": table " + table.name()
                                + " must be read to order its changes, but is locked or has just been altered",
                        "end the transaction that holds the lock; pg_stat_activity shows it");
            }
            try (Snapshot rows = new CutReader(server, connection, () -> {})) {
                reader.accept(rows);
            }
            Sql.execute(connection, "ROLLBACK TO peek; RELEASE peek");
        });
    }

    /** Both {@code regclass} and {@code pg_relation_filenode} look past the snapshot. */
    private boolean lockIfUnchanged(Table table, TableShape shape) throws SQLException {
        TableShape.Part root = shape.root();
        String rows = (root.partitioned() ? "" : "ONLY ") + root.sql();
        List<TableShape.Part> leaves = shape.leaves();
        try {
            TableLocks.together(connection, rows, "ACCESS SHARE");
            Sql.execute(connection, "SELECT %s FROM %s LIMIT 0".formatted(Sql.quoteAll(table.columnNames()), rows));
            return Sql.test(
                    connection,
                    """
                    SELECT ?::regclass = ?::oid AND NOT EXISTS (
                        SELECT FROM unnest(?::oid[], ?::oid[]) leaf (id, file)
                        WHERE coalesce(pg_relation_filenode(id), 0) <> file)""",
                    root.sql(),
                    root.oid(),
                    leaves.stream().map(TableShape.Part::oid).toArray(Long[]::new),
                    leaves.stream().map(TableShape.Part::file).toArray(Long[]::new));
        } catch (SQLException failure) {
            if (TableLocks.gaveUp(failure) || UNKNOWN_NAMES.contains(String.valueOf(failure.getSQLState()))) {
                return false;
            }
            throw failure;
        }
    }
}
