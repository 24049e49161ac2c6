package io.rowcast.loader;

import io.rowcast.store.scratch.Scratch;

/**
 * The memory that a loader may use.
 *
 * @param chunkBytes roughly the heap for the writes that are folded together
 * @param scratch where writes that must wait are kept
 */
public record Limits(long chunkBytes, Scratch scratch) {}
