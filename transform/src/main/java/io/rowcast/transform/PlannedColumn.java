package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.Column;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A target column, with its value for each DML type that has a rule. */
record PlannedColumn(String name, Map<Dml, Value> values, boolean key, Fitting fitting, Location location) {
    Optional<Value> on(Dml dml) {
        return Optional.ofNullable(values.get(dml));
    }

    /** The value, if inserts and updates both write it and the source row alone decides it. */
    Optional<Value> repeatable() {
        return always().filter(Value::isRepeatable);
    }

    /** The value that a soft delete writes: none if the column already holds what the rule would give. */
    Optional<Value> onSoftDelete() {
        return on(Dml.DELETE).filter(value -> !value.isSteady() || !always().equals(Optional.of(value)));
    }

    boolean canBeKey() {
        return repeatable().isPresent() && onSoftDelete().isEmpty();
    }

    boolean adds() {
        return values.get(Dml.INSERT) instanceof Value.Added;
    }

    boolean multiplies() {
        return values.get(Dml.INSERT) instanceof Value.Labelled || values.get(Dml.INSERT) instanceof Value.Queried;
    }

    boolean hashes() {
        return values.get(Dml.INSERT) instanceof Value.Hashed;
    }

    boolean readsRow() {
        return values.values().stream().anyMatch(Value::readsRow);
    }

    /** The source column that this one always equals. */
    Optional<Column> original() {
        return canBeKey() && values.get(Dml.INSERT) instanceof Value.Copied copied
                ? Optional.of(copied.column())
                : Optional.empty();
    }

    /** The source column that this one always equals, or is the hash of. */
    Optional<Column> standsFor() {
        return canBeKey() && values.get(Dml.INSERT) instanceof Value.Hashed hashed
                ? Optional.of(hashed.from().column())
                : original();
    }

    /** The source columns in which two rows agree if they agree in this one. */
    Set<String> tellsApart() {
        return values.get(Dml.INSERT) instanceof Value.Scripted scripted
                        && scripted.script().isReversible()
                ? scripted.inputs()
                : standsFor().map(column -> Set.of(column.name())).orElse(Set.of());
    }

    private Optional<Value> always() {
        return on(Dml.INSERT).filter(value -> value.equals(values.get(Dml.UPDATE)));
    }
}
