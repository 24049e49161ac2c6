package io.rowcast.node.stream;

import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.sites.Peer;
import io.rowcast.sites.lane.Outgoing;
import io.rowcast.store.Streams;
import io.rowcast.store.Suspensions;
import java.time.Duration;
import java.util.Optional;

/**
 * The course of a stream whose target is another node's. It packs the stream's changes, and the cuts that the receiver
 * asks for, and lets the journal go only as far as the receiver has acknowledged.
 *
 * <p>It passes a barrier by packing all that came before, and then asking the receiver to apply that.
 */
final class Sending implements Course {
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(2);

    private static final Duration RESTORE_INTERVAL = Duration.ofMillis(100);

    /** The journal's newest batch when the receiver's question has not yet been put to the source. */
    private static final long UNKNOWN = Long.MAX_VALUE;

    private final StreamContext stream;
    private final Standing standing;
    private final StreamRunner.Shared shared;
    private final Outgoing lane;
    private final Contact contact;
    private final Signal news = new Signal();
    private final Peer.Listening listening;
    private String question = "";
    private long askedBarrier;

    Sending(StreamContext stream, Standing standing, StreamRunner.Shared shared) {
        this.stream = stream;
        this.standing = standing;
        this.shared = shared;
        this.lane = stream.links().lanes().outgoing(stream.id());
        this.contact = new Contact(lane);
        this.listening = lane.lane().peer().onNews(news::raise);
        stream.source().news().relayTo(news);
        stream.control().relayTo(news);
    }

    @Override
    public void prepare() throws InterruptedException {
        question = lane.heard().question();
        Optional<String> history = lane.restart();
        if (history.isPresent() && !history.get().equals(SentTables.history(stream))) {
            Mending mending =
                    new Mending(stream, shared.ofSource().apply(stream.id().source()));
            mending.mendSource(epoch -> false);
            try (Hold.Release unused = stream.holdToMend()) {
                mending.mendTables();
                stream.restart();
                SentTables.begin(stream, history.get());
                stream.state().streams().setRebasing(stream.id(), false);
            }
            // The source's own thread may still be resting after its failure.
            stream.control().raiseBarrierTo(stream.state().streams().raiseBarrier());
        }
    }

    @Override
    public void follow() throws InterruptedException {
        if (Homecoming.mark(stream.state().folder(), stream.id()).exists()) {
            awaitRestore(new Homecoming(stream, lane));
            return;
        }
        Rebase.requireNonePending(stream);
        Dispatch dispatch = Dispatch.open(stream, lane);
        askedBarrier = 0;
        try {
            send(dispatch);
        } finally {
            dispatch.checkIn();
        }
    }

    private void awaitRestore(Homecoming homecoming) throws InterruptedException {
        askedBarrier = 0;
        while (standing.goesOn() && !stream.turn().isWanted()) {
            long seen = news.version();
            long barrier = standing.attempt();
            question = lane.heard().question();
            boolean refused = lane.failureElsewhere().isPresent();
            if ((refused && homecoming.isSuperseded()) || homecoming.finish()) {
                return;
            } else if (barrier > askedBarrier) {
                askedBarrier = barrier;
                lane.ask();
            }
            if (isByFile()) {
                standing.pass(barrier);
            }
            lane.tell("", Streams.State.LOADING, null);
            contact.report(standing, Streams.State.LOADING, askedBarrier);
            news.await(seen, refused ? IDLE_INTERVAL : RESTORE_INTERVAL);
        }
    }

    private void send(Dispatch dispatch) throws InterruptedException {
        long askedHead = UNKNOWN;
        while (standing.goesOn()) {
            long seen = news.version();
            String heard = lane.heard().question();
            if (stream.turn().isWanted() || lane.restart().isPresent()) {
                return;
            }
            long barrier = standing.attempt();
            SourceRunner.Progress source = stream.source().progress();
            dispatch.settle();
            if (!heard.equals(question) || (askedHead == UNKNOWN && !heard.equals(lane.answer()))) {
                question = heard;
                askedHead = drainAsked(dispatch);
            }
            // What is carried in files is packed in few large bundles.
            boolean due = !isByFile()
                    || source.barrier() > standing.passed()
                    || lane.wantedCut().isPresent();
            boolean advanced = due && (dispatch.advance() || dispatch.serveCut());
            if (dispatch.isSuperseded()) {
                return;
            } else if (source.failure() != null && !advanced && source.barrier() >= barrier) {
                throw source.failure();
            } else if (source.failure() == null && source.barrier() > 0) {
                boolean answering = dispatch.hasPacked(askedHead);
                lane.tell(answering ? question : lane.answer(), Streams.State.STREAMING, null);
                askedHead = answering ? UNKNOWN : askedHead;
                pass(source, dispatch.hasPacked(source.head()) && !(isByFile() && advanced));
                contact.report(
                        standing, isAwaitingLoad() ? Streams.State.LOADING : Streams.State.STREAMING, askedBarrier);
            }
            if (!advanced && standing.goesOn()) {
                news.await(seen, IDLE_INTERVAL);
            }
        }
    }

    /** A source that is away keeps the answer back, and not the backlog. */
    private long drainAsked(Dispatch dispatch) {
        if (stream.source().progress().failure() != null) {
            return UNKNOWN;
        }
        stream.source().drain();
        dispatch.look(stream.links().from(stream.id().source()).tableNames());
        return stream.source().journal().head();
    }

    private void pass(SourceRunner.Progress source, boolean packed) {
        if (packed && source.barrier() > Math.max(askedBarrier, standing.passed()) && !isAsking()) {
            askedBarrier = source.barrier();
            lane.ask();
        }
        if (askedBarrier > standing.passed()
                && (isByFile() || (lane.isAnswered() && lane.failureElsewhere().isEmpty()))) {
            standing.pass(askedBarrier);
        }
    }

    /** An open question is not replaced, or frequent barriers would keep any from being answered. */
    private boolean isAsking() {
        return askedBarrier > standing.passed() && !lane.isAnswered();
    }

    private boolean isByFile() {
        return lane.lane().peer().byFile();
    }

    private boolean isAwaitingLoad() {
        return lane.heard().state() == Streams.State.NEW || lane.heard().state() == Streams.State.LOADING;
    }

    @Override
    public void rest(RowcastException failure, Duration pause) throws InterruptedException {
        // The row that a message names may be another node's.
        RowcastException told = failure instanceof RowException
                ? RowcastException.stopped(
                        "a row of its source cannot be routed or masked", "see `rowcast status` there")
                : failure;
        lane.tell(question, Standing.stateAfter(failure), told.getMessage());
        standing.rest(news, pause, () -> lane.isAskedOtherThan(question));
    }

    @Override
    public boolean suspend(Suspensions.Suspension suspension, RowcastException cause) throws InterruptedException {
        // First, since the question that comes with a wish to begin afresh must not be answered with the old trouble.
        String heard = lane.heard().question();
        if (stream.isResumedBefore(heard, lane)) {
            return true;
        } else if (suspension.isDetached() && lane.restart().isPresent()) {
            prepare();
            if (!stream.turn().isDetached()) {
                return true;
            }
        }
        try (Hold.Release unused = stream.turn().forStream()) {
            if (lane.said().state() != suspension.state()) {
                // The answer shows that the receiver knows.
                lane.ask();
            }
            lane.tell(heard, suspension.state(), cause.getMessage());
        }
        if (isByFile()) {
            stream.links().lanes().store();
        }
        return false;
    }

    @Override
    public Optional<Signal> news() {
        return Optional.of(news);
    }

    @Override
    public void end() {
        listening.close();
    }
}
