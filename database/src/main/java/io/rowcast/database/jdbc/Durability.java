package io.rowcast.database.jdbc;

import io.rowcast.core.Problem;
import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** H2 and HSQLDB acknowledge a commit some time before they write it. An administrator can make H2 write at once. */
final class Durability {
    private Durability() {}

    /** Whether {@link #force} is needed and allowed on this connection. */
    static boolean canForce(Connection connection, Dialect dialect) throws SQLException {
        return isOnDisk(connection, dialect)
                && Sql.test(
                        connection,
                        "SELECT IS_ADMIN FROM INFORMATION_SCHEMA.USERS WHERE UPPER(USER_NAME) = UPPER(CURRENT_USER)");
    }

    static void force(Connection connection) throws SQLException {
        Sql.execute(connection, "CHECKPOINT SYNC");
    }

    static Optional<Problem> check(String link, Connection connection, Dialect dialect) throws SQLException {
        if (dialect.product() == Dialect.Product.HSQLDB && hsqldbDelays(connection)) {
            return Optional.of(new Problem(
                    "link " + link + ": HSQLDB delays writing commits, so a crash would lose some",
                    "have an administrator run SET FILES WRITE DELAY FALSE"));
        }
        boolean safe = !isOnDisk(connection, dialect) || canForce(connection, dialect) || Sql.test(connection, """
                SELECT count(*) = 0 FROM INFORMATION_SCHEMA.SETTINGS
                WHERE SETTING_NAME = 'WRITE_DELAY' AND SETTING_VALUE <> '0'""");
        return safe
                ? Optional.empty()
                : Optional.of(new Problem(
                        "link " + link + ": H2 delays writing commits, so a crash would lose some",
                        "connect as an administrator, or have one run SET WRITE_DELAY 0 whenever the database opens"));
    }

    private static boolean hsqldbDelays(Connection connection) throws SQLException {
        return Sql.test(connection, """
                SELECT count(*) > 0 FROM INFORMATION_SCHEMA.SYSTEM_PROPERTIES, INFORMATION_SCHEMA.SYSTEM_SESSIONINFO
                WHERE PROPERTY_NAME = 'hsqldb.write_delay' AND PROPERTY_VALUE = 'true'
                AND "KEY" = 'DATABASE' AND "VALUE" NOT LIKE 'mem:%'""");
    }

    private static boolean isOnDisk(Connection connection, Dialect dialect) throws SQLException {
        return dialect.product() == Dialect.Product.H2 && Sql.test(connection, "SELECT DATABASE_PATH() IS NOT NULL");
    }
}
