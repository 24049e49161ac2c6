package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Passes on a load's inserts into a table that refers to itself, each after the rows that it refers to.
 *
 * <p>Any order ends right, but children first is slow. A target that checks at once refuses them, a round for each
 * generation; and while SQLite counts a missing parent it searches the children for each new row, often with no index
 * that it can use. So a row waits on disk until its parent has passed. Parents that never come, because the target has
 * them already or spells them otherwise, only make their children wait for {@link #release}.
 */
final class ParentsFirst implements AutoCloseable {
    private static final long NONE = 0;

    /** By a referenced value: whether its row has passed, whether it waits, and the last row to wait for it, plus one. */
    private static final long PASSED = 1;

    private static final long WAITS = 2;
    private static final long LAST_CHILD = 3;

    /** For each row that has waited: its address, or {@link #GONE}; and the row before it in its queue, plus one. */
    private static final int LONGS = 2;

    private static final long GONE = -1;

    private final Destination destination;
    private final List<Reference> references;
    private final Consumer<Write> receiver;
    private final Spool rows;
    private final LongArray held;
    private final LongMap values;

    /** A stack of the values that have passed and whose children have yet to. */
    private final LongArray fresh;

    private long freshCount;
    private long heldCount;
    private long released;

    /** A foreign key, by the positions of its two ends. */
    private static final class Reference {
        private final int[] child;
        private final int[] parent;
        private final long seed;

        Reference(int[] child, int[] parent) {
            this.child = child;
            this.parent = parent;
            this.seed = Arrays.hashCode(parent);
        }

        long wantedBy(Row row) {
            return hash(row, child);
        }

        long givenBy(Row row) {
            return hash(row, parent);
        }

        private long hash(Row row, int[] positions) {
            Fields fields = row.fields();
            return IntStream.of(positions).allMatch(at -> fields.isSet(at) && !fields.isNull(at))
                    ? row.project(positions).hash(seed) | 1
                    : NONE;
        }
    }

    private ParentsFirst(
            Destination destination, List<Reference> references, Scratch scratch, Consumer<Write> receiver) {
        this.destination = destination;
        this.references = references;
        this.receiver = receiver;
        this.rows = new Spool(scratch);
        this.held = new LongArray(scratch);
        this.values = new LongMap(scratch);
        this.fresh = new LongArray(scratch);
    }

    /** Empty unless the table refers to itself by columns that are written. */
    static Optional<ParentsFirst> of(Destination destination, Scratch scratch, Consumer<Write> receiver) {
        List<Reference> references = destination.table().foreignKeys().stream()
                .filter(key -> key.parent().equals(destination.name()))
                .flatMap(key -> destination
                        .positions(key.columns())
                        .flatMap(child ->
                                destination.positions(key.parentColumns()).map(parent -> new Reference(child, parent)))
                        .stream())
                .toList();
        return references.isEmpty() || !destination.traits().hasPlainWrites()
                ? Optional.empty()
                : Optional.of(new ParentsFirst(destination, references, scratch, receiver));
    }

    /** Any other write than an insert keeps its place. */
    void accept(Write write) {
        if (!(write instanceof Write.Insert insert)) {
            release();
            receiver.accept(write);
            return;
        }
        Row row = insert.after();
        long parent = awaitedBy(row);
        if (parent == NONE) {
            pass(row);
            wakeChildren();
        } else {
            held.set(heldCount * LONGS, rows.append(0, List.of(row)));
            enqueue(heldCount++, parent);
            forEachValue(row, value -> values.put(value, WAITS, 1));
        }
    }

    private long awaitedBy(Row row) {
        for (Reference reference : references) {
            long parent = reference.wantedBy(row);
            if (parent != NONE && values.get(parent, PASSED) == 0 && parent != reference.givenBy(row)) {
                return parent;
            }
        }
        return NONE;
    }

    private void enqueue(long number, long parent) {
        held.set(number * LONGS + 1, values.get(parent, LAST_CHILD));
        values.put(parent, LAST_CHILD, number + 1);
    }

    private void forEachValue(Row row, LongConsumer action) {
        for (Reference reference : references) {
            long value = reference.givenBy(row);
            if (value != NONE) {
                action.accept(value);
            }
        }
    }

    private void pass(Row row) {
        receiver.accept(new Write.Insert(destination, row));
        forEachValue(row, this::admit);
    }

    private void admit(long value) {
        if (values.get(value, PASSED) == 0) {
            values.put(value, PASSED, 1);
            fresh.set(freshCount++, value);
        }
    }

    private void wakeChildren() {
        while (freshCount > 0) {
            long next = values.get(fresh.get(--freshCount), LAST_CHILD);
            while (next != 0) {
                long number = next - 1;
                next = held.get(number * LONGS + 1);
                waiting(number).ifPresent(row -> {
                    long parent = awaitedBy(row);
                    if (parent == NONE) {
                        letGo(number, row);
                    } else {
                        enqueue(number, parent);
                    }
                });
            }
        }
    }

    private Optional<Row> waiting(long number) {
        long address = held.get(number * LONGS);
        return address == GONE
                ? Optional.empty()
                : Optional.of(rows.read(address).rows().get(0));
    }

    private void letGo(long number, Row row) {
        held.set(number * LONGS, GONE);
        pass(row);
    }

    /** Passes on all that wait: first below the parents that have not come, and then the cycles. */
    void release() {
        for (long number = released; number < heldCount; number++) {
            waiting(number)
                    .ifPresent(row -> references.stream()
                            .mapToLong(reference -> reference.wantedBy(row))
                            .filter(parent -> parent != NONE && values.get(parent, WAITS) == 0)
                            .forEach(this::admit));
            wakeChildren();
        }
        for (; released < heldCount; released++) {
            waiting(released).ifPresent(row -> letGo(released, row));
            wakeChildren();
        }
    }

    @Override
    public void close() {
        try (rows;
                held;
                values;
                fresh) {
            heldCount = 0;
        }
    }
}
