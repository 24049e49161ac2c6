package io.rowcast.store.scratch;

import io.rowcast.core.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An append-only list of entries, each a tag and some rows. The newest are on the heap and the rest in a file. */
public final class Spool implements AutoCloseable {
    private static final int FIRST_BUFFER_BYTES = 4096;
    private static final int LARGEST_BUFFER_BYTES = 1 << 20;
    private static final int SHELVED_BYTES = 1 << 14;
    private static final int LEAST_READ_BYTES = 1024;
    private static final int MOST_READ_BYTES = 1 << 16;
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    private final Scratch scratch;
    private ByteBuffer newest = ByteBuffer.allocate(FIRST_BUFFER_BYTES);
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowStart;
    private long filed;
    private @Nullable FileChannel file;

    /** What was appended, and the address of the entry after it. */
    public record Entry(int tag, List<Row> rows, long next) {}

    public Spool(Scratch scratch) {
        this.scratch = scratch;
    }

    /** Gives the entry's address. */
    public long append(int tag, List<Row> rows) {
        int length = 0;
        for (Row row : rows) {
            length += row.storedSize();
        }
        long address = end();
        makeRoom(HEADER_BYTES + length);
        newest.putInt(length).putInt(tag);
        rows.forEach(row -> row.writeTo(newest));
        return address;
    }

    public Entry read(long address) {
        int length = bytesAt(address, HEADER_BYTES).getInt();
        ByteBuffer bytes = bytesAt(address + Integer.BYTES, Integer.BYTES + length);
        int tag = bytes.getInt();
        List<Row> rows = new ArrayList<>(2);
        while (bytes.hasRemaining()) {
            rows.add(Row.readFrom(bytes));
        }
        return new Entry(tag, rows, address + HEADER_BYTES + length);
    }

    public void forEach(Consumer<Entry> receiver) {
        for (long address = 0; address < end(); ) {
            Entry entry = read(address);
            receiver.accept(entry);
            address = entry.next();
        }
        window = ByteBuffer.allocate(0);
    }

    /** The bytes held. */
    public long end() {
        return filed + newest.position();
    }

    /** Keeps next to nothing on the heap, for one of many that wait to be read. */
    public void shelve() {
        if (newest.capacity() > SHELVED_BYTES) {
            fileNewest();
            newest = ByteBuffer.allocate(0);
        }
    }

    private void makeRoom(int bytes) {
        if (bytes > newest.remaining() && (long) newest.position() + bytes > LARGEST_BUFFER_BYTES) {
            fileNewest();
        }
        if (bytes > newest.remaining()) {
            int capacity = Math.max(newest.position() + bytes, Math.min(2 * newest.capacity(), LARGEST_BUFFER_BYTES));
            newest = ByteBuffer.allocate(capacity).put(newest.flip());
        }
    }

    private void fileNewest() {
        try {
            if (file == null) {
                file = scratch.newFile();
            }
            for (newest.flip(); newest.hasRemaining(); ) {
                filed += file.write(newest, filed);
            }
            newest.clear();
        } catch (IOException failure) {
            throw scratch.failed(failure);
        }
    }

    private ByteBuffer bytesAt(long address, int length) {
        if (file == null || address >= filed) {
            return newest.duplicate().slice((int) (address - filed), length);
        }
        if (address < windowStart || address + length > windowStart + window.limit()) {
            // It reads further ahead for as long as the reads follow one another.
            boolean follows = address >= windowStart && address <= windowStart + window.limit();
            long ahead = follows ? Math.min(2L * window.limit(), MOST_READ_BYTES) : 0;
            windowStart = address;
            window = ByteBuffer.allocate(
                    (int) Math.min(Math.max(length, Math.max(ahead, LEAST_READ_BYTES)), filed - address));
            try {
                while (window.hasRemaining()) {
                    file.read(window, address + window.position());
                }
            } catch (IOException failure) {
                throw scratch.failed(failure);
            }
        }
        return window.slice((int) (address - windowStart), length);
    }

    @Override
    public void close() {
        scratch.close(file);
    }
}
