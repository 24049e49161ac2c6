package io.rowcast.store;

import io.rowcast.core.Change;
import io.rowcast.core.Table;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one target's view of a range of batches: its own parts and the shared ones, as {@link PartWriter} left them. */
final class PartReader {
    private static final long END = Long.MAX_VALUE;
    private static final String PAGE = " FROM part WHERE target = ? AND (last, id) > (?, ?) ORDER BY last, id";
    private static final String RUNS_ONLY = "SELECT id, first, last, runs, x'', x''" + PAGE;
    private static final String WHOLE = "SELECT id, first, last, runs, marks, payload" + PAGE;

    private final SqliteFile file;
    private final long after;
    private final long last;
    private final Lane own;
    private final Lane shared;

    private record Part(ByteBuffer runs, ByteBuffer marks, ByteBuffer payload) {}

    PartReader(SqliteFile file, String externalId, long after, long last, Predicate<String> mayHaveParts) {
        this.file = file;
        this.after = after;
        this.last = last;
        own = new Lane(externalId, mayHaveParts.test(externalId));
        shared = new Lane(PartWriter.EVERYONE, mayHaveParts.test(PartWriter.EVERYONE));
    }

    List<Journal.Batch> batches(int limit) {
        List<Journal.Batch> batches = new ArrayList<>();
        List<Lane> lanes = List.of(own, shared);
        lanes.forEach(lane -> lane.nextRun(RUNS_ONLY));
        while (batches.size() < limit && Math.min(own.batch, shared.batch) != END) {
            long number = Math.min(own.batch, shared.batch);
            long bytes = 0;
            long changes = 0;
            long oldestMillis = 0;
            for (Lane lane : lanes) {
                for (; lane.batch == number; lane.nextRun(RUNS_ONLY)) {
                    bytes += lane.bytes;
                    changes += lane.changes;
                    oldestMillis = lane.oldestMillis;
                }
            }
            if (number > after && changes > 0) {
                batches.add(new Journal.Batch(number, bytes, changes, Instant.ofEpochMilli(oldestMillis)));
            }
        }
        return batches;
    }

    void read(Map<Long, Table> wanted, ObjLongConsumer<Change> receiver) {
        own.nextMark(wanted);
        shared.nextMark(wanted);
        while (Math.min(own.batch, shared.batch) != END) {
            int order = own.batch == shared.batch
                    ? Long.compare(own.step, shared.step)
                    : Long.compare(own.batch, shared.batch);
            Lane lane = order <= 0 ? own : shared;
            if (lane.change != null && lane.batch > after) {
                receiver.accept(lane.change, lane.batch);
            }
            lane.nextMark(wanted);
            if (order == 0) {
                shared.nextMark(wanted);
            }
        }
    }

    /** A place in one target's parts. They are fetched a page at a time, so a slow receiver holds no connection. */
    private final class Lane {
        private final String target;
        private final Deque<Part> page = new ArrayDeque<>();
        private final Deque<Change> decoded = new ArrayDeque<>();
        private boolean more;
        private long fetchedBatch = after;
        private long fetchedId = Long.MAX_VALUE;
        private Part part = new Part(ByteBuffer.allocate(0), ByteBuffer.allocate(0), ByteBuffer.allocate(0));

        private long batch;
        private long bytes;
        private long oldestMillis;
        private int changes;
        private int marksLeft;
        private long step;
        private @Nullable Change change;

        Lane(String target, boolean more) {
            this.target = target;
            this.more = more;
        }

        void nextRun(String sql) {
            if (!part.runs().hasRemaining()) {
                if (page.isEmpty() && more) {
                    more = file.query(sql, this::fetch, target, fetchedBatch, fetchedId);
                }
                if (page.isEmpty()) {
                    batch = END;
                    return;
                }
                part = page.remove();
            }
            long number = part.runs().getLong();
            batch = number > last ? END : number;
            bytes = part.runs().getLong();
            oldestMillis = part.runs().getLong();
            changes = part.runs().getInt();
            marksLeft = part.runs().getInt();
        }

        /** Gives whether there may be another page. */
        private boolean fetch(ResultSet rows) throws SQLException {
            for (long size = 0; size < PartWriter.FULL_BYTES; ) {
                if (!rows.next() || rows.getLong(2) > last) {
                    return false;
                }
                fetchedId = rows.getLong(1);
                fetchedBatch = rows.getLong(3);
                Part next = new Part(
                        ByteBuffer.wrap(rows.getBytes(4)),
                        ByteBuffer.wrap(rows.getBytes(5)),
                        ByteBuffer.wrap(rows.getBytes(6)));
                page.add(next);
                size += (long) next.runs().capacity()
                        + next.marks().capacity()
                        + next.payload().capacity();
            }
            return true;
        }

        void nextMark(Map<Long, Table> wanted) {
            if (marksLeft == 0) {
                nextRun(WHOLE);
            }
            if (batch != END) {
                if (part.marks().position() == 0) {
                    Payload.read(part.payload().array(), wanted, decoded::add);
                }
                marksLeft--;
                step = part.marks().getLong();
                change = wanted.containsKey((long) part.marks().getInt()) ? decoded.remove() : null;
            }
        }
    }
}
