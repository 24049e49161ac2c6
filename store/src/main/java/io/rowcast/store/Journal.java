package io.rowcast.store;

import io.rowcast.core.Capture;
import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source's durable queue of batches, numbered from 1, with the capture's own state. A batch is stored once, however
 * many streams await it. One thread writes at a time; any may read.
 */
public final class Journal {
    static final int BATCHES_A_PAGE = 1000;

    private final SqlStore file;
    private final String link;
    private final AtomicLong revision = new AtomicLong();
    private volatile Optional<Source> source;
    private volatile List<CapturedTable> tables;

    /** The least that the next batch is known to need, if the disk had no room for it. */
    private volatile long refusedBytes;

    private volatile @Nullable ComingBatch coming;
    private volatile Runnable onComing = () -> {};

    /**
     * The capture that fills this journal.
     *
     * @param schema the link's own schema
     * @param catalog the database's name
     * @param switching whether the other way of capturing may be installed too
     * @param checkpoint null until the capture is known to be installed
     * @param head the newest sealed batch
     */
    public record Source(
            String epoch,
            String schema,
            String catalog,
            Capture capture,
            boolean switching,
            @Nullable String checkpoint,
            long head) {}

    /**
     * A sealed batch.
     *
     * @param changes the number of changes of the tables that were asked about
     */
    public record Batch(long number, long bytes, long changes, Instant oldest) {}

    Journal(SqlStore file, String link) {
        this.file = file;
        this.link = link;
        this.source = readSource();
        this.tables = readTables();
    }

    public Optional<Source> source() {
        return source;
    }

    public long head() {
        return source.map(Source::head).orElse(0L);
    }

    public List<CapturedTable> tables() {
        return tables;
    }

    /** Moves on whenever a captured table has grown, before the batch that shows it is published. */
    public long revision() {
        return revision.get();
    }

    /** Records the epoch. It comes before the capture is installed, so that a crash leaves none that is not ours. */
    public void begin(String epoch, String schema, String catalog, Capture capture) {
        change("INSERT INTO source VALUES (?, ?, ?, ?, ?, 0, NULL, 0)", link, epoch, schema, catalog, capture.name());
    }

    public void switching(boolean switching) {
        change("UPDATE source SET switching = ? WHERE link = ?", switching, link);
    }

    public void installed(String checkpoint) {
        change("UPDATE source SET checkpoint = ? WHERE link = ?", checkpoint, link);
    }

    /** Drops every batch, and goes on after this one from this checkpoint. The tables stay. */
    public void restartAt(long head, String checkpoint) {
        file.writeDurably(connection -> {
            for (String table : List.of("entry", "batch")) {
                Sql.update(connection, "DELETE FROM " + table + " WHERE link = ?", link);
            }
            return Sql.update(
                    connection, "UPDATE source SET checkpoint = ?, head = ? WHERE link = ?", checkpoint, head, link);
        });
        source = readSource();
    }

    public void addTable(Table table, String mark) {
        long id = file.writeDurably(connection -> Sql.one(
                connection,
                "INSERT INTO captured_table (link, definition, mark) VALUES (?, ?, ?) RETURNING id",
                row -> row.getLong(1),
                link,
                TableJson.write(table),
                mark));
        tables = Stream.concat(tables.stream(), Stream.of(new CapturedTable(id, table, mark, Optional.empty())))
                .toList();
    }

    public void removeTable(CapturedTable table) {
        change("DELETE FROM captured_table WHERE id = ?", table.id());
        tables = tables.stream().filter(other -> other.id() != table.id()).toList();
    }

    /** Forgets the capture, with its tables and batches. */
    public void clear() {
        file.writeDurably(connection -> {
            for (String table : List.of("entry", "batch", "captured_table", "source")) {
                Sql.update(connection, "DELETE FROM " + table + " WHERE link = ?", link);
            }
            return true;
        });
        source = Optional.empty();
        tables = List.of();
    }

    private void change(String sql, Object... parameters) {
        file.writeDurably(connection -> file.update(sql, parameters));
        source = readSource();
    }

    /** Starts the next batch, in place of any that was left unsealed. */
    public BatchWriter append() {
        withdrawUnsealed();
        ComingBatch next = new ComingBatch(this, head() + 1);
        coming = next;
        return new BatchWriter(file, link, next, this);
    }

    /** Lets the streams go that follow a batch whose writer has given up. */
    public void withdrawUnsealed() {
        ComingBatch last = coming;
        if (last != null) {
            last.withdraw();
        }
    }

    /** The batch that follows {@code after}, if it has entries and is not yet sealed. */
    public Optional<ComingBatch> comingAfter(long after) {
        return Optional.ofNullable(coming).filter(batch -> batch.number() == after + 1 && batch.hasBegun());
    }

    /** Runs this, on the writer's thread, whenever a batch has stored its first entry and goes on. */
    public void whenBatchComes(Runnable listener) {
        onComing = listener;
    }

    void announceComing() {
        onComing.run();
    }

    long refusedBytes() {
        return refusedBytes;
    }

    /** Zero once a batch has fitted. */
    void noteRefused(long bytes) {
        if (bytes > 0 || refusedBytes > 0) {
            file.disk().ifPresent(disk -> disk.noteFull(bytes > 0));
        }
        refusedBytes = bytes;
    }

    /** Publishes what a writer has made durable. The tables come first, so no reader passes a break unawares. */
    void sealed(Map<Long, String> marks, boolean anyBroken, boolean anyGrown) {
        if (anyBroken || anyGrown) {
            tables = readTables();
        } else if (!marks.isEmpty()) {
            // A mark that counts rows is new at most drains, so the definitions are not read again for it.
            tables = tables.stream()
                    .map(old -> new CapturedTable(
                            old.id(), old.table(), marks.getOrDefault(old.id(), old.mark()), old.broken()))
                    .toList();
        }
        if (anyGrown) {
            revision.incrementAndGet();
        }
        source = readSource();
    }

    /** Up to {@code limit} sealed batches that follow {@code after}, with their changes counted for these tables. */
    public List<Batch> batchesAfter(long after, int limit, Set<Long> tableIds) {
        return file.call(connection -> Sql.list(
                connection,
                "SELECT * FROM batch WHERE link = ? AND number > ? ORDER BY number LIMIT ?",
                row -> new Batch(
                        row.getLong("number"),
                        row.getLong("bytes"),
                        BatchWriter.count(row.getString("counts"), tableIds),
                        Instant.ofEpochMilli(row.getLong("oldest"))),
                link,
                after,
                limit));
    }

    /** Of these tables. A long outage leaves millions of batches, so they are summed a page at a time. */
    public Backlog backlogAfter(long after, Set<Long> tableIds) {
        Backlog backlog = Backlog.NONE;
        for (long last = after; ; ) {
            List<Batch> page = batchesAfter(last, BATCHES_A_PAGE, tableIds);
            for (Batch batch : page) {
                backlog = backlog.plus(batch);
                last = batch.number();
            }
            if (page.size() < BATCHES_A_PAGE) {
                return backlog;
            }
        }
    }

    /** Sends these tables' changes from the batches that follow {@code after}, up to and including {@code last}. */
    public void read(long after, long last, Map<Long, Table> wanted, Consumer<Change> receiver) {
        for (long batch = after + 1; batch <= last; batch++) {
            for (int part = 0; ; part++) {
                Optional<List<Change>> changes = readEntry(batch, part, wanted);
                if (changes.isPresent()) {
                    changes.get().forEach(receiver);
                } else if (part == 0) {
                    throw RowcastException.broken("the journal no longer holds batch " + batch + " of source " + link);
                } else {
                    break;
                }
            }
        }
    }

    /** It is decoded whole, so that a large row's stored copy is gone before the row is applied. */
    Optional<List<Change>> readEntry(long batch, int part, Map<Long, Table> wanted) {
        return file
                .list(
                        "SELECT payload FROM entry WHERE link = ? AND batch = ? AND part = ?",
                        row -> row.getBytes(1),
                        link,
                        batch,
                        part)
                .stream()
                .findFirst()
                .map(entry -> {
                    List<Change> changes = new ArrayList<>();
                    Payload.read(entry, wanted, changes::add);
                    return changes;
                });
    }

    /** Keeps the batches after {@code pinned} too. */
    static int purge(Connection connection, String link, long pinned) throws SQLException {
        long unneeded = Sql.one(connection, """
                SELECT coalesce((SELECT min(cursor) FROM stream WHERE source = ?), (SELECT head FROM source WHERE link = ?))""", row -> Math.min(pinned, row.getLong(1)), link, link);
        Sql.update(connection, "DELETE FROM entry WHERE link = ? AND batch <= ?", link, unneeded);
        return Sql.update(connection, "DELETE FROM batch WHERE link = ? AND number <= ?", link, unneeded);
    }

    private Optional<Source> readSource() {
        return file.call(connection -> Sql.first(
                connection,
                "SELECT * FROM source WHERE link = ?",
                row -> new Source(
                        row.getString("epoch"),
                        row.getString("schema"),
                        row.getString("catalog"),
                        Capture.valueOf(row.getString("capture")),
                        row.getBoolean("switching"),
                        row.getString("checkpoint"),
                        row.getLong("head")),
                link));
    }

    private List<CapturedTable> readTables() {
        return file.call(connection ->
                Sql.list(connection, "SELECT * FROM captured_table WHERE link = ? ORDER BY id", Journal::table, link));
    }

    private static CapturedTable table(ResultSet row) throws SQLException {
        String reason = row.getString("broken_reason");
        return new CapturedTable(
                row.getLong("id"),
                TableJson.read(row.getString("definition")),
                row.getString("mark"),
                reason == null
                        ? Optional.empty()
                        : Optional.of(new CapturedTable.Break(row.getLong("broken_after"), reason)));
    }
}
