package io.rowcast.reconcile;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.TargetLink;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The rows whose reference is right, and that the target's cascade will change when the repair gives their parent another
 * value. At the source, another parent has the old value by now. They are found beforehand, and put back afterwards.
 */
final class Stayers implements AutoCloseable {
    private final List<TableRun> runs;
    private final Scratch scratch;

    /** By its run's place: each row's identity and reference. */
    private final Spool found;

    Stayers(List<TableRun> runs, Scratch scratch) {
        this.runs = runs;
        this.scratch = scratch;
        this.found = new Spool(scratch);
    }

    void find(TargetLink target) {
        for (TableRun child : runs) {
            for (ForeignKey key : child.pairing().destination().table().foreignKeys()) {
                if (key.onUpdate().changesChildren() && child.sawEveryRow() && isComparedBesideIdentity(key, child)) {
                    runs.stream()
                            .filter(parent ->
                                    parent.pairing().destination().name().equals(key.parent())
                                            && parent.differences().count(Finding.Kind.DIFFERENT) > 0
                                            && parent.differences().columns().stream()
                                                    .anyMatch(at -> isAmong(key.parentColumns(), parent, at)))
                            .forEach(parent -> find(key, parent, child, target));
                }
            }
        }
    }

    private static boolean isComparedBesideIdentity(ForeignKey key, TableRun child) {
        Destination destination = child.pairing().destination();
        return destination.isKeyed()
                && IntStream.of(child.pairing().compared())
                                .filter(at -> isAmong(key.columns(), child, at))
                                .count()
                        == key.columns().size()
                && IntStream.of(destination.identity()).noneMatch(at -> isAmong(key.columns(), child, at));
    }

    private static boolean isAmong(List<String> columns, TableRun run, int position) {
        return columns.contains(run.pairing().read().get(position).name());
    }

    private void find(ForeignKey key, TableRun parent, TableRun child, TargetLink target) {
        Destination destination = child.pairing().destination();
        Table table = destination.table();
        List<Column> referring = key.columns().stream().map(table::column).toList();
        List<Column> referred = key.parentColumns().stream()
                .map(parent.pairing().destination().table()::column)
                .toList();
        Comparison.Rows abandoned = receiver -> parent.differences().forEach(difference -> {
            if (difference.target() != null && parent.pairing().differsIn(key.parentColumns(), difference)) {
                parent.pairing()
                        .valuesOf(key.parentColumns(), difference.target())
                        .flatMap(values -> Handle.convert(values, referred, referring))
                        .ifPresent(receiver);
            }
        });
        int run = runs.indexOf(child);
        Row share = destination.withinShare(null);
        try (RowCounts leaving = new RowCounts(scratch);
                Snapshot now = target.openSnapshot(List.of(table))) {
            child.differences().forEach(difference -> {
                if (difference.source() == null || child.pairing().differsIn(key.columns(), difference)) {
                    leaving.add(destination.identityOf(difference.row()), 1);
                }
            });
            Batches.of(abandoned, values -> {
                try (RowReader.Scan scan =
                        now.scan(table, destination.columns(), new Snapshot.Among(referring, List.copyOf(values)))) {
                    for (Row row = scan.next(); row != null; row = scan.next()) {
                        if (share.over(row).equals(row)
                                && child.pairing().owns(row)
                                && leaving.get(destination.identityOf(row)) == 0) {
                            Row reference = destination.keep(row, at -> isAmong(key.columns(), child, at));
                            found.append(run, List.of(destination.identityAlone(row), reference));
                        }
                    }
                }
            });
        }
    }

    boolean hasAny() {
        return found.end() > 0;
    }

    void putBack(Consumer<Write> receiver) {
        found.forEach(entry -> {
            Row identity = entry.rows().get(0);
            receiver.accept(new Write.Update(
                    runs.get(entry.tag()).pairing().destination(),
                    identity,
                    entry.rows().get(1).over(identity)));
        });
    }

    @Override
    public void close() {
        found.close();
    }
}
