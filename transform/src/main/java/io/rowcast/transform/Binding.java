package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Table;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A plan's columns matched with those of a real target table, and the key that finds its rows. */
final class Binding {
    private final Plan plan;
    private final Table target;
    private final Checks checks;
    // By the target's spelling of the name, in the order of the plan.
    private final Map<String, PlannedColumn> written = new LinkedHashMap<>();
    private final Map<String, String> spellings = new HashMap<>();
    private final List<String> key;

    Binding(Plan plan, Table target, Checks checks) {
        this.plan = plan;
        this.target = target;
        this.checks = checks;
        plan.columns().forEach(this::match);
        key = chooseKey();
        // After a misspelt column, these would only repeat the news.
        if (checks.passed()) {
            checkRequiredColumns();
            checkKey();
        }
    }

    Destination destination() {
        List<String> repeatable = written.entrySet().stream()
                .filter(entry -> entry.getValue().repeatable().isPresent())
                .map(Map.Entry::getKey)
                .toList();
        return new Destination(target, List.copyOf(written.keySet()), key, repeatable);
    }

    /** In the order of the destination's columns. */
    List<PlannedColumn> columns() {
        return List.copyOf(written.values());
    }

    private void match(PlannedColumn planned) {
        checks.targetColumn(target, planned.name(), planned.location()).ifPresent(column -> {
            if (column.origin() == Column.Origin.COMPUTED) {
                if (planned.original().isEmpty()) {
                    checks.refuse(
                            planned.location(),
                            name(column) + " is computed, and cannot be written",
                            "remove its rule");
                }
            } else if (written.putIfAbsent(column.name(), planned) == null) {
                spellings.put(planned.name(), column.name());
            } else {
                checks.refuse(
                        planned.location(),
                        name(column) + " would be written twice, under names that differ only in letter case",
                        "list the columns under `columns`, each with a target column of its own");
            }
        });
    }

    private List<String> chooseKey() {
        List<String> planned = Plan.names(plan.key());
        if (!planned.isEmpty() && spellings.keySet().containsAll(planned)) {
            return planned.stream().map(spellings::get).toList();
        }
        boolean ownKeyIsWritten =
                target.key().stream().map(written::get).allMatch(column -> column != null && column.canBeKey());
        return ownKeyIsWritten ? target.key() : List.of();
    }

    private void checkRequiredColumns() {
        for (Column column : target.columns()) {
            PlannedColumn planned = written.get(column.name());
            if (column.needsValue()
                    && (planned == null || planned.on(Dml.INSERT).isEmpty())) {
                refuse(
                        name(column) + " is NOT NULL with no default, and an insert gives it no value",
                        "add a rule for it under `columns`, or give the column a default");
            }
        }
    }

    private void checkKey() {
        if (!key.isEmpty()) {
            return;
        }
        Mapping mapping = plan.mapping();
        IntoSettings into = mapping.into();
        String fix = "mark the columns that identify a row with `key: true`, or name the source's under `key`";
        // A key that the target computes is not lost: the columns that it is computed from find the row.
        if (!mapping.sourceKey().isEmpty() && plan.key().isEmpty()) {
            refuse(
                    "the key of " + mapping.source().name() + " (" + String.join(", ", mapping.sourceKey())
                            + ") is not copied to " + target.name() + ", and no other key finds its rows there",
                    "copy the key, or mark the columns that identify a row with `key: true`");
        } else if (into.onInsert() == IntoSettings.OnInsert.UPSERT) {
            refuse("`on_insert: upsert` needs a key, and " + target.name() + " has none", fix);
        } else if (into.onDelete() == IntoSettings.OnDelete.UPDATE) {
            refuse("`on_delete: update` needs a key, and " + target.name() + " has none", fix);
        } else if (written.values().stream()
                .allMatch(column -> column.repeatable().isEmpty())) {
            refuse("no column of " + target.name() + " could find a row again", "copy at least one source column");
        }
    }

    private void refuse(String what, String fix) {
        checks.refuse(plan.mapping().into().location(), what, fix);
    }

    private String name(Column column) {
        return "column " + column.name() + " of target table " + target.name();
    }
}
