package io.rowcast.node;

import static io.rowcast.node.Node.withState;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.node.Node.Errand;
import io.rowcast.node.config.Uptake;
import io.rowcast.node.plan.Links;
import io.rowcast.node.settings.Reversal;
import io.rowcast.node.stream.Control;
import io.rowcast.node.stream.Idleness;
import io.rowcast.node.stream.LoadListener;
import io.rowcast.node.stream.Signal;
import io.rowcast.node.stream.StreamRunner;
import io.rowcast.store.Runs;
import io.rowcast.store.StateStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's work under one set of settings. The thread that runs it watches its {@link Crew}, and stops them all when it is
 * interrupted.
 */
final class Shift {
    private static final Logger LOG = LoggerFactory.getLogger(Shift.class);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(50);
    private static final Duration DORMANT_INTERVAL = Duration.ofMillis(500);

    private final Links links;
    private final StateStore state;
    private final Membership membership;
    private final Uptake uptake;
    private final Predicate<StreamId> chosen;
    private final Control control;
    private final Crew crew;
    private final Warden warden;
    private final Reconciler reconciler;
    private final OwnResyncs resyncs;
    private final boolean once;
    private final Signal outcomes = new Signal();
    private final StreamNews news;

    private final Idleness idleness = new Idleness();
    private long heardBarrier;
    private boolean handed;

    Shift(
            Links links,
            StateStore state,
            Membership membership,
            Uptake uptake,
            Predicate<StreamId> chosen,
            Errand errand,
            LoadListener listener) {
        this.links = links;
        this.state = state;
        this.membership = membership;
        this.uptake = uptake;
        this.chosen = chosen;
        this.once = errand != Errand.LASTING;
        this.control = new Control(state.streams().raiseBarrier());
        this.crew = new Crew(links, state, control, listener, streams());
        this.warden = new Warden(links, state, crew);
        this.news = new StreamNews(
                crew.runners(), state, links.node().neighbours().site().isPresent() || uptake.hasEdits());
        this.reconciler = new Reconciler(links.node(), state, control, crew.contexts());
        this.resyncs = new OwnResyncs(reconciler, state, control, errand == Errand.ONCE_ALLOWING_DELETES);
    }

    private List<StreamId> streams() {
        return links.node().streams().stream().filter(chosen).toList();
    }

    void carryOut(long run, Runnable meanwhile) throws InterruptedException {
        try {
            // A run at the other end of a lane needs this end to send.
            String pipe = state.runs().get(run).map(Runs.Run::pipe).orElse("");
            crew.start(id -> id.pipe().equals(pipe) && links.node().sends(id), false, outcomes, resyncs);
            reconciler.prune();
            do {
                meanwhile.run();
                withState(warden::look);
                warden.tend();
                reconciler.tend(id -> id == run);
                for (Thread thread : reconciler.threads()) {
                    thread.join(WATCH_INTERVAL.toMillis());
                }
            } while (reconciler.isPending(run));
            crew.tidySources();
            membership.flush();
        } finally {
            stop();
        }
    }

    /** True if it ended because its settings or its members have changed. */
    boolean serve() {
        try {
            crew.start(id -> true, once, outcomes, resyncs);
            resyncs.submitUncaptured(crew.uncaptured(), once);
            if (once) {
                return !awaitStreams();
            }
            watch();
            return true;
        } catch (InterruptedException stopped) {
            if (once) {
                throw Node.stoppedEarly();
            }
            LOG.info("Stopping");
            return false;
        } finally {
            stop();
        }
    }

    /**
     * Passes a new barrier on, once it has taken on what came before that: edits, nodes that have joined, and files that were imported.
     *
     * @return false if the node must begin again
     */
    private boolean keepUp() {
        state.place().requireTerm();
        AtomicLong barrier = new AtomicLong();
        withState(() -> {
            barrier.set(state.streams().barrier());
            if (barrier.get() > heardBarrier) {
                membership.refresh();
                uptake.look();
                List<StreamId> resumed = warden.look();
                resyncs.submitUncaptured(
                        crew.uncaptured().stream().filter(resumed::contains).toList(), once);
                heardBarrier = barrier.get();
                idleness.noteWork();
            }
        });
        Membership.News found = membership.look(links);
        if (found == Membership.News.JOINED) {
            crew.add(streams());
            withState(warden::look);
            crew.start(id -> true, once, outcomes, resyncs);
        }
        if (found != Membership.News.NONE) {
            idleness.noteWork();
        }
        handed |= found == Membership.News.HANDED;
        // The hub has already ended its part in the runs of its own pipes.
        boolean takesHandout = handed
                && reconciler
                        .underWay(pipe -> !links.node().neighbours().hasHanded(pipe))
                        .isEmpty();
        if (found == Membership.News.CHANGED || takesHandout || uptake.isDue(reconciler.underWay(pipe -> true))) {
            return false;
        }
        warden.tend();
        control.raiseBarrierTo(barrier.get());
        return true;
    }

    /** False if the node must begin again. */
    private boolean awaitStreams() throws InterruptedException {
        for (boolean ended = false; !ended; ) {
            long seen = outcomes.version();
            // Asked first, since the hub's pipes may arrive just before the message that lets a stream finish.
            ended = isFinished();
            if (!ended) {
                resyncs.tend();
                reconciler.tend(resyncs::isOwn);
                outcomes.await(seen, WATCH_INTERVAL);
            }
            if (!keepUp()) {
                return false;
            }
            ended = ended && isFinished();
        }
        crew.tidySources();
        warden.finish();
        reconciler.prune();
        crew.tidyState();
        membership.flush();
        news.failIfAnyFailed(crew.uncaptured());
        if (!SiteChecks.unfit(links.node()).isEmpty()) {
            throw RowcastException.setup(SiteChecks.unfit(links.node()));
        }
        return true;
    }

    private boolean isFinished() {
        return crew.runners().stream().allMatch(StreamRunner::isFinished) && !resyncs.isAnyPending();
    }

    /** Returns when the node must begin again. */
    private void watch() throws InterruptedException {
        Timetable timetable = new Timetable(links, state, crew, reconciler);
        for (long round = 0; round % 4 != 0 || !isReversed(); round++) {
            Thread.sleep((isDormant() ? DORMANT_INTERVAL : WATCH_INTERVAL).toMillis());
            if (!keepUp()) {
                return;
            }
            timetable.tend();
            withState(resyncs::tend);
            reconciler.tendForwarded();
            withState(() -> reconciler.tend(this::mayBegin));
            news.tellOrFail();
            if (round % 20 == 0) {
                withState(crew::tidyState);
            }
        }
    }

    /** Whether no command or run is likely to be waiting for this thread. */
    private boolean isDormant() {
        return idleness.isDormant() && reconciler.threads().isEmpty();
    }

    private boolean mayBegin(long run) {
        return !handed && uptake.allows(run, links.node(), reconciler.underWay(pipe -> true));
    }

    private boolean isReversed() {
        return !Reversal.turnAll(links.node()).equals(links.node());
    }

    private void stop() {
        reconciler.noteStopping();
        crew.stop(reconciler.threads());
        warden.storeCounts();
    }
}
