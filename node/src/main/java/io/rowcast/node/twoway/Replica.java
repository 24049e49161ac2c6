package io.rowcast.node.twoway;

import static java.util.Objects.requireNonNull;

import io.rowcast.capture.DrainWatcher;
import io.rowcast.core.Change;
import io.rowcast.core.Position;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.LinkSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.Links;
import io.rowcast.store.BatchWriter;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.ConflictLog;
import io.rowcast.store.Journal;
import io.rowcast.store.PendingRows;
import io.rowcast.store.StateStore;
import io.rowcast.store.VersionedRows;
import io.rowcast.store.Versions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the shadows of one link's two-way tables in step with its journal, by giving a version to each change that a drain
 * finds. Only the thread that has the link's capture may change it.
 *
 * <p>The capture records Rowcast's own writes too. A transaction that merges rows leaves their states pending, and the next
 * drain takes those in. Whatever happened to such a row in that drain, only the difference between what the transaction left
 * and what the drain ends with is the application's.
 *
 * <p>Entries are written for the batch that is about to be sealed, and undone if it was not.
 */
public final class Replica implements DrainWatcher {

    /** A clock that is further ahead than this is not followed. */
    private static final Duration MOST_SKEW = Duration.ofDays(1);

    private final String link;

    private final Links links;
    private final StateStore state;
    private final Journal journal;

    private final Map<TableName, Versions.Standing> standings = new ConcurrentHashMap<>();

    /** By their ids in the journal, the tables whose changes this drain versions, each with its latest definition. */
    private final Map<Long, Table> watched = new HashMap<>();

    private List<ConflictLog.Numbered> resolved = List.of();
    private @Nullable SeenChanges seen;

    /** No entry is of a later batch than this. */
    private long written = Long.MAX_VALUE;

    private long heard;

    public Replica(String link, Links links, StateStore state) {
        this.link = link;

        this.links = links;
        this.state = state;
        this.journal = state.journal(link);

        if (isPossible() && state.hasVersions()) {
            readStandings();
        }
    }

    /** Whether the link is this node's, and some pipe writes to it. */
    public boolean isPossible() {
        return links.node().isOwn(link)
                && links.node().pipes().values().stream()
                        .anyMatch(pipe -> pipe.to().contains(link));
    }

    /** Whether it is unknown if a merge has committed. */
    public boolean isUnsettled() {
        return !standings.isEmpty()
                && versions().intent(link).filter(intent -> !intent.committed()).isPresent();
    }

    void readStandings() {
        versions()
                .standings(link)
                .forEach(standing -> standings.put(standing.table().name(), standing));
    }

    String link() {
        return link;
    }

    Links links() {
        return links;
    }

    StateStore state() {
        return state;
    }

    Versions versions() {
        return state.versions();
    }

    String epoch() {
        return journal.source().map(Journal.Source::epoch).orElse("");
    }

    /** The unbroken captured tables that are two-way. */
    public List<CapturedTable> tables() {
        return journal.tables().stream()
                .filter(table -> isPossible()
                        && table.broken().isEmpty()
                        && !table.table().key().isEmpty()
                        && links.twoWays().at(link, table.table().name()).isPresent())
                .toList();
    }

    Optional<Versions.Standing> standing(TableName table) {
        return Optional.ofNullable(standings.get(table));
    }

    /** Whether the shadow has had every change of the table since its survey. */
    boolean isFed(CapturedTable table) {
        long head = journal.head();
        return standing(table.table().name())
                .filter(known -> known.epoch().equals(epoch()) && known.captured() == table.id() && known.fed() >= head)
                .isPresent();
    }

    /** The tables that need a {@link Survey} before their rows are sent or merged. */
    public List<CapturedTable> unsurveyed() {
        return tables().stream()
                .filter(table -> !isFed(table)
                        || !standing(table.table().name())
                                .orElseThrow()
                                .table()
                                .columns()
                                .equals(table.table().columns()))
                .toList();
    }

    Shadow shadow(Table table) {
        return Shadow.of(
                versions(),
                standing(table.name()).orElseThrow().id(),
                table,
                links.twoWays().at(link, table.name()).orElseThrow());
    }

    /** A new capture is a new origin, since it may be of a database that has forgotten its own edits. */
    Version.Author author(Shadow shadow, long millis) {
        String node =
                links.node().neighbours().site().map(site -> site.id() + "/").orElse("");
        return new Version.Author(
                node + link + "#" + epoch().substring(0, 8),
                millis,
                shadow.circuit().wins(link));
    }

    /** Gives the author of an edit at any time. */
    LongFunction<Version.Author> clock(Shadow shadow) {
        Version.Author author = author(shadow, 0);
        long floor = heard + 1;
        return millis -> new Version.Author(author.origin(), Math.max(millis, floor), author.wins());
    }

    /** Forgets what an attempt at a transaction has left. */
    public void dropPending() {
        versions().dropPending(link);
    }

    /** The transaction has committed. */
    public void confirm() {
        versions().confirm(link);
    }

    /** Must come before the commit of a transaction that has left rows pending. */
    void intend(StreamId stream, long revision, long latestStamp) {
        versions()
                .intend(
                        stream,
                        revision,
                        Math.min(latestStamp, Instant.now().plus(MOST_SKEW).toEpochMilli()));
    }

    /** Learns what became of the last transaction and the last batch, either of which a failure may have cut short. */
    public void settle() {
        if (standings.isEmpty()) {
            return;
        }
        long head = journal.head();
        versions().intent(link).ifPresent(intent -> {
            if (intent.committed() ? intent.batch() > 0 && intent.batch() <= head : !hasCommitted(intent)) {
                versions().dropPending(link);
            } else if (!intent.committed()) {
                versions().confirm(link);
            }
        });
        if (written > head) {
            versions().write(() -> {
                // A one-way stream may have marked some since they were read.
                readStandings();
                ofThisJournal().forEach(standing -> {
                    versions().rows(standing.id()).undoAfter(head);
                    versions().fed(standing.id(), Math.min(standing.fed(), head));
                });
            });
            readStandings();
            written = head;
        }
        heard = versions().heard(link);
    }

    private List<Versions.Standing> ofThisJournal() {
        return standings.values().stream()
                .filter(standing -> standing.epoch().equals(epoch()))
                .toList();
    }

    /** A killed node's commit may still be on its way. Locking the position waits for it, and fails if it lands. */
    private boolean hasCommitted(Versions.Intent intent) {
        try (LinkSession session = links.to(link).openTarget()) {
            Optional<Position> position = session.position(intent.stream());
            position.ifPresent(found -> DatabaseTarget.move(intent.stream(), session, found, found));
            session.rollback();
            return position.filter(found -> found.revision() == intent.revision())
                    .isPresent();
        }
    }

    @Override
    public void prepare() {
        settle();
        watched.clear();
        if (!standings.isEmpty()) {
            tables().stream().filter(this::isFed).forEach(table -> watched.put(table.id(), table.table()));
            resolved = versions().conflicts().resolved(link);
        }
    }

    @Override
    public void startOver() {
        try (SeenChanges unused = seen) {
            seen = null;
        }
    }

    @Override
    public void saw(long tableId, Change change, long epochMillis) {
        if (!watched.isEmpty() && watched.replace(tableId, change.table()) != null) {
            seen = seen == null ? new SeenChanges(state.scratch()) : seen;
            seen.add(tableId, change, epochMillis);
        }
    }

    @Override
    public void finish(BatchWriter batch) {
        boolean merged = !standings.isEmpty() && versions().intent(link).isPresent();
        if (!merged && (watched.isEmpty() || (batch.isEmpty() && resolved.isEmpty()))) {
            return;
        }
        written = journal.head() + 1;
        Map<Long, Intake> intakes = new HashMap<>();
        watched.forEach((id, table) -> {
            Shadow shadow = shadow(table);
            if (merged) {
                shadow.pending().forgetChanges();
            }
            intakes.put(id, new Intake(shadow, clock(shadow), written, merged));
        });
        boolean anyEntry = merged || seen != null;
        if (seen != null) {
            seen.sendTo(intakes, versions());
            startOver();
        }
        for (Intake intake : intakes.values()) {
            intake.takePending(versions());
            anyEntry |= intake.settleConflicts(versions(), resolved);
        }
        if (merged) {
            ofThisJournal().stream()
                    .filter(standing -> watched.values().stream()
                            .noneMatch(table ->
                                    table.name().equals(standing.table().name())))
                    .forEach(this::keepMerged);
        }
        if (anyEntry || !batch.isEmpty()) {
            seal(batch, () -> versions().takenIn(link, written), anyEntry);
        }
    }

    /** For a table that has stopped being two-way since a merge, which a later survey must not take for the application's work. */
    private void keepMerged(Versions.Standing standing) {
        VersionedRows rows = versions().rows(standing.id());
        for (List<PendingRows.Pending> page : versions().pending(standing.id()).all()) {
            versions()
                    .write(() -> page.stream()
                            .map(PendingRows.Pending::entry)
                            .forEach(entry -> rows.put(
                                    new VersionedRows.Entry(entry.key(), entry.version(), entry.row(), entry.via(), ""),
                                    written)));
        }
    }

    /** Readies the shadows for a batch to be sealed. If it has entries, they must be on the disk first. */
    private void seal(BatchWriter batch, Runnable also, boolean durably) {
        batch.keep();
        List<Versions.Standing> fed = watched.values().stream()
                .map(table -> standing(table.name()).orElseThrow())
                .toList();
        long number = journal.head() + 1;
        long oldest = journal.batchesAfter(0, 1, Set.of()).stream()
                .mapToLong(Journal.Batch::number)
                .findFirst()
                .orElse(number);
        written = number;
        Runnable work = () -> {
            also.run();
            for (Versions.Standing standing : fed) {
                versions().fed(standing.id(), number);
                versions().rows(standing.id()).purge(oldest - 1);
            }
        };
        if (durably) {
            versions().writeDurably(work);
        } else {
            versions().write(work);
        }
        fed.forEach(old -> standings.put(
                old.table().name(), new Versions.Standing(old.id(), old.table(), old.epoch(), old.captured(), number)));
    }

    /** Moves the journal on by one batch, and the shadows with it. The link must have been drained since its last merge. */
    public void sealEmptyBatch() {
        inOwnBatch(batch -> {});
    }

    /** Gives the entries that some work writes a batch of their own, with no changes in it. */
    void inOwnBatch(LongConsumer work) {
        prepare();
        written = journal.head() + 1;
        work.accept(written);
        BatchWriter batch = journal.append();
        if (standings.isEmpty()) {
            batch.keep();
        } else {
            seal(batch, () -> {}, true);
        }
        batch.seal(requireNonNull(journal.source().orElseThrow().checkpoint()), Map.of(), Map.of());
    }
}
