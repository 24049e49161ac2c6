package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.script.Script;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the writer of a value for a target column, doing beforehand all that does not depend on the row. */
record FieldWriters(Table source, TableTransform.Context context) {
    /** Throws {@link InvalidValueException} if the column can never take the value. */
    FieldWriter of(Value value, Dml dml, Column target) {
        ColumnType type = target.type();
        if (value instanceof Value.Copied copied) {
            return copy(Input::fields, copied.position(), copied.column().type(), type);
        } else if (value instanceof Value.Old old) {
            return dml == Dml.INSERT
                    ? fixed(null, target)
                    : copy(Input::oldFields, old.position(), old.column().type(), type);
        } else if (value instanceof Value.Fixed fixed) {
            return fixed(fixed.value(), target);
        } else if (value instanceof Value.Scripted scripted) {
            return script(scripted.script(), type);
        }
        return variable(((Value.Named) value).variable(), dml, target);
    }

    private static FieldWriter copy(Function<Input, Fields> which, int position, ColumnType from, ColumnType to) {
        if (to.takesUnchanged(from)) {
            return (input, row) -> row.copy(which.apply(input), position);
        }
        return (input, row) -> {
            String text = which.apply(input).text(position);
            row.add(text == null ? null : to.convert(from, text));
        };
    }

    private static FieldWriter fixed(@Nullable Object value, Column target) {
        if (value == null && !target.nullable()) {
            throw new InvalidValueException("NULL, and the column is NOT NULL");
        }
        Fields field =
                Row.of(value == null ? null : target.type().encode(value)).fields();
        return (input, row) -> row.copy(field, 0);
    }

    private FieldWriter script(Script script, ColumnType type) {
        return (input, row) -> {
            Object result = script.evaluate(position -> {
                String text = input.fields().text(position);
                return text == null
                        ? null
                        : source.columns().get(position).type().decode(text);
            });
            row.add(result == null ? null : type.encode(result));
        };
    }

    private FieldWriter variable(Variable variable, Dml dml, Column target) {
        String schema = source.name().schema();
        return switch (variable) {
            case SYSTEM_DATE, SYSTEM_TIMESTAMP, SYSTEM_TIMESTAMP_UTC -> SystemTime.writer(variable, target.type());
            case SOURCE_NODE_ID -> fixed(context.sourceId(), target);
            case TARGET_NODE_ID -> fixed(context.targetId(), target);
            case SOURCE_TABLE_NAME -> fixed(source.name().name(), target);
            case SOURCE_SCHEMA_NAME -> fixed(schema.isEmpty() ? context.sourceSchema() : schema, target);
            case SOURCE_DML_TYPE -> fixed(dml.name(), target);
            case DELETE_INDICATOR_FLAG -> fixed(flag(dml == Dml.DELETE, target.type()), target);
            case NULL -> fixed(null, target);
            case OLD_COLUMN_VALUE -> throw new IllegalArgumentException("old_column_value is a rule of its own");
        };
    }

    private static Object flag(boolean set, ColumnType type) {
        ColumnType meant = type instanceof DynamicType dynamic ? dynamic.suggested() : type;
        if (meant instanceof BooleanType || meant instanceof IntegerType || meant instanceof DecimalType) {
            return set;
        }
        return set ? "Y" : "N";
    }
}
