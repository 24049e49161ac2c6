package io.rowcast.database.sqlite;

import io.rowcast.core.Names;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog.Followed;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How captured tables compare with their marks.
 *
 * @param marks those of the tables whose triggers were renewed, with no count
 * @param grown the tables whose triggers have come to record more columns
 * @param narrow the tables with columns that their triggers do not record yet
 * @param scanning the tables whose triggers search a dropped index, and so scan the table at each write
 * @param overtaken the tables with a newer trigger than Rowcast's, which SQLite therefore fires first; or with no seal
 * @param stale the tables that may have {@link StaleImages}
 */
record Inspection(
        Map<TableName, String> breaks,
        Map<TableName, Mark> marks,
        Map<TableName, Table> grown,
        List<Followed> narrow,
        List<Followed> scanning,
        List<Followed> overtaken,
        Set<TableName> stale) {

    static Inspection of(Catalog catalog, List<Followed> tables) throws SQLException {
        Inspection inspection = new Inspection(
                new LinkedHashMap<>(),
                new LinkedHashMap<>(),
                new LinkedHashMap<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new HashSet<>());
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
        } else if (!canGrow(followed.table().columnNames(), table.columnNames())) {
            return Optional.of("has had a column renamed or dropped, or one added that cannot be captured");
        } else if (triggers.isEmpty()) {
            return Optional.of("was rebuilt, or its triggers were dropped");
        }
        int width = followed.table().columns().size();
        Mark now = Mark.of(table, mark.tableId(), width);
        String installed = Mark.digest(triggers.stream().map(SchemaEntries.Entry::sql));
        if (!now.definition().equals(mark.definition())) {
            return Optional.of("was rebuilt or altered");
        } else if (!mark.uniqueIndexes().containsAll(now.uniqueIndexes())) {
            return Optional.of("has a new unique index, through which REPLACE may have deleted rows unseen");
        }
        // The triggers may have been renewed since the mark was stored, and more columns added after that.
        int recorded = width;
        while (!installed.equals(mark.triggers()) && !installed.equals(now.triggers())) {
            if (++recorded > table.columns().size()) {
                return Optional.of("has had a Rowcast trigger dropped or altered");
            }
            now = Mark.of(table, mark.tableId(), recorded);
        }
        String seal = Triggers.seal(mark.tableId());
        if (catalog.schema().follows(triggers.get(triggers.size() - 1), seal)) {
            return Optional.of("was rebuilt, or has had a Rowcast trigger dropped and made again");
        }
        List<SchemaEntries.Entry> newer = catalog.schema().triggersOn(name).stream()
                .filter(trigger -> trigger.place() > triggers.get(0).place() && !trigger.isOwn())
                .toList();
        for (SchemaEntries.Entry trigger : newer) {
            if (skipsLaterTriggers(Phrase.parse(trigger.sql()))) {
                return Optional.of(
                        "has a new trigger " + trigger.name() + ", whose RAISE can keep Rowcast's from firing");
            }
        }
        if (StaleImages.mayArise(followed.table(), catalog.schema())) {
            stale.add(followed.table().name());
        }
        if (recorded > width) {
            grown.put(
                    followed.table().name(),
                    followed.table().grownTo(table.columns().subList(0, recorded)));
        }
        if (recorded < table.columns().size()) {
            narrow.add(followed);
        }
        if (!installed.equals(mark.triggers())) {
            marks.put(followed.table().name(), now);
        } else if (!now.uniqueIndexes().containsAll(mark.uniqueIndexes())) {
            scanning.add(followed);
        } else if (!newer.isEmpty() || !catalog.schema().names().contains(seal)) {
            overtaken.add(followed);
        }
        return Optional.empty();
    }

    /** A column with one of the rowid's names would change what the triggers mean. */
    private static boolean canGrow(List<String> before, List<String> now) {
        return now.size() >= before.size()
                && now.size() <= CaptureTables.MOST_COLUMNS
                && now.subList(0, before.size()).equals(before)
                && now.stream().skip(before.size()).map(Names::smallAscii).noneMatch(TableLayout.ROWID_NAMES::contains);
    }

    /** The tables whose triggers should be made anew. */
    List<Followed> outdated() {
        return Stream.of(narrow, scanning, overtaken)
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** RAISE(IGNORE) and RAISE(FAIL) in an AFTER trigger keep the write, and skip the triggers yet to fire. */
    private static boolean skipsLaterTriggers(Phrase trigger) {
        Phrase words = new Phrase(trigger.flattened().toList());
        return trigger.slice(0, trigger.find("ON")).find("AFTER") >= 0
                && (words.find("RAISE", "(", "IGNORE") >= 0 || words.find("RAISE", "(", "FAIL") >= 0);
    }
}
