package io.rowcast.store.scratch;

/** A hash table from a pair of longs to a long. A pair that was never put has the value zero. */
public final class LongMap implements AutoCloseable {
    private static final int SLOT_LONGS = 3;

    private final Scratch scratch;
    private LongArray slots;
    private int bits = 6;
    private long size;

    public LongMap(Scratch scratch) {
        this.scratch = scratch;
        this.slots = new LongArray(scratch);
    }

    public long get(long first, long second) {
        return slots.get(find(first, second) + 2);
    }

    /** Stores a value. The pair must not be two zeroes, which marks a free slot. */
    public void put(long first, long second, long value) {
        long slot = find(first, second);
        slots.set(slot + 2, value);
        if (isFree(slots, slot)) {
            slots.set(slot, first);
            slots.set(slot + 1, second);
            if (++size * 3 > (2L << bits)) {
                grow();
            }
        }
    }

    public void add(long first, long second, long amount) {
        put(first, second, get(first, second) + amount);
    }

    public boolean isEmpty() {
        return size == 0;
    }

    private long find(long first, long second) {
        long number = ((first + second * 0xBF58476D1CE4E5B9L) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - bits);
        while (true) {
            long slot = number * SLOT_LONGS;
            if ((slots.get(slot) == first && slots.get(slot + 1) == second) || isFree(slots, slot)) {
                return slot;
            }
            number = (number + 1) & ((1L << bits) - 1);
        }
    }

    private static boolean isFree(LongArray array, long slot) {
        return array.get(slot) == 0 && array.get(slot + 1) == 0;
    }

    private void grow() {
        long end = (long) SLOT_LONGS << bits;
        try (LongArray old = slots) {
            slots = new LongArray(scratch);
            bits++;
            size = 0;
            for (long slot = 0; slot < end; slot += SLOT_LONGS) {
                if (!isFree(old, slot)) {
                    put(old.get(slot), old.get(slot + 1), old.get(slot + 2));
                }
            }
        }
    }

    @Override
    public void close() {
        slots.close();
    }
}
