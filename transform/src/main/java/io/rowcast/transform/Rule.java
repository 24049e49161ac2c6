package io.rowcast.transform;

import org.jspecify.annotations.Nullable;

/** Where a target column's value comes from, as the configuration says it. */
public sealed interface Rule {
    record Copy(String column) implements Rule {}

    record Constant(@Nullable Object value) implements Rule {}

    /** Any variable but {@code old_column_value}. */
    record OfVariable(Variable variable) implements Rule {}

    /** The variable {@code old_column_value}: what a source column held before the change. */
    record OldValue(String column) implements Rule {}

    record OfScript(String text) implements Rule {}
}
