package io.rowcast.store;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Capture;
import io.rowcast.core.Change;
import io.rowcast.core.CrashPoint;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one batch of any size. A writer that is never sealed leaves entries that the next one removes.
 *
 * <p>A batch that does not fit on the disk is refused, unless every stream of its source is detached. It then takes its
 * number and is not stored, which leaves the journal as if it had been written and dropped at once.
 */
public final class BatchWriter {
    /** The heap may have no room for a large row at the drain and another at the target. */
    private static final int LARGEST_FOLLOWED_ENTRY = 4 << 20;

    private final SqlStore file;
    private final String link;
    private final long number;
    private final ComingBatch coming;
    private final Journal journal;
    private final Payload payload = new Payload();
    private final Map<Long, long[]> counts = new TreeMap<>();
    private final Map<Long, Table> grown = new HashMap<>();
    private @Nullable Capture successor;
    private boolean kept;
    private boolean dropped;
    private int parts;
    private long bytes;
    private long oldestMillis = Long.MAX_VALUE;

    BatchWriter(SqlStore file, String link, ComingBatch coming, Journal journal) {
        this.file = file;
        this.link = link;
        this.number = coming.number();
        this.coming = coming;
        this.journal = journal;
    }

    public void add(long tableId, Change change, long epochMillis) {
        payload.add(tableId, change);
        counts.computeIfAbsent(tableId, id -> new long[1])[0]++;
        oldestMillis = Math.min(oldestMillis, epochMillis);
        if (payload.isFull()) {
            if (payload.size() > LARGEST_FOLLOWED_ENTRY) {
                coming.withdraw();
            }
            whereRoom(() -> {
                if (!dropped) {
                    file.write(this::writeEntry);
                    coming.grew(parts, counts.keySet());
                    if (parts == 1) {
                        journal.announceComing();
                    }
                    CrashPoint.JOURNAL_HALF_WRITTEN.pass();
                }
            });
        }
    }

    /** Has the batch take its number even if it holds no change, so that the streams look at it. */
    public void keep() {
        if (isEmpty()) {
            kept = true;
            oldestMillis = System.currentTimeMillis();
        }
    }

    public boolean isKept() {
        return kept;
    }

    /** Whether it would take no number. */
    public boolean isEmpty() {
        return counts.isEmpty() && !kept;
    }

    /** Gives a captured table the definition that it has grown to, when the batch is sealed. */
    public void redefine(long tableId, Table table) {
        grown.put(tableId, table);
    }

    /** Makes another way of capturing the source's, when the batch is sealed with that one's checkpoint and marks. */
    public void handOverTo(Capture capture) {
        successor = capture;
    }

    /**
     * Makes the batch durable and visible, together with the capture's new state. A batch with no changes takes no
     * number.
     *
     * @param marks the new marks of captured tables, by id
     * @param breaks the reasons why captured tables broke since the last batch, by id
     */
    public void seal(String checkpoint, Map<Long, String> marks, Map<Long, String> breaks) {
        whereRoom(() -> store(checkpoint, marks, breaks));
        CrashPoint.JOURNAL_SEALED.pass();
        journal.noteRefused(0);
        journal.sealed(marks, !breaks.isEmpty(), !grown.isEmpty());
        if (breaks.isEmpty() && grown.isEmpty()) {
            coming.sealed(parts);
        } else {
            coming.withdraw();
        }
    }

    /** A batch that does not fit gives its room back, and is not begun again until there is more. */
    private void whereRoom(Runnable write) {
        try {
            if (!payload.isEmpty() && !dropped) {
                file.disk().ifPresent(this::requireRoomOrDrop);
            }
            if (dropped) {
                payload.clear();
            }
            write.run();
        } catch (RowcastException failure) {
            if (SqliteFile.isRefusedWrite(failure.getCause())) {
                giveUp(Math.max(1, bytes));
            }
            throw failure;
        }
    }

    private void requireRoomOrDrop(Disk disk) {
        // Once in the log, and once in the file.
        long needed = Math.max(2L * payload.size(), journal.refusedBytes() - bytes);
        boolean fits = disk.hasRoomFor(needed);
        if (!fits && file.reusableBytes() > 0) {
            file.reclaim();
            fits = disk.hasRoomFor(needed);
        }
        // A quota shows only in that an earlier attempt was refused.
        if ((!fits || journal.refusedBytes() > 0) && isUnwanted()) {
            dropped = true;
            removeEntries();
        } else if (!fits) {
            giveUp(bytes + needed);
            throw disk.full();
        }
    }

    private boolean isUnwanted() {
        return new Suspensions(file).areAllDetached(link);
    }

    private void giveUp(long needed) {
        journal.noteRefused(needed);
        removeEntries();
    }

    /** They may be those of an earlier writer, which was killed. */
    private void removeEntries() {
        coming.withdraw();
        parts = 0;
        if (file.update("DELETE FROM entry WHERE link = ? AND batch = ?", link, number) > 0) {
            file.reclaim();
        }
    }

    /** The batches before it go too, so that no router takes the journal for whole. */
    private void moveStreamsPast(Connection connection) throws SQLException {
        if (!isUnwanted()) {
            // A resync has brought a stream back meanwhile.
            throw file.disk().orElseThrow().full();
        }
        file.update("UPDATE stream SET cursor = ? WHERE source = ?", number, link);
        Journal.purge(connection, link, number);
    }

    private void store(String checkpoint, Map<Long, String> marks, Map<Long, String> breaks) {
        file.writeDurably(connection -> {
            if (dropped) {
                moveStreamsPast(connection);
            } else if (!payload.isEmpty() || kept) {
                writeEntry(connection);
            }
            if (parts > 0) {
                String perTable = counts.entrySet().stream()
                        .map(count -> count.getKey() + ":" + count.getValue()[0])
                        .collect(joining(","));
                Sql.update(
                        connection,
                        "INSERT INTO batch VALUES (?, ?, ?, ?, ?)",
                        link,
                        number,
                        bytes,
                        oldestMillis,
                        perTable);
            }
            for (Map.Entry<Long, String> mark : marks.entrySet()) {
                Sql.update(
                        connection, "UPDATE captured_table SET mark = ? WHERE id = ?", mark.getValue(), mark.getKey());
            }
            for (Map.Entry<Long, Table> table : grown.entrySet()) {
                Schemas.redefine(connection, table.getKey(), table.getValue());
            }
            for (Map.Entry<Long, String> broken : breaks.entrySet()) {
                file.update(
                        "UPDATE captured_table SET broken_after = ?, broken_reason = ? WHERE id = ?",
                        number - 1,
                        broken.getValue(),
                        broken.getKey());
            }
            if (successor != null) {
                Sql.update(connection, "UPDATE source SET capture = ? WHERE link = ?", successor.name(), link);
            }
            return Sql.update(
                    connection,
                    "UPDATE source SET checkpoint = ?, head = ? WHERE link = ?",
                    checkpoint,
                    parts > 0 || dropped ? number : number - 1,
                    link);
        });
    }

    private int writeEntry(Connection connection) throws SQLException {
        if (parts == 0) {
            Sql.update(connection, "DELETE FROM entry WHERE link = ? AND batch = ?", link, number);
        }
        byte[] entry = payload.take();
        bytes += entry.length;
        return Sql.update(connection, "INSERT INTO entry VALUES (?, ?, ?, ?)", link, number, parts++, entry);
    }

    /** Adds up a batch's stored counts for these tables. */
    static long count(String perTable, Set<Long> tableIds) {
        return Stream.of(perTable.split(","))
                .map(count -> count.split(":", 2))
                .filter(count -> count.length == 2 && tableIds.contains(Long.valueOf(count[0])))
                .mapToLong(count -> Long.parseLong(count[1]))
                .sum();
    }
}
