package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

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
import java.util.function.Consumer;

/** Reads tables that were not locked before the snapshot, and so may since have been rewritten, and then read as empty. */
final class LatePeek implements ChangeLog.Peek {
    /** The class of an unknown table or column, and of a missing privilege. */
    private static final String UNREADABLE = "42";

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
    public boolean at(Table table, Consumer<Snapshot> reader) {
        return server.errors().get(() -> {
            Sql.execute(connection, "SAVEPOINT peek");
            boolean readable = lockIfUnchanged(table, requireNonNull(shapes.get(table.name())));
            if (readable) {
                try (Snapshot rows = new CutReader(server, connection, () -> {})) {
                    reader.accept(rows);
                }
            }
            Sql.execute(connection, "ROLLBACK TO peek; RELEASE peek");
            return readable;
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
                        WHERE pg_relation_filenode(id) IS DISTINCT FROM file)""",
                    root.sql(),
                    root.oid(),
                    leaves.stream().map(TableShape.Part::oid).toArray(Long[]::new),
                    leaves.stream().map(TableShape.Part::file).toArray(Long[]::new));
        } catch (SQLException failure) {
            if (TableLocks.gaveUp(failure)
                    || String.valueOf(failure.getSQLState()).startsWith(UNREADABLE)) {
                return false;
            }
            throw failure;
        }
    }
}
