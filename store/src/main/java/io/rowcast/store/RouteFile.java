package io.rowcast.store;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/**
 * The file of one pipe's router for one source: each target's parts of the batches, and the {@link Shadow}. One thread
 * writes at a time; any may read, on connections that do not wait for the writer.
 */
public final class RouteFile implements AutoCloseable {
    private static final int FORMAT = 1;
    /** The number of a target that the file has never known, and that has only the shared parts. */
    private static final int STRANGER = -1;

    private static final String KNOWN = "SELECT external_id, since FROM target WHERE since IS NOT NULL";
    private static final List<String> SCHEMA = List.of(
            """
            CREATE TABLE head (
                epoch TEXT NOT NULL, rules TEXT NOT NULL, shadow TEXT NOT NULL,
                cursor INTEGER NOT NULL, floor INTEGER NOT NULL, exact_since INTEGER NOT NULL)""",
            "INSERT INTO head VALUES ('', '', '', 0, 0, 0)",
            "CREATE TABLE target (number INTEGER PRIMARY KEY, external_id TEXT NOT NULL UNIQUE, since INTEGER)",
            """
            CREATE TABLE segment (
                id INTEGER PRIMARY KEY AUTOINCREMENT, last INTEGER NOT NULL, bytes INTEGER NOT NULL,
                batches BLOB NOT NULL, directory BLOB NOT NULL)""",
            "CREATE INDEX segment_by_batch ON segment (last)",
            "CREATE TABLE chunk (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL)",
            """
            CREATE TABLE claim (
                slot INTEGER, link BLOB, audience BLOB, copies INTEGER NOT NULL,
                PRIMARY KEY (slot, link, audience)) WITHOUT ROWID""",
            """
            CREATE TABLE kept (
                slot INTEGER NOT NULL, link BLOB NOT NULL, digest BLOB NOT NULL,
                audience BLOB NOT NULL, copies INTEGER NOT NULL, line BLOB NOT NULL, UNIQUE (slot, link, digest))""",
            "CREATE TABLE unsettled (slot INTEGER, link BLOB, PRIMARY KEY (slot, link)) WITHOUT ROWID");

    /** An audience may be longer than an entry of PostgreSQL's indexes. */
    private static final List<String> FOR_POSTGRES = List.of(
            "ALTER TABLE claim DROP CONSTRAINT claim_pkey",
            "CREATE UNIQUE INDEX ON claim (slot, link, sha256(audience))");

    private static final String WORDS = "head|target|segment|segment_by_batch|chunk|claim|claim_pkey|kept|unsettled";

    private final StatePlace place;
    private final Layout layout;
    private final SqlStore writer;
    private final SqlStore reader;
    private final Segments segments;
    private final Map<String, Integer> numbers = new ConcurrentHashMap<>();
    private volatile Map<String, Long> knownSince = Map.of();
    private volatile Head head;

    /**
     * How far the file has come.
     *
     * @param rules the router's note of the rules that it last routed by
     * @param shadow its note of those that the shadow follows
     * @param cursor the last batch that is routed
     * @param floor parts are held only for the batches after this one
     * @param exactSince the parts after this batch follow the present shadow
     */
    public record Head(String epoch, String rules, String shadow, long cursor, long floor, long exactSince) {
        public Head at(long batch) {
            return new Head(epoch, rules, shadow, batch, floor, exactSince);
        }
    }

    private RouteFile(StatePlace place, Layout layout) {
        this.place = place;
        this.layout = layout;
        writer = place.open(layout);
        try {
            head = readHead(writer);
            reader = place.open(layout);
            segments = new Segments(reader, head.cursor());
        } catch (RuntimeException failure) {
            writer.close();
            throw failure;
        }
    }

    /** Opens or makes the file. From now on it holds parts for these targets, and for no others. */
    public static RouteFile open(StatePlace place, String pipe, String link, Set<String> externalIds) {

        RouteFile file = new RouteFile(place, layout(pipe, link));
        try {
            file.admit(externalIds);
            return file;
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** Names in a configuration may hold anything, and may differ only in case. */
    private static Layout layout(String pipe, String link) {
        String name = "routes-" + HexFormat.of().formatHex(Shadow.digest(Row.of(pipe, link)));
        return new Layout(name, FORMAT, SCHEMA, FOR_POSTGRES, Optional.of(WORDS));
    }

    private static Head readHead(SqlStore file) {
        return file.one(
                "SELECT * FROM head",
                row -> new Head(
                        row.getString("epoch"),
                        row.getString("rules"),
                        row.getString("shadow"),
                        row.getLong("cursor"),
                        row.getLong("floor"),
                        row.getLong("exact_since")));
    }

    /** From now on it holds parts for these targets. */
    public void admit(Set<String> externalIds) {
        writer.writeDurably(connection -> {
            for (String id : byId(KNOWN).keySet()) {
                if (!externalIds.contains(id)) {
                    writer.update("UPDATE target SET since = NULL WHERE external_id = ?", id);
                }
            }
            externalIds.forEach(id -> writer.update("""
                    INSERT INTO target (external_id, since) VALUES (?1, ?2)
                    ON CONFLICT (external_id) DO UPDATE SET since = coalesce(target.since, ?2)""", id, head.cursor()));
            return true;
        });
        knownSince = byId(KNOWN);
        byId("SELECT external_id, number FROM target WHERE since IS NOT NULL")
                .forEach((id, number) -> numbers.put(id, Math.toIntExact(number)));
    }

    private Map<String, Long> byId(String sql) {
        return writer.list(sql, row -> Map.entry(row.getString(1), row.getLong(2))).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public Head head() {
        return head;
    }

    /** The batch after which parts have been stored for this target without a pause. */
    public long knownSince(String externalId) {
        return knownSince.getOrDefault(externalId, head.cursor());
    }

    /** One transaction, whose new head is published once it is on the disk. */
    public void write(BiFunction<PartWriter, Shadow, Head> work) {
        head = segments.publish(stored -> writer.writeDurably(connection -> {
            PartWriter parts = new PartWriter(writer, numbers, stored);
            Head next = work.apply(parts, new Shadow(writer));
            parts.flush();
            return store(next);
        }));
    }

    private Head store(Head next) {
        writer.update(
                "UPDATE head SET epoch = ?, rules = ?, shadow = ?, cursor = ?, floor = ?, exact_since = ?",
                next.epoch(),
                next.rules(),
                next.shadow(),
                next.cursor(),
                next.floor(),
                next.exactSince());
        return next;
    }

    /** Forgets all that was routed, for a journal whose batches are numbered afresh. */
    public void clear() {
        head = writer.writeDurably(connection -> {
            removeSegments(Long.MAX_VALUE);
            writer.update("UPDATE target SET since = 0 WHERE since IS NOT NULL");
            new Shadow(writer).clear();
            return store(new Head("", "", "", 0, 0, 0));
        });
        knownSince = byId(KNOWN);
        segments.forget();
    }

    /** Removes the parts that hold nothing after this batch. */
    public void purge(long upTo) {
        Head old = head;
        long floor = Math.min(upTo, old.cursor());
        if (floor > old.floor()) {
            // Published first, so that a reader who misses a part also sees why.
            head = new Head(old.epoch(), old.rules(), old.shadow(), old.cursor(), floor, old.exactSince());
            writer.write(connection -> {
                removeSegments(floor);
                return store(head);
            });
        }
        writer.shrink();
    }

    private void removeSegments(long upTo) {
        writer.update("DELETE FROM chunk WHERE id < (SELECT (max(id) + 1) << 32 FROM segment WHERE last <= ?)", upTo);
        writer.update("DELETE FROM segment WHERE last <= ?", upTo);
    }

    /** Up to {@code limit} of the routed batches after this one that hold something for the target. */
    public List<Journal.Batch> batchesAfter(String externalId, long after, int limit) {
        List<Journal.Batch> batches = parts(externalId, after, head.cursor()).batches(limit);
        requireHeld(after);
        return batches;
    }

    /** Sends the target's changes of these tables, in order, each with the number of its batch. */
    public void read(
            String externalId, long after, long last, Map<Long, Table> wanted, ObjLongConsumer<Change> receiver) {
        if (last > head.cursor()) {
            throw new IllegalArgumentException("batch " + last + " is not routed yet");
        } else if (after < last) {
            requireHeld(after);
            parts(externalId, after, last).read(wanted, receiver);
            requireHeld(after);
        }
    }

    private PartReader parts(String externalId, long after, long last) {
        return new PartReader(segments, numbers.getOrDefault(externalId, STRANGER), after, last);
    }

    private void requireHeld(long after) {
        if (after < head.floor()) {
            throw RowcastException.broken(
                    "the router's file " + layout.name() + " in " + place + " no longer holds batch " + (after + 1));
        }
    }

    /** The shadow as it now stands, for reading while the writer moves on. */
    public Snapshot snapshot() {
        SqlStore file = place.open(layout);
        try {
            file.holdSnapshot();
            // The first read is what takes the snapshot.
            readHead(file);
            return new Snapshot(file);
        } catch (RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** While one is open, the file's write-ahead log cannot be emptied. */
    public static final class Snapshot implements AutoCloseable {
        private final SqlStore file;

        private Snapshot(SqlStore file) {
            this.file = file;
        }

        public Shadow shadow() {
            return new Shadow(file);
        }

        @Override
        public void close() {
            file.close();
        }
    }

    /** Gives all the space of the removed parts back to the disk. */
    public void reclaim() {
        writer.reclaim();
    }

    /** {@link #purge} and {@link #reclaim}, for a file that is not open, if there is one. */
    public static void reclaim(StatePlace place, String pipe, String link, long upTo) {
        if (head(place, pipe, link).isPresent()) {
            try (RouteFile file = new RouteFile(place, layout(pipe, link))) {
                file.purge(upTo);
                file.reclaim();
            }
        }
    }

    public static long bytesAfter(StatePlace place, String pipe, String link, long after) {
        return peek(
                        place,
                        pipe,
                        link,
                        file -> file.one(
                                "SELECT coalesce(sum(bytes), 0) FROM segment WHERE last > ?",
                                row -> row.getLong(1),
                                after))
                .orElse(0L);
    }

    /** The head of a file that another process may be writing. Empty if there is no file. */
    public static Optional<Head> head(StatePlace place, String pipe, String link) {
        return peek(place, pipe, link, RouteFile::readHead);
    }

    public static Optional<Backlog> backlog(StatePlace place, String pipe, String link, String externalId, long after) {
        return peek(place, pipe, link, file -> {
            // One snapshot, so that a purge meanwhile takes nothing away.
            file.holdSnapshot();
            long cursor = readHead(file).cursor();
            int target = file.query(
                    "SELECT number FROM target WHERE external_id = ?",
                    rows -> rows.next() ? rows.getInt(1) : STRANGER,
                    externalId);
            return new PartReader(new Segments(file, cursor), target, after, cursor).backlog();
        });
    }

    private static <T> Optional<T> peek(StatePlace place, String pipe, String link, Function<SqlStore, T> question) {
        try (SqlStore file = place.openIfPresent(layout(pipe, link)).orElse(null)) {
            return Optional.ofNullable(file).map(question);
        }
    }

    public static void delete(StatePlace place, String pipe, String link) {
        place.delete(layout(pipe, link));
    }

    @Override
    public void close() {
        try {
            reader.close();
        } finally {
            writer.close();
        }
    }
}
