package io.rowcast.core.type;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Optional;

/**
 * A date, a time of day or both, in the proleptic Gregorian calendar. An instant is written in UTC.
 *
 * @param precision the digits kept of a second's fraction
 */
public record TemporalType(Kind kind, int precision) implements ColumnType {
    public static final TemporalType DATE = new TemporalType(Kind.DATE, 0);
    public static final TemporalType TIME = new TemporalType(Kind.TIME, 6);
    public static final TemporalType TIMESTAMP = new TemporalType(Kind.TIMESTAMP, 6);
    public static final TemporalType INSTANT = new TemporalType(Kind.INSTANT, 6);

    /** Which parts a value has. */
    public enum Kind {
        DATE("a date"),
        TIME("a time of day"),
        TIMESTAMP("a date and time without a zone"),
        INSTANT("a date and time with a zone");

        private final String words;

        Kind(String words) {
            this.words = words;
        }
    }

    @Override
    public Object decode(String text) {
        return TemporalText.parse(text).orElseThrow(() -> InvalidValueException.notA(kind.words, text));
    }

    @Override
    public String encode(Object value) {
        Object given = value instanceof String text ? decode(text) : value;
        if (given instanceof EdgeOfTime edge && (edge == EdgeOfTime.END_OF_DAY) == (kind == Kind.TIME)) {
            return edge.text();
        }
        Object fitted = fit(given).orElseThrow(() -> InvalidValueException.notA(kind.words, value));
        if (fitted instanceof TemporalAccessor time
                && kind != Kind.DATE
                && time.get(ChronoField.NANO_OF_SECOND) % (int) Math.pow(10, 9 - precision) != 0) {
            throw new InvalidValueException("a time with more than " + precision + " digits after the second");
        }
        return TemporalText.format(fitted, "+00");
    }

    /** An instant fits a column without a zone as its time in UTC. A zoneless time is no instant. */
    private Optional<Object> fit(Object value) {
        LocalDateTime wall = null;
        if (value instanceof LocalDateTime given) {
            wall = given;
        } else if (value instanceof LocalDate date) {
            wall = date.atStartOfDay();
        } else if (value instanceof OffsetDateTime instant) {
            wall = instant.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
        }
        Optional<LocalDateTime> asWall = Optional.ofNullable(wall);
        return switch (kind) {
            case DATE ->
                asWall.filter(time -> time.toLocalTime().equals(LocalTime.MIDNIGHT))
                        .map(LocalDateTime::toLocalDate);
            case TIME -> Optional.of(value).filter(LocalTime.class::isInstance);
            case TIMESTAMP -> asWall.map(Object.class::cast);
            case INSTANT -> Optional.of(value).filter(OffsetDateTime.class::isInstance);
        };
    }

    @Override
    public boolean takesUnchanged(ColumnType source) {
        return source instanceof TemporalType other && other.kind == kind && other.precision <= precision;
    }
}
