package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.database.RefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;

/** A target's connection and its transaction, which takes the file's one write lock only at the first write. */
final class TargetTransaction implements AutoCloseable {

    private final SqliteFile file;
    private final Set<TableName> written = new LinkedHashSet<>();
    private @Nullable Connection connection;
    private @Nullable Object identity;
    private @Nullable Catalog catalog;
    private long catalogVersion;
    private boolean writing;
    private boolean deferring;

    /** SQLite ended the transaction by itself, so a further write would commit alone. */
    private boolean lost;

    TargetTransaction(SqliteFile file) {
        this.file = file;
    }

    Connection forReading() throws SQLException {
        if (connection == null) {
            identity = file.identity();
            connection = file.connect();
            driverCommits(connection, false);
        } else if (!writing && !Objects.equals(identity, file.identity())) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    file + ": the file was deleted or replaced while in use",
                    "stop Rowcast before moving the file");
        }
        return connection;
    }

    /** Stops the driver from trying a commit of its own after each statement, without making it begin anything. */
    private static void driverCommits(Connection connection, boolean commits) throws SQLException {
        connection.unwrap(SQLiteConnection.class).getConnectionConfig().setAutoCommit(commits);
    }

    Connection forWriting() throws SQLException {
        if (lost) {
            throw new IllegalStateException("the transaction has ended, and must be rolled back");
        }
        if (!writing) {
            file.awaitWriteTurn();
            try {
                begin();
            } finally {
                if (!writing) {
                    file.writeTurn().release();
                }
            }
        }
        return forReading();
    }

    private void begin() throws SQLException {
        if (connection == null && !file.exists()) {
            file.create();
        }
        Connection open = forReading();
        file.useWriteAheadLog(open);
        Sql.execute(open, "BEGIN IMMEDIATE");
        writing = true;
        if (deferring) {
            defer(true);
        }
    }

    /** It is read again only when the schema has changed, since a load asks once for each table. */
    Catalog catalog() throws SQLException {
        Connection open = forReading();
        long version = SchemaEntries.version(open);
        if (catalog == null || version != catalogVersion) {
            catalog = new Catalog(open);
            catalogVersion = version;
        }
        return catalog;
    }

    void wrote(TableName table) {
        written.add(table);
    }

    void defer(boolean defer) throws SQLException {
        if (writing && (defer || deferring)) {
            if (!defer && !written.isEmpty()) {
                // SQLite forgets the violations that it has counted when the pragma is turned off.
                requireNoOrphans(written);
            }
            Sql.execute(forReading(), "PRAGMA defer_foreign_keys = " + defer);
        }
        deferring = defer;
    }

    Optional<RefusedException> findOrphan() throws SQLException {
        return written.isEmpty() ? Optional.empty() : Orphans.find(forReading(), catalog(), written);
    }

    void requireNoOrphans(Collection<TableName> tables) throws SQLException {
        Optional<RefusedException> orphan = Orphans.find(forReading(), catalog(), tables);
        if (orphan.isPresent()) {
            throw orphan.get();
        }
    }

    Optional<RefusedException> attempt(Runnable work) throws SQLException {
        Connection open = forWriting();
        Sql.execute(open, "SAVEPOINT attempt");
        Optional<RefusedException> refusal = Optional.empty();
        try {
            work.run();
        } catch (RefusedException refused) {
            undoAttempt(open, refused);
            refusal = Optional.of(refused);
        }
        Sql.execute(open, "RELEASE attempt");
        return refusal;
    }

    private void undoAttempt(Connection open, RefusedException refused) {
        catalog = null;
        try {
            Sql.execute(open, "ROLLBACK TO attempt");
        } catch (SQLException savepointGone) {
            lost = true;
            throw RowcastException.stopped(
                    file + ": a trigger rolled the whole transaction back: " + refused.getMessage(),
                    "change the trigger, or make it use RAISE(ABORT) so that Rowcast can name the row");
        }
    }

    void commit() throws SQLException {
        if (writing) {
            try {
                Sql.execute(forWriting(), "COMMIT");
            } catch (SQLException failure) {
                if (file.errors().ofWrite(failure) instanceof RefusedException) {
                    requireNoOrphans(written);
                }
                throw failure;
            }
        }
        end();
    }

    void rollback() {
        if (writing) {
            // An undone version may be given again, to another schema.
            catalog = null;
            SqliteFile.rollBack(requireNonNull(connection));
        }
        end();
    }

    private void end() {
        if (writing) {
            file.writeTurn().release();
        }
        writing = false;
        deferring = false;
        lost = false;
        written.clear();
    }

    @Override
    public void close() throws SQLException {
        rollback();
        try (Connection open = connection) {
            if (open != null && !open.isClosed()) {
                driverCommits(open, true);
            }
        }
    }
}
