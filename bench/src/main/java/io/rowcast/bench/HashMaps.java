package io.rowcast.bench;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Sql;
import io.rowcast.testkit.JavaCommand;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A process that syncs table {@code person} the plain way: both ends into hash maps, and batched updates of the rows that differ. */
public final class HashMaps {
    private static final int AT_ONCE = 1000;

    private HashMaps() {}

    static ProcessBuilder process(Pair pair) {
        ProcessBuilder builder = JavaCommand.plain(HashMaps.class.getName())
                .with("-XX:+UseParallelGC", "-Xms8g", "-Xmx8g")
                .process();
        Map.of("SOURCE", pair.source(), "TARGET", pair.target())
                .forEach((end, database) -> builder.environment()
                        .put(
                                end,
                                database.url() + "?stringtype=unspecified&user=" + database.user() + "&password="
                                        + database.password()));
        return builder;
    }

    public static void main(String[] arguments) throws SQLException {
        CompletableFuture<Map<String, String[]>> reading = CompletableFuture.supplyAsync(() -> read("SOURCE"));
        Map<String, String[]> target = read("TARGET");
        Map<String, String[]> source = reading.join();
        try (Connection connection = connect("TARGET")) {
            List<String> columns = Sql.list(
                    connection,
                    "SELECT attname FROM pg_attribute WHERE attrelid = 'person'::regclass AND attnum > 1 ORDER BY attnum",
                    row -> row.getString(1));
            String sql = "UPDATE person SET "
                    + columns.stream().map(name -> name + " = ?").collect(joining(", ")) + " WHERE person_key = ?";
            try (PreparedStatement update = connection.prepareStatement(sql)) {
                int count = 0;
                for (Map.Entry<String, String[]> row : source.entrySet()) {
                    if (!Arrays.equals(row.getValue(), target.get(row.getKey()))) {
                        for (int i = 1; i <= columns.size(); i++) {
                            update.setString(i, row.getValue()[i]);
                        }
                        update.setString(columns.size() + 1, row.getKey());
                        update.addBatch();
                        if (++count % AT_ONCE == 0) {
                            update.executeBatch();
                        }
                    }
                }
                update.executeBatch();
            }
            connection.commit();
        }
    }

    private static Connection connect(String end) throws SQLException {
        Connection connection = DriverManager.getConnection(System.getenv(end));
        connection.setAutoCommit(false);
        return connection;
    }

    private static Map<String, String[]> read(String end) {
        Map<String, String[]> rows = new HashMap<>();
        try (Connection connection = connect(end);
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(10 * AT_ONCE);
            try (ResultSet result = statement.executeQuery("SELECT * FROM person")) {
                int width = result.getMetaData().getColumnCount();
                while (result.next()) {
                    String[] row = new String[width];
                    for (int i = 0; i < width; i++) {
                        row[i] = result.getString(i + 1);
                    }
                    rows.put(row[0], row);
                }
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        return rows;
    }
}
