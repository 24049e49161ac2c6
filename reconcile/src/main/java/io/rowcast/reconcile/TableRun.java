package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.role.DirectorySnapshot;
import io.rowcast.core.role.Snapshot;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import io.rowcast.transform.Outline;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pairing's part in one run: its passes, and what became of the differences. */
public final class TableRun implements AutoCloseable {
    private final Pairing pairing;
    private final TableModes modes;
    private final Request request;
    private final Scratch scratch;
    private final TableProgress progress;
    private final Map<Finding.Outcome, Long> outcomes = new EnumMap<>(Finding.Outcome.class);
    private @Nullable Comparison comparison;
    private Mode used = Mode.FULL;
    private long compared;
    private long share = -1;

    /** Takes the progress over. */
    public TableRun(Pairing pairing, TableModes modes, Request request, TableProgress progress, Scratch scratch) {
        this.pairing = pairing;
        this.modes = modes;
        this.request = request;
        this.progress = progress;
        this.scratch = scratch;
    }

    TableProgress progress() {
        return progress;
    }

    public Pairing pairing() {
        return pairing;
    }

    public TableModes modes() {
        return modes;
    }

    /** The first pass. {@code keys} sends those of the request's keys that are this table's. */
    public void compare(Ends ends, Consumer<Consumer<Request.Key>> keys) {
        if (request.choice().byKeys() && ends.source() instanceof DirectorySnapshot) {
            compareEntries(ends.within(request.choice().search()), keys);
            compared = comparison().compared();
        } else if (request.choice().byKeys()) {
            compareKeys(
                    ends,
                    receiver -> keys.accept(key -> TypedKeys.rows(pairing, key).forEach(receiver)));
            compared = comparison().compared();
        } else {
            compareByMode(ends.within(request.choice().search()));
            if (ends.source() instanceof DirectorySnapshot directory && directory.isLive()) {
                confirmExtra(ends);
            }
        }
        endPass();
    }

    /** The keys are DNs. One whose entry is gone says nothing of any target row. */
    private void compareEntries(Ends ends, Consumer<Consumer<Request.Key>> keys) {
        Comparison fresh = begin(ends, identity -> true);
        List<Column> dn = List.of(pairing.source().column(DirectorySnapshot.DN));
        Comparison.Rows names = receiver ->
                keys.accept(key -> receiver.accept(Row.of(key.values().get(0))));
        int[] position = pairing.source().positions(List.of(DirectorySnapshot.DN));
        try (RowCounts sent = new RowCounts(scratch)) {
            fresh.someOf(receiver -> Batches.of(
                    names,
                    some -> fresh.source(new Snapshot.Among(dn, List.copyOf(some)))
                            .sendTo(row -> {
                                if (sent.add(row.project(position), 1) == 1) {
                                    receiver.accept(row);
                                }
                            })));
        }
    }

    /** A search misses an entry that moves behind it, so each row that seems extra is looked for again by its key. */
    private void confirmExtra(Ends ends) {
        if (differences().count(Finding.Kind.EXTRA) == 0) {
            return;
        }
        share = comparison().countShare();
        try (Comparison scan = comparison()) {
            comparison = null;
            compareKeys(
                    ends,
                    receiver -> scan.differences().forEach(difference -> {
                        if (difference.kind() == Finding.Kind.EXTRA) {
                            receiver.accept(difference.row());
                        }
                    }));
            try (Comparison lookup = comparison()) {
                comparison = null;
                Comparison both = begin(ends, identity -> true);
                both.take(scan, difference -> difference.kind() != Finding.Kind.EXTRA);
                both.take(
                        lookup,
                        difference -> !pairing.identity(difference.row()).isPartial());
            }
        }
    }

    private void compareByMode(Ends ends) {
        try (Spool sifted = new Spool(scratch)) {
            Comparison.Rows changed = receiver ->
                    sifted.forEach(entry -> receiver.accept(entry.rows().get(0)));
            boolean known = progress.sift(ends, row -> sifted.append(0, List.of(row)));
            ModeChoice.Used choice = new ModeChoice(begin(ends, identity -> true), modes, request, scratch)
                    .compare(known ? changed : null);
            used = choice.mode();
            compared = choice.compared();
        } catch (Shortcuts.Unfit unfit) {
            begin(ends, identity -> true).all();
            compared = comparison().compared();
        }
    }

    /** A further pass, which keeps only the rows that differ again. */
    public void compareAgain(Ends ends) {
        try (Comparison earlier = comparison()) {
            comparison = null;
            compareKeys(
                    ends, receiver -> earlier.differences().forEach(difference -> receiver.accept(difference.row())));
        }
        endPass();
    }

    /** Compares the rows that have the keys of these. */
    private void compareKeys(Ends ends, Comparison.Rows rows) {
        Optional<Handle> handle = Handle.of(pairing);
        try (RowCounts wanted = new RowCounts(scratch);
                RowCounts sent = new RowCounts(scratch)) {
            boolean[] any = {false, false};
            rows.sendTo(row -> {
                wanted.add(pairing.identity(row), 1);
                any[pairing.identity(row).isPartial() ? 1 : 0] = true;
            });
            Comparison fresh = begin(ends, identity -> wanted.get(identity) > 0);
            Optional<Narrowing> distant = fresh.narrowing();
            if (any[1] || (any[0] && distant.map(near -> !near.among(rows)).orElse(handle.isEmpty()))) {
                fresh.all();
            } else if (any[0] && distant.isEmpty()) {
                fresh.among(
                        handle.get(),
                        receiver -> rows.sendTo(row -> {
                            if (sent.add(handle.get().in(row), 1) == 1) {
                                receiver.accept(handle.get().in(row));
                            }
                        }));
            }
        }
    }

    private Comparison begin(Ends ends, Predicate<Row> wanted) {
        try (Comparison abandoned = comparison) {
            comparison = new Comparison(pairing, ends, wanted, scratch);
            return comparison;
        }
    }

    private void endPass() {
        if (comparison().share() >= 0 || (share < 0 && differences().count(Finding.Kind.EXTRA) > 0)) {
            share = comparison().countShare();
        }
        if (request.action() != Request.Action.COMPARE) {
            twins().find(comparison());
        }
        comparison().end();
    }

    Twins twins() {
        return comparison().twins();
    }

    private Comparison comparison() {
        return requireNonNull(comparison);
    }

    Differences differences() {
        return comparison().differences();
    }

    /** Whether putting its extra rows right may remove any. */
    boolean mayDelete() {
        return differences().count(Finding.Kind.EXTRA) > 0 && pairing.outline().absence() != Outline.Absence.MARKED;
    }

    /** Whether a row that is no difference is known to be right. */
    boolean sawEveryRow() {
        return (used == Mode.FULL || used == Mode.CHUNKS) && !request.narrowsRows();
    }

    public boolean differs() {
        return !differences().isEmpty();
    }

    /** The rows of the target's share; known if any is extra. */
    long share() {
        return share;
    }

    void count(Finding.Outcome outcome) {
        outcomes.merge(outcome, 1L, Long::sum);
    }

    /** After a repair: whether it has left no difference. */
    public boolean isRepaired() {
        return outcomes.keySet().stream().allMatch(Finding.Outcome.REPAIRED::equals);
    }

    /** After a repair. A row that failed must be found again, so then the progress stays where it was. */
    public void saveProgress() {
        if (!outcomes.containsKey(Finding.Outcome.FAILED)) {
            progress.save(request.permits().keepExtra() && differences().count(Finding.Kind.EXTRA) > 0);
        }
    }

    public Report.OfTable report() {
        Differences found = differences();
        return new Report.OfTable(
                pairing.source().name().toString(),
                pairing.destination().name().toString(),
                used.word(),
                compared,
                pairing.outline().subordinate() ? 0 : found.count(Finding.Kind.MISSING),
                found.count(Finding.Kind.EXTRA),
                found.count(Finding.Kind.DIFFERENT),
                Map.copyOf(outcomes),
                pairing.unverified());
    }

    @Override
    public void close() {
        progress.close();
        if (comparison != null) {
            comparison.close();
        }
    }
}
