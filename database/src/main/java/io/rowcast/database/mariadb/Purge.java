package io.rowcast.database.mariadb;

import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/**
 * Deletes drained rows from the change table, and locks neither a row nor a gap that the application may be using.
 *
 * <p>A delete of a range also locks the row after it, and the gaps on the way. So it is used only where every id is present,
 * which leaves no gap, and it stops short of the last row.
 */
final class Purge {
    private static final int ROWS_IN_TRANSACTION = 5000;
    private static final int SHORTEST_RANGE = 16;

    private final Connection connection;
    private final PreparedStatement single;
    private long uncommitted;

    private Purge(Connection connection, PreparedStatement single) {
        this.connection = connection;
        this.single = single;
    }

    /** The ranges are a {@link Checkpoint}'s. It leaves the last transaction open. */
    static void delete(Connection connection, List<Long> ranges) throws SQLException {
        try (PreparedStatement single = connection.prepareStatement("DELETE FROM rowcast_change WHERE id = ?")) {
            Purge purge = new Purge(connection, single);
            for (int i = 0; i < ranges.size(); i += 2) {
                for (long first = ranges.get(i); first <= ranges.get(i + 1); first += ROWS_IN_TRANSACTION) {
                    purge.delete(first, Math.min(first + ROWS_IN_TRANSACTION - 1, ranges.get(i + 1)));
                }
            }
            single.executeBatch();
        }
    }

    private void delete(long first, long last) throws SQLException {
        long ids = last - first + 1;
        long present = ids < SHORTEST_RANGE ? -1 : count(first, last);
        if (present == 0) {
            return;
        }
        if (present == ids) {
            Sql.update(
                    connection,
                    "DELETE rowcast_change FROM rowcast_change FORCE INDEX (PRIMARY) WHERE id >= ? AND id < ?",
                    first,
                    last);
        }
        for (long id = present == ids ? last : first; id <= last; id++) {
            single.setLong(1, id);
            single.addBatch();
        }
        uncommitted += ids;
        if (uncommitted >= ROWS_IN_TRANSACTION) {
            single.executeBatch();
            connection.commit();
            uncommitted = 0;
        }
    }

    private long count(long first, long last) throws SQLException {
        return Sql.one(
                connection,
                "SELECT count(*) FROM rowcast_change WHERE id BETWEEN ? AND ?",
                row -> row.getLong(1),
                first,
                last);
    }
}
