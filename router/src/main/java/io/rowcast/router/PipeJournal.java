package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.store.Journal;
import io.rowcast.store.PartWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A source's journal, as one pipe's router reads it.
 *
 * @param tables those that have a rule, as they are captured, by their ids
 * @param ids of every captured table
 * @param idsInPipe of those whose changes go to targets
 */
record PipeJournal(Journal journal, Map<Long, Table> tables, Map<TableName, Long> ids, Map<TableName, Long> idsInPipe) {
    private static final int MOST_BATCHES = 2000;

    static PipeJournal of(Journal journal, Routes routes, Map<Long, Table> captured) {
        Map<Long, Table> tables = new HashMap<>();
        Map<TableName, Long> ids = new HashMap<>();
        Map<TableName, Long> idsInPipe = new HashMap<>();
        captured.forEach((id, table) -> ids.put(table.name(), id));
        for (Rule rule : routes.rules()) {
            TableName name = rule.table().name();
            Long id = requireNonNull(ids.get(name), () -> "table " + name + " is not captured");
            Table table = requireNonNull(captured.get(id));
            tables.put(id, table);
            if (routes.isInPipe(name)) {
                idsInPipe.put(name, id);
            }
            if ((routes.isInShadow(rule) || !rule.fingerprint().isEmpty())
                    && !layout(rule.table()).equals(layout(table))) {
                throw RowcastException.broken("the columns of table " + name + " have changed since its capture began");
            }
        }
        return new PipeJournal(journal, tables, ids, idsInPipe);
    }

    private static List<Map.Entry<String, ColumnType>> layout(Table table) {
        return table.columns().stream()
                .map(column -> Map.entry(column.name(), column.type()))
                .toList();
    }

    /** Empty until the source is captured. */
    String epoch() {
        return journal.source().map(Journal.Source::epoch).orElse("");
    }

    long head() {
        return journal.head();
    }

    /** The earliest batch, from this one on, after which the journal holds every batch. */
    long heldAfter(long batch) {
        long head = journal.head();
        List<Journal.Batch> next = journal.batchesAfter(batch, 1, Set.of());
        return next.isEmpty() ? Math.max(batch, head) : next.get(0).number() - 1;
    }

    /** At least the next batch, and none beyond {@code last}. */
    List<Journal.Batch> batchesFrom(long after, long last) {
        List<Journal.Batch> batches =
                journal.batchesAfter(after, (int) Math.min(MOST_BATCHES, last - after), tables.keySet());
        if (batches.isEmpty() || batches.get(0).number() != after + 1) {
            throw RowcastException.broken(
                    "the journal no longer holds batch " + (after + 1) + ", which is not yet routed");
        }
        return batches;
    }

    void read(long after, long last, Consumer<Change> receiver) {
        journal.read(after, last, tables, receiver);
    }

    void readTable(long after, long last, Table table, Consumer<Change> receiver) {
        journal.read(after, last, Map.of(requireNonNull(ids.get(table.name())), table), receiver);
    }

    /** Begins each batch that has changes in the parts, and gives the work a way to read them, fitted to these tables. */
    void forEachBatch(
            long after,
            long last,
            Map<Long, Table> routed,
            PartWriter parts,
            Consumer<Consumer<Consumer<Change>>> work) {
        for (long reached = after; reached < last; ) {
            for (Journal.Batch batch : batchesFrom(reached, last)) {
                if (batch.changes() > 0) {
                    parts.begin(batch);
                    work.accept(receiver -> journal.read(batch.number() - 1, batch.number(), routed, receiver));
                }
                reached = batch.number();
            }
        }
    }
}
