package io.rowcast.store;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a journal entry: changes one after another, each a letter, its captured table's id and its rows,
 * and at the end a CRC-32C of them all.
 */
public final class Payload {
    private static final int FIRST_BYTES = 4096;
    private static final int FULL_BYTES = 1 << 20;
    private static final int HEADER_BYTES = 1 + Integer.BYTES;

    private ByteBuffer buffer = ByteBuffer.allocate(FIRST_BYTES);

    public void add(long table, Change change) {
        if (change instanceof Change.Insert insert) {
            insert.after().writeTo(begin('I', table, insert.after().storedSize()));
        } else if (change instanceof Change.Update update) {
            update.before()
                    .writeTo(begin(
                            'U',
                            table,
                            update.before().storedSize() + update.after().storedSize()));
            update.after().writeTo(buffer);
        } else if (change instanceof Change.Delete delete) {
            delete.before()
                    .writeTo(begin(
                            delete.presumed() ? 'P' : 'D',
                            table,
                            delete.before().storedSize()));
        } else {
            begin('T', table, 0);
        }
    }

    private ByteBuffer begin(char letter, long table, int rowBytes) {
        int needed = buffer.position() + HEADER_BYTES + rowBytes + Integer.BYTES;
        if (needed > buffer.capacity()) {
            int capacity = Math.max(needed, 2 * Math.min(buffer.capacity(), FULL_BYTES));
            buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
        }
        return buffer.put((byte) letter).putInt(Math.toIntExact(table));
    }

    int size() {
        return buffer.position();
    }

    void clear() {
        buffer.clear();
    }

    public boolean isFull() {
        return buffer.position() >= FULL_BYTES;
    }

    public boolean isEmpty() {
        return buffer.position() == 0;
    }

    /** Gives the entry, and starts the next. */
    public byte[] take() {
        int length = buffer.position();
        byte[] bytes = buffer.putInt(checksum(buffer.array(), length)).array();
        if (buffer.hasRemaining()) {
            buffer.clear();
            return Arrays.copyOf(bytes, length + Integer.BYTES);
        }
        // A large row gets a buffer that just fits, which is neither copied nor kept.
        buffer = ByteBuffer.allocate(FIRST_BYTES);
        return bytes;
    }

    /** Sends the changes of these tables, by id. */
    public static void read(byte[] entry, Map<Long, Table> tables, Consumer<Change> receiver) {
        int length = entry.length - Integer.BYTES;
        if (length < 0 || ByteBuffer.wrap(entry).getInt(length) != checksum(entry, length)) {
            throw damaged();
        }
        ByteBuffer bytes = ByteBuffer.wrap(entry, 0, length);
        while (bytes.hasRemaining()) {
            Change change = next(bytes, tables);
            if (change != null) {
                receiver.accept(change);
            }
        }
    }

    /** Null for a change to another table. A checksum is no proof of form, since entries also come from Kafka. */
    private static @Nullable Change next(ByteBuffer bytes, Map<Long, Table> tables) {
        try {
            byte letter = bytes.get();
            Table table = tables.get((long) bytes.getInt());
            if (table == null) {
                for (int rows = letter == 'U' ? 2 : letter == 'T' ? 0 : 1; rows > 0; rows--) {
                    Row.readFrom(bytes);
                }
                return null;
            }
            return switch (letter) {
                case 'I' -> new Change.Insert(table, row(bytes, table));
                case 'U' -> new Change.Update(table, row(bytes, table), row(bytes, table));
                case 'D', 'P' -> new Change.Delete(table, row(bytes, table), letter == 'P');
                case 'T' -> new Change.Truncate(table);
                default -> throw damaged();
            };
        } catch (BufferUnderflowException cutShort) {
            throw damaged();
        }
    }

    private static RowcastException damaged() {
        return RowcastException.broken("an entry of the journal is damaged");
    }

    /** A table may have gained columns since the row was stored, and a reader may not take them. */
    private static Row row(ByteBuffer bytes, Table table) {
        return Row.readFrom(bytes).withWidth(table.columns().size());
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes, 0, length);
        return (int) checksum.getValue();
    }
}
