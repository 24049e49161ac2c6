package io.rowcast.feed.file;

import static java.util.Objects.requireNonNull;

import io.rowcast.config.DeleteLimit;
import io.rowcast.core.Background;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.feed.file.BucketJoin.Repeat;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What changed between two complete feeds, of any size and in any order.
 *
 * <p>The simple way, a table of the old rows by key, needs a heap as large as the feed. Sorting both needs none, but
 * does more work than pairing takes. So each feed is read once, on a thread of its own, and dealt by a hash of its keys
 * into buckets on disk. Then one bucket at a time is such a table, and one that is still too large is dealt again. The
 * hash only picks the bucket: keys and rows are compared byte for byte. Every bucket keeps its file's order, so merging
 * the buckets' differences by line restores it.
 */
public final class Delta implements AutoCloseable {
    private static final long BUCKET_BYTES = 32 << 20;
    private static final int MOST_KEY_SHOWN = 200;

    private final Buckets stored;
    private final Buckets gone;
    private final List<BucketJoin> joins;
    private long freshRows;
    private volatile boolean abandoned;

    /** Takes a changed row, or an added one, which was null before. */
    @FunctionalInterface
    public interface Stored {

        void accept(@Nullable Row before, Row after);
    }

    private Delta(Scratch scratch, long bucketBytes, BucketJoin.Changes watcher) {
        stored = new Buckets(scratch);
        gone = new Buckets(scratch);
        joins = List.of(new BucketJoin(scratch, bucketBytes, watcher), new BucketJoin(scratch, bucketBytes, watcher));
    }

    /**
     * Reads both feeds to their ends, and fails if either is wrong. All rows have the columns of {@code fresh}.
     *
     * @param old null if there is none, so that every row is added
     */
    public static Delta between(@Nullable FeedReader old, FeedReader fresh, Scratch scratch) {
        return between(old, fresh, scratch, BUCKET_BYTES);
    }

    static Delta between(@Nullable FeedReader old, FeedReader fresh, Scratch scratch, long bucketBytes) {
        if (old != null) {
            alignColumns(old, fresh);
        }
        Delta delta = new Delta(scratch, bucketBytes, fresh::requireUncut);
        try (KeyedRows rows = new KeyedRows(scratch)) {
            delta.atOnce(() -> delta.freshRows = delta.deal(fresh, rows, rows.fresh()), () -> {
                if (old != null) {
                    delta.deal(old, rows, rows.old());
                }
            });
            AtomicInteger nextBucket = new AtomicInteger();
            delta.atOnce(() -> delta.join(rows, 0, nextBucket), () -> delta.join(rows, 1, nextBucket));
            delta.joins.forEach(BucketJoin::release);
            // Freeing large files takes a while.
            delta.atOnce(rows.old()::close, rows.fresh()::close);
            Optional<Repeat> repeat =
                    delta.joins.stream().flatMap(join -> join.repeat().stream()).min(Repeat.ORDER);
            if (repeat.isPresent()) {
                throw repeated(repeat.get().fresh() ? fresh : requireNonNull(old), repeat.get());
            }
            return delta;
        } catch (RuntimeException failure) {
            delta.close();
            throw failure;
        }
    }

    /** It is the new file that is blamed for a change of columns. */
    private static void alignColumns(FeedReader old, FeedReader fresh) {
        List<String> columns = fresh.columns().isEmpty() ? old.columns() : fresh.columns();
        if (!old.columns().isEmpty()) {
            fresh.arrange(old.columns(), old.file().name());
        }
        fresh.arrange(columns, old.file().name());
        old.arrange(columns, fresh.file().name());
    }

    /** Gives the number of rows. */
    private long deal(FeedReader feed, KeyedRows rows, Buckets side) {
        int[] key = feed.key();
        long count = 0;
        for (Row row = feed.next(); row != null && !abandoned; row = feed.next()) {
            rows.deal(side, feed.line(), row.project(key), row);
            count++;
        }
        return count;
    }

    private void join(KeyedRows rows, int worker, AtomicInteger nextBucket) {
        for (int i = nextBucket.getAndIncrement(); i < Buckets.COUNT && !abandoned; i = nextBucket.getAndIncrement()) {
            joins.get(worker).join(rows.old().get(i), rows.fresh().get(i), stored.get(i), gone.get(i));
        }
    }

    /** Returns when both have ended. The failure of one ends the other early. */
    private void atOnce(Runnable here, Runnable beside) {
        Background<Boolean> other = new Background<>("delta", () -> {
            runOrAbandon(beside);
            return true;
        });
        try {
            runOrAbandon(here);
        } finally {
            other.discard();
        }
        other.await();
    }

    private void runOrAbandon(Runnable work) {
        boolean done = false;
        try {
            work.run();
            done = true;
        } finally {
            if (!done) {
                abandoned = true;
            }
        }
    }

    private static RowcastException repeated(FeedReader feed, Repeat repeat) {
        String key = repeat.key().toString().replace("\t", ", ").replaceAll("\\p{Cntrl}", "?");
        return feed.file()
                .wrong(
                        repeat.line(),
                        "repeats the key ("
                                + (key.length() > MOST_KEY_SHOWN ? key.substring(0, MOST_KEY_SHOWN) + "..." : key)
                                + ") of line " + repeat.firstLine(),
                        "remove one of the rows, or add to the key a column that tells them apart");
    }

    public long added() {
        return joins.stream().mapToLong(BucketJoin::added).sum();
    }

    public long changed() {
        return joins.stream().mapToLong(BucketJoin::changed).sum();
    }

    public long deleted() {
        return joins.stream().mapToLong(BucketJoin::deleted).sum();
    }

    public long unchanged() {
        return freshRows - added() - changed();
    }

    public long oldRows() {
        return unchanged() + changed() + deleted();
    }

    public boolean isWithin(DeleteLimit limit) {
        return limit.allows(deleted(), oldRows(), freshRows == 0);
    }

    /** In the new feed's order. */
    public void forEachStored(Stored receiver) {
        stored.merge(entry ->
                receiver.accept(entry.companion().equals(BucketJoin.NOTHING) ? null : entry.companion(), entry.row()));
    }

    /** In the old feed's order. */
    public void forEachDeleted(Consumer<Row> receiver) {
        gone.merge(entry -> receiver.accept(entry.row()));
    }

    @Override
    public void close() {
        try (stored) {
            gone.close();
        }
    }
}
