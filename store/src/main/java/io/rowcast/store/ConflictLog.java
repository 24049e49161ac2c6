package io.rowcast.store;

import io.rowcast.core.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The changes of two-way tables that a link did not keep. One counts only once its transaction is confirmed. */
public final class ConflictLog {
    static final List<String> SCHEMA = List.of(
            """
            CREATE TABLE conflict (
                id INTEGER PRIMARY KEY AUTOINCREMENT, link TEXT NOT NULL, pipe TEXT NOT NULL, shadow INTEGER NOT NULL,
                key BLOB NOT NULL, subject TEXT NOT NULL, outcome TEXT NOT NULL, signature TEXT NOT NULL,
                columns BLOB NOT NULL, version TEXT NOT NULL, row BLOB NOT NULL, kept_version TEXT NOT NULL,
                kept_row BLOB NOT NULL, at INTEGER NOT NULL, phase TEXT NOT NULL)""",
            "CREATE INDEX conflict_signature ON conflict (signature)",
            "CREATE INDEX conflict_phase ON conflict (link, phase)",
            "CREATE INDEX conflict_open ON conflict (shadow, key) WHERE outcome = 'OPEN'");

    private static final String COLUMNS =
            "link, pipe, shadow, key, subject, outcome, signature, columns, version, row, kept_version, kept_row, at";

    private final SqliteFile file;

    /** Why a change was not kept. */
    public enum Outcome {
        /** Another ranked higher. */
        LOST,
        /** A person must choose. */
        OPEN,
        /** Its row is not the writer's. */
        REFUSED
    }

    /**
     * One change that was not kept, beside the state that was.
     *
     * @param subject names the table and the key
     * @param signature the same wherever this change is met
     * @param columns the names of the rows' fields
     * @param keptVersion empty if the link had no such row
     */
    public record Conflict(
            String link,
            String pipe,
            long shadow,
            Row key,
            String subject,
            Outcome outcome,
            String signature,
            Row columns,
            String version,
            Row row,
            String keptVersion,
            Row keptRow,
            Instant at) {}

    /** A conflict, with the id by which a person names it. */
    public record Numbered(long id, Conflict conflict) {}

    ConflictLog(SqliteFile file) {
        this.file = file;
    }

    /** A change that two links of this node meet is noted once. Keys that differ only in case may share a signature. */
    public void add(Conflict conflict) {
        file.update(
                "INSERT INTO conflict (" + COLUMNS + ", phase) " + """
                SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, 'tentative'
                WHERE NOT EXISTS (
                    SELECT 1 FROM conflict INDEXED BY conflict_signature
                    WHERE signature = ?7
                    AND CASE WHEN link = ?1 THEN key = ?4 ELSE phase <> 'tentative' AND ?6 <> 'OPEN' END)""",
                conflict.link(),
                conflict.pipe(),
                conflict.shadow(),
                conflict.key().line(),
                conflict.subject(),
                conflict.outcome().name(),
                conflict.signature(),
                conflict.columns().line(),
                conflict.version(),
                conflict.row().line(),
                conflict.keptVersion(),
                conflict.keptRow().line(),
                conflict.at().toEpochMilli());
    }

    /** Those of one row that wait for a person. */
    public List<Numbered> open(long shadow, Row key) {
        return list("shadow = ? AND key = ? AND outcome = 'OPEN' AND phase <> 'overtaken'", shadow, key.line());
    }

    /** A later change takes its place, once the transaction is confirmed. */
    public void overtake(long id) {
        file.update("DELETE FROM conflict WHERE id = ? AND phase = 'tentative'", id);
        file.update("UPDATE conflict SET phase = 'overtaken' WHERE id = ? AND phase = 'listed'", id);
    }

    void confirm(String link) {
        file.update("DELETE FROM conflict WHERE link = ? AND phase = 'overtaken'", link);
        file.update("""
                DELETE FROM conflict WHERE link = ? AND phase = 'tentative' AND outcome <> 'OPEN' AND EXISTS (
                    SELECT 1 FROM conflict other
                    WHERE other.signature = conflict.signature AND other.phase = 'listed' AND other.link <> conflict.link)""", link);
        file.update("UPDATE conflict SET phase = 'listed' WHERE link = ? AND phase = 'tentative'", link);
    }

    void discard(String link) {
        file.update("DELETE FROM conflict WHERE link = ? AND phase = 'tentative'", link);
        file.update("UPDATE conflict SET phase = 'listed' WHERE link = ? AND phase = 'overtaken'", link);
    }

    /** How many of those that a pipe brought to a link wait for a person. */
    public long countOpen(String pipe, String link) {
        return file.query(
                "SELECT count(*) FROM conflict INDEXED BY conflict_open WHERE outcome = 'OPEN' AND pipe = ? AND link = ? AND phase IN ('listed', 'overtaken')",
                rows -> rows.next() ? rows.getLong(1) : 0L,
                pipe,
                link);
    }

    /** The first few that a person sees, from this id on. */
    public List<Numbered> listedFrom(long id) {
        return listedAfter(id - 1, false, 100);
    }

    /** Up to {@code limit} of them after this id. */
    public List<Numbered> listedAfter(long id, boolean onlyOpen, int limit) {
        return list(listed(onlyOpen) + " AND id > ? ORDER BY id LIMIT ?", id, limit);
    }

    public long countListed(boolean onlyOpen) {
        return file.one("SELECT count(*) FROM conflict WHERE " + listed(onlyOpen), row -> row.getLong(1));
    }

    private static String listed(boolean onlyOpen) {
        return "+phase IN ('listed', 'overtaken')" + (onlyOpen ? " AND outcome = 'OPEN'" : "");
    }

    /** Takes it off the list. An open one stays until its link has given the row a version that settles it. */
    public void resolve(long id) {
        file.writeDurably(connection -> {
            file.update("DELETE FROM conflict WHERE id = ? AND outcome <> 'OPEN'", id);
            return file.update("UPDATE conflict SET phase = 'resolved' WHERE id = ?", id);
        });
    }

    /** The first few open ones that a person has resolved. */
    public List<Numbered> resolved(String link) {
        return list("link = ? AND phase = 'resolved' LIMIT 1000", link);
    }

    public void remove(long id) {
        file.update("DELETE FROM conflict WHERE id = ?", id);
    }

    private List<Numbered> list(String condition, Object... parameters) {
        return file.query(
                "SELECT id, " + COLUMNS + " FROM conflict WHERE " + condition,
                rows -> {
                    List<Numbered> found = new ArrayList<>();
                    while (rows.next()) {
                        found.add(new Numbered(rows.getLong("id"), conflict(rows)));
                    }
                    return found;
                },
                parameters);
    }

    private static Conflict conflict(ResultSet rows) throws SQLException {
        return new Conflict(
                rows.getString("link"),
                rows.getString("pipe"),
                rows.getLong("shadow"),
                Row.ofLine(rows.getBytes("key")),
                rows.getString("subject"),
                Outcome.valueOf(rows.getString("outcome")),
                rows.getString("signature"),
                Row.ofLine(rows.getBytes("columns")),
                rows.getString("version"),
                Row.ofLine(rows.getBytes("row")),
                rows.getString("kept_version"),
                Row.ofLine(rows.getBytes("kept_row")),
                Instant.ofEpochMilli(rows.getLong("at")));
    }
}
