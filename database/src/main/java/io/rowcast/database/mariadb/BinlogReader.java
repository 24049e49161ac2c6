package io.rowcast.database.mariadb;

import io.rowcast.core.RowcastException;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A binlog's events with their places, once they have proved to be of the binlog that a checkpoint speaks of. */
final class BinlogReader implements AutoCloseable {
    private static final int CHECKSUM_BYTES = 4;
    private static final long OFFSET_RANGE = 1L << 32;

    /** It is asked only for events that are known to exist, so a long silence means that it reads a file which has gone. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);

    private final String subject;
    private final BinlogAccess.Events events;
    private final BooleanSupplier isSynced;
    private BinlogCheckpoint.@Nullable Proof awaited;
    private BinlogPlace place;
    private BinlogPlace lastStart;
    private long lastChecksum;
    private boolean anyRead;
    private boolean checksummed;
    private boolean stopped;

    /** {@code isSynced} tells whether the server syncs its binlog at each commit. */
    BinlogReader(String subject, BinlogAccess.Events events, BinlogCheckpoint from, BooleanSupplier isSynced) {
        this.isSynced = isSynced;
        this.subject = subject;
        this.events = events;
        this.awaited = from.proof();
        this.place = from.resume();
        this.lastStart = place;
    }

    static RowcastException replaced(String subject) {
        return RowcastException.broken("the binlog of " + subject
                + " is not the one that was read before: it was reset, or the server was restored or is another");
    }

    /** The place after the last event. */
    BinlogPlace place() {
        return place;
    }

    BinlogPlace lastStart() {
        return lastStart;
    }

    BinlogCheckpoint.@Nullable Proof proof() {
        return anyRead ? new BinlogCheckpoint.Proof(place, lastChecksum) : null;
    }

    BinlogEvent next() {
        long deadline = System.nanoTime() + LONGEST_SILENCE.toNanos();
        while (System.nanoTime() - deadline < 0) {
            byte[] bytes = events.next();
            BinlogEvent event = bytes == null ? null : accept(bytes);
            if (event != null) {
                return event;
            }
        }
        throw new RowcastException(
                RowcastException.Kind.TRANSIENT,
                subject + ": the server sends nothing of its binlog after " + place,
                "none is needed; it is asked again");
    }

    /** Null for what the server only sends to tell the reader where it is. */
    private @Nullable BinlogEvent accept(byte[] bytes) {
        BinlogEvent whole = new BinlogEvent(bytes);
        BinlogEvent.Kind kind = whole.kind();
        int length = bytes.length - CHECKSUM_BYTES;
        CRC32 checksum = new CRC32();
        checksum.update(bytes, 0, length);
        boolean matches = checksum.getValue() == new Bytes(bytes).skip(length).number(CHECKSUM_BYTES);
        if (kind == BinlogEvent.Kind.HEARTBEAT) {
            return null;
        } else if (kind == BinlogEvent.Kind.ROTATE) {
            // The first one comes before the event that says whether there are checksums.
            Bytes body = whole.body();
            long offset = body.number(Long.BYTES);
            BinlogPlace next = new BinlogPlace(
                    body.take(body.remaining() - (matches ? CHECKSUM_BYTES : 0)).utf8(), offset);
            if (!next.isNumbered()) {
                throw damaged();
            } else if (place.isAfter(next)) {
                throw replaced(subject);
            } else if (whole.epochMillis() == 0 && !stopped && !next.file().equals(place.file())) {
                requireSynced();
            }
            place = next;
            return null;
        } else if (kind == BinlogEvent.Kind.FORMAT) {
            checksummed = bytes[length - 1] == 1;
            if (whole.endOffset() == 0) {
                return null;
            }
        } else if (checksummed && !matches) {
            throw damaged();
        }
        if (whole.endOffset() != 0) {
            advance(whole, checksummed ? checksum.getValue() : Arrays.hashCode(bytes));
        }
        return checksummed ? new BinlogEvent(Arrays.copyOf(bytes, length)) : whole;
    }

    /** Before the proof's event, it is more likely that reading began in the middle of another binlog's event. */
    private RowcastException damaged() {
        return awaited != null
                ? replaced(subject)
                : RowcastException.broken("the binlog of " + subject + " is damaged after " + place);
    }

    /** The file has ended with neither a rotation nor a shutdown. Nothing tells a crash of the process from one of its machine. */
    private void requireSynced() {
        if (awaited != null) {
            throw replaced(subject);
        } else if (!isSynced.getAsBoolean()) {
            throw RowcastException.broken(
                    "the server of " + subject
                            + " crashed with sync_binlog other than 1, so its binlog may lack commits after " + place,
                    "bring the stream back with `rowcast resync PIPE`; after that, set sync_binlog = 1, with which a crash is no break");
        }
    }

    private void advance(BinlogEvent event, long checksum) {
        stopped = event.isShutdown();
        long end = place.offset() + Math.floorMod(event.endOffset() - place.offset(), OFFSET_RANGE);
        place = new BinlogPlace(place.file(), end);
        lastStart = new BinlogPlace(place.file(), end - event.bytes().length);
        lastChecksum = checksum;
        anyRead = true;
        if (awaited != null && !awaited.end().isAfter(place)) {
            if (!awaited.equals(proof())) {
                throw replaced(subject);
            }
            awaited = null;
        }
    }

    @Override
    public void close() {
        events.close();
    }
}
