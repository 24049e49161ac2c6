package io.rowcast.database.mariadb;

import io.rowcast.core.CrashPoint;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A source's triggers and change table. Its connection holds the named lock that makes it the only one. The catalog is
 * read on another, since a connection that holds any lock does not wait for a table under DDL, but leaves it out.
 */
final class MariaChangeLog implements ChangeLog {

    /** After a drain that checks every table, routine ones do not for so many times as long as it took to open. */
    private static final int THOROUGH_PAUSES = 20;

    private static final Duration LONGEST_UNCHECKED = Duration.ofSeconds(30);

    private final Server server;
    private final MariaErrors errors;
    private final Connection connection;
    private final Connection lockless;
    private final Catalog catalog;
    private final Renewal renewal;
    private final Comparisons comparisons = new Comparisons();
    private long purged = -1;
    private long thoroughDueNanos = System.nanoTime();

    private MariaChangeLog(Server server, Connection connection, Connection lockless) {
        this.server = server;
        this.errors = server.errors();
        this.connection = connection;
        this.lockless = lockless;
        this.catalog = new Catalog(server, lockless);
        this.renewal = new Renewal(server, catalog);
    }

    static MariaChangeLog open(Server server) {
        Connection connection = server.lock("rowcast_");
        try {
            return new MariaChangeLog(server, connection, server.connect());
        } catch (RuntimeException failure) {
            server.unlock(connection);
            throw failure;
        }
    }

    @Override
    public Optional<String> epoch() {
        return errors.get(() -> !Server.exists(lockless, CaptureObjects.CAPTURE)
                ? Optional.empty()
                : Sql.first(connection, "SELECT * FROM rowcast_capture", row -> {
                    RowcastException.requireKnownFormat(
                            "the capture table " + CaptureObjects.CAPTURE,
                            row.getLong("format"),
                            CaptureObjects.FORMAT);
                    return row.getString("epoch");
                }));
    }

    @Override
    public String install(String epoch) {
        if (epoch().isEmpty()) {
            server.define(Stream.concat(
                            Stream.of("DROP TABLE IF EXISTS rowcast_capture"), CaptureObjects.install(epoch).stream())
                    .toList());
        }
        return Json.write(Checkpoint.FIRST);
    }

    @Override
    public Followed follow(Table table) {
        Map<TableName, Table> all = errors.get(() -> catalog.withAncestors(table.name()));
        Table now = all.get(table.name());
        if (now == null
                || !(Evolution.of(table, now.columnNames(), now) instanceof Evolution.Same)
                || now.columns().size() != table.columns().size()) {
            throw changedMeanwhile(server, table.name());
        }
        Standing standing = new Standing(table.name(), table.columnNames(), all);
        standing.obstacle().ifPresent(obstacle -> {
            throw RowcastException.setup(
                    server.subject() + ": " + obstacle, "make that constraint RESTRICT, or leave the table out");
        });
        String prefix = CaptureObjects.prefix(table.name());
        Mark mark = errors.get(
                () -> renewal.create(standing, trigger -> trigger.name().startsWith(prefix)));
        return new Followed(table, Json.write(mark));
    }

    static RowcastException changedMeanwhile(Server server, TableName table) {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                server.subject() + ": table " + table + " changed while its capture was set up",
                "none is needed; it is read again");
    }

    @Override
    public void renew(List<Followed> tables) {
        errors.run(() -> renewal.renew(Inspection.of(catalog, comparisons, tables, mark -> true)));
    }

    @Override
    public void forget(Followed table) {
        dropTriggers(CaptureObjects.prefix(table.table().name()));
    }

    private void dropTriggers(String prefix) {
        renewal.drop(errors.get(catalog::triggers).stream()
                .filter(trigger -> trigger.name().startsWith(prefix))
                .toList());
    }

    @Override
    public void uninstall() {
        dropTriggers("rowcast_");
        // A user who captures from the log may not drop these, even with IF EXISTS.
        server.define(Stream.of(CaptureObjects.CAPTURE, CaptureObjects.CHANGE)
                .filter(table -> errors.get(() -> Server.exists(connection, table)))
                .map(table -> "DROP TABLE IF EXISTS " + table)
                .toList());
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        return purged != Checkpoint.parse(checkpoint).drain()
                || errors.get(() -> Sql.test(connection, "SELECT EXISTS (SELECT 1 FROM rowcast_change WHERE id > 1)"));
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        long start = System.nanoTime();
        Drain drain = open(epoch, checkpoint, tables, true);
        thoroughDueNanos = start + Math.min(THOROUGH_PAUSES * (System.nanoTime() - start), LONGEST_UNCHECKED.toNanos());
        return drain;
    }

    @Override
    public Drain openRoutinely(String epoch, String checkpoint, List<Followed> tables) {
        return System.nanoTime() - thoroughDueNanos >= 0
                ? open(epoch, checkpoint, tables, List.of())
                : open(epoch, checkpoint, tables, false);
    }

    /** Unless it is {@code thorough}, it leaves unchecked the triggers and rows of tables with no changes. */
    private Drain open(String epoch, String checkpoint, List<Followed> tables, boolean thorough) {
        Checkpoint from = Checkpoint.parse(checkpoint);
        errors.run(() -> requireContinuity(epoch, from));
        return MariaDrain.open(
                server,
                connection,
                from,
                renewal,
                changed -> Inspection.of(
                        catalog, comparisons, tables, mark -> thorough || changed.contains(mark.capture())));
    }

    @Override
    public String takeOver(Connection snapshot) {
        ChangeRows.Seen seen = errors.get(() -> new ChangeRows(snapshot, Checkpoint.FIRST).skim(entry -> {}));
        return Json.write(new Checkpoint(Checkpoint.FIRST.drain(), seen.ranges()));
    }

    /** The source learns each drain's number before the journal does, and of each purge only after the journal has it. */
    private void requireContinuity(String epoch, Checkpoint from) throws SQLException {
        if (!epoch().equals(Optional.of(epoch)) || !Server.exists(lockless, CaptureObjects.CHANGE)) {
            throw RowcastException.broken(
                    server.subject() + " has lost Rowcast's change table, or is another database than before");
        } else if (Sql.test(connection, "SELECT drain < ? FROM rowcast_capture", from.drain())) {
            throw RowcastException.broken(server.subject() + " was restored to an earlier state");
        } else if (Sql.test(connection, "SELECT purged > ? FROM rowcast_capture", from.drain())) {
            throw RowcastException.broken("the state folder is older than the capture of " + server.subject());
        } else if (!Sql.test(connection, "SELECT count(*) FROM rowcast_change WHERE id = 1 AND capture = 0")) {
            throw RowcastException.broken("the change table of " + server.subject() + " was emptied");
        }
    }

    @Override
    public void purge(String checkpoint, boolean thorough) {
        Checkpoint drained = Checkpoint.parse(checkpoint);
        if (purged == drained.drain()) {
            return;
        }
        errors.run(() -> {
            // A restored source has given these ids to other changes.
            if (Sql.update(
                            connection,
                            "UPDATE rowcast_capture SET purged = greatest(purged, ?) WHERE drain >= ?",
                            drained.drain(),
                            drained.drain())
                    == 1) {
                CrashPoint.SOURCE_HALF_PURGED.pass();
                delete(drained.ranges());
            }
        });
        purged = drained.drain();
    }

    private void delete(List<Long> ranges) throws SQLException {
        connection.setAutoCommit(false);
        try {
            Purge.delete(connection, ranges);
        } finally {
            connection.setAutoCommit(true);
        }
    }

    static Held held(Connection connection, Checkpoint drained) throws SQLException {
        if (!Server.exists(connection, CaptureObjects.CHANGE)) {
            return Held.NOTHING;
        }
        long changes = 0;
        long oldest = Long.MAX_VALUE;
        try (ResultSet row = TableScan.stream(
                connection, "SELECT id, at_millis FROM rowcast_change WHERE kind IN ('I', 'U', 'D')")) {
            while (row.next()) {
                if (!drained.covers(row.getLong(1))) {
                    changes++;
                    oldest = Math.min(oldest, row.getLong(2));
                }
            }
        }
        long bytes = Sql.one(
                connection,
                "SELECT data_length FROM information_schema.tables WHERE table_schema = database() AND table_name = ?",
                row -> row.getLong(1),
                CaptureObjects.CHANGE);
        return new Held(changes, bytes, changes == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(oldest)));
    }

    @Override
    public void close() {
        server.discard(lockless);
        server.unlock(connection);
    }
}
