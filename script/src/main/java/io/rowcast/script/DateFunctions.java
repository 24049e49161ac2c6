package io.rowcast.script;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TemporalType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;

/** Functions of dates and times. An instant counts as its time in UTC, and text as the date or time that it spells. */
final class DateFunctions {
    private static final ColumnType COUNT = new IntegerType(Integer.SIZE);
    private static final int NANO_DIGITS = 9;
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "year", ChronoUnit.YEARS,
            "month", ChronoUnit.MONTHS,
            "week", ChronoUnit.WEEKS,
            "day", ChronoUnit.DAYS,
            "hour", ChronoUnit.HOURS,
            "minute", ChronoUnit.MINUTES,
            "second", ChronoUnit.SECONDS);

    private DateFunctions() {}

    static void addTo(Functions all) {
        field(all, "year", ChronoField.YEAR);
        field(all, "month", ChronoField.MONTH_OF_YEAR);
        field(all, "day", ChronoField.DAY_OF_MONTH);
        field(all, "day_of_week", ChronoField.DAY_OF_WEEK);
        field(all, "day_of_year", ChronoField.DAY_OF_YEAR);
        field(all, "hour", ChronoField.HOUR_OF_DAY);
        field(all, "minute", ChronoField.MINUTE_OF_HOUR);
        field(all, "second", ChronoField.SECOND_OF_MINUTE);
        all.define("quarter", 1, 1, COUNT, given -> (wall(given.get(0)).getMonthValue() + 2L) / 3);
        all.define("date", 1, 1, TemporalType.DATE, given -> wall(given.get(0)).toLocalDate());
        all.define(
                "time",
                1,
                1,
                TemporalType.TIME,
                given -> temporal(given.get(0)) instanceof LocalTime time
                        ? time
                        : wall(given.get(0)).toLocalTime());
        all.define("timestamp", 1, 1, TemporalType.TIMESTAMP, given -> wall(given.get(0)));
        UNITS.forEach((name, unit) -> all.define(
                "add_" + name + "s",
                2,
                2,
                terms -> shift(terms, 0, unit.isDateBased(), (time, given) -> time.plus(given.count(1), unit))));
        all.define("date_trunc", 2, 2, terms -> {
            ChronoUnit unit = unit(terms.get(0));
            return shift(terms, 1, true, (time, given) -> start(time, unit));
        });
        all.define("date_diff datediff", 3, 3, terms -> {
            ChronoUnit unit = unit(terms.get(0));
            return Functions.strict(
                    new IntegerType(Long.SIZE), terms, given -> unit.between(wall(given.get(1)), wall(given.get(2))));
        });
        all.define("epoch", 1, 1, DecimalType.UNLIMITED, given -> epoch(wall(given.get(0))));
        all.define("from_epoch", 1, 1, TemporalType.INSTANT, given -> fromEpoch(given.number(0)));
        all.define(
                "to_zone",
                2,
                2,
                TemporalType.TIMESTAMP,
                given -> wall(given.get(0))
                        .atOffset(ZoneOffset.UTC)
                        .atZoneSameInstant(ZoneId.of(given.text(1)))
                        .toLocalDateTime());
        all.define(
                "from_zone",
                2,
                2,
                TemporalType.INSTANT,
                given -> wall(given.get(0)).atZone(ZoneId.of(given.text(1))).toOffsetDateTime());
        DateFormats.addTo(all);
    }

    static Object temporal(Object value) {
        try {
            return value instanceof String text ? TemporalType.TIMESTAMP.decode(text) : value;
        } catch (InvalidValueException notATime) {
            throw Operands.wrongKind(value, "a date or time");
        }
    }

    static LocalDateTime wall(Object value) {
        Object time = temporal(value);
        if (time instanceof LocalDate date) {
            return date.atStartOfDay();
        } else if (time instanceof OffsetDateTime instant) {
            return instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
        } else if (time instanceof LocalDateTime wall) {
            return wall;
        }
        throw Operands.wrongKind(value, "a finite date");
    }

    private static void field(Functions all, String name, ChronoField field) {
        all.define(
                name,
                1,
                1,
                COUNT,
                given -> temporal(given.get(0)) instanceof LocalTime time
                        ? time.getLong(field)
                        : wall(given.get(0)).getLong(field));
    }

    /** A function whose result is of the same kind as the argument at a position. */
    private static Term shift(
            List<Term> terms,
            int at,
            boolean keepsDates,
            BiFunction<LocalDateTime, Functions.Arguments, LocalDateTime> move) {
        TemporalType.Kind kind = terms.get(at).type() instanceof TemporalType type ? type.kind() : null;
        ColumnType type = kind == TemporalType.Kind.INSTANT ? TemporalType.INSTANT : TemporalType.TIMESTAMP;
        return Functions.strict(
                kind == TemporalType.Kind.DATE && keepsDates ? TemporalType.DATE : type, terms, given -> {
                    Object time = temporal(given.get(at));
                    LocalDateTime moved = move.apply(wall(time), given);
                    if (time instanceof LocalDate && keepsDates) {
                        return moved.toLocalDate();
                    }
                    return time instanceof OffsetDateTime ? moved.atOffset(ZoneOffset.UTC) : moved;
                });
    }

    private static ChronoUnit unit(Term term) {
        ChronoUnit unit =
                UNITS.get(term.requireLiteral("a unit").toLowerCase(Locale.ROOT).replaceFirst("s$", ""));
        if (unit == null) {
            throw new ScriptException(
                    "names an unknown unit of time",
                    "write 'year', 'month', 'week', 'day', 'hour', 'minute' or 'second'");
        }
        return unit;
    }

    private static LocalDateTime start(LocalDateTime time, ChronoUnit unit) {
        LocalDate date = time.toLocalDate();
        return switch (unit) {
            case YEARS -> date.withDayOfYear(1).atStartOfDay();
            case MONTHS -> date.withDayOfMonth(1).atStartOfDay();
            case WEEKS ->
                date.with(TemporalAdjusters.previousOrSame(DayOfWeek.MONDAY)).atStartOfDay();
            default -> time.truncatedTo(unit);
        };
    }

    private static BigDecimal epoch(LocalDateTime time) {
        BigDecimal fraction = BigDecimal.valueOf(time.getLong(ChronoField.NANO_OF_SECOND), NANO_DIGITS);
        return BigDecimal.valueOf(time.toEpochSecond(ZoneOffset.UTC)).add(fraction.stripTrailingZeros());
    }

    private static OffsetDateTime fromEpoch(BigDecimal seconds) {
        BigDecimal whole = seconds.setScale(0, RoundingMode.FLOOR);
        long nanos = seconds.subtract(whole).movePointRight(NANO_DIGITS).longValueExact();
        return Instant.ofEpochSecond(whole.longValueExact(), nanos).atOffset(ZoneOffset.UTC);
    }
}
