package io.rowcast.capture;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.Scratch;
import java.util.IdentityHashMap;

/** What ordering needs to know of each recorded change: hashes, which take the same room whatever the rows hold. */
final class Traces implements AutoCloseable {
    /** Stands for the key or image of a row that the change does not have. */
    static final long NONE = 0;

    private static final int LONGS = 6;

    private final LongArray traces;
    private final IdentityHashMap<Table, Tracked> tables = new IdentityHashMap<>();
    private long count;
    private boolean onlyInserts = true;

    private static final class Tracked {
        private final int[] key;
        private long seed;

        Tracked(Table table, long seed) {
            this.key = table.positions(table.key());
            this.seed = seed;
        }
    }

    Traces(Scratch scratch) {
        traces = new LongArray(scratch);
    }

    void add(ChangeLog.Recorded recorded) {
        Change change = recorded.change();
        Tracked table = tables.computeIfAbsent(change.table(), each -> new Tracked(each, (long) tables.size() << 32));
        long group = (recorded.statement() * 0xBF58476D1CE4E5B9L + table.seed) * 0x9E3779B97F4A7C15L | 1;
        long at = count++ * LONGS;
        traces.set(at + 4, group);
        traces.set(at + 5, (long) recorded.depth() << 1 | (table.key.length > 0 ? 1 : 0));
        if (change instanceof Change.Insert insert) {
            note(at + 2, insert.after(), table, group);
        } else if (change instanceof Change.Update update) {
            note(at, update.before(), table, group);
            note(at + 2, update.after(), table, group);
            onlyInserts = false;
        } else if (change instanceof Change.Delete delete) {
            note(at, delete.before(), table, group);
            onlyInserts = false;
        } else {
            // Nothing after a truncate chains to anything before it.
            table.seed += 2;
        }
    }

    private void note(long at, Row row, Tracked table, long group) {
        long image = row.hash(group) | 1;
        traces.set(at, table.key.length == 0 ? image : row.project(table.key).hash(group) | 1);
        traces.set(at + 1, image);
    }

    long count() {
        return count;
    }

    boolean onlyInserts() {
        return onlyInserts;
    }

    long oldKey(long change) {
        return traces.get(change * LONGS);
    }

    long oldImage(long change) {
        return traces.get(change * LONGS + 1);
    }

    long newKey(long change) {
        return traces.get(change * LONGS + 2);
    }

    long newImage(long change) {
        return traces.get(change * LONGS + 3);
    }

    /** The same for the changes of one statement to one table. Keys and images of different groups never match. */
    long group(long change) {
        return traces.get(change * LONGS + 4);
    }

    int depth(long change) {
        return (int) (traces.get(change * LONGS + 5) >> 1);
    }

    /** Whether the table has a key. Without one, a row's key is its image, and several rows may have it. */
    boolean isKeyed(long change) {
        return (traces.get(change * LONGS + 5) & 1) == 1;
    }

    @Override
    public void close() {
        traces.close();
    }
}
