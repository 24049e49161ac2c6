package io.rowcast.script;

import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.TextType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Regular expressions. A pattern is part of the script, never of a row, and a match has a budget of steps. */
final class Patterns {
    private static final long BASE_STEPS = 1_000_000;
    private static final long STEPS_PER_CHARACTER = 100;

    private Patterns() {}

    static void addTo(Functions all) {
        define(all, "regexp_like matches", 2, new BooleanType(), (matcher, given) -> matcher.find());
        define(
                all,
                "regexp_substr",
                2,
                TextType.UNLIMITED,
                (matcher, given) -> matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null);
        define(all, "regexp_replace", 3, TextType.UNLIMITED, (matcher, given) -> replace(matcher, given.text(2)));
    }

    @FunctionalInterface
    private interface Search {
        @Nullable
        Object on(Matcher matcher, Functions.Arguments given);
    }

    private static void define(Functions all, String names, int arguments, ColumnType type, Search search) {
        all.define(names, arguments, arguments, terms -> {
            Pattern pattern = compile(terms.get(1).requireLiteral("a pattern"));
            return Functions.strict(type, terms, given -> {
                try {
                    return search.on(pattern.matcher(new Metered(given.text(0))), given);
                } catch (StackOverflowError tooDeep) {
                    // The JDK recurses once for each repetition of a group.
                    throw tooCostly();
                }
            });
        });
    }

    private static Pattern compile(String pattern) {
        try {
            return Pattern.compile(pattern);
        } catch (PatternSyntaxException invalid) {
            throw new ScriptException("has a pattern that is not valid: " + invalid.getDescription(), "correct it");
        }
    }

    private static String replace(Matcher matcher, String replacement) {
        StringBuilder result = new StringBuilder();
        try {
            while (matcher.find()) {
                matcher.appendReplacement(result, replacement);
                Operands.requireRoom(result.length());
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException noSuchGroup) {
            throw new ScriptException(
                    "has a replacement that names no group of its pattern",
                    "write $1 for a group, and \\$ for a dollar");
        }
        return matcher.appendTail(result).toString();
    }

    private static ScriptException tooCostly() {
        return new ScriptException(
                "has a pattern that takes too many steps on this text", "avoid a repetition inside a repetition");
    }

    /** Text that can be read only so often. */
    private static final class Metered implements CharSequence {
        private final String text;
        private long steps;

        Metered(String text) {
            this.text = text;
            steps = BASE_STEPS + STEPS_PER_CHARACTER * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--steps < 0) {
                throw tooCostly();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.substring(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
