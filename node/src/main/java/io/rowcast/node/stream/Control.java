package io.rowcast.node.stream;

import io.rowcast.core.RowcastException;
import java.time.Duration;

/** What a node's threads are asked to do: pass a barrier, or stop. */
public final class Control {
    private final Signal changed = new Signal();
    private volatile long barrier;
    private volatile boolean stopping;

    public Control(long barrier) {
        this.barrier = barrier;
    }

    public long barrier() {
        return barrier;
    }

    public void setBarrier(long latest) {
        barrier = latest;
        changed.raise();
    }

    boolean isStopping() {
        return stopping;
    }

    public void stop() {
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
