package io.rowcast.reconcile;

import io.rowcast.core.Column;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.EdgeOfTime;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Comparator;

/** The values of a progress column. */
final class Marks {
    private Marks() {}

    /** Text of any other engine is ordered by a collation that only the engine knows. */
    static boolean canHold(Column column) {
        ColumnType type = column.type();
        return type instanceof IntegerType
                || type instanceof DecimalType
                || type instanceof FloatType
                || type instanceof DynamicType
                || (type instanceof TemporalType temporal && temporal.kind() != TemporalType.Kind.TIME);
    }

    /** The order of the column's text forms, as its engine has it. */
    static Comparator<String> order(Column column) {
        return Comparator.comparing(text -> place(column.type(), text));
    }

    /** Where a mark comes in that order, for one that is compared many times. SQLite puts every number before every text. */
    record Place(BigDecimal number, String text) implements Comparable<Place> {
        static final BigDecimal BEYOND = BigDecimal.ONE.scaleByPowerOfTen(400);

        @Override
        public int compareTo(Place other) {
            int byNumber = number.compareTo(other.number);
            return byNumber != 0 ? byNumber : text.compareTo(other.text);
        }
    }

    static Place place(ColumnType type, String text) {
        Object value;
        try {
            value = type.decode(text);
        } catch (InvalidValueException zeroDate) {
            value = EdgeOfTime.BEFORE_ALL;
        }
        if (value instanceof Long
                || value instanceof BigDecimal
                || (value instanceof Double number && Double.isFinite(number))) {
            return new Place(Values.number(value), "");
        } else if (value instanceof TemporalAccessor given) {
            TemporalAccessor time =
                    given instanceof OffsetDateTime instant ? instant.withOffsetSameInstant(ZoneOffset.UTC) : given;
            long nanos = time.isSupported(ChronoField.NANO_OF_DAY) ? time.getLong(ChronoField.NANO_OF_DAY) : 0;
            return new Place(
                    BigDecimal.valueOf(time.getLong(ChronoField.EPOCH_DAY)).add(BigDecimal.valueOf(nanos, 14)), "");
        }
        boolean first = value == EdgeOfTime.BEFORE_ALL || value.equals(Double.NEGATIVE_INFINITY);
        return new Place(first ? Place.BEYOND.negate() : Place.BEYOND, text);
    }
}
