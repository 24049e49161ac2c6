package io.rowcast.store;

import io.rowcast.core.Hashing;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.StreamId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The reconciliations that are asked for, under way or over. A command asks for one here and the node carries it out,
 * so the two need share nothing but the state. Requests and reports are their owners' own text.
 */
public final class Runs {
    static final List<String> SCHEMA = List.of(
            """
            CREATE TABLE run (
                id INTEGER PRIMARY KEY AUTOINCREMENT, pipe TEXT NOT NULL, origin TEXT NOT NULL, request TEXT NOT NULL,
                state TEXT NOT NULL, heard INTEGER NOT NULL, cancelled INTEGER NOT NULL DEFAULT 0, rate REAL NOT NULL DEFAULT 0,
                started INTEGER NOT NULL, ended INTEGER, phase TEXT NOT NULL DEFAULT '', done INTEGER NOT NULL DEFAULT 0,
                expected INTEGER NOT NULL DEFAULT 0, report TEXT, settings TEXT, marks TEXT)""",
            "CREATE TABLE run_settings (digest TEXT PRIMARY KEY, shown TEXT NOT NULL)",
            "CREATE INDEX run_by_state ON run (state)",
            "CREATE INDEX run_by_pipe ON run (pipe, id)");

    /** A run whose command has been silent for this long is not begun, since nobody may want it any more. */
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private static final String FOLDER = "runs";

    private final SqlStore file;
    private final Function<String, RowFile> files;

    /** Where a run stands. The node moves it on from waiting, and whoever finds that node gone abandons it. */
    public enum State {
        WAITING,
        RUNNING,
        ENDED,
        /** Its process was killed, or its command left before it began. */
        ABANDONED
    }

    /** Who asked. */
    public enum Origin {
        COMMAND,
        /** A request over HTTP. */
        API,
        /** The command of that name, whose run also fails if the source is written meanwhile. */
        CUTOVER,
        SCHEDULE,
        /** The start of a node, for a pipe with no capture. */
        START,
        /** A command at the node that sends the stream. */
        NODE
    }

    /** How far a run has come: {@code done} rows of about {@code expected}. */
    public record Progress(String phase, long done, long expected) {}

    /**
     * One run.
     *
     * @param rate the most rows a second, or zero for no limit
     * @param report null until it has ended
     */
    public record Run(
            long id,
            String pipe,
            Origin origin,
            String request,
            State state,
            boolean cancelled,
            double rate,
            Instant started,
            @Nullable Instant ended,
            Progress progress,
            @Nullable String report) {}

    /** What a run began with. Many runs have the same {@code values}, which are stored once. */
    public record Used(String values, String marks) {}

    Runs(SqlStore file, Function<String, RowFile> files) {
        this.file = file;
        this.files = files;
    }

    /** Gives the new run's id. It is not begun until it is {@link #want}ed. */
    public long add(String pipe, Origin origin, String request) {
        return file.write(connection -> Sql.one(
                connection,
                "INSERT INTO run (pipe, origin, request, state, heard, started) VALUES (?, ?, ?, 'WAITING', 0, ?) RETURNING id",
                row -> row.getLong(1),
                pipe,
                origin.name(),
                request,
                System.currentTimeMillis()));
    }

    /** Says that the run is still wanted, and how fast. */
    public void want(long id, double rate) {
        update("heard = " + file.nowMillis() + ", rate = ? WHERE id = ?", rate, id);
    }

    /** Sets the rate of a run that the node begins by itself. */
    public void pace(long id, double rate) {
        update("rate = ? WHERE id = ? AND rate <> ?", rate, id, rate);
    }

    public void cancel(long id) {
        update("cancelled = 1, state = CASE state WHEN 'WAITING' THEN 'ABANDONED' ELSE state END WHERE id = ?", id);
    }

    /** The runs to begin, oldest first. */
    public List<Run> wanted() {
        return select("state = 'WAITING' AND heard > " + file.nowMillis() + " - ? ORDER BY id", SILENCE.toMillis());
    }

    /** False if it is no longer waiting. */
    public boolean begin(long id) {
        return update(
                        "state = 'RUNNING', started = ? WHERE id = ? AND state = 'WAITING'",
                        System.currentTimeMillis(),
                        id)
                == 1;
    }

    public void use(long id, Used used) {
        String digest = digest(used.values());
        file.write(connection -> {
            file.update(
                    "INSERT INTO run_settings VALUES (?, ?) ON CONFLICT (digest) DO NOTHING", digest, used.values());
            return file.update("UPDATE run SET settings = ?, marks = ? WHERE id = ?", digest, used.marks(), id);
        });
    }

    /** Empty unless the run has begun. */
    public Optional<Used> used(long id) {
        return file
                .list(
                        "SELECT shown, marks FROM run JOIN run_settings ON digest = settings WHERE id = ?",
                        row -> new Used(row.getString(1), row.getString(2)),
                        id)
                .stream()
                .findFirst();
    }

    /** Those of a node that was killed are among them, until the next one starts. */
    public List<Run> underWay() {
        return select("state = 'RUNNING' ORDER BY id");
    }

    public void advance(long id, Progress progress) {
        update(
                "phase = ?, done = ?, expected = ? WHERE id = ?",
                progress.phase(),
                progress.done(),
                progress.expected(),
                id);
    }

    public void end(long id, String report) {
        update("state = 'ENDED', ended = ?, report = ? WHERE id = ?", System.currentTimeMillis(), report, id);
    }

    /** Call it only while holding the node's lock, and before beginning any run. */
    public void abandonRunning() {
        update("state = 'ABANDONED' WHERE state = 'RUNNING'");
    }

    public Optional<Run> get(long id) {
        return select("id = ?", id).stream().findFirst();
    }

    /** Newest first. */
    public List<Run> latest(String pipe, int most) {
        return select("pipe = ? ORDER BY id DESC LIMIT ?", pipe, most);
    }

    /** One of a run's files. The kind is a plain word. */
    public RowFile file(long id, String kind, String target) {
        return files.apply(FOLDER + "/" + id + "-" + digest(target) + "." + kind);
    }

    /** Where a stream keeps the progress of one mode for one table. */
    public RowFile progress(StreamId stream, String table, String mode) {
        return files.apply(progressFolder(stream) + "/" + digest(table) + "." + mode);
    }

    /** The files of one mode's progress that a stream has. */
    public List<RowFile> progress(StreamId stream, String mode) {
        return files.apply(progressFolder(stream)).within().stream()
                .filter(each -> each.path().toString().endsWith("." + mode))
                .toList();
    }

    private static String progressFolder(StreamId stream) {
        return "progress/"
                + digest(Row.of(stream.pipe(), stream.source(), stream.target()).toString());
    }

    private static String digest(String name) {
        return Hashing.digest(name);
    }

    public void forgetProgress(StreamId stream) {
        files.apply(progressFolder(stream)).within().forEach(RowFile::delete);
    }

    /** Removes the files of a pipe's runs that began before one time, and the runs themselves before another. */
    public void prune(String pipe, Instant filesBefore, Instant runsBefore) {
        for (RowFile each : files.apply(FOLDER).within()) {
            Matcher id = Pattern.compile("(\\d{1,18})-.*")
                    .matcher(each.path().getFileName().toString());
            Optional<Run> run = id.matches() ? get(Long.parseLong(id.group(1))) : Optional.empty();
            if (run.filter(old -> old.pipe().equals(pipe)
                            && old.state() != State.RUNNING
                            && old.started().isBefore(filesBefore))
                    .isPresent()) {
                each.delete();
            }
        }
        int removed = file.write(connection -> Sql.update(
                connection,
                "DELETE FROM run WHERE pipe = ? AND started < ? AND state <> 'RUNNING'",
                pipe,
                Math.min(filesBefore.toEpochMilli(), runsBefore.toEpochMilli())));
        if (removed > 0) {
            file.write(
                    connection -> file.update(
                            "DELETE FROM run_settings WHERE digest NOT IN (SELECT settings FROM run WHERE settings IS NOT NULL)"));
        }
    }

    private int update(String rest, Object... parameters) {
        return file.write(connection -> file.update("UPDATE run SET " + rest, parameters));
    }

    private List<Run> select(String condition, Object... parameters) {
        return file.list("SELECT * FROM run WHERE " + condition, Runs::run, parameters);
    }

    private static Run run(ResultSet row) throws SQLException {
        return new Run(
                row.getLong("id"),
                row.getString("pipe"),
                Origin.valueOf(row.getString("origin")),
                row.getString("request"),
                State.valueOf(row.getString("state")),
                row.getBoolean("cancelled"),
                row.getDouble("rate"),
                Instant.ofEpochMilli(row.getLong("started")),
                row.getObject("ended") == null ? null : Instant.ofEpochMilli(row.getLong("ended")),
                new Progress(row.getString("phase"), row.getLong("done"), row.getLong("expected")),
                row.getString("report"));
    }
}
