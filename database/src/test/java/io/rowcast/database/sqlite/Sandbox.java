package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.DatabaseSettings;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A SQLite file with an application's connection and Rowcast's link to it. */
final class Sandbox implements AutoCloseable {
    final Path path;
    final SqliteDatabase database;
    private Connection application;

    Sandbox(Path folder, String name) {
        path = folder.resolve(name);
        database = link(folder, "jdbc:sqlite:" + name);
    }

    static SqliteDatabase link(Path folder, String url) {
        return new SqliteDatabase(new DatabaseSettings("shop", url, null, null, null, folder));
    }

    Connection application() throws SQLException {
        if (application == null) {
            application = DriverManager.getConnection("jdbc:sqlite:" + path.toUri());
        }
        return application;
    }

    /** Runs any number of statements as the application. */
    void run(String script) throws SQLException {
        try (Statement statement = application().createStatement()) {
            statement.executeUpdate(script);
        }
    }

    List<String> strings(String query) throws SQLException {
        return Sql.list(application(), query, row -> row.getString(1));
    }

    Table table(String name) {
        return database.describe(List.of(TableName.of(name))).get(TableName.of(name));
    }

    /** The table's rows in text form, read by the application's own connection. */
    List<Row> rows(String table) throws SQLException {
        return Sql.list(application(), "SELECT * FROM " + Sql.quote(table), row -> {
            RowBuilder builder = new RowBuilder();
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                Object value = row.getObject(i);
                builder.add(value == null ? null : Declarations.type("", false).encode(widened(value)));
            }
            return builder.build();
        });
    }

    private static Object widened(Object value) {
        return value instanceof Integer small ? (Object) small.longValue() : value;
    }

    Destination destination(String name) {
        Table table = table(name);
        List<String> written = table.columns().stream()
                .filter(column -> column.origin() != Column.Origin.COMPUTED)
                .map(Column::name)
                .toList();
        return new Destination(table, written, table.key(), written);
    }

    @Override
    public void close() throws SQLException {
        database.close();
        if (application != null) {
            application.close();
            application = null;
        }
    }
}
