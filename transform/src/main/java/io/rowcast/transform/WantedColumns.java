package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import io.rowcast.script.CommonType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The definition that a planned column should have in a table created for it. */
final class WantedColumns {
    private WantedColumns() {}

    static Column of(PlannedColumn planned, boolean inKey, boolean keepFormulas) {
        Set<Value> values = new HashSet<>(planned.values().values());
        if (values.size() > 1 || !(values.iterator().next() instanceof Value.Copied copied)) {
            List<@Nullable ColumnType> types = new ArrayList<>();
            planned.values().values().forEach(value -> types.add(typeOf(value)));
            return Column.of(
                    planned.name(), Objects.requireNonNullElse(CommonType.of(types), TextType.UNLIMITED), !inKey);
        }
        Column source = copied.column();
        boolean alwaysWritten = planned.repeatable().isPresent();
        boolean keepsOrigin = alwaysWritten
                && (source.origin() != Column.Origin.COMPUTED
                        || (keepFormulas && source.name().equals(planned.name())));
        return new Column(
                planned.name(),
                source.type(),
                source.declared(),
                !inKey && (source.nullable() || !alwaysWritten),
                keepsOrigin ? source.origin() : Column.Origin.PLAIN,
                keepsOrigin ? source.expression() : null);
    }

    /** Null for a value that is always NULL. */
    private static @Nullable ColumnType typeOf(Value value) {
        if (value instanceof Value.Copied copied) {
            return copied.column().type();
        } else if (value instanceof Value.Old old) {
            return old.column().type();
        } else if (value instanceof Value.Scripted scripted) {
            return scripted.script().type().orElse(null);
        } else if (value instanceof Value.Fixed fixed) {
            return typeOfConstant(fixed.value());
        }
        return switch (((Value.Named) value).variable()) {
            case SYSTEM_DATE -> TemporalType.DATE;
            case SYSTEM_TIMESTAMP -> TemporalType.INSTANT;
            case SYSTEM_TIMESTAMP_UTC -> TemporalType.TIMESTAMP;
            case NULL -> null;
            default -> TextType.UNLIMITED;
        };
    }

    private static @Nullable ColumnType typeOfConstant(@Nullable Object constant) {
        if (constant instanceof Boolean) {
            return new BooleanType();
        } else if (constant instanceof Long) {
            return new IntegerType(Long.SIZE);
        } else if (constant instanceof BigDecimal) {
            return DecimalType.UNLIMITED;
        }
        return constant == null ? null : TextType.UNLIMITED;
    }
}
