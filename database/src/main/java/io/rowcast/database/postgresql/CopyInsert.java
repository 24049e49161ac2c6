package io.rowcast.database.postgresql;

import io.rowcast.core.Row;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.function.UnaryOperator;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Inserts rows with one COPY. A row's line is already in COPY's format. */
final class CopyInsert {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final CopyIn copy;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

    private CopyInsert(CopyIn copy) {
        this.copy = copy;
    }

    static void run(Connection connection, String statement, Row first, Iterator<Row> rest, UnaryOperator<Row> narrow)
            throws SQLException {
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
        try {
            CopyInsert insert = new CopyInsert(copy);
            insert.add(narrow.apply(first));
            while (rest.hasNext()) {
                insert.add(narrow.apply(rest.next()));
            }
            insert.flush();
            copy.endCopy();
        } catch (RuntimeException rowsFailed) {
            copy.cancelCopy();
            throw rowsFailed;
        }
    }

    private void add(Row row) throws SQLException {
        byte[] line = row.line();
        if (line.length >= buffer.remaining()) {
            flush();
        }
        if (line.length >= BUFFER_BYTES) {
            copy.writeToCopy(line, 0, line.length);
        } else {
            buffer.put(line);
        }
        buffer.put((byte) '\n');
    }

    private void flush() throws SQLException {
        copy.writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }
}
