package io.rowcast.node.stream;

import io.rowcast.core.RowcastException;
import io.rowcast.store.Suspensions;
import java.time.Duration;
import java.util.Optional;

/** What one kind of stream does between failures: a whole stream, or the half of one that sends or receives. */
interface Course {
    /** Comes before each {@link #follow}, while others may hold the stream. */
    default void prepare() throws InterruptedException {}

    /** Begins from what is stored, and returns when the stream should begin again, or end. */
    void follow() throws InterruptedException;

    /** Waits before the next attempt, unless there is reason to make it now. */
    void rest(RowcastException failure, Duration pause) throws InterruptedException;

    /**
     * Takes the place of all the above, again and again, while the stream is paused or detached.
     *
     * @return whether there is more to do at once
     */
    default boolean suspend(Suspensions.Suspension suspension, RowcastException cause) throws InterruptedException {
        return false;
    }

    /** False while the suspension is only another node's word from before the barrier, which may have been taken back. */
    default boolean isSuspensionCertain() {
        return true;
    }

    /** What wakes it, if that is more than its source's news. */
    default Optional<Signal> news() {
        return Optional.empty();
    }

    /** The stream's thread is ending. */
    default void end() {}
}
