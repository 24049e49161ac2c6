package io.rowcast.database.sqlite;

import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One connection's prepared statements, of which the recently used stay open. */
final class Statements {
    /** Stands for a parameter in a template. Unlike a question mark, it cannot be part of a name. */
    static final String PARAMETER = "\0";

    private static final int MOST_KEPT = 512;

    private final Connection connection;
    private final Map<String, PreparedStatement> kept = new LinkedHashMap<>(16, 0.75f, true);

    Statements(Connection connection) {
        this.connection = connection;
    }

    static String parameters(int count) {
        return String.join(", ", Collections.nCopies(count, PARAMETER));
    }

    /** Runs a write, and gives the number of rows that it found. */
    int update(String template, List<@Nullable Object> values) throws SQLException {
        for (Object value : values) {
            if (value instanceof Cells.MalformedText) {
                try (PreparedStatement once = prepareOnce(template, values)) {
                    return once.executeUpdate();
                }
            }
        }
        PreparedStatement statement = prepared(template);
        try {
            bind(statement, values);
            int count = statement.executeUpdate();
            statement.clearParameters();
            return count;
        } catch (SQLException failure) {
            // The driver finalizes a statement after some errors.
            kept.remove(template);
            statement.close();
            throw failure;
        }
    }

    /** The first row that a query gives, if any. */
    Optional<Row> first(String template, List<@Nullable Object> values, int width) throws SQLException {
        boolean reusable = values.stream().noneMatch(Cells.MalformedText.class::isInstance);
        PreparedStatement statement = reusable ? prepared(template) : prepareOnce(template, values);
        try {
            bind(statement, values);
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? Optional.of(Cells.row(rows, 1, width, new RowBuilder())) : Optional.empty();
            }
        } catch (SQLException failure) {
            kept.remove(template, statement);
            reusable = false;
            throw failure;
        } finally {
            if (!reusable) {
                statement.close();
            }
        }
    }

    /** A statement with its values bound, for the caller to close. */
    PreparedStatement prepareOnce(String template, List<@Nullable Object> values) throws SQLException {
        String[] pieces = template.split(PARAMETER, -1);
        StringBuilder sql = new StringBuilder(pieces[0]);
        for (int i = 0; i < values.size(); i++) {
            sql.append(values.get(i) instanceof Cells.MalformedText ? "CAST(? AS TEXT)" : "?")
                    .append(pieces[i + 1]);
        }
        PreparedStatement statement = connection.prepareStatement(sql.toString());
        bind(statement, values);
        return statement;
    }

    private PreparedStatement prepared(String template) throws SQLException {
        PreparedStatement statement = kept.get(template);
        if (statement == null) {
            if (kept.size() == MOST_KEPT) {
                Iterator<PreparedStatement> oldest = kept.values().iterator();
                oldest.next().close();
                oldest.remove();
            }
            statement = connection.prepareStatement(template.replace(PARAMETER, "?"));
            kept.put(template, statement);
        }
        return statement;
    }

    static void bind(PreparedStatement statement, List<@Nullable Object> values) throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            Object value = values.get(i);
            statement.setObject(i + 1, value instanceof Cells.MalformedText text ? text.bytes : value);
        }
    }
}
