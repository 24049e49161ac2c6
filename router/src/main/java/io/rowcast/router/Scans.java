package io.rowcast.router;

import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import java.util.function.Consumer;

/** Reads whole rows. */
final class Scans {
    private Scans() {}

    static void forEach(RowReader source, Table table, Consumer<Row> receiver) {
        try (RowReader.Scan scan = source.scan(table, table.columns())) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                receiver.accept(row);
            }
        }
    }
}
