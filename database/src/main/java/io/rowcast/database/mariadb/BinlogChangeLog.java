package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A source's binlog. The server keeps no place for its readers, so all that is installed is a {@link CaptureRow}. Its connection holds the named lock that makes it the only one.
 */
final class BinlogChangeLog implements ChangeLog {

    private static final int MOST_ATTEMPTS = 20;
    private static final Duration XA_PATIENCE = Duration.ofSeconds(2);
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final Server server;
    private final MariaErrors errors;
    private final Connection connection;
    private final BinlogStatus status;
    private final CaptureRow row;
    private final Binlog binlog;
    private Map<TableName, Table> catalog = Map.of();
    private long restedNanos = System.nanoTime();
    private @Nullable BinlogCheckpoint installed;
    private @Nullable BinlogPlace lastFollowed;
    private long purged = -1;
    private long lastOffered = -1;

    BinlogChangeLog(Server server, BinlogAccess access) {
        this.server = server;
        this.errors = server.errors();
        this.connection = server.lock(CaptureRow.TABLE + "_");
        this.row = new CaptureRow(server, connection);
        this.status = new BinlogStatus(server, connection);

        this.binlog = new Binlog(server, access);
    }

    @Override
    public Optional<String> epoch() {
        return errors.get(row::epoch);
    }

    @Override
    public String install(String epoch) {
        installed = BinlogCheckpoint.at(errors.get(status::end));
        if (epoch().isEmpty()) {
            binlog.remove();
            server.define(List.of("DROP TABLE IF EXISTS rowcast_log", CaptureRow.creation(epoch)));
        }
        return Json.write(installed);
    }

    @Override
    public Followed follow(Table table) {
        errors.run(this::awaitPreparedTransactions);
        TableName name = table.name();
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Table now = catalog.get(name);
            Family family = now == null ? null : new Family(name, catalog);
            boolean copied = family != null && !family.children().isEmpty();
            try (Viewpoint viewpoint = new Viewpoint(server, copied)) {
                if (!catalogStands(
                        family == null
                                ? List.of(name)
                                : family.members().stream().map(Table::name).toList())) {
                    continue;
                } else if (now == null || family == null || !sameColumns(now, table)) {
                    break;
                } else if (!family.obstacles().isEmpty()) {
                    throw RowcastException.setup(
                            server.subject() + ": " + family.obstacles().get(0),
                            "make that constraint RESTRICT, or leave the table out");
                }
                Privileges.requireOnAll(
                        server, family.members().stream().map(Table::name).toList(), List.of("SELECT"));
                BinlogMark mark = BinlogMark.of(BinlogMark.newId(), viewpoint.place(), family);
                binlog.fill(family, table, mark, viewpoint);
                lastFollowed = lastFollowed == null ? mark.since() : lastFollowed.orLater(mark.since());
                return new Followed(table, Json.write(mark));
            }
        }
        throw again("table " + name + " changed while its capture was set up");
    }

    private static boolean sameColumns(Table one, Table other) {
        return Evolution.of(
                        other,
                        one.columnNames().stream()
                                .filter(other.columnNames()::contains)
                                .toList(),
                        one)
                instanceof Evolution.Same;
    }

    /** The rows of an XA transaction that is already prepared lie behind the reader, and would be missed at its commit. */
    private void awaitPreparedTransactions() throws SQLException {
        Set<String> waitedFor = status.prepared();
        for (long paused = 0; !waitedFor.isEmpty(); paused += PAUSE.toNanos()) {
            if (paused > XA_PATIENCE.toNanos()) {
                throw new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        server.subject()
                                + ": a table's capture cannot begin while an earlier XA transaction is prepared",
                        "commit it or roll it back; XA RECOVER shows it");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
            waitedFor.retainAll(status.prepared());
        }
    }

    /**
     * Reads the catalog, which no snapshot covers. If it has these tables as it had them before a viewpoint was taken,
     * that is how they stood at its place. A connection that holds any lock would not wait for a table under DDL, but leave it out.
     */
    private boolean catalogStands(Collection<TableName> names) {
        Map<TableName, Table> before = catalog;
        catalog = server.call(other -> new Catalog(server, other).tables());
        return names.stream().allMatch(name -> Objects.equals(before.get(name), catalog.get(name)));
    }

    private RowcastException again(String what) {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT, server.subject() + ": " + what, "none is needed; it is tried again");
    }

    /** Its copies go at the next drain, which no longer names them. */
    @Override
    public void forget(Followed table) {}

    @Override
    public void uninstall() {
        if (errors.get(() -> Server.exists(connection, CaptureRow.TABLE))) {
            server.define(List.of("DROP TABLE rowcast_log"));
        }
        binlog.remove();
    }

    /** Each drain reads the catalog, and any database's writes call for one. So with many tables it rests in between. */
    @Override
    public boolean hasChanges(String checkpoint) {
        return System.nanoTime() - restedNanos >= 0
                && !errors.get(status::end)
                        .equals(BinlogCheckpoint.parse(checkpoint).read());
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        long startNanos = System.nanoTime();
        BinlogCheckpoint from = BinlogCheckpoint.parse(checkpoint);
        errors.run(() -> row.require(epoch, from.drain()));
        if (!binlog.isAt(from)) {
            errors.run(() -> status.requireFiles(from));
        }
        // Only while triggers take over is there a change table.
        boolean read = !toScan.isEmpty() || errors.get(() -> Server.exists(connection, CaptureObjects.CHANGE));
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            List<Watch> watches = new ArrayList<>();
            Map<TableName, String> breaks = new HashMap<>();
            Set<TableName> names = new HashSet<>();
            BinlogPlace least = from.furthest();
            for (Followed table : tables) {
                BinlogMark mark = BinlogMark.parse(table.mark());
                mark.layouts().keySet().forEach(name -> names.add(TableName.of(name)));
                least = least.orLater(mark.since());
                try {
                    watches.add(Watch.of(table.table(), mark, catalog, binlog.collations()));
                } catch (Untrusted broken) {
                    breaks.put(table.table().name(), broken.reason());
                }
            }
            Viewpoint viewpoint = new Viewpoint(server, read || watches.stream().anyMatch(Watch::needsNewCopies));
            boolean taken = false;
            try {
                // A transaction is logged a moment before a snapshot sees it.
                if (least.isAfter(viewpoint.place())) {
                    errors.run(() -> status.requireFiles(from));
                    LockSupport.parkNanos(PAUSE.toNanos());
                } else if (catalogStands(names)) {
                    taken = true;
                    restedNanos = System.nanoTime() + Math.min(System.nanoTime() - startNanos, LONGEST_REST.toNanos());
                    return new BinlogDrain(row, binlog, from, viewpoint, watches, breaks);
                }
            } finally {
                if (!taken) {
                    viewpoint.close();
                }
            }
        }
        throw again("its tables kept changing, or its commits stood still, while a snapshot was taken");
    }

    @Override
    public String takeOver(Connection snapshot) {
        BinlogCheckpoint start = requireNonNull(installed);
        Handover handover = new Handover(server, snapshot, start.read());
        Transactions transactions = binlog.borrow(start);
        transactions.readTo(errors.get(status::end), handover);
        if (lastFollowed != null && !handover.seesAllBefore(lastFollowed)) {
            throw again("a commit was under way while the binlog took over");
        }
        return Json.write(new BinlogCheckpoint(
                0, 0, start.resume(), start.read(), handover.lastSeen(), transactions.proof(), start.epochMillis()));
    }

    /** The server purges its binlog by age. The row only learns that older state folders are of no more use, once things are quiet. */
    @Override
    public void purge(String checkpoint, boolean thorough) {
        long drain = BinlogCheckpoint.parse(checkpoint).drain();
        if (purged != drain && (thorough || drain == lastOffered)) {
            errors.run(() -> row.confirm(drain));
            purged = drain;
        }
        lastOffered = drain;
    }

    @Override
    public void close() {
        try {
            binlog.close();
        } finally {
            server.unlock(connection);
        }
    }
}
