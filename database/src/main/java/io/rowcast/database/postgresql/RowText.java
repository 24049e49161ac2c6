package io.rowcast.database.postgresql;

import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;

/**
 * Reads the text that PostgreSQL prints for a row, such as {@code (1,"a ""b""",)}. A field is quoted if it is empty or
 * holds punctuation or white space, quotes and backslashes inside quotes are doubled, and nothing at all is NULL.
 */
final class RowText {
    private final RowBuilder builder = new RowBuilder();
    private byte[] bytes = new byte[0];
    private int at;
    private int end;
    private int fieldCount;

    /** Starts on the rows between two offsets. Reading them overwrites those bytes. */
    void open(byte[] text, int from, int to) {
        bytes = text;
        at = from;
        end = to;
    }

    boolean hasNext() {
        return at < end;
    }

    Row next() {
        fieldCount = 0;
        do {
            at++;
            if (bytes[at] == '"') {
                quoted();
            } else {
                bare();
            }
            fieldCount++;
        } while (bytes[at] == ',');
        at++;
        return builder.build();
    }

    /** The number of fields in the row last read. */
    int fieldCount() {
        return fieldCount;
    }

    private void bare() {
        int start = at;
        int stop = start;
        while (bytes[stop] != ',' && bytes[stop] != ')') {
            stop++;
        }
        at = stop;
        if (stop == start) {
            builder.add(null);
        } else {
            builder.add(bytes, start, stop);
        }
    }

    private void quoted() {
        int start = at + 1;
        int written = start;
        int read = start;
        while (bytes[read] != '"' || bytes[read + 1] == '"') {
            if (bytes[read] == '"' || bytes[read] == '\\') {
                read++;
            }
            bytes[written++] = bytes[read++];
        }
        at = read + 1;
        builder.add(bytes, start, written);
    }
}
