package io.rowcast.capture;

import java.util.function.LongPredicate;

/** Tells a {@link Chain} how rows stood before a statement whose own changes do not show it. */
@FunctionalInterface
interface Starts {
    Starts UNKNOWN = (wanted, receiver) -> {};

    /** Answers for the images of those wanted keys that it can. Keys and images are the hashes of {@link Traces}. */
    void find(LongPredicate wanted, Receiver receiver);

    /** Takes whether any row had the key, and how many had the image. */
    @FunctionalInterface
    interface Receiver {
        void take(long key, boolean taken, long image, long copies);
    }
}
