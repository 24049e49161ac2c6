package io.rowcast.database.postgresql;

import io.rowcast.core.Capture;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Trigger capture on one PostgreSQL database. */
final class PostgresChangeLog implements ChangeLog {

    private static final Duration PURGE_INTERVAL = Duration.ofSeconds(1);

    private static final String UNDEFINED_TABLE = "42P01";

    private final Server server;
    private final CaptureSession session;
    private final CaptureObjects objects;
    private final Connection connection;
    private final CurrentShapes shapes;
    private final Map<String, TableShape> parsedMarks = new WeakHashMap<>();

    private @Nullable Checkpoint purged;
    private long purgedAtNanos = System.nanoTime() - PURGE_INTERVAL.toNanos();
    private @Nullable Quiet quiet;

    /** A stretch with no changes. Remembering it spares each look the rows of transactions that rolled back. */
    private record Quiet(String after, Checkpoint until) {}

    PostgresChangeLog(Server server) {
        this.server = server;
        this.objects = new CaptureObjects(server);
        this.session = new CaptureSession(server, Capture.TRIGGER);
        this.connection = session.connection();
        this.shapes = new CurrentShapes(server, Watch.TRIGGERS);
    }

    @Override
    public Optional<String> epoch() {
        return session.epoch(CaptureObjects.CAPTURE, CaptureObjects.FORMAT);
    }

    @Override
    public String install(String epoch) {
        return session.inTransaction(() -> {
            if (!server.exists(connection, CaptureObjects.CAPTURE)) {
                session.execute(objects.install());
                session.execute(objects.revokeGrants(connection));
                Sql.update(
                        connection,
                        "INSERT INTO " + server.own(CaptureObjects.CAPTURE) + " VALUES (?, ?, 0, 0)",
                        CaptureObjects.FORMAT,
                        epoch);
            }
            return Json.write(Checkpoint.beginning(identity()));
        });
    }

    private String identity() throws SQLException {
        return Sql.one(connection, "SELECT " + PostgresDrain.sourceIdentity(server), row -> row.getString(1));
    }

    @Override
    public String takeOver(Connection snapshot) {
        return server.errors().get(() -> Json.write(Checkpoint.at(identity(), 0, Checkpoint.snapshotOf(snapshot))));
    }

    @Override
    public Followed follow(Table table) {
        session.inTransaction(() -> session.execute(List.of(replicaIdentity())));
        return session.inTransaction(() -> {
            List<Long> before = TableShape.read(connection, server, Watch.TRIGGERS, table.name())
                    .oids();
            boolean drops = !objects.dropTriggers(connection, before).isEmpty();
            session.lockUnchanged(table, drops ? "ACCESS EXCLUSIVE" : "SHARE ROW EXCLUSIVE");
            TableShape shape = TableShape.read(connection, server, Watch.TRIGGERS, table.name());
            session.execute(objects.dropTriggers(connection, shape.oids()));
            session.execute(objects.triggers(shape));
            Sql.update(
                    connection,
                    "DELETE FROM " + server.own(CaptureObjects.CHANGE) + " WHERE relid = ANY (?::oid[])",
                    (Object) shape.oids().toArray(Long[]::new));
            return new Followed(table, Json.write(TableShape.read(connection, server, Watch.TRIGGERS, table.name())));
        });
    }

    @Override
    public void forget(Followed table) {
        List<Long> oids =
                server.errors().get(() -> TableShape.parse(table.mark()).oidsThenAndNow(connection, server));
        dropTriggers(carrier -> oids.contains(carrier.oid()));
    }

    @Override
    public void uninstall() {
        // Those on a table that has passed to another owner can only go with their functions.
        dropTriggers(CaptureObjects.Carrier::owned);
        session.inTransaction(() -> session.execute(objects.uninstall()));
    }

    /** A transaction for each table, so that none stays locked while another is waited for. */
    private void dropTriggers(Predicate<CaptureObjects.Carrier> chosen) {
        for (CaptureObjects.Carrier carrier : server.errors().get(() -> objects.carriers(connection))) {
            if (chosen.test(carrier)) {
                session.inTransaction(() -> {
                    session.lock(carrier.rows(), carrier.name(), "ACCESS EXCLUSIVE");
                    return session.execute(objects.dropTriggers(connection, List.of(carrier.oid())));
                });
            }
        }
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        try {
            Checkpoint since =
                    quiet != null && quiet.after().equals(checkpoint) ? quiet.until() : Checkpoint.parse(checkpoint);
            Checkpoint now = since.then(Checkpoint.snapshotOf(connection), since.drain());
            boolean any = !since.seesAsMuchAs(now)
                    && Sql.test(
                            connection,
                            "SELECT EXISTS (SELECT FROM %s WHERE %s)"
                                    .formatted(server.own(CaptureObjects.CHANGE), since.finishedBy(now)));
            if (!any) {
                quiet = new Quiet(checkpoint, now);
            }
            return any;
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        PostgresDrain drain = snapshot(epoch, checkpoint, tables, toScan);
        if (drain.unwatchedPartitions().isEmpty() || !session.mayTryAgain()) {
            return drain;
        }
        drain.close();
        drain.unwatchedPartitions().forEach(this::watch);
        return snapshot(epoch, checkpoint, tables, toScan);
    }

    /** Until this succeeds, a truncate of a new partition shows as a break. */
    private void watch(TableShape shape) {
        shape.parts().stream()
                .filter(part -> part.truncateTrigger().isEmpty())
                .forEach(part ->
                        session.tryBriefly(part, () -> session.execute(objects.truncateTrigger(shape.root(), part))));
    }

    private PostgresDrain snapshot(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        boolean scanning = !toScan.isEmpty();
        Connection reading = scanning ? server.connect() : connection;
        Loan loan = new Loan(reading, scanning);
        boolean opened = false;
        try {
            session.beginReading(reading, toScan);
            PostgresDrain drain = new PostgresDrain(server, reading, epoch, Checkpoint.parse(checkpoint), shapes, loan);
            drain.inspect(tables.stream()
                    .map(table -> new Inspection.Marked(
                            table.table(), parsedMarks.computeIfAbsent(table.mark(), TableShape::parse)))
                    .toList());
            opened = true;
            return drain;
        } catch (SQLException failure) {
            throw scanning ? server.errors().translate(failure) : translate(failure);
        } finally {
            if (!opened) {
                loan.release(true);
            }
        }
    }

    /** The connection that a drain reads on: the log's own, or for a cut one that lasts as long as the scan. */
    private final class Loan implements PostgresDrain.Owner {
        private final Connection reading;
        private final boolean separate;

        Loan(Connection reading, boolean separate) {
            this.reading = reading;
            this.separate = separate;
        }

        @Override
        public void claim(Checkpoint checkpoint) throws SQLException {
            connection.setAutoCommit(true);
            Sql.update(
                    connection,
                    "UPDATE " + server.own(CaptureObjects.CAPTURE) + " SET drained = ?",
                    checkpoint.drain());
        }

        @Override
        public void release(boolean reusable) {
            if (separate || !reusable) {
                server.discard(reading);
            } else {
                session.endTransaction();
            }
        }
    }

    @Override
    public void purge(String checkpoint, boolean thorough) {
        if (!thorough && System.nanoTime() - purgedAtNanos < PURGE_INTERVAL.toNanos()) {
            return;
        }
        purgedAtNanos = System.nanoTime();
        Checkpoint upTo = Checkpoint.parse(checkpoint);
        Checkpoint since = Objects.requireNonNullElse(purged, Checkpoint.beginning(upTo.source()));
        if (!upTo.equals(since)) {
            session.inTransaction(() -> session.execute(List.of(
                    "SET LOCAL synchronous_commit = off",
                    replicaIdentity(),
                    // The condition keeps a source that was just restored or replaced from losing anything.
                    """
                    WITH capture AS (UPDATE %s SET purged = %s WHERE drained >= %2$s AND %s = %s RETURNING 1)
                    DELETE FROM %s WHERE %s AND EXISTS (SELECT FROM capture)""".formatted(
                                    server.own(CaptureObjects.CAPTURE),
                                    upTo.drain(),
                                    PostgresDrain.sourceIdentity(server),
                                    Server.literal(upTo.source()),
                                    server.own(CaptureObjects.CHANGE),
                                    since.finishedBy(upTo)))));
            purged = upTo;
        }
    }

    /** A publication of all tables takes in the change table, and then refuses deletes unless it has an identity. */
    private String replicaIdentity() throws SQLException {
        String changes = server.own(CaptureObjects.CHANGE);
        boolean needed = Sql.test(connection, """
                SELECT relreplident <> 'f' AND EXISTS (SELECT FROM pg_publication) AND EXISTS (
                    SELECT FROM pg_publication_tables WHERE schemaname = ? AND tablename = relname)
                FROM pg_class WHERE oid = ?::regclass""", server.schema(), changes);
        return needed ? "ALTER TABLE " + changes + " REPLICA IDENTITY FULL" : "";
    }

    private RowcastException translate(SQLException failure) {
        return UNDEFINED_TABLE.equals(failure.getSQLState())
                ? RowcastException.broken("source " + server.link() + " has lost Rowcast's change table")
                : server.errors().translate(failure);
    }

    @Override
    public void close() {
        session.close();
    }
}
