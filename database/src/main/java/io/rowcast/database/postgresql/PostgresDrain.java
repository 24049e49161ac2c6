package io.rowcast.database.postgresql;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One repeatable-read transaction at the source: the changes that it sees, and the catalog that explains them. */
final class PostgresDrain implements ChangeLog.Drain {

    private final Server server;
    private final Connection connection;
    private final Checkpoint from;
    private final Owner owner;
    private final Inspection inspection;
    private final Map<TableName, String> marks = new LinkedHashMap<>();

    private final List<TableShape> unwatched = new ArrayList<>();
    private final ChangeReader reader = new ChangeReader();
    private final LatePeek peek;
    private final Checkpoint to;
    private boolean anyRecorded;
    private boolean readToEnd = true;

    /** What a drain needs from its log. */
    interface Owner {
        /** Stores the drain's number at the source, durably. */
        void claim(Checkpoint checkpoint) throws SQLException;

        /** Takes the drain's connection back. */
        void release(boolean reusable);
    }

    /** Takes the snapshot, as the first query of the connection's transaction. */
    PostgresDrain(
            Server server, Connection connection, String epoch, Checkpoint from, CurrentShapes shapes, Owner owner)
            throws SQLException {
        this.server = server;
        this.connection = connection;
        this.from = from;
        this.owner = owner;
        this.peek = new LatePeek(server, connection);
        this.to = nextIfContinuous(epoch);
        this.inspection = new Inspection(server, connection, shapes, from, to);
    }

    static String sourceIdentity(Server server) {
        return "(SELECT system_identifier FROM pg_control_system()) || '/' || %s::regclass::oid"
                .formatted(Server.literal(server.own(CaptureObjects.CHANGE)));
    }

    private Checkpoint nextIfContinuous(String epoch) throws SQLException {
        String query = """
                SELECT pg_current_snapshot()::text AS snapshot, epoch, drained, purged, %s AS source,
                       EXISTS (SELECT FROM %s WHERE xid = '1') AS sentinel
                FROM %s""".formatted(
                        sourceIdentity(server), server.own(CaptureObjects.CHANGE), server.own(CaptureObjects.CAPTURE));
        return Sql.first(connection, query, row -> {
                    if (!row.getString("epoch").equals(epoch)) {
                        throw broken("now belongs to another capture");
                    } else if (!row.getString("source").equals(from.source())) {
                        throw broken("is another database than before, or was restored from a dump");
                    } else if (row.getLong("drained") < from.drain()) {
                        throw broken("was restored to an earlier time");
                    } else if (row.getLong("purged") > from.drain()) {
                        throw broken("has handed over changes that this state folder lacks; the folder is an old copy");
                    } else if (!row.getBoolean("sentinel")) {
                        throw broken("had its change table emptied");
                    }
                    return from.then(row.getString("snapshot"), row.getLong("drained"));
                })
                .orElseThrow(() -> broken("had table " + CaptureObjects.CAPTURE + " emptied"));
    }

    private RowcastException broken(String what) {
        return RowcastException.broken("source " + server.link() + " " + what);
    }

    /** The unbroken tables that have new partitions with no truncate trigger. */
    List<TableShape> unwatchedPartitions() {
        return unwatched;
    }

    /** Compares each table with its mark. */
    void inspect(List<Inspection.Marked> marked) throws SQLException {
        for (Inspection.Intact table : inspection.compare(marked)) {
            TableName name = table.table().name();
            TableShape now = table.now();
            boolean changed = !now.equals(table.before());
            Optional<String> reason =
                    changed && now.root().partitioned() ? breakOfPartitions(table.before(), now) : Optional.empty();
            if (reason.isPresent()) {
                inspection.breakTable(name, reason.get());
                continue;
            }
            reader.include(table.table(), table.former().columns().size(), now);
            peek.include(name, now);
            if (now.parts().stream().anyMatch(part -> part.truncateTrigger().isEmpty())) {
                unwatched.add(now);
            }
            if (changed) {
                marks.put(name, Json.write(now));
            }
        }
    }

    private Optional<String> breakOfPartitions(TableShape before, TableShape now) throws SQLException {
        String recorded = "FROM " + server.own(CaptureObjects.CHANGE) + " WHERE " + from.finishedBy(to);
        if (Sql.test(
                connection,
                "SELECT EXISTS (SELECT " + recorded + " AND operation = 'X' AND relid = ANY (?::oid[]))",
                (Object) now.oids().toArray(Long[]::new))) {
            return Optional.of("a partition was truncated by a transaction that could not read all its rows");
        }
        for (TableShape.Part part : before.parts()) {
            if (part.truncateTrigger().isEmpty()
                    && now.parts().stream().anyMatch(same -> same.oid() == part.oid() && same.file() != part.file())) {
                return Optional.of("its new partition " + part.name() + " was truncated before Rowcast could watch it");
            }
        }
        // A new partition is harmless if its triggers saw every row that it holds.
        for (TableShape.Part leaf : now.leavesAddedSince(before)) {
            String balance =
                    """
                    SELECT (SELECT count(*) FROM %1$s) = coalesce(sum(CASE operation WHEN 'I' THEN 1 WHEN 'D' THEN -1 END), 0)
                    %2$s AND relid = %3$s AND id > (SELECT coalesce(max(id), 0) %2$s AND relid = %4$s AND operation = 'T')""".formatted(leaf.sql(), recorded, leaf.oid(), now.root().oid());
            if (!Sql.test(connection, balance)) {
                return Optional.of("its new partition " + leaf.name() + " holds other rows than the triggers saw");
            }
        }
        return Optional.empty();
    }

    @Override
    public Map<TableName, String> breaks() {
        return inspection.breaks();
    }

    @Override
    public Map<TableName, String> marks() {
        return marks;
    }

    @Override
    public Map<TableName, Table> grown() {
        return inspection.grown();
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        readToEnd = false;
        anyRecorded = server.errors()
                .get(() -> reader.read(
                        connection,
                        server.own(CaptureObjects.CHANGE),
                        from.finishedBy(to),
                        inspection.checkingLabels(receiver)));
        readToEnd = true;
        reader.misfits().forEach(name -> inspection.breakTable(name, "a change to it was recorded with other columns"));
    }

    @Override
    public Optional<ChangeLog.Peek> peek() {
        return Optional.of(peek);
    }

    @Override
    public Connection snapshot() {
        return connection;
    }

    @Override
    public Optional<String> claim() {
        // The first is claimed even so, which dates the rows that were there before any change.
        if (!anyRecorded && from.drain() > 0) {
            return Optional.empty();
        }
        server.errors().run(() -> owner.claim(to));
        return Optional.of(Json.write(to));
    }

    @Override
    public Snapshot rows() {
        return new CutReader(server, connection, this::close);
    }

    @Override
    public void close() {
        owner.release(readToEnd);
    }
}
