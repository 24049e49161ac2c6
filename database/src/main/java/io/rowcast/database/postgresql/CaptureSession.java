package io.rowcast.database.postgresql;

import io.rowcast.core.Capture;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connection of one way of capturing. It holds an advisory lock for as long as it is open. */
final class CaptureSession implements AutoCloseable {
    /**
     * The application's writes queue behind a waiting lock, so Rowcast gives up soon and tries again later. A scan of the
     * whole change table or its whole index would visit all the rows of open transactions.
     */
    private static final String SETUP =
            "SET lock_timeout = '1s'; SET enable_seqscan = off; SET enable_indexonlyscan = off; SET work_mem = '64MB'";

    /** Planning the queries of the catalog afresh would be the largest cost of a small drain, and of following a table. */
    private static final String KEEP_PLANS = "plan_cache_mode = force_generic_plan";

    private static final String ONE_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";
    private static final Logger LOG = LoggerFactory.getLogger(CaptureSession.class);
    private static final int LOCK_CLASS = 0x526f7763;
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Server server;
    private final Connection connection;
    private long retryAtNanos = System.nanoTime();

    CaptureSession(Server server, Capture capture) {
        this.server = server;
        int key = server.schema().hashCode();
        connection = server.connect();
        try {
            // The wait lets the server notice that a killed process, which held the lock, is gone.
            Sql.execute(
                    connection,
                    "SET lock_timeout = '10s'; SELECT pg_advisory_lock(%s, %s); %s; SET %s"
                            .formatted(
                                    capture == Capture.TRIGGER ? LOCK_CLASS : LOCK_CLASS + 1, key, SETUP, KEEP_PLANS));
        } catch (SQLException failure) {
            server.discard(connection);
            if (PostgresErrors.LOCK_TIMED_OUT.equals(failure.getSQLState())) {
                throw ChangeLog.alreadyOpen("link " + server.link());
            }
            throw server.errors().translate(failure);
        }
    }

    Connection connection() {
        return connection;
    }

    /** The epoch in one of Rowcast's own tables, if that exists. */
    Optional<String> epoch(String table, int knownFormat) {
        return server.errors().get(() -> {
            if (!server.exists(connection, table)) {
                return Optional.empty();
            }
            return Sql.first(connection, "SELECT * FROM " + server.own(table), row -> {
                RowcastException.requireKnownFormat(
                        "table " + table + " of link " + server.link(), row.getLong("format"), knownFormat);
                return row.getString("epoch");
            });
        });
    }

    /** Waits out a table's writers, and fails if it no longer has these columns. */
    void lockUnchanged(Table table, String mode) throws SQLException {
        lock(server.ownRows(connection, table.name()), table.name().toString(), mode);
        Table now =
                new Catalog(server).describe(connection, List.of(table.name())).get(table.name());
        if (now == null || !now.columns().equals(table.columns())) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "table " + table.name() + " changed while its capture was being set up",
                    "run again");
        }
    }

    void lock(String rows, String table, String mode) throws SQLException {
        try {
            TableLocks.ofOne(connection, rows, mode);
        } catch (SQLException failure) {
            if (TableLocks.gaveUp(failure)) {
                throw lockedOut(server, table);
            }
            throw failure;
        }
    }

    static RowcastException lockedOut(Server server, String table) {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                "link " + server.link() + ": the capture of table " + table
                        + " cannot be changed while a transaction that used it stays open",
                "let that transaction end; pg_stat_activity shows it");
    }

    /** For work on a new partition. It is tried for as long as a writer stays open, so others may queue behind it only briefly and seldom. */
    void tryBriefly(TableShape.Part partition, Sql.Work<Boolean> work) {
        try {
            inTransaction(() -> {
                Sql.execute(connection, "SET LOCAL lock_timeout = '50ms'");
                return work.run();
            });
        } catch (RowcastException failure) {
            LOG.debug("Partition {} is not yet watched: {}", partition.name(), failure.getMessage());
            retryAtNanos = System.nanoTime() + RETRY.toNanos();
        }
    }

    boolean mayTryAgain() {
        return System.nanoTime() - retryAtNanos >= 0;
    }

    /** Begins a transaction whose first query will take its snapshot. */
    void beginReading(Connection reading, List<Table> toScan) throws SQLException {
        List<String> locked = new ArrayList<>();
        for (Table table : toScan) {
            locked.add(server.ownRows(reading, table.name()));
        }
        reading.setAutoCommit(false);
        if (locked.isEmpty()) {
            Sql.execute(reading, ONE_SNAPSHOT + "; SET LOCAL " + KEEP_PLANS);
        } else {
            Sql.execute(reading, ONE_SNAPSHOT + "; " + SETUP);
            // Before the snapshot: a table that is rewritten after it would read as empty.
            TableLocks.toRead(server, reading, locked);
        }
    }

    boolean execute(List<String> statements) throws SQLException {
        for (String statement : statements) {
            Sql.execute(connection, statement);
        }
        return true;
    }

    <T> T inTransaction(Sql.Work<T> work) {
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

    void endTransaction() {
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
