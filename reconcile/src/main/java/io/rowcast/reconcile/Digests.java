package io.rowcast.reconcile;

import io.rowcast.core.Change;
import io.rowcast.core.Hashing;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Consumer;

/** For each of one end's rows, a hash of its key and one of its compared fields. Both ends of a stream get the same. */
final class Digests implements AutoCloseable {
    private static final int ENTRY_BYTES = 3 * Long.BYTES;
    private static final int ENTRIES_AT_ONCE = 1024;

    private final Pairing pairing;
    private final long salt;
    private final byte[] saltBytes;
    private final int[] compared;
    private final MessageDigest sha256 = Hashing.sha256();
    private final Spool filed;
    private ByteBuffer newest = ByteBuffer.allocate(ENTRY_BYTES * ENTRIES_AT_ONCE);
    private long count;

    /** Takes one row's hashes, and where the source row that gave it is kept. */
    @FunctionalInterface
    interface Entries {
        void accept(long key, long row, long address);
    }

    /** The salt is new for each comparison, so rows that collide once do not again. */
    Digests(Pairing pairing, long salt, Scratch scratch) {
        this.pairing = pairing;
        this.salt = salt;
        this.saltBytes = ByteBuffer.allocate(Long.BYTES).putLong(salt).array();
        this.compared = pairing.compared();
        this.filed = new Spool(scratch);
    }

    static long keyOf(Pairing pairing, long salt, Row row) {
        return pairing.identity(row).hash(salt) >>> 1;
    }

    /** Adds a row as the target has it, or should. */
    void add(Row row, long address) {
        Row spelled = pairing.respelled(row);
        put(pairing.destination().identityOf(spelled).hash(salt) >>> 1, hash(spelled.project(compared)), address);
    }

    /** Adds the rows that a source row gives. One that does not fit gets an entry that no target row matches. */
    void addSource(Row source, long address) {
        try {
            pairing.transform()
                    .apply(new Change.Insert(pairing.source(), source), write -> add(Step.rowOf(write), address));
        } catch (RowException unfit) {
            long key;
            try {
                key = keyOf(pairing, salt, pairing.transform().keyOf(source));
            } catch (RowException unfitKey) {
                key = source.hash(salt) >>> 1;
            }
            put(key, ~hash(source), address);
        }
    }

    private long hash(Row row) {
        sha256.update(saltBytes);
        return ByteBuffer.wrap(sha256.digest(row.line())).getLong();
    }

    private void put(long key, long row, long address) {
        if (!newest.hasRemaining()) {
            filed.append(0, List.of(Row.ofLine(newest.array())));
            newest = ByteBuffer.allocate(newest.capacity());
        }
        newest.putLong(key).putLong(row).putLong(address);
        count++;
    }

    /** In the order in which they were added. */
    void forEach(Entries receiver) {
        Consumer<ByteBuffer> reader = entries -> {
            while (entries.hasRemaining()) {
                receiver.accept(entries.getLong(), entries.getLong(), entries.getLong());
            }
        };
        filed.forEach(entry -> reader.accept(ByteBuffer.wrap(entry.rows().get(0).line())));
        reader.accept(newest.duplicate().flip());
    }

    DistantCut.Sums sums(Buckets buckets, int finer) {
        long[] sums = new long[buckets.size() << finer];
        long[] rows = {0};
        forEach((key, row, address) -> {
            int part = buckets.partOf(key, finer);
            if (part >= 0) {
                sums[part] += row;
                rows[0]++;
            }
        });
        return new DistantCut.Sums(rows[0], LongBuffer.wrap(sums));
    }

    long count() {
        return count;
    }

    @Override
    public void close() {
        filed.close();
    }
}
