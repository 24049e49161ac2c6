package io.rowcast.database.sqlite;

import io.rowcast.core.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run of SQL tokens, in which a bracketed group counts as one. SQLite keeps collations, formulas and index
 * expressions only as the text of their CREATE statements, so they are read from there.
 */
record Phrase(List<Token> tokens) {
    private static final Phrase EMPTY = new Phrase(List.of());
    private static final Pattern TOKEN = Pattern.compile("""
            (?<gap> \\s++ | --[^\\n]*+ | /\\*.*?(?:\\*/|\\z) )
            | '(?:[^']++|'')*+' | "(?:[^"]++|"")*+" | `(?:[^`]++|``)*+` | \\[[^\\]]*+\\]
            | [\\w$[^\\x00-\\x7F]]++ | .""", Pattern.COMMENTS | Pattern.DOTALL);

    /** A word, literal or sign; or an opening bracket with what is {@code inside} it. */
    record Token(String text, boolean spaced, Phrase inside) {
        boolean is(String word) {
            return text.length() == word.length() && Names.smallAscii(text).equals(Names.smallAscii(word));
        }

        /** The token read as an identifier. */
        String name() {
            String quote = text.substring(0, 1);
            if (text.length() < 2 || !"'\"`[".contains(quote)) {
                return text;
            }
            String body = text.substring(1, text.length() - 1);
            return quote.equals("[") ? body : body.replace(quote + quote, quote);
        }
    }

    static Phrase parse(String sql) {
        return parse(TOKEN.matcher(sql));
    }

    private static Phrase parse(Matcher matcher) {
        List<Token> tokens = new ArrayList<>();
        boolean spaced = false;
        while (matcher.find() && !matcher.group().equals(")")) {
            String text = matcher.group();
            boolean gap = matcher.group("gap") != null;
            if (!gap) {
                tokens.add(new Token(text, spaced, text.equals("(") ? parse(matcher) : EMPTY));
            }
            spaced = gap;
        }
        return new Phrase(tokens);
    }

    int size() {
        return tokens.size();
    }

    Token get(int position) {
        return tokens.get(position);
    }

    /** Whether these words stand here, starting at the position. */
    boolean hasAt(int position, String... words) {
        return position >= 0
                && position + words.length <= size()
                && IntStream.range(0, words.length)
                        .allMatch(i -> get(position + i).is(words[i]));
    }

    /** Where these words first stand, outside brackets; -1 if nowhere. */
    int find(String... words) {
        return IntStream.range(0, size())
                .filter(at -> hasAt(at, words))
                .findFirst()
                .orElse(-1);
    }

    Phrase slice(int start, int end) {
        return new Phrase(tokens.subList(start, end));
    }

    /** From the first opening bracket on: the body of a CREATE TABLE or CREATE INDEX. */
    Phrase body() {
        return slice(find("("), size());
    }

    /** The comma-separated items in the first pair of brackets. */
    List<Phrase> items() {
        Phrase list = get(find("(")).inside();
        List<Phrase> items = new ArrayList<>();
        int start = 0;
        for (int at = 0; at <= list.size(); at++) {
            if (at == list.size() || list.get(at).is(",")) {
                items.add(list.slice(start, at));
                start = at + 1;
            }
        }
        return items;
    }

    /** Every token at any depth. */
    Stream<Token> flattened() {
        return tokens.stream()
                .flatMap(token -> Stream.concat(Stream.of(token), token.inside().flattened()));
    }

    /** Without the table names before columns, so that an expression holds under any name of its table. */
    Phrase unqualified() {
        List<Token> kept = new ArrayList<>();
        for (int at = 0; at < size(); at++) {
            Token token = get(at);
            boolean spaced = token.spaced();
            while (hasAt(at + 1, ".") && at + 2 < size() && !startsWithDigit(token) && !startsWithDigit(get(at + 2))) {
                at += 2;
                token = get(at);
                spaced = true;
            }
            kept.add(new Token(token.text(), spaced, token.inside().unqualified()));
        }
        return new Phrase(kept);
    }

    private static boolean startsWithDigit(Token token) {
        return Character.isDigit(token.text().charAt(0));
    }

    /** The text, without its comments. */
    String sql() {
        StringBuilder sql = new StringBuilder();
        for (Token token : tokens) {
            sql.append(token.spaced() && !sql.isEmpty() ? " " : "").append(token.text());
            if (token.is("(")) {
                sql.append(token.inside().sql()).append(')');
            }
        }
        return sql.toString();
    }
}
