package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** One consistent snapshot. Its changes are the rows of the change table that it sees and the checkpoint does not list. */
final class MariaDrain implements ChangeLog.Drain {

    private final Server server;
    private final Connection log;
    private final Connection snapshot;
    private final Checkpoint from;
    private final ChangeRows changes;
    private final Renewal renewal;
    private final Map<Long, Census> censuses = new HashMap<>();
    private final ChangeRows.Seen seen;
    private final Inspection inspection;
    private final Map<TableName, String> marks = new HashMap<>();
    private final Map<TableName, Table> grown = new HashMap<>();
    private boolean reusable = true;
    private boolean closed;

    /** Reads the catalog, given the captures that have changes. */
    @FunctionalInterface
    interface Inspector {
        Inspection inspect(Set<Long> changed) throws SQLException;
    }

    /** The catalog is read after the snapshot is taken, so it shows any DDL that came before one of the changes. */
    private MariaDrain(
            Server server, Connection log, Connection snapshot, Checkpoint from, Renewal renewal, Inspector inspector)
            throws SQLException {
        this.server = server;
        this.log = log;
        this.snapshot = snapshot;
        this.from = from;
        this.renewal = renewal;
        Sql.execute(snapshot, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        Sql.execute(snapshot, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        Sql.execute(snapshot, "SAVEPOINT unlocked");
        changes = new ChangeRows(snapshot, from);
        seen = changes.skim(entry ->
                censuses.computeIfAbsent(entry.capture, unused -> new Census()).tally(entry.kind));
        inspection = inspector.inspect(censuses.keySet());
    }

    static MariaDrain open(Server server, Connection log, Checkpoint from, Renewal renewal, Inspector inspector) {
        Connection snapshot = server.connect();
        try {
            return server.errors().get(() -> new MariaDrain(server, log, snapshot, from, renewal, inspector));
        } catch (RuntimeException failure) {
            server.discard(snapshot);
            throw failure;
        }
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
        return grown;
    }

    @Override
    public boolean needsRenewal() {
        return inspection.sound().stream().anyMatch(table -> renewal.isDue(inspection, table));
    }

    /** A trigger fires as soon as its row has changed, and before the application's own. */
    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        Map<Long, DrainedTable> tables = new LinkedHashMap<>();
        for (Comparisons.Sound table : inspection.sound()) {
            TableName name = table.table().name();
            Mark next = renewal.markAfter(inspection, table)
                    .orElseThrow(() -> MariaChangeLog.changedMeanwhile(server, name));
            long capture = table.mark().capture();
            String layout = server.errors().get(() -> inspection.layout(table));
            tables.put(
                    capture,
                    new DrainedTable(
                            table,
                            next,
                            inspection.described(name),
                            layout,
                            censuses.getOrDefault(capture, new Census())));
        }
        reusable = false;
        server.errors().run(() -> {
            findTruncates(tables);
            for (DrainedTable table : tables.values()) {
                table.begin(snapshot, receiver);
            }
            Sql.execute(snapshot, CutReader.UNLOCK);
            changes.read(entry -> {
                DrainedTable table = tables.get(entry.capture);
                if (table != null) {
                    table.send(entry, receiver);
                }
            });
            conclude(tables.values());
        });
        reusable = true;
    }

    private void findTruncates(Map<Long, DrainedTable> tables) throws SQLException {
        for (DrainedTable table : tables.values()) {
            table.count(snapshot, whole(table));
            Sql.execute(snapshot, CutReader.UNLOCK);
        }
        if (tables.values().stream().anyMatch(DrainedTable::isTruncated)) {
            changes.read(entry -> {
                DrainedTable table = tables.get(entry.capture);
                if (table != null) {
                    table.preview(entry);
                }
            });
            requireNoOrphans(tables.values());
        }
    }

    private ToLongFunction<String> whole(DrainedTable table) {
        return aggregate -> CutReader.aggregate(server, snapshot, table.name(), aggregate, this::close);
    }

    /** A parent can be truncated with the checks off, and a target would refuse that or remove the children too. */
    private void requireNoOrphans(Collection<DrainedTable> tables) {
        Map<TableName, List<TableName>> children = inspection.children();
        for (DrainedTable parent :
                tables.stream().filter(DrainedTable::isTruncated).toList()) {
            tables.stream()
                    .filter(child -> !child.name().equals(parent.name())
                            && children.getOrDefault(parent.name(), List.of()).contains(child.name())
                            && !(child.startsEmpty() && parent.startsEmpty()))
                    .forEach(child -> parent.breakOff("table " + parent.name() + " was truncated while table "
                            + child.name() + " may have referred to its rows"));
        }
    }

    private void conclude(Collection<DrainedTable> tables) throws SQLException {
        Set<String> quiet = tables.stream().flatMap(DrainedTable::quietEvents).collect(toSet());
        for (DrainedTable table : tables) {
            Comparisons.Sound sound = table.sound();
            table.requireNoMissedCascade(quiet);
            Mark mark = table.end(snapshot, whole(table));
            Sql.execute(snapshot, CutReader.UNLOCK);
            boolean hasGrown = !sound.table().equals(sound.known());
            if (table.broken().isPresent()) {
                breaks().put(table.name(), table.broken().get());
            } else if (hasGrown || !mark.equals(sound.mark())) {
                marks.put(table.name(), Json.write(mark));
                if (hasGrown) {
                    grown.put(table.name(), sound.table());
                }
            }
        }
    }

    @Override
    public Connection snapshot() {
        return snapshot;
    }

    @Override
    public Optional<String> claim() {
        if (!seen.anyNew()) {
            return Optional.empty();
        }
        // No number is given twice, even if the journal did not get its drain: a backup may have it.
        long drain = server.errors().get(() -> {
            Sql.update(log, "UPDATE rowcast_capture SET drain = greatest(drain, ?) + 1", from.drain());
            return Sql.one(log, "SELECT drain FROM rowcast_capture", row -> row.getLong(1));
        });
        return Optional.of(Json.write(new Checkpoint(drain, seen.ranges())));
    }

    @Override
    public Snapshot rows() {
        reusable = false;
        return new CutReader(server, snapshot, this::close);
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        server.release(snapshot, reusable);
    }
}
