package io.rowcast.transform;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;

/** Cuts text, and rounds numbers and times, to what a type keeps. It leaves a value that is too large as it is. */
final class Truncation {
    private Truncation() {}

    static Object to(ColumnType type, Object value) {
        if (type instanceof TextType text && text.maxLength() > 0) {
            String whole = Values.text(value);
            return whole.substring(
                    0,
                    whole.offsetByCodePoints(0, Math.min(text.maxLength(), whole.codePointCount(0, whole.length()))));
        } else if (type instanceof IntegerType) {
            return Values.number(value).setScale(0, RoundingMode.HALF_UP);
        } else if (type instanceof DecimalType decimal && decimal.precision() > 0) {
            return Values.number(value).setScale(decimal.scale(), RoundingMode.HALF_UP);
        } else if (type instanceof FloatType || (type instanceof DynamicType && value instanceof BigDecimal)) {
            double nearest = Values.number(value).doubleValue();
            nearest = type.equals(new FloatType(Float.SIZE)) ? (float) nearest : nearest;
            boolean textual = type instanceof DynamicType dynamic && dynamic.affinity() == DynamicType.Affinity.TEXT;
            return Double.isFinite(nearest) && !textual ? (Object) nearest : value;
        } else if (type instanceof TemporalType temporal) {
            return time(temporal, value instanceof String text ? temporal.decode(text) : value);
        }
        return value;
    }

    private static Object time(TemporalType type, Object value) {
        Object given = value instanceof OffsetDateTime instant ? instant.withOffsetSameInstant(ZoneOffset.UTC) : value;
        if (!(given instanceof Temporal time) || given instanceof LocalDate) {
            return given;
        } else if (type.kind() == TemporalType.Kind.DATE) {
            return given instanceof LocalTime ? given : LocalDate.from(time);
        }
        long unit = (long) Math.pow(10, 9 - type.precision());
        long nanos = time.getLong(ChronoField.NANO_OF_DAY);
        long rounded = (nanos + unit / 2) / unit * unit;
        // Rounding never moves a time to the next day.
        return time.with(
                ChronoField.NANO_OF_DAY,
                ChronoField.NANO_OF_DAY.range().isValidValue(rounded) ? rounded : rounded - unit);
    }
}
