package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Removes the target's rows that the cut lacks and the source is seen to have removed. A write that names one row is
 * dealt with at once. Those that pick any number are collected, so that one more scan of a table serves them all.
 */
final class StaleRows implements Consumer<Write>, AutoCloseable {
    private final TargetRows existing;
    private final Scratch scratch;
    private final Consumer<Write> receiver;

    /** For each table, the sets of positions that rows are picked by. */
    private final Map<Destination, Set<List<Integer>>> shapes = new HashMap<>();

    /** From the values that pick rows to the address of what the last such write marks them with, if anything. */
    private final LongMap picks;

    private final Spool marks;

    StaleRows(TargetRows existing, Scratch scratch, Consumer<Write> receiver) {
        this.existing = existing;
        this.scratch = scratch;
        this.receiver = receiver;
        this.picks = new LongMap(scratch);
        this.marks = new Spool(scratch);
    }

    @Override
    public void accept(Write write) {
        Destination destination = write.destination();
        if (!existing.hasAny(destination)) {
            return;
        }
        if (write instanceof Write.Truncate truncate) {
            pick(destination, destination.withinShare(truncate.where()), List.of());
        } else if (write instanceof Write.MarkAll all) {
            pick(destination, destination.withinShare(all.where()), List.of(all.after()));
        } else if (write instanceof Write.Delete delete && destination.standsForFamily(delete.before())) {
            pick(destination, destination.identityAlone(delete.before()), List.of());
        } else if (write instanceof Write.Update update && existing.claim(destination, update.before())) {
            receiver.accept(new Write.Delete(destination, update.before()));
        } else if ((write instanceof Write.Delete delete && existing.claim(destination, delete.before()))
                || (write instanceof Write.Mark mark && existing.claim(destination, mark.after()))
                || (write instanceof Write.Release release && existing.claim(destination, release.after()))) {
            receiver.accept(write);
        }
    }

    private void pick(Destination destination, Row where, List<Row> mark) {
        List<Integer> shape = IntStream.range(0, destination.columns().size())
                .filter(where.fields()::isSet)
                .boxed()
                .toList();
        shapes.computeIfAbsent(destination, each -> new HashSet<>()).add(shape);
        Row pick = pickOf(destination, shape, where);
        picks.put(pick.hash(1) | 1, pick.hash(2), marks.append(0, mark) + 1);
    }

    private static Row pickOf(Destination destination, List<Integer> shape, Row row) {
        return Row.of(
                destination.name().schema(),
                destination.name().name(),
                destination.keep(row, shape::contains).toString());
    }

    /** Deals with the writes that were collected, children first. */
    void finish(BatchTarget.Load load) {
        List<Destination> childrenFirst = new ArrayList<>(load.order());
        Collections.reverse(childrenFirst);
        for (Destination destination : childrenFirst) {
            if (shapes.containsKey(destination) && existing.unmatched().containsKey(destination)) {
                sweep(destination, requireNonNull(shapes.get(destination)), load);
            }
        }
    }

    private void sweep(Destination destination, Set<List<Integer>> pickedBy, BatchTarget.Load load) {
        try (Spool stale = new Spool(scratch)) {
            try (RowReader.Scan scan = load.scan(destination)) {
                for (Row row = scan.next(); row != null; row = scan.next()) {
                    long last = 0;
                    for (List<Integer> shape : pickedBy) {
                        Row pick = pickOf(destination, shape, row);
                        last = Math.max(last, picks.get(pick.hash(1) | 1, pick.hash(2)));
                    }
                    if (last > 0 && existing.claim(destination, row)) {
                        List<Row> rows = new ArrayList<>(marks.read(last - 1).rows());
                        rows.add(0, destination.identityAlone(row));
                        stale.append(0, rows);
                    }
                }
            }
            stale.forEach(entry -> {
                Row row = entry.rows().get(0);
                receiver.accept(
                        entry.rows().size() == 1
                                ? new Write.Delete(destination, row)
                                : new Write.Mark(
                                        destination, entry.rows().get(1).over(row)));
            });
        }
    }

    @Override
    public void close() {
        try (picks;
                marks) {
            shapes.clear();
        }
    }
}
