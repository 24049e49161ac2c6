package io.rowcast.node;

import io.rowcast.core.RowcastException;
import java.time.Duration;

/** What a node's threads are asked to do: pass a barrier, or stop. */
final class Control {
    private final Signal changed = new Signal();
    private volatile long barrier;
    private volatile boolean stopping;

    Control(long barrier) {
        this.barrier = barrier;
    }

    long barrier() {
        return barrier;
    }

    void setBarrier(long latest) {
        barrier = latest;
        changed.raise();
    }

    boolean isStopping() {
        return stopping;
    }

    void stop() {
        stopping = true;
        changed.raise();
    }

    /** Lets long work end early. */
    void checkNotStopping() {
        if (stopping) {
            throw new RowcastException(RowcastException.Kind.TRANSIENT, "the node is stopping", "run it again");
        }
    }

    /** Sleeps, unless the node is stopping or has a barrier later than this one. */
    void pause(long knownBarrier, Duration time) throws InterruptedException {
        long seen = changed.version();
        if (!stopping && barrier == knownBarrier) {
            changed.await(seen, time);
        }
    }
}
