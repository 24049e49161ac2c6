package io.rowcast.database.mariadb;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds the writes that new triggers have missed. Making a trigger waits for the table's writers, but on MariaDB not for a
 * prepared XA transaction whose session has gone. The server's list of those names no table, so when one lingers, the table
 * is searched for locked rows. The search keeps no lock, since it matches no row and waits for none.
 */
final class PreparedWrites {
    /** Most are committed sooner, and then the table need not be read. */
    private static final Duration USUAL_STAY = Duration.ofMillis(200);

    private static final int SEARCHES = 5;
    private static final int STATEMENT_TIMED_OUT = 1969;

    private PreparedWrites() {}

    /** Call it once the triggers are made. */
    static void requireNone(Server server, TableName table) throws SQLException {
        Set<String> prepared = server.isMariadb() ? server.call(PreparedWrites::list) : Set.of();
        if (prepared.isEmpty()) {
            return;
        }
        LockSupport.parkNanos(USUAL_STAY.toNanos());
        Connection connection = server.connect();
        try {
            if (anyRemains(connection, prepared)
                    && staysLocked(connection, table)
                    && anyRemains(connection, prepared)) {
                throw RowcastException.stopped(
                        server.subject() + ": a prepared XA transaction may have written to table " + table
                                + " before it had Rowcast's triggers",
                        "commit it or roll it back; XA RECOVER lists it");
            }
        } finally {
            server.discard(connection);
        }
    }

    private static Set<String> list(Connection connection) throws SQLException {
        return new HashSet<>(Server.list(connection, "XA RECOVER FORMAT = 'SQL'", row -> row.getString("data")));
    }

    private static boolean anyRemains(Connection connection, Set<String> prepared) throws SQLException {
        return list(connection).stream().anyMatch(prepared::contains);
    }

    /** The application's own locks come and go. */
    private static boolean staysLocked(Connection connection, TableName table) throws SQLException {
        for (int search = 0; search < SEARCHES; search++) {
            if (!mayHaveLockedRow(connection, table)) {
                return false;
            }
            LockSupport.parkNanos(USUAL_STAY.toNanos());
        }
        return true;
    }

    /** DDL on the table waits for the search, so it has a time limit. */
    private static boolean mayHaveLockedRow(Connection connection, TableName table) throws SQLException {
        try {
            Sql.execute(
                    connection,
                    "SET STATEMENT max_statement_time = 5 FOR SELECT 1 FROM " + Sql.quote(table.name())
                            + " USE INDEX () WHERE rand() < 0 LOCK IN SHARE MODE NOWAIT");
            return false;
        } catch (SQLException failure) {
            if (failure.getErrorCode() != MariaErrors.LOCK_TIMED_OUT && failure.getErrorCode() != STATEMENT_TIMED_OUT) {
                throw failure;
            }
            return true;
        }
    }
}
