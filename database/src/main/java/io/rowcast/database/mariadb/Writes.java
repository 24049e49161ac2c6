package io.rowcast.database.mariadb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.Sql;
import io.rowcast.database.RefusedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Sends the statements that hold the user's rows, in sizes that the server takes. */
final class Writes {
    private static final int MOST_ROWS = 1000;

    private final Server server;
    private final Connection connection;
    private final long packetBytes;

    Writes(Server server, Connection connection) throws SQLException {
        this.server = server;
        this.connection = connection;
        this.packetBytes = Sql.one(connection, "SELECT @@max_allowed_packet", row -> row.getLong(1));
    }

    /** Hands over pieces of SQL in runs that are short enough for one statement. */
    void inRuns(Iterator<String> pieces, Consumer<List<String>> receiver) {
        long mostCharacters = Math.min(1 << 19, packetBytes / 8);
        List<String> run = new ArrayList<>();
        long characters = 0;
        while (pieces.hasNext()) {
            String piece = pieces.next();
            if (!run.isEmpty() && (run.size() == MOST_ROWS || characters + piece.length() > mostCharacters)) {
                receiver.accept(run);
                run = new ArrayList<>();
                characters = 0;
            }
            run.add(piece);
            characters += piece.length();
        }
        if (!run.isEmpty()) {
            receiver.accept(run);
        }
    }

    /** Gives the number of rows that the statement found. */
    int execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            int found = statement.executeUpdate(fitting(sql));
            // Even a strict server only makes a note of cutting off spaces.
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                if (warning.getErrorCode() == MariaErrors.DATA_TRUNCATED) {
                    throw server.errors().ofWrite(warning);
                }
            }
            return found;
        } catch (SQLException failure) {
            throw server.errors().ofWrite(failure);
        }
    }

    <T> List<T> query(String sql, Sql.Mapper<T> mapper) {
        try {
            return Server.list(connection, fitting(sql), mapper);
        } catch (SQLException failure) {
            throw server.errors().ofWrite(failure);
        }
    }

    /** The server would hang up on a longer statement, again at every retry. */
    private String fitting(String sql) {
        if (sql.length() * 3L >= packetBytes && sql.getBytes(UTF_8).length + 1L >= packetBytes) {
            throw new RefusedException(
                    RefusedException.Rule.OTHER, "the row is too large for the server's max_allowed_packet");
        }
        return sql;
    }
}
