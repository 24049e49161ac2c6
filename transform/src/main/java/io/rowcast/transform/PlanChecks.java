package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Finds the rules of a plan that cannot work together, whatever the target table is like. */
record PlanChecks(Plan plan, Checks checks) {
    void run() {
        plan.columns().forEach(this::checkColumn);
        if (plan.columns().isEmpty()) {
            checks.refuse(
                    plan.mapping().into().location(),
                    "no column of " + target() + " would be written",
                    "copy at least one");
        }
        checkKey(plan.key());
    }

    void checkKey(List<PlannedColumn> key) {
        for (PlannedColumn column : key) {
            if (!column.canBeKey()) {
                checks.refuse(
                        column.location(),
                        "key column " + column.name() + " is not repeatable: an update or a delete would not give it"
                                + " the value that the insert did, and so would not find the row",
                        "give it one copy, const, hash, map or script rule without `when`, or remove `key: true`");
            } else if (!column.fitting().isExact()) {
                checks.refuse(
                        column.location(),
                        "`on_invalid` could give two rows the same value in key column " + column.name(),
                        "remove it, and use a column that holds every value");
            }
        }
        // A grand total is one row on purpose.
        if (checks.passed()
                && !key.isEmpty()
                && !plan.adds()
                && key.stream().noneMatch(column -> column.readsRow() && !column.multiplies())) {
            checks.refuse(
                    key.get(0).location(),
                    "every row of " + target() + " would have the same key",
                    "add `key: true` to the columns that tell the rows apart");
        }
    }

    /** A generated column that is copied unasked must not give away the masked column that it is made from. */
    void checkHidesNoMask(Column copied) {
        String formula = copied.origin() == Column.Origin.COMPUTED ? copied.expression() : null;
        for (String masked : plan.mapping().maskedColumns()) {
            if (formula != null && RowQuery.mentions(formula, masked)) {
                checks.refuse(
                        plan.mapping().into().location(),
                        "column " + copied.name() + " is generated from masked column " + masked
                                + ", and would be copied to " + target(),
                        "name it under `columns`, to hash, remove or copy it");
            }
        }
    }

    private void checkColumn(PlannedColumn column) {
        Collection<Value> values = column.values().values();
        if (plan.mapping().into().audit() && (column.adds() || column.multiplies())) {
            refuse(
                    column,
                    "cannot add or multiply in an audit table, which gets one row for each change",
                    "use `copy`");
        } else if (column.multiplies() && !plan.multiplied().equals(Optional.of(column))) {
            refuse(column, "is the second to multiply the rows", "keep one `multiply`, or add another item to `into`");
        } else if (plan.adds() && values.stream().anyMatch(Value.Queried.class::isInstance)) {
            refuse(
                    column,
                    "multiplies by a query, whose rows may have changed by the time that a sum is taken back",
                    "multiply by a list, or remove `additive`");
        } else if (values.contains(new Value.ColumnValue())
                && plan.columnsToRows().isEmpty()) {
            refuse(
                    column,
                    "has the variable column_value, but no columns become rows",
                    "give another column `multiply: {columns: [a, b]}`");
        }
    }

    private void refuse(PlannedColumn column, String what, String fix) {
        checks.refuse(column.location(), "column " + column.name() + " of " + target() + " " + what, fix);
    }

    private TableName target() {
        return plan.mapping().targetName();
    }
}
