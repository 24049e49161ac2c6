package io.rowcast.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.RowBuilder;
import io.rowcast.core.RowcastException;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** A part of an event that is read from front to back. Numbers have their lowest byte first, unless a name says otherwise. */
final class Bytes {
    /** Deflate needs two bits for its longest match, of 258 bytes. */
    private static final long MOST_INFLATION = 1032;

    private final byte[] array;
    private final int end;
    private int at;

    /** More was asked for than there is. */
    static final class CutShort extends IndexOutOfBoundsException {
        private static final long serialVersionUID = 1;
    }

    Bytes(byte[] array) {
        this(array, 0, array.length);
    }

    private Bytes(byte[] array, int at, int end) {
        this.array = array;
        this.at = at;
        this.end = end;
    }

    int remaining() {
        return end - at;
    }

    private int advance(long count) {
        if (count < 0 || count > remaining()) {
            throw new CutShort();
        }
        int start = at;
        at += (int) count;
        return start;
    }

    Bytes skip(long count) {
        advance(count);
        return this;
    }

    Bytes take(long count) {
        int start = advance(count);
        return new Bytes(array, start, at);
    }

    /** What is left, to be read apart from this. */
    Bytes rest() {
        return new Bytes(array, at, end);
    }

    int next() {
        return array[advance(1)] & 0xff;
    }

    long number(int size) {
        int start = advance(size);
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = value << 8 | (array[start + i] & 0xff);
        }
        return value;
    }

    long signed(int size) {
        int spare = Long.SIZE - Byte.SIZE * size;
        return number(size) << spare >> spare;
    }

    long highFirst(int size) {
        long value = 0;
        for (int i = 0; i < size; i++) {
            value = value << 8 | next();
        }
        return value;
    }

    /** A number whose first byte is either itself or tells its size. */
    int packed() {
        int first = next();
        long value = first < 0xfb ? first : number(first == 0xfc ? 2 : first == 0xfd ? 3 : 8);
        return (int) Objects.checkIndex(value, Integer.MAX_VALUE);
    }

    boolean bit(int index) {
        return (array[at + Objects.checkIndex(index / 8, remaining())] >> index % 8 & 1) != 0;
    }

    byte[] toArray() {
        return Arrays.copyOfRange(array, at, end);
    }

    String utf8() {
        return new String(array, at, remaining(), UTF_8);
    }

    boolean isAscii() {
        for (int i = at; i < end; i++) {
            if (array[i] < 0) {
                return false;
            }
        }
        return true;
    }

    void addTo(RowBuilder row, Codec codec) {
        codec.read(array, at, end, row);
    }

    /** MariaDB's compressed form: a byte that tells the size of the length and whether zlib's wrapper is left out, the length, the data. */
    Bytes inflated() {
        int header = next();
        long length = highFirst(header & 7);
        Inflater inflater = new Inflater((header & 8) != 0);
        try {
            if (length > Math.min(MOST_INFLATION * remaining(), Integer.MAX_VALUE)) {
                throw new DataFormatException("it cannot be as long as it says");
            }
            byte[] plain = new byte[(int) length];
            inflater.setInput(array, at, remaining());
            if (inflater.inflate(plain) != plain.length) {
                throw new DataFormatException("it is too short");
            }
            return new Bytes(plain);
        } catch (DataFormatException damaged) {
            throw RowcastException.broken("compressed data in the binlog is damaged: " + damaged.getMessage());
        } finally {
            inflater.end();
        }
    }
}
