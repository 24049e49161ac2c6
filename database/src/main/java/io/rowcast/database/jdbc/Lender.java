package io.rowcast.database.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** Lends a connection, and undoes whatever was written on it. */
interface Lender {
    <T> T read(Use<T> work);

    /** Work on a borrowed connection. */
    @FunctionalInterface
    interface Use<T> {
        T on(Connection connection) throws SQLException;
    }
}
