package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Sql;
import io.rowcast.core.type.IntegerType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * Finds rows of a table that has no key, by their whole text: some types have no equality, and those that do call 1.0
 * and 1.00 equal. One scan serves all the rows of a call.
 */
final class KeylessFinder {
    private static final int FETCH_ROWS = 200;

    private final Server server;
    private final Connection connection;
    private final Destination destination;
    private final String subject;

    /** For each wanted row, the table or partition and the place in it of a row that matches; nulls where none does. */
    static final class Addresses {
        final @Nullable String[] tables;
        final @Nullable String[] places;

        private Addresses(int rows) {
            tables = new String[rows];
            places = new String[rows];
        }
    }

    KeylessFinder(Server server, Connection connection, Destination destination, String subject) {
        this.server = server;
        this.connection = connection;
        this.destination = destination;
        this.subject = subject;
    }

    /** Locks a different matching row for each of these. */
    Addresses find(List<Fields> rows) {
        Map<String, Deque<Integer>> wanted = images(rows);
        List<Object> parameters = new ArrayList<>();
        StringBuilder condition = new StringBuilder();
        StringJoiner image = new StringJoiner(", ", "ROW(", ")::text");
        for (int position : destination.identity()) {
            Column column = destination.columns().get(position);
            image.add(Sql.quote(column.name()));
            @Nullable String[] texts = Inputs.texts(rows, position);
            // Plain comparisons reject most rows sooner, and can use an index. The server hashes the list only
            // if it has the column's own type.
            if (column.type() instanceof IntegerType && !Arrays.asList(texts).contains(null)) {
                condition.append("%s = ANY (?::text[]::%s[]) AND "
                        .formatted(Sql.quote(column.name()), PostgresTypes.declare(column.type())));
                parameters.add(texts);
            }
        }
        parameters.add(wanted.keySet().toArray(String[]::new));
        String sql = "SELECT tableoid, ctid, %s FROM %s WHERE %s%1$s = ANY (?::text[]) FOR UPDATE"
                .formatted(image, subject, condition);
        return server.errors().get(() -> assign(sql, parameters, wanted, rows.size()));
    }

    /** The text of each row as the target prints it, with the places of the rows that have it. */
    private Map<String, Deque<Integer>> images(List<Fields> rows) {
        Inputs inputs = new Inputs(rows.size());
        StringJoiner image = new StringJoiner(", ", "ROW(", ")::text");
        for (int position : destination.identity()) {
            Column column = destination.columns().get(position);
            image.add(inputs.add(column, column.declared(), Inputs.texts(rows, position)));
        }
        Map<String, Deque<Integer>> places = new HashMap<>();
        inputs.run(
                connection,
                "SELECT " + image + ", " + inputs.place() + inputs.source("FROM"),
                server.errors(),
                row -> places.computeIfAbsent(row.getString(1), text -> new ArrayDeque<>(1))
                        .add(row.getInt(2) - 1));
        return places;
    }

    private Addresses assign(String sql, List<Object> parameters, Map<String, Deque<Integer>> wanted, int count)
            throws SQLException {
        Addresses addresses = new Addresses(count);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.unwrap(PGStatement.class).setPrepareThreshold(0);
            statement.setFetchSize(FETCH_ROWS);
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            try (ResultSet found = statement.executeQuery()) {
                for (int left = count; left > 0 && found.next(); ) {
                    Integer place =
                            requireNonNull(wanted.get(found.getString(3))).poll();
                    if (place != null) {
                        addresses.tables[place] = found.getString(1);
                        addresses.places[place] = found.getString(2);
                        left--;
                    }
                }
            }
        }
        return addresses;
    }
}
