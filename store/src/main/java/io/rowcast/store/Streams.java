package io.rowcast.store;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Sql;
import io.rowcast.core.StreamId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the node stores about its streams. The position on the target has the last word on what was applied. */
public final class Streams {
    private static final String OF_STREAM = " WHERE pipe = ? AND source = ? AND target = ?";

    private final SqlStore file;
    private final Map<StreamId, Long> pins = new ConcurrentHashMap<>();

    /** Ends a pin. */
    public interface Pin extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * A stream's claim on its source's journal.
     *
     * @param tables the ids of the captured tables that it reads
     * @param cursor it needs no batch up to this one again
     * @param applied a revision that the target's position has reached, once it has one; a target below it was restored
     */
    public record Subscription(StreamId id, Set<Long> tables, long cursor, OptionalLong applied) {}

    /** Where a stream stands. Only its own thread moves it from one to another. */
    public enum State {
        /** Not yet started. */
        NEW,
        LOADING,
        STREAMING,
        /** It has no capture, and its last repair succeeded. */
        RECONCILED,
        /** The node at its other end is not in contact, which is nothing unusual. */
        OFFLINE,
        /** A database is away or busy. */
        RETRYING,
        /** A person must put something right; the stream keeps trying. */
        STOPPED,
        /** Continuity is lost. */
        BROKEN,
        /** It delivers nothing until it is resumed. A report says so only of the stream's other node: see {@link Suspensions}. */
        PAUSED,
        /** Its backlog was dropped, and it delivers nothing until it is rebased. The same holds of its report. */
        DETACHED;

        public boolean isHealthy() {
            return this == NEW || this == LOADING || this == STREAMING || this == RECONCILED || this == OFFLINE;
        }
    }

    /**
     * A stream's last word to other processes.
     *
     * @param barrier the latest barrier that it has passed, or if it is not healthy, failed to pass
     */
    public record Report(State state, @Nullable String error, long barrier) {
        public static final Report NONE = new Report(State.NEW, null, 0);
    }

    Streams(SqlStore file) {
        this.file = file;
    }

    public List<Subscription> subscriptions() {
        return file.call(connection -> Sql.list(connection, "SELECT * FROM stream", Streams::subscription));
    }

    /** The ids of the captured tables that any stream of a source reads. */
    public Set<Long> tablesRead(String source) {
        return file
                .call(connection -> Sql.list(
                        connection, "SELECT DISTINCT tables FROM stream WHERE source = ?", Streams::tables, source))
                .stream()
                .flatMap(Set::stream)
                .collect(toSet());
    }

    /** The lowest cursor of a pipe's streams. */
    public long oldestCursor(String pipe, String source) {
        return file.call(connection -> Sql.one(
                connection,
                "SELECT min(cursor) FROM stream WHERE pipe = ? AND source = ?",
                row -> Math.min(pinned(source), row.getLong(1)),
                pipe,
                source));
    }

    public Optional<Subscription> subscription(StreamId id) {
        return file.call(connection -> Sql.first(
                connection,
                "SELECT * FROM stream" + OF_STREAM,
                Streams::subscription,
                id.pipe(),
                id.source(),
                id.target()));
    }

    private static Subscription subscription(ResultSet row) throws SQLException {
        return new Subscription(
                new StreamId(row.getString("pipe"), row.getString("source"), row.getString("target")),
                tables(row),
                row.getLong("cursor"),
                row.getObject("applied") == null ? OptionalLong.empty() : OptionalLong.of(row.getLong("applied")));
    }

    private static Set<Long> tables(ResultSet row) throws SQLException {
        return Stream.of(row.getString("tables").split(","))
                .filter(id -> !id.isEmpty())
                .map(Long::valueOf)
                .collect(toSet());
    }

    /** Sets the tables that a stream reads. A new stream claims the batches after the journal's newest. */
    public void subscribe(StreamId id, Set<Long> tables) {
        file.writeDurably(connection -> {
            Sql.update(
                    connection,
                    """
                INSERT INTO stream (pipe, source, target, tables, cursor) SELECT ?, link, ?, ?, head FROM source WHERE link = ?
                ON CONFLICT (pipe, source, target) DO UPDATE SET tables = excluded.tables""",
                    id.pipe(),
                    id.target(),
                    tables.stream().sorted().map(String::valueOf).collect(joining(",")),
                    id.source());
            return Schemas.prune(connection);
        });
    }

    /** Moves a stream's claim on, and drops the batches that no stream needs any more. */
    public void acknowledge(StreamId id, long cursor, long applied) {
        file.write(connection -> {
            Sql.update(
                    connection,
                    "UPDATE stream SET cursor = ?, applied = ?" + OF_STREAM,
                    cursor,
                    applied,
                    id.pipe(),
                    id.source(),
                    id.target());
            return Journal.purge(connection, id.source(), pinned(id.source()));
        });
    }

    public void remove(StreamId id) {
        file.writeDurably(connection -> {
            for (String table : List.of("stream", "report", "row_error", "rebase", "suspension", "tally")) {
                Sql.update(connection, "DELETE FROM " + table + OF_STREAM, id.pipe(), id.source(), id.target());
            }
            Schemas.prune(connection);
            Sql.update(
                    connection,
                    "DELETE FROM known_table WHERE (pipe, source) = (?, ?) AND (pipe, source) NOT IN (SELECT pipe, source FROM stream)",
                    id.pipe(),
                    id.source());
            return Journal.purge(connection, id.source(), pinned(id.source()));
        });
    }

    /** While this process lives, keeps the batches after this one, though the stream has passed them. */
    public Pin pin(StreamId id, long batch) {
        pins.put(id, batch);
        return () -> pins.remove(id);
    }

    long pinned(String source) {
        return pins.entrySet().stream()
                .filter(pin -> pin.getKey().source().equals(source))
                .mapToLong(Map.Entry::getValue)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether a rebase has begun and not finished. */
    public boolean isRebasing(StreamId id) {
        return file.call(connection ->
                Sql.test(connection, "SELECT count(*) FROM rebase" + OF_STREAM, id.pipe(), id.source(), id.target()));
    }

    public void setRebasing(StreamId id, boolean rebasing) {
        String sql = rebasing
                ? "INSERT INTO rebase VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
                : "DELETE FROM rebase" + OF_STREAM;
        file.writeDurably(connection -> Sql.update(connection, sql, id.pipe(), id.source(), id.target()));
    }

    /** Drops a stream's backlog and parked changes, and what it knew of its target. It is then no longer detached. */
    public void restart(StreamId id) {
        file.writeDurably(connection -> {
            file.update(
                    "DELETE FROM suspension" + OF_STREAM + " AND state = 'DETACHED'",
                    id.pipe(),
                    id.source(),
                    id.target());
            Sql.update(
                    connection,
                    "DELETE FROM row_error" + OF_STREAM + " AND state <> 'SKIPPED'",
                    id.pipe(),
                    id.source(),
                    id.target());
            Sql.update(
                    connection,
                    "UPDATE stream SET applied = NULL, cursor = coalesce((SELECT head FROM source WHERE link = stream.source), 0)"
                            + OF_STREAM,
                    id.pipe(),
                    id.source(),
                    id.target());
            return Journal.purge(connection, id.source(), pinned(id.source()));
        });
    }

    /** For a source whose journal is to start again: each of its streams reads nothing, and needs a rebase. */
    public void restartAll(String source) {
        file.writeDurably(connection -> {
            Sql.update(
                    connection,
                    "INSERT INTO rebase SELECT pipe, source, target FROM stream WHERE source = ? ON CONFLICT DO NOTHING",
                    source);
            Sql.update(connection, "UPDATE stream SET tables = '', cursor = 0 WHERE source = ?", source);
            return Schemas.prune(connection);
        });
    }

    public Report report(StreamId id) {
        return file.call(connection -> Sql.first(
                        connection,
                        "SELECT * FROM report" + OF_STREAM,
                        row -> new Report(
                                State.valueOf(row.getString("state")), row.getString("error"), row.getLong("barrier")),
                        id.pipe(),
                        id.source(),
                        id.target())
                .orElse(Report.NONE));
    }

    public void publish(StreamId id, Report report) {
        file.write(connection -> file.update(
                """
                INSERT INTO report VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT (pipe, source, target) DO UPDATE SET state = ?4, error = ?5, barrier = ?6""", id.pipe(), id.source(), id.target(), report.state().name(), report.error(), report.barrier()));
    }

    /**
     * Asks the node to apply everything committed so far. A stream has done so when it reports the number given here,
     * or a later one.
     */
    public long raiseBarrier() {
        return file.write(connection ->
                Sql.one(connection, "UPDATE node SET barrier = barrier + 1 RETURNING barrier", row -> row.getLong(1)));
    }

    public long barrier() {
        return file.one("SELECT barrier FROM node", row -> row.getLong(1));
    }
}
