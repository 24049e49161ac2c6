package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Turns the rows of the change table into changes. They are fetched with binary COPY, one at a time. */
final class ChangeReader {
    private static final int COPY_HEADER_BYTES = 19;
    private static final long POSTGRES_EPOCH_MILLIS = 946_684_800_000L;

    private final Map<Long, Layout> layouts = new HashMap<>();
    private final Set<TableName> misfits = new HashSet<>();
    private final RowText text = new RowText();
    private boolean anyPartitioned;
    private Set<TableName> sharingKeys = Set.of();

    /** The delete that may turn out to be the first half of a move between partitions. */
    private ChangeLog.@Nullable Recorded heldDelete;

    private long heldStatement;
    private long heldFrom;

    /** The number, within its transaction, of the command that recorded that delete. */
    private long heldCommand;

    private int unordered;

    /** How one table's or partition's row text maps to the captured table. */
    private static final class Layout {
        private final Table table;
        private final int formerWidth;
        private final boolean inPartition;
        private final boolean deferrable;
        /** The field of each column, or null if they are in the table's own order. */
        private final int @Nullable [] order;

        Layout(Table table, int formerWidth, TableShape.Part part) {
            this.formerWidth = formerWidth;
            this.table = table;
            this.inPartition = part.partition();
            this.deferrable = part.deferrable();
            this.order = !inPartition || part.columns().equals(table.columnNames())
                    ? null
                    : table.columnNames().stream()
                            .mapToInt(part.columns()::indexOf)
                            .toArray();
        }
    }

    /** Rows recorded before the table gained columns have as few as {@code formerWidth} fields. */
    void include(Table table, int formerWidth, TableShape shape) {
        shape.parts().forEach(part -> layouts.put(part.oid(), new Layout(table, formerWidth, part)));
        anyPartitioned |= shape.root().partitioned();
    }

    /**
     * Sends the changes of the included tables.
     *
     * @return whether the condition matched any row, included or not
     */
    boolean read(Connection connection, String changeTable, String condition, Consumer<ChangeLog.Recorded> receiver)
            throws SQLException {
        String deferrable = layouts.entrySet().stream()
                .filter(each -> each.getValue().deferrable
                        && !each.getValue().table.key().isEmpty())
                .map(each -> each.getKey().toString())
                .collect(joining(", "));
        if (!deferrable.isEmpty()) {
            SharedKeys shared = new SharedKeys();
            sharingKeys = Set.of();
            copy(connection, changeTable, "(%s) AND relid IN (%s)".formatted(condition, deferrable), shared);
            sharingKeys = shared.tables();
        }
        return copy(connection, changeTable, condition, receiver);
    }

    private boolean copy(
            Connection connection, String changeTable, String condition, Consumer<ChangeLog.Recorded> receiver)
            throws SQLException {
        // Spotting a move needs each transaction's rows side by side. One that waited for another ends after it.
        String order = anyPartitioned ? "max(id) OVER (PARTITION BY xid), id" : "id";
        CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut("""
                COPY (SELECT xid, at, relid, depth, operation, before, after%s FROM %s WHERE %s ORDER BY %s)
                TO STDOUT (FORMAT binary)""".formatted(
                        anyPartitioned ? ", cmin" : "", changeTable, condition, order));
        boolean any = false;
        unordered = 0;
        misfits.clear();
        int skip = COPY_HEADER_BYTES;
        for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy()) {
            ByteBuffer row = ByteBuffer.wrap(message).position(skip);
            skip = 0;
            if (row.getShort() > 0) {
                any = true;
                readRow(row, receiver);
            }
        }
        release(receiver);
        return any;
    }

    /** The tables whose changes stopped being sent, because one had the wrong number of fields. */
    Set<TableName> misfits() {
        return misfits;
    }

    private void readRow(ByteBuffer row, Consumer<ChangeLog.Recorded> receiver) {
        long transaction = field(row).getLong();
        long micros = field(row).getLong();
        long relation = Integer.toUnsignedLong(field(row).getInt());
        int depth = field(row).getInt();
        byte operation = field(row).get();
        Layout layout = layouts.get(relation);
        if (layout == null) {
            return;
        }
        // An insert recorded at its statement's end may have come before anything else at its depth, and under a
        // deferrable key any change may have come before any other.
        int rank = layout.deferrable ? --unordered : 2 * depth - (operation == 'I' && !layout.inPartition ? 1 : 0);
        long statement = transaction * 0x9E3779B97F4A7C15L + micros;
        long millis = POSTGRES_EPOCH_MILLIS + micros / 1000;
        Row before = null;
        long command = 0;
        if (operation == 'I') {
            command = number(row);
        } else {
            openText(row);
            before = text.hasNext() ? nextRow(layout) : null;
        }
        openText(row);
        if (operation == 'D' && anyPartitioned) {
            command = Integer.toUnsignedLong(field(row).getInt());
        }
        do {
            Change change = switch (operation) {
                case 'I' -> new Change.Insert(layout.table, nextRow(layout));
                case 'U' -> new Change.Update(layout.table, requireNonNull(before), nextRow(layout));
                case 'D' -> new Change.Delete(layout.table, requireNonNull(before));
                default -> new Change.Truncate(layout.table);
            };
            if (!misfits.contains(layout.table.name())) {
                send(
                        // Once two rows have shared a key, all the table's changes are chained together,
                        // apart from those on either side of a new column.
                        new ChangeLog.Recorded(
                                change,
                                sharingKeys.contains(layout.table.name()) ? text.fieldCount() : statement,
                                rank,
                                millis),
                        statement,
                        relation,
                        layout.inPartition,
                        command,
                        receiver);
            }
        } while (text.hasNext());
    }

    /**
     * An update that moves a row to another partition fires a delete and an insert. It must stay an update. Its command began
     * before the delete was recorded, which that of a function's next statement did not.
     *
     * @param command the one that recorded a delete, or that made an insert; 0 if that is unknown
     */
    private void send(
            ChangeLog.Recorded recorded,
            long statement,
            long relation,
            boolean inPartition,
            long command,
            Consumer<ChangeLog.Recorded> receiver) {
        ChangeLog.Recorded held = heldDelete;
        if (held != null
                && recorded.change() instanceof Change.Insert insert
                && held.change() instanceof Change.Delete delete
                && heldStatement == statement
                && held.depth() >= recorded.depth()
                && heldFrom != relation
                && command <= heldCommand
                && delete.table().name().equals(insert.table().name())) {
            heldDelete = null;
            Change moved = new Change.Update(insert.table(), delete.before(), insert.after());
            receiver.accept(new ChangeLog.Recorded(moved, held.statement(), held.depth(), held.epochMillis()));
            return;
        }
        release(receiver);
        if (inPartition && recorded.change() instanceof Change.Delete) {
            heldDelete = recorded;
            heldStatement = statement;
            heldFrom = relation;
            heldCommand = command;
        } else {
            receiver.accept(recorded);
        }
    }

    private void release(Consumer<ChangeLog.Recorded> receiver) {
        if (heldDelete != null) {
            receiver.accept(heldDelete);
            heldDelete = null;
        }
    }

    private Row nextRow(Layout layout) {
        Row row = text.next();
        int width = layout.table.columns().size();
        if (text.fieldCount() < layout.formerWidth || text.fieldCount() > width) {
            misfits.add(layout.table.name());
            return row;
        } else if (text.fieldCount() < width) {
            row = row.withWidth(width);
        }
        return layout.order == null ? row : row.project(layout.order);
    }

    private static ByteBuffer field(ByteBuffer row) {
        return row.position(row.position() + Integer.BYTES);
    }

    /** Reads digits; NULL gives 0. */
    private static long number(ByteBuffer row) {
        long number = 0;
        for (int left = row.getInt(); left > 0; left--) {
            number = 10 * number + (row.get() - '0');
        }
        return number;
    }

    private void openText(ByteBuffer row) {
        int length = Math.max(0, row.getInt());
        int start = row.arrayOffset() + row.position();
        text.open(row.array(), start, start + length);
        row.position(row.position() + length);
    }
}
