package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.RowcastException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The committed transactions of a binlog.
 *
 * <p>A binlog also holds rows that never took effect: those before a ROLLBACK or ROLLBACK TO, where the transaction
 * has touched a table that cannot roll back, and those of an XA transaction, which is logged when it is prepared. So a
 * transaction's events wait on a tape until its outcome is read.
 */
final class Transactions implements AutoCloseable {
    private static final int LONE_STATEMENT = 1;

    /** The binlog does not tell when one is released, and some frameworks set a new one for each row. */
    private static final int MOST_SAVEPOINTS = 100_000;

    private final String subject;
    private final BinlogReader reader;
    private final Scope scope;
    private final Supplier<BinlogAccess.Tape> tapes;
    private final Map<String, Transaction> prepared = new LinkedHashMap<>();
    private @Nullable Transaction open;

    /** Takes the transactions that touch the watched tables, or have a statement that may. */
    interface Receiver {
        boolean watches(String table);

        void committed(Transaction transaction, BinlogPlace end);
    }

    /** One transaction's events of interest. */
    final class Transaction {
        private final BinlogPlace start;
        private final Set<Long> tableIds = new HashSet<>();
        private final Map<String, Long> savepoints = new LinkedHashMap<>();

        /** The start and end of each part of the tape that was rolled back. */
        private final TreeMap<Long, Long> undone = new TreeMap<>();

        private BinlogAccess.@Nullable Tape tape;
        private String xid = "";

        private Transaction(BinlogPlace start) {
            this.start = start;
        }

        private void add(BinlogEvent event) {
            if (tape == null) {
                tape = tapes.get();
            }
            tape.append(event.bytes());
        }

        private long end() {
            return tape == null ? 0 : tape.end();
        }

        private void save(String savepoint) {
            savepoints.remove(savepoint);
            savepoints.put(savepoint, end());
            if (savepoints.size() > MOST_SAVEPOINTS) {
                savepoints.remove(savepoints.keySet().iterator().next());
            }
        }

        private void rollBackTo(String savepoint) {
            Long address = savepoints.get(savepoint);
            if (address != null) {
                undone.tailMap(address).clear();
                undone.put(address, end());
            } else if (tape != null) {
                throw unreadable("a ROLLBACK TO whose savepoint is unknown");
            }
        }

        void forEach(Consumer<BinlogEvent> receiver) {
            BinlogAccess.Tape events = requireNonNull(tape);
            Consumer<byte[]> each = bytes -> receiver.accept(new BinlogEvent(bytes));
            long from = 0;
            for (Map.Entry<Long, Long> part : undone.entrySet()) {
                events.forEach(from, part.getKey(), each);
                from = part.getValue();
            }
            events.forEach(from, events.end(), each);
        }

        private void discard() {
            if (tape != null) {
                tape.close();
            }
        }
    }

    Transactions(String subject, BinlogReader reader, Scope scope, Supplier<BinlogAccess.Tape> tapes) {
        this.subject = subject;
        this.reader = reader;
        this.scope = scope;
        this.tapes = tapes;
    }

    /** Reads up to a place that the server has named as the end of a transaction. */
    void readTo(BinlogPlace end, Receiver receiver) {
        while (end.isAfter(reader.place())) {
            try {
                accept(reader.next(), receiver);
            } catch (Bytes.CutShort damaged) {
                throw unreadable("an event that is cut short");
            }
        }
        if (!end.equals(reader.place())) {
            throw BinlogReader.replaced(subject);
        }
    }

    /** Where a new reader would have to start. */
    BinlogPlace resume() {
        return prepared.values().stream()
                .findFirst()
                .map(oldest -> oldest.start)
                .orElse(reader.lastStart());
    }

    BinlogCheckpoint.@Nullable Proof proof() {
        return reader.proof();
    }

    private void accept(BinlogEvent event, Receiver receiver) {
        switch (event.kind()) {
            case START -> {
                rollBack();
                if ((event.body().skip(12).next() & LONE_STATEMENT) == 0) {
                    begin();
                }
            }
            case TABLE_MAP -> {
                Transaction transaction = begin();
                if (TableMap.nameIn(scope, event).filter(receiver::watches).isPresent()) {
                    transaction.tableIds.add(event.tableId());
                    transaction.add(event);
                } else {
                    transaction.tableIds.remove(event.tableId());
                }
            }
            case INSERT, UPDATE, DELETE, PARTIAL_UPDATE -> {
                if (open == null) {
                    throw unreadable("rows outside any transaction");
                } else if (open.tableIds.contains(event.tableId())) {
                    open.add(event);
                }
            }
            case STATEMENT -> accept(event, new LoggedStatement(event, scope), receiver);
            case COMMIT -> commit(take(), receiver);
            case PREPARE -> prepare(event.body().next() != 0, receiver);
            case INCIDENT -> throw unreadable("the server's own notice that changes are missing from it");
            case COMPRESSED_TRANSACTION ->
                throw unreadable("a transaction written under binlog_transaction_compression");
            case UNKNOWN -> throw unreadable("an event of the unknown type " + event.type());
            // A server that crashed may have left a transaction unfinished at the end of its last file.
            case FORMAT -> rollBack();
            default -> {}
        }
    }

    /** The server writes the statements that steer a transaction itself, always in the same way. */
    private void accept(BinlogEvent event, LoggedStatement statement, Receiver receiver) {
        String text = statement.text();
        if (text.equals("BEGIN") || text.startsWith("XA START ")) {
            begin();
        } else if (text.equals("COMMIT")) {
            commit(take(), receiver);
        } else if (text.equals("ROLLBACK")) {
            rollBack();
        } else if (text.startsWith("SAVEPOINT ")) {
            begin().save(statement.savepoint());
        } else if (text.startsWith("ROLLBACK TO ")) {
            begin().rollBackTo(statement.savepoint());
        } else if (text.startsWith("XA END ")) {
            begin().xid = xid(text);
        } else if (text.startsWith("XA COMMIT ")) {
            commit(text.endsWith(" ONE PHASE") ? take() : prepared.remove(xid(text)), receiver);
        } else if (text.startsWith("XA ROLLBACK ")) {
            Optional.ofNullable(prepared.remove(xid(text))).ifPresent(Transaction::discard);
            rollBack();
        } else if (statement.mayConcernUs()) {
            boolean alone = open == null;
            begin().add(event);
            if (alone) {
                commit(take(), receiver);
            }
        }
    }

    private static String xid(String statement) {
        return statement.split(" ", -1)[2];
    }

    private Transaction begin() {
        if (open == null) {
            open = new Transaction(reader.lastStart());
        }
        return open;
    }

    private @Nullable Transaction take() {
        Transaction taken = open;
        open = null;
        return taken;
    }

    private void rollBack() {
        Optional.ofNullable(take()).ifPresent(Transaction::discard);
    }

    private void prepare(boolean onePhase, Receiver receiver) {
        Transaction transaction = take();
        if (onePhase) {
            commit(transaction, receiver);
        } else if (transaction != null && transaction.tape != null) {
            prepared.put(transaction.xid, transaction);
        }
    }

    private void commit(@Nullable Transaction transaction, Receiver receiver) {
        if (transaction != null && transaction.tape != null) {
            try {
                receiver.committed(transaction, reader.place());
            } finally {
                transaction.discard();
            }
        }
    }

    private RowcastException unreadable(String what) {
        return RowcastException.broken("the binlog of " + subject + " has, before " + reader.place() + ", " + what);
    }

    @Override
    public void close() {
        reader.close();
        rollBack();
        prepared.values().forEach(Transaction::discard);
    }
}
