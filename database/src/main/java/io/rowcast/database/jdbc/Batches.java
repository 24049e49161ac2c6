package io.rowcast.database.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs statements in order, with neighbours that have the same SQL in one JDBC batch. */
final class Batches implements AutoCloseable {
    private static final int MOST_ROWS = 1000;
    private static final int MOST_BYTES = 4 << 20;

    private final Connection connection;
    private final Consumer<int[]> counts;
    private @Nullable PreparedStatement statement;
    private String sql = "";
    private int rows;
    private long bytes;

    /** {@code counts} hears how many rows each statement found. */
    Batches(Connection connection, Consumer<int[]> counts) {
        this.connection = connection;
        this.counts = counts;
    }

    void add(Clause clause, int weight) throws SQLException {
        if (statement == null || !clause.sql().equals(sql)) {
            flush();
            close();
            sql = clause.sql();
            statement = connection.prepareStatement(sql);
        }
        clause.bind(statement);
        statement.addBatch();
        bytes += weight;
        if (++rows == MOST_ROWS || bytes > MOST_BYTES) {
            flush();
        }
    }

    void flush() throws SQLException {
        if (statement != null && rows > 0) {
            rows = 0;
            bytes = 0;
            counts.accept(statement.executeBatch());
        }
    }

    @Override
    public void close() throws SQLException {
        if (statement != null) {
            statement.close();
        }
    }
}
