package io.rowcast.core;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query in which {@code :name} or {@code :"odd name"} stands for a column's value.
 *
 * @param pieces the SQL around the parameters: one more than there are names
 * @param names the parameters in order, repeats included
 */
public record NamedSql(List<String> pieces, List<String> names) {
    /** What to pass over: text, quoted names, comments and casts; then a parameter. */
    private static final Pattern TOKEN = Pattern.compile("""
            (?<![\\w$])[eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '[^']*+' | "[^"]*+" | `[^`]*+` | --[^\\n]*+ | /\\*.*?\\*/ | ::
            | (?<![\\w$])(?<tag>\\$(?:[A-Za-z_]\\w*+)?\\$).*?\\k<tag>
            | :(?<bare>[\\p{L}_][\\p{L}\\p{N}_]*+) | :"(?<quoted>(?:[^"]++|"")++)"
            """, Pattern.COMMENTS | Pattern.DOTALL);

    public static NamedSql parse(String text) {
        String sql = text.strip().endsWith(";") ? text.substring(0, text.lastIndexOf(';')) : text;
        List<String> pieces = new ArrayList<>();
        List<String> names = new ArrayList<>();
        int from = 0;
        for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
            String quoted = token.group("quoted");
            String name = quoted == null ? token.group("bare") : quoted.replace("\"\"", "\"");
            if (name != null) {
                pieces.add(sql.substring(from, token.start()));
                names.add(name);
                from = token.end();
            }
        }
        // The line break ends a closing comment, so that the query can be put in brackets.
        pieces.add(sql.substring(from) + "\n");
        return new NamedSql(List.copyOf(pieces), List.copyOf(names));
    }

    /** The SQL with each parameter, by its place in {@link #names}, written as the engine wants it. */
    public String with(IntFunction<String> parameter) {
        StringBuilder sql = new StringBuilder(pieces.get(0));
        for (int i = 0; i < names.size(); i++) {
            sql.append(parameter.apply(i)).append(pieces.get(i + 1));
        }
        return sql.toString();
    }
}
