package io.rowcast.store;

import io.rowcast.core.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The rows of one two-way table that a transaction has merged, until the drain that sees it. */
public final class PendingRows {
    static final List<String> SCHEMA = List.of("""
            CREATE TABLE pending (
                id INTEGER PRIMARY KEY, shadow INTEGER NOT NULL, key BLOB NOT NULL, version TEXT NOT NULL, row BLOB NOT NULL,
                via TEXT NOT NULL, asker TEXT NOT NULL, found BLOB, latest BLOB, millis INTEGER,
                UNIQUE (shadow, key))""", "CREATE INDEX pending_order ON pending (shadow)");

    private static final String COLUMNS = "key, version, row, via, asker, found, latest, millis";

    private final SqliteFile file;
    private final long shadow;

    /**
     * One row.
     *
     * @param entry what the transaction makes of it; an asker is to be sent that state
     * @param found what the table held before; null if nothing
     * @param millis when it last changed, if the drain has seen it change
     * @param latest what that change left; null if nothing
     */
    public record Pending(
            VersionedRows.Entry entry,
            @Nullable Row found,
            OptionalLong millis,
            @Nullable Row latest) {}

    PendingRows(SqliteFile file, long shadow) {
        this.file = file;
        this.shadow = shadow;
    }

    public Optional<Pending> get(Row key) {
        return file.query(
                "SELECT " + COLUMNS + " FROM pending WHERE shadow = ? AND key = ?",
                rows -> rows.next() ? Optional.of(pending(rows)) : Optional.<Pending>empty(),
                shadow,
                key.line());
    }

    /** A key keeps its first place in the order. */
    public void put(VersionedRows.Entry entry, @Nullable Row found) {
        file.update(
                """
                INSERT INTO pending VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL, NULL)
                ON CONFLICT DO UPDATE SET version = ?3, row = ?4, via = ?5, asker = ?6""",
                shadow,
                entry.key().line(),
                entry.version(),
                entry.row().line(),
                entry.via(),
                entry.asker(),
                found == null ? null : found.line());
    }

    /** Notes a change of the key, and tells whether it is pending. */
    public boolean changed(Row key, @Nullable Row latest, long millis) {
        return file.update(
                        "UPDATE pending SET latest = ?, millis = ? WHERE shadow = ? AND key = ?",
                        latest == null ? null : latest.line(),
                        millis,
                        shadow,
                        key.line())
                > 0;
    }

    /** Undoes what a drain that was never sealed has noted. */
    public void forgetChanges() {
        file.update("UPDATE pending SET latest = NULL, millis = NULL WHERE shadow = ? AND millis IS NOT NULL", shadow);
    }

    public void allDeleted(long millis) {
        file.update("UPDATE pending SET latest = NULL, millis = ? WHERE shadow = ?", millis, shadow);
    }

    public Iterable<List<Pending>> all() {
        return new Pages<>(
                file, "pending", COLUMNS, "shadow", "shadow = ?1", PendingRows::pending, shadow, shadow - 1, shadow);
    }

    private static Pending pending(ResultSet rows) throws SQLException {
        return new Pending(
                VersionedRows.entry(rows),
                row(rows, "found"),
                rows.getObject("millis") == null ? OptionalLong.empty() : OptionalLong.of(rows.getLong("millis")),
                row(rows, "latest"));
    }

    private static @Nullable Row row(ResultSet rows, String column) throws SQLException {
        byte[] line = rows.getBytes(column);
        return line == null ? null : Row.ofLine(line);
    }
}
