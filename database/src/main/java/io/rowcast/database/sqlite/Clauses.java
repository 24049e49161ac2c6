package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.type.DynamicType;
import java.util.List;
import java.util.stream.Stream;

/** Pieces of SQL that several statements share. */
final class Clauses {
    /** The alias of the user's table, whose own name might be NEW or OLD. */
    static final String ROW = "rowcast_row";

    private Clauses() {}

    static String aliased(String table) {
        return Sql.quote(table) + " AS " + ROW;
    }

    /** Unqualified, the quoted name of a column that is gone would be read as a string. */
    static String column(String row, String name) {
        return row + "." + Sql.quote(name);
    }

    static String columns(String row, List<String> names) {
        return names.stream().map(name -> column(row, name)).collect(joining(", "));
    }

    static String all(Stream<String> conditions) {
        return balanced(conditions.toList(), " AND ", "1");
    }

    /** SQLite limits an expression's depth to 1,000, which a chain over a wide table would pass. */
    static String balanced(List<String> terms, String operator, String ifNone) {
        if (terms.size() <= 16) {
            return terms.isEmpty() ? ifNone : "(" + String.join(operator, terms) + ")";
        }
        int half = terms.size() / 2;
        return "(" + balanced(terms.subList(0, half), operator, ifNone) + operator
                + balanced(terms.subList(half, terms.size()), operator, ifNone) + ")";
    }

    /** Whether two values of a column are the very same. Only without an affinity can it hold both 1 and 1.0. */
    static String same(Column column, String left, String right) {
        String equal = "+" + left + " IS +" + right + " COLLATE BINARY";
        return column.type() instanceof DynamicType type && type.affinity() == DynamicType.Affinity.NONE
                ? equal + " AND typeof(" + left + ") = typeof(" + right + ")"
                : equal;
    }

    /** Whether two rows agree in the terms of a key, compared as its index compares them. */
    static String sameKey(List<IndexLayout.Term> key, String left, String right) {
        return all(
                key.stream().map(term -> left + "." + term.sql() + " = " + right + "." + term.sql() + term.collate()));
    }
}
