package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.database.QueryText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.sqlite.core.CoreStatement;

/** A query of the configuration, run as one prepared statement for each row of parameters. */
final class SqliteQuery implements Queries.Query {
    private final Connections connections;
    private final List<Column> parameters;
    private final List<ColumnType> bound;
    private final int[] places;
    private final String template;
    private final List<Column> columns;

    /** Lends a connection, and explains its failures. */
    interface Connections {
        <T> T use(SqliteFile.Use<T> work);
    }

    SqliteQuery(Connections connections, NamedSql sql, List<Column> parameters) {
        this.connections = connections;
        this.parameters = parameters;
        this.bound =
                parameters.stream().map(Column::type).map(SqliteQuery::storedAs).toList();
        this.places = QueryText.places(sql, parameters);
        this.template = "SELECT * FROM " + QueryText.subquery(sql, place -> Statements.PARAMETER, "?");
        this.columns = connections.use(this::describe);
    }

    private static ColumnType storedAs(ColumnType type) {
        return type instanceof DynamicType ? type : Declarations.type(Declarations.of(type), false);
    }

    private List<Column> describe(Connection connection) throws SQLException {
        try (PreparedStatement statement = prepare(connection)) {
            if (statement.getParameterMetaData().getParameterCount() != places.length) {
                throw QueryText.invalid("it has a parameter that is not written as :name");
            }
            // The driver's own metadata makes up a type for a column that has no declaration.
            return statement.unwrap(CoreStatement.class).pointer.safeRun((engine, pointer) -> {
                List<Column> found = new ArrayList<>();
                for (int i = 0; i < engine.column_count(pointer); i++) {
                    String declared = Objects.requireNonNullElse(engine.column_decltype(pointer, i), "");
                    // A compound query takes its declarations from one of its parts, so no affinity is certain.
                    ColumnType type = new DynamicType(
                            DynamicType.Affinity.NONE,
                            Declarations.type(declared, false).suggested());
                    found.add(Column.of(engine.column_name(pointer, i), type, true));
                }
                return List.copyOf(found);
            });
        } catch (SQLException failure) {
            if (SqliteErrors.isOfStatement(failure)) {
                throw QueryText.invalid(SqliteErrors.words(failure));
            }
            throw failure;
        }
    }

    private PreparedStatement prepare(Connection connection) throws SQLException {
        return connection.prepareStatement(template.replace(Statements.PARAMETER, "?"));
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<List<Row>> run(List<Row> rows, int mostRows) {
        return connections.use(connection -> {
            List<List<Row>> results = new ArrayList<>(rows.size());
            try (PreparedStatement statement = prepare(connection)) {
                for (Row row : rows) {
                    List<@Nullable Object> values = values(row.fields());
                    if (values.stream().anyMatch(Cells.MalformedText.class::isInstance)) {
                        try (PreparedStatement once = new Statements(connection).prepareOnce(template, values)) {
                            results.add(read(once, mostRows));
                        }
                    } else {
                        Statements.bind(statement, values);
                        results.add(read(statement, mostRows));
                    }
                }
            }
            return results;
        });
    }

    private List<@Nullable Object> values(Fields fields) {
        List<@Nullable Object> values = new ArrayList<>(places.length);
        for (int place : places) {
            values.add(Cells.value(QueryText.convert(parameters.get(place), bound.get(place), fields.text(place))));
        }
        return values;
    }

    private List<Row> read(PreparedStatement statement, int mostRows) throws SQLException {
        List<Row> found = new ArrayList<>(1);
        RowBuilder builder = new RowBuilder();
        try (ResultSet rows = statement.executeQuery()) {
            while (found.size() < mostRows && rows.next()) {
                found.add(Cells.row(rows, 1, columns.size(), builder));
            }
        } catch (SQLException failure) {
            if (SqliteErrors.isOfStatement(failure)) {
                // SQLite's other messages may quote a value.
                String words = SqliteErrors.words(failure);
                throw QueryText.failed(
                        words.matches("malformed JSON|integer overflow|datatype mismatch|string or blob too big")
                                ? words
                                : "a function refused its argument");
            }
            throw failure;
        }
        return found;
    }
}
