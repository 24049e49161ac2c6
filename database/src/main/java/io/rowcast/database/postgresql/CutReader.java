package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.database.Filter;
import io.rowcast.database.SqlSnapshot;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.postgresql.PGConnection;

/**
 * Reads tables at a cut or another snapshot. Its read locks make DDL wait, and the application's queries would queue behind that
 * DDL, so a watcher ends the transaction as soon as anything waits for it.
 */
final class CutReader implements SqlSnapshot {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(500);

    private final Server server;
    private final Connection connection;
    private final String searchPath;
    private final Filters filters;
    private final TableScans scans;
    private final Runnable release;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile boolean gaveWay;

    CutReader(Server server, Connection connection, Runnable release) {
        this.server = server;
        this.release = release;
        this.scans = new TableScans(server, connection, this::translate);
        this.connection = connection;
        this.filters = new Filters(server, connection);
        this.searchPath = server.errors().get(() -> Sql.one(connection, "SHOW search_path", row -> row.getString(1)));
        int process = server.errors().get(() -> {
            Sql.execute(connection, "RESET enable_seqscan; RESET enable_indexonlyscan");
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
                    gaveWay = server.call(other -> giveWayIfBlocking(other, process));
                } catch (RowcastException unreachable) {
                    // The scan meets the same failure if it lasts, and reports it.
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean giveWayIfBlocking(Connection other, int process) throws SQLException {
        gaveWay = Sql.test(other, """
                SELECT EXISTS (SELECT FROM pg_locks
                               WHERE NOT granted AND locktype = 'relation' AND ? = ANY (pg_blocking_pids(pid)))""", process);
        return gaveWay && Sql.test(other, "SELECT pg_terminate_backend(?)", process);
    }

    private RuntimeException translate(SQLException failure) {
        return gaveWay
                ? new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "link " + server.link()
                                + ": reading gave way to a statement that needed to lock one of its tables",
                        "run again; a load resumes by itself")
                : server.errors().translate(failure);
    }

    @Override
    public long estimateRows(Table table) {
        setSearchPath(table);
        return scans.estimateRows(table);
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        setSearchPath(table);
        return new ReadAhead(scans.scan(table, columns));
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        setSearchPath(table);
        return scans.scan(table, columns, () -> filters.sql(table, filter));
    }

    /** For a table it is the triggers' own, so that values which name objects print alike. A view's functions may need the link's. */
    private void setSearchPath(Table table) {
        try {
            Sql.test(connection, """
                SELECT set_config('search_path', CASE relkind WHEN 'v' THEN ? ELSE 'pg_catalog, pg_temp' END, false) IS NULL
                FROM pg_class WHERE oid = ?::regclass""", searchPath, server.sql(table.name()));
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    @Override
    public void close() {
        closed.countDown();
        release.run();
    }
}
