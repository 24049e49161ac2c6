package io.rowcast.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields of one row, by position. */
public final class Fields {
    private static final int USUAL_FIELDS = 24;

    private final byte[] line;
    private int[] ends;
    private int count;

    Fields(byte[] line, int wanted) {
        this.line = line;
        ends = new int[Math.min(wanted, USUAL_FIELDS)];
        for (int at = 0; at <= line.length && count < wanted; at++) {
            at = Row.separatorFrom(line, at);
            if (count == ends.length) {
                ends = Arrays.copyOf(ends, count * 2);
            }
            ends[count++] = at;
        }
    }

    public int count() {
        return count;
    }

    public boolean isNull(int position) {
        return isMark(position, 'N');
    }

    public boolean isSet(int position) {
        return !isMark(position, 'U');
    }

    /** The field's text form; null if it is NULL or unset. */
    public @Nullable String text(int position) {
        if (isNull(position) || !isSet(position)) {
            return null;
        }
        int start = start(position);
        int end = end(position);
        int at = start;
        while (at < end && line[at] != '\\') {
            at++;
        }
        return at == end ? new String(line, start, end - start, UTF_8) : unescape(start, end);
    }

    private String unescape(int start, int end) {
        byte[] plain = new byte[end - start];
        int length = 0;
        for (int at = start; at < end; at++) {
            byte next = line[at];
            if (next == '\\') {
                if (++at == end) {
                    throw RowcastException.broken("a row has been damaged: a field ends within an escape");
                }
                int control = Row.ESCAPES.indexOf(line[at]);
                next = control < 0 ? line[at] : (byte) ('\b' + control);
            }
            plain[length++] = next;
        }
        return new String(plain, 0, length, UTF_8);
    }

    private boolean isMark(int position, char mark) {
        int start = start(position);
        return end(position) - start == 2 && line[start] == '\\' && line[start + 1] == mark;
    }

    /** The bytes that these fields take in a line of their own. */
    int length(int[] positions) {
        int length = positions.length;
        for (int position : positions) {
            length += end(position) - start(position);
        }
        return length;
    }

    byte[] line() {
        return line;
    }

    int start(int position) {
        return position == 0 ? 0 : end(position - 1) + 1;
    }

    int end(int position) {
        return ends[Objects.checkIndex(position, count)];
    }

    /** Whether the other row's field at this position is the same, byte for byte. */
    public boolean sameAt(int position, Fields other) {
        return Arrays.equals(
                line, start(position), end(position), other.line, other.start(position), other.end(position));
    }
}
