package io.rowcast.database.postgresql;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Trigger capture on one PostgreSQL database. Its connection holds an advisory lock for as long as it is open. */
final class PostgresChangeLog implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresChangeLog.class);

    /** The application's writes queue behind a waiting lock, so Rowcast gives up soon and tries again later. */
    private static final String SESSION_SETUP =
            "SET lock_timeout = '1s'; SET enable_seqscan = off; SET work_mem = '64MB'";

    private static final int LOCK_CLASS = 0x526f7763;
    private static final Duration PURGE_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WATCH_RETRY = Duration.ofSeconds(1);
    private static final String UNDEFINED_TABLE = "42P01";

    private final Server server;
    private final Catalog catalog;
    private final CaptureObjects objects;
    private final Connection connection;
    private final Map<String, TableShape> parsedMarks = new WeakHashMap<>();

    private @Nullable Checkpoint purged;
    private long purgedAtNanos = System.nanoTime();
    private @Nullable Quiet quiet;
    private long watchAtNanos = System.nanoTime();

    /** A stretch with no changes. Remembering it spares each look the rows of transactions that rolled back. */
    private record Quiet(String after, Checkpoint until) {}

    private PostgresChangeLog(Server server, Catalog catalog, Connection connection) {
        this.server = server;
        this.catalog = catalog;
        this.objects = new CaptureObjects(server);
        this.connection = connection;
    }

    static PostgresChangeLog open(Server server, Catalog catalog) {
        int key = server.schema().hashCode();
        Connection connection = server.connect();
        try {
            // The wait lets the server notice that a killed process, which held the lock, is gone.
            Sql.execute(
                    connection,
                    "SET lock_timeout = '3s'; SELECT pg_advisory_lock(" + LOCK_CLASS + ", " + key + ");"
                            + SESSION_SETUP);
            return new PostgresChangeLog(server, catalog, connection);
        } catch (SQLException failure) {
            server.discard(connection);
            if (PostgresErrors.LOCK_TIMED_OUT.equals(failure.getSQLState())) {
                throw ChangeLog.alreadyOpen("link " + server.link());
            }
            throw server.errors().translate(failure);
        }
    }

    @Override
    public Optional<String> epoch() {
        return server.errors().get(() -> {
            if (!server.exists(connection, CaptureObjects.CAPTURE)) {
                return Optional.empty();
            }
            return Sql.first(connection, "SELECT * FROM " + server.own(CaptureObjects.CAPTURE), row -> {
                RowcastException.requireKnownFormat(
                        "the change table " + CaptureObjects.CHANGE + " of link " + server.link(),
                        row.getLong("format"),
                        CaptureObjects.FORMAT);
                return row.getString("epoch");
            });
        });
    }

    @Override
    public String install(String epoch) {
        return inTransaction(() -> {
            if (!server.exists(connection, CaptureObjects.CAPTURE)) {
                execute(objects.install());
                execute(objects.revokeGrants(connection));
                Sql.update(
                        connection,
                        "INSERT INTO " + server.own(CaptureObjects.CAPTURE) + " VALUES (?, ?, 0, 0)",
                        CaptureObjects.FORMAT,
                        epoch);
            }
            String source =
                    Sql.one(connection, "SELECT " + PostgresDrain.sourceIdentity(server), row -> row.getString(1));
            return Json.write(Checkpoint.beginning(source));
        });
    }

    @Override
    public Followed follow(Table table) {
        return inTransaction(() -> {
            lockForTriggers(table.name());
            Table now = catalog.describe(connection, List.of(table.name())).get(table.name());
            if (now == null || !now.columns().equals(table.columns())) {
                throw new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "table " + table.name() + " changed while its capture was being set up",
                        "run again");
            }
            TableShape shape = TableShape.read(connection, server, table.name());
            execute(objects.dropTriggers(connection, shape.oids()));
            execute(objects.triggers(shape));
            Sql.update(
                    connection,
                    "DELETE FROM " + server.own(CaptureObjects.CHANGE) + " WHERE relid = ANY (?::oid[])",
                    (Object) shape.oids().toArray(Long[]::new));
            return new Followed(table, Json.write(TableShape.read(connection, server, table.name())));
        });
    }

    private void lockForTriggers(TableName table) throws SQLException {
        try {
            Sql.execute(connection, "LOCK TABLE " + server.ownRows(connection, table) + " IN SHARE ROW EXCLUSIVE MODE");
        } catch (SQLException failure) {
            if (!PostgresErrors.LOCK_TIMED_OUT.equals(failure.getSQLState())) {
                throw failure;
            }
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "link " + server.link() + ": table " + table
                            + " cannot get its triggers while a transaction that wrote to it stays open",
                    "let that transaction end; pg_stat_activity shows it");
        }
    }

    @Override
    public void forget(Followed table) {
        inTransaction(() -> {
            TableShape marked = TableShape.parse(table.mark());
            List<Long> tables = new ArrayList<>(marked.oids());
            TableShape.read(connection, server, List.of(marked.root().oid()))
                    .values()
                    .forEach(now -> tables.addAll(now.oids()));
            return execute(objects.dropTriggers(connection, tables));
        });
    }

    @Override
    public void uninstall() {
        inTransaction(() -> execute(objects.uninstall()));
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        try {
            Checkpoint since =
                    quiet != null && quiet.after().equals(checkpoint) ? quiet.until() : Checkpoint.parse(checkpoint);
            Checkpoint now =
                    since.then(Sql.one(connection, "SELECT pg_current_snapshot()::text", row -> row.getString(1)));
            boolean any = Sql.test(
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
        if (drain.unwatchedPartitions().isEmpty() || System.nanoTime() - watchAtNanos < 0) {
            return drain;
        }
        drain.close();
        drain.unwatchedPartitions().forEach(this::watch);
        return snapshot(epoch, checkpoint, tables, toScan);
    }

    /** This is tried for as long as a writer stays open, so others may queue behind it only briefly and seldom. */
    private void watch(TableShape shape) {
        for (TableShape.Part part : shape.parts()) {
            try {
                if (part.truncateTrigger().isEmpty()) {
                    inTransaction(() -> {
                        Sql.execute(connection, "SET LOCAL lock_timeout = '50ms'");
                        return execute(objects.truncateTrigger(shape.root(), part));
                    });
                }
            } catch (RowcastException failure) {
                // Until this succeeds, a truncate of the partition shows as a break.
                LOG.debug("Partition {} has no truncate trigger yet: {}", part.name(), failure.getMessage());
                watchAtNanos = System.nanoTime() + WATCH_RETRY.toNanos();
            }
        }
    }

    private PostgresDrain snapshot(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        boolean scanning = !toScan.isEmpty();
        Connection reading = scanning ? server.connect() : connection;
        Loan loan = new Loan(reading, scanning);
        boolean opened = false;
        try {
            List<String> locked = new ArrayList<>();
            for (Table table : toScan) {
                locked.add(server.ownRows(reading, table.name()));
            }
            reading.setAutoCommit(false);
            Sql.execute(reading, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
            if (scanning) {
                // Before the snapshot: a table that is rewritten after it would read as empty.
                Sql.execute(
                        reading, SESSION_SETUP + "; LOCK TABLE " + String.join(", ", locked) + " IN ACCESS SHARE MODE");
            }
            PostgresDrain drain = new PostgresDrain(server, reading, epoch, Checkpoint.parse(checkpoint), loan);
            Map<Table, TableShape> marked = new LinkedHashMap<>();
            tables.forEach(
                    table -> marked.put(table.table(), parsedMarks.computeIfAbsent(table.mark(), TableShape::parse)));
            drain.inspect(marked);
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
                endTransaction();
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
            inTransaction(() -> execute(List.of(
                    "SET LOCAL synchronous_commit = off",
                    replicaIdentity(),
                    // The condition keeps a source that was just restored or replaced from losing anything.
                    """
                    WITH capture AS (UPDATE %s SET purged = %d WHERE drained >= %2$d AND %s = %s RETURNING 1)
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

    private boolean execute(List<String> statements) throws SQLException {
        for (String statement : statements) {
            Sql.execute(connection, statement);
        }
        return true;
    }

    private <T> T inTransaction(Sql.Work<T> work) {
        try {
            connection.setAutoCommit(false);
            T result = work.run();
            connection.commit();
            return result;
        } catch (SQLException failure) {
            throw server.errors().translate(failure);
        } finally {
            endTransaction();
        }
    }

    private void endTransaction() {
        try {
            if (!connection.getAutoCommit()) {
                connection.rollback();
                connection.setAutoCommit(true);
            }
        } catch (SQLException failure) {
            server.discard(connection);
        }
    }

    @Override
    public void close() {
        server.discard(connection);
    }
}
