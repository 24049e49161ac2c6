package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.BorrowedScan;
import java.sql.Connection;
import java.util.List;

/** Reads tables as they are. Each scan has a connection of its own, since one that is closed early loses it. */
record PlainReader(Server server) implements RowReader {
    @Override
    public long estimateRows(Table table) {
        return server.call(connection -> new TableScans(server, connection, server.errors()).estimateRows(table));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        Connection connection = server.connect();
        return BorrowedScan.open(
                () -> new TableScans(server, connection, server.errors()).scan(table, columns),
                () -> server.discard(connection));
    }

    @Override
    public void close() {}
}
