package io.rowcast.core.role;

import io.rowcast.core.Column;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs the SELECT statements that a configuration holds, for many rows at a time. One thread uses it at a time. */
public interface Queries {
    /** Of a link that is no database. */
    Queries NONE = (sql, parameters) -> {
        throw RowcastException.setup(
                "only a database can run a query", "run it at the pipe's other end, with `transform_at`, or remove it");
    };

    /**
     * Checks a query against the database and runs nothing. It can only read.
     *
     * @throws RowcastException of kind SETUP, with the database's reason and no link name, if it is not valid there
     */
    Query prepare(NamedSql sql, List<Column> parameters);

    /**
     * The SQL of the views and routines that have any of these names, which are in lower case, and the names of the tables
     * that share rows with a table so named.
     *
     * @return empty if some of that is hidden from this user
     */
    default Optional<List<String>> definitions(Set<String> names) {
        return Optional.of(List.of());
    }

    /** Present if only the database knows which of a column's texts are equal. */
    default Optional<TextEquality> equality(TableName table, Column column) {
        return Optional.empty();
    }

    /** A query whose parameters are columns of any engine. Their values are bound, never written into the SQL. */
    interface Query {
        /** The result's columns, with the types whose text forms its rows have. */
        List<Column> columns();

        /**
         * Runs the query once for each row of parameters, in one round trip where the engine has such things.
         *
         * @param mostRows the result rows to read for each, at the most
         * @return the result for each row of parameters, in the query's own order
         * @throws RowException if the query fails on some row's values, without saying which; the connection and its
         *     transaction stay usable
         */
        List<List<Row>> run(List<Row> parameters, int mostRows);
    }
}
