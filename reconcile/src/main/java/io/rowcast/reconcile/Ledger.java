package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.Json;
import io.rowcast.store.RowFile;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a table that are new or changed since the last run, by a column that grows with each change.
 *
 * <p>The simple rule, "above the highest mark seen", loses rows. Marks are drawn before commit, so a slow transaction
 * commits an old mark after a newer one was seen, and another may share the last. So each run reads from a floor, and
 * remembers a digest of every row there; what it has no digest of is new. The floor trails the highest mark that was
 * known before the oldest open transaction began, since all that this or a later one draws is at least that. Where the
 * source cannot tell its open transactions, the floor never rises. It also stays a thousand rows back, which covers
 * marks from clocks that differ a little.
 */
final class Ledger implements AutoCloseable {
    private static final int TRAILING_ROWS = 1000;
    private static final Duration HISTORY_STEP = Duration.ofMinutes(10);

    private final RowFile file;
    private final Table table;
    private final Column column;
    private final Comparator<String> order;
    private final Scratch scratch;
    private final Spool seen;
    private final @Nullable String startFrom;
    private final Origin origin;
    private Optional<Progress> before;
    private Progress next;

    /** The least mark of the newest rows; null if they are too few. */
    private @Nullable String trailingMark;

    /**
     * The heading of the file, whose entries are the digests.
     *
     * @param floor null to read every row
     * @param highest the highest mark before {@code open} was listed
     * @param shown the same, for a person
     * @param open for each open transaction, the least mark that it can have drawn; null if that is not known
     * @param history every now and then, a mark below which all had been taken
     */
    record Progress(
            String of,
            Origin origin,
            @Nullable String floor,
            @Nullable String highest,
            @Nullable String shown,
            Map<String, @Nullable String> open,
            List<Passed> history) {}

    /**
     * Whose progress it is, and the values of {@code start_from} that have had their turn.
     *
     * @param written the last that came with its table's item
     * @param set the last that was set by itself
     */
    record Origin(String item, String table, @Nullable String written, ModeSettings.@Nullable Start set) {
        /** One that was set may since have been copied into the file, where it must not count again. */
        boolean hasUsed(ModeSettings.Start start) {
            return start.edit() > 0
                    ? start.equals(set)
                    : start.value().equals(written)
                            || (set != null && start.value().equals(set.value()));
        }
    }

    record Passed(long epochMillis, String mark) {}

    /** What was stored under other {@code terms} does not count. */
    Ledger(RowFile file, TableModes.Progress marks, String item, String source, String terms, Scratch scratch) {
        this.file = file;
        this.table = marks.table();
        this.column = marks.column();
        this.order = Marks.order(column);
        this.scratch = scratch;
        ModeSettings.Start start = marks.startFrom();
        this.startFrom = start == null ? null : start.value();
        this.seen = new Spool(scratch);

        String of = table.name() + " " + column.name() + " " + column.declared() + " " + terms;
        Optional<Progress> stored = stored(file);
        Optional<Origin> known = stored.map(Progress::origin);
        boolean isSet = start != null && start.edit() > 0;
        this.origin = new Origin(
                item,
                source,
                isSet ? known.map(Origin::written).orElse(null) : startFrom,
                isSet ? start : known.map(Origin::set).orElse(null));
        this.before = stored.filter(progress ->
                progress.of().equals(of) && (start == null || progress.origin().hasUsed(start)));
        this.next = before.orElse(none(of));
    }

    private Progress none(String of) {
        return new Progress(of, origin, startFrom, startFrom, null, Map.of(), List.of());
    }

    static Optional<Progress> stored(RowFile file) {
        return file.exists() ? Optional.of(Json.read(file.heading(), Progress.class)) : Optional.empty();
    }

    Table table() {
        return table;
    }

    Column column() {
        return column;
    }

    /** Whether it knows where to begin. */
    boolean hasStart() {
        return before.isPresent() || startFrom != null;
    }

    /** Whether any row had a mark when it was last noted. */
    boolean hasMarks() {
        return next.highest() != null;
    }

    Snapshot.Range range() {
        return new Snapshot.Range(column, before.isPresent() ? before.get().floor() : startFrom, null);
    }

    /** Notes the source's highest mark and, as listed after that and before the run's snapshot, its open transactions. */
    void note(Optional<String> highest, Optional<Set<String>> open) {
        String floorSoFar = next.floor();
        if (floorSoFar != null
                && highest.filter(mark -> order.compare(mark, floorSoFar) < 0).isPresent()) {
            // The marks have gone back, as after a restore, so new ones would not reach the floor.
            before = Optional.empty();
            next = none(next.of());
        }
        Map<String, @Nullable String> floors = new HashMap<>();
        open.orElse(Set.of())
                .forEach(name -> floors.put(
                        name, next.open().containsKey(name) ? next.open().get(name) : next.highest()));
        String safe = highest.orElse(null);
        for (String floor : floors.values()) {
            safe = least(safe, floor);
        }
        next = new Progress(
                next.of(),
                origin,
                open.isPresent() ? safe : range().from(),
                highest.orElse(null),
                highest.map(column.type()::show).orElse(null),
                floors,
                withPassed(safe));
    }

    private List<Passed> withPassed(@Nullable String mark) {
        List<Passed> history = new ArrayList<>(next.history());
        long now = System.currentTimeMillis();
        int size = history.size();
        if (mark != null && size > 1 && now - history.get(size - 2).epochMillis() < HISTORY_STEP.toMillis()) {
            history.set(size - 1, new Passed(now, mark));
        } else if (mark != null) {
            history.add(new Passed(now, mark));
        }
        return history;
    }

    /** Null is below every mark. */
    private @Nullable String least(@Nullable String one, @Nullable String other) {
        return one == null || other == null ? null : order.compare(one, other) <= 0 ? one : other;
    }

    /** Takes the rows of the {@link #range}, and sends on those that the last run did not see. */
    void sift(Comparison.Rows rows, Consumer<Row> changed) {
        int position = table.columns().indexOf(column);
        PriorityQueue<Map.Entry<Marks.Place, String>> newest = new PriorityQueue<>(Map.Entry.comparingByKey());
        try (RowCounts known = new RowCounts(scratch)) {
            before.ifPresent(unused -> file.forEach((tag, entry) -> known.add(entry.get(0), 1)));
            rows.sendTo(row -> {
                String mark = requireNonNull(row.fields().text(position));
                Row digest = Row.of(Long.toHexString(row.hash(1)), Long.toHexString(row.hash(2)));
                seen.append(0, List.of(digest, Row.of(mark)));
                Marks.Place place = Marks.place(column.type(), mark);
                if (newest.size() < TRAILING_ROWS
                        || place.compareTo(newest.element().getKey()) > 0) {
                    newest.add(Map.entry(place, mark));
                }
                if (newest.size() > TRAILING_ROWS) {
                    newest.remove();
                }
                if (!known.take(digest)) {
                    changed.accept(row);
                }
            });
        }
        trailingMark = newest.size() < TRAILING_ROWS ? null : newest.element().getValue();
        seen.shelve();
    }

    /** Stores the progress, once the target has all that was sifted. History older than {@code keep} is of no more use. */
    void save(Duration keep) {
        String from = range().from();
        String trailing = least(next.floor(), trailingMark == null ? from : trailingMark);
        String floor = trailing == null || (from != null && order.compare(trailing, from) < 0) ? from : trailing;
        List<Passed> history = new ArrayList<>(next.history());
        while (history.size() > 1 && history.get(1).epochMillis() <= System.currentTimeMillis() - keep.toMillis()) {
            history.remove(0);
        }
        Marks.Place least = floor == null ? null : Marks.place(column.type(), floor);
        file.write(
                Json.write(new Progress(next.of(), origin, floor, next.highest(), next.shown(), next.open(), history)),
                entries -> seen.forEach(entry -> {
                    String mark = requireNonNull(entry.rows().get(1).fields().text(0));
                    if (least == null || Marks.place(column.type(), mark).compareTo(least) >= 0) {
                        entries.accept(0, entry.rows().subList(0, 1));
                    }
                }));
    }

    @Override
    public void close() {
        seen.close();
    }
}
