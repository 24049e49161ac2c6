package io.rowcast.database;

import io.rowcast.core.Column;
import io.rowcast.core.NamedSql;
import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.InvalidValueException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the engines' queries have in common: their text, their parameters and their failures. */
public final class QueryText {
    /** Text, quoted names and comments, to pass over; then the signs that count outside them. */
    private static final Pattern TOKEN = Pattern.compile("""
            (?<![\\w$])[eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '[^']*+' | "[^"]*+" | `[^`]*+` | --[^\\n]*+ | /\\*.*?\\*/
            | (?<![\\w$])(?<tag>\\$(?:[A-Za-z_]\\w*+)?\\$).*?\\k<tag> | [();?]
            """, Pattern.COMMENTS | Pattern.DOTALL);

    private QueryText() {}

    /** The query in brackets, which it cannot get out of, with each bare question mark written as given. */
    public static String subquery(NamedSql sql, IntFunction<String> parameter, String questionMark) {
        Matcher token = TOKEN.matcher(sql.with(parameter));
        StringBuilder text = new StringBuilder("(");
        int depth = 0;
        while (token.find()) {
            String found = token.group();
            depth += found.equals("(") ? 1 : found.equals(")") ? -1 : 0;
            if (found.equals(";")) {
                throw invalid("it holds more than one statement");
            } else if (depth < 0) {
                throw invalid("it closes a bracket that it did not open");
            }
            token.appendReplacement(text, Matcher.quoteReplacement(found.equals("?") ? questionMark : found));
        }
        return token.appendTail(text).append(')').toString();
    }

    /** For each parameter of the query, the place of its column: there is one for each, or one for each name. */
    public static int[] places(NamedSql sql, List<Column> parameters) {
        if (parameters.size() == sql.names().size()) {
            return IntStream.range(0, parameters.size()).toArray();
        }
        return sql.names().stream()
                .mapToInt(parameters.stream().map(Column::name).toList()::indexOf)
                .toArray();
    }

    /** A parameter's value in the text form of the type that it is bound as. */
    public static @Nullable String convert(Column parameter, ColumnType bound, @Nullable String text) {
        try {
            return text == null ? null : bound.convert(parameter.type(), text);
        } catch (InvalidValueException unfit) {
            throw failed("column " + parameter.name() + " holds " + unfit.getMessage());
        }
    }

    public static RowcastException invalid(String reason) {
        return RowcastException.setup(
                "the query is not valid: " + reason,
                "write one SELECT that runs on that database, with :name for a column's value");
    }

    /** The reason must hold no row value. */
    public static RowException failed(String reason) {
        return new RowException(
                "the query failed on a row's values: " + reason, "change the query so that it takes every row");
    }
}
