package io.rowcast.testkit;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;

/** One connection of an application, through the database's own driver. Transactions are begun and ended in SQL. */
public final class Session implements AutoCloseable {
    private final Connection connection;
    private final UnaryOperator<String> dialect;

    /** A statement that the database refused. */
    public static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refused(String sql, SQLException cause) {
            super(
                    (String.valueOf(cause.getSQLState()).startsWith("23") ? "constraint: " : "") + cause.getMessage()
                            + "\nin: " + sql,
                    cause);
        }
    }

    Session(Callable<Connection> connect) {
        this(connect, UnaryOperator.identity());
    }

    /** {@code dialect} respells the statements that the engine does not take as the cases write them. */
    Session(Callable<Connection> connect, UnaryOperator<String> dialect) {
        this.dialect = dialect;
        try {
            connection = connect.call();
        } catch (Exception failure) {
            throw new IllegalStateException("cannot connect", failure);
        }
    }

    public Connection connection() {
        return connection;
    }

    public void execute(String... statements) {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(dialect.apply(sql));
            } catch (SQLException failure) {
                throw new Refused(sql, failure);
            }
        }
    }

    public void transaction(String... statements) {
        execute("BEGIN");
        execute(statements);
        execute("COMMIT");
    }

    /** Each row as its values with {@code |} between them, and {@code <null>} for NULL. */
    public List<String> rows(String query) {
        return read(query, row -> {
            StringJoiner text = new StringJoiner("|");
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                text.add(Objects.requireNonNullElse(row.getString(column), "<null>"));
            }
            return text.toString();
        });
    }

    interface RowText {
        String of(ResultSet row) throws SQLException;
    }

    List<String> read(String query, RowText text) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<String> rows = new ArrayList<>();
            try (ResultSet row = statement.executeQuery(query)) {
                while (row.next()) {
                    rows.add(text.of(row));
                }
            }
            return rows;
        } catch (SQLException failure) {
            throw new Refused(query, failure);
        }
    }

    /** Rolls back whatever is open. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new Refused("close", failure);
        }
    }
}
