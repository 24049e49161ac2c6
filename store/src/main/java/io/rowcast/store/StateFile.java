package io.rowcast.store;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** The SQLite file in the state folder. Threads take turns on its one connection; other processes open their own. */
final class StateFile implements AutoCloseable {
    static final String NAME = "state.db";

    private static final int FORMAT = 1;
    private static final int BUSY_TIMEOUT_MILLIS = 30_000;
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE node (barrier INTEGER NOT NULL)",
            "INSERT INTO node VALUES (0)",
            """
            CREATE TABLE source (
                link TEXT PRIMARY KEY, epoch TEXT NOT NULL, schema TEXT NOT NULL, checkpoint TEXT, head INTEGER NOT NULL)""",
            """
            CREATE TABLE captured_table (
                id INTEGER PRIMARY KEY AUTOINCREMENT, link TEXT NOT NULL, definition TEXT NOT NULL, mark TEXT NOT NULL,
                broken_after INTEGER, broken_reason TEXT)""",
            """
            CREATE TABLE batch (
                link TEXT, number INTEGER, bytes INTEGER NOT NULL, oldest INTEGER NOT NULL, counts TEXT NOT NULL,
                PRIMARY KEY (link, number)) WITHOUT ROWID""",
            """
            CREATE TABLE entry (
                link TEXT, batch INTEGER, part INTEGER, payload BLOB NOT NULL, PRIMARY KEY (link, batch, part))""",
            """
            CREATE TABLE stream (
                pipe TEXT, source TEXT, target TEXT, tables TEXT NOT NULL, cursor INTEGER NOT NULL, applied INTEGER,
                PRIMARY KEY (pipe, source, target)) WITHOUT ROWID""",
            """
            CREATE TABLE report (
                pipe TEXT, source TEXT, target TEXT, state TEXT NOT NULL, error TEXT, barrier INTEGER NOT NULL,
                PRIMARY KEY (pipe, source, target)) WITHOUT ROWID""");

    private final Path path;
    private final Connection connection;
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Sql.Errors errors = this::translate;

    /** Work on the connection. */
    @FunctionalInterface
    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    StateFile(Path folder) {
        path = folder.resolve(NAME);
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_TIMEOUT_MILLIS);
        config.setGetGeneratedKeys(false);
        connection = errors.get(() -> config.createConnection("jdbc:sqlite:" + path.toUri()));
        try {
            errors.run(this::prepare);
        } catch (RowcastException failure) {
            close();
            throw failure;
        }
    }

    private void prepare() throws SQLException {
        RowcastException.requireKnownFormat("the state in " + path, format(), FORMAT);
        Sql.execute(connection, "PRAGMA journal_size_limit = 33554432");
        Sql.execute(connection, "PRAGMA secure_delete = OFF");
        if (format() == 0) {
            Sql.execute(connection, "PRAGMA page_size = 16384");
            Sql.execute(connection, "PRAGMA auto_vacuum = INCREMENTAL");
            Sql.execute(connection, "PRAGMA journal_mode = WAL");
            writeDurably(unused -> {
                if (format() == 0) {
                    for (String statement : SCHEMA) {
                        Sql.execute(connection, statement);
                    }
                    Sql.execute(connection, "PRAGMA user_version = " + FORMAT);
                }
                return true;
            });
        }
        Sql.execute(connection, "PRAGMA synchronous = NORMAL");
    }

    private long format() throws SQLException {
        return Sql.one(connection, "PRAGMA user_version", row -> row.getLong(1));
    }

    /** Each statement of the call is a transaction of its own. */
    <T> T call(Call<T> call) {
        turn.lock();
        try {
            return errors.get(() -> call.on(connection));
        } finally {
            turn.unlock();
        }
    }

    /** One transaction that survives the death of the process, though a power cut may undo it with all later ones. */
    <T> T write(Call<T> call) {
        return call(unused -> {
            Sql.execute(connection, "BEGIN IMMEDIATE");
            try {
                T result = call.on(connection);
                Sql.execute(connection, "COMMIT");
                return result;
            } catch (SQLException | RuntimeException failure) {
                try {
                    Sql.execute(connection, "ROLLBACK");
                } catch (SQLException alreadyRolledBack) {
                    failure.addSuppressed(alreadyRolledBack);
                }
                throw failure;
            }
        });
    }

    /** One transaction that is on the disk, with all earlier ones, when this returns. */
    <T> T writeDurably(Call<T> call) {
        return call(unused -> {
            Sql.execute(connection, "PRAGMA synchronous = FULL");
            try {
                return write(call);
            } finally {
                Sql.execute(connection, "PRAGMA synchronous = NORMAL");
            }
        });
    }

    private RowcastException translate(SQLException failure) {
        String what = "cannot use the state in " + path + ": " + failure.getMessage();
        int code = failure.getErrorCode();
        if (code == SQLiteErrorCode.SQLITE_CORRUPT.code || code == SQLiteErrorCode.SQLITE_NOTADB.code) {
            return RowcastException.stopped(
                    what, "move the state folder away, run `rowcast uninstall`, and load afresh");
        } else if (code == SQLiteErrorCode.SQLITE_CANTOPEN.code || code == SQLiteErrorCode.SQLITE_READONLY.code) {
            return RowcastException.setup(what, "run as the user who owns the state folder, or set `state` to another");
        }
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                List.of(new Problem(what, "see that its disk works and has space")),
                failure);
    }

    @Override
    public void close() {
        call(unused -> {
            connection.close();
            return true;
        });
    }
}
