package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Table;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.PartWriter;
import io.rowcast.store.RouteFile;
import io.rowcast.store.Shadow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Brings a router's file into line with the present rules, and keeps as much of its shadow as still serves.
 *
 * <p>A shadow that is merely outgrown routes the batches before the cut without the new columns. One that cannot be kept
 * is built as of the cursor, by undoing those batches in the cut, so that the dependants whose rules are the same miss
 * nothing. If there are none, or that fails, it is built as of the cut, and those batches are routed loosely.
 */
final class Changeover {
    private final RouteWriter writer;
    private final RouteFile file;
    private final Routes routes;
    private final PipeJournal journal;
    private final RouteNotes notes;
    private final Map<Long, TableNote> stored;

    /** Rolls back a shadow that could not be rewound. */
    private static final class Inexact extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** @param stored what the file says of each table, by its id */
    Changeover(RouteWriter writer, RouteNotes notes, Map<Long, TableNote> stored) {
        this.writer = writer;
        this.file = writer.file();
        this.routes = writer.routes();
        this.journal = writer.journal();
        this.notes = notes;
        this.stored = stored;
    }

    boolean isNeeded() {
        return !canCarryOn() || !notes.areStoredAs(file.head().rules());
    }

    /** Whether the shadow is the one that the rules need, and the journal goes on from it. */
    private boolean canCarryOn() {
        return file.head().shadow().equals(notes.shadow()) && journalGoesOn();
    }

    /** Whether the shadow differs from the one that the rules need only in that its tables have grown. */
    private boolean isOutgrown() {
        return notes.outgrow(file.head().shadow()) && journalGoesOn();
    }

    private boolean journalGoesOn() {
        long cursor = file.head().cursor();
        return writer.isOfThisJournal() && journal.heldAfter(cursor) == cursor;
    }

    List<Table> tablesToScan() {
        return canCarryOn()
                ? List.of()
                : routes.rules().stream()
                        .filter(routes::isInShadow)
                        .map(Rule::table)
                        .toList();
    }

    boolean mayForgetAnswers() {
        return writer.isOfThisJournal()
                && !canCarryOn()
                && !isOutgrown()
                && routes.rules().stream().anyMatch(rule -> rule.selector() instanceof Rule.Asked);
    }

    /** See {@link PipeRouter#rebuild}. A file of another journal has been cleared. */
    void run(long batch, @Nullable RowReader cut, long oldestCursor) {
        RouteFile.Head old = file.head();
        if (batch < old.cursor() || batch > journal.head()) {
            throw new IllegalArgumentException("batch " + batch + " is not between the cursor and the journal's head");
        }
        boolean outgrown = isOutgrown();
        boolean carryOn = outgrown || canCarryOn();
        long start = carryOn ? old.cursor() : Math.min(batch, journal.heldAfter(Math.max(old.cursor(), oldestCursor)));
        if (carryOn || notes.shadow().isEmpty()) {
            Map<Long, Table> routed =
                    outgrown ? RouteNotes.narrowedTo(old.shadow(), journal.tables()) : journal.tables();
            writer.write((parts, shadow) -> {
                if (!carryOn) {
                    shadow.clear();
                }
                writer.routeExactly(start, batch, routed, parts, shadow);
                if (outgrown) {
                    refill(rewind(cut, batch, batch), shadow);
                }
                return headAfter(start, batch, true);
            });
        } else if (!rebuildExactly(start, batch, cut)) {
            writer.write((parts, shadow) -> {
                startOver(start, batch, cut, parts, shadow);
                return headAfter(start, batch, false);
            });
        }
    }

    /** False if it has changed nothing. */
    private boolean rebuildExactly(long after, long last, @Nullable RowReader cut) {
        if (writer.isOutOfStep()
                || routes.rules().stream()
                        .noneMatch(
                                rule -> rule.keepsRows() && sameAsStored(rule).isPresent())) {
            return false;
        }
        try {
            file.write((parts, shadow) -> {
                if (!refill(rewind(cut, after, last), shadow)) {
                    throw new Inexact();
                }
                writer.routeExactly(after, last, journal.tables(), parts, shadow);
                return headAfter(after, last, true);
            });
            return true;
        } catch (Inexact | ExactRouting.OutOfStep undone) {
            return false;
        }
    }

    /** The stored note of a table in the pipe, unless that is of another rule. */
    private Optional<TableNote> sameAsStored(Rule rule) {
        TableNote now = requireNonNull(notes.tables().get(rule.table().name()));
        return Optional.ofNullable(stored.get(now.id()))
                .filter(then -> then.rule().equals(now.rule()));
    }

    /** For a rebuild that has routed these batches. A table that goes by its row alone is {@code exact} in any case. */
    private RouteFile.Head headAfter(long after, long last, boolean exact) {
        RouteFile.Head old = file.head();
        List<TableNote> next = new ArrayList<>();
        notes.tables().forEach((name, now) -> {
            Rule rule = routes.rule(name);
            TableNote then = stored.get(now.id());
            // A target that was away may never have run with the old rules, whose parts still wait for it.
            long exactSince = sameAsStored(rule)
                    .filter(same -> exact || !rule.keepsRows())
                    .map(TableNote::exactSince)
                    .orElse(rule.keepsRows() ? last : old.cursor());
            next.add(now.since(then != null ? then.joined() : stored.isEmpty() ? 0 : old.cursor(), exactSince));
        });
        return new RouteFile.Head(
                journal.epoch(),
                TableNote.write(notes.rules(), next.stream()),
                notes.shadow(),
                last,
                after > old.cursor() ? after : old.floor(),
                next.stream().mapToLong(TableNote::exactSince).min().orElse(last));
    }

    /** The rows as of {@code after}, from the cut at {@code last}. */
    private Rewind rewind(@Nullable RowReader cut, long after, long last) {
        return new Rewind(
                requireNonNull(cut, "a shadow needs a cut"),
                (table, receiver) -> journal.readTable(after, last, table, receiver),
                writer.scratch());
    }

    /** Replaces the shadow by one of the same batch. False if that may disagree with it, or with the batches after it. */
    private boolean refill(Rewind rows, Shadow shadow) {
        try (FormerAnswers former = new FormerAnswers(writer.scratch())) {
            gather(former, rows, shadow);
            shadow.clear();
            new Rebuild(routes, writer.audiences(shadow), former).fill(rows::forEach);
            return rows.isExact() && former.isComplete();
        }
    }

    private void gather(FormerAnswers former, Rewind rows, Shadow shadow) {
        Map<Long, Table> kept = RouteNotes.narrowedTo(file.head().shadow(), journal.tables());
        for (Rule rule : routes.rules()) {
            if (rule.selector() instanceof Rule.Asked) {
                sameAsStored(rule)
                        .ifPresent(note -> former.gather(
                                rule,
                                note.slot(),
                                requireNonNull(kept.get(note.id())).columns().size(),
                                rows,
                                shadow));
            }
        }
    }

    private void startOver(long after, long last, @Nullable RowReader cut, PartWriter parts, Shadow shadow) {
        try (FormerAnswers former = new FormerAnswers(writer.scratch())) {
            gather(former, rewind(cut, after, last), shadow);
            shadow.clear();
            Rebuild rebuild = new Rebuild(routes, writer.audiences(shadow), former);
            rebuild.fill(requireNonNull(cut)::forEach);
            rebuild.recallDeleted(receiver -> journal.read(after, last, receiver));
            journal.forEachBatch(
                    after,
                    last,
                    journal.tables(),
                    parts,
                    changes -> rebuild.routeLoosely(changes, writer.outbox(parts)));
            rebuild.forgetDeleted();
        }
    }
}
