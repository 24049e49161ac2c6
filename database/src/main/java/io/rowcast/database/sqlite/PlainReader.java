package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.BorrowedScan;
import java.sql.Connection;
import java.util.List;

/** Reads a file's tables as they are, each scan on a connection of its own. */
record PlainReader(SqliteFile file) implements RowReader {
    @Override
    public long estimateRows(Table table) {
        return file.use(connection -> TableScan.count(connection, table));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        SqliteErrors errors = file.errors();
        Connection connection = errors.get(file::connect);
        return BorrowedScan.open(
                () -> errors.get(() -> new TableScan(connection, errors, table, columns)),
                () -> errors.run(connection::close));
    }

    @Override
    public void close() {}
}
