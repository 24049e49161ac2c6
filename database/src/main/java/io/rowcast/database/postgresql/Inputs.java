package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * The values of one statement, column by column. Many rows travel as one text array for each column, which the
 * statement unnests; one row travels as plain parameters, whose plan the server keeps and whose errors name the column.
 */
final class Inputs {
    private final int rows;
    private final List<Column> columns = new ArrayList<>();
    private final List<@Nullable String[]> values = new ArrayList<>();

    Inputs(int rows) {
        this.rows = rows;
    }

    int rows() {
        return rows;
    }

    static @Nullable String[] texts(List<Fields> rows, int position) {
        @Nullable String[] texts = new String[rows.size()];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = rows.get(i).text(position);
        }
        return texts;
    }

    /** Adds a column's values, and gives the expression for them. Use each once, in the order of these calls. */
    String add(Column column, String type, @Nullable String[] texts) {
        columns.add(column);
        values.add(texts);
        return (rows == 1 ? "?" : "input.value" + values.size()) + "::" + type;
    }

    /** The clause that brings the values into the statement, starting with this keyword; none for one row. */
    String source(String keyword) {
        if (rows == 1) {
            return "";
        }
        return " %s unnest(%s) WITH ORDINALITY input (%s, place)"
                .formatted(
                        keyword,
                        String.join(", ", Collections.nCopies(values.size(), "?::text[]")),
                        IntStream.rangeClosed(1, values.size())
                                .mapToObj(i -> "value" + i)
                                .collect(joining(", ")));
    }

    /** The expression for a row's number, counted from 1. */
    String place() {
        return rows == 1 ? "1" : "input.place";
    }

    /** Handles one row of a result. */
    @FunctionalInterface
    interface Handler {
        void handle(ResultSet row) throws SQLException;
    }

    void run(Connection connection, String sql, PostgresErrors errors, Handler handler) {
        run(connection, sql, List.of(this), errors.ofWrite(rows == 1 ? columns : List.of()), handler);
    }

    /** Runs a statement whose parts have these inputs, in this order. */
    static void run(Connection connection, String sql, List<Inputs> parts, Sql.Errors errors, Handler handler) {
        errors.run(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                if (parts.stream().anyMatch(part -> part.rows > 1)) {
                    // Planned afresh each time, with the arrays' real sizes.
                    statement.unwrap(PGStatement.class).setPrepareThreshold(0);
                }
                int parameter = 1;
                for (Inputs part : parts) {
                    for (@Nullable String[] texts : part.values) {
                        if (part.rows == 1) {
                            statement.setObject(parameter++, texts[0], Types.OTHER);
                        } else {
                            statement.setObject(parameter++, texts);
                        }
                    }
                }
                boolean found = statement.execute();
                while (!found && statement.getUpdateCount() >= 0) {
                    found = statement.getMoreResults();
                }
                if (found) {
                    try (ResultSet result = statement.getResultSet()) {
                        while (result.next()) {
                            handler.handle(result);
                        }
                    }
                }
            }
        });
    }
}
