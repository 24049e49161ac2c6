package io.rowcast.database.sqlite;

import io.rowcast.core.Names;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.TemporalType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries another engine's column defaults over, where they are plain literals or the current time. */
final class Defaults {
    private static final Pattern LITERAL = Pattern.compile("""
            \\(? (?: (?<text> '(?:[^']++|'')*+' ) | (?<number> -?\\d++ (?:\\.\\d++)? ) ) \\)?
            (?: :: [\\w\\x20."]++ (?: \\([\\d,]++\\) )? )*+""", Pattern.COMMENTS);

    private Defaults() {}

    static @Nullable String carriedOver(String expression, ColumnType type, DynamicType.Affinity affinity) {
        Matcher literal = LITERAL.matcher(expression);
        if (literal.matches() && !(type instanceof BinaryType)) {
            String number = literal.group("number");
            if (number == null) {
                return literal.group("text");
            }
            // Unquoted, a long decimal would pass through a double.
            return affinity == DynamicType.Affinity.TEXT ? "'" + number + "'" : number;
        }
        return switch (Names.smallAscii(expression).replaceFirst("\\(\\d?\\)$", "")) {
            case "true" -> "1";
            case "false" -> "0";
            case "now", "current_timestamp", "localtimestamp", "transaction_timestamp", "current_date" ->
                type instanceof TemporalType temporal ? now(temporal.kind()) : null;
            default -> null;
        };
    }

    private static String now(TemporalType.Kind kind) {
        return switch (kind) {
            case DATE -> "CURRENT_DATE";
            case TIME -> "CURRENT_TIME";
            case TIMESTAMP -> "CURRENT_TIMESTAMP";
            case INSTANT -> "CURRENT_TIMESTAMP || '+00:00'";
        };
    }
}
