package io.rowcast.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Builds rows field by field. After {@link #build} it is ready for the next row. */
public final class RowBuilder {
    private byte[] line;
    private int length;
    private boolean partial;

    public RowBuilder() {
        this(256);
    }

    RowBuilder(int capacity) {
        line = new byte[capacity];
    }

    /** Adds a value's text form, or NULL. */
    public RowBuilder add(@Nullable String text) {
        if (text == null) {
            return mark('N');
        }
        byte[] bytes = text.getBytes(UTF_8);
        return add(bytes, 0, bytes.length);
    }

    /** Adds a value's text form, given as UTF-8. */
    public RowBuilder add(byte[] text, int start, int end) {
        reserve(end - start + 1);
        int plainFrom = start;
        for (int at = start; at < end; at++) {
            byte next = text[at];
            if (next == '\\' || (next >= '\b' && next <= '\r')) {
                append(text, plainFrom, at);
                reserve(end - at + 2);
                line[length++] = '\\';
                line[length++] = next == '\\' ? next : (byte) Row.ESCAPES.charAt(next - '\b');
                plainFrom = at + 1;
            }
        }
        append(text, plainFrom, end);
        line[length++] = Row.SEPARATOR;
        return this;
    }

    public RowBuilder addUnset() {
        partial = true;
        return mark('U');
    }

    /** Adds another row's field without decoding it. */
    public RowBuilder copy(Fields fields, int position) {
        partial |= !fields.isSet(position);
        reserve(fields.end(position) - fields.start(position) + 1);
        append(fields.line(), fields.start(position), fields.end(position));
        line[length++] = Row.SEPARATOR;
        return this;
    }

    public Row build() {
        Row row = new Row(Arrays.copyOf(line, Math.max(0, length - 1)), partial);
        length = 0;
        partial = false;
        return row;
    }

    private RowBuilder mark(char letter) {
        reserve(3);
        line[length++] = '\\';
        line[length++] = (byte) letter;
        line[length++] = Row.SEPARATOR;
        return this;
    }

    private void append(byte[] bytes, int start, int end) {
        System.arraycopy(bytes, start, line, length, end - start);
        length += end - start;
    }

    private void reserve(int more) {
        if (more > line.length - length) {
            line = Arrays.copyOf(line, length + more + (length >> 1) + 16);
        }
    }
}
