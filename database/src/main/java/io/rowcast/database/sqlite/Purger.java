package io.rowcast.database.sqlite;

import io.rowcast.core.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/**
 * Deletes drained changes. Any write by Rowcast can fail an application that has no busy timeout, so it waits for a
 * quiet moment where it can, and holds the lock only briefly.
 */
final class Purger {
    private static final Duration QUIET = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final long MOST_ROWS_HELD = 1_000_000;
    private static final long ROWS_IN_TRANSACTION = 10_000;

    private final SqliteFile file;

    Purger(SqliteFile file) {
        this.file = file;
    }

    /** Keeps the checkpoint's own row, by which the next drain knows the source. */
    void purge(Checkpoint checkpoint, boolean thorough) {
        file.use(connection -> {
            long oldest = Sql.one(connection, "SELECT min(id) FROM rowcast_change", row -> row.getLong(1));
            long held = checkpoint.id() - oldest;
            if (held > 0 && thorough) {
                delete(connection, oldest, checkpoint);
            } else if (held > 0 && (held > MOST_ROWS_HELD || isQuiet())) {
                deleteUnlessBusy(connection, oldest, checkpoint);
            }
            return true;
        });
    }

    /** Every commit, to a captured table or not, touches the write-ahead log. */
    boolean isQuiet() {
        try {
            Path log = Path.of(file.path().toRealPath() + "-wal");
            return Files.getLastModifiedTime(log).toInstant().plus(QUIET).isBefore(Instant.now());
        } catch (IOException unknown) {
            return false;
        }
    }

    private static void deleteUnlessBusy(Connection connection, long oldest, Checkpoint checkpoint)
            throws SQLException {
        Sql.execute(connection, "PRAGMA busy_timeout = " + PAUSE.toMillis());
        try {
            delete(connection, oldest, checkpoint);
        } catch (SQLException failure) {
            if (!SqliteErrors.isBusy(failure)) {
                throw failure;
            }
        } finally {
            Sql.execute(connection, "PRAGMA busy_timeout = " + SqliteFile.BUSY_TIMEOUT_MILLIS);
        }
    }

    private static void delete(Connection connection, long oldest, Checkpoint checkpoint) throws SQLException {
        // A source that lacks the checkpoint was restored, and its changes were never drained.
        for (long done = oldest;
                done < checkpoint.id() && checkpoint.existsIn(connection);
                done += ROWS_IN_TRANSACTION) {
            if (done > oldest) {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            long end = Math.min(done + ROWS_IN_TRANSACTION, checkpoint.id());
            SqliteFile.transact(connection, "BEGIN IMMEDIATE", open -> {
                Sql.update(open, "DELETE FROM rowcast_conflict");
                return Sql.update(open, "DELETE FROM rowcast_change WHERE id < ?", end);
            });
        }
    }
}
