package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * SQL that finds the rows of one table which cascades reach from a trigger's row.
 *
 * <p>A join for each path would be simple, but paths multiply, and the server parses all of a table's triggers anew for
 * each time that a statement names the table: a tree with two references to itself took gigabytes. So one recursive
 * query walks level by level. Its rows hold an effect's number, the depth, and the values
 * that the next steps need, in slots that the tables share by type. UNION drops repeats, so a row is visited at most once
 * for each effect and depth, however many paths lead to it. The steps are outer joins of one branch, since MariaDB's
 * memory doubles with each branch that names the query itself.
 *
 * <p>Under READ COMMITTED only an exclusive lock on a row keeps new children from it until the cascade. FOR UPDATE is
 * refused to a trigger for any table that its statement uses, such as a tree's own. But the server opens a trigger's tables
 * beforehand, each alias with the strongest lock that the body names for it, and InnoDB gives every locking read under that
 * alias the same. So the aliases are {@linkplain #claim named FOR UPDATE} in a statement that never runs.
 */
final class CascadeWalk {
    private static final String SHARED = "LOCK IN SHARE MODE";

    private final Table root;
    private final List<Cascades.Step> steps;
    private final Table table;
    private final List<Cascades.Effect> effects;
    /** Rows that agree in these columns meet the same fate. */
    private final List<String> identity;

    private final List<Slot> slots = new ArrayList<>();
    private final Map<TableName, Map<String, Integer>> slotOfColumn = new HashMap<>();

    /** It takes its type from the first column that needed it. */
    private record Slot(TableName table, Column column) {}

    CascadeWalk(Table root, List<Cascades.Step> steps, Table table) {
        this.root = root;
        this.steps = steps;
        this.table = table;
        this.effects = steps.stream().map(Cascades.Step::child).distinct().toList();
        this.identity = !table.key().isEmpty()
                ? table.key()
                : steps.stream()
                        .map(Cascades.Step::key)
                        .filter(key -> key.child().equals(table.name()))
                        .flatMap(key -> key.columns().stream())
                        .distinct()
                        .toList();
        identity.forEach(name -> carry(table, name));
        steps.stream()
                .filter(step -> !step.parent().isRoot())
                .forEach(step -> step.key()
                        .parentColumns()
                        .forEach(name -> carry(step.parent().table(), name)));
    }

    private void carry(Table of, String name) {
        Map<String, Integer> taken = slotOfColumn.computeIfAbsent(of.name(), unused -> new LinkedHashMap<>());
        Column column = of.column(name);
        for (int slot = 0; !taken.containsKey(name); slot++) {
            if (slot == slots.size()) {
                slots.add(new Slot(of.name(), column));
            }
            if (!taken.containsValue(slot)
                    && slots.get(slot).column().declared().equals(column.declared())) {
                taken.put(name, slot);
            }
        }
    }

    /** The effects on the table's own rows. */
    List<Cascades.Effect> ends() {
        return effects.stream()
                .filter(effect -> effect.table().name().equals(table.name()))
                .toList();
    }

    /** A FROM clause with each reached row once, as {@code c}, beside {@code g.depth} and what {@link #has} reads. */
    String rows() {
        String group = identity.stream().map(name -> slot(table.name(), name)).collect(joining(", "));
        return """
                (%s
                    SELECT %s, max(depth) AS depth, %s FROM rowcast_walk WHERE effect IN (%s) GROUP BY %2$s
                ) g STRAIGHT_JOIN %s c ON %s""".formatted(
                        walk(),
                        group,
                        ends().stream()
                                .map(end -> "max(effect = %1$s) AS has%1$s".formatted(number(end)))
                                .collect(joining(", ")),
                        ends().stream().map(this::number).collect(joining(", ")),
                        Server.sql(table.name()),
                        identity.stream()
                                .map(name -> Server.of("c", name) + " <=> g." + slot(table.name(), name))
                                .collect(joining(" AND ")));
    }

    String has(Cascades.Effect end) {
        return "g.has" + number(end);
    }

    /** The statement that makes the walk lock exclusively the rows that may have children; empty if there are none. */
    String claim() {
        StringJoiner aliases =
                new StringJoiner(", ", "IF FALSE THEN DO (SELECT 1 FROM ", " FOR UPDATE); END IF;\n").setEmptyValue("");
        for (int i = 0; i < steps.size(); i++) {
            Cascades.Step step = steps.get(i);
            String child = Server.sql(step.key().child());
            if (keysFrom(step).findAny().isPresent()) {
                aliases.add(child + " " + alias(i));
            }
            for (int entry = 0; entry < referredEntries(step).size(); entry++) {
                aliases.add(child + " " + alias(i) + "_" + entry);
            }
        }
        return aliases.toString();
    }

    /** One for each time that the walk names a table. */
    Stream<ForeignKey> openings() {
        return steps.stream()
                .flatMap(step -> Collections.nCopies(1 + referredEntries(step).size(), step.key()).stream());
    }

    private String alias(int step) {
        return (keysFrom(steps.get(step)).findAny().isPresent() ? "x" : "c") + step;
    }

    private Stream<ForeignKey> keysFrom(Cascades.Step step) {
        return steps.stream().filter(next -> next.parent().equals(step.child())).map(Cascades.Step::key);
    }

    /** A new child locks its parent's entry in the index that it refers to, which is the row only for the primary key. */
    private List<List<String>> referredEntries(Cascades.Step step) {
        return keysFrom(step)
                .map(ForeignKey::parentColumns)
                .filter(columns -> !columns.equals(step.child().table().primaryKey()))
                .distinct()
                .toList();
    }

    /** Conditions that always hold, and lock those entries of the step's row. */
    private String lockEntries(int step) {
        Table child = steps.get(step).child().table();
        List<List<String>> entries = referredEntries(steps.get(step));
        StringBuilder locks = new StringBuilder();
        for (int entry = 0; entry < entries.size(); entry++) {
            String found = alias(step) + "_" + entry;
            locks.append(" AND coalesce((SELECT 1 FROM %s %s%s WHERE %s LIMIT 1 %s), 1)"
                    .formatted(
                            Server.sql(child.name()),
                            found,
                            pastPrimaryKey(child, entries.get(entry)),
                            entries.get(entry).stream()
                                    .map(name -> Server.of(found, name) + " = " + Server.of(alias(step), name))
                                    .collect(joining(" AND ")),
                            SHARED));
        }
        return locks.toString();
    }

    /** The server would rather find the row by its primary key, if that is among the columns. */
    private static String pastPrimaryKey(Table table, List<String> referred) {
        return !table.primaryKey().isEmpty() && referred.containsAll(table.primaryKey())
                ? " IGNORE INDEX (PRIMARY)"
                : "";
    }

    private String walk() {
        return """
                WITH RECURSIVE rowcast_walk AS (
                    SELECT CAST(0 AS SIGNED) AS effect, CAST(0 AS SIGNED) AS depth, %s
                    UNION %s)""".formatted(
                        IntStream.range(0, slots.size()).mapToObj(this::typed).collect(joining(", ")), branch());
    }

    /** Each row is paired with each step that leaves its effect, and then only that step's join finds anything. */
    private String branch() {
        StringJoiner choices = new StringJoiner(" UNION ALL ");
        StringJoiner joins = new StringJoiner("\n        ");
        StringJoiner found = new StringJoiner(" OR ");
        List<StringJoiner> values = slots.stream()
                .map(slot -> new StringJoiner(", ", "coalesce(", ")").setEmptyValue("NULL"))
                .toList();
        for (int i = 0; i < steps.size(); i++) {
            Cascades.Step step = steps.get(i);
            String row = alias(i);
            choices.add(
                    "SELECT %s step, %s parent, %s child".formatted(i, number(step.parent()), number(step.child())));
            joins.add("LEFT JOIN %s %s ON s.step = %s AND %s"
                    .formatted(Server.sql(step.key().child()), row, i, links(step, row)));
            found.add(Server.of(row, step.key().columns().get(0)) + " IS NOT NULL" + lockEntries(i));
            requireNonNull(slotOfColumn.get(step.key().child()))
                    .forEach((name, slot) -> values.get(slot).add(Server.of(row, name)));
        }
        return """
                (SELECT STRAIGHT_JOIN s.child, r.depth + 1, %s
                        FROM rowcast_walk r JOIN (%s) s ON s.parent = r.effect
                        %s
                        WHERE r.depth < %s AND (%s) %s)""".formatted(
                        values.stream().map(StringJoiner::toString).collect(joining(", ")),
                        choices,
                        joins,
                        Cascades.DEEPEST,
                        found,
                        SHARED);
    }

    /** The first branch alone decides the types. */
    private String typed(int number) {
        Slot slot = slots.get(number);
        return "(SELECT %s FROM %s c WHERE FALSE) AS slot%s"
                .formatted(Server.of("c", slot.column().name()), Server.sql(slot.table()), number);
    }

    /** The root's is 0. */
    private String number(Cascades.Effect effect) {
        return Integer.toString(effects.indexOf(effect) + 1);
    }

    private String slot(TableName of, String column) {
        return "slot" + requireNonNull(slotOfColumn.get(of)).get(column);
    }

    private String ofParent(Cascades.Step step, String column) {
        return step.parent().isRoot()
                ? Server.of("OLD", column)
                : "r." + slot(step.key().parent(), column);
    }

    /** Whether a step from the root meets any row. */
    String findsChild(Cascades.Step step) {
        return "EXISTS (SELECT 1 FROM %s c WHERE %s %s)"
                .formatted(Server.sql(step.key().child()), links(step, "c"), SHARED);
    }

    /** The root's own row has its own trigger, even where it is its own descendant. */
    private String links(Cascades.Step step, String row) {
        ForeignKey key = step.key();
        String link = IntStream.range(0, key.columns().size())
                .mapToObj(i -> Server.of(row, key.columns().get(i)) + " = "
                        + ofParent(step, key.parentColumns().get(i)))
                .collect(joining(" AND ", "", " AND " + fires(step)));
        return key.child().equals(root.name()) ? link + " AND (" + isRootRow(row) + ") IS NOT TRUE" : link;
    }

    private String isRootRow(String row) {
        return steps.stream()
                .filter(step -> step.parent().isRoot())
                .map(step -> step.key().parentColumns().stream()
                        .map(name -> Server.of(row, name) + " = " + Server.of("OLD", name))
                        .collect(joining(" AND ")))
                .distinct()
                .collect(joining(" OR "));
    }

    /** An update cascades if it changes the referenced bytes, even to a value that the collation takes for equal. */
    String fires(Cascades.Step step) {
        Cascades.Effect parent = step.parent();
        if (parent.deletes()) {
            return "TRUE";
        }
        return step.key().parentColumns().stream()
                .filter(parent.assigned()::containsKey)
                .map(name -> {
                    Codec codec = new Codec(parent.table().column(name));
                    return codec.bytes(ofParent(step, name)) + " <=> "
                            + codec.bytes(requireNonNull(parent.assigned().get(name)));
                })
                .collect(joining(" AND ", "NOT (", ")"));
    }
}
