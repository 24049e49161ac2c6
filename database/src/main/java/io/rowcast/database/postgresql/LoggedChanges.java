package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the log's events, which are about tables and partitions, into changes of the captured tables. */
final class LoggedChanges implements Consumer<Wal.Event> {
    private final Inspection inspection;
    private final Checkpoint snapshot;
    private final Consumer<ChangeLog.Recorded> receiver;
    private final Map<Long, Leaf> leaves = new HashMap<>();
    private final Set<Leaf> truncated = new LinkedHashSet<>();
    private Wal.Begin begin = new Wal.Begin(0, 0);

    /** The delete that may turn out to be the first half of a move between partitions. */
    private Change.@Nullable Delete heldDelete;

    private @Nullable Leaf heldFrom;
    private int doubts;
    private long alone = Integer.MAX_VALUE;

    /** A table or partition that holds rows, and how its logged fields map to the captured table. */
    private static final class Leaf {
        private final Table table;
        private final TableShape.Part part;
        private final int siblings;
        private final @Nullable Checkpoint since;
        private final int formerWidth;
        private final int width;

        /** The field of each column, or null if they are in the table's own order. */
        private final int @Nullable [] order;

        Leaf(Inspection.Intact source, TableShape.Part part, @Nullable Checkpoint since, Predicate<Column> isLogged) {
            this.table = source.table();
            this.part = part;
            this.siblings = source.before().leaves().size();
            this.since = since;
            List<String> logged = part.columns().stream()
                    .filter(name -> isLogged.test(table.column(name)))
                    .toList();
            this.width = logged.size();
            this.formerWidth =
                    (int) source.former().columns().stream().filter(isLogged).count();
            this.order = logged.equals(table.columnNames())
                    ? null
                    : table.columnNames().stream()
                            .mapToInt(name -> logged.contains(name) ? logged.indexOf(name) : width)
                            .toArray();
        }

        boolean changesKey(Change.Update update) {
            int[] key = table.positions(table.key());
            return !update.before().sameAt(key, update.after());
        }

        /** A column that the log lacks is NULL. */
        Row place(Row row, int fields) {
            if (order != null) {
                return row.withWidth(width + 1).project(order);
            }
            return fields == width ? row : row.withWidth(width);
        }
    }

    LoggedChanges(Inspection inspection, Checkpoint snapshot, Consumer<ChangeLog.Recorded> receiver) {
        this.inspection = inspection;
        this.snapshot = snapshot;
        this.receiver = receiver;
    }

    /** Takes the changes of the partitions that the table's mark knows, apart from those that {@code since} saw. */
    void include(Inspection.Intact source, @Nullable Checkpoint since, Predicate<Column> isLogged) {
        Set<Long> known = Set.copyOf(source.before().oids());
        source.now().leaves().stream()
                .filter(part -> known.contains(part.oid()))
                .forEach(part -> leaves.put(part.oid(), new Leaf(source, part, since, isLogged)));
    }

    @Override
    public void accept(Wal.Event event) {
        if (!(event instanceof Wal.Logged logged)) {
            releaseDelete();
            releaseTruncates();
            begin = event instanceof Wal.Begin next ? next : begin;
            return;
        }
        Leaf leaf = leaves.get(logged.relation());
        if (leaf == null || (leaf.since != null && leaf.since.sees(snapshot.widen(begin.transaction())))) {
            return;
        }
        if (logged.operation() == Wal.Operation.TRUNCATE) {
            releaseDelete();
            truncated.add(leaf);
            return;
        }
        releaseTruncates();
        if (logged.width() < leaf.formerWidth || logged.width() > leaf.width) {
            breakTable(leaf.table, "a change to it was logged with other columns");
        } else if (!isWhole(logged)) {
            breakTable(
                    leaf.table, "a change to it was logged without the old row, so its replica identity was not FULL");
        } else {
            take(leaf, logged);
        }
    }

    private static boolean isWhole(Wal.Logged logged) {
        return (logged.operation() == Wal.Operation.INSERT || logged.before() != null)
                && (logged.before() == null || !logged.before().isPartial())
                && (logged.after() == null || !logged.after().isPartial());
    }

    /** An update that moves a row to another partition is logged as a delete and an insert. It must stay an update. */
    private void take(Leaf leaf, Wal.Logged logged) {
        Table table = leaf.table;
        Row before = logged.before() == null ? null : leaf.place(logged.before(), logged.width());
        Row after = logged.after() == null ? null : leaf.place(logged.after(), logged.width());
        if (before == null
                && heldDelete != null
                && heldFrom != leaf
                && heldDelete.table().name().equals(table.name())) {
            before = heldDelete.before();
            heldDelete = null;
        }
        releaseDelete();
        if (after != null) {
            send(leaf, before == null ? new Change.Insert(table, after) : new Change.Update(table, before, after));
            return;
        }
        heldDelete = new Change.Delete(table, requireNonNull(before));
        heldFrom = leaf;
        if (!leaf.part.partition()) {
            releaseDelete();
        }
    }

    private void releaseDelete() {
        if (heldDelete != null) {
            send(requireNonNull(heldFrom), heldDelete);
            heldDelete = null;
        }
    }

    /** A truncate names each partition. One that leaves some out does not say which rows it removed. */
    private void releaseTruncates() {
        if (truncated.isEmpty()) {
            return;
        }
        Map<TableName, List<Leaf>> byTable = truncated.stream()
                .collect(Collectors.groupingBy(leaf -> leaf.table.name(), LinkedHashMap::new, Collectors.toList()));
        truncated.clear();
        for (List<Leaf> ofTable : byTable.values()) {
            Leaf first = ofTable.get(0);
            if (ofTable.size() == first.siblings) {
                send(first, new Change.Truncate(first.table));
            } else {
                breakTable(first.table, "its partition " + first.part.name() + " was truncated alone");
            }
        }
    }

    private void breakTable(Table table, String reason) {
        inspection.breakTable(table.name(), reason);
        leaves.values().removeIf(leaf -> leaf.table.name().equals(table.name()));
    }

    /** Only the order of a transaction's changes to a deferrable key is open to doubt. Any other change stands alone. */
    private void send(Leaf leaf, Change change) {
        boolean deferrable = leaf.part.deferrable();
        int depth = deferrable && change instanceof Change.Update update && leaf.changesKey(update) ? --doubts : 0;
        receiver.accept(
                new ChangeLog.Recorded(change, deferrable ? begin.transaction() : ++alone, depth, begin.epochMillis()));
    }
}
