package io.rowcast.node.stream;

import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.loader.Limits;
import io.rowcast.node.plan.Links;
import io.rowcast.node.plan.Planner;
import io.rowcast.sites.lane.Half;
import io.rowcast.sites.lane.Incoming;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.store.Suspensions;
import io.rowcast.store.Suspensions.Suspension;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What one stream works with, for as long as the node runs.
 *
 * @param target the capture of its target, if that is a source too
 */
public record StreamContext(
        StreamId id,
        Planner planner,
        Links links,
        SourceRunner source,
        Optional<SourceRunner> target,
        Routing routing,
        StateStore state,
        Control control,
        Limits limits,
        Tally tally,
        Hold turn) {
    /** Keeps the stream's own thread away until the result is closed. Fails if the stream is paused or detached. */
    Hold.Release hold() throws InterruptedException {
        return holdUnless(suspension -> true);
    }

    /** The same, for work that brings a detached stream back. */
    Hold.Release holdToMend() throws InterruptedException {
        return holdUnless(suspension -> !suspension.isDetached());
    }

    /** The same, for work that leaves its target alone. */
    Hold.Release holdAsItIs() throws InterruptedException {
        return holdUnless(suspension -> false);
    }

    private Hold.Release holdUnless(Predicate<Suspension> forbids) throws InterruptedException {
        Hold.Release held = turn.take(source.news()::raise);
        Optional<Suspension> suspension = turn.suspension().filter(forbids);
        if (suspension.isPresent()) {
            held.close();
            throw new Suspended.Refusal(suspension.get());
        }
        return held;
    }

    /** Lets long work end early if the node is stopping, or if it has the stream's turn and that has been suspended. */
    void checkGoesOn() {
        control.checkNotStopping();
        Optional<Suspension> suspension = turn.suspension();
        if (suspension.isPresent() && turn.isMine()) {
            throw new Suspended.Refusal(suspension.get());
        }
    }

    void requireNotPaused() {
        turn.suspension().filter(suspension -> !suspension.isDetached()).ifPresent(paused -> {
            throw new Suspended.Refusal(paused);
        });
    }

    /** Takes on what the state says. */
    public void readSuspension() {
        if (turn.suspendHere(() -> state.suspensions().of(id))) {
            source.news().raise();
        }
    }

    /** For the half of a lane that is about to answer that it is suspended: a resume may have come before the question. */
    boolean isResumedBefore(String question, Half half) {
        if (!question.equals(half.said().answer())) {
            readSuspension();
        }
        return turn.suspension().isEmpty();
    }

    /** For a stream from another node, which is paused whenever its sender is. */
    public void hearSender() {
        Incoming lane = links.lanes().incoming(id);
        Optional<Suspension> paused = lane.heard().state() == Streams.State.PAUSED
                ? Optional.of(new Suspension(
                        id, Streams.State.PAUSED, "at node " + lane.lane().node(), Suspensions.Heeded.WHOLLY))
                : Optional.empty();
        if (turn.suspendElsewhere(paused)) {
            source.news().raise();
        }
    }

    /** Whether a load or a run is under way, which may well need the journal's batches to end. */
    public boolean isBoundForCut() {
        return tally.isLoading()
                || turn.isTaken()
                || (links.node().sends(id) && links.lanes().outgoing(id).isAskedForCut());
    }

    /** Drops the stream's backlog, and ends its detachment. It must be held. */
    void restart() {
        state.streams().restart(id);
        readSuspension();
    }

    /** Whether the stream carries a table of its source that also comes back. */
    boolean isTwoWay(Table table) {
        return links.twoWays().of(id, table.name()).isPresent();
    }

    Streams.Subscription subscription() {
        return state.streams().subscription(id).orElseThrow();
    }
}
