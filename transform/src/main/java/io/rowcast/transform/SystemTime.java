package io.rowcast.transform;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TemporalType;
import java.time.Instant;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Function;

/** Writes a moment, in UTC, in the fullest form that a column holds. */
final class SystemTime {
    private static final OffsetDateTime LONGEST =
            OffsetDateTime.of(2000, 12, 31, 23, 59, 59, 999_999_999, ZoneOffset.UTC);
    private static final int MICROSECOND = 1000;
    private static final int SECOND = 1_000_000_000;

    private static final Function<OffsetDateTime, Object> WALL = OffsetDateTime::toLocalDateTime;
    private static final Function<OffsetDateTime, Object> DATE = OffsetDateTime::toLocalDate;

    private SystemTime() {}

    /** Throws {@link InvalidValueException} if no form fits. */
    static FieldWriter writer(Variable variable, Function<Input, Instant> moment, Fitter fitter) {
        ColumnType meant = Kinds.meant(fitter.type()) instanceof TemporalType temporal ? temporal : fitter.type();
        for (Function<OffsetDateTime, Object> form : forms(variable, meant)) {
            for (long unit = MICROSECOND; unit <= SECOND; unit *= 10) {
                int nanos = (int) unit;
                Function<OffsetDateTime, Object> cut =
                        time -> form.apply(time.withNano(time.getNano() / nanos * nanos));
                if (fits(meant, cut.apply(LONGEST))) {
                    return fitter.writer(input -> cut.apply(moment.apply(input).atOffset(ZoneOffset.UTC)));
                }
            }
        }
        throw new InvalidValueException("a date or time, and the column holds neither");
    }

    private static List<Function<OffsetDateTime, Object>> forms(Variable variable, ColumnType type) {
        TemporalType.Kind kind = type instanceof TemporalType temporal ? temporal.kind() : null;
        if (variable == Variable.SYSTEM_DATE) {
            return List.of(DATE, time -> time.with(LocalTime.MIDNIGHT));
        } else if (kind == TemporalType.Kind.TIME) {
            return List.of(OffsetDateTime::toLocalTime);
        }
        return variable == Variable.SYSTEM_TIMESTAMP_UTC || kind == TemporalType.Kind.TIMESTAMP
                ? List.of(WALL, time -> time, DATE)
                : List.of(time -> time, WALL, DATE);
    }

    private static boolean fits(ColumnType type, Object value) {
        try {
            type.encode(value);
            return true;
        } catch (InvalidValueException doesNot) {
            return false;
        }
    }
}
