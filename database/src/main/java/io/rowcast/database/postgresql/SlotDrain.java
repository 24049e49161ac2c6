package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One repeatable-read transaction at the source, with the logged changes that it sees and the catalog that explains them. */
final class SlotDrain implements ChangeLog.Drain {
    private final Server server;
    private final Connection connection;
    private final SlotCheckpoint from;
    private final Checkpoint to;
    private final Reading reading;
    private final Inspection inspection;
    private final Map<TableName, SlotMark> marked = new HashMap<>();
    private final List<Inspection.Intact> intact = new ArrayList<>();
    private final List<TableShape.Part> unpublished = new ArrayList<>();
    private long resume;
    private boolean reusable;
    private boolean closed;

    /** How a drain gets at the log. */
    interface Reading {
        /** Sends the transactions that a snapshot sees, and gives the position to read on from. */
        long upTo(Checkpoint snapshot, Consumer<Wal.Event> receiver);
    }

    SlotDrain(
            Server server,
            Connection connection,
            SlotCheckpoint from,
            Checkpoint to,
            List<Map.Entry<Table, SlotMark>> tables,
            CurrentShapes shapes,
            Reading reading)
            throws SQLException {
        this.server = server;
        this.connection = connection;
        this.from = from;
        this.to = to;
        this.reading = reading;
        this.inspection = new Inspection(server, connection, shapes, from.seen(), to);
        tables.forEach(each -> marked.put(each.getKey().name(), each.getValue()));
        List<Inspection.Marked> before = tables.stream()
                .map(each ->
                        new Inspection.Marked(each.getKey(), each.getValue().shape()))
                .toList();
        for (Inspection.Intact table : inspection.compare(before)) {
            List<TableShape.Part> waiting = table.now().leavesAddedSince(table.before()).stream()
                    .filter(leaf -> !leaf.watch().startsWith(Publication.FULL))
                    .toList();
            unpublished.addAll(waiting);
            intact.add(new Inspection.Intact(
                    table.former(), table.table(), table.before(), table.now().without(waiting)));
        }
    }

    /** The new partitions that are not yet published with whole rows. The drain takes them not to exist. */
    List<TableShape.Part> unpublished() {
        return unpublished;
    }

    void requireUnpublishedEmpty() throws SQLException {
        for (TableShape.Part leaf : unpublished) {
            if (Sql.test(connection, "SELECT EXISTS (SELECT FROM ONLY " + leaf.sql() + ")")) {
                throw CaptureSession.lockedOut(server, leaf.name());
            }
        }
    }

    @Override
    public Map<TableName, String> breaks() {
        return inspection.breaks();
    }

    @Override
    public Map<TableName, String> marks() {
        Map<TableName, String> marks = new HashMap<>();
        for (Inspection.Intact table : intact) {
            SlotMark now = new SlotMark(table.now(), null);
            if (!now.equals(marked.get(table.table().name()))) {
                marks.put(table.table().name(), Json.write(now));
            }
        }
        return marks;
    }

    @Override
    public Map<TableName, Table> grown() {
        return inspection.grown();
    }

    /** Under a deferrable key, a row may take another's key before that one has given it up. */
    @Override
    public boolean isOrdered() {
        return intact.stream().flatMap(table -> table.now().parts().stream()).noneMatch(TableShape.Part::deferrable);
    }

    @Override
    public boolean isRepeatable() {
        return false;
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        boolean logsGenerated =
                server.errors().get(() -> Server.version(connection)) >= Publication.PUBLISHES_GENERATED;
        Predicate<Column> isLogged = column -> logsGenerated || column.origin() != Column.Origin.COMPUTED;
        GeneratedColumns generated =
                new GeneratedColumns(server, connection, inspection, inspection.checkingLabels(receiver));
        LoggedChanges changes = new LoggedChanges(inspection, to, generated);
        for (Inspection.Intact table : intact) {
            changes.include(
                    table, requireNonNull(marked.get(table.table().name())).since(), isLogged);
            if (!table.table().columns().stream().allMatch(isLogged)) {
                generated.include(table.table(), table.now().root().oid());
            }
        }
        resume = reading.upTo(to, changes);
        generated.flush();
        intact.stream()
                .filter(table -> !breaks().containsKey(table.table().name()))
                .forEach(table -> sendNewPartitions(table, receiver));
        reusable = true;
    }

    /** The log lacks what a partition got before it was published, so its rows are taken from the snapshot. */
    private void sendNewPartitions(Inspection.Intact source, Consumer<ChangeLog.Recorded> receiver) {
        Table table = source.table();
        for (TableShape.Part leaf : source.now().leavesAddedSince(source.before())) {
            try (RowReader.Scan scan =
                    new TableScans(server, connection, server.errors()).scan(leaf, table.columnNames())) {
                for (Row row = scan.next(); row != null; row = scan.next()) {
                    receiver.accept(new ChangeLog.Recorded(
                            new Change.Insert(table, row), Long.MIN_VALUE, 0, System.currentTimeMillis()));
                }
            }
            if (!server.errors().get(() -> hasSameFile(leaf))) {
                throw new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "the new partition " + leaf.name() + " of table " + table.name()
                                + " was rewritten while it was read",
                        "none is needed; it is read again");
            }
        }
    }

    private boolean hasSameFile(TableShape.Part leaf) throws SQLException {
        return Sql.test(connection, "SELECT pg_relation_filenode(?::regclass) = ?::oid", leaf.sql(), leaf.file());
    }

    @Override
    public Connection snapshot() {
        return connection;
    }

    /** The marker has stored the drain's number at the source. */
    @Override
    public Optional<String> claim() {
        return Optional.of(Json.write(new SlotCheckpoint(to, Math.max(resume, from.lsn()))));
    }

    @Override
    public Snapshot rows() {
        reusable = false;
        return new CutReader(server, connection, this::close);
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (reusable) {
                connection.rollback();
                connection.close();
                return;
            }
        } catch (SQLException gone) {
            // It is discarded below.
        }
        server.discard(connection);
    }
}
