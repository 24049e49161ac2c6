package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.ColumnType;
import io.rowcast.store.Journal;
import io.rowcast.store.PartWriter;
import io.rowcast.store.RouteFile;
import io.rowcast.store.Shadow;
import io.rowcast.store.StatePlace;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a source's journal for one pipe, routes each batch once, and stores each target's part of it. One thread at a
 * time calls {@link #admit}, {@link #rebuild}, {@link #advance} and {@link #purge}; any number may read meanwhile.
 */
public final class PipeRouter implements AutoCloseable {
    /** One transaction routes about this much of the journal, and never less than one batch. */
    private static final long MOST_BYTES = 32 << 20;

    private static final int MOST_BATCHES = 2000;
    private static final String OUT_OF_STEP = "out of step";

    private final RouteFile file;
    private final Routes routes;
    private final Journal journal;
    private final Scratch scratch;
    private final Map<Long, Table> tables = new HashMap<>();
    private final Map<TableName, Long> ids = new HashMap<>();
    private final Map<TableName, Long> idsInPipe = new HashMap<>();
    private final RouteNotes notes;
    private Set<String> externalIds;
    private volatile Map<Long, TableNote> stored;

    /** Rolls back a shadow that could not be rewound. */
    private static final class Inexact extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private PipeRouter(
            Supplier<RouteFile> file,
            Routes routes,
            Map<Long, Table> captured,
            Journal journal,
            Set<String> externalIds,
            Scratch scratch) {
        this.routes = routes;
        this.journal = journal;
        this.externalIds = Set.copyOf(externalIds);
        this.scratch = scratch;
        captured.forEach((id, table) -> ids.put(table.name(), id));
        for (Rule rule : routes.rules()) {
            TableName name = rule.table().name();
            Long id = requireNonNull(ids.get(name), () -> "table " + name + " is not captured");
            tables.put(id, requireNonNull(captured.get(id)));
            if (routes.isInPipe(name)) {
                idsInPipe.put(name, id);
            }
            if ((routes.isInShadow(rule) || !rule.fingerprint().isEmpty())
                    && !layout(rule.table()).equals(layout(requireNonNull(captured.get(id))))) {
                throw RowcastException.broken("the columns of table " + name + " have changed since its capture began");
            }
        }
        this.notes = RouteNotes.of(routes, ids, externalIds);
        this.file = file.get();
        this.stored = notes.tablesOf(this.file.head());
    }

    /**
     * Opens or makes the router's file.
     *
     * @param capturedTablesById the pipe's tables and {@link Routes#extraTables}
     */
    public static PipeRouter open(
            StatePlace state,
            String pipe,
            String sourceLink,
            Routes routes,
            Map<Long, Table> capturedTablesById,
            Journal journal,
            Set<String> externalIds,
            Scratch scratch) {
        return new PipeRouter(
                () -> RouteFile.open(state, pipe, sourceLink, externalIds),
                routes,
                capturedTablesById,
                journal,
                externalIds,
                scratch);
    }

    private static List<Map.Entry<String, ColumnType>> layout(Table table) {
        return table.columns().stream()
                .map(column -> Map.entry(column.name(), column.type()))
                .toList();
    }

    /** Routes for these targets from the next batch on. False if it must be opened afresh for that. */
    public boolean admit(Set<String> targets) {
        if (!notes.perTarget() && !targets.equals(externalIds)) {
            file.admit(targets);
            externalIds = Set.copyOf(targets);
        }
        return targets.equals(externalIds);
    }

    /** Whether {@link #rebuild} must come before any more routing. */
    public boolean needsRebuild() {
        return !canCarryOn() || !notes.areStoredAs(file.head().rules());
    }

    /** Whether the shadow is the one that the rules need, and the journal goes on from it. */
    private boolean canCarryOn() {
        return isOfThisJournal() && file.head().shadow().equals(notes.shadow()) && heldAfter(cursor()) == cursor();
    }

    /** Whether the shadow differs from the one that the rules need only in that its tables have grown. */
    private boolean isOutgrown() {
        return isOfThisJournal()
                && heldAfter(cursor()) == cursor()
                && notes.outgrow(file.head().shadow());
    }

    private boolean isOfThisJournal() {
        return !epoch().isEmpty() && file.head().epoch().equals(epoch()) && cursor() <= journal.head();
    }

    private String epoch() {
        return journal.source().map(Journal.Source::epoch).orElse("");
    }

    /** The earliest batch, from this one on, after which the journal holds every batch. */
    private long heldAfter(long batch) {
        long head = journal.head();
        List<Journal.Batch> next = journal.batchesAfter(batch, 1, Set.of());
        return next.isEmpty() ? Math.max(batch, head) : next.get(0).number() - 1;
    }

    /** The tables that {@link #rebuild} will read from its cut. None if there is no shadow, or it can be kept. */
    public List<Table> tablesToScan() {
        return canCarryOn()
                ? List.of()
                : routes.rules().stream()
                        .filter(routes::isInShadow)
                        .map(Rule::table)
                        .toList();
    }

    /** Whether {@link #rebuild} may ask queries again about rows that targets have. */
    public boolean mayForgetAnswers() {
        return isOfThisJournal()
                && !canCarryOn()
                && !isOutgrown()
                && routes.rules().stream().anyMatch(rule -> rule.selector() instanceof Rule.Asked);
    }

    /**
     * Takes up the present rules, and moves the cursor to {@code batch}, in one transaction. Parts already stored stay.
     *
     * <p>A shadow that is merely outgrown routes the batches before the cut without the new columns. One that cannot be kept
     * is built as of the cursor, by undoing those batches in the cut, so that the dependants whose rules are the same miss
     * nothing. If there are none, or that fails, it is built as of the cut, and those batches are routed loosely.
     *
     * @param cut the source as of {@code batch}; it may be null if there are no {@link #tablesToScan}
     * @param oldestCursor no stream needs this batch or an earlier one
     */
    public void rebuild(long batch, @Nullable RowReader cut, long oldestCursor) {
        boolean outgrown = isOutgrown();
        boolean carryOn = outgrown || canCarryOn();
        if (!isOfThisJournal()) {
            file.clear();
            stored = Map.of();
        }
        RouteFile.Head old = file.head();
        if (batch < old.cursor() || batch > journal.head()) {
            throw new IllegalArgumentException("batch " + batch + " is not between the cursor and the journal's head");
        }
        long start = carryOn ? old.cursor() : Math.min(batch, heldAfter(Math.max(old.cursor(), oldestCursor)));
        if (carryOn || notes.shadow().isEmpty()) {
            write((parts, shadow) -> {
                if (!carryOn) {
                    shadow.clear();
                }
                routeExactly(
                        start, batch, outgrown ? RouteNotes.narrowedTo(old.shadow(), tables) : tables, parts, shadow);
                if (outgrown) {
                    refill(rewind(cut, batch, batch), shadow);
                }
                return headAfter(start, batch, true);
            });
        } else if (!rebuildExactly(start, batch, cut)) {
            write((parts, shadow) -> {
                startOver(start, batch, cut, parts, shadow);
                return headAfter(start, batch, false);
            });
        }
        stored = notes.tablesOf(file.head());
    }

    /** False if it has changed nothing. */
    private boolean rebuildExactly(long after, long last, @Nullable RowReader cut) {
        if (file.head().shadow().equals(OUT_OF_STEP)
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
                routeExactly(after, last, tables, parts, shadow);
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
                epoch(),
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
                (table, receiver) ->
                        journal.read(after, last, Map.of(requireNonNull(ids.get(table.name())), table), receiver),
                scratch);
    }

    /** Replaces the shadow by one of the same batch. False if that may disagree with it, or with the batches after it. */
    private boolean refill(Rewind rows, Shadow shadow) {
        try (FormerAnswers former = new FormerAnswers(scratch)) {
            gather(former, rows, shadow);
            shadow.clear();
            new Rebuild(routes, new Audiences(shadow, externalIds), former).fill(rows::forEach);
            return rows.isExact() && former.isComplete();
        }
    }

    private void gather(FormerAnswers former, Rewind rows, Shadow shadow) {
        Map<Long, Table> kept = RouteNotes.narrowedTo(file.head().shadow(), tables);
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
        try (FormerAnswers former = new FormerAnswers(scratch)) {
            gather(former, rewind(cut, after, last), shadow);
            shadow.clear();
            Rebuild rebuild = new Rebuild(routes, new Audiences(shadow, externalIds), former);
            rebuild.fill(requireNonNull(cut)::forEach);
            rebuild.recallDeleted(receiver -> journal.read(after, last, tables, receiver));
            forEachBatch(
                    after, last, tables, parts, changes -> rebuild.routeLoosely(changes, new Outbox(parts, idsInPipe)));
            rebuild.forgetDeleted();
        }
    }

    private void routeExactly(long after, long last, Map<Long, Table> routed, PartWriter parts, Shadow shadow) {
        forEachBatch(
                after,
                last,
                routed,
                parts,
                new ExactRouting(routes, new Audiences(shadow, externalIds), new Outbox(parts, idsInPipe), scratch)
                        ::route);
    }

    private void forEachBatch(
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

    private List<Journal.Batch> batchesFrom(long after, long last) {
        List<Journal.Batch> batches =
                journal.batchesAfter(after, (int) Math.min(MOST_BATCHES, last - after), tables.keySet());
        if (batches.isEmpty() || batches.get(0).number() != after + 1) {
            throw RowcastException.broken(
                    "the journal no longer holds batch " + (after + 1) + ", which is not yet routed");
        }
        return batches;
    }

    private void write(BiFunction<PartWriter, Shadow, RouteFile.Head> work) {
        try {
            file.write(work);
        } catch (ExactRouting.OutOfStep failure) {
            RouteFile.Head old = file.head();
            file.write((parts, shadow) -> new RouteFile.Head(
                    old.epoch(), old.rules(), OUT_OF_STEP, old.cursor(), old.floor(), old.exactSince()));
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "a row of table " + failure.getMessage() + " changed that the router had not seen",
                    "let Rowcast try again; it then reads the table afresh and compares the targets");
        }
    }

    /** The last batch that is routed. */
    public long cursor() {
        return file.head().cursor();
    }

    /**
     * Routes the next few batches, up to this one at the most. Gives whether there were any.
     *
     * @throws RowException if a script or a query fails on a row; the cursor is then where it was
     */
    public boolean advance(long upTo) {
        RouteFile.Head old = file.head();
        long limit = Math.min(upTo, journal.head());
        if (limit <= old.cursor()) {
            return false;
        } else if (!isOfThisJournal()
                || !notes.areStoredAs(old.rules())
                || !old.shadow().equals(notes.shadow())) {
            throw new IllegalStateException("the router needs a rebuild");
        }
        long reached = old.cursor();
        long bytes = 0;
        for (Journal.Batch batch : batchesFrom(old.cursor(), limit)) {
            if (bytes < MOST_BYTES) {
                reached = batch.number();
                bytes += batch.bytes();
            }
        }
        long last = reached;
        write((parts, shadow) -> {
            routeExactly(old.cursor(), last, tables, parts, shadow);
            return old.at(last);
        });
        return true;
    }

    /** The id's parts of a table are complete, and follow its present rule, only for the batches after this one. */
    public long exactSince(String externalId, TableName table) {
        TableNote note = storedNote(table);
        // What goes to everyone is there for an id that was unknown, too.
        long known = note.rule().isEmpty() ? 0 : file.knownSince(externalId);
        return Math.max(known, Math.max(note.exactSince(), file.head().floor()));
    }

    /** The table was outside the pipe up to this batch, so the parts lack its changes. */
    public long joined(TableName table) {
        return storedNote(table).joined();
    }

    private TableNote storedNote(TableName table) {
        return requireNonNull(stored.get(idsInPipe.get(table)), () -> "table " + table + " is not routed");
    }

    /** Up to {@code limit} of the routed batches after this one that hold something for the id. */
    public List<Journal.Batch> batchesAfter(String externalId, long after, int limit) {
        return file.batchesAfter(externalId, after, limit);
    }

    /**
     * Sends the id's changes of these tables, each with its batch, from those after {@code after} up to {@code last}.
     * Each row is fitted to the definition that is given for its table.
     */
    public void read(
            String externalId, long after, long last, Map<Long, Table> wanted, ObjLongConsumer<Change> receiver) {
        file.read(externalId, after, last, wanted, receiver);
    }

    /** The id's share as of the cursor, which must not move during this call. It stays so until it is closed. */
    public Share share(String externalId) {
        return new Share(routes, externalId, file.snapshot());
    }

    /** Frees the parts of the batches up to this one, which may not be asked for again. */
    public void purge(long upTo) {
        file.purge(upTo);
    }

    /** Gives the space of the freed parts back to the disk. */
    public void reclaim() {
        file.reclaim();
    }

    @Override
    public void close() {
        file.close();
    }
}
