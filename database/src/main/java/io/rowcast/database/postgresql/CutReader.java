package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.postgresql.PGConnection;

/**
 * Reads a source's tables at a cut. Its read locks make DDL wait, and the application's queries would queue behind that
 * DDL, so a watcher ends the transaction as soon as anything waits for it.
 */
final class CutReader implements RowReader {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(500);

    private final Server server;
    private final TableScans scans;
    private final Runnable release;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean gaveWay;

    CutReader(Server server, Connection connection, Runnable release) {
        this.server = server;
        this.release = release;
        this.scans = new TableScans(server, connection, this::translate);
        int process = server.errors().get(() -> {
            // The same search path as in the triggers, so that values which name objects print alike.
            Sql.execute(connection, "RESET enable_seqscan; SET search_path = pg_catalog, pg_temp");
            return connection.unwrap(PGConnection.class).getBackendPID();
        });
        Thread watcher = new Thread(() -> watch(process), "watch " + server.link());
        watcher.setDaemon(true);
        watcher.start();
    }

    private void watch(int process) {
        try {
            while (!gaveWay && !closed.await(WATCH_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    gaveWay = server.call(connection -> giveWayIfBlocking(connection, process));
                } catch (RowcastException unreachable) {
                    // The scan meets the same failure if it lasts, and reports it.
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean giveWayIfBlocking(Connection connection, int process) throws SQLException {
        gaveWay = Sql.test(connection, """
                SELECT EXISTS (SELECT FROM pg_locks
                               WHERE NOT granted AND locktype = 'relation' AND ? = ANY (pg_blocking_pids(pid)))""", process);
        return gaveWay && Sql.test(connection, "SELECT pg_terminate_backend(?)", process);
    }

    private RuntimeException translate(SQLException failure) {
        return gaveWay
                ? new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "link " + server.link()
                                + ": the load gave way to a statement that needed to lock one of its tables",
                        "none is needed; the load resumes with what is missing")
                : server.errors().translate(failure);
    }

    @Override
    public long estimateRows(Table table) {
        return scans.estimateRows(table);
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return scans.scan(table, columns);
    }

    @Override
    public void close() {
        closed.countDown();
        release.run();
    }
}
