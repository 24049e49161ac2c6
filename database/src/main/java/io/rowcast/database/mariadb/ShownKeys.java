package io.rowcast.database.mariadb;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Reads a table's foreign keys from SHOW CREATE TABLE. MariaDB's catalog tells their actions only to a user with more than
 * SELECT on the whole database, but any privilege on the table will do for this.
 */
record ShownKeys(Server server, Connection connection) {
    /** None if the table has just gone, or if the user has grants on its columns alone and so cannot replicate it. */
    List<ForeignKey> of(TableName table) throws SQLException {
        String definition;
        try {
            definition = Server.list(connection, "SHOW CREATE TABLE " + Server.sql(table), row -> row.getString(2))
                    .get(0);
        } catch (SQLException failure) {
            if (failure.getErrorCode() == MariaErrors.NO_TABLE || failure.getErrorCode() == MariaErrors.TABLE_DENIED) {
                return List.of();
            }
            throw failure;
        }
        // The server prints a definition with backslash escapes, whatever the session's mode.
        Tokens tokens = Tokens.of(definition, true, true);
        tokens.accept("CREATE", "TABLE");
        tokens.next();
        List<ForeignKey> keys = new ArrayList<>();
        for (Tokens item : tokens.list()) {
            if (item.accept("CONSTRAINT")) {
                String name = item.next();
                if (item.accept("FOREIGN", "KEY")) {
                    keys.add(key(name, table, item));
                }
            }
        }
        keys.sort(Comparator.comparing(ForeignKey::name, String.CASE_INSENSITIVE_ORDER));
        return keys;
    }

    private ForeignKey key(String name, TableName child, Tokens clause) {
        List<String> columns = names(clause);
        clause.accept("REFERENCES");
        String first = clause.next();
        TableName parent = clause.accept(".")
                ? new TableName(first.equals(server.database()) ? "" : first, clause.next())
                : TableName.of(first);
        List<String> parentColumns = names(clause);
        ForeignKey.Action onDelete = action(clause, "DELETE");
        ForeignKey.Action onUpdate = action(clause, "UPDATE");
        return new ForeignKey(
                name, child, columns, parent, parentColumns, onDelete, onUpdate, ForeignKey.Timing.IMMEDIATE);
    }

    private static List<String> names(Tokens clause) {
        return clause.list().stream().map(Tokens::next).toList();
    }

    private static ForeignKey.Action action(Tokens clause, String event) {
        if (!clause.accept("ON", event)) {
            return ForeignKey.Action.NO_ACTION;
        }
        return Catalog.action(clause.isAt("SET", "NO") ? clause.next() + " " + clause.next() : clause.next());
    }
}
