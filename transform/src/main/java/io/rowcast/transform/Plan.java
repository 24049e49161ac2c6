package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.role.DirectorySnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a mapping writes, worked out from the source table alone. */
final class Plan {
    private final Mapping mapping;
    private final List<PlannedColumn> columns = new ArrayList<>();
    private final List<ColumnSettings> generated = new ArrayList<>();
    // For each source column, its plain copy (the one under its own name, or the first) or else its hash.
    private final Map<String, PlannedColumn> copies = new HashMap<>();
    private Optional<PlannedColumn> share = Optional.empty();

    private Plan(Mapping mapping) {
        this.mapping = mapping;
    }

    /** Empty if it found a problem. */
    static Optional<Plan> of(Mapping mapping, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        Plan plan = new Plan(mapping);
        IntoSettings into = mapping.into();
        into.columns().forEach(column -> plan.add(column, checks));
        if (into.copyOthers()) {
            plan.addOthers(checks);
        }
        if (into.audit()) {
            plan.addOwn("audit_id", new Rule.Identity(), into.location(), checks);
            plan.addOwn("audit_event", new Rule.OfVariable(Variable.SOURCE_DML_TYPE), into.location(), checks);
            plan.addOwn("audit_time", new Rule.OfVariable(Variable.SYSTEM_TIMESTAMP), into.location(), checks);
        }
        if (checks.passed() && mapping.share() != null) {
            plan.addShare(mapping.share(), checks);
        }
        if (checks.passed()) {
            new PlanChecks(plan, checks).run();
        }
        return checks.passed() ? Optional.of(plan) : Optional.empty();
    }

    Mapping mapping() {
        return mapping;
    }

    /** Those that are written. */
    List<PlannedColumn> columns() {
        return columns;
    }

    /** Those that the target fills itself. */
    List<ColumnSettings> generated() {
        return generated;
    }

    Optional<PlannedColumn> share() {
        return share;
    }

    Optional<PlannedColumn> multiplied() {
        return columns.stream().filter(PlannedColumn::multiplies).findFirst();
    }

    /** The source columns that become rows. */
    List<Value.Copied> columnsToRows() {
        return multiplied().flatMap(column -> column.on(Dml.INSERT)).orElse(null) instanceof Value.Labelled labelled
                ? labelled.columns()
                : List.of();
    }

    boolean adds() {
        return columns.stream().anyMatch(PlannedColumn::adds);
    }

    boolean mayDrop() {
        return columns.stream()
                .flatMap(column -> column.values().values().stream())
                .anyMatch(value -> value instanceof Value.Scripted scripted
                        && scripted.script().mayDrop());
    }

    /** The {@code key: true} columns, or else the copies of the source key; empty if there are neither. */
    private List<PlannedColumn> ownKey() {
        if (mapping.into().audit()) {
            return List.of();
        }
        List<PlannedColumn> marked = columns.stream().filter(PlannedColumn::key).toList();
        return marked.stream().allMatch(PlannedColumn::multiplies)
                ? copiesOf(mapping.sourceKey()).orElse(List.of())
                : marked;
    }

    List<PlannedColumn> key() {
        return widened(ownKey());
    }

    /** A key, with the share's column and the multiplied one. No key stays no key. */
    List<PlannedColumn> widened(List<PlannedColumn> key) {
        return key.isEmpty()
                ? key
                : Stream.concat(withShare(key).stream(), multiplied().stream())
                        .distinct()
                        .toList();
    }

    List<PlannedColumn> withShare(List<PlannedColumn> others) {
        return Stream.concat(share.filter(column -> !others.contains(column)).stream(), others.stream())
                .toList();
    }

    /** The plain or hashed copies of these source columns, if each has one. */
    Optional<List<PlannedColumn>> copiesOf(List<String> sourceColumns) {
        return copies.keySet().containsAll(sourceColumns)
                ? Optional.of(sourceColumns.stream().map(copies::get).toList())
                : Optional.empty();
    }

    /** Whether every source column is copied as it is under its own name, so that SQL which names them still holds. */
    boolean keepsEveryName() {
        List<String> names = sourceColumns();
        return copiesOf(names)
                .filter(all -> all.stream()
                        .allMatch(column -> !column.hashes() && column.fitting().equals(Fitting.EXACT)))
                .map(Plan::names)
                .equals(Optional.of(names));
    }

    /** Without those that the table has gained on its way from another node. */
    private List<String> sourceColumns() {
        return mapping.source().columnNames().stream()
                .filter(name -> !Carried.isOwn(name))
                .toList();
    }

    /** Runs a script, or reads what it gave at the source's node. */
    Fitter.Source results(Value.Scripted scripted, Dml dml) {
        List<Column> read = mapping.source().columns();
        return Carried.find(mapping, Carried.ofScript(scripted, dml))
                .<Fitter.Source>map(carried -> input -> carried.resultIn(input.fields()))
                .orElse(input -> scripted.script().evaluateChange(input.images(read, dml)));
    }

    static List<String> names(List<PlannedColumn> columns) {
        return columns.stream().map(PlannedColumn::name).toList();
    }

    private void add(ColumnSettings settings, Checks checks) {
        if (settings.has(Rule.Remove.class)) {
            checks.sourceColumn(mapping.source(), settings.name(), settings.location());
        } else if (settings.has(Rule.Identity.class)) {
            generated.add(settings);
        } else {
            PlannedColumn column = new Resolver(mapping, settings, checks).column();
            columns.add(column);
            column.standsFor()
                    .map(Column::name)
                    .ifPresent(original -> copies.merge(
                            original,
                            column,
                            (first, next) ->
                                    !next.hashes() && (first.hashes() || original.equals(next.name())) ? next : first));
        }
    }

    private void addOthers(Checks checks) {
        Table source = mapping.source();
        IntoSettings into = mapping.into();
        Set<String> taken = new HashSet<>(Masks.of(source, List.of(into)).all());
        into.columns()
                .forEach(column -> Names.find(column.name(), source.columnNames(), name -> name)
                        .ifPresent(taken::add));
        taken.addAll(copies.keySet());
        columnsToRows().forEach(from -> taken.add(from.column().name()));
        Masks inherited = into.audit() ? mapping.tableMasks() : new Masks(Set.of(), Set.of());
        for (String name : sourceColumns()) {
            boolean hashed = inherited.hashed().contains(name);
            boolean leftOut = inherited.removed().contains(name)
                    || source.column(name).declared().equals(DirectorySnapshot.ONLY_BY_NAME);
            if (!taken.contains(name) && (hashed || !leftOut)) {
                if (!hashed) {
                    new PlanChecks(this, checks).checkHidesNoMask(source.column(name));
                }
                add(
                        ColumnSettings.of(name, hashed ? new Rule.Hash(name) : new Rule.Copy(name), into.location()),
                        checks);
            }
        }
    }

    private void addOwn(String name, Rule rule, Location location, Checks checks) {
        if (Stream.concat(names(columns).stream(), generated.stream().map(ColumnSettings::name))
                .anyMatch(name::equalsIgnoreCase)) {
            checks.refuse(
                    location,
                    "Rowcast would add column " + name + " to " + mapping.targetName() + ", which has one already",
                    "copy that one under another name; or, if it holds the source's external id, use `owner_column`");
        } else {
            add(ColumnSettings.of(name, rule, location), checks);
        }
    }

    private void addShare(MappingSettings.Share declared, Checks checks) {
        if (declared.added()) {
            addOwn(declared.column(), new Rule.OfVariable(Variable.SOURCE_NODE_ID), declared.location(), checks);
        }
        share = Names.find(declared.column(), columns, PlannedColumn::name)
                .or(() -> Names.find(declared.column(), copies.keySet(), name -> name)
                        .map(copies::get))
                .filter(column -> column.canBeKey() && !column.hashes() && !column.multiplies());
        if (share.isEmpty() && checks.passed()) {
            checks.refuse(
                    declared.location(),
                    "owner_column " + declared.column() + " is not a column that is copied to " + mapping.targetName(),
                    "correct the name and copy the column, or use `origin_column` to add one");
        }
    }
}
