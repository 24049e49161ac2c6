package io.rowcast.database.sqlite;

import io.rowcast.core.Change;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/**
 * Notices rows of one table that came or went unrecorded. A unique index or a trigger that is made and dropped between two
 * drains can hide them, and leaves no trace but a higher schema version.
 *
 * <p>The mark holds the table's number of rows, which the changes keep up. It is held against the table when the schema is not
 * the one of the last count, and when a trigger has {@link ConflictNotes#doubt doubted} a write.
 */
final class Census {
    private final TableName table;
    private final Optional<Count> before;
    private boolean changed;
    private boolean doubted;
    private long gained;

    /** How many rows a table should have, and the schema's version when it was last counted. */
    record Count(long rows, long schemaVersion) {}

    /**
     * What a drain is for.
     *
     * @param routine whether nobody waits for it, so that a table with no changes can be counted later
     * @param scanned the tables that are loaded or compared at it, which settles what their targets lack
     */
    record Occasion(long schemaVersion, boolean routine, Set<TableName> scanned) {}

    /** The count to keep, and why the changes cannot have been all, if they do not lead to it. */
    record Outcome(Count count, Optional<String> discrepancy) {}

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

    void doubt() {
        doubted = true;
    }

    /** As of the snapshot, all of whose changes have been tallied. */
    Outcome take(Connection snapshot, Occasion occasion) throws SQLException {
        if (before.isEmpty()) {
            return new Outcome(count(snapshot, occasion), Optional.empty());
        }
        Count expected = new Count(before.get().rows() + gained, before.get().schemaVersion());
        boolean due =
                doubted || (expected.schemaVersion() != occasion.schemaVersion() && (changed || !occasion.routine()));
        Count now = due || occasion.scanned().contains(table) ? count(snapshot, occasion) : expected;
        return new Outcome(
                now, due && now.rows() != expected.rows() ? Optional.of(describe(now, expected)) : Optional.empty());
    }

    private Count count(Connection snapshot, Occasion occasion) throws SQLException {
        // An index may have a collation that only the application knows.
        String query = "SELECT count(*) FROM " + Sql.quote(table.name()) + " NOT INDEXED";
        return new Count(Sql.one(snapshot, query, row -> row.getLong(1)), occasion.schemaVersion());
    }

    private String describe(Count found, Count expected) {
        return "table " + table + " has " + Words.count(found.rows(), "row") + " where its recorded changes leave "
                + Words.count(expected.rows(), "row") + ", so REPLACE or another write has got past its triggers";
    }
}
