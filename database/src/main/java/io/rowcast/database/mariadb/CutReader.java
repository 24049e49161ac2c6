package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Filter;
import io.rowcast.database.SqlSnapshot;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables at a drain's snapshot. DDL that waits for a scan's metadata lock makes every other user of the table
 * wait too. So the lock is held only during the scan, and the cut is given up if a fresh read of the table has to wait.
 */
final class CutReader implements SqlSnapshot {
    /** Frees the metadata locks and keeps the snapshot. */
    static final String UNLOCK = "ROLLBACK TO SAVEPOINT unlocked";

    private final Server server;
    private final Connection snapshot;
    private final Runnable hangUp;
    private final ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "cut-watch");
        thread.setDaemon(true);
        return thread;
    });
    private final Filters filters;
    private volatile List<TableName> held = List.of();
    private volatile @Nullable TableName scanned;
    private volatile @Nullable TableName awaited;

    CutReader(Server server, Connection snapshot, Runnable hangUp) {
        this.server = server;
        this.snapshot = snapshot;
        this.hangUp = hangUp;
        this.filters = new Filters(server.characterSets(), "t");
        var unused = watch.scheduleWithFixedDelay(this::probe, 1, 1, TimeUnit.SECONDS);
    }

    /** Counts a table's rows at a snapshot, and gives way as a scan does. */
    static long aggregate(Server server, Connection snapshot, TableName table, String aggregate, Runnable hangUp) {
        CutReader reader = new CutReader(server, snapshot, hangUp);
        reader.scanned = table;
        try {
            return Server.list(snapshot, "SELECT " + aggregate + " FROM " + Server.sql(table), row -> row.getLong(1))
                    .get(0);
        } catch (SQLException failure) {
            throw reader.explain(failure);
        } finally {
            reader.scanned = null;
            reader.watch.shutdown();
        }
    }

    /** Tells it of tables whose locks its connection keeps between scans too. */
    CutReader holding(List<TableName> tables) {
        held = tables;
        return this;
    }

    private void probe() {
        Stream.concat(Stream.ofNullable(scanned), held.stream())
                .distinct()
                .takeWhile(table -> awaited == null)
                .forEach(this::probe);
    }

    private void probe(TableName table) {
        try (Connection connection = server.connect()) {
            Sql.execute(connection, "SET lock_wait_timeout = 1");
            try {
                Sql.execute(connection, "SELECT 1 FROM " + Server.sql(table) + " LIMIT 0");
            } finally {
                Sql.execute(connection, "SET lock_wait_timeout = DEFAULT");
            }
        } catch (SQLException failure) {
            if (failure.getErrorCode() == MariaErrors.LOCK_TIMED_OUT) {
                awaited = table;
                hangUp.run();
            }
        } catch (RowcastException unreachable) {
            // The next probe may get through.
        }
    }

    private RuntimeException explain(SQLException failure) {
        return awaited == null ? server.errors().translate(failure) : gaveWay();
    }

    private RowcastException gaveWay() {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                server.subject() + ": reading gave way to a statement that needs table " + awaited + " to itself",
                "run again; a load resumes by itself");
    }

    @Override
    public long estimateRows(Table table) {
        return server.call(connection -> TableScan.estimate(connection, table));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return scan(table, columns, "TRUE");
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        return scan(table, columns, filters.sql(filter));
    }

    private Scan scan(Table table, List<Column> columns, String condition) {
        Sql.Errors errors = this::explain;
        scanned = table.name();
        Scan rows = new TableScan(snapshot, errors, table.name(), columns, condition, hangUp);
        return new Scan() {
            @Override
            public @Nullable Row next() {
                Row row = rows.next();
                // A result that was cut off must not pass for the table's end.
                if (awaited != null) {
                    throw gaveWay();
                } else if (row == null) {
                    scanned = null;
                    errors.run(() -> Sql.execute(snapshot, UNLOCK));
                }
                return row;
            }

            @Override
            public void close() {
                scanned = null;
                rows.close();
            }
        };
    }

    @Override
    public void close() {
        watch.shutdown();
        hangUp.run();
    }
}
