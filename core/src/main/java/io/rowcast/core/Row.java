package io.rowcast.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row, kept as one line of UTF-8 so that values which only pass through are never decoded.
 *
 * <p>Tabs separate the fields, and each holds the text form of its column's type. A backslash escapes itself and the
 * control characters from backspace to carriage return. {@code \N} is NULL. {@code \U} is an unset field: one that a
 * write leaves as it is. Apart from that last mark, this is the text format of PostgreSQL's COPY.
 */
public final class Row {
    static final byte SEPARATOR = '\t';
    /** The escape letters of the bytes 8 to 13. */
    static final String ESCAPES = "btnvfr";

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long SEPARATORS = 0x0101010101010101L * SEPARATOR;
    private static final long LOW_BITS = 0x7F7F7F7F7F7F7F7FL;
    private static final int OBJECT_OVERHEAD = 64;

    private final byte[] line;
    private final boolean partial;

    /** Zero until it is asked for. Threads that race to set it set the same. */
    private int hashCode;

    Row(byte[] line, boolean partial) {
        this.line = line;
        this.partial = partial;
    }

    /** Takes ownership of a line that has no unset field and no line break at its end. */
    public static Row ofLine(byte[] line) {
        return new Row(line, false);
    }

    public static Row of(@Nullable String... fields) {
        RowBuilder builder = new RowBuilder();
        for (String field : fields) {
            builder.add(field);
        }
        return builder.build();
    }

    /** Reads what {@link #writeTo} wrote. */
    public static Row readFrom(ByteBuffer buffer) {
        int header = buffer.getInt();
        int length = header & Integer.MAX_VALUE;
        if (length > buffer.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] line = new byte[length];
        buffer.get(line);
        return new Row(line, header < 0);
    }

    public void writeTo(ByteBuffer buffer) {
        buffer.putInt(partial ? line.length | Integer.MIN_VALUE : line.length).put(line);
    }

    /** The bytes that {@link #writeTo} needs. */
    public int storedSize() {
        return Integer.BYTES + line.length;
    }

    /** Roughly the heap that this row takes. */
    public int weight() {
        return OBJECT_OVERHEAD + line.length;
    }

    /** The line itself, not a copy. It must not be changed. */
    public byte[] line() {
        return line;
    }

    /** Whether any field is unset. */
    public boolean isPartial() {
        return partial;
    }

    /** Finds the fields once, for reading several. */
    public Fields fields() {
        return new Fields(line, Integer.MAX_VALUE);
    }

    /** Finds no more fields than it takes to read those at these positions. */
    public Fields fieldsAt(int[] positions) {
        int last = 0;
        for (int position : positions) {
            last = Math.max(last, position);
        }
        return new Fields(line, last + 1);
    }

    /** Whether the other row has the same fields at these positions. */
    public boolean sameAt(int[] positions, Row other) {
        Fields mine = fieldsAt(positions);
        Fields theirs = other.fieldsAt(positions);
        for (int position : positions) {
            if (!mine.sameAt(position, theirs)) {
                return false;
            }
        }
        return true;
    }

    /** A row of the fields at these positions. */
    public Row project(int[] positions) {
        Fields fields = fieldsAt(positions);
        RowBuilder builder = new RowBuilder(fields.length(positions));
        for (int position : positions) {
            builder.copy(fields, position);
        }
        return builder.build();
    }

    /** This row with so many fields: its first ones, or all of them and then NULLs. */
    public Row withWidth(int width) {
        int count = width();
        if (count == width) {
            return this;
        } else if (count > width) {
            return new Row(Arrays.copyOf(line, new Fields(line, width).end(width - 1)), partial);
        }
        byte[] nulls = "\t\\N".repeat(width - count).getBytes(UTF_8);
        return new Row(
                ByteBuffer.allocate(line.length + nulls.length)
                        .put(line)
                        .put(nulls)
                        .array(),
                partial);
    }

    /** Every stored row passes here, so separators are counted eight bytes at a time. */
    private int width() {
        int count = 1;
        int at = 0;
        for (; at + Long.BYTES <= line.length; at += Long.BYTES) {
            count += Long.bitCount(separatorsAt(line, at));
        }
        for (; at < line.length; at++) {
            count += line[at] == SEPARATOR ? 1 : 0;
        }
        return count;
    }

    /** The place of the next separator, or the end of the line. */
    static int separatorFrom(byte[] line, int start) {
        int at = start;
        for (; at + Long.BYTES <= line.length; at += Long.BYTES) {
            long found = separatorsAt(line, at);
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (at < line.length && line[at] != SEPARATOR) {
            at++;
        }
        return at;
    }

    /** Of these eight bytes, the top bit of each that is a separator. */
    private static long separatorsAt(byte[] line, int at) {
        long others = (long) WORDS.get(line, at) ^ SEPARATORS;
        // The top bit of a byte ends up clear only if the whole byte was zero.
        return ~((others & LOW_BITS) + LOW_BITS | others | LOW_BITS);
    }

    /** This row, with its unset fields taken from {@code earlier}. */
    public Row over(Row earlier) {
        if (!partial) {
            return this;
        }
        Fields mine = fields();
        Fields theirs = earlier.fields();
        RowBuilder builder = new RowBuilder();
        for (int i = 0; i < mine.count(); i++) {
            builder.copy(mine.isSet(i) ? mine : theirs, i);
        }
        return builder.build();
    }

    /** The positions of the unset fields. */
    public BitSet unset() {
        BitSet unset = new BitSet(0);
        if (partial) {
            Fields fields = fields();
            for (int i = 0; i < fields.count(); i++) {
                unset.set(i, !fields.isSet(i));
            }
        }
        return unset;
    }

    /** A quick, well-mixed hash. Different seeds give independent hashes. */
    public long hash(long seed) {
        long hash = mix(seed + line.length);
        int at = 0;
        for (; at + Long.BYTES <= line.length; at += Long.BYTES) {
            hash = mix(hash ^ (long) WORDS.get(line, at));
        }
        long tail = 0;
        for (; at < line.length; at++) {
            tail = tail << 8 | (line[at] & 0xFF);
        }
        return mix(mix(hash ^ tail));
    }

    private static long mix(long value) {
        long spread = (value ^ value >>> 32) * 0x9E3779B97F4A7C15L;
        return (spread ^ spread >>> 29) * 0xBF58476D1CE4E5B9L;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row row && Arrays.equals(line, row.line);
    }

    @Override
    public int hashCode() {
        int known = hashCode;
        if (known == 0) {
            known = Long.hashCode(hash(0));
            hashCode = known;
        }
        return known;
    }

    @Override
    public String toString() {
        return new String(line, UTF_8);
    }
}
