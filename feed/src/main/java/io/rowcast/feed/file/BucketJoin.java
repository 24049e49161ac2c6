package io.rowcast.feed.file;

import io.rowcast.core.Row;
import io.rowcast.feed.file.Buckets.Bucket;
import io.rowcast.feed.file.Buckets.Cursor;
import io.rowcast.feed.file.Buckets.Entry;
import io.rowcast.store.scratch.Scratch;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Pairs the old and new rows of one bucket at a time, and counts what it finds. It serves one thread. */
final class BucketJoin {
    /** What an added row was before. No row of a feed is equal to it, since none holds a NULL. */
    static final Row NOTHING = Row.of(new String[1]);

    private static final int ENTRY_OVERHEAD = 110;

    private final Scratch scratch;
    private final long mostBytes;
    private final Changes watcher;
    private Slots slots = new Slots();
    private long added;
    private long changed;
    private long deleted;
    private @Nullable Repeat repeat;

    /** Is shown each changed row, and may refuse it. */
    @FunctionalInterface
    interface Changes {
        void accept(long line, Row before, Row after);
    }

    /** A key that one feed has on two lines. */
    record Repeat(boolean fresh, Row key, long firstLine, long line) {
        static final Comparator<Repeat> ORDER =
                Comparator.comparing(Repeat::fresh).thenComparingLong(Repeat::line);
    }

    /** @param mostBytes the heap that one bucket may take */
    BucketJoin(Scratch scratch, long mostBytes, Changes watcher) {
        this.watcher = watcher;
        this.scratch = scratch;
        this.mostBytes = mostBytes;
    }

    /** Adds to {@code stored} and {@code gone}, by line. A stored row's companion is what it was before. */
    void join(Bucket old, Bucket fresh, Bucket stored, Bucket gone) {
        long weight = old.rowBytes()
                + old.companionBytes()
                + fresh.companionBytes()
                + ENTRY_OVERHEAD * (old.count() + fresh.count());
        if (weight <= mostBytes) {
            joinOnHeap(old, fresh, stored, gone);
            return;
        }
        try (KeyedRows parts = new KeyedRows(scratch);
                Buckets storedParts = new Buckets(scratch);
                Buckets goneParts = new Buckets(scratch)) {
            deal(old, parts, parts.old());
            deal(fresh, parts, parts.fresh());
            for (int i = 0; i < Buckets.COUNT; i++) {
                Bucket oldPart = parts.old().get(i);
                Bucket freshPart = parts.fresh().get(i);
                if (oldPart.count() == old.count() && freshPart.count() == fresh.count()) {
                    // What cannot be split has very few keys, and a repeated one is not held twice.
                    joinOnHeap(oldPart, freshPart, storedParts.get(i), goneParts.get(i));
                } else {
                    join(oldPart, freshPart, storedParts.get(i), goneParts.get(i));
                }
            }
            storedParts.merge(entry -> stored.add(entry.line(), entry.companion(), entry.row()));
            goneParts.merge(entry -> gone.add(entry.line(), entry.companion(), entry.row()));
        }
    }

    private static void deal(Bucket bucket, KeyedRows parts, Buckets side) {
        for (Cursor entries = bucket.cursor(); entries.hasNext(); ) {
            Entry entry = entries.next();
            parts.deal(side, entry.line(), entry.companion(), entry.row());
        }
    }

    private void joinOnHeap(Bucket old, Bucket fresh, Bucket stored, Bucket gone) {
        slots.clear();
        if (hold(old) && match(fresh, stored)) {
            slots.forEach(slot -> {
                if (slots.freshLine(slot) == 0) {
                    gone.add(slots.oldLine(slot), NOTHING, slots.before(slot));
                    deleted++;
                }
            });
        }
    }

    /** Whether no key was repeated. */
    private boolean hold(Bucket old) {
        for (Cursor entries = old.cursor(); entries.hasNext(); ) {
            Entry entry = entries.next();
            int earlier = slots.find(entry.companion());
            if (earlier != Slots.NONE) {
                note(new Repeat(false, entry.companion(), slots.oldLine(earlier), entry.line()));
                return false;
            }
            slots.add(entry.companion(), entry.row(), entry.line());
        }
        return true;
    }

    /** Whether no key was repeated. */
    private boolean match(Bucket fresh, Bucket stored) {
        for (Cursor entries = fresh.cursor(); entries.hasNext(); ) {
            Entry entry = entries.next();
            int found = slots.find(entry.companion());
            int slot = found == Slots.NONE ? slots.add(entry.companion(), NOTHING, 0) : found;
            if (slots.freshLine(slot) != 0) {
                note(new Repeat(true, entry.companion(), slots.freshLine(slot), entry.line()));
                return false;
            }
            slots.setFreshLine(slot, entry.line());
            if (!slots.was(slot, entry.row())) {
                Row before = slots.before(slot);
                stored.add(entry.line(), before, entry.row());
                if (found == Slots.NONE) {
                    added++;
                } else {
                    changed++;
                    watcher.accept(entry.line(), before, entry.row());
                }
            }
        }
        return true;
    }

    private void note(Repeat found) {
        if (repeat == null || Repeat.ORDER.compare(found, repeat) < 0) {
            repeat = found;
        }
    }

    /** Gives the heap back, once all buckets are joined. */
    void release() {
        slots = new Slots();
    }

    /** The earliest, so that the same files always give the same message. */
    Optional<Repeat> repeat() {
        return Optional.ofNullable(repeat);
    }

    long added() {
        return added;
    }

    long changed() {
        return changed;
    }

    long deleted() {
        return deleted;
    }
}
