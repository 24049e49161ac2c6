package io.rowcast.store;

import io.rowcast.core.Hashing;
import io.rowcast.core.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a router remembers of the source, as of its cursor. Links and audiences are the router's own encodings, and a
 * slot is its number for a table or a lookup.
 *
 * <p>A <em>claim</em> says that a parent row or a lookup entry gives a link value to an audience. A <em>kept</em> row is
 * a dependant, with the audience that holds it. Both are counted, as a table without a key may have equal rows.
 */
public final class Shadow {
    private static final int DIGEST_BYTES = 16;
    private static final int PAGE_BYTES = 256 << 10;
    private static final byte[] NOTHING = {};

    private final SqlStore file;

    /** No mark lies below this. Without it PostgreSQL would pass over all that the transaction has taken, each time. */
    private Unsettled floor = new Unsettled(Integer.MIN_VALUE, Row.ofLine(NOTHING));

    /** Equal rows of a dependent table, and who holds them. */
    public record Kept(Row link, Row row, Row audience, long copies) {}

    /** A link value whose rows may be with the wrong audience. */
    public record Unsettled(int slot, Row link) {}

    Shadow(SqlStore file) {
        this.file = file;
    }

    /** A digest that is strong enough to stand for the row. */
    public static byte[] digest(Row row) {
        return Arrays.copyOf(Hashing.sha256().digest(row.line()), DIGEST_BYTES);
    }

    public void clear() {
        file.update("DELETE FROM claim");
        file.update("DELETE FROM kept");
    }

    public List<Row> claims(int slot, Row link) {
        return file.query(
                "SELECT audience FROM claim WHERE slot = ? AND link = ?",
                rows -> {
                    List<Row> audiences = new ArrayList<>(1);
                    while (rows.next()) {
                        audiences.add(Row.ofLine(rows.getBytes(1)));
                    }
                    return audiences;
                },
                slot,
                link.line());
    }

    public void addClaims(int slot, Row link, Row audience, long copies) {
        Object[] values = {slot, link.line(), audience.line(), copies};
        if (file.update("INSERT INTO claim VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", values) == 0) {
            file.update("UPDATE claim SET copies = copies + ?4 WHERE (slot, link, audience) = (?1, ?2, ?3)", values);
        }
    }

    /** Gives whether there were so many. */
    public boolean removeClaims(int slot, Row link, Row audience, long copies) {
        Object[] values = {slot, link.line(), audience.line(), copies};
        return file.update("DELETE FROM claim WHERE (slot, link, audience, copies) = (?, ?, ?, ?)", values) > 0
                || file.update(
                                "UPDATE claim SET copies = copies - ?4 WHERE (slot, link, audience) = (?1, ?2, ?3) AND copies > ?4",
                                values)
                        > 0;
    }

    public void clearClaims(int slot) {
        file.update("DELETE FROM claim WHERE slot = ?", slot);
    }

    public Optional<Row> audience(int slot, Row link, Row row) {
        return file.query(
                "SELECT audience FROM kept WHERE (slot, link, digest) = (?, ?, ?)",
                Shadow::firstRow,
                slot,
                link.line(),
                digest(row));
    }

    /**
     * Keeps a row, and gives its audience: that of an equal row, if one is kept already.
     *
     * @param whole whether the row can be asked for later, or only its audience
     */
    public Row keep(int slot, Row link, Row row, Row audience, boolean whole) {
        Object[] values = {slot, link.line(), digest(row), audience.line(), whole ? row.line() : NOTHING};
        if (file.update("INSERT INTO kept VALUES (?, ?, ?, ?, 1, ?) ON CONFLICT DO NOTHING", values) > 0) {
            return audience;
        }
        file.update(
                "UPDATE kept SET copies = copies + 1 WHERE (slot, link, digest) = (?, ?, ?)", Arrays.copyOf(values, 3));
        return audience(slot, link, row).orElseThrow();
    }

    /** Forgets one copy of a row, and gives its audience. Empty if it was not kept. */
    public Optional<Row> forget(int slot, Row link, Row row) {
        Object[] values = {slot, link.line(), digest(row)};
        Optional<Row> audience = file.query(
                "SELECT audience FROM kept WHERE (slot, link, digest) = (?, ?, ?)", Shadow::firstRow, values);
        if (file.update("DELETE FROM kept WHERE (slot, link, digest) = (?, ?, ?) AND copies = 1", values) == 0) {
            file.update("UPDATE kept SET copies = copies - 1 WHERE (slot, link, digest) = (?, ?, ?)", values);
        }
        return audience;
    }

    public void forgetAll(int slot) {
        file.update("DELETE FROM kept WHERE slot = ?", slot);
    }

    public void setAudience(int slot, Kept kept, Row audience) {
        file.update(
                "UPDATE kept SET audience = ? WHERE (slot, link, digest) = (?, ?, ?)",
                audience.line(),
                slot,
                kept.link().line(),
                digest(kept.row()));
    }

    /**
     * Visits the rows whose audience is another than this one, a page at a time. The visitor may write.
     *
     * @param link null for the rows of every link value
     */
    public void forEachNotWith(int slot, @Nullable Row link, Row audience, Consumer<Kept> visitor) {
        String sql = "SELECT link, line, audience, copies FROM kept WHERE slot = ?1 AND audience <> ?2 AND "
                + (link == null ? "(link, digest) > (?3, ?4)" : "link = ?3 AND digest > ?4")
                + " ORDER BY link, digest";
        byte[] fromLink = link == null ? NOTHING : link.line();
        byte[] fromDigest = NOTHING;
        while (true) {
            List<Kept> page = new ArrayList<>();
            boolean more = file.query(sql, rows -> fill(page, rows), slot, audience.line(), fromLink, fromDigest);
            page.forEach(visitor);
            if (!more) {
                return;
            }
            Kept last = page.get(page.size() - 1);
            fromLink = last.link().line();
            fromDigest = digest(last.row());
        }
    }

    private static boolean fill(List<Kept> page, ResultSet rows) throws SQLException {
        for (long size = 0; size < PAGE_BYTES; ) {
            if (!rows.next()) {
                return false;
            }
            Kept kept = new Kept(
                    Row.ofLine(rows.getBytes(1)),
                    Row.ofLine(rows.getBytes(2)),
                    Row.ofLine(rows.getBytes(3)),
                    rows.getLong(4));
            page.add(kept);
            size += (long) kept.link().weight()
                    + kept.row().weight()
                    + kept.audience().weight();
        }
        return true;
    }

    public void markUnsettled(int slot, Row link) {
        if (slot <= floor.slot()) {
            floor = new Unsettled(slot, Row.ofLine(NOTHING));
        }
        file.update("INSERT INTO unsettled VALUES (?, ?) ON CONFLICT DO NOTHING", slot, link.line());
    }

    /** Removes and gives a mark of the lowest slot. */
    public Optional<Unsettled> takeUnsettled() {
        Optional<Unsettled> first = file.query(
                "SELECT slot, link FROM unsettled WHERE (slot, link) >= (?, ?) ORDER BY slot, link LIMIT 1",
                rows -> rows.next()
                        ? Optional.of(new Unsettled(rows.getInt(1), Row.ofLine(rows.getBytes(2))))
                        : Optional.empty(),
                floor.slot(),
                floor.link().line());
        floor = first.orElse(floor);
        first.ifPresent(mark -> file.update(
                "DELETE FROM unsettled WHERE slot = ? AND link = ?",
                mark.slot(),
                mark.link().line()));
        return first;
    }

    private static Optional<Row> firstRow(ResultSet rows) throws SQLException {
        return rows.next() ? Optional.of(Row.ofLine(rows.getBytes(1))) : Optional.empty();
    }
}
