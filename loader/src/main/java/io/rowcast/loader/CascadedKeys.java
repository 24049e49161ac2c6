package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Where the target's cascades have taken rows whose key holds their parent's.
 *
 * <p>The source's own update of such a row follows, as a rule. But if a delete and an insert have passed for the parent's move
 * between partitions, what follows is the row's delete, by the key that it no longer has on the target. A delete that misses
 * may also be half of a move, so the row is <em>stranded</em> only if no write of the batch goes to its new key.
 *
 * <p>A cascade can also overtake a postponed write that deletes the row. That delete may then meet another row, so in such a
 * table a row is stranded with no delete having missed it.
 */
final class CascadedKeys implements AutoCloseable {
    /** By a row's former identity: the address of the delete that finds it now, plus one. */
    private static final long DELETE = 1;

    /** By its new identity: the attempt in which it came, until a write goes there. */
    private static final long UNWRITTEN = 2;

    /** By both identities: the attempts in which a cascade made that move, and in which the source's own was met. */
    private static final long MOVED_IN = 3;

    private static final long ECHOED_IN = 4;

    private final Topology topology;
    private final Scratch scratch;
    private final WriteSpool deletes;
    private final LongMap facts;

    /** The addresses of the deletes for the rows that were missed. */
    private final LongArray missed;

    private long missedCount;
    private final BitSet undone = new BitSet();
    private final Set<Destination> outOfStep = new HashSet<>();
    private int attempt = 1;

    CascadedKeys(Topology topology, Scratch scratch) {
        this.topology = topology;
        this.scratch = scratch;
        this.deletes = new WriteSpool(topology, scratch);
        this.facts = new LongMap(scratch);
        this.missed = new LongArray(scratch);
    }

    /** An event may be a repeat, whose delete must find nothing. */
    void noteMove(Destination destination, Row before, Row after) {
        if (destination.isKeyed()
                && !destination.traits().unordered()
                && !destination.haveSameIdentity(before, after)) {
            long address = deletes.append(new Write.Delete(destination, after), List.of());
            facts.put(hash(destination, before), DELETE, address + 1);
            facts.put(hash(destination, after), UNWRITTEN, attempt);
            facts.put(hash(destination, before, after), MOVED_IN, attempt);
            facts.put(hash(destination, before, after), ECHOED_IN, 0);
        }
    }

    /** Once a write to the table has had to wait, a cascade may have moved its row on, and so nothing is known of it. */
    void notePostponed(Destination destination) {
        outOfStep.add(destination);
    }

    void endAttempt(boolean kept) {
        undone.set(attempt++, !kept);
    }

    /**
     * The source's own record of a move that the target has made already finds its row by the new key. Under the former
     * there may be another row by now.
     */
    Write inPlace(Write write) {
        if (facts.isEmpty()
                || outOfStep.contains(write.destination())
                || !(write instanceof Write.Update update)
                || !write.destination().isKeyed()) {
            return write;
        }
        Row after = update.after().over(update.before());
        long move = hash(update.destination(), update.before(), after);
        if (!stands(facts.get(move, MOVED_IN)) || stands(facts.get(move, ECHOED_IN))) {
            return write;
        }
        facts.put(move, ECHOED_IN, attempt);
        return new Write.Update(update.destination(), after, update.after());
    }

    private boolean stands(long doneIn) {
        return doneIn != 0 && !undone.get((int) doneIn);
    }

    void noteWrite(Destination destination, Row row) {
        if (isUnwritten(destination, row)) {
            facts.put(hash(destination, row), UNWRITTEN, 0);
        }
    }

    /** For a row that a delete has not found. */
    void noteMiss(Destination destination, Row row) {
        long address = facts.isEmpty() ? 0 : facts.get(hash(destination, row), DELETE);
        if (address != 0) {
            missed.set(missedCount++, address - 1);
        }
    }

    /** For when the batch's writes have all been made. */
    void deleteStranded(Consumer<Write> receiver) {
        for (long number = 0; number < missedCount; number++) {
            Write delete = deletes.read(missed.get(number));
            Row row = Writes.found(delete);
            if (isUnwritten(delete.destination(), row)) {
                noteWrite(delete.destination(), row);
                receiver.accept(delete);
            }
        }
        outOfStep.stream().filter(this::takesKeysVerbatim).toList().forEach(table -> deleteOvertaken(table, receiver));
    }

    /** They are gathered first, since giving them to the loader may set off cascades. */
    private void deleteOvertaken(Destination table, Consumer<Write> receiver) {
        try (WriteSpool overtaken = new WriteSpool(topology, scratch)) {
            deletes.forEach((delete, notes) -> {
                Row row = Writes.found(delete);
                if (delete.destination().equals(table) && stands(facts.get(hash(table, row), UNWRITTEN))) {
                    noteWrite(table, row);
                    overtaken.append(delete, List.of());
                }
            });
            overtaken.forEach((delete, notes) -> receiver.accept(delete));
        }
    }

    /** Otherwise the source's own write may give the new key in another text, and would not be recognized. */
    private boolean takesKeysVerbatim(Destination child) {
        return child.table().foreignKeys().stream()
                .allMatch(key -> topology.named(key.parent()).stream()
                        .allMatch(parent -> types(parent, key.parentColumns()).equals(types(child, key.columns()))));
    }

    /** Integers of any size are written alike. */
    private static List<ColumnType> types(Destination destination, List<String> columns) {
        return columns.stream()
                .map(name -> destination.table().column(name).type())
                .map(type -> type instanceof IntegerType ? new IntegerType(Long.SIZE) : type)
                .toList();
    }

    private boolean isUnwritten(Destination destination, Row row) {
        return !facts.isEmpty() && facts.get(hash(destination, row), UNWRITTEN) != 0;
    }

    private long hash(Destination destination, Row row) {
        return destination.identityOf(row).hash(topology.of(destination).rank());
    }

    private long hash(Destination destination, Row before, Row after) {
        return destination.identityOf(after).hash(hash(destination, before));
    }

    @Override
    public void close() {
        try (facts;
                missed) {
            deletes.close();
        }
    }
}
