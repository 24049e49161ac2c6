package io.rowcast.transform;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Works out the tables that a stream's mappings need, for creating those that the target lacks. */
public final class TargetSchema {
    private TargetSchema() {}

    /** One table for each mapping, in order, still in the terms of the source's engine. */
    public static List<Table> wanted(List<Mapping> all, Consumer<Problem> problems) {
        refuseSharedTargets(all, problems);
        List<Optional<Plan>> plans =
                all.stream().map(mapping -> Plan.of(mapping, problems)).toList();
        Map<TableName, List<Plan>> bySource = plans.stream()
                .flatMap(Optional::stream)
                .collect(Collectors.groupingBy(plan -> plan.mapping().source().name()));
        List<Table> tables = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            Mapping mapping = all.get(i);
            tables.add(plans.get(i)
                    .map(plan -> table(plan, bySource))
                    .orElse(new Table(
                            mapping.targetName(),
                            mapping.source().engine(),
                            List.of(),
                            List.of(),
                            List.of(),
                            List.of())));
        }
        return tables;
    }

    private static void refuseSharedTargets(List<Mapping> all, Consumer<Problem> problems) {
        Map<TableName, Mapping> writers = new HashMap<>();
        for (Mapping mapping : all) {
            Mapping first = writers.putIfAbsent(mapping.targetName(), mapping);
            if (first != null) {
                problems.accept(mapping.into()
                        .location()
                        .problem(
                                "target table " + mapping.targetName() + " would be written twice, from "
                                        + first.source().name() + " and from "
                                        + mapping.source().name()
                                        + ", which is not supported by this version of Rowcast",
                                "give each a target table of its own with `into`"));
            }
        }
    }

    private static Table table(Plan plan, Map<TableName, List<Plan>> bySource) {
        Mapping mapping = plan.mapping();
        List<String> primaryKey = primaryKey(plan);
        boolean keepFormulas = plan.keepsEveryName();
        return new Table(
                mapping.targetName(),
                mapping.source().engine(),
                plan.columns().stream()
                        .map(column -> WantedColumns.of(column, primaryKey.contains(column.name()), keepFormulas))
                        .toList(),
                primaryKey,
                indexes(plan),
                mapping.source().foreignKeys().stream()
                        .flatMap(key -> foreignKey(plan, key, bySource).stream())
                        .toList());
    }

    /** A copy of a table that is keyed by a unique index stays that way. */
    private static List<String> primaryKey(Plan plan) {
        Table source = plan.mapping().source();
        boolean keyedByIndex = source.primaryKey().isEmpty()
                && plan.mapping().into().columns().isEmpty()
                && plan.mapping().sourceKey().equals(source.key());
        return keyedByIndex ? List.of() : Plan.names(plan.key());
    }

    private static List<Index> indexes(Plan plan) {
        Table source = plan.mapping().source();
        List<Index> candidates = new ArrayList<>(source.indexes());
        if (!source.primaryKey().isEmpty()) {
            // It stays unique where other columns have taken its place. A key that only adds to it invites more rows.
            String name = source.name().name() + "_" + String.join("_", source.primaryKey()) + "_unique";
            Index formerKey = new Index(name, true, source.primaryKey(), null);
            if (plan.copiesOf(source.primaryKey())
                    .filter(copies -> !plan.key().containsAll(copies))
                    .isPresent()) {
                candidates.add(formerKey);
            }
        }
        return candidates.stream().flatMap(index -> index(plan, index).stream()).toList();
    }

    private static Optional<Index> index(Plan plan, Index index) {
        String definition = index.definition() != null && plan.keepsEveryName() ? index.definition() : null;
        if (index.columns().isEmpty() && definition == null) {
            return Optional.empty();
        }
        // A kept row holds on to its unique values, which the source is free to use again under another key.
        boolean mustCoverKey = index.unique() && plan.mapping().into().keepsDeletedRows();
        return plan.copiesOf(index.columns())
                .filter(copies -> !mustCoverKey || (!plan.key().isEmpty() && copies.containsAll(plan.key())))
                .map(copies -> new Index(renamed(index.name(), plan), index.unique(), Plan.names(copies), definition));
    }

    private static Optional<ForeignKey> foreignKey(Plan child, ForeignKey key, Map<TableName, List<Plan>> bySource) {
        Optional<List<PlannedColumn>> columns = child.copiesOf(key.columns());
        // A kept row goes on naming a parent that the source may delete or give another key.
        if (columns.isEmpty() || child.mapping().into().keepsDeletedRows()) {
            return Optional.empty();
        }
        List<Plan> parents = key.parent().equals(child.mapping().source().name())
                ? List.of(child)
                : bySource.getOrDefault(key.parent(), List.of());
        return parents.stream()
                .flatMap(parent -> parent
                        .copiesOf(key.parentColumns())
                        .map(Plan::names)
                        .filter(names -> isUnique(parent, names))
                        .map(parentColumns -> new ForeignKey(
                                renamed(key.name(), child),
                                child.mapping().targetName(),
                                Plan.names(columns.get()),
                                parent.mapping().targetName(),
                                parentColumns,
                                key.onDelete(),
                                key.onUpdate(),
                                key.timing()))
                        .stream())
                .findFirst();
    }

    private static boolean isUnique(Plan plan, List<String> columns) {
        return sameSet(primaryKey(plan), columns)
                || indexes(plan).stream().anyMatch(index -> index.unique() && sameSet(index.columns(), columns));
    }

    private static <T> boolean sameSet(List<T> one, List<T> other) {
        return Set.copyOf(one).equals(Set.copyOf(other));
    }

    /** Index names are unique in a schema, so two tables made from one cannot both keep them. */
    private static String renamed(String name, Plan plan) {
        String source = plan.mapping().source().name().name();
        String target = plan.mapping().targetName().name();
        if (name.isEmpty() || source.equalsIgnoreCase(target)) {
            return name;
        }
        return name.startsWith(source + "_") ? target + name.substring(source.length()) : target + "_" + name;
    }
}
