package io.rowcast.node.stream;

import io.rowcast.capture.DatabaseCapture;
import io.rowcast.capture.Installed;
import io.rowcast.core.Capture;
import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.ChangeStream;
import io.rowcast.core.role.Cut;
import io.rowcast.database.SourceLink;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.Links;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.twoway.Replica;
import io.rowcast.node.twoway.Survey;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import io.rowcast.store.Suspensions.Suspension;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Keeps one source drained into its journal, on a thread of its own. Streams borrow its capture between drains. */
public final class SourceRunner implements Runnable, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceRunner.class);
    private static final int MOST_LOADS = 8;
    private static final Duration LISTING_INTERVAL = Duration.ofSeconds(2);

    private final String link;
    private final Links links;
    private final StateStore state;
    private final Control control;
    private final Semaphore loads = new Semaphore(MOST_LOADS, true);
    private final Signal news = new Signal();
    private final ReentrantLock turn = new ReentrantLock(true);
    private final Replica replica;
    private final BatchOffsets offsets = new BatchOffsets();
    private @Nullable ChangeStream capture;
    private volatile List<TableName> tableNames = List.of();
    private volatile Progress progress = new Progress(0, 0, null);

    /**
     * How the capture last fared.
     *
     * @param barrier the barrier that stood when it began that attempt
     * @param head unless it failed, the journal up to this batch holds everything committed before that barrier
     */
    public record Progress(
            long barrier, long head, @Nullable RowcastException failure) {}

    public SourceRunner(String link, Links links, StateStore state, Control control) {
        this.link = link;
        this.links = links;
        this.state = state;
        this.control = control;
        this.replica = new Replica(link, links, state);
    }

    public Progress progress() {
        return progress;
    }

    /** Raised when the journal or the progress has moved. */
    public Signal news() {
        return news;
    }

    /** The source's tables, as of the progress's barrier or later. */
    List<TableName> tableNames() {
        return links.hasOwnJournal(link) ? links.from(link).tableNames() : tableNames;
    }

    /** Whether any captured table has another definition than when the plan was made. */
    boolean hasGrownSince(SourcePlan plan) {
        return journal().revision() != plan.news().revision();
    }

    /** See {@link SourceLink#followsTarget}. */
    boolean followsTarget() {
        return links.from(link).followsTarget();
    }

    Journal journal() {
        return state.journal(link);
    }

    @Override
    public void run() {
        Backoff backoff = new Backoff();
        Polling polling = new Polling(links.capture(link));
        Idleness unlisted = new Idleness();
        try {
            while (!control.isStopping()) {
                long barrier = control.barrier();
                Duration pause = polling.pause();
                try {
                    boolean awaited = barrier != progress.barrier() || progress.failure() != null;
                    if (awaited || polling.isDrainDue() || use(ChangeStream::hasChanges)) {
                        long before = journal().head();
                        long head = use(awaited ? ChangeStream::drain : ChangeStream::drainRoutinely);
                        if (awaited || unlisted.exceeds(LISTING_INTERVAL)) {
                            tableNames = links.from(link).tableNames();
                            unlisted.noteWork();
                        }
                        publish(new Progress(barrier, head, null));
                        polling.noteDrain(journal().head() > before);
                        tidy(false);
                        backoff.reset();
                    }
                } catch (RuntimeException | OutOfMemoryError thrown) {
                    if (control.isStopping()) {
                        return;
                    }
                    RowcastException failure = Backoff.explain(thrown);
                    publish(new Progress(barrier, 0, failure));
                    pause = backoff.after(failure, Duration.ZERO);
                }
                control.pause(barrier, pause);
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private void publish(Progress latest) {
        progress = latest;
        news.raise();
    }

    public void tidyIfOpen() {
        turn.lock();
        try {
            if (capture != null) {
                tidy(true);
            }
        } finally {
            turn.unlock();
        }
    }

    /** Changes that stay at the source for a while do no harm, so a failure here holds nothing up. */
    private void tidy(boolean thorough) {
        try {
            use(stream -> {
                stream.tidy(thorough);
                return true;
            });
        } catch (RowcastException failure) {
            LOG.atLevel(control.isStopping() ? Level.DEBUG : Level.WARN)
                    .log("Source {} was not purged: {}", link, failure.getMessage());
        }
    }

    /** Makes these the stream's tables, capturing those that are not yet, and no longer those that no stream reads. */
    void subscribe(StreamId id, SourcePlan plan) {
        use(stream -> {
            // First, so that a table which has broken unnoticed is captured afresh. A spool's drain would pass over
            // changes.
            if (!followsTarget()) {
                stream.drain();
            }
            stream.follow(plan.toCapture());
            Set<Long> tables = new HashSet<>();
            plan.captured().values().forEach(table -> tables.add(table.id()));
            plan.toCapture().forEach(table -> tables.add(followed(table).id()));
            state.streams().subscribe(id, tables);
            Set<Long> kept = new HashSet<>(state.streams().tablesRead(link));
            replica.tables().forEach(table -> kept.add(table.id()));
            stream.retainOnly(kept);
            if (links.capture(link) == Capture.FILES) {
                // The feeds that wait for these tables were there before the barrier.
                stream.drain();
            }
            return true;
        });
    }

    private CapturedTable followed(Table wanted) {
        return journal().tables().stream()
                .filter(table ->
                        table.broken().isEmpty() && table.table().name().equals(wanted.name()))
                .filter(table -> table.table().columnNames().equals(wanted.columnNames()))
                .findFirst()
                .orElseThrow(() -> new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "table " + wanted.name() + " changed while its capture was being set up",
                        "run again"));
    }

    /** Of the captured tables with these ids, the one that broke first. */
    Optional<CapturedTable> firstBroken(Set<Long> tableIds) {
        return journal().tables().stream()
                .filter(table -> table.broken().isPresent() && tableIds.contains(table.id()))
                .min(Comparator.comparingLong(
                        table -> table.broken().orElseThrow().after()));
    }

    /** The last batch that a stream may read, given the first of its tables that broke. */
    static long lastSound(long head, Optional<CapturedTable> broken) {
        return Math.min(
                head,
                broken.flatMap(CapturedTable::broken)
                        .map(CapturedTable.Break::after)
                        .orElse(head));
    }

    void requireUnbroken(StreamId id, Set<Long> tableIds) {
        firstBroken(tableIds).ifPresent(table -> {
            throw Continuity.brokenTable(id, table);
        });
    }

    /** Each load holds a connection to the source, so only a few run at once. */
    Semaphore loads() {
        return loads;
    }

    void drain() {
        use(ChangeStream::drain);
        news.raise();
    }

    /** Removes the capture, whatever has become of it, and empties the journal. None of its streams may be running. */
    void startAfresh() {
        turn.lock();
        try {
            close();
            try (Installed installed = Installed.open(links.source(link))) {
                state.streams().restartAll(link);
                installed.remove();
                journal().clear();
            }
        } finally {
            turn.unlock();
        }
    }

    BatchOffsets offsets() {
        return offsets;
    }

    Replica replica() {
        return replica;
    }

    /** Keeps other threads from the capture meanwhile. */
    void inTurn(Runnable work) {
        turn.lock();
        try {
            work.run();
        } finally {
            turn.unlock();
        }
    }

    /** Brings the shadows of the link's two-way tables into line, where they need it. */
    void survey() {
        if (!replica.unsurveyed().isEmpty()) {
            readyForMerge(List.of());
        }
    }

    /** Gives a version to all that is committed. These two-way tables are captured, if no stream has yet seen to that. */
    void readyForMerge(List<TableName> tables) {
        use(stream -> {
            stream.drain();
            Survey.capture(replica, stream, tables);
            Survey.run(replica, stream);
            replica.settle();
            return true;
        });
        news.raise();
    }

    void settleMerge() {
        if (replica.isUnsettled()) {
            inTurn(replica::settle);
        }
    }

    Cut cut(List<Table> tables) {
        Cut cut = use(stream -> stream.cut(tables));
        news.raise();
        return cut;
    }

    /** Has the journal of a source that follows its target go on from that one's position. */
    void restartAt(Position position) {
        inTurn(() -> {
            close();
            journal().restartAt(position.batch(), position.offsets());
            offsets.clear();
            offsets.note(journal());
        });
    }

    private boolean isDetached(StreamId id) {
        return state.suspensions().of(id).filter(Suspension::isDetached).isPresent();
    }

    /** After a failure the capture is opened afresh, which also checks its continuity again. */
    private <T> T use(Function<ChangeStream, T> work) {
        turn.lock();
        try {
            if (capture == null) {
                journal().whenBatchComes(news::raise);
                capture = DatabaseCapture.open(
                        links.sourceToDrain(link, this::isDetached),
                        links.capture(link),
                        journal(),
                        state.scratch(),
                        replica.isPossible() ? replica : null);
            }
            return work.apply(capture);
        } catch (RuntimeException | OutOfMemoryError failure) {
            close();
            throw failure;
        } finally {
            // A drain that fails may have sealed what came before its failure.
            offsets.note(journal());
            journal().withdrawUnsealed();
            turn.unlock();
        }
    }

    @Override
    public void close() {
        turn.lock();
        try (ChangeStream closing = capture) {
            capture = null;
        } finally {
            turn.unlock();
        }
    }
}
