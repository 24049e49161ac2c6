package io.rowcast.feed.file;

import io.rowcast.core.Row;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntConsumer;

/**
 * One bucket's rows by key, each with its line in the old feed and in the new. A line of 0 is none.
 *
 * <p>A map would do. But in a large feed the collector would spend as long copying its objects as the pairing takes, so
 * the rows lie in one array that serves every bucket. A slot is an address in it.
 */
final class Slots {
    static final int NONE = -1;

    private static final int FRESH_LINE = Long.BYTES;
    private static final int KEY = 2 * Long.BYTES;

    private final long seed = ThreadLocalRandom.current().nextLong();
    private ByteBuffer bytes = ByteBuffer.allocate(0);

    /** By a key's hash, or else in the next free place. */
    private int[] index = {NONE, NONE};

    private int count;

    void clear() {
        bytes.clear();
        Arrays.fill(index, NONE);
        count = 0;
    }

    int find(Row key) {
        return index[placeOf(key)];
    }

    private int placeOf(Row key) {
        int place = (int) key.hash(seed) & (index.length - 1);
        while (index[place] != NONE && !holds(index[place] + KEY, key)) {
            place = (place + 1) & (index.length - 1);
        }
        return place;
    }

    /** The key must be new. */
    int add(Row key, Row before, long oldLine) {
        int slot = bytes.position();
        int size = KEY + key.storedSize() + before.storedSize();
        if (size > bytes.remaining()) {
            bytes = ByteBuffer.allocate(slot + Math.max(size, slot / 4)).put(bytes.flip());
        }
        if (2 * ++count > index.length) {
            index = new int[2 * index.length];
            Arrays.fill(index, NONE);
            forEach(each -> index[placeOf(rowAt(each + KEY))] = each);
        }
        key.writeTo(bytes.putLong(oldLine).putLong(0));
        before.writeTo(bytes);
        index[placeOf(key)] = slot;
        return slot;
    }

    /** In the order in which they were added. */
    void forEach(IntConsumer receiver) {
        for (int slot = 0; slot < bytes.position(); slot = after(after(slot + KEY))) {
            receiver.accept(slot);
        }
    }

    long oldLine(int slot) {
        return bytes.getLong(slot);
    }

    long freshLine(int slot) {
        return bytes.getLong(slot + FRESH_LINE);
    }

    void setFreshLine(int slot, long line) {
        bytes.putLong(slot + FRESH_LINE, line);
    }

    Row before(int slot) {
        return rowAt(after(slot + KEY));
    }

    boolean was(int slot, Row row) {
        return holds(after(slot + KEY), row);
    }

    private Row rowAt(int address) {
        return Row.readFrom(bytes.duplicate().position(address));
    }

    /** A row of a feed has no unset field, so it is stored as its length and its line. */
    private int after(int address) {
        return address + Integer.BYTES + bytes.getInt(address);
    }

    private boolean holds(int address, Row row) {
        return Arrays.equals(bytes.array(), address + Integer.BYTES, after(address), row.line(), 0, row.line().length);
    }
}
