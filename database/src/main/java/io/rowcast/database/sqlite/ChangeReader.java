package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.sqlite.CaptureTables.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the rows of the change table into changes. */
final class ChangeReader {
    private static final int FIRST_VALUE = 5;

    private final Map<Integer, Table> tables;
    private final Consumer<ChangeLog.Recorded> receiver;
    private final Consumer<Table> doubted;
    private final RowBuilder builder = new RowBuilder();
    private final List<Row> replaced = new ArrayList<>();
    private final Map<TableName, StaleImages> stale = new HashMap<>();
    private @Nullable Row before;

    /** {@code tables} are by id; the rows of any other are passed over. */
    ChangeReader(
            Map<Integer, Table> tables,
            Set<TableName> withStaleImages,
            Consumer<ChangeLog.Recorded> receiver,
            Consumer<Table> doubted) {
        tables.values().stream()
                .filter(table -> withStaleImages.contains(table.name()))
                .forEach(table -> stale.put(table.name(), new StaleImages(table)));
        this.tables = tables;
        this.receiver = receiver;
        this.doubted = doubted;
    }

    void readAfter(Connection connection, long id) throws SQLException {
        int width = tables.values().stream()
                .mapToInt(table -> table.columns().size())
                .max()
                .orElse(1);
        String sql = "SELECT table_id, kind, stamp, late, %s FROM rowcast_change WHERE id > ? ORDER BY id"
                .formatted(CaptureTables.valueColumns(width));
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setLong(1, id);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    Table table = tables.get(rows.getInt(1));
                    if (table != null) {
                        read(table, rows);
                    }
                }
            }
        }
    }

    private void read(Table table, ResultSet result) throws SQLException {
        Kind kind = Kind.of(result.getString(2));
        if (kind == Kind.QUERY) {
            doubted.accept(table);
            return;
        }
        Row row = Cells.row(result, FIRST_VALUE, table.columns().size(), builder);
        if (kind == Kind.REPLACED) {
            replaced.add(row);
        } else if (kind == Kind.BEFORE) {
            before = row;
        } else {
            Change change = switch (kind) {
                case INSERT -> insertOrReplacement(table, row);
                case UPDATE -> new Change.Update(table, requireNonNull(before), row);
                default -> new Change.Delete(table, row);
            };
            long millis = CaptureTables.epochMillis(result.getDouble(3));
            int depth = result.getInt(4) == 0 ? 1 : 0;
            for (Row gone : replaced) {
                receiver.accept(new ChangeLog.Recorded(new Change.Delete(table, gone), millis, depth, millis));
            }
            replaced.clear();
            StaleImages images = stale.get(table.name());
            receiver.accept(new ChangeLog.Recorded(
                    images == null ? change : images.corrected(change, millis), millis, depth, millis));
        }
    }

    /** Replacing the row with the same key is an update, so that a target with cascades keeps its children. */
    private Change insertOrReplacement(Table table, Row after) {
        for (int i = 0; i < replaced.size(); i++) {
            int[] key = table.positions(table.key());
            if (key.length > 0 && replaced.get(i).sameAt(key, after)) {
                return new Change.Update(table, replaced.remove(i), after);
            }
        }
        return new Change.Insert(table, after);
    }
}
