package io.rowcast.database.postgresql;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Takes locks on the application's tables so that a deadlock never costs it a transaction.
 *
 * <p>The server ends whichever waiter finds the cycle, and each looks once, {@code deadlock_timeout} after it began to
 * wait. So a short limit on each lock is not enough: a transaction that began to wait for Rowcast's first lock looks
 * before Rowcast gives up on its second. Where Rowcast needs several, it has half that time for them all together.
 */
final class TableLocks {
    private static final String CANCELLED = "57014";

    /** Even locks that are free take some time. */
    private static final long SHORTEST_MILLIS = 100;

    private TableLocks() {}

    /** Locks one table, and its partitions unless {@code table} begins with ONLY. The mode must be the strongest that the transaction will need. */
    static void ofOne(Connection connection, String table, String mode) throws SQLException {
        if (table.startsWith("ONLY ")) {
            Sql.execute(connection, statement(table, mode));
        } else {
            // Autovacuum gives way only to a longer wait, and this mode holds up no writer meanwhile.
            Sql.execute(connection, statement(table, "SHARE UPDATE EXCLUSIVE"));
            together(connection, table, mode);
        }
    }

    /** Takes no snapshot, so it can open a repeatable read. */
    static void toRead(Server server, Connection connection, List<String> tables) throws SQLException {
        try {
            together(connection, String.join(", ", tables), "ACCESS SHARE");
        } catch (SQLException failure) {
            if (gaveUp(failure)) {
                throw new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "link " + server.link() + ": a table cannot be read while another transaction holds its lock",
                        "end the transaction that holds the lock; pg_stat_activity shows it");
            }
            throw failure;
        }
    }

    static void together(Connection connection, String tables, String mode) throws SQLException {
        Sql.execute(
                connection,
                "SET LOCAL statement_timeout = %s; %s; SET LOCAL statement_timeout = 0"
                        .formatted(patienceMillis(connection), statement(tables, mode)));
    }

    /** SHOW takes no snapshot, as a query of pg_settings would. */
    static long patienceMillis(Connection connection) throws SQLException {
        String shown = Sql.one(connection, "SHOW deadlock_timeout", row -> row.getString(1));
        long millis = shown.endsWith("ms") ? Long.parseLong(shown.replace("ms", "")) : 1000;
        return Math.max(SHORTEST_MILLIS, Math.min(millis, 1000) / 2);
    }

    static boolean gaveUp(SQLException failure) {
        return PostgresErrors.LOCK_TIMED_OUT.equals(failure.getSQLState()) || CANCELLED.equals(failure.getSQLState());
    }

    private static String statement(String tables, String mode) {
        return "LOCK TABLE " + tables + " IN " + mode + " MODE";
    }
}
