package io.rowcast.database.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Row;
import io.rowcast.core.role.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a SELECT, as they are fetched. */
final class TableScan implements RowReader.Scan {
    private static final int FETCH_SIZE = 1000;

    private final JdbcErrors errors;
    private final List<Cell> cells;
    private final PreparedStatement statement;
    private final ResultSet rows;

    /** {@code from} is a table's name as SQL, and any condition. */
    TableScan(Connection connection, JdbcErrors errors, List<Cell> cells, Clause from) throws SQLException {
        this.errors = errors;
        this.cells = cells;
        String columns = cells.isEmpty() ? "1" : cells.stream().map(Cell::sql).collect(joining(", "));
        statement = connection.prepareStatement("SELECT " + columns + " FROM " + from.sql());
        try {
            statement.setFetchSize(FETCH_SIZE);
            from.bind(statement);
            rows = statement.executeQuery();
        } catch (SQLException failure) {
            statement.close();
            throw failure;
        }
    }

    @Override
    public @Nullable Row next() {
        try {
            return rows.next() ? Cell.row(cells, rows) : null;
        } catch (SQLException failure) {
            throw errors.translate(failure);
        }
    }

    @Override
    public void close() {
        errors.run(statement::close);
    }
}
