package io.rowcast.core.role;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The role of a link that reads rows. One scan is open at a time. */
public interface RowReader extends AutoCloseable {
    /** Roughly how many rows a scan would give, found without one where the engine can. */
    long estimateRows(Table table);

    /** These columns of the table's own rows, in no stated order and in bounded memory. */
    Scan scan(Table table, List<Column> columns);

    @Override
    void close();

    /** Rows as they are read. Closing it before the end may leave the reader unusable. */
    interface Scan extends AutoCloseable {
        /** The next row, or null after the last. */
        @Nullable
        Row next();

        @Override
        void close();
    }
}
