package io.rowcast.capture;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds how rows stood before a statement by counting back from the drain's snapshot.
 *
 * <p>As many rows had a key or an image then as have it now, less what the changes since have added. A sum needs no order,
 * so this holds however those changes were recorded. It takes one more pass over the drain, and a look-up for each key.
 */
final class LiveStarts implements AutoCloseable {
    /** By a hash of the traces: whether it has been met, and what had been added by then. */
    private static final long MET = 1;

    private static final long ADDED_BEFORE = 2;

    /** By a hash that holds across statements: whether it is counted, what has been added, and how many rows have it now. */
    private static final long COUNTED = 3;

    private static final long ADDED = 4;
    private static final long LIVE = 5;

    /** For each question, the traces' hashes of its key and its image. */
    private static final int LONGS = 2;

    private final Traces traces;
    private final Scratch scratch;
    private final LongPredicate wanted;
    private final LongMap facts;
    private final Map<TableName, Questions> tables = new HashMap<>();
    private long place;

    /** The rows of one table that are asked about. */
    private final class Questions {
        private final Table table;
        private final int[] key;
        private final long seed = place + 1;
        private final Spool rows = new Spool(scratch);
        private final LongArray hashes = new LongArray(scratch);
        private long count;

        Questions(Table table) {
            this.table = table;
            this.key = table.positions(table.key());
        }

        long imageOf(Row row) {
            return row.hash(seed) | 1;
        }

        long keyOf(Row row) {
            return key.length == 0 ? imageOf(row) : row.project(key).hash(-seed) | 1;
        }

        void close() {
            try (rows;
                    hashes) {
                count = 0;
            }
        }
    }

    private LiveStarts(Traces traces, Scratch scratch, LongPredicate wanted) {
        this.traces = traces;
        this.scratch = scratch;
        this.wanted = wanted;
        this.facts = new LongMap(scratch);
    }

    /** {@code changes} sends once more those that the traces were taken from. */
    static Starts of(
            Traces traces, Scratch scratch, Consumer<Consumer<ChangeLog.Recorded>> changes, ChangeLog.Peek peek) {
        return (wanted, receiver) -> {
            try (LiveStarts starts = new LiveStarts(traces, scratch, wanted)) {
                changes.accept(recorded -> starts.see(recorded.change()));
                starts.tables.values().forEach(questions -> starts.answer(questions, peek, receiver));
            }
        };
    }

    private void see(Change change) {
        if (change instanceof Change.Truncate) {
            // Nothing is left to count back from.
            Questions lost = tables.remove(change.table().name());
            if (lost != null) {
                lost.close();
            }
        } else {
            see(change.table(), Images.before(change), traces.oldKey(place), traces.oldImage(place), -1);
            see(change.table(), Images.after(change), traces.newKey(place), traces.newImage(place), 1);
        }
        place++;
    }

    private void see(Table table, @Nullable Row row, long key, long image, int added) {
        if (row == null) {
            return;
        }
        if (wanted.test(key) && facts.get(image, MET) == 0) {
            Questions questions = tables.computeIfAbsent(table.name(), name -> new Questions(table));
            meet(key, questions.keyOf(row));
            meet(image, questions.imageOf(row));
            questions.rows.append(0, List.of(row));
            questions.hashes.set(questions.count * LONGS, key);
            questions.hashes.set(questions.count++ * LONGS + 1, image);
        }
        Questions questions = tables.get(table.name());
        if (questions != null) {
            forEachCounted(questions, row, hash -> facts.add(hash, ADDED, added));
        }
    }

    private void meet(long traced, long lasting) {
        if (facts.get(traced, MET) == 0) {
            facts.put(traced, MET, 1);
            facts.put(traced, ADDED_BEFORE, facts.get(lasting, ADDED));
            facts.put(lasting, COUNTED, 1);
        }
    }

    private void forEachCounted(Questions questions, Row row, LongConsumer action) {
        long key = questions.keyOf(row);
        if (facts.get(key, COUNTED) != 0) {
            action.accept(key);
            long image = questions.imageOf(row);
            if (image != key && facts.get(image, COUNTED) != 0) {
                action.accept(image);
            }
        }
    }

    /** A key that several rows shared is said to be another row's, which leaves only the changes' net effect. */
    private void answer(Questions questions, ChangeLog.Peek peek, Starts.Receiver receiver) {
        peek.at(questions.table, snapshot -> read(questions, snapshot));
        long[] at = {0};
        questions.rows.forEach(entry -> {
            Row row = entry.rows().get(0);
            long key = questions.hashes.get(at[0]++);
            long image = questions.hashes.get(at[0]++);
            long holders = atStart(key, questions.keyOf(row));
            if (questions.key.length == 0 || holders == 0 || holders == 1) {
                receiver.take(key, holders > 0, image, atStart(image, questions.imageOf(row)));
            } else {
                receiver.take(key, true, image, 0);
            }
        });
    }

    private long atStart(long traced, long lasting) {
        return facts.get(lasting, LIVE) - facts.get(lasting, ADDED) + facts.get(traced, ADDED_BEFORE);
    }

    private void read(Questions questions, Snapshot snapshot) {
        if (questions.key.length == 0) {
            snapshot.forEach(questions.table, row -> forEachCounted(questions, row, hash -> facts.add(hash, LIVE, 1)));
            return;
        }
        List<Row> keys = new ArrayList<>();
        questions.rows.forEach(entry -> {
            keys.add(entry.rows().get(0).project(questions.key));
            if (keys.size() == Snapshot.Among.MOST_VALUES) {
                lookUp(questions, snapshot, keys);
            }
        });
        lookUp(questions, snapshot, keys);
    }

    /** A row may be found by several look-ups, and counts once. */
    private void lookUp(Questions questions, Snapshot snapshot, List<Row> keys) {
        Table table = questions.table;
        List<Column> columns = table.key().stream().map(table::column).toList();
        snapshot.only(new Snapshot.Among(columns, List.copyOf(keys)))
                .forEach(table, row -> forEachCounted(questions, row, hash -> facts.put(hash, LIVE, 1)));
        keys.clear();
    }

    @Override
    public void close() {
        try (facts) {
            tables.values().forEach(Questions::close);
        }
    }
}
