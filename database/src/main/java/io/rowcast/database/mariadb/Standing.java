package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A captured table as the catalog now has it, and what its triggers have to be. */
final class Standing {
    private final Table table;
    private final Map<TableName, Table> all;
    private final Cascades cascades;

    /** {@code columns} are the names of all its columns, in the order in which they are recorded. */
    Standing(TableName name, List<String> columns, Map<TableName, Table> all) {
        Table described = requireNonNull(all.get(name));
        this.table =
                described.withColumns(columns.stream().map(described::column).toList());
        this.all = all;
        this.cascades = new Cascades(table, all);
    }

    TableName tableName() {
        return table.name();
    }

    CaptureObjects objects(long capture) {
        return new CaptureObjects(table, cascades, capture);
    }

    /** Why its cascades cannot be derived. */
    Optional<String> obstacle() {
        return cascades.obstacles().stream().findFirst();
    }

    /** The tables that its triggers are on. */
    Set<TableName> triggered() {
        return Stream.concat(Stream.of(table.name()), cascades.ancestors().stream())
                .collect(toSet());
    }

    /** The mark for triggers that were written for the table as it stands. */
    Mark mark(long capture, List<Catalog.Trigger> present) {
        List<String> order = requireNonNull(all.get(table.name())).columnNames();
        return new Mark(capture, order, logic(), updates(), triggers(capture, present), null, null);
    }

    String logic() {
        Set<String> facts = new TreeSet<>();
        facts.add("columns "
                + table.columns().stream()
                        .map(column -> Sql.quote(column.name()) + column.declared())
                        .toList());
        facts.add("key " + table.key());
        if (table.key().isEmpty()) {
            Cascades.uniqueKeys(table).forEach(columns -> facts.add("unique " + columns));
            table.foreignKeys().forEach(key -> facts.add("reference " + key.columns()));
        }
        cascades.steps().keySet().forEach(root -> facts.add(root.name() + steps(root, end -> true)));
        return Server.digest(facts.toString());
    }

    private Map<String, String> updates() {
        Map<String, String> digests = new TreeMap<>();
        for (Cascades.Root root : cascades.steps().keySet()) {
            List<String> updating = steps(root, end -> !end.deletes());
            if (!updating.isEmpty()) {
                digests.put(root.name(), Server.digest(updating.toString()));
            }
        }
        return digests;
    }

    /** A digest of what can remove rows, or has them removed, in the course of being changed. */
    String layout(List<String> partitions) {
        Set<String> facts = new TreeSet<>(partitions);
        Cascades.uniqueKeys(table).forEach(columns -> facts.add("unique " + columns));
        cascades.steps().keySet().forEach(root -> facts.addAll(steps(root, Cascades.Effect::deletes)));
        return Server.digest(facts.toString());
    }

    private List<String> steps(Cascades.Root root, Predicate<Cascades.Effect> wanted) {
        return cascades.leadingTo(requireNonNull(cascades.steps().get(root)), wanted).stream()
                .map(step -> List.of(
                                step.parent().isRoot(),
                                step.key().parent(),
                                step.key().parentColumns(),
                                step.key().child(),
                                step.key().columns(),
                                step.child().assigned())
                        .toString())
                .sorted()
                .toList();
    }

    /** An application's trigger that fires between a cascade's notes and the cascade could make the notes wrong. */
    String triggers(long capture, List<Catalog.Trigger> present) {
        Set<String> found = new TreeSet<>();
        Set<String> noting = new HashSet<>();
        String prefix = CaptureObjects.prefix(table.name(), capture);
        for (Catalog.Trigger trigger : present) {
            if (trigger.name().startsWith(prefix)) {
                String moment = trigger.moment() + " " + trigger.table();
                found.add(trigger.name() + " " + moment + " " + trigger.created());
                noting.add(moment);
            } else if (!trigger.isOwn()
                    && trigger.moment().startsWith("BEFORE")
                    && noting.contains(trigger.moment() + " " + trigger.table())) {
                found.add(trigger.name());
            }
        }
        return Server.digest(found.toString());
    }
}
