package io.rowcast.store;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A large batch that is still being written. A stream may follow its entries as they come, but must keep nothing of them
 * unless {@link #read} returns.
 */
public final class ComingBatch {
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private final Journal journal;
    private final long number;
    private final Set<Long> tables = new HashSet<>();
    private int parts;
    private State state = State.OPEN;

    private enum State {
        OPEN,
        SEALED,
        WITHDRAWN
    }

    ComingBatch(Journal journal, long number) {
        this.journal = journal;
        this.number = number;
    }

    public long number() {
        return number;
    }

    synchronized void grew(int stored, Set<Long> tablesSoFar) {
        parts = stored;
        tables.addAll(tablesSoFar);
        notifyAll();
    }

    /** The journal now shows the batch, with just these entries, and the tables are as they were. */
    synchronized void sealed(int stored) {
        if (state == State.OPEN) {
            state = State.SEALED;
            grew(stored, Set.of());
        }
    }

    /** Does nothing once it is sealed. */
    synchronized void withdraw() {
        if (state == State.OPEN) {
            state = State.WITHDRAWN;
            notifyAll();
        }
    }

    /** Whether its entries so far hold a change to any of these tables. */
    public synchronized boolean concerns(Set<Long> tableIds) {
        return !Collections.disjoint(tables, tableIds);
    }

    synchronized boolean hasBegun() {
        return state == State.OPEN && parts > 0;
    }

    /**
     * Sends these tables' changes, and returns once all are sent and sealed. The receiver may be holding locks, so in all
     * this waits for the source only a little longer than it has worked.
     *
     * @throws RowcastException if the batch is withdrawn, or comes too slowly
     */
    public void read(Map<Long, Table> wanted, Consumer<Change> receiver) {
        read(wanted, receiver, LEAST_PATIENCE);
    }

    void read(Map<Long, Table> wanted, Consumer<Change> receiver, Duration leastPatience) {
        long patienceNanos = leastPatience.toNanos();
        for (int part = 0; ; part++) {
            long asked = System.nanoTime();
            if (!awaitEntry(part, asked + Math.min(patienceNanos, LONGEST_WAIT.toNanos()))) {
                return;
            }
            long given = System.nanoTime();
            journal.readEntry(number, part, wanted).orElseThrow(this::missed).forEach(receiver);
            patienceNanos += (System.nanoTime() - given) - (given - asked);
        }
    }

    private RowcastException missed() {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                "batch " + number + " could not be read while it was being written",
                "none is needed; it is read again from the journal");
    }

    /** False if the batch was sealed without that entry. */
    private synchronized boolean awaitEntry(int part, long deadlineNanos) {
        try {
            while (state == State.OPEN && part >= parts) {
                long left = deadlineNanos - System.nanoTime();
                if (left <= 0) {
                    throw missed();
                }
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            throw missed();
        }
        if (state == State.WITHDRAWN) {
            throw missed();
        }
        return part < parts;
    }
}
