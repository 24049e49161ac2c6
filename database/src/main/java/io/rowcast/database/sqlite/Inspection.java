package io.rowcast.database.sqlite;

import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog.Followed;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How captured tables compare with their marks.
 *
 * @param outdated the tables whose triggers still search a unique index that has been dropped
 */
record Inspection(Map<TableName, String> breaks, Map<TableName, String> marks, List<Followed> outdated) {
    static final Inspection UNCHANGED = new Inspection(Map.of(), Map.of(), List.of());

    static Inspection of(Catalog catalog, List<Followed> tables) throws SQLException {
        Inspection inspection = new Inspection(new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
        for (Followed followed : tables) {
            TableName name = followed.table().name();
            inspection
                    .inspect(catalog, followed)
                    .ifPresent(reason -> inspection.breaks.put(name, "table " + name + " " + reason));
        }
        return inspection;
    }

    private Optional<String> inspect(Catalog catalog, Followed followed) throws SQLException {
        Mark mark = Mark.parse(followed.mark());
        String name = followed.table().name().name();
        List<SchemaEntries.Entry> triggers = Triggers.installed(catalog.schema(), mark.tableId());
        TableLayout table = catalog.layout(name).orElse(null);
        if (!triggers.isEmpty() && !triggers.get(0).isOn(name)) {
            return Optional.of("was renamed to " + triggers.get(0).table());
        } else if (table == null) {
            return Optional.of("was dropped");
        } else if (!table.columnNames().equals(followed.table().columnNames())) {
            return Optional.of("has had a column added, renamed or dropped");
        } else if (triggers.isEmpty()) {
            return Optional.of("was rebuilt, or its triggers were dropped");
        }
        Mark now = Mark.of(table, mark.tableId());
        String installed = Mark.digest(triggers.stream().map(SchemaEntries.Entry::sql));
        if (!now.definition().equals(mark.definition())) {
            return Optional.of("was rebuilt or altered");
        } else if (!mark.uniqueIndexes().containsAll(now.uniqueIndexes())) {
            return Optional.of("has a new unique index, through which REPLACE may have deleted rows unseen");
        } else if (!installed.equals(mark.triggers()) && !installed.equals(now.triggers())) {
            return Optional.of("has had a Rowcast trigger dropped or altered");
        }
        if (!installed.equals(mark.triggers())) {
            marks.put(followed.table().name(), now.text());
        } else if (!now.uniqueIndexes().containsAll(mark.uniqueIndexes())) {
            outdated.add(followed);
        }
        return preempting(catalog.schema(), name)
                .map(trigger -> "has a new trigger " + trigger + ", whose RAISE can keep Rowcast's from firing");
    }

    /** The newest trigger fires first, and RAISE(IGNORE) or RAISE(FAIL) skips the rest but keeps the write. */
    private static Optional<String> preempting(SchemaEntries schema, String table) {
        return schema.triggers().stream()
                .filter(trigger -> trigger.isOn(table))
                .dropWhile(trigger -> !trigger.isOwn())
                .filter(trigger -> !trigger.isOwn() && skipsLaterTriggers(Phrase.parse(trigger.sql())))
                .map(SchemaEntries.Entry::name)
                .findFirst();
    }

    private static boolean skipsLaterTriggers(Phrase trigger) {
        Phrase words = new Phrase(trigger.flattened().toList());
        return trigger.slice(0, trigger.find("ON")).find("AFTER") >= 0
                && (words.find("RAISE", "(", "IGNORE") >= 0 || words.find("RAISE", "(", "FAIL") >= 0);
    }
}
