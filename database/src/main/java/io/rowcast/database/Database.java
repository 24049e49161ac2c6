package io.rowcast.database;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;

/** One link to a SQL database. Rowcast's own objects there have names that begin with {@code rowcast_}. */
public interface Database extends SourceLink, TargetLink {
    CaptureMethod triggers();

    /**
     * Moves each sequence, identity and auto-increment that feeds a number into a column of these tables past the column's
     * values and those that were {@code given} elsewhere, and never back.
     *
     * @return a sentence for each that it moved
     */
    List<String> advanceCounters(List<Table> tables, Counter.Given given);

    /** By column, the last value that the table's counters have given, as far as this engine can tell. */
    default Map<String, BigInteger> lastCounted(Table table) {
        return Map.of();
    }

    /** The sequences that no column owns or names, from which an application may draw its ids itself. */
    default List<TableName> freeSequences() {
        return List.of();
    }

    @Override
    TargetSession openTarget();
}
