package io.rowcast.core;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** JDBC without its ceremony. Values are always bound, and {@link #quote} is the one place that writes names. */
public final class Sql {
    private Sql() {}

    /** Reads the current row of a result. */
    @FunctionalInterface
    public interface Mapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** Work that gives a result. */
    @FunctionalInterface
    public interface Work<T> {
        T run() throws SQLException;
    }

    /** Work that gives no result. */
    @FunctionalInterface
    public interface Step {
        void run() throws SQLException;
    }

    /** Turns a driver's exceptions into failures that a person can act on. */
    @FunctionalInterface
    public interface Errors {
        RuntimeException translate(SQLException failure);

        default <T> T get(Work<T> work) {
            try {
                return work.run();
            } catch (SQLException failure) {
                throw translate(failure);
            }
        }

        default void run(Step step) {
            try {
                step.run();
            } catch (SQLException failure) {
                throw translate(failure);
            }
        }
    }

    public static String quote(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String quoteAll(List<String> identifiers) {
        return identifiers.stream().map(Sql::quote).collect(joining(", "));
    }

    /** Runs a statement that has no parameters, so a question mark in it is left alone. */
    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    public static int update(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    public static <T> List<T> list(Connection connection, String sql, Mapper<T> mapper, @Nullable Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            bind(statement, parameters);
            List<T> results = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    results.add(mapper.map(rows));
                }
            }
            return results;
        }
    }

    public static <T> Optional<T> first(
            Connection connection, String sql, Mapper<T> mapper, @Nullable Object... parameters) throws SQLException {
        return list(connection, sql, mapper, parameters).stream().findFirst();
    }

    /** The result of a query that always gives a row. */
    public static <T> T one(Connection connection, String sql, Mapper<T> mapper, @Nullable Object... parameters)
            throws SQLException {
        return first(connection, sql, mapper, parameters).orElseThrow();
    }

    /** The result of a query that gives one boolean. */
    public static boolean test(Connection connection, String sql, @Nullable Object... parameters) throws SQLException {
        return one(connection, sql, row -> row.getBoolean(1), parameters);
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }
}
