package io.rowcast.node.stream;

import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.role.Cut;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.router.PipeRouter;
import io.rowcast.router.StoredRoutes;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.StateStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One pipe's router, shared by its streams. It has no thread: whichever stream first needs a batch routes it for all,
 * so a failure is met, and reported, by each stream that gets that far.
 */
public final class Routing implements AutoCloseable {
    private final String pipe;
    private final String link;
    private final SourceRunner source;
    private final StateStore state;

    private final ReentrantLock turn = new ReentrantLock();
    private volatile @Nullable PipeRouter router;
    private Map<Long, Table> routedTables = Map.of();
    private volatile Set<String> externalIds = Set.of();
    private long purgedUpTo;

    /** Up to this batch they are routed one at a time, since one of them fails and those before it can still go. */
    private long cautiousUpTo;

    public Routing(String pipe, String link, SourceRunner source, StateStore state) {
        this.pipe = pipe;
        this.link = link;
        this.source = source;
        this.state = state;
    }

    /** Names all the pipe's targets. The router takes new ones on when the first of their streams begins. */
    public void admit(Set<String> targets) {
        externalIds = targets;
    }

    /** A stream's inbox. The plan's tables must be captured. */
    Inbox inbox(StreamId id, SourcePlan plan, String externalId) {
        return inTurn(() -> {
            if (plan.routes().isPlain()) {
                new StoredRoutes(state.place(), pipe, link).delete();
                return new Inbox.Whole(source);
            }
            PipeRouter open = router;
            if (open == null
                    || !routedTables.equals(plan.capturedById())
                    || !open.admit(externalIds)
                    || open.needsRebuild()) {
                open = reopen(id, plan);
            }
            return new Inbox.Part(this, open, externalId);
        });
    }

    private PipeRouter reopen(StreamId id, SourcePlan plan) {
        if (source.hasGrownSince(plan)) {
            throw outdated();
        }
        Optional<CapturedTable> broken = source.firstBroken(plan.byId().keySet());
        if (router != null && broken.isPresent()) {
            throw Continuity.brokenTable(id, broken.get());
        }
        close();
        PipeRouter opened = PipeRouter.open(
                state.place(),
                pipe,
                link,
                plan.routes(),
                plan.capturedById(),
                source.journal(),
                externalIds,
                state.scratch());
        try {
            if (opened.needsRebuild()) {
                rebuild(id, plan, opened);
            }
        } catch (RuntimeException failure) {
            opened.close();
            throw failure;
        }
        routedTables = plan.capturedById();
        router = opened;
        return opened;
    }

    private void rebuild(StreamId id, SourcePlan plan, PipeRouter opened) {
        source.requireUnbroken(id, plan.byId().keySet());
        if (opened.tablesToScan().isEmpty()) {
            opened.rebuild(source.journal().head(), null, oldestCursor());
            return;
        }
        if (opened.mayForgetAnswers()) {
            // Only a stream that is behind the cut is compared with it, and the cut of an idle source takes no number.
            source.inTurn(() -> {
                source.drain();
                if (source.journal().head() == opened.cursor()) {
                    source.replica().sealEmptyBatch();
                }
            });
        }
        try (Cut cut = source.cut(opened.tablesToScan())) {
            source.requireUnbroken(id, plan.byId().keySet());
            opened.rebuild(cut.batch(), cut.rows(), oldestCursor());
        }
    }

    /** The batch that a new stream begins after. */
    long start(long cursor) {
        PipeRouter open = router;
        return open == null ? cursor : Math.max(cursor, open.cursor());
    }

    /** Routes at least the batch that follows {@code after}, and gives the last one routed. */
    long routeBeyond(PipeRouter own, long after, long limit) {
        return own.equals(router) && own.cursor() > after
                ? own.cursor()
                : inTurn(() -> {
                    requireCurrent(own);
                    while (own.cursor() <= after) {
                        try {
                            own.advance(own.cursor() < cautiousUpTo ? own.cursor() + 1 : limit);
                        } catch (RowException failure) {
                            cautiousUpTo = Math.min(limit, own.cursor() + Inbox.MOST_BATCHES);
                            own.advance(own.cursor() + 1);
                        }
                    }
                    return own.cursor();
                });
    }

    /** A cut that the router has reached and not passed, so that it knows each row's targets at that very moment. */
    Inbox.Snapshot cut(PipeRouter own, List<Table> tables, String externalId) {
        return inTurn(() -> {
            requireCurrent(own);
            Cut cut = source.cut(tables);
            try {
                routeBeyond(own, cut.batch() - 1, cut.batch());
                return new Inbox.Snapshot(cut, Optional.of(own.share(externalId)));
            } catch (RuntimeException failure) {
                cut.close();
                throw failure;
            }
        });
    }

    private void requireCurrent(PipeRouter own) {
        if (!own.equals(router) || own.needsRebuild()) {
            throw outdated();
        }
    }

    private RowcastException outdated() {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                "the router of pipe " + pipe + " must be opened afresh",
                "none is needed");
    }

    /** Drops the parts that every stream has passed, unless the router is busy. */
    public void purge() {
        if (router != null && turn.tryLock()) {
            try {
                PipeRouter open = router;
                long unneeded = oldestCursor();
                if (open != null && unneeded > purgedUpTo) {
                    open.purge(unneeded);
                    purgedUpTo = unneeded;
                }
            } finally {
                turn.unlock();
            }
        }
    }

    /** As {@link #purge}, whether or not the router is open, and gives the space back. False if it is busy. */
    public boolean reclaim() {
        if (!turn.tryLock()) {
            return false;
        }
        try {
            PipeRouter open = router;
            if (open == null) {
                new StoredRoutes(state.place(), pipe, link).reclaim(oldestCursor());
            } else {
                purge();
                open.reclaim();
            }
            return true;
        } finally {
            turn.unlock();
        }
    }

    /** For a journal that starts again. */
    void discard() {
        inTurn(() -> {
            close();
            new StoredRoutes(state.place(), pipe, link).delete();
            purgedUpTo = 0;
            cautiousUpTo = 0;
            return true;
        });
    }

    private long oldestCursor() {
        return state.streams().oldestCursor(pipe, link);
    }

    private <T> T inTurn(Supplier<T> work) {
        turn.lock();
        try {
            return work.get();
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        try (PipeRouter closing = router) {
            router = null;
        }
    }
}
