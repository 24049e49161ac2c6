package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.Journal;
import io.rowcast.store.RouteFile;
import io.rowcast.store.StatePlace;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows a source's journal for one pipe, routes each batch once, and stores each target's part of it. One thread at a
 * time calls {@link #admit}, {@link #rebuild}, {@link #advance} and {@link #purge}; any number may read meanwhile.
 */
public final class PipeRouter implements AutoCloseable {
    /** One transaction routes about this much of the journal, and never less than one batch. */
    private static final long MOST_BYTES = 32 << 20;

    private final RouteFile file;
    private final PipeJournal journal;
    private final RouteNotes notes;
    private volatile RouteWriter writer;
    private volatile Map<Long, TableNote> stored;

    private PipeRouter(RouteWriter writer, RouteNotes notes) {
        this.writer = writer;
        this.file = writer.file();
        this.journal = writer.journal();
        this.notes = notes;
        this.stored = notes.tablesOf(file.head());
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
        PipeJournal followed = PipeJournal.of(journal, routes, capturedTablesById);
        RouteNotes notes = RouteNotes.of(routes, followed.ids(), externalIds);
        RouteFile file = RouteFile.open(state, pipe, sourceLink, externalIds);
        return new PipeRouter(new RouteWriter(routes, followed, file, externalIds, scratch), notes);
    }

    /** Routes for these targets from the next batch on. False if it must be opened afresh for that. */
    public boolean admit(Set<String> targets) {
        if (!notes.perTarget() && !targets.equals(writer.externalIds())) {
            file.admit(targets);
            writer = writer.forTargets(targets);
        }
        return targets.equals(writer.externalIds());
    }

    private Changeover changeover() {
        return new Changeover(writer, notes, stored);
    }

    /** Whether {@link #rebuild} must come before any more routing. */
    public boolean needsRebuild() {
        return changeover().isNeeded();
    }

    /** The tables that {@link #rebuild} will read from its cut. None if there is no shadow, or it can be kept. */
    public List<Table> tablesToScan() {
        return changeover().tablesToScan();
    }

    /** Whether {@link #rebuild} may ask queries again about rows that targets have. */
    public boolean mayForgetAnswers() {
        return changeover().mayForgetAnswers();
    }

    /**
     * Takes up the present rules, and moves the cursor to {@code batch}, in one transaction. Parts already stored stay.
     *
     * @param cut the source as of {@code batch}; it may be null if there are no {@link #tablesToScan}
     * @param oldestCursor no stream needs this batch or an earlier one
     */
    public void rebuild(long batch, @Nullable RowReader cut, long oldestCursor) {
        if (!writer.isOfThisJournal()) {
            file.clear();
            stored = Map.of();
        }
        changeover().run(batch, cut, oldestCursor);
        stored = notes.tablesOf(file.head());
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
        } else if (!writer.isOfThisJournal()
                || !notes.areStoredAs(old.rules())
                || !old.shadow().equals(notes.shadow())) {
            throw new IllegalStateException("the router needs a rebuild");
        }
        long reached = old.cursor();
        long bytes = 0;
        for (Journal.Batch batch : journal.batchesFrom(old.cursor(), limit)) {
            if (bytes < MOST_BYTES) {
                reached = batch.number();
                bytes += batch.bytes();
            }
        }
        long last = reached;
        writer.write((parts, shadow) -> {
            writer.routeExactly(old.cursor(), last, journal.tables(), parts, shadow);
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
        return requireNonNull(stored.get(journal.idsInPipe().get(table)), () -> "table " + table + " is not routed");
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
        return new Share(writer.routes(), externalId, file.snapshot());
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
