package io.rowcast.router;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A cut's tables as they were before the batches that lead up to it: its rows, less those that the changes began, and with
 * those that they ended. Counting makes their order irrelevant.
 */
final class Rewind {
    private final RowReader cut;
    private final BiConsumer<Table, Consumer<Change>> changes;
    private final Scratch scratch;

    /** Rows that the changes leave, and that the cut has not shown. */
    private long unseen;

    private boolean truncated;

    /** {@code changes} sends one table's, as often as it is asked. */
    Rewind(RowReader cut, BiConsumer<Table, Consumer<Change>> changes, Scratch scratch) {
        this.cut = cut;
        this.changes = changes;
        this.scratch = scratch;
    }

    void forEach(Table table, Consumer<Row> receiver) {
        try (LongMap surplus = new LongMap(scratch)) {
            changes.accept(table, change -> {
                truncated |= change instanceof Change.Truncate;
                add(surplus, Images.before(change), 1);
                add(surplus, Images.after(change), -1);
            });
            if (surplus.isEmpty()) {
                cut.forEach(table, receiver);
                return;
            }
            cut.forEach(table, row -> {
                if (count(surplus, row) < 0) {
                    add(surplus, row, 1);
                } else {
                    receiver.accept(row);
                }
            });
            changes.accept(table, change -> {
                Row ended = Images.before(change);
                if (ended != null && count(surplus, ended) > 0) {
                    add(surplus, ended, -1);
                    receiver.accept(ended);
                }
            });
        }
    }

    /** Whether the rows sent so far were right. A truncate does not tell its rows, and a new column's default is in no change. */
    boolean isExact() {
        return unseen == 0 && !truncated;
    }

    private static long count(LongMap surplus, Row row) {
        return surplus.get(row.hash(0) | 1, row.hash(~0));
    }

    private void add(LongMap surplus, @Nullable Row row, long amount) {
        if (row != null) {
            long before = count(surplus, row);
            surplus.put(row.hash(0) | 1, row.hash(~0), before + amount);
            unseen += Math.min(before, 0) - Math.min(before + amount, 0);
        }
    }
}
