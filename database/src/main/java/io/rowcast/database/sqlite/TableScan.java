package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's rows, read as SQLite steps through them. */
final class TableScan implements RowReader.Scan {
    private final SqliteErrors errors;
    private final PreparedStatement statement;
    private final ResultSet rows;
    private final int width;
    private final RowBuilder builder = new RowBuilder();

    TableScan(Connection connection, SqliteErrors errors, Table table, List<Column> columns) throws SQLException {
        List<String> names = columns.stream().map(Column::name).toList();
        this.errors = errors;
        this.width = names.size();
        this.statement = connection.prepareStatement(query(table, names));
        this.rows = statement.executeQuery();
    }

    static String query(Table table, List<String> columns) {
        return "SELECT " + (columns.isEmpty() ? "1" : Clauses.columns(Clauses.ROW, columns)) + " FROM "
                + Clauses.aliased(table.name().name());
    }

    /** SQLite keeps no estimate, but counts from the pages of an index without decoding a row. */
    static long count(Connection connection, Table table) throws SQLException {
        return Sql.one(
                connection, "SELECT count(*) FROM " + Sql.quote(table.name().name()), row -> row.getLong(1));
    }

    @Override
    public @Nullable Row next() {
        try {
            return rows.next() ? Cells.row(rows, 1, width, builder) : null;
        } catch (SQLException failure) {
            throw errors.translate(failure);
        }
    }

    @Override
    public void close() {
        errors.run(statement::close);
    }
}
