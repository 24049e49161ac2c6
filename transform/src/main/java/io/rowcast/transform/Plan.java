package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.script.Script;
import io.rowcast.script.ScriptException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** What a mapping writes, worked out from the source table alone. */
final class Plan {
    private final Mapping mapping;
    private final List<PlannedColumn> columns = new ArrayList<>();
    // The first plain copy of each source column, or the one under its own name.
    private final Map<String, PlannedColumn> copies = new HashMap<>();

    private Plan(Mapping mapping) {
        this.mapping = mapping;
    }

    /** Empty if it found a problem. */
    static Optional<Plan> of(Mapping mapping, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        Plan plan = new Plan(mapping);
        mapping.into().columns().forEach(column -> plan.add(column, checks));
        if (mapping.into().copyOthers()) {
            plan.addOthers(checks);
        }
        if (checks.passed()) {
            plan.check(checks);
        }
        return checks.passed() ? Optional.of(plan) : Optional.empty();
    }

    Mapping mapping() {
        return mapping;
    }

    List<PlannedColumn> columns() {
        return columns;
    }

    /** The {@code key: true} columns, or else the copies of the source key; empty if there are neither. */
    List<PlannedColumn> key() {
        List<PlannedColumn> marked = columns.stream().filter(PlannedColumn::key).toList();
        return marked.isEmpty() ? copiesOf(mapping.sourceKey()).orElse(List.of()) : marked;
    }

    /** The plain copies of these source columns, if each has one. */
    Optional<List<PlannedColumn>> copiesOf(List<String> sourceColumns) {
        return copies.keySet().containsAll(sourceColumns)
                ? Optional.of(sourceColumns.stream().map(copies::get).toList())
                : Optional.empty();
    }

    /** Whether every source column is copied under its own name, so that SQL which names them still holds. */
    boolean keepsEveryName() {
        List<String> names = mapping.source().columnNames();
        return copiesOf(names).map(Plan::names).equals(Optional.of(names));
    }

    static List<String> names(List<PlannedColumn> columns) {
        return columns.stream().map(PlannedColumn::name).toList();
    }

    private void add(ColumnSettings settings, Checks checks) {
        // One value for each distinct rule, so that a script is compiled once and equals itself.
        Map<Rule, Optional<Value>> resolved = new HashMap<>();
        Map<Dml, Value> values = new EnumMap<>(Dml.class);
        settings.rules()
                .forEach((dml, rule) -> resolved.computeIfAbsent(rule, unused -> resolve(rule, settings, checks))
                        .ifPresent(value -> values.put(dml, value)));
        PlannedColumn column = new PlannedColumn(settings.name(), values, settings.key(), settings.location());
        columns.add(column);
        column.original().map(Column::name).ifPresent(original -> {
            if (original.equals(column.name()) || !copies.containsKey(original)) {
                copies.put(original, column);
            }
        });
    }

    private void addOthers(Checks checks) {
        Table source = mapping.source();
        Set<Column> taken = new HashSet<>();
        for (PlannedColumn column : columns) {
            Names.find(column.name(), source.columns(), Column::name).ifPresent(taken::add);
            column.original().ifPresent(taken::add);
        }
        source.columns().stream()
                .filter(column -> !taken.contains(column))
                .forEach(column ->
                        add(ColumnSettings.copy(column.name(), mapping.into().location()), checks));
    }

    private Optional<Value> resolve(Rule rule, ColumnSettings settings, Checks checks) {
        Table source = mapping.source();
        if (rule instanceof Rule.Copy copy) {
            return checks.sourceColumn(source, copy.column(), settings.location())
                    .map(column -> new Value.Copied(column, source.columns().indexOf(column)));
        } else if (rule instanceof Rule.OldValue old) {
            return checks.sourceColumn(source, old.column(), settings.location())
                    .map(column -> new Value.Old(column, source.columns().indexOf(column)));
        } else if (rule instanceof Rule.Constant constant) {
            return Optional.of(new Value.Fixed(constant.value()));
        } else if (rule instanceof Rule.OfVariable named) {
            return Optional.of(new Value.Named(named.variable()));
        }
        try {
            return Optional.of(new Value.Scripted(Script.compile(((Rule.OfScript) rule).text(), source.columns())));
        } catch (ScriptException invalid) {
            checks.refuse(settings.location(), "for column " + settings.name() + ", " + invalid.what(), invalid.fix());
            return Optional.empty();
        }
    }

    private void check(Checks checks) {
        IntoSettings into = mapping.into();
        List<PlannedColumn> key = key();
        for (PlannedColumn column : key) {
            if (!column.canBeKey()) {
                checks.refuse(
                        column.location(),
                        "key column " + column.name() + " is not repeatable: an update or a delete would not give it"
                                + " the value that the insert did, and so would not find the row",
                        "give it one copy, const or script rule without `when`, or remove `key: true`");
            }
        }
        if (checks.passed()
                && !key.isEmpty()
                && key.stream().flatMap(column -> column.repeatable().stream()).noneMatch(Value::readsRow)) {
            checks.refuse(
                    key.get(0).location(),
                    "every row of " + mapping.targetName() + " would have the same key",
                    "add `key: true` to the columns that tell the rows apart");
        }
        if (into.onDelete() == IntoSettings.OnDelete.UPDATE
                && columns.stream().allMatch(column -> column.onSoftDelete().isEmpty())) {
            checks.refuse(
                    into.location(),
                    "`on_delete: update` would change no column of " + mapping.targetName(),
                    "add a rule such as {const: false, when: [delete]}, or use `on_delete: ignore`");
        }
    }
}
