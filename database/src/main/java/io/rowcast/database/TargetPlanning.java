package io.rowcast.database;

import io.rowcast.core.Destination;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A target's say in one plan of a stream, in the order of the steps. One with a catalog needs none. */
public interface TargetPlanning {
    TargetPlanning BY_CATALOG = new TargetPlanning() {};

    /** Fails, in words of its own, if a loaded table is no longer there. */
    default void requireLoaded(Set<TableName> loaded, Set<TableName> found) {}

    /** The definitions of the tables that are there. */
    default Map<TableName, Table> existing(Map<TableName, Table> described, List<Table> wanted) {
        return described;
    }

    /** The same for two streams' tables whose rows would mix. */
    default TableName claimed(TableName table) {
        return table;
    }

    /** Ends a plan that has no problem. */
    default void end(List<Destination> planned) {}
}
