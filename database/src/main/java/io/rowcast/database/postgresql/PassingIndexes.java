package io.rowcast.database.postgresql;

import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;

/**
 * Indexes that last for one transaction. For each parent deleted, the server looks for children; with no index on the
 * reference it reads their whole table each time, even the rows that the transaction has deleted.
 */
final class PassingIndexes {
    /** The references to these tables that have no index, where reading the child for each parent would take long. */
    private static final String WANTED = """
            SELECT format('%%I.%%I', nspname, name),
                   format('CREATE INDEX %%I ON %%s (%%s)', name, conrelid::regclass,
                          (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
                           WHERE attrelid = conrelid AND attnum = ANY (conkey)))
            FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace,
                 concat('rowcast_reference_', k.oid) name
            WHERE contype = 'f' AND conparentid = 0 AND confrelid = ANY (?::text[]::regclass[])
              AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = conrelid AND indisvalid AND indpred IS NULL
                                                     AND indkey[0] = ANY (conkey))
              AND %s * %s > 2000""".formatted(pages("conrelid"), pages("confrelid"));

    /** The role does not own the table, or the table has checks that are still deferred. */
    private static final List<String> NOT_POSSIBLE = List.of("42501", "55006");

    private final Server server;
    private final Connection connection;
    private final List<String> names = new ArrayList<>();

    PassingIndexes(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    private static String pages(String table) {
        return """
                (SELECT coalesce(sum(pg_relation_size(relid)), pg_relation_size(%s)) / 8192
                 FROM pg_partition_tree(%1$s))""".formatted(table);
    }

    /** Indexes, where it can, the references that would make emptying these tables slow. */
    void createFor(List<TableName> parents) throws SQLException {
        record Wanted(String name, String statement) {}
        for (Wanted index : Sql.list(
                connection, WANTED, row -> new Wanted(row.getString(1), row.getString(2)), server.sqlNames(parents))) {
            Savepoint before = connection.setSavepoint();
            try {
                Sql.execute(connection, index.statement());
                names.add(index.name());
            } catch (SQLException failure) {
                if (!NOT_POSSIBLE.contains(String.valueOf(failure.getSQLState()))) {
                    throw failure;
                }
                connection.rollback(before);
            }
            connection.releaseSavepoint(before);
        }
    }

    /** Call it just before the commit: dropping locks readers out, and deferred checks need the indexes too. */
    void drop() throws SQLException {
        if (!names.isEmpty()) {
            // A savepoint may have undone some of them.
            Sql.execute(connection, "SET CONSTRAINTS ALL IMMEDIATE; DROP INDEX IF EXISTS " + String.join(", ", names));
            forget();
        }
    }

    boolean exist() {
        return !names.isEmpty();
    }

    void forget() {
        names.clear();
    }
}
