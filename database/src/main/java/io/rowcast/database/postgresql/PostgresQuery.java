package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import io.rowcast.database.QueryText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/**
 * A query of the configuration. Its parameters travel as one text array each, and it runs once for each of their rows
 * as a lateral subquery. The statements that make it read-only and undo its failure go in the same round trip.
 */
final class PostgresQuery implements Queries.Query {
    private final Server server;
    private final @Nullable Connection session;
    private final String begin;
    private final String end;
    private final List<Column> parameters;
    private final List<ColumnType> bound;
    private final String subquery;
    private final List<Column> columns;

    static PostgresQuery pooled(Server server, NamedSql sql, List<Column> parameters) {
        return new PostgresQuery(server, null, "BEGIN READ ONLY", "ROLLBACK", sql, parameters);
    }

    static PostgresQuery inTransaction(Server server, Connection session, NamedSql sql, List<Column> parameters) {
        return new PostgresQuery(
                server,
                session,
                "SAVEPOINT query; SET LOCAL transaction_read_only = on; SET LOCAL enable_seqscan = on",
                "ROLLBACK TO query; RELEASE query",
                sql,
                parameters);
    }

    /** See {@link Queries#definitions}. Object ids below 16384 are the system's. */
    static List<String> definitions(Connection connection, Set<String> names) throws SQLException {
        return Sql.list(connection, """
                WITH asked AS (SELECT unnest(?::text[])),
                     named AS (SELECT oid, relkind FROM pg_class WHERE oid >= 16384 AND lower(relname::text COLLATE "default") IN (TABLE asked))
                SELECT pg_get_viewdef(oid) FROM named WHERE relkind = 'v'
                UNION ALL
                SELECT concat(inhparent::regclass, ' ', inhrelid::regclass) FROM pg_inherits JOIN named ON oid IN (inhparent, inhrelid)
                UNION ALL
                SELECT pg_get_functiondef(oid) FROM pg_proc
                WHERE oid >= 16384 AND prokind <> 'a' AND lower(proname::text COLLATE "default") IN (TABLE asked)""", row -> Objects.requireNonNullElse(row.getString(1), ""), (Object)
                names.toArray(String[]::new));
    }

    private PostgresQuery(
            Server server,
            @Nullable Connection session,
            String begin,
            String end,
            NamedSql sql,
            List<Column> parameters) {
        this.server = server;
        this.session = session;
        this.begin = begin;
        this.end = end;
        this.parameters = parameters;
        this.bound = parameters.stream()
                .map(Column::type)
                .map(type -> type instanceof DynamicType dynamic ? dynamic.suggested() : type)
                .toList();
        int[] places = QueryText.places(sql, parameters);
        List<String> casts = bound.stream().map(this::cast).toList();
        // The driver takes a doubled question mark for the operator.
        this.subquery = QueryText.subquery(
                sql, i -> "(rowcast_input.rowcast_%s::%s)".formatted(places[i], casts.get(places[i])), "??");
        this.columns = describe();
    }

    /** A type of another database, such as an enum, may be unknown here. */
    private String cast(ColumnType type) {
        return type instanceof OpaqueType opaque ? known(opaque.name()).orElse("text") : PostgresTypes.declare(type);
    }

    private Optional<String> known(String type) {
        return on(connection -> Sql.first(
                connection,
                "SELECT format_type(type, -1) FROM to_regtype(?) type WHERE type IS NOT NULL",
                row -> row.getString(1),
                type));
    }

    private List<Column> describe() {
        List<Map.Entry<String, String>> described =
                execute(statement(0) + " LIMIT 0", List.of(), server.errors()::ofQueryCheck, result -> {
                    ResultSetMetaData metadata = result.getMetaData();
                    List<Map.Entry<String, String>> found = new ArrayList<>();
                    for (int i = 2; i <= metadata.getColumnCount(); i++) {
                        found.add(Map.entry(metadata.getColumnLabel(i), metadata.getColumnTypeName(i)));
                    }
                    return found;
                });
        return described.stream()
                .map(column -> Column.of(column.getKey(), type(column.getValue()), true))
                .toList();
    }

    private ColumnType type(String driverName) {
        return switch (driverName) {
            case "smallserial" -> new IntegerType(Short.SIZE);
            case "serial" -> new IntegerType(Integer.SIZE);
            case "bigserial" -> new IntegerType(Long.SIZE);
            case "bpchar" -> new TextType(0, true);
            default -> PostgresTypes.read(known(driverName).orElse(driverName));
        };
    }

    /** The first array only counts the rows, for a query that has no parameters. */
    private String statement(int mostRows) {
        return """
                SELECT rowcast_input.rowcast_place, rowcast_result.*
                FROM unnest(?::integer[]%s) rowcast_input (rowcast_place%s),
                     LATERAL (SELECT * FROM %s rowcast_query LIMIT %s) rowcast_result""".formatted(
                        ", ?::text[]".repeat(parameters.size()),
                        IntStream.range(0, parameters.size())
                                .mapToObj(i -> ", rowcast_" + i)
                                .collect(joining()),
                        subquery,
                        mostRows);
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<List<Row>> run(List<Row> rows, int mostRows) {
        if (rows.isEmpty()) {
            return List.of();
        }
        return execute(statement(mostRows), rows, server.errors()::ofQuery, result -> {
            List<List<Row>> results = new ArrayList<>(rows.size());
            rows.forEach(row -> results.add(new ArrayList<>(1)));
            RowBuilder builder = new RowBuilder();
            while (result.next()) {
                for (int i = 0; i < columns.size(); i++) {
                    builder.add(result.getString(i + 2));
                }
                results.get(result.getInt(1)).add(builder.build());
            }
            return results;
        });
    }

    private <T> T execute(String sql, List<Row> rows, Sql.Errors errors, Sql.Mapper<T> reader) {
        List<Fields> fields = rows.stream().map(Row::fields).toList();
        return on(connection -> {
            try (PreparedStatement statement = connection.prepareStatement(begin + "; " + sql + "; " + end)) {
                // Never prepared on the server, so results come as text.
                statement.unwrap(PGStatement.class).setPrepareThreshold(0);
                statement.setObject(1, IntStream.range(0, rows.size()).toArray());
                for (int i = 0; i < parameters.size(); i++) {
                    @Nullable String[] texts = Inputs.texts(fields, i);
                    for (int row = 0; row < texts.length; row++) {
                        texts[row] = QueryText.convert(parameters.get(i), bound.get(i), texts[row]);
                    }
                    statement.setObject(i + 2, texts);
                }
                boolean found = start(connection, statement, errors);
                while (!found && statement.getUpdateCount() >= 0) {
                    found = statement.getMoreResults();
                }
                return reader.map(statement.getResultSet());
            } catch (SQLException failure) {
                throw errors.translate(failure);
            }
        });
    }

    private boolean start(Connection connection, PreparedStatement statement, Sql.Errors errors) throws SQLException {
        try {
            return statement.execute();
        } catch (SQLException failure) {
            RuntimeException explained = errors.translate(failure);
            if (!connection.isClosed()) {
                server.errors().run(() -> Sql.execute(connection, end));
            }
            throw explained;
        }
    }

    private <T> T on(Server.Call<T> call) {
        Connection own = session;
        return own == null ? server.call(call) : server.errors().get(() -> call.on(own));
    }
}
