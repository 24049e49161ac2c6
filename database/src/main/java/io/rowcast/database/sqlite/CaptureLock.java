package io.rowcast.database.sqlite;

import io.rowcast.core.Sql;
import io.rowcast.database.ChangeLog;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/**
 * The sole right to capture a file: an exclusive transaction on an empty database beside it. SQLite's own locking works
 * between threads as well as processes, and ends with the process.
 */
final class CaptureLock implements AutoCloseable {
    private final SqliteFile file;
    private final Path path;
    private final Connection connection;

    CaptureLock(SqliteFile file) {
        this.file = file;
        this.path = Path.of(file.path() + "-rowcast");
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(0);
        this.connection = file.errors().get(() -> config.createConnection("jdbc:sqlite:" + path.toUri()));
        try {
            Sql.execute(connection, "PRAGMA journal_mode = OFF");
            Sql.execute(connection, "BEGIN EXCLUSIVE");
        } catch (SQLException failure) {
            file.errors().run(connection::close);
            throw failure.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code
                    ? ChangeLog.alreadyOpen(file.toString())
                    : file.errors().translate(failure);
        }
    }

    @Override
    public void close() {
        // If the file cannot be removed, it is simply used again.
        path.toFile().delete();
        file.errors().run(connection::close);
    }
}
