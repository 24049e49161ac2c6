package io.rowcast.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.database.RefusedException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Notices a TRUNCATE, which fires no trigger and leaves no trace that an ordinary user can read. One row of each table
 * is remembered by its identity. If it is gone, or is inserted again, with no change to account for that, the table
 * was emptied.
 */
final class Witness {
    private static final int LONGEST_BYTES = 4096;

    private final Table table;
    private final int[] identity;
    private final List<Codec> codecs;
    private @Nullable Row row;
    private boolean contradicted;

    Witness(Table table, @Nullable String remembered) {
        this.table = table;
        List<String> names = table.key().isEmpty()
                ? table.columns().stream()
                        .filter(column -> column.origin() != Column.Origin.COMPUTED)
                        .map(Column::name)
                        .toList()
                : table.key();
        this.identity = table.positions(names);
        this.codecs = Codec.of(names.stream().map(table::column).toList());
        this.row = remembered == null ? null : Row.ofLine(remembered.getBytes(UTF_8));
    }

    void see(Change change) {
        if (change instanceof Change.Insert insert) {
            Row inserted = insert.after().project(identity);
            contradicted |= !table.key().isEmpty() && inserted.equals(row);
            adopt(inserted);
        } else if (change instanceof Change.Update update) {
            release(update.before());
            adopt(update.after().project(identity));
        } else if (change instanceof Change.Delete delete) {
            release(delete.before());
        }
    }

    private void release(Row before) {
        if (before.project(identity).equals(row)) {
            row = null;
        }
    }

    private void adopt(Row candidate) {
        if (row == null && candidate.line().length <= LONGEST_BYTES) {
            row = candidate;
        }
    }

    /** Whether the snapshot agrees with the changes seen. It finds a new witness if there is none. */
    boolean agrees(Connection snapshot) throws SQLException {
        String from = " FROM " + Server.sql(table.name()) + " t";
        if (row == null) {
            Server.list(
                            snapshot,
                            "SELECT " + Codec.selection(codecs, "t") + from + " LIMIT 1",
                            found -> Codec.read(codecs, found, 1, new RowBuilder()))
                    .forEach(this::adopt);
            return !contradicted;
        }
        return !contradicted && (isFound(snapshot, from, row) || isAnywhere(snapshot, from, row));
    }

    private boolean isFound(Connection snapshot, String from, Row wanted) throws SQLException {
        Fields fields = wanted.fields();
        try {
            String condition = IntStream.range(0, codecs.size())
                    .mapToObj(i -> codecs.get(i).holds("t", codecs.get(i).literal(fields.text(i))))
                    .collect(joining(" AND "));
            return !Server.list(snapshot, "SELECT 1" + from + " WHERE " + condition + " LIMIT 1", found -> true)
                    .isEmpty();
        } catch (RefusedException hasNoLiteral) {
            return false;
        }
    }

    /** A lax application can store values that no literal finds, such as the 30th of February. */
    private boolean isAnywhere(Connection snapshot, String from, Row wanted) throws SQLException {
        RowBuilder builder = new RowBuilder();
        try (ResultSet rows = TableScan.stream(snapshot, "SELECT " + Codec.selection(codecs, "t") + from)) {
            while (rows.next()) {
                if (Codec.read(codecs, rows, 1, builder).equals(wanted)) {
                    return true;
                }
            }
        }
        return false;
    }

    @Nullable
    String remembered() {
        return row == null ? null : row.toString();
    }
}
