package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog.Followed;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** What one drain learns of its tables: from the schema, and then from their numbers of rows. */
final class Findings {
    private final Inspection inspection;
    private final Census.Occasion occasion;
    private final Map<Integer, Table> tablesById = new HashMap<>();
    private final Map<TableName, Intact> intact = new LinkedHashMap<>();
    private final Map<TableName, String> breaks;
    private final Map<TableName, Table> grown;
    private final Map<TableName, String> marks = new LinkedHashMap<>();

    private record Intact(Mark stored, Census census) {}

    Findings(List<Followed> tables, Function<Followed, Mark> markOf, Inspection inspection, Census.Occasion occasion) {
        this.inspection = inspection;
        this.occasion = occasion;
        this.breaks = new LinkedHashMap<>(inspection.breaks());
        this.grown = new LinkedHashMap<>(inspection.grown());
        for (Followed followed : tables) {
            TableName name = followed.table().name();
            if (!breaks.containsKey(name)) {
                Mark mark = markOf.apply(followed);
                tablesById.put(mark.tableId(), inspection.grown().getOrDefault(name, followed.table()));
                intact.put(name, new Intact(mark, new Census(name, Optional.ofNullable(mark.count()))));
            }
        }
    }

    Inspection inspection() {
        return inspection;
    }

    /** Those in whose schema nothing is amiss. */
    Map<Integer, Table> tablesById() {
        return tablesById;
    }

    Census census(Table table) {
        return requireNonNull(intact.get(table.name())).census();
    }

    /** Completes the breaks and the marks, once every change is tallied. */
    void count(Connection snapshot) throws SQLException {
        for (Map.Entry<TableName, Intact> each : intact.entrySet()) {
            TableName name = each.getKey();
            Intact table = each.getValue();
            Census.Outcome outcome = table.census().take(snapshot, occasion);
            Mark mark = inspection.marks().getOrDefault(name, table.stored()).with(outcome.count());
            if (outcome.discrepancy().isPresent()) {
                breaks.put(name, outcome.discrepancy().get());
                grown.remove(name);
            } else if (!mark.equals(table.stored())) {
                marks.put(name, mark.text());
            }
        }
    }

    Map<TableName, String> breaks() {
        return breaks;
    }

    Map<TableName, Table> grown() {
        return grown;
    }

    Map<TableName, String> marks() {
        return marks;
    }
}
