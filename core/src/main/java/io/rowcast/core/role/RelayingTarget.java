package io.rowcast.core.role;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;

/**
 * A target that passes batches on to others and keeps no rows, so it cannot be compared. Each of its loads takes all the
 * stream's tables: first the changes that the cut has overtaken, and then the cut's rows.
 */
public interface RelayingTarget extends BatchTarget {
    /** The changes so far may not lead to the next load's rows, so the others are to be reconciled with those. */
    void replaceByNextLoad();

    /** Comes between a load's changes and its rows. */
    void beginRows();

    static RowcastException incomparable(StreamId stream) {
        return RowcastException.setup(
                "link " + stream.target() + " takes batches for workers, and has no rows to compare",
                "compare with a worker's target by a pipe with `capture: none`; or run a whole `rowcast resync`, which publishes a cut that every worker reconciles with");
    }
}
