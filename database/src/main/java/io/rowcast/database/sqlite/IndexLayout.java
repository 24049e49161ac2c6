package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An index as SQLite holds it, the primary key's included.
 *
 * @param filter the WHERE clause of a partial index; otherwise empty
 */
record IndexLayout(String name, Origin origin, boolean unique, List<Term> terms, String filter) {
    static final String BINARY = "BINARY";

    /** What made an index. */
    enum Origin {
        PRIMARY_KEY,
        CONSTRAINT,
        STATEMENT
    }

    /** A column, or else an expression. {@code sql} is either as SQL. */
    record Term(@Nullable String column, String sql, String collation, boolean descending) {
        static Term of(String column, String collation) {
            return new Term(column, Sql.quote(column), collation, false);
        }

        String collate() {
            return " COLLATE " + Sql.quote(collation);
        }
    }

    static List<IndexLayout> read(Connection connection, String table, SchemaEntries schema) throws SQLException {
        return Sql.list(
                connection,
                "SELECT name, origin, \"unique\" FROM pragma_index_list(?) ORDER BY name",
                row -> {
                    String name = row.getString(1);
                    Origin origin = switch (row.getString(2)) {
                        case "pk" -> Origin.PRIMARY_KEY;
                        case "u" -> Origin.CONSTRAINT;
                        default -> Origin.STATEMENT;
                    };
                    Phrase body = Phrase.parse(origin == Origin.STATEMENT ? schema.sql(name) : "()")
                            .body()
                            .unqualified();
                    String filter =
                            body.hasAt(1, "WHERE") ? body.slice(2, body.size()).sql() : "";
                    return new IndexLayout(name, origin, row.getBoolean(3), terms(connection, name, body), filter);
                },
                table);
    }

    private static List<Term> terms(Connection connection, String index, Phrase body) throws SQLException {
        return Sql.list(
                connection,
                "SELECT seqno, name, coll, \"desc\" FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno",
                row -> {
                    String column = row.getString(2);
                    String sql = column == null ? expression(body.items().get(row.getInt(1))) : Sql.quote(column);
                    return new Term(column, sql, row.getString(3), row.getBoolean(4));
                },
                index);
    }

    private static String expression(Phrase item) {
        int end = item.size();
        if (item.hasAt(end - 1, "ASC") || item.hasAt(end - 1, "DESC")) {
            end--;
        }
        if (item.hasAt(0, "(") && (end == 1 || (end == 3 && item.hasAt(1, "COLLATE")))) {
            return item.slice(0, 1).sql();
        }
        return "(" + item.slice(0, end).sql() + ")";
    }

    /** Empty when the index is partial or covers an expression. */
    List<String> columns() {
        List<String> columns =
                terms.stream().map(Term::column).filter(Objects::nonNull).toList();
        return filter.isEmpty() && columns.size() == terms.size() ? columns : List.of();
    }

    /** What follows the table's name in CREATE INDEX. */
    String definition() {
        return terms.stream()
                        .map(term -> term.sql() + term.collate() + (term.descending() ? " DESC" : ""))
                        .collect(joining(", ", "(", ")"))
                + (filter.isEmpty() ? "" : " WHERE " + filter);
    }
}
