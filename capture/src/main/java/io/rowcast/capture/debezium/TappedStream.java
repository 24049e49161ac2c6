package io.rowcast.capture.debezium;

import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.database.postgresql.Wal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Takes the log's messages as soon as Debezium has decoded them. Making Kafka Connect's records of them would be most of
 * its work, and Rowcast would only take those apart again.
 */
final class TappedStream implements ReplicationStream {
    private static final int BATCH_BYTES = 1 << 20;
    private static final long BATCH_NANOS = Duration.ofMillis(5).toNanos();
    private static final int EVENT_BYTES = 64;

    private final ReplicationStream real;
    private final Engine<Wal.Event> engine;
    private List<Wal.Event> batch = new ArrayList<>();
    private long batchBytes;
    private long handedNanos = System.nanoTime();
    private boolean inTransaction;
    private long committed;

    TappedStream(ReplicationStream real, Engine<Wal.Event> engine) {
        this.real = real;
        this.engine = engine;
    }

    @Override
    public void read(ReplicationMessageProcessor bypassed) throws SQLException, InterruptedException {
        real.read(this::take);
        handOver();
    }

    @Override
    public boolean readPending(ReplicationMessageProcessor bypassed) throws SQLException, InterruptedException {
        boolean any = real.readPending(this::take);
        if (!any || batchBytes >= BATCH_BYTES || System.nanoTime() - handedNanos > BATCH_NANOS) {
            handOver();
        }
        if (!any) {
            engine.rest();
        }
        return any;
    }

    private void handOver() throws InterruptedException {
        if (!batch.isEmpty()) {
            engine.offer(batch);
            batch = new ArrayList<>();
            batchBytes = 0;
        }
        handedNanos = System.nanoTime();
    }

    private void take(ReplicationMessage message) {
        switch (message.getOperation()) {
            case BEGIN -> begin(message);
            case COMMIT -> commit(real.lastReceivedLsn().asLong());
            case INSERT -> change(Wal.Operation.INSERT, message, List.of(), message.getNewTupleList());
            case UPDATE -> change(Wal.Operation.UPDATE, message, oldColumns(message), message.getNewTupleList());
            case DELETE -> change(Wal.Operation.DELETE, message, oldColumns(message), List.of());
            case TRUNCATE -> change(Wal.Operation.TRUNCATE, message, List.of(), List.of());
            case MESSAGE, NOOP, ORIGIN -> {}
        }
    }

    private void begin(ReplicationMessage message) {
        requireOrder(!inTransaction);
        inTransaction = true;
        add(new Wal.Begin(
                (int) message.getTransactionId().orElseThrow(),
                message.getCommitTime().toEpochMilli()));
    }

    private void commit(long lsn) {
        requireOrder(inTransaction && lsn > committed);
        inTransaction = false;
        committed = lsn;
        add(new Wal.Commit(lsn));
    }

    /** Were the server or the connector to start over, changes would come twice. */
    private static void requireOrder(boolean inOrder) {
        if (!inOrder) {
            throw new IllegalStateException("transactions came out of order");
        }
    }

    private static List<ReplicationMessage.Column> oldColumns(ReplicationMessage message) {
        return Objects.requireNonNullElse(message.getOldTupleList(), List.of());
    }

    private void change(
            Wal.Operation operation,
            ReplicationMessage message,
            List<ReplicationMessage.Column> before,
            List<ReplicationMessage.Column> after) {
        requireOrder(inTransaction);
        String table = message.getTable();
        List<ReplicationMessage.Column> whole = Relations.hasWholeOldRows(table) ? before : List.of();
        add(new Wal.Logged(
                Relations.oid(table),
                operation,
                Math.max(before.size(), after.size()),
                row(whole, List.of()),
                row(after, whole)));
    }

    /** The log leaves out a large value that an update left alone. Where the old row lacks it too, the field is unset. */
    private @Nullable Row row(List<ReplicationMessage.Column> columns, List<ReplicationMessage.Column> old) {
        if (columns.isEmpty()) {
            return null;
        }
        RowBuilder builder = new RowBuilder();
        for (int position = 0; position < columns.size(); position++) {
            ReplicationMessage.Column column = columns.get(position);
            if (column.isToastedColumn() && position < old.size()) {
                column = old.get(position);
            }
            if (column.isToastedColumn()) {
                builder.addUnset();
            } else {
                // Every column is text, for which it needs no connection.
                builder.add((String) column.getValue(null, false));
            }
        }
        Row row = builder.build();
        batchBytes += row.weight();
        return row;
    }

    private void add(Wal.Event event) {
        batch.add(event);
        batchBytes += EVENT_BYTES;
    }

    @Override
    public void flushLsn(Lsn lsn) throws SQLException {
        real.flushLsn(lsn);
    }

    @Override
    public Lsn lastReceivedLsn() {
        return real.lastReceivedLsn();
    }

    @Override
    public Lsn startLsn() {
        return real.startLsn();
    }

    @Override
    public void startKeepAlive(ExecutorService service) {
        real.startKeepAlive(service);
    }

    @Override
    public void stopKeepAlive() {
        real.stopKeepAlive();
    }

    @Override
    public void close() throws Exception {
        real.close();
    }
}
