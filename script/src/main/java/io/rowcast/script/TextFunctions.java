package io.rowcast.script;

import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Functions of text. They count characters, never UTF-16 units, and know no locale. */
final class TextFunctions {
    private static final ColumnType TEXT = TextType.UNLIMITED;
    private static final ColumnType COUNT = new IntegerType(Integer.SIZE);
    private static final ColumnType BOOLEAN = new BooleanType();

    private TextFunctions() {}

    static void addTo(Functions all) {
        change(all, "text", text -> text);
        change(all, "toUpperCase upper", text -> text.toUpperCase(Locale.ROOT));
        change(all, "toLowerCase lower", text -> text.toLowerCase(Locale.ROOT));
        change(all, "trim", String::strip);
        change(all, "ltrim", String::stripLeading);
        change(all, "rtrim", String::stripTrailing);
        change(all, "initcap", TextFunctions::capitalized);
        test(all, "contains", String::contains);
        test(all, "startsWith starts_with", String::startsWith);
        test(all, "endsWith ends_with", String::endsWith);
        test(all, "equalsIgnoreCase", String::equalsIgnoreCase);
        all.define("isEmpty", 1, 1, BOOLEAN, given -> given.text(0).isEmpty());
        all.define("length char_length", 1, 1, COUNT, given -> length(given.text(0)));
        all.define("indexOf", 2, 2, COUNT, given -> position(given, String::indexOf));
        all.define("lastIndexOf", 2, 2, COUNT, given -> position(given, String::lastIndexOf));
        all.define("strpos instr", 2, 2, COUNT, given -> position(given, String::indexOf) + 1);
        all.define(
                "substring",
                2,
                3,
                TEXT,
                given -> part(given.text(0), given.count(1), given.has(2) ? given.count(2) : Long.MAX_VALUE));
        all.define("substr", 2, 3, TEXT, given -> {
            long start = given.count(1) - 1L;
            return part(given.text(0), start, given.has(2) ? start + given.count(2) : Long.MAX_VALUE);
        });
        all.define("left", 2, 2, TEXT, given -> {
            long count = given.count(1);
            return part(given.text(0), 0, count < 0 ? length(given.text(0)) + count : count);
        });
        all.define("right", 2, 2, TEXT, given -> {
            long count = given.count(1);
            return part(given.text(0), count < 0 ? -count : length(given.text(0)) - count, Long.MAX_VALUE);
        });
        all.define("lpad", 2, 3, TEXT, given -> padding(given) + part(given.text(0), 0, given.count(1)));
        all.define("rpad", 2, 3, TEXT, given -> part(given.text(0), 0, given.count(1)) + padding(given));
        all.define("replace", 3, 3, TEXT, given -> replace(given.text(0), given.text(1), given.text(2)));
        all.define("split_part", 3, 3, TEXT, given -> field(given.text(0), given.text(1), given.count(2)));
        all.define(
                "concat",
                1,
                Functions.ANY,
                terms -> new Term(TEXT, images -> join("", Functions.present(terms, images))));
        all.define(
                "concat_ws",
                2,
                Functions.ANY,
                terms -> new Term(TEXT, images -> {
                    Object separator = terms.get(0).on(images);
                    return separator == null
                            ? null
                            : join(Operands.text(separator), Functions.present(terms.subList(1, terms.size()), images));
                }));
    }

    private static void change(Functions all, String names, UnaryOperator<String> change) {
        all.define(names, 1, 1, TEXT, given -> change.apply(given.text(0)));
    }

    private static void test(Functions all, String names, BiPredicate<String, String> test) {
        all.define(names, 2, 2, BOOLEAN, given -> test.test(given.text(0), given.text(1)));
    }

    private static long length(String text) {
        return text.codePointCount(0, text.length());
    }

    private static long position(Functions.Arguments given, BiFunction<String, String, Integer> search) {
        int offset = search.apply(given.text(0), given.text(1));
        return offset < 0 ? -1 : given.text(0).codePointCount(0, offset);
    }

    /** A position outside the text counts as its nearer end, as in SQL. */
    private static String part(String text, long start, long end) {
        return text.substring(offset(text, start), offset(text, Math.max(start, end)));
    }

    private static int offset(String text, long position) {
        return text.offsetByCodePoints(0, (int) Math.max(0, Math.min(length(text), position)));
    }

    private static String padding(Functions.Arguments given) {
        String fill = given.has(2) ? given.text(2) : " ";
        long lacking = given.count(1) - length(given.text(0));
        if (lacking <= 0 || fill.isEmpty()) {
            return "";
        }
        Operands.requireRoom(given.count(1));
        return part(fill.repeat((int) (lacking / length(fill)) + 1), 0, lacking);
    }

    private static String replace(String whole, String sought, String instead) {
        if (sought.isEmpty()) {
            return whole;
        }
        long found = ((long) whole.length() - whole.replace(sought, "").length()) / sought.length();
        Operands.requireRoom(whole.length() + found * (instead.length() - sought.length()));
        return whole.replace(sought, instead);
    }

    private static String field(String text, String separator, int number) {
        List<String> fields = separator.isEmpty() ? List.of(text) : List.of(text.split(Pattern.quote(separator), -1));
        int at = number < 0 ? fields.size() + number : number - 1;
        return at >= 0 && at < fields.size() ? fields.get(at) : "";
    }

    private static String join(String separator, List<Object> values) {
        List<String> texts = values.stream().map(Operands::text).toList();
        Operands.requireRoom(texts.stream()
                .mapToLong(text -> (long) text.length() + separator.length())
                .sum());
        return String.join(separator, texts);
    }

    private static String capitalized(String text) {
        StringBuilder result = new StringBuilder();
        boolean inWord = false;
        for (int character : text.codePoints().toArray()) {
            result.appendCodePoint(inWord ? Character.toLowerCase(character) : Character.toTitleCase(character));
            inWord = Character.isLetterOrDigit(character);
        }
        return result.toString();
    }
}
