package io.rowcast.loader;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.Filter;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Takes back what the target's cascade does to children when an event changes a referenced value that is no key.
 *
 * <p>A child's topic may be ahead, so that it refers to the value's next holder already, and the cascade would take it
 * along for good. Its own events say where it belongs. So each child that a cascade reaches, and that no later write
 * sets, is given its reference again at the end. If no parent has that value yet, the refusal makes the parent wait.
 */
final class KeptReferences implements AutoCloseable {
    private static final int PARENTS_TOGETHER = 500;

    private final TargetSession session;
    private final Topology topology;

    private final WriteSpool causes;

    /** Each with its number, its foreign key's hash and the address of its cause. */
    private final WriteSpool undoings;

    /** By a child's identity and a foreign key: the number of its latest undoing, until a write sets that reference. */
    private final LongMap open;

    private long count;
    private boolean ended;

    /** A parent's write, which gives other values to the referenced columns. */
    private record Cause(long address, List<String> successor) {}

    KeptReferences(TargetSession session, Topology topology, Scratch scratch) {
        this.session = session;
        this.topology = topology;
        this.undoings = new WriteSpool(topology, scratch);
        this.causes = new WriteSpool(topology, scratch);
        this.open = new LongMap(scratch);
    }

    /** Call it just before these writes, which have one shape, are run. */
    void before(List<Write> writes) {
        Write first = writes.get(0);
        Destination table = first.destination();
        if (ended || !table.traits().unordered() || !table.isKeyed() || Writes.takesFamily(first)) {
            return;
        }
        for (ForeignKey key : count == 0 ? List.<ForeignKey>of() : table.table().foreignKeys()) {
            if (first instanceof Write.Delete || sets(first, key.columns())) {
                writes.forEach(write -> settle(write, key.columns().hashCode()));
            }
        }
        if (first instanceof Write.Delete || table.traits().events().lacksCascades()) {
            return;
        }
        for (ForeignKey key : topology.of(table).references()) {
            Destination child = topology.named(key.child())
                    .filter(each -> key.onUpdate().changesChildren() && getsEvents(each, key))
                    .orElse(null);
            int[] referenced = table.positions(key.parentColumns()).orElse(null);
            if (child != null && referenced != null && !Arrays.equals(referenced, table.identity())) {
                for (int from = 0; from < writes.size(); from += PARENTS_TOGETHER) {
                    List<Write> some = writes.subList(from, Math.min(writes.size(), from + PARENTS_TOGETHER));
                    noteChildren(child, key, changing(some, referenced));
                }
            }
        }
    }

    private static boolean sets(Write write, List<String> columns) {
        return write.destination()
                .positions(columns)
                .filter(at -> !Writes.overExisting(write).project(at).isPartial())
                .isPresent();
    }

    /** A deleted row that stays gets none, and so follows its parent. */
    private static boolean getsEvents(Destination child, ForeignKey key) {
        return child.isKeyed()
                && child.traits().hasPlainWrites()
                && !child.traits().keepsDeletedRows()
                && child.positions(key.columns())
                        .filter(at -> IntStream.of(at).allMatch(child::isRepeatable))
                        .isPresent();
    }

    private void settle(Write write, int key) {
        if (open.get(hash(write.destination(), Writes.found(write)), key | 1) != 0) {
            open.put(hash(write.destination(), Writes.found(write)), key | 1, 0);
        }
    }

    private long hash(Destination table, Row row) {
        return table.identityOf(row).hash(topology.of(table).rank());
    }

    /** By the stored values that they take away. */
    private Map<List<String>, Cause> changing(List<Write> writes, int[] referenced) {
        Destination parent = writes.get(0).destination();
        List<Row> keys =
                writes.stream().map(Writes::found).map(parent::identityAlone).toList();
        Map<List<String>, Cause> found = new HashMap<>();
        session.lock(parent, keys, referenced).forEach((place, stored) -> {
            Row after =
                    Writes.overExisting(writes.get(place)).project(referenced).over(stored);
            if (!after.equals(stored) && texts(stored).stream().allMatch(Objects::nonNull)) {
                found.put(texts(stored), new Cause(causes.append(writes.get(place), List.of()), texts(after)));
            }
        });
        return found;
    }

    private static List<String> texts(Row row) {
        Fields fields = row.fields();
        return IntStream.range(0, fields.count()).mapToObj(fields::text).toList();
    }

    private void noteChildren(Destination child, ForeignKey key, Map<List<String>, Cause> parents) {
        if (parents.isEmpty()) {
            return;
        }
        int[] reference = child.positions(key.columns()).orElseThrow();
        List<Column> columns = key.columns().stream().map(child.table()::column).toList();
        Filter filter = new Filter.Listed(columns, List.copyOf(parents.keySet()), List.of());
        try (RowReader.Scan rows = session.select(child.table(), child.columns(), filter)) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                // A child may spell the value otherwise, and then any of the parents takes the blame.
                Cause cause = parents.getOrDefault(
                        texts(row.project(reference)),
                        parents.values().iterator().next());
                Row kept = child.keep(row, at -> IntStream.of(reference).anyMatch(each -> each == at))
                        .over(child.identityAlone(row));
                Row moved = child.identityAlone(Writes.with(row, reference, cause.successor()));
                int name = key.columns().hashCode();
                open.put(hash(child, row), name | 1, ++count);
                undoings.append(
                        child.haveSameIdentity(row, moved)
                                ? new Write.Mark(child, kept)
                                : new Write.Update(child, moved, kept),
                        List.of(Row.of(Long.toString(count), Integer.toString(name), Long.toString(cause.address()))));
            }
        }
    }

    /** Sends each write that undoes a cascade, with the parent's write that is its cause. */
    void undo(BiConsumer<Write, Write> receiver) {
        ended = true;
        undoings.forEach((write, notes) -> {
            List<Long> numbers = texts(notes.get(0)).stream().map(Long::valueOf).toList();
            if (open.get(hash(write.destination(), Writes.written(write)), numbers.get(1) | 1) == numbers.get(0)) {
                receiver.accept(write, causes.read(numbers.get(2)));
            }
        });
    }

    @Override
    public void close() {
        try (open;
                causes) {
            undoings.close();
        }
    }
}
