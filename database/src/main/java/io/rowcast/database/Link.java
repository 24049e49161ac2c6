package io.rowcast.database;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * What every link has, whichever way rows flow: tables that can be read. It is safe for several threads, connects on
 * first use, and reports every failure as a {@link RowcastException}.
 */
public interface Link extends AutoCloseable {
    /** The name that {@link Table#engine} holds. */
    String engine();

    /** The link's own schema, which {@link TableName} leaves empty. */
    String schema();

    /** The user's tables in every schema: neither views, partitions nor Rowcast's own. */
    List<TableName> tableNames();

    /** Fails unless it answers. */
    default void reach() {
        List<TableName> unused = tableNames();
    }

    /** The definitions of those of these tables that exist. A view is given as a table with no key and nullable columns. */
    Map<TableName, Table> describe(Collection<TableName> names);

    /**
     * Takes a snapshot of these tables or views on a connection of its own, with no privilege but to read. It may pass to
     * another thread. It gives way to DDL that waits for it, and then fails as transient.
     */
    Snapshot openSnapshot(List<Table> toRead);

    @Override
    void close();
}
