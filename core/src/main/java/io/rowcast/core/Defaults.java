package io.rowcast.core;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TemporalType;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the column defaults that mean the same in every engine: constants and the current time. */
public final class Defaults {
    private static final Pattern CONSTANT = Pattern.compile(
            "(?si)(?:'((?:[^']++|'')*+)'|(-?\\d+(?:\\.\\d+)?|true|false))(?:::[\\w .\"]++(?:\\([\\d,]++\\))?)?");
    private static final Pattern CLOCK = Pattern.compile("(?i)CURRENT_TIMESTAMP|LOCALTIMESTAMP|now\\(\\)");

    private static final Pattern NULL = Pattern.compile("(?i)NULL(?:::[\\w .\"]++(?:\\([\\d,]++\\))?)?");

    private Defaults() {}

    public static boolean isNull(String expression) {
        return NULL.matcher(expression).matches();
    }

    public static boolean isClock(String expression) {
        return CLOCK.matcher(expression).matches();
    }

    /**
     * Whether the current time of a column of this type arrives in UTC where no zone is kept. An instant does, and so does
     * SQLite's clock. Any other is the local time of the writer's session.
     */
    public static boolean isClockInUtc(ColumnType type) {
        return type instanceof DynamicType
                || (type instanceof TemporalType temporal && temporal.kind() == TemporalType.Kind.INSTANT);
    }

    /** The text form of a constant in this type. Empty if the expression is no constant, or the type cannot hold it. */
    public static Optional<String> constant(String expression, ColumnType type) {
        Matcher constant = CONSTANT.matcher(expression);
        if (!constant.matches()) {
            return Optional.empty();
        }
        String word = constant.group(2);
        Object value = word == null
                ? constant.group(1).replace("''", "'")
                : word.matches("[-\\d.]+") ? word : (Object) Boolean.valueOf(word);
        try {
            return Optional.of(type.encode(value));
        } catch (InvalidValueException unfit) {
            return Optional.empty();
        }
    }
}
