package io.rowcast.store;

import io.rowcast.core.Change;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sorts changes into parts, one open for each target and one that all share.
 *
 * <p>A part may span batches, so that many targets and small batches do not mean a stored row for each change. It has a
 * {@link Payload}; a <em>mark</em> for each change, with its step and table; and a <em>run</em> for each batch, with its
 * totals. A target reads its own parts and the shared ones, merged by batch and step. Where both have a step its own
 * counts, which is how "everyone but these" costs no more than "these".
 */
public final class PartWriter {
    /** The target of the shared parts. An external id is never blank. */
    static final String EVERYONE = "";
    /** The table of a mark that has no change, and only hides the shared one. */
    static final int NO_TABLE = -1;

    static final int FULL_BYTES = 256 << 10;
    private static final int MARK_BYTES = Long.BYTES + Integer.BYTES;
    private static final int RUN_BYTES = 3 * Long.BYTES + 2 * Integer.BYTES;
    private static final int EMPTY_PART_BYTES = 4608;
    private static final long MOST_BYTES =
            Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 16);

    private final SqliteFile file;
    private final Set<String> targets;
    private final Map<String, Long> newest;
    private final Map<String, Part> open = new HashMap<>();
    private long held;
    private long batch;
    private long oldestMillis;
    private long step;
    private boolean stepIsShared;

    PartWriter(SqliteFile file, Set<String> targets, Map<String, Long> newest) {
        this.file = file;
        this.targets = targets;
        this.newest = newest;
    }

    public void begin(Journal.Batch next) {
        batch = next.number();
        oldestMillis = next.oldest().toEpochMilli();
    }

    /** Starts a step, in which each target gets at most one change: {@code forEveryone}, unless it is given its own. */
    public void step(long table, @Nullable Change forEveryone) {
        step++;
        stepIsShared = false;
        if (forEveryone != null) {
            add(EVERYONE, table, forEveryone);
            stepIsShared = true;
        }
    }

    /** Gives a target its own change for this step, or none at all. An id that no target has is passed over. */
    public void give(String externalId, long table, @Nullable Change change) {
        if ((change != null || stepIsShared) && targets.contains(externalId)) {
            add(externalId, table, change);
        }
    }

    private void add(String target, long table, @Nullable Change change) {
        Part part = open.get(target);
        if (part == null) {
            part = new Part();
            open.put(target, part);
            held += EMPTY_PART_BYTES;
        }
        held += part.add(table, change);
        if (held >= MOST_BYTES) {
            flush();
        } else if (part.size >= FULL_BYTES) {
            store(target, part);
            open.remove(target);
            held -= EMPTY_PART_BYTES + part.size;
        }
    }

    void flush() {
        new TreeMap<>(open).forEach(this::store);
        open.clear();
        held = 0;
    }

    private void store(String target, Part part) {
        part.endRun();
        file.update(
                "INSERT INTO part (target, first, last, runs, marks, payload) VALUES (?, ?, ?, ?, ?, ?)",
                target,
                part.first,
                part.last,
                written(part.runs),
                written(part.marks),
                part.payload.take());
        newest.put(target, part.last);
    }

    private static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }

    private static ByteBuffer withRoom(ByteBuffer buffer, int bytes) {
        return buffer.remaining() >= bytes
                ? buffer
                : ByteBuffer.allocate(2 * buffer.capacity()).put(buffer.flip());
    }

    private static int bytesOf(Change change) {
        if (change instanceof Change.Insert insert) {
            return insert.after().storedSize();
        } else if (change instanceof Change.Update update) {
            return update.before().storedSize() + update.after().storedSize();
        }
        return change instanceof Change.Delete delete ? delete.before().storedSize() : 0;
    }

    private final class Part {
        private final Payload payload = new Payload();
        private final long first = batch;
        private ByteBuffer marks = ByteBuffer.allocate(16 * MARK_BYTES);
        private ByteBuffer runs = ByteBuffer.allocate(4 * RUN_BYTES);
        private long size;
        private long last = -1;
        private long runOldestMillis;
        private long runBytes;
        private int runMarks;
        private int runChanges;

        /** Gives the bytes by which the part grew. */
        long add(long table, @Nullable Change change) {
            long before = size;
            if (last != batch) {
                endRun();
                last = batch;
                runOldestMillis = oldestMillis;
                size += RUN_BYTES;
            }
            marks = withRoom(marks, MARK_BYTES)
                    .putLong(step)
                    .putInt(change == null ? NO_TABLE : Math.toIntExact(table));
            runMarks++;
            // The shared part has counted the change that this one replaces.
            runChanges += (change == null ? 0 : 1) - (stepIsShared ? 1 : 0);
            size += MARK_BYTES;
            if (change != null) {
                int bytes = bytesOf(change);
                payload.add(table, change);
                runBytes += bytes;
                size += bytes;
            }
            return size - before;
        }

        void endRun() {
            if (runMarks > 0) {
                runs = withRoom(runs, RUN_BYTES)
                        .putLong(last)
                        .putLong(runBytes)
                        .putLong(runOldestMillis)
                        .putInt(runChanges)
                        .putInt(runMarks);
            }
            runBytes = 0;
            runChanges = 0;
            runMarks = 0;
        }
    }
}
