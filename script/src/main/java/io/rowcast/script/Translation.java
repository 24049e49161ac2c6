package io.rowcast.script;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.type.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a script into the JEXL that means what a DBA would expect of it.
 *
 * <p>Columns become parameters, so that any name will do, in backticks if need be. Numbers become exact, where JEXL
 * would read {@code 0.1} as a double and {@code 010} as octal. A method called on NULL gives NULL.
 */
final class Translation {
    static final int LONGEST = 10_000;
    static final int MOST_TOKENS = 1000;
    static final int DEEPEST = 16;

    private static final Pattern TOKEN = Pattern.compile("""
            (?<text> ' (?: [^'\\\\]++ | \\\\. )*+ ' | " (?: [^"\\\\]++ | \\\\. )*+ " )
            | ` (?<quoted> (?: [^`]++ | `` )++ ) `
            | (?<number> (?: \\d++ (?: \\.\\d++ )?+ | \\.\\d++ ) (?: [eE][+-]?\\d{1,3}+ )?+ ) (?! [\\w.] )
            | (?: \\??\\. \\s*+ )?+ (?<function> [A-Za-z]\\w*+ ) (?= \\s*+ \\( )
            | (?<word> [\\p{L}_] [\\p{L}\\p{M}\\w$]*+ )
            | (?<operator> [=!<>]= | && | \\|\\| | \\?\\? | [-+*%<>!?:,()] | / (?! [/*] ) )
            """, Pattern.COMMENTS | Pattern.DOTALL);
    private static final Set<String> KEYWORDS = Set.of("true", "false", "null", "and", "or", "not");

    private final List<Column> columns;
    private final StringBuilder jexl = new StringBuilder();
    private final Map<String, ColumnType> parameters = new LinkedHashMap<>();
    private final List<Integer> positions = new ArrayList<>();
    private int depth;

    Translation(String script, List<Column> columns) {
        if (script.length() > LONGEST) {
            throw new ScriptException("has more than " + LONGEST + " characters", "simplify it");
        }
        this.columns = columns;
        Matcher token = TOKEN.matcher(script);
        int tokens = 0;
        int at = 0;
        while (at < script.length()) {
            if (Character.isWhitespace(script.charAt(at))) {
                at++;
                continue;
            }
            if (!token.region(at, script.length()).lookingAt()) {
                throw unexpected(script, at);
            }
            jexl.append(translate(token)).append(' ');
            if (++tokens > MOST_TOKENS || depth > DEEPEST) {
                throw new ScriptException(
                        "has more than " + MOST_TOKENS + " parts, or brackets more than " + DEEPEST + " deep",
                        "simplify it");
            }
            at = token.end();
        }
    }

    String jexl() {
        return jexl.toString();
    }

    /** The parameters of {@link #jexl} in order, each with the type of its column. */
    Map<String, ColumnType> parameters() {
        return parameters;
    }

    /** Where each parameter's column stands in a row. */
    List<Integer> positions() {
        return positions;
    }

    private String translate(Matcher token) {
        String typed = token.group();
        String name = Objects.requireNonNullElse(token.group("function"), typed);
        if (KEYWORDS.contains(name.toLowerCase(Locale.ROOT))) {
            return typed.toLowerCase(Locale.ROOT);
        } else if (token.group("function") != null) {
            return (typed.equals(name) ? "" : "?.") + known("function", name, Checker.functionNames());
        } else if (token.group("word") != null) {
            return parameter(typed);
        } else if (token.group("quoted") != null) {
            return parameter(token.group("quoted").replace("``", "`"));
        } else if (token.group("number") != null) {
            return number(Operands.number(new BigDecimal(typed)));
        } else if (typed.equals("(")) {
            depth++;
        } else if (typed.equals(")")) {
            depth--;
        }
        return typed;
    }

    private static String number(BigDecimal number) {
        boolean fitsLong = number.scale() <= 0 && number.toBigInteger().bitLength() < Long.SIZE;
        return number.toPlainString() + (fitsLong ? "L" : "B");
    }

    private String parameter(String typed) {
        List<String> names = columns.stream().map(Column::name).toList();
        int position = names.indexOf(known("column", typed, names));
        String parameter = "column" + position;
        if (parameters.put(parameter, columns.get(position).type()) == null) {
            positions.add(position);
        }
        return parameter;
    }

    private static String known(String kind, String typed, Collection<String> names) {
        return Names.find(typed, names, name -> name)
                .orElseThrow(() -> new ScriptException(
                        "names an unknown " + kind + " `" + typed + "`"
                                + Names.nearest(typed, names)
                                        .map(nearest -> "; the nearest is `" + nearest + "`")
                                        .orElse(""),
                        "correct the name; text goes in single quotes, and a name with spaces in backticks"));
    }

    private static ScriptException unexpected(String script, int at) {
        String fix = switch (script.charAt(at)) {
            case '=' -> "compare with ==; a script cannot assign";
            case '\'', '"', '`' -> "close the quotes";
            default -> "use only columns, text, numbers, operators and function calls";
        };
        return new ScriptException(
                "has an unexpected " + Character.toString(script.codePointAt(at)) + " at character " + (at + 1), fix);
    }
}
