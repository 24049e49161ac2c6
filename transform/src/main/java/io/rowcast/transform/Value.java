package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.script.Script;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule whose names have been found in the source table. */
sealed interface Value {
    /** Whether the source row alone decides it. */
    default boolean isRepeatable() {
        return !(this instanceof Old || this instanceof IfChanged || this instanceof LookedUp || this instanceof Added);
    }

    /** Whether a delete would only give it the value that the row has already. */
    default boolean isSteady() {
        return isRepeatable() || this instanceof IfChanged || this instanceof LookedUp;
    }

    default boolean readsRow() {
        return true;
    }

    record Copied(Column column, int position) implements Value {
        @Nullable
        Object in(Fields fields) {
            String text = fields.text(position);
            return text == null ? null : column.type().decode(text);
        }
    }

    record Old(Copied from) implements Value {}

    record IfChanged(Copied from) implements Value {}

    record Hashed(Copied from) implements Value {}

    record Added(Copied from) implements Value {}

    record Mapped(Copied from, Rule.ValueMap map) implements Value {}

    record LookedUp(RowQuery query, Rule.Constant otherwise) implements Value {}

    /** What tells apart the rows that a query makes of one. */
    record Queried(RowQuery query) implements Value {}

    /** What tells apart the rows that a list makes of one. {@code columns} is empty, or has one for each label. */
    record Labelled(List<Object> labels, List<Copied> columns) implements Value {}

    /** The value of the column that a row's label stands for. */
    record ColumnValue() implements Value {}

    record Fixed(@Nullable Object value) implements Value {
        @Override
        public boolean readsRow() {
            return false;
        }
    }

    record Named(Variable variable) implements Value {
        @Override
        public boolean isRepeatable() {
            return variable.isRepeatable();
        }

        @Override
        public boolean readsRow() {
            return false;
        }
    }

    record Scripted(Script script) implements Value {
        @Override
        public boolean isRepeatable() {
            return !script.readsChange();
        }

        @Override
        public boolean readsRow() {
            return script.readsColumns();
        }
    }
}
