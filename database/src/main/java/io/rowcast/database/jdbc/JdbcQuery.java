package io.rowcast.database.jdbc;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.EdgeOfTime;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.database.QueryText;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** A configuration's SELECT, run once for each row of parameters. */
final class JdbcQuery implements Queries.Query {
    private final Lender lender;
    private final String sql;
    private final List<Column> parameters;
    private final int[] places;
    private final List<Cell> cells;

    JdbcQuery(Lender lender, Dialect dialect, JdbcErrors errors, NamedSql query, List<Column> parameters) {
        this.lender = lender;
        this.parameters = parameters;
        this.places = QueryText.places(query, parameters);
        // In brackets it might lose its order.
        String bracketed = QueryText.subquery(query, place -> "?", "?");
        this.sql = bracketed.substring(1, bracketed.length() - 1);
        this.cells = lender.read(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                ResultSetMetaData result = statement.getMetaData();
                if (result == null || result.getColumnCount() == 0) {
                    throw QueryText.invalid("it gives no rows");
                } else if (statement.getParameterMetaData().getParameterCount() != places.length) {
                    throw QueryText.invalid("it holds a question mark");
                }
                return Cell.of(JdbcTypes.columns(result, dialect), dialect);
            } catch (SQLException failure) {
                throw JdbcErrors.isPassing(failure)
                        ? errors.translate(failure)
                        : QueryText.invalid(errors.words(failure));
            }
        });
    }

    @Override
    public List<Column> columns() {
        return cells.stream().map(Cell::column).toList();
    }

    @Override
    public List<List<Row>> run(List<Row> rows, int mostRows) {
        return lender.read(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setMaxRows(mostRows);
                List<List<Row>> results = new ArrayList<>();
                for (Row row : rows) {
                    bind(statement, row.fields());
                    results.add(Catalog.list(statement.executeQuery(), result -> Cell.row(cells, result)));
                }
                return results;
            } catch (SQLException failure) {
                if (String.valueOf(failure.getSQLState()).matches("2[12].*|90053")) {
                    throw QueryText.failed(JdbcErrors.code(failure));
                }
                throw failure;
            }
        });
    }

    private void bind(PreparedStatement statement, Fields fields) throws SQLException {
        for (int i = 0; i < places.length; i++) {
            String text = fields.text(places[i]);
            if (text == null) {
                statement.setNull(i + 1, Types.VARCHAR);
            } else {
                statement.setObject(i + 1, value(parameters.get(places[i]), text));
            }
        }
    }

    private static Object value(Column column, String text) {
        try {
            Object value = column.type().decode(text);
            if (value instanceof EdgeOfTime) {
                throw new InvalidValueException("a date or time outside the database's calendar");
            }
            return value;
        } catch (InvalidValueException unfit) {
            throw QueryText.failed("column " + column.name() + " holds " + unfit.getMessage());
        }
    }
}
