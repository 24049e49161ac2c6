package io.rowcast.core.type;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times as SQL writes them: {@code 2024-01-15 12:00:00.00012+00}, and {@code BC} at the end. */
final class TemporalText {
    private static final Pattern PARTS = Pattern.compile("""
            (?: (?<year>\\d{4,7}) - (?<month>\\d\\d) - (?<day>\\d\\d) )?
            (?: (?: ^ | (?<=\\d)[\\x20T] ) (?<hour>\\d\\d) : (?<minute>\\d\\d)
                (?: : (?<second>\\d\\d) (?: \\. (?<fraction>\\d{1,9}) )? )?
                (?: \\x20? (?<zone> Z | [+-]\\d\\d (?: :?\\d\\d ){0,2} ) )? )?
            (?<bc>\\x20BC)?""", Pattern.COMMENTS);

    private TemporalText() {}

    static Optional<Object> parse(String text) {
        Matcher parts = PARTS.matcher(text);
        if (text.equals(EdgeOfTime.END_OF_DAY.text()) || !parts.matches()) {
            return Optional.ofNullable(EdgeOfTime.parse(text));
        }
        try {
            return Optional.ofNullable(assemble(parts));
        } catch (DateTimeException outOfRange) {
            return Optional.empty();
        }
    }

    private static @Nullable Object assemble(Matcher parts) {
        LocalTime time = null;
        if (parts.group("hour") != null) {
            String fraction = Objects.requireNonNullElse(parts.group("fraction"), "");
            int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
            time = LocalTime.of(number(parts, "hour"), number(parts, "minute"), number(parts, "second"), nanos);
        }
        String zone = parts.group("zone");
        if (parts.group("year") == null) {
            return zone == null && parts.group("bc") == null ? time : null;
        }
        int year = number(parts, "year");
        if (year == 0) {
            return null;
        }
        LocalDate date =
                LocalDate.of(parts.group("bc") == null ? year : 1 - year, number(parts, "month"), number(parts, "day"));
        if (time == null) {
            return date;
        }
        return zone == null ? date.atTime(time) : date.atTime(time).atOffset(ZoneOffset.of(zone));
    }

    private static int number(Matcher parts, String name) {
        return Integer.parseInt(Objects.requireNonNullElse(parts.group(name), "0"));
    }

    static String format(Object value, String utc) {
        if (value instanceof LocalTime time) {
            return time(time);
        } else if (value instanceof LocalDate date) {
            return date(date, "");
        } else if (value instanceof LocalDateTime wall) {
            return date(wall.toLocalDate(), " " + time(wall.toLocalTime()));
        }
        OffsetDateTime instant = ((OffsetDateTime) value).withOffsetSameInstant(ZoneOffset.UTC);
        return date(instant.toLocalDate(), " " + time(instant.toLocalTime()) + utc);
    }

    private static String date(LocalDate date, String time) {
        int year = date.getYear();
        return padded(year > 0 ? year : 1 - year, 4) + "-" + padded(date.getMonthValue(), 2) + "-"
                + padded(date.getDayOfMonth(), 2) + time + (year > 0 ? "" : " BC");
    }

    /** By hand, since a formatter takes longer than all the rest of a rule. */
    private static String time(LocalTime time) {
        int fraction = time.getNano();
        int digits = 9;
        for (; fraction != 0 && fraction % 10 == 0; digits--) {
            fraction /= 10;
        }
        return padded(time.getHour(), 2) + ":" + padded(time.getMinute(), 2) + ":" + padded(time.getSecond(), 2)
                + (fraction == 0 ? "" : "." + padded(fraction, digits));
    }

    private static String padded(int number, int width) {
        String digits = Integer.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }
}
