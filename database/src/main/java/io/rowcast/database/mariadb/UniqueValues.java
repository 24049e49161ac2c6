package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Notices an update that IGNORE skipped and a trigger took for made.
 *
 * <p>Without a key, a trigger cannot tell when the row's unique value was NULL and another row is exactly what it was to
 * become: the table then looks as if one of two equal rows had changed. To look beforehand would take gap locks, and
 * deadlock ordinary updates. But the table then has fewer unique values than its changes say. So the mark keeps their number,
 * and they are counted again after an update that adds one.
 */
final class UniqueValues {
    private final List<List<String>> uniques;
    private final List<int[]> positions;
    private @Nullable Long expected;
    private boolean inDoubt;

    /** {@code before} is null if it is not known for the table's present unique keys. */
    UniqueValues(Table table, Table described, @Nullable Long before) {
        this.uniques = table.key().isEmpty() ? Cascades.uniqueKeys(described).toList() : List.of();
        this.positions = uniques.stream().map(table::positions).toList();
        this.expected = before;
    }

    void see(Change change) {
        if (expected == null) {
            return;
        }
        long added = heldBy(Images.after(change)) - heldBy(Images.before(change));
        inDoubt |= change instanceof Change.Update && added > 0;
        expected = change instanceof Change.Truncate ? 0 : expected + added;
    }

    private long heldBy(@Nullable Row row) {
        if (row == null) {
            return 0;
        }
        Fields fields = row.fields();
        return positions.stream()
                .filter(unique -> IntStream.of(unique).noneMatch(fields::isNull))
                .count();
    }

    /** Whether the snapshot agrees with the changes seen. {@code table} gives an aggregate of all its rows. */
    boolean agrees(ToLongFunction<String> table) {
        if (uniques.isEmpty() || (expected != null && !inDoubt)) {
            return true;
        }
        long found = table.applyAsLong(uniques.stream()
                .map(unique -> unique.stream()
                        .map(name -> Sql.quote(name) + " IS NOT NULL")
                        .collect(joining(" AND ", "count(CASE WHEN ", " THEN 1 END)")))
                .collect(joining(" + ")));
        boolean agrees = expected == null || expected == found;
        expected = found;
        return agrees;
    }

    /** Null for a table with a key, or with nothing unique. */
    @Nullable
    Long number() {
        return expected;
    }
}
