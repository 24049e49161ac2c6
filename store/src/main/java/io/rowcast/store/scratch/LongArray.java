package io.rowcast.store.scratch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array of longs, all zero at first, with no fixed length. Its start is on the heap and the rest in a file. */
public final class LongArray implements AutoCloseable {
    private static final int PAGE_BITS = 12;
    private static final int PAGE_LONGS = 1 << PAGE_BITS;
    private static final int PAGE_BYTES = PAGE_LONGS * Long.BYTES;
    private static final int HEAP_PAGES = 384;
    private static final int PAGES_PER_MAPPING = 256;

    private final Scratch scratch;
    private final List<LongBuffer> pages = new ArrayList<>();
    private @Nullable FileChannel file;

    public LongArray(Scratch scratch) {
        this.scratch = scratch;
    }

    public long get(long index) {
        long page = index >>> PAGE_BITS;
        return page < pages.size() ? pages.get((int) page).get((int) index & (PAGE_LONGS - 1)) : 0;
    }

    public void set(long index, long value) {
        while (index >>> PAGE_BITS >= pages.size()) {
            grow();
        }
        pages.get((int) (index >>> PAGE_BITS)).put((int) index & (PAGE_LONGS - 1), value);
    }

    private void grow() {
        if (pages.size() < HEAP_PAGES) {
            pages.add(LongBuffer.allocate(PAGE_LONGS));
            return;
        }
        try {
            if (file == null) {
                file = scratch.newFile();
            }
            long start = file.size();
            // Written rather than left sparse: a full disk is an error here, but a crash inside a mapping.
            ByteBuffer zeroes = ByteBuffer.allocate(PAGE_BYTES);
            long end = start + (long) PAGE_BYTES * PAGES_PER_MAPPING;
            for (long at = start; at < end; ) {
                at += file.write(zeroes.clear(), at);
            }
            LongBuffer mapping = file.map(FileChannel.MapMode.READ_WRITE, start, end - start)
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer();
            for (int page = 0; page < PAGES_PER_MAPPING; page++) {
                pages.add(mapping.slice(page * PAGE_LONGS, PAGE_LONGS));
            }
        } catch (IOException failure) {
            throw scratch.failed(failure);
        }
    }

    @Override
    public void close() {
        pages.clear();
        try (FileChannel closing = file) {
            // A mapping would hold the disk space until it is collected.
            if (closing != null && closing.isOpen()) {
                closing.truncate(0);
            }
        } catch (IOException failure) {
            throw scratch.failed(failure);
        }
    }
}
