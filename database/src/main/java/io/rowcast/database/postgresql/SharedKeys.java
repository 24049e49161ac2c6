package io.rowcast.database.postgresql;

import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds the tables in which two rows have shared a deferred key beyond one statement. The sign is a change to another row
 * than the one that was last written under its key.
 */
final class SharedKeys implements Consumer<ChangeLog.Recorded> {
    /** One sign is enough, so the oldest writes can be forgotten. */
    private static final int MOST_KEYS = 50_000;

    private final Map<Long, Written> latest = new LinkedHashMap<>();
    private final Set<TableName> tables = new HashSet<>();

    private record Written(long image, long statement) {}

    @Override
    public void accept(ChangeLog.Recorded recorded) {
        Table table = recorded.change().table();
        Row before = Images.before(recorded.change());
        Row after = Images.after(recorded.change());
        Written last = before == null ? null : latest.get(keyOf(table, before));
        if (before != null && last != null) {
            if (last.image() == before.hash(0)) {
                latest.remove(keyOf(table, before));
            } else if (last.statement() != recorded.statement()) {
                tables.add(table.name());
            }
        }
        if (after != null) {
            latest.put(keyOf(table, after), new Written(after.hash(0), recorded.statement()));
            if (latest.size() > MOST_KEYS) {
                latest.remove(latest.keySet().iterator().next());
            }
        }
    }

    private static long keyOf(Table table, Row row) {
        return row.project(table.positions(table.key())).hash(table.name().hashCode());
    }

    Set<TableName> tables() {
        return tables;
    }
}
