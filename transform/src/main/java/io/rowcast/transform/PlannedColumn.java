package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.Column;
import java.util.Map;
import java.util.Optional;

/** A target column, with its value for each DML type that has a rule. */
record PlannedColumn(String name, Map<Dml, Value> values, boolean key, Location location) {
    Optional<Value> on(Dml dml) {
        return Optional.ofNullable(values.get(dml));
    }

    /** The value, if inserts and updates both write it and the source row alone decides it. */
    Optional<Value> repeatable() {
        return on(Dml.INSERT).filter(value -> value.isRepeatable() && value.equals(values.get(Dml.UPDATE)));
    }

    /** The value that a soft delete writes: none if the column already holds what the rule would give. */
    Optional<Value> onSoftDelete() {
        return on(Dml.DELETE).filter(value -> !repeatable().equals(Optional.of(value)));
    }

    boolean canBeKey() {
        return repeatable().isPresent() && onSoftDelete().isEmpty();
    }

    /** The source column that this one always equals. */
    Optional<Column> original() {
        return canBeKey() && values.get(Dml.INSERT) instanceof Value.Copied copied
                ? Optional.of(copied.column())
                : Optional.empty();
    }
}
