package io.rowcast.loader;

import io.rowcast.core.Background;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Has the target work on one folded chunk while the loader gathers the next. Nothing else may use the session until
 * {@link #await}. After a refusal it takes no more chunks, since more refusals are likely.
 */
final class Overlap implements AutoCloseable {
    private static final long FIRST_BYTES = 2 << 20;

    private final long mostBytes;
    private long wantedBytes;
    private boolean enabled;
    private @Nullable Background<List<Folded>> underWay;

    Overlap(Limits limits) {
        // Two chunks share the heap that one would have.
        mostBytes = limits.chunkBytes() / 2;
        enabled = limits.overlapping();
        beginSmall();
    }

    /** The target is idle until it has the first chunk of a transaction. */
    void beginSmall() {
        wantedBytes = Math.min(FIRST_BYTES, mostBytes);
    }

    /** A chunk that has overshot holds a large row, and the heap may have room for only one. */
    boolean wants(long chunkBytes) {
        return enabled && chunkBytes >= wantedBytes && chunkBytes < wantedBytes + FIRST_BYTES;
    }

    /** Starts an attempt, which is false if the target refused the chunk and has undone it. */
    void start(List<Folded> chunk, Predicate<List<Folded>> attempt) {
        wantedBytes = Math.min(2 * wantedBytes, mostBytes);
        underWay = new Background<>("apply", () -> attempt.test(chunk) ? List.of() : chunk);
    }

    /** Frees the session, and gives what is still to be applied because it was refused. */
    List<Folded> await() {
        Background<List<Folded>> awaited = underWay;
        underWay = null;
        List<Folded> refused = awaited == null ? List.of() : awaited.await();
        enabled &= refused.isEmpty();
        return refused;
    }

    @Override
    public void close() {
        if (underWay != null) {
            underWay.discard();
        }
    }
}
