package io.rowcast.loader;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.Filter;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Sees that the target's own cascades change only replicated rows that the source changed too.
 *
 * <p>A cascade at the source arrives as writes of its own. But a source can turn its foreign keys off and keep the
 * children of a parent that goes, and the target would then cascade with nothing to show for it. Holding the parent back
 * until its children have gone would take a round for each generation, and never end in a cycle. So the rows that a
 * cascade is about to reach are noted, a write to such a row accounts for it, and none may be left at the commit. A
 * refused write is either made again or ends the transaction, so nothing here needs undoing.
 */
final class CascadeGuard implements AutoCloseable {
    private static final int PARENTS_TOGETHER = 500;
    private static final long CHANGED = 1;
    private static final long DELETED = 2;

    private final StreamId stream;
    private final TargetSession session;
    private final Topology topology;
    private final Scratch scratch;

    /** The identity of each reached row, with the key's name and its parent table. */
    private final WriteSpool reached;

    /** By a row's identity and its table's era: what a cascade does to it, until a write accounts for that. */
    private final LongMap open;

    private final CascadedKeys moved;
    private final KeptReferences kept;
    private final Set<Destination> reachedTables = new HashSet<>();

    /** How often each table has been emptied, which accounts for all its rows. */
    private final Map<Destination, Long> eras = new HashMap<>();

    CascadeGuard(StreamId stream, TargetSession session, Topology topology, Scratch scratch) {
        this.stream = stream;
        this.session = session;
        this.topology = topology;
        this.scratch = scratch;
        this.reached = new WriteSpool(topology, scratch);
        this.open = new LongMap(scratch);
        this.moved = new CascadedKeys(topology, scratch);
        this.kept = new KeptReferences(session, topology, scratch);
    }

    /** Call it just before these writes, which have one shape, are run. It gives those to run in their place. */
    List<Write> before(List<Write> writes) {
        kept.before(writes);
        Write first = writes.get(0);
        List<Write> toRun = first instanceof Write.Update && reachedTables.contains(first.destination())
                ? writes.stream().map(moved::inPlace).toList()
                : writes;
        if ((first instanceof Write.Delete || first instanceof Write.Update)
                && topology.of(first.destination()).cascades()) {
            descend(next -> findChildren(toRun, next));
        }
        if (reachedTables.contains(first.destination())) {
            for (Write write : writes) {
                for (Row row : write.rows()) {
                    mark(write.destination(), row, 0);
                    moved.noteWrite(write.destination(), row);
                }
            }
        }
        return toRun;
    }

    void postponed(Destination destination) {
        moved.notePostponed(destination);
    }

    /** Call it when a savepoint is released or rolled back to. */
    void endAttempt(boolean kept) {
        moved.endAttempt(kept);
    }

    /** Call it with the rows that deletes have not found. */
    void missed(Destination destination, List<Row> rows) {
        rows.forEach(row -> moved.noteMiss(destination, row));
    }

    /** Gives the deletes of the rows that a cascade has taken out of the way of the source's own. */
    void deleteStranded(Consumer<Write> receiver) {
        moved.deleteStranded(receiver);
    }

    /** See {@link KeptReferences#undo}. */
    void undoStrayCascades(BiConsumer<Write, Write> receiver) {
        kept.undo(receiver);
    }

    void beforeEmptying(List<Write.Truncate> truncates) {
        List<Destination> emptied = truncates.stream()
                .filter(truncate -> truncate.where() == null)
                .map(Write.Truncate::destination)
                .toList();
        for (Destination parent : emptied) {
            for (ForeignKey key : topology.of(parent).references()) {
                childOf(key)
                        .filter(child -> key.onDelete().changesChildren() && !emptied.contains(child))
                        .ifPresent(
                                child -> descend(next -> note(session.scan(child), child, key, true, Map.of(), next)));
            }
        }
        emptied.forEach(destination -> eras.put(destination, era(destination) + 1));
    }

    /** Follows a cascade one generation at a time, since only one scan may be open. */
    private void descend(Consumer<WriteSpool> first) {
        WriteSpool generation = new WriteSpool(topology, scratch);
        try {
            first.accept(generation);
            while (generation.bytes() > 0) {
                try (WriteSpool parents = generation) {
                    generation = new WriteSpool(topology, scratch);
                    findChildren(parents, generation);
                }
            }
        } finally {
            generation.close();
        }
    }

    private void findChildren(WriteSpool parents, WriteSpool next) {
        List<Write> some = new ArrayList<>();
        parents.forEach((write, notes) -> {
            if (some.size() == PARENTS_TOGETHER
                    || (!some.isEmpty() && !Writes.Shape.of(write).equals(Writes.Shape.of(some.get(0))))) {
                findChildren(some, next);
                some.clear();
            }
            some.add(write);
        });
        findChildren(some, next);
    }

    private void findChildren(List<Write> writes, WriteSpool next) {
        Destination parent = writes.get(0).destination();
        boolean deletes = writes.get(0) instanceof Write.Delete;
        for (ForeignKey key : topology.of(parent).references()) {
            Destination child = childOf(key).orElse(null);
            int[] referenced = parent.positions(key.parentColumns()).orElse(null);
            if (child == null || referenced == null || !(deletes ? key.onDelete() : key.onUpdate()).changesChildren()) {
                continue;
            }
            List<List<String>> values = abandoned(writes, referenced);
            Map<List<String>, List<String>> successors =
                    deletes || key.onUpdate() != ForeignKey.Action.CASCADE ? Map.of() : successors(writes, referenced);
            List<Column> columns =
                    key.columns().stream().map(child.table()::column).toList();
            for (int from = 0; from < values.size(); from += PARENTS_TOGETHER) {
                Filter filter = new Filter.Listed(
                        columns, values.subList(from, Math.min(values.size(), from + PARENTS_TOGETHER)), List.of());
                RowReader.Scan children = session.select(child.table(), child.columns(), filter);
                if (deletes
                        && parent.traits().unordered()
                        && !topology.of(parent).inCycle()) {
                    requireNone(children, key);
                } else {
                    note(children, child, key, deletes, successors, next);
                }
            }
        }
    }

    /** The values that these writes take away. An event's delete may know no more than its key. */
    private List<List<String>> abandoned(List<Write> writes, int[] referenced) {
        Destination parent = writes.get(0).destination();
        List<Row> rows = writes.stream()
                .filter(write -> Writes.abandons(write, referenced))
                .map(Writes::found)
                .toList();
        if (parent.traits().unordered()
                && writes.get(0) instanceof Write.Delete
                && !parent.standsForFamily(rows.get(0))
                && rows.get(0).project(referenced).isPartial()) {
            int[] all = IntStream.range(0, referenced.length).toArray();
            return session.lock(parent, rows, referenced).values().stream()
                    .flatMap(row -> values(row, all).stream())
                    .toList();
        }
        return rows.stream().flatMap(row -> values(row, referenced).stream()).toList();
    }

    /** By the values that these updates take away, those that they give. */
    private static Map<List<String>, List<String>> successors(List<Write> updates, int[] referenced) {
        Map<List<String>, List<String>> successors = new HashMap<>();
        for (Write update : updates) {
            Row before = Writes.found(update);
            values(before, referenced)
                    .ifPresent(old -> values(Writes.written(update).over(before), referenced)
                            .ifPresent(now -> successors.put(old, now)));
        }
        return successors;
    }

    /** Where tables keep no order among them, a child may be about to move to another parent, so the parent waits. */
    private static void requireNone(RowReader.Scan children, ForeignKey key) {
        long count = 0;
        try (children) {
            // A session's scan must be read to its end.
            while (children.next() != null) {
                count++;
            }
        }
        if (count > 0) {
            throw new RefusedException(
                    RefusedException.Rule.FOREIGN_KEY,
                    "rows of table " + key.child() + " still refer to it, and no event has deleted or changed them");
        }
    }

    /** Empty if one is NULL or unknown. */
    private static Optional<List<String>> values(Row row, int[] positions) {
        Fields fields = row.fields();
        List<String> texts = IntStream.of(positions)
                .filter(fields::isSet)
                .mapToObj(fields::text)
                .filter(Objects::nonNull)
                .toList();
        return texts.size() == positions.length ? Optional.of(texts) : Optional.empty();
    }

    /** The key's table, if the stream writes its references, and one row there for each of the source's. */
    private Optional<Destination> childOf(ForeignKey key) {
        return topology.named(key.child())
                .filter(child -> child.positions(key.columns()).isPresent()
                        && child.traits().hasPlainWrites());
    }

    private void note(
            RowReader.Scan rows,
            Destination child,
            ForeignKey key,
            boolean parentGoes,
            Map<List<String>, List<String>> successors,
            WriteSpool next) {
        int[] reference = child.positions(key.columns()).orElseThrow();
        BitSet cleared = new BitSet();
        IntStream.of(reference).forEach(cleared::set);
        long effect = parentGoes && key.onDelete() == ForeignKey.Action.CASCADE ? DELETED : CHANGED;
        List<Row> cause = List.of(Row.of(key.name(), key.parent().toString()));
        try (rows) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                List<String> parent = values(row, reference).orElse(null);
                if (parent == null) {
                    continue;
                }
                List<String> successor = successors.get(parent);
                Row after = successor == null ? null : Writes.with(row, reference, successor);
                if (after != null) {
                    moved.noteMove(child, row, after);
                }
                if (effectOn(child, row) < effect) {
                    mark(child, row, effect);
                    reachedTables.add(child);
                    Write write = effect == DELETED
                            ? new Write.Delete(child, row)
                            : new Write.Update(child, row, after == null ? Writes.with(row, cleared, null) : after);
                    reached.append(new Write.Delete(child, child.identityAlone(row)), cause);
                    if (topology.of(child).cascades()) {
                        next.append(write, List.of());
                    }
                }
            }
        }
    }

    private long era(Destination destination) {
        return eras.getOrDefault(destination, 1L);
    }

    private long hash(Destination destination, Row row) {
        return destination.identityOf(row).hash(topology.of(destination).rank());
    }

    private long effectOn(Destination destination, Row row) {
        return open.get(hash(destination, row), era(destination));
    }

    private void mark(Destination destination, Row row, long effect) {
        if (effectOn(destination, row) != effect) {
            open.put(hash(destination, row), era(destination), effect);
        }
    }

    /** Stops the stream if a cascade has reached a row that no write has. */
    void requireAccountedFor() {
        reached.forEach((write, cause) -> {
            Row row = Writes.found(write);
            if (effectOn(write.destination(), row) != 0) {
                Fields key = cause.get(0).fields();
                String name = Objects.requireNonNullElse(key.text(0), "");
                throw RowcastException.stopped(
                        "target %s: a cascade from table %s%s would delete or change %s, which the source left as it was"
                                .formatted(
                                        stream.target(),
                                        key.text(1),
                                        name.isEmpty() ? "" : " by foreign key " + name,
                                        write.destination().describe(row)),
                        "drop that foreign key on the target, or remove the row if only the target has it; nothing is lost meanwhile");
            }
        });
    }

    @Override
    public void close() {
        try (open;
                kept;
                moved) {
            reached.close();
        }
    }
}
