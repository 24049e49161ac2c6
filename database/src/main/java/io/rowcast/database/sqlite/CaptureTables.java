package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The three tables of a capture.
 *
 * <p>SQLite has one writer at a time, so the ids of the change table follow commit order. The newest drained row is
 * never purged, so no id is used twice and none is skipped. Values sit in columns without an affinity, which leave
 * them as they are; there are as many as the widest captured table needs.
 */
final class CaptureTables {
    static final String CAPTURE = "rowcast_capture";
    static final String CHANGE = "rowcast_change";
    static final String CONFLICT = "rowcast_conflict";

    /** SQLite allows 2,000 columns, and these tables need a few of their own. */
    static final int MOST_COLUMNS = 1_990;

    /** The same throughout one statement and the triggers that it fires. */
    static final String NOW = "julianday('now')";

    private static final int FORMAT = 1;
    private static final double JULIAN_DAY_OF_1970 = 2_440_587.5;

    private CaptureTables() {}

    /** What a row of the change table holds. A BEFORE or REPLACED row belongs to the write recorded next. */
    enum Kind {
        START,
        INSERT,
        BEFORE,
        UPDATE,
        DELETE,
        REPLACED,
        /** No change: it asks for the table to be counted. */
        QUERY;

        String sql() {
            return "'" + name().charAt(0) + "'";
        }

        static Kind of(String letter) {
            return switch (letter) {
                case "I" -> INSERT;
                case "B" -> BEFORE;
                case "U" -> UPDATE;
                case "D" -> DELETE;
                case "R" -> REPLACED;
                case "Q" -> QUERY;
                default -> START;
            };
        }
    }

    static List<String> createStatements(int width) {
        String capture = """
                CREATE TABLE rowcast_capture (
                    format INTEGER NOT NULL, epoch TEXT NOT NULL, first_token INTEGER NOT NULL,
                    last_table_id INTEGER NOT NULL, width INTEGER NOT NULL)""";
        return Stream.concat(Stream.of(capture), valueTables(width).stream()).toList();
    }

    private static List<String> valueTables(int width) {
        return List.of(
                """
                CREATE TABLE rowcast_change (
                    id INTEGER PRIMARY KEY, table_id, kind, token, stamp, late,
                    %s)""".formatted(valueColumns(width)),
                """
                CREATE TABLE rowcast_conflict (
                    signature, stamp, row_key, row_id,
                    %s)""".formatted(valueColumns(width)),
                "CREATE INDEX rowcast_conflict_signature ON rowcast_conflict (signature)",
                "CREATE INDEX rowcast_conflict_row ON rowcast_conflict (stamp, row_key)");
    }

    static void create(Connection connection, String epoch, int width) throws SQLException {
        for (String statement : createStatements(width)) {
            Sql.execute(connection, statement);
        }
        Sql.update(connection, "INSERT INTO rowcast_capture VALUES (?, ?, random(), 0, ?)", FORMAT, epoch, width);
        Sql.execute(
                connection,
                "INSERT INTO rowcast_change (id, kind, token) SELECT 0, %s, first_token FROM rowcast_capture"
                        .formatted(Kind.START.sql()));
    }

    static Checkpoint start(Connection connection) throws SQLException {
        return Sql.one(connection, "SELECT first_token FROM rowcast_capture", row -> new Checkpoint(0, row.getLong(1)));
    }

    static Optional<String> epoch(Connection connection) throws SQLException {
        if (!SchemaEntries.hasTable(connection, CAPTURE)) {
            return Optional.empty();
        }
        return Sql.first(connection, "SELECT * FROM rowcast_capture", row -> {
            RowcastException.requireKnownFormat("the change table " + CHANGE, row.getLong("format"), FORMAT);
            return row.getString("epoch");
        });
    }

    /** Makes room for a table's values, and gives it an id that no earlier change has. */
    static int enrol(Connection connection, int columns) throws SQLException {
        makeRoom(connection, columns);
        Sql.update(connection, "UPDATE rowcast_capture SET last_table_id = last_table_id + 1");
        return Sql.one(connection, "SELECT last_table_id FROM rowcast_capture", row -> row.getInt(1));
    }

    static void makeRoom(Connection connection, int columns) throws SQLException {
        int width = Sql.one(connection, "SELECT width FROM rowcast_capture", row -> row.getInt(1));
        if (columns > width) {
            widen(connection, width, columns);
            Sql.update(connection, "UPDATE rowcast_capture SET width = ?", columns);
        }
    }

    /** Rebuilds the tables, because each ADD COLUMN would parse the whole schema again under the write lock. */
    private static void widen(Connection connection, int from, int to) throws SQLException {
        List<String> statements = new ArrayList<>(List.of(
                "CREATE TEMP TABLE rowcast_kept AS SELECT * FROM rowcast_change",
                "DROP TABLE rowcast_change",
                "DROP TABLE rowcast_conflict"));
        statements.addAll(valueTables(to));
        statements.add("""
                INSERT INTO rowcast_change (id, table_id, kind, token, stamp, late, %s)
                SELECT * FROM rowcast_kept""".formatted(valueColumns(from)));
        statements.add("DROP TABLE rowcast_kept");
        for (String statement : statements) {
            Sql.execute(connection, statement);
        }
    }

    static ChangeLog.Held held(Connection connection, long drainedId) throws SQLException {
        if (epoch(connection).isEmpty() || !SchemaEntries.hasTable(connection, CHANGE)) {
            return ChangeLog.Held.NOTHING;
        }
        long bytes = Sql.one(
                connection,
                "SELECT pgsize FROM dbstat WHERE name = ? AND aggregate = 1",
                row -> row.getLong(1),
                CHANGE);
        return Sql.one(
                connection,
                "SELECT count(stamp), min(stamp) FROM rowcast_change WHERE id > ?",
                row -> new ChangeLog.Held(
                        row.getLong(1),
                        bytes,
                        row.getLong(1) == 0
                                ? Optional.empty()
                                : Optional.of(Instant.ofEpochMilli(epochMillis(row.getDouble(2))))),
                drainedId);
    }

    static long epochMillis(double stamp) {
        return Math.round((stamp - JULIAN_DAY_OF_1970) * TimeUnit.DAYS.toMillis(1));
    }

    static String valueColumn(int position) {
        return "v" + (position + 1);
    }

    static String valueColumns(int count) {
        return IntStream.range(0, count).mapToObj(CaptureTables::valueColumn).collect(joining(", "));
    }
}
