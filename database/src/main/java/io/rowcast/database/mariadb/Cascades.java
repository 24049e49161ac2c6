package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The ways in which InnoDB's foreign keys change one table's rows without firing its triggers.
 *
 * <p>A statement deletes or updates a row of a root table. What that does to another row follows from the keys' actions
 * alone: the row goes, or some columns take NULL or the root's new values. These effects and the keys between them form
 * a graph about as large as the schema, though the paths through it can be countless.
 */
final class Cascades {
    /** InnoDB refuses a statement whose cascades go deeper. */
    static final int DEEPEST = 15;

    /** Each is a table in a join, of which the server takes 61. */
    private static final int MOST_STEPS = 50;

    /** Counts also the steps that turn out to lead elsewhere. */
    private static final int MOST_TRIED = 1000;

    private final Table table;
    private final Map<TableName, Table> all;
    private final List<ForeignKey> keys = new ArrayList<>();
    private final Set<String> obstacles = new LinkedHashSet<>();
    private final Set<TableName> unseen = new LinkedHashSet<>();
    private final Map<Root, List<Step>> steps = new LinkedHashMap<>();

    /** A statement's event, {@code DELETE} or {@code UPDATE}, on a table. */
    record Root(Table table, String event) {
        String name() {
            return name(event, table.name());
        }

        static String name(String event, TableName table) {
            return event + " on table " + table;
        }
    }

    /**
     * What happens to a row.
     *
     * @param assigned SQL for the new values of the columns that change; empty if the row is deleted
     * @param isRoot whether the statement itself does it
     */
    record Effect(Table table, Map<String, String> assigned, boolean isRoot) {
        boolean deletes() {
            return assigned.isEmpty();
        }
    }

    /** A key that passes an effect on. */
    record Step(Effect parent, ForeignKey key, Effect child) {}

    Cascades(Table table, Map<TableName, Table> all) {
        this.table = table;
        this.all = all;
        Set<TableName> ancestors = new LinkedHashSet<>();
        climb(table, ancestors);
        for (TableName name : ancestors) {
            Table root = requireNonNull(all.get(name));
            Map<String, String> renewed = new TreeMap<>();
            root.columnNames().forEach(column -> renewed.put(column, Server.of("NEW", column)));
            descend(new Root(root, "DELETE"), new Effect(root, Map.of(), true));
            descend(new Root(root, "UPDATE"), new Effect(root, renewed, true));
        }
    }

    private void climb(Table child, Set<TableName> ancestors) {
        for (ForeignKey key : child.foreignKeys()) {
            Table parent = all.get(key.parent());
            if (!key.changesChildren() || keys.contains(key)) {
                continue;
            }
            if (parent == null && key.parent().schema().isEmpty()) {
                unseen.add(key.parent());
            }
            if (parent == null || !parent.columnNames().containsAll(key.parentColumns())) {
                refuse(key, "its parent " + key.parent() + " is not a table that the user sees in this database");
            } else if (uniqueKeys(parent).noneMatch(key.parentColumns()::containsAll)) {
                refuse(key, "the columns that it refers to are not unique");
            } else {
                keys.add(key);
                ancestors.add(key.parent());
                climb(parent, ancestors);
            }
        }
    }

    static Stream<List<String>> uniqueKeys(Table table) {
        return Stream.concat(
                        Stream.of(table.primaryKey()),
                        table.indexes().stream().filter(Index::unique).map(Index::columns))
                .filter(columns -> !columns.isEmpty());
    }

    private void descend(Root root, Effect first) {
        List<Step> found = new ArrayList<>();
        Set<Effect> seen = new HashSet<>();
        List<Effect> level = List.of(first);
        for (int depth = 0; depth < DEEPEST && found.size() <= MOST_TRIED; depth++) {
            List<Step> next =
                    level.stream().flatMap(parent -> stepsFrom(parent, root)).toList();
            found.addAll(next);
            level = next.stream().map(Step::child).filter(seen::add).toList();
        }
        List<Step> leading = found.size() > MOST_TRIED ? found : leadingTo(found, effect -> true);
        if (leading.size() > MOST_STEPS) {
            refuse(
                    leading.get(MOST_STEPS).key(),
                    root.name() + " sets off more than " + MOST_STEPS + " different cascades on the way to table "
                            + table.name());
        } else if (!leading.isEmpty()) {
            steps.put(root, leading);
            leading.stream().filter(this::arrives).forEach(this::requireNothingGenerated);
        }
    }

    private Stream<Step> stepsFrom(Effect parent, Root root) {
        return keys.stream()
                .filter(key -> key.parent().equals(parent.table().name()))
                .filter(key ->
                        action(key, parent).changesChildren() && (parent.deletes() || follows(key, parent, root)))
                .map(key -> new Step(
                        parent,
                        key,
                        new Effect(
                                key.child().equals(table.name()) ? table : requireNonNull(all.get(key.child())),
                                assigned(key, action(key, parent), parent.assigned()),
                                false)));
    }

    private static ForeignKey.Action action(ForeignKey key, Effect parent) {
        return parent.deletes() ? key.onDelete() : key.onUpdate();
    }

    /** InnoDB refuses a statement whose update comes back to a table, so such a step never counts. */
    private static boolean follows(ForeignKey key, Effect updated, Root root) {
        boolean comesBack = key.child().equals(key.parent())
                || (root.event().equals("UPDATE")
                        && key.child().equals(root.table().name()));
        return !comesBack && key.parentColumns().stream().anyMatch(updated.assigned()::containsKey);
    }

    private boolean arrives(Step step) {
        return step.key().child().equals(table.name());
    }

    /** Those of the steps that lead to a wanted effect on this table. */
    List<Step> leadingTo(List<Step> among, Predicate<Effect> wanted) {
        Set<Effect> leading = new HashSet<>();
        among.stream().filter(this::arrives).map(Step::child).filter(wanted).forEach(leading::add);
        List<Step> kept;
        do {
            kept = among.stream().filter(step -> leading.contains(step.child())).toList();
        } while (leading.addAll(kept.stream().map(Step::parent).toList()));
        return kept;
    }

    private static Map<String, String> assigned(
            ForeignKey key, ForeignKey.Action action, Map<String, String> parentAssigned) {
        Map<String, String> assigned = new TreeMap<>();
        for (int i = 0; i < key.columns().size(); i++) {
            String value = action == ForeignKey.Action.SET_NULL
                    ? "NULL"
                    : parentAssigned.get(key.parentColumns().get(i));
            if (value != null) {
                assigned.put(key.columns().get(i), value);
            }
        }
        return assigned;
    }

    private void requireNothingGenerated(Step step) {
        table.columns().stream()
                .filter(column -> column.origin() == Column.Origin.COMPUTED)
                .filter(column -> step.child().assigned().keySet().stream()
                        .anyMatch(name -> String.valueOf(column.expression())
                                .matches("(?is).*[`\"]" + Pattern.quote(name) + "[`\"].*")))
                .forEach(column -> refuse(step.key(), "generated column " + column.name() + " depends on it"));
    }

    private void refuse(ForeignKey key, String reason) {
        obstacles.add("the cascades of constraint " + key.name() + " of table " + key.child()
                + " fire no trigger and cannot be derived, since " + reason);
    }

    /** Why the cascades cannot all be derived. */
    List<String> obstacles() {
        return List.copyOf(obstacles);
    }

    /** The parents in this database that the catalog lacks, as it does if the user has no grant on them. */
    Set<TableName> unseen() {
        return unseen;
    }

    /** For each root, the steps that lead from it to this table. */
    Map<Root, List<Step>> steps() {
        return steps;
    }

    /** The tables that need triggers for this one's sake. */
    List<TableName> ancestors() {
        return steps.keySet().stream()
                .map(root -> root.table().name())
                .distinct()
                .toList();
    }
}
