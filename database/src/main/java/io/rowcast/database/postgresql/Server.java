package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Fence;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Pool;
import io.rowcast.database.Sessions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;

/** The connections of one link, and how names are written on them. */
final class Server implements AutoCloseable {
    /** With these, every value prints in the one text form that Rowcast's types expect. */
    static final List<String> OUTPUT_SETTINGS = List.of(
            "DateStyle = 'ISO, MDY'",
            "TimeZone = 'UTC'",
            "IntervalStyle = 'postgres'",
            "extra_float_digits = 3",
            "bytea_output = 'hex'",
            "lc_monetary = 'C'");

    private static final String SET_OUTPUT =
            OUTPUT_SETTINGS.stream().map(setting -> "SET " + setting + ";").collect(joining());

    /** Row security is off so that a policy gives an error, where it would otherwise hide rows. */
    private static final String SESSION_SETUP = """
            SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET lock_timeout = '10s';
            SET row_security = off; SET jit = off; SET xmloption = content; SET array_nulls = on;
            SET standard_conforming_strings = on; SET default_transaction_isolation = 'read committed';
            SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
            SELECT set_config('client_connection_check_interval', '1000', false)
            WHERE current_setting('client_connection_check_interval', true) IS NOT NULL AND version() LIKE '%linux%';
            """;

    private static final String SESSION = "concat(pid, ' ', extract(epoch FROM backend_start))";
    private static final Sessions SESSIONS = new Sessions(
            "SELECT " + SESSION + " FROM pg_stat_activity WHERE pid = pg_backend_pid()",
            "SELECT " + SESSION + " FROM pg_stat_activity",
            (connection, session) -> Sql.list(
                    connection,
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE " + SESSION + " = ?",
                    row -> true,
                    session));

    private static final int OLDEST_VERSION = 13;
    private static final int CONNECT_TIMEOUT_SECONDS = 10;

    private final DatabaseSettings settings;
    private final Optional<Pool.Admission> admission;
    private final PostgresErrors errors;
    private final Pool pool;
    private volatile @Nullable String schema;

    Server(DatabaseSettings settings, Optional<Fence> fence) {
        this.settings = settings;
        this.admission = fence.map(given -> SESSIONS.behind(given, settings.link()));
        this.errors = new PostgresErrors(settings.link());
        StringBuilder setup = new StringBuilder(SESSION_SETUP + SET_OUTPUT);
        if (settings.schema() != null) {
            setup.append("SELECT set_config('search_path', %s || ', ' || current_setting('search_path'), false)"
                    .formatted(literal(Sql.quote(settings.schema()))));
        }
        this.pool = new Pool(settings.link(), dataSource(settings), setup.toString(), admission);
    }

    private static PGSimpleDataSource dataSource(DatabaseSettings settings) {
        if (Driver.parseURL(settings.url(), null) == null) {
            throw RowcastException.setup(
                    "link " + settings.link() + ": the url is not a valid PostgreSQL URL",
                    "write it as jdbc:postgresql://HOST:PORT/DATABASE, and give user and password as keys of their own");
        }
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setApplicationName("rowcast");
        source.setTcpKeepAlive(true);
        source.setUrl(settings.url());
        source.setLoginTimeout(CONNECT_TIMEOUT_SECONDS);
        if (settings.user() != null) {
            source.setUser(settings.user());
        }
        if (settings.password() != null) {
            source.setPassword(settings.password());
        }
        return source;
    }

    String link() {
        return settings.link();
    }

    PostgresErrors errors() {
        return errors;
    }

    /** A connection in auto-commit mode. Close it to give it back unchanged, or else {@link #discard} it. */
    Connection connect() {
        return errors.get(pool::connect);
    }

    /** A connection outside the pool, with further driver properties. It prints values as a cut does. */
    Connection connectApart(Properties properties) throws SQLException {
        PGSimpleDataSource source = dataSource(settings);
        for (String name : properties.stringPropertyNames()) {
            source.setProperty(name, properties.getProperty(name));
        }
        Connection connection = source.getConnection();
        try {
            Sql.execute(
                    connection,
                    SET_OUTPUT
                            + "SET search_path = pg_catalog, pg_temp; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0");
            if (admission.isPresent()) {
                admission.get().admit(connection);
            }
            return connection;
        } catch (SQLException | RuntimeException failure) {
            connection.close();
            throw failure;
        }
    }

    static int version(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    void discard(Connection connection) {
        pool.discard(connection);
    }

    /** Work on a connection of its own. */
    @FunctionalInterface
    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    <T> T call(Call<T> call) {
        return errors.get(() -> {
            try (Connection connection = connect()) {
                return call.on(connection);
            }
        });
    }

    String schema() {
        String known = schema;
        if (known == null) {
            known = call(this::findSchema);
            schema = known;
        }
        return known;
    }

    private String findSchema(Connection connection) throws SQLException {
        int version = version(connection);
        if (version < OLDEST_VERSION) {
            throw RowcastException.setup(
                    "link " + link() + ": the server is PostgreSQL " + version, "use " + OLDEST_VERSION + " or later");
        }
        String current = Sql.one(connection, "SELECT coalesce(current_schema(), '')", row -> row.getString(1));
        String wanted = settings.schema();
        if (wanted == null && current.isEmpty()) {
            throw RowcastException.setup(
                    "link " + link() + ": the user may use none of the schemas on its search_path",
                    "set the link's `schema`, and GRANT USAGE, CREATE on that schema to the user");
        }
        if (wanted != null && !wanted.equals(current)) {
            throw RowcastException.setup(
                    "link " + link() + ": schema " + wanted + " does not exist, or the user may not use it",
                    "correct the link's `schema`, or create it and GRANT USAGE, CREATE on it to the user");
        }
        return current;
    }

    TableName tableName(String schemaName, String name) {
        return new TableName(schemaName.equals(schema()) ? "" : schemaName, name);
    }

    String schemaOf(TableName table) {
        return table.schema().isEmpty() ? schema() : table.schema();
    }

    /** A table's qualified name as SQL. */
    String sql(TableName table) {
        return Sql.quote(schemaOf(table)) + "." + Sql.quote(table.name());
    }

    /** The qualified name of an object in the link's schema. */
    String own(String name) {
        return sql(TableName.of(name));
    }

    /** The tables' names as SQL, for binding as an array. */
    Object sqlNames(Collection<TableName> tables) {
        return tables.stream().map(this::sql).toArray(String[]::new);
    }

    /** A table as the subject of a statement: with its partitions, and without its inheritance children. */
    String ownRows(Connection connection, TableName table) throws SQLException {
        boolean partitioned =
                Sql.test(connection, "SELECT relkind = 'p' FROM pg_class WHERE oid = ?::regclass", sql(table));
        return (partitioned ? "" : "ONLY ") + sql(table);
    }

    boolean exists(Connection connection, String ownName) throws SQLException {
        return Sql.test(connection, "SELECT to_regclass(?) IS NOT NULL", own(ownName));
    }

    /** Text as a SQL constant, for the few statements that take no parameters. */
    static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    static List<String> strings(ResultSet row, String column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    @Override
    public void close() {
        pool.close();
    }
}
