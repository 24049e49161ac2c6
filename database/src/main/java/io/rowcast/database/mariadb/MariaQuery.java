package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.database.QueryText;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query of the configuration. There is no lateral join, so many runs of it are sent as one union. */
final class MariaQuery implements Queries.Query {
    private static final int RUNS_AT_ONCE = 50;
    private static final Pattern OWN_LIMIT = Pattern.compile("(?i)\\b(LIMIT|FETCH) [^()'\"]*\\)$");

    private final Server server;
    private final @Nullable Connection session;
    private final List<Column> parameters;
    private final int[] places;
    private final String subquery;
    private final List<Column> columns;

    /** Runs in the session's transaction; or, without one, on pooled connections. */
    MariaQuery(Server server, @Nullable Connection session, NamedSql sql, List<Column> parameters) {
        this.server = server;
        this.session = session;
        this.parameters = parameters;
        this.places = QueryText.places(sql, parameters);
        this.subquery = QueryText.subquery(sql, i -> "?", "?");
        this.columns = readOnly(server.errors()::ofQueryCheck, this::describe);
    }

    /** See {@link Queries#definitions}. A name may also be another database's. */
    static Optional<List<String>> definitions(Connection connection, Set<String> words) throws SQLException {
        // No name has a character beyond the Basic Multilingual Plane, and the catalog refuses to be compared with one.
        List<String> names = words.stream()
                .filter(word -> word.codePoints().allMatch(Character::isBmpCodePoint))
                .toList();
        if (names.isEmpty()) {
            return Optional.of(List.of());
        }
        List<String> found = Sql.list(
                connection,
                """
                SELECT view_definition FROM information_schema.views
                WHERE (table_schema = database() OR lower(table_schema) IN (%1$s)) AND lower(table_name) IN (%1$s)
                UNION ALL
                SELECT routine_definition FROM information_schema.routines
                WHERE (routine_schema = database() OR lower(routine_schema) IN (%1$s)) AND lower(routine_name) IN (%1$s)""".formatted(String.join(", ", Collections.nCopies(names.size(), "?"))),
                row -> Objects.requireNonNullElse(row.getString(1), ""),
                Collections.nCopies(4, names).stream().flatMap(List::stream).toArray());
        return found.contains("") ? Optional.empty() : Optional.of(found);
    }

    private List<Column> describe(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT * FROM " + subquery + " q LIMIT 0")) {
            for (int i = 0; i < places.length; i++) {
                ColumnType type = bound(parameters.get(places[i]));
                statement.setObject(
                        i + 1,
                        type instanceof IntegerType || type instanceof BooleanType
                                ? (Object) 0L
                                : type instanceof DecimalType decimal
                                        ? BigDecimal.ZERO.setScale(decimal.precision() == 0 ? 30 : decimal.scale())
                                        : type instanceof FloatType
                                                ? (Object) 0.0
                                                : type instanceof BinaryType ? new byte[0] : "");
            }
            try (ResultSet none = statement.executeQuery()) {
                ResultSetMetaData metadata = none.getMetaData();
                List<Column> found = new ArrayList<>();
                for (int i = 1; i <= metadata.getColumnCount(); i++) {
                    String declared = declared(metadata, i);
                    found.add(new Column(
                            metadata.getColumnLabel(i),
                            Declared.of(declared).type(),
                            declared,
                            true,
                            Column.Origin.PLAIN,
                            null));
                }
                return found;
            }
        }
    }

    /** Sizes are left open where they may depend on a parameter's value. */
    private static String declared(ResultSetMetaData metadata, int column) throws SQLException {
        String name = metadata.getColumnTypeName(column).toLowerCase(Locale.ROOT);
        return switch (name.replace(" unsigned", "")) {
            case "char", "varchar", "null", "json" -> "longtext";
            case "tinyint", "smallint", "mediumint", "integer", "boolean" -> "bigint";
            case "decimal" -> "decimal";
            case "bit" -> "bit(" + metadata.getPrecision(column) + ")";
            case "time", "datetime", "timestamp" -> name + "(6)";
            default -> name;
        };
    }

    private static ColumnType bound(Column parameter) {
        return parameter.type() instanceof DynamicType dynamic ? dynamic.suggested() : parameter.type();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<List<Row>> run(List<Row> rows, int mostRows) {
        // The server ignores a subquery's order unless it has a limit.
        String limited = OWN_LIMIT.matcher(subquery).find()
                ? subquery
                : subquery.substring(0, subquery.length() - 1) + " LIMIT " + mostRows + ")";
        return readOnly(server.errors()::ofQuery, connection -> {
            List<List<Row>> results = new ArrayList<>();
            for (int from = 0; from < rows.size(); from += RUNS_AT_ONCE) {
                results.addAll(run(
                        connection, limited, rows.subList(from, Math.min(rows.size(), from + RUNS_AT_ONCE)), mostRows));
            }
            return results;
        });
    }

    private List<List<Row>> run(Connection connection, String query, List<Row> rows, int mostRows) throws SQLException {
        // The server names a column after its expression, with the parameters' values in it.
        List<Column> numbered = IntStream.range(0, columns.size())
                .mapToObj(at -> new Column(
                        "c" + at, columns.get(at).type(), columns.get(at).declared(), true, Column.Origin.PLAIN, null))
                .toList();
        String renamed = "(WITH rowcast_query (%s) AS %s SELECT * FROM rowcast_query)"
                .formatted(numbered.stream().map(Column::name).collect(joining(", ")), query);
        List<Codec> codecs = Codec.of(numbered);
        String selection = Codec.selection(codecs, "q");
        String union = IntStream.range(0, rows.size())
                .mapToObj(place -> "SELECT " + place + ", " + selection + " FROM " + renamed + " q")
                .collect(joining(" UNION ALL "));
        List<List<Row>> results = new ArrayList<>();
        try (PreparedStatement statement = connection.prepareStatement(union)) {
            int next = 1;
            for (Row row : rows) {
                results.add(new ArrayList<>());
                for (int place : places) {
                    statement.setObject(
                            next++, value(parameters.get(place), row.fields().text(place)));
                }
            }
            try (ResultSet result = statement.executeQuery()) {
                RowBuilder builder = new RowBuilder();
                while (result.next()) {
                    List<Row> found = results.get(result.getInt(1));
                    if (found.size() < mostRows) {
                        found.add(Codec.read(codecs, result, 2, builder));
                    }
                }
            }
        }
        return results;
    }

    private static @Nullable Object value(Column parameter, @Nullable String given) {
        ColumnType type = bound(parameter);
        String text = QueryText.convert(parameter, type, given);
        if (text == null || type instanceof TemporalType) {
            return text == null ? null : text.replace("+00", "");
        }
        Object value = type.decode(text);
        if (value instanceof Double number && !Double.isFinite(number)) {
            throw QueryText.failed("column " + parameter.name() + " holds NaN or an infinity");
        }
        return value;
    }

    /** A running transaction cannot be made read-only, so there whatever a function wrote is undone. */
    private <T> T readOnly(Sql.Errors errors, Server.Call<T> call) {
        Connection own = session;
        return own == null
                ? server.call(
                        connection -> between(connection, "START TRANSACTION READ ONLY", "ROLLBACK", errors, call))
                : server.errors()
                        .get(() -> between(own, "SAVEPOINT rowcast_query", "ROLLBACK TO rowcast_query", errors, call));
    }

    private static <T> T between(
            Connection connection, String begin, String end, Sql.Errors errors, Server.Call<T> call)
            throws SQLException {
        Sql.execute(connection, begin);
        T result;
        try {
            result = errors.get(() -> call.on(connection));
        } catch (RuntimeException failure) {
            try {
                Sql.execute(connection, end);
            } catch (SQLException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
            throw failure;
        }
        Sql.execute(connection, end);
        return result;
    }
}
