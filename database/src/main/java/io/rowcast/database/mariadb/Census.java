package io.rowcast.database.mariadb;

import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Notices rows that came or went with no trigger firing, as by TRUNCATE, which leaves no trace that an ordinary user can
 * read.
 *
 * <p>The mark holds the table's number of rows, and the changes say what that should have become. To count them at each
 * drain would cost too much, and is needless: a table that was truncated holds at most the rows inserted since. So
 * counting stops at one more than the drain's inserts. If it gets that far there was no TRUNCATE, and otherwise it is
 * exact. The whole table is counted only at first, and when its layout has changed.
 */
final class Census {
    private long inserts;
    private long deletes;

    /**
     * A table's size.
     *
     * @param layout see {@link Standing#layout}
     * @param uniqueValues see {@link UniqueValues}
     */
    record Count(long rows, String layout, @Nullable Long uniqueValues) {}

    void tally(char kind) {
        inserts += kind == 'I' ? 1 : 0;
        deletes += kind == 'D' ? 1 : 0;
    }

    /** How many more rows the changes leave than they found. */
    long net() {
        return inserts - deletes;
    }

    /** Whether the drain's own inserts could be all of so many rows. */
    boolean couldHaveInserted(long rows) {
        return rows <= inserts;
    }

    /** The table's number of rows, taking the changes' word for it unless it may have been truncated. */
    long count(Connection snapshot, TableName table, long before) throws SQLException {
        String sql = "SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %s) few".formatted(Server.sql(table), inserts + 1);
        long found = Server.list(snapshot, sql, row -> row.getLong(1)).get(0);
        return couldHaveInserted(found) ? found : Math.max(found, before + net());
    }
}
