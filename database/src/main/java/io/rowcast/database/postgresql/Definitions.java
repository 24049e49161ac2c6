package io.rowcast.database.postgresql;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Notices that a table which a transaction wrote is no longer as the stream's plan found it. */
final class Definitions {
    /** Changes with the columns, triggers and foreign keys of the tables, all of which the stream's plan rests on. */
    private static final String DEFINITIONS = """
            SELECT md5(concat(
                (SELECT string_agg(concat(attname, ' ', atttypid, ' ', atttypmod), ' ' ORDER BY attnum)
                 FROM pg_attribute WHERE attrelid = to_regclass(name) AND attnum > 0),
                (SELECT sum(oid::bigint) FROM pg_trigger
                 WHERE tgrelid = to_regclass(name) AND NOT starts_with(tgname, 'rowcast_'))))
            FROM unnest(?::text[]) name""";

    private final Server server;
    private final Connection connection;
    private final Map<TableName, String> definitions = new HashMap<>();
    private final Set<TableName> written = new LinkedHashSet<>();

    Definitions(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    void remember(Collection<TableName> tables) throws SQLException {
        definitions.putAll(readDefinitions(tables));
    }

    void wrote(TableName table) {
        written.add(table);
    }

    void forgetWrites() {
        written.clear();
    }

    /** A column narrowed since the stream was planned would have rounded its values without a word. */
    void requireUnchanged() throws SQLException {
        written.retainAll(definitions.keySet());
        if (!written.isEmpty()) {
            readDefinitions(written).forEach((table, definition) -> {
                if (!definition.equals(definitions.get(table))) {
                    throw new RowcastException(
                            RowcastException.Kind.TRANSIENT,
                            "link " + server.link() + ": the definition of table " + table + " changed",
                            "none is needed; the stream reads it again");
                }
            });
            written.clear();
        }
    }

    private Map<TableName, String> readDefinitions(Collection<TableName> tables) throws SQLException {
        Iterator<String> found = Sql.list(connection, DEFINITIONS, row -> row.getString(1), server.sqlNames(tables))
                .iterator();
        Map<TableName, String> read = new HashMap<>();
        tables.forEach(table -> read.put(table, found.next()));
        return read;
    }
}
