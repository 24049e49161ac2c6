package io.rowcast.transform;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where a target column's value comes from, as the configuration says it. */
public sealed interface Rule {
    record Copy(String column) implements Rule {}

    record CopyIfChanged(String column) implements Rule {}

    record Constant(@Nullable Object value) implements Rule {
        /** Tells the number 1 from the text, as a fingerprint must. */
        @Override
        public String toString() {
            return value instanceof String text ? text.length() + "'" + text : String.valueOf(value);
        }
    }

    /** Any variable but {@code old_column_value}. */
    record OfVariable(Variable variable) implements Rule {}

    /** The variable {@code old_column_value}: what a source column held before the change. */
    record OldValue(String column) implements Rule {}

    record OfScript(String text) implements Rule {}

    record Hash(String column) implements Rule {}

    /** With no {@code otherwise}, a value that is not listed passes through. */
    record ValueMap(
            String column,
            Map<String, Constant> values,
            @Nullable Constant otherwise) implements Rule {}

    record Lookup(String sql, Constant otherwise) implements Rule {}

    record Additive(String column) implements Rule {}

    record MultiplyByQuery(String sql) implements Rule {}

    /** One row for each label. {@code columns} is empty, or names the source column of each. */
    record Multiply(List<Constant> labels, List<String> columns) implements Rule {}

    /** The target generates the value. */
    record Identity() implements Rule {}

    /** The source column of this name is not copied. */
    record Remove() implements Rule {}
}
