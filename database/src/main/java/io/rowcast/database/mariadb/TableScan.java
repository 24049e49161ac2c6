package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's rows, read as the server sends them. */
final class TableScan implements RowReader.Scan {
    static final int FETCHED_ROWS = 64;

    private final Sql.Errors errors;
    private final List<Codec> codecs;
    private final ResultSet result;
    private final Runnable abandon;
    private final RowBuilder builder = new RowBuilder();
    private boolean ended;

    /**
     * Starts reading the rows that meet a condition on the alias {@code t}.
     *
     * @param abandon hangs up if the scan is closed early; if it does nothing, the rest is read and dropped
     */
    TableScan(
            Connection connection,
            Sql.Errors errors,
            TableName table,
            List<Column> columns,
            String condition,
            Runnable abandon) {
        this.errors = errors;
        this.codecs = Codec.of(columns);
        this.abandon = abandon;
        String sql =
                "SELECT %s FROM %s t WHERE %s".formatted(Codec.selection(codecs, "t"), Server.sql(table), condition);
        this.result = errors.get(() -> stream(connection, sql));
    }

    /** A result that need not fit in memory. Closing it closes its statement. */
    static ResultSet stream(Connection connection, String sql) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        statement.setFetchSize(FETCHED_ROWS);
        statement.closeOnCompletion();
        return statement.executeQuery(sql);
    }

    static long estimate(Connection connection, Table table) throws SQLException {
        return Sql.one(connection, """
                SELECT coalesce(max(table_rows), 0) FROM information_schema.tables
                WHERE table_schema = database() AND table_name = ?""", row -> row.getLong(1), table.name().name());
    }

    @Override
    public @Nullable Row next() {
        try {
            ended = ended || !result.next();
            return ended ? null : Codec.read(codecs, result, 1, builder);
        } catch (SQLException failure) {
            throw errors.translate(failure);
        }
    }

    @Override
    public void close() {
        if (!ended) {
            abandon.run();
        }
        try {
            result.close();
        } catch (SQLException hungUp) {
            // The connection's next use reports it.
        }
    }
}
