package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Index;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Works out the tables that a stream's mappings need, for creating those that the target lacks. */
public final class TargetSchema {
    private TargetSchema() {}

    /**
     * One table for each distinct target, in order, still in the terms of the source's engine. A query at the target
     * that fails is no problem yet if it names one of these tables, which may have to be created first.
     */
    public static List<Table> wanted(List<Mapping> all, TableTransform.Context context, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        Map<TableName, List<Plan>> byTarget = new LinkedHashMap<>();
        all.stream()
                .flatMap(mapping -> Plan.of(mapping, problems).stream())
                .forEach(plan -> byTarget.computeIfAbsent(plan.mapping().targetName(), name -> new ArrayList<>())
                        .add(plan));
        Map<RowQuery, Optional<ColumnType>> known = new HashMap<>();
        Function<RowQuery, Optional<ColumnType>> queryTypes = text -> known.computeIfAbsent(
                text,
                query -> query.answered()
                        .map(RowQuery.Answered::type)
                        .or(() -> query.check(
                                        context, byTarget.keySet().stream().anyMatch(query::namesAtTarget), checks)
                                .map(prepared -> prepared.columns().get(0).type())));
        WantedConstraints constraints = new WantedConstraints(byTarget.values());
        return byTarget.values().stream()
                .map(plans -> table(plans, constraints, queryTypes))
                .toList();
    }

    private static Table table(
            List<Plan> plans, WantedConstraints constraints, Function<RowQuery, Optional<ColumnType>> queryTypes) {
        Plan first = plans.get(0);
        Map<String, Column> columns = new LinkedHashMap<>();
        // Mappings may spell one column in different letter cases, and one mapping may have both as columns.
        Function<String, String> spelled = name -> plans.size() == 1
                ? name
                : Names.find(name, columns.keySet(), each -> each).orElse(name);
        Map<List<Object>, Index> indexes = new LinkedHashMap<>();
        for (Plan plan : plans) {
            plan.generated()
                    .forEach(column ->
                            columns.putIfAbsent(spelled.apply(column.name()), WantedColumns.generated(column)));
            WantedColumns wanted = new WantedColumns(plan, queryTypes);
            boolean alone = plans.size() == 1 && !plan.mapping().into().audit();
            List<String> key = WantedConstraints.key(plan);
            for (PlannedColumn column : plan.columns()) {
                columns.merge(
                        spelled.apply(column.name()),
                        wanted.of(column, key.contains(column.name()), alone),
                        WantedColumns::common);
            }
            for (Index index : constraints.indexes(plan)) {
                List<String> names = index.columns().stream().map(spelled).toList();
                indexes.putIfAbsent(
                        plans.size() == 1 ? List.of(index) : List.of(index.unique(), names),
                        new Index(index.name(), index.unique(), names, index.definition()));
            }
        }
        return new Table(
                first.mapping().targetName(),
                first.mapping().source().engine(),
                List.copyOf(columns.values()),
                WantedConstraints.primaryKey(first),
                List.copyOf(indexes.values()),
                constraints.foreignKeys(first));
    }
}
