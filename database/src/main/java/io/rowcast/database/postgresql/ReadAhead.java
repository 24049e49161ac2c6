package io.rowcast.database.postgresql;

import io.rowcast.core.Background;
import io.rowcast.core.Row;
import io.rowcast.core.role.RowReader;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads a long scan's next stretch on another thread, so that the source works while the target does. Only one thread uses the
 * scan at a time, and a short one needs no other.
 */
final class ReadAhead implements RowReader.Scan {
    private static final long FIRST_BYTES = 1 << 20;
    /** Shared by all the scans that are reading ahead. */
    private static final long MOST_BYTES =
            Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 24);

    private static final AtomicInteger AHEAD = new AtomicInteger();

    private final RowReader.Scan scan;
    private final Queue<Row> rows = new ArrayDeque<>();
    private @Nullable Background<Stretch> coming;
    private volatile boolean closed;
    private long lastBytes = FIRST_BYTES;
    private boolean counted;
    private boolean ended;

    /** Rows that are {@code large} are not read ahead, since the heap may have room for only one. */
    private record Stretch(Queue<Row> rows, boolean last, boolean large) {}

    ReadAhead(RowReader.Scan scan) {
        this.scan = scan;
    }

    @Override
    public @Nullable Row next() {
        if (rows.isEmpty() && !ended) {
            Stretch stretch = coming == null ? read(FIRST_BYTES) : coming.await();
            rows.addAll(stretch.rows());
            ended = stretch.last();
            coming = ended || stretch.large() ? null : readLater();
        }
        return rows.poll();
    }

    private Background<Stretch> readLater() {
        // A stretch is handed over whole, so a long one too soon would keep the reader waiting.
        long bytes = Math.min(2 * lastBytes, MOST_BYTES / (counted ? AHEAD.get() : AHEAD.incrementAndGet()));
        lastBytes = Math.max(1, bytes);
        counted = true;
        return new Background<>("read ahead", () -> read(bytes));
    }

    private Stretch read(long bytes) {
        Queue<Row> read = new ArrayDeque<>();
        for (long weight = 0; !closed; ) {
            Row row = scan.next();
            if (row == null) {
                break;
            }
            read.add(row);
            weight += row.weight();
            if (weight >= bytes || row.weight() >= FIRST_BYTES) {
                return new Stretch(read, false, row.weight() >= FIRST_BYTES);
            }
        }
        return new Stretch(read, true, false);
    }

    @Override
    public void close() {
        closed = true;
        if (coming != null) {
            coming.discard();
        }
        if (counted) {
            counted = false;
            AHEAD.decrementAndGet();
        }
        scan.close();
    }
}
