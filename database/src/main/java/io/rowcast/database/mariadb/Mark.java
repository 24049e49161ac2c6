package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How a captured table stood.
 *
 * @param capture the number in its changes
 * @param columns a digest of its columns and primary key
 * @param logic a digest of the keys and cascades that its triggers rely on
 * @param triggers a digest of which triggers it has had since when
 * @param witness see {@link Witness}
 */
record Mark(
        long capture,
        String columns,
        String logic,
        String triggers,
        @Nullable String witness) {
    static Mark parse(String text) {
        return Json.read(text, Mark.class);
    }

    static Mark of(Table table, Map<TableName, Table> all, List<Catalog.Trigger> triggers, long capture) {
        return new Mark(
                capture,
                columnsOf(table),
                logicOf(table, all),
                Server.digest(triggersOf(table.name(), triggers)),
                null);
    }

    private static String logicOf(Table table, Map<TableName, Table> all) {
        Cascades cascades = new Cascades(table, all);
        Set<String> facts = new TreeSet<>(cascades.obstacles());
        facts.add("key " + table.key());
        if (table.key().isEmpty()) {
            Cascades.uniqueKeys(table).forEach(columns -> facts.add("unique " + columns));
            table.foreignKeys().forEach(key -> facts.add("reference " + key.columns()));
        }
        cascades.chains()
                .forEach((root, ends) -> ends.forEach(end -> facts.add(root.event()
                        + end.chain().stream()
                                .map(step -> List.of(
                                        step.key().parent(),
                                        step.key().parentColumns(),
                                        step.key().columns(),
                                        step.assigned()))
                                .toList())));
        return Server.digest(facts.toString());
    }

    static String columnsOf(Table table) {
        return Server.digest(table.primaryKey()
                + table.columns().stream()
                        .map(column -> Sql.quote(column.name())
                                + column.declared()
                                + (column.origin() == Column.Origin.COMPUTED ? column.expression() : ""))
                        .collect(joining(",")));
    }

    /** An application's trigger that fires between a cascade's notes and the cascade could make the notes wrong. */
    private static String triggersOf(TableName table, List<Catalog.Trigger> triggers) {
        Set<String> found = new TreeSet<>();
        Set<String> noting = new HashSet<>();
        String prefix = CaptureObjects.prefix(table);
        for (Catalog.Trigger trigger : triggers) {
            String moment = trigger.moment() + " " + trigger.table();
            if (trigger.name().startsWith(prefix)) {
                found.add(trigger.name() + " " + moment + " " + trigger.created());
                noting.add(moment);
            } else if (!trigger.isOwn() && moment.startsWith("BEFORE") && noting.contains(moment)) {
                found.add(trigger.name());
            }
        }
        return found.toString();
    }

    Mark with(@Nullable String newWitness) {
        return new Mark(capture, columns, logic, triggers, newWitness);
    }

    /** Why the table's changes can no longer be trusted, if it now stands otherwise. */
    Optional<String> breakIn(TableName name, Map<TableName, Table> all, List<Catalog.Trigger> present) {
        Table table = all.get(name);
        if (table == null) {
            return Optional.of("table " + name + " was dropped or renamed");
        }
        Mark now = of(table, all, present, capture);
        if (!now.columns.equals(columns)) {
            return Optional.of("the columns or the primary key of table " + name + " have changed");
        } else if (!now.triggers.equals(triggers)) {
            return Optional.of("a capture trigger of table " + name
                    + " is gone or was made anew, or a new BEFORE trigger follows one");
        }
        return now.logic.equals(logic)
                ? Optional.empty()
                : Optional.of("the keys of table " + name + ", or the cascades into it, have changed");
    }
}
