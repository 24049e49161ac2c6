package io.rowcast.database.sqlite;

import io.rowcast.core.Change;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Notices rows of one table that came or went unrecorded. A unique index or a trigger that is made and dropped between two
 * drains can hide them, and leaves no trace but a higher schema version.
 *
 * <p>The mark holds the table's number of rows, which the changes keep up. The table is counted again only when it has changes
 * and the schema is not the one of its last count.
 */
final class Census {
    private final TableName table;
    private final Optional<Count> before;
    private boolean changed;
    private long gained;

    /** How many rows a table should have, and the schema's version when that was last proved. */
    record Count(long rows, long schemaVersion) {}

    Census(TableName table, Optional<Count> before) {
        this.table = table;
        this.before = before;
    }

    void tally(Change change) {
        changed = true;
        if (change instanceof Change.Insert) {
            gained++;
        } else if (change instanceof Change.Delete) {
            gained--;
        }
    }

    /** As of the snapshot, all of whose changes have been tallied. */
    Count take(Connection snapshot, long schemaVersion) throws SQLException {
        if (before.isPresent() && (!changed || before.get().schemaVersion() == schemaVersion)) {
            return new Count(before.get().rows() + gained, before.get().schemaVersion());
        }
        // An index may have a collation that only the application knows.
        String count = "SELECT count(*) FROM " + Sql.quote(table.name()) + " NOT INDEXED";
        return new Count(Sql.one(snapshot, count, row -> row.getLong(1)), schemaVersion);
    }

    /** Why the changes cannot be all, if they do not lead to this count. */
    Optional<String> discrepancy(Count now) {
        return before.map(count -> count.rows() + gained)
                .filter(expected -> expected != now.rows())
                .map(expected -> "table " + table + " has " + Words.count(now.rows(), "row")
                        + " where its recorded changes leave " + Words.count(expected, "row")
                        + ", as after a unique index or a trigger that has come and gone");
    }
}
