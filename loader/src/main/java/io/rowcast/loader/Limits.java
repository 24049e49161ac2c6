package io.rowcast.loader;

import io.rowcast.store.scratch.Scratch;

/**
 * What a loader may use.
 *
 * @param chunkBytes roughly the heap for the writes that are folded together
 * @param scratch where writes that must wait are kept
 * @param overlapping whether it may write on a second thread, since nothing else uses its session during a batch
 */
public record Limits(long chunkBytes, Scratch scratch, boolean overlapping) {
    public Limits(long chunkBytes, Scratch scratch) {
        this(chunkBytes, scratch, false);
    }

    public Limits withOverlap(boolean allowed) {
        return new Limits(chunkBytes, scratch, allowed);
    }
}
