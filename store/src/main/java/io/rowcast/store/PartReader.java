package io.rowcast.store;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads one target's view of the batches after {@code after}, up to {@code last}: its own parts and the shared ones. */
record PartReader(Segments segments, int target, long after, long last) {
    private static final int END = Integer.MAX_VALUE;

    private @Nullable Segment next(@Nullable Segment previous) {
        return after >= last
                ? null
                : segments.next(after, previous)
                        .filter(segment -> segment.batch(0) <= last)
                        .orElse(null);
    }

    private boolean isWanted(long batch) {
        return batch > after && batch <= last;
    }

    List<Journal.Batch> batches(int limit) {
        List<Journal.Batch> batches = new ArrayList<>();
        // The last one found may go on in the next segment, so one more is looked for.
        for (Segment segment = next(null); segment != null && batches.size() <= limit; segment = next(segment)) {
            forEachRun(segment, run -> add(batches, run));
            if (batches.size() == limit && (limit == 0 || batches.get(limit - 1).number() < segment.lastBatch())) {
                break;
            }
        }
        return batches.subList(0, Math.min(limit, batches.size()));
    }

    Backlog backlog() {
        Backlog[] sum = {Backlog.NONE};
        for (Segment segment = next(null); segment != null; segment = next(segment)) {
            forEachRun(segment, run -> sum[0] = sum[0].plus(run));
        }
        return sum[0];
    }

    /** Sends what the segment has of each batch. */
    private void forEachRun(Segment segment, Consumer<Journal.Batch> receiver) {
        ByteBuffer own = runs(segment, target);
        ByteBuffer shared = runs(segment, Segment.EVERYONE);
        while (own.hasRemaining() || shared.hasRemaining()) {
            int index = Math.min(nextInt(own), nextInt(shared));
            long changes = 0;
            long bytes = 0;
            for (ByteBuffer runs : List.of(own, shared)) {
                if (nextInt(runs) == index) {
                    runs.getInt();
                    changes += runs.getInt();
                    bytes += runs.getLong();
                }
            }
            if (changes > 0 && isWanted(segment.batch(index))) {
                receiver.accept(new Journal.Batch(segment.batch(index), bytes, changes, segment.oldest(index)));
            }
        }
    }

    private static void add(List<Journal.Batch> batches, Journal.Batch more) {
        int end = batches.size() - 1;
        if (end >= 0 && batches.get(end).number() == more.number()) {
            Journal.Batch begun = batches.get(end);
            batches.set(
                    end,
                    new Journal.Batch(
                            more.number(),
                            begun.bytes() + more.bytes(),
                            begun.changes() + more.changes(),
                            more.oldest()));
        } else {
            batches.add(more);
        }
    }

    private ByteBuffer runs(Segment segment, int of) {
        Segment.Place place = segment.placeOf(of);
        return ByteBuffer.wrap(segments.read(segment, place.runs(), (int) (place.end() - place.runs())));
    }

    private static int nextInt(ByteBuffer buffer) {
        return buffer.hasRemaining() ? buffer.getInt(buffer.position()) : END;
    }

    void read(Map<Long, Table> wanted, ObjLongConsumer<Change> receiver) {
        for (Segment segment = next(null); segment != null; segment = next(segment)) {
            Lane own = new Lane(segments, segment, target, wanted);
            Lane shared = new Lane(segments, segment, Segment.EVERYONE, wanted);
            while (Math.min(own.step, shared.step) != END) {
                Lane lane = own.step <= shared.step ? own : shared;
                if (lane.batch > last) {
                    return;
                } else if (lane.change != null && lane.batch > after) {
                    receiver.accept(lane.change, lane.batch);
                }
                if (own.step == shared.step) {
                    shared.advance();
                }
                lane.advance();
            }
        }
    }

    /** A place in one part, which is read a slice at a time. */
    private static final class Lane {
        private final Segments segments;
        private final Segment segment;
        private final Map<Long, Table> wanted;
        private final Deque<Change> decoded = new ArrayDeque<>();
        private final long end;
        private long offset;
        private ByteBuffer marks = ByteBuffer.allocate(0);
        private int step;
        private long batch;
        private @Nullable Change change;

        Lane(Segments segments, Segment segment, int target, Map<Long, Table> wanted) {
            this.segments = segments;
            this.segment = segment;
            this.wanted = wanted;
            Segment.Place place = segment.placeOf(target);
            offset = place.slices();
            end = place.runs();
            advance();
        }

        void advance() {
            if (!marks.hasRemaining()) {
                if (offset == end) {
                    step = END;
                    return;
                }
                marks = ByteBuffer.wrap(readWithLength());
                Payload.read(readWithLength(), wanted, decoded::add);
            }
            step = marks.getInt();
            batch = segment.batch(marks.getInt());
            change = wanted.containsKey((long) marks.getInt()) ? decoded.remove() : null;
        }

        private byte[] readWithLength() {
            int length = ByteBuffer.wrap(segments.read(segment, offset, Integer.BYTES))
                    .getInt();
            offset += (long) Integer.BYTES + length;
            if (length < 0 || offset > end) {
                throw RowcastException.broken("a part in the router's file is damaged");
            }
            return segments.read(segment, offset - length, length);
        }
    }
}
