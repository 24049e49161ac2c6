package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.BorrowedScan;
import java.sql.Connection;
import java.util.List;

/** Reads tables as they are, each scan on a connection of its own. */
record PlainReader(Server server) implements RowReader {
    @Override
    public long estimateRows(Table table) {
        return server.call(connection -> TableScan.estimate(connection, table));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        Connection connection = server.connect();
        Runnable hangUp = () -> server.discard(connection);
        return BorrowedScan.open(
                () -> new TableScan(connection, server.errors(), table.name(), columns, "TRUE", hangUp), hangUp);
    }

    @Override
    public void close() {}
}
