package io.rowcast.capture;

import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.function.LongConsumer;

/**
 * Finds the order in which a drain's changes can be replayed.
 *
 * <p>The simple order, that of recording, is right between statements, since a row's lock is held past its triggers.
 * Within one it is not: if the application's own trigger updates the row just inserted, the update may be recorded
 * first, and replaying it so ends with the older values.
 *
 * <p>So each statement's changes are chained, old image to new. An image that the statement removed more often than it
 * wrote was there at the start. From that state the changes are played in recorded order; one whose old image is absent,
 * or whose new key is taken, waits until another change puts that right.
 *
 * <p>When a key's changes cancel out, they do not show its start: "delete, insert" may have been just that, or an insert
 * that a trigger or a function undid. So the source is asked ({@link Starts}). If it cannot tell, the recorded order is
 * trusted unless the depths cast doubt on it, and then they all wait. Whatever waits to the end, as rows that swap their
 * keys also do, is <em>stuck</em>, and only its net effect is replayed.
 */
final class Chain implements AutoCloseable {
    /** The tables that share one hash map. */
    private enum Fact {
        /** By image: how often it was written, less how often it was removed. */
        BALANCE,
        /** By image: the most by which its removals have outnumbered its writes, in recorded order. */
        OVERDRAWN,
        /** By image: how many rows now have it. */
        PRESENT,
        /** By key: the greatest depth so far, offset so that it is not zero. */
        DEEPEST,
        /** By key: the flags below. */
        FLAGS,
        /** By awaited image or key: the first and last waiting change, each plus one. */
        FIRST_AWAITING_IMAGE,
        LAST_AWAITING_IMAGE,
        FIRST_AWAITING_KEY,
        LAST_AWAITING_KEY;

        private final long table = name().hashCode();
    }

    private static final long IN_DOUBT = 1;
    private static final long START_KNOWN = 2;
    private static final long TAKEN = 4;
    private static final long START_HIDDEN = 8;
    private static final long DEPTH_OFFSET = 1L << 32;
    private static final int FILTER_BITS_PER_CHANGE = 32;

    private final Traces traces;
    private final LongMap facts;
    private final LongArray filter;
    /** The changes whose keys another change may touch, in recorded order. */
    private final LongArray contested;

    private final LongArray nextWaiting;
    private final LongArray waiting;
    private final LongArray order;
    private final long filterBits;
    private long contestedCount;
    private long played;
    private boolean reordered;
    private boolean anyHidden;

    Chain(Traces traces, Scratch scratch) {
        this.traces = traces;
        this.facts = new LongMap(scratch);
        this.filter = new LongArray(scratch);
        this.contested = new LongArray(scratch);
        this.nextWaiting = new LongArray(scratch);
        this.waiting = new LongArray(scratch);
        this.order = new LongArray(scratch);
        this.filterBits = Math.max(1, traces.count()) * FILTER_BITS_PER_CHANGE;
    }

    /** Works the order out, and tells whether it differs from the recorded one. */
    boolean solve(Starts starts) {
        if (traces.onlyInserts()) {
            return false;
        }
        for (long change = 0; change < traces.count(); change++) {
            forEachKey(change, this::sight);
        }
        for (long change = 0; change < traces.count(); change++) {
            if (seenAgain(traces.oldKey(change)) || seenAgain(traces.newKey(change))) {
                contested.set(contestedCount++, change);
            }
        }
        forEachContested(this::tally);
        forEachContested(this::findStart);
        forEachContested(this::findHiddenStart);
        if (anyHidden) {
            forEachContested(this::spreadHiddenStart);
            starts.find(key -> has(key, START_HIDDEN), this::setStart);
        }
        for (long change = 0, next = 0; change < traces.count(); change++) {
            if (next < contestedCount && contested.get(next) == change) {
                next++;
                assumeStart(change);
                offer(change);
            } else {
                order.set(played++, change);
            }
        }
        return reordered;
    }

    /** The number of changes that are not stuck. */
    long played() {
        return played;
    }

    /** The change to replay at this place. It never comes before its recorded place. */
    long at(long place) {
        return order.get(place);
    }

    boolean isStuck(long change) {
        return waiting.get(change) == 1;
    }

    /** Two bits for each slot, "seen" and "seen again", rule out the many keys that only one change touches. */
    private void sight(long key) {
        long slot = Long.remainderUnsigned(key >>> 1, filterBits);
        long word = filter.get(slot >>> 5);
        long seen = 1L << (slot << 1);
        filter.set(slot >>> 5, word | seen | (word & seen) << 1);
    }

    private boolean seenAgain(long key) {
        long slot = Long.remainderUnsigned(key >>> 1, filterBits);
        return key != Traces.NONE && (filter.get(slot >>> 5) & 2L << (slot << 1)) != 0;
    }

    private void forEachContested(LongConsumer action) {
        for (long place = 0; place < contestedCount; place++) {
            action.accept(contested.get(place));
        }
    }

    private void forEachKey(long change, LongConsumer action) {
        long oldKey = traces.oldKey(change);
        long newKey = traces.newKey(change);
        if (oldKey != Traces.NONE) {
            action.accept(oldKey);
        }
        if (newKey != Traces.NONE && newKey != oldKey) {
            action.accept(newKey);
        }
    }

    private void tally(long change) {
        long oldImage = traces.oldImage(change);
        add(Fact.BALANCE, oldImage, -1);
        if (!traces.isKeyed(change)) {
            put(Fact.OVERDRAWN, oldImage, Math.max(get(Fact.OVERDRAWN, oldImage), -get(Fact.BALANCE, oldImage)));
        }
        add(Fact.BALANCE, traces.newImage(change), 1);
        long depth = DEPTH_OFFSET + traces.depth(change);
        forEachKey(change, key -> {
            if (depth < get(Fact.DEEPEST, key)) {
                raise(key, IN_DOUBT);
            } else {
                put(Fact.DEEPEST, key, depth);
            }
        });
    }

    /** Equal rows of a table with no key, unless in doubt, were as many at the start as the recorded order needs. */
    private void findStart(long change) {
        long removed = traces.isKeyed(change) || has(traces.oldKey(change), IN_DOUBT)
                ? -get(Fact.BALANCE, traces.oldImage(change))
                : get(Fact.OVERDRAWN, traces.oldImage(change));
        if (removed > 0) {
            put(Fact.PRESENT, traces.oldImage(change), removed);
            raise(traces.oldKey(change), START_KNOWN | TAKEN);
        }
        if (get(Fact.BALANCE, traces.newImage(change)) > 0) {
            raise(traces.newKey(change), START_KNOWN);
        }
    }

    /** An update that changes nothing fits wherever its row is, so it raises no question. */
    private void findHiddenStart(long change) {
        long removed = traces.oldImage(change);
        if (removed == traces.newImage(change)) {
            return;
        }
        if (traces.isKeyed(change)) {
            forEachKey(change, key -> {
                if (!has(key, START_KNOWN)) {
                    hide(key);
                }
            });
        } else if (isBorrowed(removed) || isBorrowed(traces.newImage(change))) {
            hide(traces.group(change));
        }
    }

    /** Whether the recorded order needs more such rows at the start than the statement took away for good. */
    private boolean isBorrowed(long image) {
        return get(Fact.OVERDRAWN, image) > Math.max(0, -get(Fact.BALANCE, image));
    }

    /** With no key, any of the statement's images may be the one that was there in place of another. */
    private void spreadHiddenStart(long change) {
        if (has(traces.group(change), START_HIDDEN)) {
            forEachKey(change, this::hide);
        }
    }

    private void hide(long keyOrGroup) {
        raise(keyOrGroup, START_HIDDEN);
        anyHidden = true;
    }

    private void setStart(long key, boolean taken, long image, long copies) {
        raise(key, taken ? START_KNOWN | TAKEN : START_KNOWN);
        put(Fact.PRESENT, image, Math.max(copies, -get(Fact.BALANCE, image)));
    }

    /** A key whose start is still unknown, and whose changes are not in doubt, started as its first change says. */
    private void assumeStart(long change) {
        forEachKey(change, key -> {
            if (traces.isKeyed(change) && !has(key, START_KNOWN | IN_DOUBT)) {
                boolean removes = key == traces.oldKey(change);
                raise(key, removes ? START_KNOWN | TAKEN : START_KNOWN);
                add(Fact.PRESENT, traces.oldImage(change), removes ? 1 : 0);
            }
        });
    }

    /** Plays a change if it can be, and then those that were waiting for it; the order is their queue. */
    private void offer(long change) {
        long next = played;
        playOrWait(change);
        for (; next < played; next++) {
            long done = order.get(next);
            wake(Fact.FIRST_AWAITING_IMAGE, traces.newImage(done));
            if (traces.oldKey(done) != traces.newKey(done)) {
                wake(Fact.FIRST_AWAITING_KEY, traces.oldKey(done));
            }
        }
    }

    private void wake(Fact queue, long awaited) {
        while (get(queue, awaited) != 0
                && (queue == Fact.FIRST_AWAITING_IMAGE ? get(Fact.PRESENT, awaited) > 0 : isFree(awaited))) {
            long change = get(queue, awaited) - 1;
            put(queue, awaited, nextWaiting.get(change));
            playOrWait(change);
        }
    }

    private void playOrWait(long change) {
        long oldKey = traces.oldKey(change);
        long newKey = traces.newKey(change);
        long oldImage = traces.oldImage(change);
        boolean keyed = traces.isKeyed(change);
        if (oldKey != Traces.NONE && get(Fact.PRESENT, oldImage) <= 0) {
            enqueue(Fact.FIRST_AWAITING_IMAGE, Fact.LAST_AWAITING_IMAGE, oldImage, change);
        } else if (keyed && newKey != Traces.NONE && newKey != oldKey && !isFree(newKey)) {
            enqueue(Fact.FIRST_AWAITING_KEY, Fact.LAST_AWAITING_KEY, newKey, change);
        } else {
            add(Fact.PRESENT, oldImage, -1);
            add(Fact.PRESENT, traces.newImage(change), 1);
            put(Fact.FLAGS, oldKey, get(Fact.FLAGS, oldKey) & ~TAKEN);
            raise(newKey, TAKEN);
            waiting.set(change, 0);
            order.set(played++, change);
        }
    }

    private boolean isFree(long key) {
        return has(key, START_KNOWN) && !has(key, TAKEN);
    }

    private void enqueue(Fact first, Fact last, long awaited, long change) {
        reordered = true;
        waiting.set(change, 1);
        nextWaiting.set(change, 0);
        if (get(first, awaited) == 0) {
            put(first, awaited, change + 1);
        } else {
            nextWaiting.set(get(last, awaited) - 1, change + 1);
        }
        put(last, awaited, change + 1);
    }

    private boolean has(long key, long anyOfFlags) {
        return (get(Fact.FLAGS, key) & anyOfFlags) != 0;
    }

    private void raise(long key, long flags) {
        put(Fact.FLAGS, key, get(Fact.FLAGS, key) | flags);
    }

    private long get(Fact fact, long hash) {
        return hash == Traces.NONE ? 0 : facts.get(hash, fact.table);
    }

    private void put(Fact fact, long hash, long value) {
        if (hash != Traces.NONE) {
            facts.put(hash, fact.table, value);
        }
    }

    private void add(Fact fact, long hash, long amount) {
        put(fact, hash, get(fact, hash) + amount);
    }

    @Override
    public void close() {
        try (facts;
                filter;
                contested;
                nextWaiting;
                waiting;
                order) {
            played = 0;
        }
    }
}
