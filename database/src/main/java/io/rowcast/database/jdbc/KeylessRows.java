package io.rowcast.database.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Changes one of several equal rows. Standard SQL has no name for a row, so it is done through a cursor; H2 has such
 * cursors only on tables with a key, and numbers its rows instead.
 *
 * <p>The database narrows the search and the values are compared here, since its collation may ignore case or trailing
 * spaces, and it may be unable to compare large objects.
 */
record KeylessRows(Connection connection, Dialect dialect, Destination destination, List<Cell> cells) {
    int delete(Row row) throws SQLException {
        return change(row, null);
    }

    /** Writes an assignment to one row, or without one deletes it, and gives the number of rows found. */
    int change(Row before, @Nullable Clause assignment) throws SQLException {
        boolean numbered = dialect.product() == Dialect.Product.H2;
        String table = dialect.sql(destination.name());
        Clause where = Clause.where(
                cells,
                before,
                IntStream.of(destination.identity()).filter(at -> cells.get(at).isComparable()));
        String select = "SELECT " + cells.stream().map(Cell::sql).collect(joining(", ")) + (numbered ? ", _ROWID_" : "")
                + " FROM " + table + where.sql();
        try (PreparedStatement statement = connection.prepareStatement(
                select,
                ResultSet.TYPE_FORWARD_ONLY,
                numbered ? ResultSet.CONCUR_READ_ONLY : ResultSet.CONCUR_UPDATABLE)) {
            where.bind(statement);
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    if (matches(rows, before.fields())) {
                        if (numbered) {
                            changeNumbered(table, rows.getLong(cells.size() + 1), assignment);
                        } else {
                            changeCurrent(rows, assignment);
                        }
                        return 1;
                    }
                }
                return 0;
            }
        }
    }

    private boolean matches(ResultSet row, Fields wanted) throws SQLException {
        for (int at : destination.identity()) {
            if (wanted.isSet(at) && !cells.get(at).same(cells.get(at).read(row, at + 1), wanted.text(at))) {
                return false;
            }
        }
        return true;
    }

    private void changeNumbered(String table, long number, @Nullable Clause assignment) throws SQLException {
        Clause where = Clause.of(" WHERE _ROWID_ = " + number);
        if (assignment == null) {
            Clause.of("DELETE FROM " + table).and(where).run(connection);
        } else if (!assignment.parameters().isEmpty()) {
            Clause.of("UPDATE " + table + " SET ").and(assignment).and(where).run(connection);
        }
    }

    private void changeCurrent(ResultSet row, @Nullable Clause assignment) throws SQLException {
        if (assignment == null) {
            row.deleteRow();
        } else if (!assignment.parameters().isEmpty()) {
            for (Clause.Parameter parameter : assignment.parameters()) {
                row.updateObject(cells.indexOf(parameter.cell()) + 1, parameter.value());
            }
            row.updateRow();
        }
    }
}
