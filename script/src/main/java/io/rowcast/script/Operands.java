package io.rowcast.script;

import io.rowcast.core.type.EdgeOfTime;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and compares the values that operators and functions are given, and bounds the size of what they make. */
final class Operands {
    static final int LONGEST_TEXT = 16_000_000;
    static final int MOST_DIGITS = 2000;

    private Operands() {}

    static BigDecimal number(Object value) {
        if (!(value instanceof Number) || (value instanceof Double real && !Double.isFinite(real))) {
            throw wrongKind(value, "a number");
        }
        BigDecimal number = Values.number(value);
        if (number.precision() > MOST_DIGITS || Math.abs(number.scale()) > MOST_DIGITS) {
            throw new ScriptException("met a number of more than " + MOST_DIGITS + " digits", "round it sooner");
        }
        return number;
    }

    static int count(Object value) {
        try {
            return number(value).intValueExact();
        } catch (ArithmeticException notAnInt) {
            throw wrongKind(value, "a small whole number");
        }
    }

    static String text(Object value) {
        if (value instanceof byte[]) {
            throw wrongKind(value, "text");
        }
        return Values.text(value);
    }

    static void requireRoom(long characters) {
        if (characters > LONGEST_TEXT) {
            throw new ScriptException(
                    "would make text of more than " + LONGEST_TEXT + " characters", "shorten it with substring");
        }
    }

    /** A number is true unless it is zero, because SQLite keeps booleans as numbers. */
    static boolean truth(@Nullable Object value) {
        if (value == null || value instanceof Boolean) {
            return Boolean.TRUE.equals(value);
        } else if (value instanceof Number) {
            return number(value).signum() != 0;
        }
        throw wrongKind(value, "true or false");
    }

    static int compare(Object left, Object right) {
        if (left instanceof String one && right instanceof String other) {
            return one.compareTo(other);
        } else if (left instanceof byte[] one && right instanceof byte[] other) {
            return Arrays.compareUnsigned(one, other);
        } else if (isNumeric(left) && isNumeric(right)) {
            return isSpecial(left) || isSpecial(right)
                    ? Double.compare(rankAmongSpecials(left), rankAmongSpecials(right))
                    : Values.number(left).compareTo(Values.number(right));
        }
        Optional<Instant> one = moment(left);
        Optional<Instant> other = moment(right);
        if (one.isEmpty() || other.isEmpty()) {
            throw new ScriptException(
                    "compares " + Values.kindOf(left) + " with " + Values.kindOf(right),
                    "compare like with like; text(x) and number(x) convert");
        }
        return one.get().compareTo(other.get());
    }

    private static boolean isNumeric(Object value) {
        return value instanceof Number || value instanceof Boolean;
    }

    private static boolean isSpecial(Object value) {
        return value instanceof Double real && !Double.isFinite(real);
    }

    private static double rankAmongSpecials(Object value) {
        return isSpecial(value) ? (Double) value : 0;
    }

    /** Puts dates and times on one line, taking those without a zone as UTC. */
    private static Optional<Instant> moment(Object value) {
        if (value instanceof String text) {
            try {
                return moment(TemporalType.TIMESTAMP.decode(text));
            } catch (InvalidValueException notATime) {
                return Optional.empty();
            }
        } else if (value instanceof EdgeOfTime edge) {
            return Optional.of(edge == EdgeOfTime.BEFORE_ALL ? Instant.MIN : Instant.MAX);
        } else if (value instanceof LocalTime time) {
            return moment(LocalDate.EPOCH.atTime(time));
        } else if (value instanceof LocalDate date) {
            return moment(date.atStartOfDay());
        } else if (value instanceof LocalDateTime wall) {
            return Optional.of(wall.toInstant(ZoneOffset.UTC));
        }
        return value instanceof OffsetDateTime instant ? Optional.of(instant.toInstant()) : Optional.empty();
    }

    static ScriptException wrongKind(Object value, String wanted) {
        return new ScriptException(
                "found " + Values.kindOf(value) + " where it needs " + wanted,
                "test for that case with `condition ? a : b`, or convert with text(x) or number(x)");
    }
}
