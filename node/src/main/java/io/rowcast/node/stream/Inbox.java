package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Cut;
import io.rowcast.core.role.RowReader;
import io.rowcast.node.plan.Stamped;
import io.rowcast.router.PipeRouter;
import io.rowcast.router.Share;
import io.rowcast.store.ComingBatch;
import io.rowcast.store.Journal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The changes that are one stream's: straight from the journal, or from its pipe's router. */
sealed interface Inbox permits Inbox.Whole, Inbox.Part, TwoWayInbox {
    /** A backlog is applied in transactions of about this much, and never less than one batch. */
    long MOST_BYTES = 32 << 20;

    int MOST_BATCHES = 2000;

    /** The batches after some cursor, up to and including {@code last}. If {@code empty}, none holds anything. */
    record Range(long last, boolean empty, boolean single) {}

    /** The next batches to apply together: at least one, and none beyond the limit. */
    Range next(long after, long limit, boolean oneAtATime, Set<Long> tables);

    void read(long after, long last, Map<Long, Table> tables, Consumer<Change> receiver);

    /** The next batch, if it can be read while it is still being written. */
    default Optional<ComingBatch> comingAfter(long after) {
        return Optional.empty();
    }

    Snapshot cut(List<Table> tables);

    /** A stream whose cursor is before this batch may have been sent other rows of the table than its share. */
    long exactSince(TableName table);

    /** A stream whose cursor is before this batch would miss changes that the table had while it was outside the pipe. */
    long joined(TableName table);

    /**
     * A cut, and which of its rows are the stream's.
     *
     * @param stamped the stream's rows of each two-way table, with their versions
     */
    record Snapshot(Cut cut, Optional<Share> share, Map<TableName, Supplier<Stream<Row>>> stamped)
            implements AutoCloseable {
        public Snapshot(Cut cut, Optional<Share> share) {
            this(cut, share, Map.of());
        }

        /** Sends the table's rows that are inside the stream's share, or those that are outside it. */
        void scan(Table table, boolean inside, Runnable eachRow, Consumer<Row> receiver) {
            scan(table, cut.rows(), inside, eachRow, receiver);
        }

        private void scan(Table table, RowReader rows, boolean inside, Runnable eachRow, Consumer<Row> receiver) {
            BiConsumer<Row, Boolean> sorter = (row, shared) -> {
                eachRow.run();
                if (shared == inside) {
                    receiver.accept(row);
                }
            };
            if (Stamped.is(table) && stamped.containsKey(table.name())) {
                requireNonNull(stamped.get(table.name()))
                        .get()
                        .forEach(row ->
                                sorter.accept(row.withWidth(table.columns().size()), true));
                return;
            } else if (share.isPresent()) {
                share.get().scan(table, rows, sorter);
                return;
            }
            try (RowReader.Scan scan = rows.scan(table, table.columns())) {
                for (Row row = scan.next(); row != null; row = scan.next()) {
                    sorter.accept(row, true);
                }
            }
        }

        /** Sends the rows in the share, and reads no others if the source can leave them out. */
        void scanShare(Table table, Runnable eachRow, Consumer<Row> receiver) {
            scan(
                    table,
                    share.map(own -> own.candidates(table, cut.rows())).orElse(cut.rows()),
                    true,
                    eachRow,
                    receiver);
        }

        @Override
        public void close() {
            try (cut) {
                share.ifPresent(Share::close);
            }
        }
    }

    private static Range range(List<Journal.Batch> batches, long lastIfAll) {
        long bytes = 0;
        int taken = 0;
        for (; taken < batches.size() && bytes < MOST_BYTES; taken++) {
            bytes += batches.get(taken).bytes();
        }
        long filled = batches.stream()
                .limit(taken)
                .filter(batch -> batch.changes() > 0)
                .count();
        return new Range(
                taken == batches.size() ? lastIfAll : batches.get(taken - 1).number(), filled == 0, filled == 1);
    }

    /** Every change of a pipe that has no routes. */
    record Whole(SourceRunner source) implements Inbox {
        @Override
        public Range next(long after, long limit, boolean oneAtATime, Set<Long> tables) {
            int most = (int) Math.min(oneAtATime ? 1 : MOST_BATCHES, limit - after);
            List<Journal.Batch> batches = source.journal().batchesAfter(after, most, tables);
            if (batches.isEmpty() || batches.get(0).number() != after + 1) {
                throw RowcastException.broken("the journal no longer holds batch " + (after + 1));
            }
            return range(batches, after + batches.size());
        }

        @Override
        public void read(long after, long last, Map<Long, Table> tables, Consumer<Change> receiver) {
            source.journal().read(after, last, tables, receiver);
        }

        /** Where the source follows its target, a position needs the checkpoint, which comes with the seal. */
        @Override
        public Optional<ComingBatch> comingAfter(long after) {
            return source.journal().comingAfter(after).filter(batch -> !source.followsTarget());
        }

        @Override
        public Snapshot cut(List<Table> tables) {
            return new Snapshot(source.cut(tables), Optional.empty());
        }

        @Override
        public long exactSince(TableName table) {
            return 0;
        }

        @Override
        public long joined(TableName table) {
            return 0;
        }
    }

    /** One target's part of a routed pipe. */
    record Part(Routing routing, PipeRouter router, String externalId) implements Inbox {
        @Override
        public Range next(long after, long limit, boolean oneAtATime, Set<Long> tables) {
            long routed = Math.min(limit, routing.routeBeyond(router, after, limit));
            int most = oneAtATime ? 1 : MOST_BATCHES;
            List<Journal.Batch> batches = router.batchesAfter(externalId, after, most).stream()
                    .filter(batch -> batch.number() <= routed)
                    .toList();
            return range(
                    batches,
                    batches.size() < most ? routed : batches.get(most - 1).number());
        }

        @Override
        public void read(long after, long last, Map<Long, Table> tables, Consumer<Change> receiver) {
            router.read(externalId, after, last, tables, (change, batch) -> receiver.accept(change));
        }

        @Override
        public Snapshot cut(List<Table> tables) {
            return routing.cut(router, tables, externalId);
        }

        @Override
        public long exactSince(TableName table) {
            return router.exactSince(externalId, table);
        }

        @Override
        public long joined(TableName table) {
            return router.joined(table);
        }
    }
}
