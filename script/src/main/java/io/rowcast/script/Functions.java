package io.rowcast.script;

import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.commons.jexl3.JexlContext;
import org.jspecify.annotations.Nullable;

/**
 * All that a script can call, as {@code trim(name)} or as {@code name.trim()}. NULL for any argument gives NULL, and
 * positions count characters from 0. The class is public only so that JEXL may call it.
 */
public final class Functions implements JexlContext {
    Functions() {}

    public @Nullable String toUpperCase(@Nullable Object text) {
        return onText(text, given -> given.toUpperCase(Locale.ROOT));
    }

    public @Nullable String toLowerCase(@Nullable Object text) {
        return onText(text, given -> given.toLowerCase(Locale.ROOT));
    }

    public @Nullable String trim(@Nullable Object text) {
        return onText(text, String::strip);
    }

    public @Nullable Long length(@Nullable Object text) {
        return onText(text, given -> given.codePoints().count());
    }

    public @Nullable Boolean isEmpty(@Nullable Object text) {
        return onText(text, String::isEmpty);
    }

    public @Nullable Boolean contains(@Nullable Object text, @Nullable Object part) {
        return onTexts(text, part, String::contains);
    }

    public @Nullable Boolean startsWith(@Nullable Object text, @Nullable Object part) {
        return onTexts(text, part, String::startsWith);
    }

    public @Nullable Boolean endsWith(@Nullable Object text, @Nullable Object part) {
        return onTexts(text, part, String::endsWith);
    }

    public @Nullable Boolean equalsIgnoreCase(@Nullable Object text, @Nullable Object other) {
        return onTexts(text, other, String::equalsIgnoreCase);
    }

    public @Nullable Long indexOf(@Nullable Object text, @Nullable Object part) {
        return onTexts(text, part, (whole, sought) -> position(whole, whole.indexOf(sought)));
    }

    public @Nullable Long lastIndexOf(@Nullable Object text, @Nullable Object part) {
        return onTexts(text, part, (whole, sought) -> position(whole, whole.lastIndexOf(sought)));
    }

    public @Nullable String substring(@Nullable Object text, @Nullable Object start) {
        return substring(text, start, Integer.MAX_VALUE);
    }

    /** A position outside the text counts as its nearer end, as in SQL. */
    public @Nullable String substring(@Nullable Object text, @Nullable Object start, @Nullable Object end) {
        if (text == null || start == null || end == null) {
            return null;
        }
        String whole = Operands.text(text);
        int from = offset(whole, start);
        return whole.substring(from, Math.max(from, offset(whole, end)));
    }

    public @Nullable String replace(@Nullable Object text, @Nullable Object part, @Nullable Object replacement) {
        if (text == null || part == null || replacement == null) {
            return null;
        }
        String whole = Operands.text(text);
        String sought = Operands.text(part);
        String instead = Operands.text(replacement);
        if (sought.isEmpty()) {
            return whole;
        }
        long found = ((long) whole.length() - whole.replace(sought, "").length()) / sought.length();
        Operands.requireRoom(whole.length() + found * (instead.length() - sought.length()));
        return whole.replace(sought, instead);
    }

    public @Nullable String text(@Nullable Object value) {
        return onText(value, given -> given);
    }

    public @Nullable BigDecimal number(@Nullable Object value) {
        if (value == null) {
            return null;
        }
        try {
            if (value instanceof String text && text.length() > Operands.MOST_DIGITS) {
                throw Operands.wrongKind(value, "a number");
            }
            return Operands.number(Values.number(value instanceof String text ? text.strip() : value));
        } catch (InvalidValueException notANumber) {
            throw Operands.wrongKind(value, "a number");
        }
    }

    public @Nullable BigDecimal abs(@Nullable Object number) {
        return number == null ? null : Operands.number(number).abs();
    }

    public @Nullable BigDecimal floor(@Nullable Object number) {
        return rounded(number, 0, RoundingMode.FLOOR);
    }

    public @Nullable BigDecimal ceil(@Nullable Object number) {
        return rounded(number, 0, RoundingMode.CEILING);
    }

    public @Nullable BigDecimal round(@Nullable Object number) {
        return round(number, 0);
    }

    public @Nullable BigDecimal round(@Nullable Object number, @Nullable Object places) {
        return places == null ? null : rounded(number, Operands.count(places), RoundingMode.HALF_UP);
    }

    @Override
    public @Nullable Object get(String name) {
        return null;
    }

    @Override
    public boolean has(String name) {
        return false;
    }

    @Override
    public void set(String name, Object value) {
        throw new UnsupportedOperationException("scripts have no variables");
    }

    private static @Nullable BigDecimal rounded(@Nullable Object number, int places, RoundingMode mode) {
        int bounded = Math.max(-Operands.MOST_DIGITS, Math.min(Operands.MOST_DIGITS, places));
        return number == null ? null : Operands.number(number).setScale(bounded, mode);
    }

    private static <T> @Nullable T onText(@Nullable Object text, Function<String, T> function) {
        return text == null ? null : function.apply(Operands.text(text));
    }

    private static <T> @Nullable T onTexts(
            @Nullable Object one, @Nullable Object other, BiFunction<String, String, T> function) {
        return other == null ? null : onText(one, text -> function.apply(text, Operands.text(other)));
    }

    private static long position(String text, int offset) {
        return offset < 0 ? -1 : text.codePointCount(0, offset);
    }

    private static int offset(String text, Object position) {
        int length = text.codePointCount(0, text.length());
        return text.offsetByCodePoints(0, Math.max(0, Math.min(length, Operands.count(position))));
    }
}
