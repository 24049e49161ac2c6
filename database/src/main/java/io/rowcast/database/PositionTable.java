package io.rowcast.database;

import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table on a target that holds each stream's position. Its SQL is the same for every engine. */
public final class PositionTable {
    public static final String NAME = "rowcast_position";

    private static final int FORMAT = 1;
    private static final String OF_STREAM = " WHERE pipe = ? AND source = ? AND target = ?";

    private final Connection connection;
    private final String table;

    /** An item of the JSON list that a position stores. */
    private record Stored(TableName table, Position.Filled filled) {}

    /** The caller checks that the table exists. {@code table} is its name as SQL. */
    public PositionTable(Connection connection, String table) {
        this.connection = connection;
        this.table = table;
    }

    public static String createStatement(String table) {
        return """
                CREATE TABLE IF NOT EXISTS %s (
                    pipe text NOT NULL, source text NOT NULL, target text NOT NULL,
                    format integer NOT NULL, epoch text NOT NULL, revision bigint NOT NULL, batch bigint NOT NULL,
                    tables text NOT NULL, loading_since bigint NOT NULL,
                    PRIMARY KEY (pipe, source, target))""".formatted(table);
    }

    public Optional<Position> read(StreamId stream) throws SQLException {
        return Sql.first(
                connection,
                "SELECT * FROM " + table + OF_STREAM,
                PositionTable::position,
                stream.pipe(),
                stream.source(),
                stream.target());
    }

    private static Position position(ResultSet row) throws SQLException {
        RowcastException.requireKnownFormat("the position table " + NAME, row.getLong("format"), FORMAT);
        long since = row.getLong("loading_since");
        return new Position(
                row.getString("epoch"),
                row.getLong("revision"),
                row.getLong("batch"),
                Stream.of(Json.read(row.getString("tables"), Stored[].class))
                        .collect(Collectors.toMap(Stored::table, Stored::filled)),
                since < 0 ? OptionalLong.empty() : OptionalLong.of(since));
    }

    /** Compare-and-set. The row stays locked until the transaction ends. */
    public boolean move(StreamId stream, @Nullable Position from, Position to) throws SQLException {
        if (from == null) {
            return 1
                    == Sql.update(
                            connection,
                            "INSERT INTO " + table + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                            stream.pipe(),
                            stream.source(),
                            stream.target(),
                            FORMAT,
                            to.epoch(),
                            to.revision(),
                            to.batch(),
                            tables(to),
                            to.loadingSince().orElse(-1));
        }
        return 1
                == Sql.update(
                        connection,
                        "UPDATE " + table
                                + " SET revision = ?, batch = ?, loading_since = ?, tables = coalesce(?, tables)"
                                + OF_STREAM + " AND format = ? AND epoch = ? AND revision = ?",
                        to.revision(),
                        to.batch(),
                        to.loadingSince().orElse(-1),
                        to.tables().equals(from.tables()) ? null : tables(to),
                        stream.pipe(),
                        stream.source(),
                        stream.target(),
                        FORMAT,
                        from.epoch(),
                        from.revision());
    }

    private static String tables(Position position) {
        return Json.write(position.tables().entrySet().stream()
                .map(entry -> new Stored(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparing(stored -> stored.table().toString()))
                .toList());
    }

    /** Removes one position, and the table if that was the last. */
    public void remove(StreamId stream) throws SQLException {
        if (read(stream).isPresent()) {
            Sql.update(connection, "DELETE FROM " + table + OF_STREAM, stream.pipe(), stream.source(), stream.target());
        }
        if (!Sql.test(connection, "SELECT EXISTS (SELECT 1 FROM " + table + ")")) {
            Sql.execute(connection, "DROP TABLE " + table);
        }
    }
}
