package io.rowcast.node.stream;

import io.rowcast.core.RowcastException;
import io.rowcast.node.settings.Address;
import io.rowcast.sites.Peer;
import io.rowcast.sites.lane.Awaiting;
import io.rowcast.sites.lane.Elsewhere;
import io.rowcast.sites.lane.Incoming;
import io.rowcast.sites.lane.Word;
import io.rowcast.store.RowFile;
import io.rowcast.store.Streams;
import io.rowcast.store.Suspensions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * The course of a stream whose source is another node's. On one thread it journals what has arrived and applies that.
 *
 * <p>A hub may have hundreds of these for one target, so they share a few sessions: one that has nothing to do gives its
 * session up as soon as another wants it, and dozes until there is news.
 */
final class Receiving implements Course {
    private static final Duration IDLE_INTERVAL = Duration.ofMillis(250);
    private static final int IDLE_INTERVALS_IN_ROUND = 4;
    private static final Duration DOZING_INTERVAL = Duration.ofSeconds(2);

    /** A busy stream keeps its session for this long while others wait for one. */
    private static final Duration TURN = Duration.ofSeconds(2);

    private final StreamContext stream;
    private final Standing standing;
    private final Semaphore sessions;
    private final Incoming lane;
    private final Contact contact;
    private final Goals goals;
    private final Redefinition redefinition;
    private final Restoring restoring;
    private final Publishing publishing;
    private final Signal news;
    private final Peer.Listening listening;
    private Streams.State healthy = Streams.State.NEW;

    /** A stream that has stopped says so until it has caught up, though it may wait for a cut meanwhile. */
    private boolean stopped;

    private boolean suspensionCertain;

    Receiving(StreamContext stream, Standing standing, StreamRunner.Shared shared) {
        this.stream = stream;
        this.standing = standing;
        this.sessions = shared.sessions().apply(stream.id().target());
        this.lane = stream.links().lanes().incoming(stream.id());
        this.contact = new Contact(lane);
        this.goals = new Goals(lane, standing);
        this.redefinition = new Redefinition(stream, lane, shared.resync());
        this.restoring = new Restoring(stream);
        this.publishing = new Publishing(stream);
        this.news = stream.source().news();
        this.listening = lane.lane().peer().onNews(news::raise);
        stream.control().relayTo(news);
    }

    @Override
    public void prepare() throws InterruptedException {
        if (redefinition.isDue()) {
            stopped = false;
            awaitLoad();
            standing.succeed(healthy);
            redefinition.resync();
        }
    }

    @Override
    public void follow() throws InterruptedException {
        lane.tellKeepsEvents(stream.links().settings(stream.id().target()).address() instanceof Address.OfKafka);
        goals.forget();
        Optional<Incoming.Prospect> idle = Optional.of(goals.look());
        try {
            if (redefinition.isAwaited()) {
                awaitLoad();
            } else if (lane.homecoming().isPresent()) {
                restore(lane.homecoming().orElseThrow());
            } else if (lane.isReady()) {
                Rebase.requireNonePending(stream);
                idle = inSession();
            }
        } catch (Awaiting awaiting) {
            awaitLoad();
        } catch (Elsewhere toldWhileDozing) {
            healthy = Streams.State.STREAMING;
        } catch (RowcastException failure) {
            if (failure.kind() == RowcastException.Kind.TRANSIENT || !redefinition.begin()) {
                throw failure;
            }
            return;
        }
        if (idle.isPresent()) {
            doze(idle.get());
        }
    }

    private void restore(String catalog) throws InterruptedException {
        sessions.acquire();
        try {
            restoring.serve(lane.lane(), catalog);
        } finally {
            sessions.release();
        }
        stopped = false;
        awaitLoad();
    }

    private void awaitLoad() {
        healthy = Streams.State.LOADING;
        if (!stopped) {
            lane.tell(lane.answer(), healthy, null);
        }
    }

    private void doze(Incoming.Prospect seen) throws InterruptedException {
        long asked = goals.askedBarrier();
        boolean byFile = lane.lane().peer().byFile();
        while (standing.goesOn() && !stream.turn().isWanted()) {
            long version = news.version();
            if (!goals.look().equals(seen) || (byFile && goals.askedBarrier() != asked)) {
                return;
            } else if (byFile) {
                // All that has been brought is applied.
                standing.pass(asked);
            }
            if (!stopped || byFile || contact.obstacle(goals.askedBarrier()).isPresent()) {
                contact.report(standing, healthy, goals.askedBarrier());
            }
            if (standing.goesOn()) {
                news.await(version, DOZING_INTERVAL);
            }
        }
    }

    /** Gives what it last saw if it has become idle, and nothing if it should begin again. */
    private Optional<Incoming.Prospect> inSession() throws InterruptedException {
        // First, so that the plan has what the tables have become. A failure comes again.
        Optional<RowcastException> unused = takeIn();
        sessions.acquire();
        try {
            stream.checkGoesOn();
            try (Delivery delivery = Delivery.open(stream)) {
                if (delivery.needsLoad()) {
                    standing.loading();
                    awaitLoad();
                    if (!new Cuts(stream, delivery).load()) {
                        return Optional.empty();
                    }
                }
                restoring.finish(lane.lane());
                delivery.noteGrowthFollowed();
                publishing.noticeRepair();
                return deliver(delivery);
            }
        } finally {
            sessions.release();
        }
    }

    /** A cut that a run has asked for in a file waits for that run to be repeated, but only until the next file. */
    private boolean keepsCutForRun() {
        if (!lane.lane().peer().byFile() || !lane.awaitsCut()) {
            return false;
        }
        Incoming.Prospect now = lane.prospect();
        if (now.cut().isEmpty()) {
            return true;
        }
        // Each file brings a new question.
        String arrival = now.cut() + " " + now.word().question();
        RowFile first = RowFile.named(stream.state().folder(), stream.id().source(), "arrival");
        if (!first.exists() || !first.heading().startsWith(now.cut())) {
            first.write(arrival, none -> {});
        }
        return first.heading().equals(arrival);
    }

    private Optional<Incoming.Prospect> deliver(Delivery delivery) throws InterruptedException {
        long begunNanos = System.nanoTime();
        long checkedNanos = begunNanos;
        Optional<Incoming.Prospect> before = Optional.empty();
        while (standing.goesOn() && !stream.turn().isWanted()) {
            long version = news.version();
            if (!keepsCutForRun()) {
                lane.forgoCut();
            }
            Incoming.Prospect seen = goals.look();
            boolean busy = seen.hasChanges();
            Optional<RowcastException> failure =
                    busy || !before.equals(Optional.of(seen)) ? takeIn() : Optional.empty();
            before = Optional.of(seen);
            for (boolean more = true; more; ) {
                more = delivery.advance();
            }
            if (delivery.isSuperseded()) {
                return Optional.empty();
            } else if (failure.isPresent()) {
                throw failure.get();
            } else if (delivery.hasNewTables()) {
                return Optional.empty();
            }
            boolean passing = goals.hasReachedOurs(busy);
            boolean answering = goals.hasReachedTheirs();
            if (passing || answering || System.nanoTime() - checkedNanos > Streaming.TARGET_CHECK_INTERVAL.toNanos()) {
                if (!delivery.checkIn()) {
                    return Optional.empty();
                }
                checkedNanos = System.nanoTime();
            }
            finishRound(delivery, passing, answering);
            if (sessions.hasQueuedThreads()
                    && (busy ? System.nanoTime() - begunNanos > TURN.toNanos() : publishing.unpublished() == 0)) {
                return busy ? Optional.empty() : before;
            } else if (!busy && standing.goesOn()) {
                awaitNews(version);
            }
        }
        return Optional.empty();
    }

    /** No signal tells that another wants its session or its turn, so it looks for that more often than it makes a round. */
    private void awaitNews(long version) throws InterruptedException {
        for (int waits = 0; waits < IDLE_INTERVALS_IN_ROUND && news.version() == version; waits++) {
            news.await(version, IDLE_INTERVAL);
            if (sessions.hasQueuedThreads() || stream.turn().isWanted()) {
                return;
            }
        }
    }

    private void finishRound(Delivery delivery, boolean passing, boolean answering) {
        long barrier = goals.askedBarrier();
        if (passing) {
            delivery.answerRequests(barrier);
        }
        boolean arrived = publishing.publishIfDue(
                delivery, new SourceRunner.Progress(barrier, delivery.cursor(), null), passing || answering);
        if (arrived && passing) {
            standing.pass(barrier);
        }
        if (!publishing.isFailing()) {
            stopped = false;
            healthy = Streams.State.STREAMING;
            lane.tellParked(stream.state().rowErrors(stream.id()).countSetAside());
            lane.tell(arrived && answering ? goals.theirQuestion() : lane.answer(), healthy, null);
            contact.report(standing, healthy, barrier);
        }
    }

    /** Journals and acknowledges what has arrived. A failure is given back, to wait until the backlog is applied. */
    private Optional<RowcastException> takeIn() {
        try {
            stream.source().drain();
            stream.source().tidyIfOpen();
            return Optional.empty();
        } catch (RowcastException failure) {
            return Optional.of(failure);
        }
    }

    @Override
    public void rest(RowcastException failure, Duration pause) throws InterruptedException {
        String question = goals.theirQuestion();
        stopped = failure.kind() != RowcastException.Kind.TRANSIENT;
        lane.tell(question, Standing.stateAfter(failure), failure.getMessage());
        standing.rest(news, pause, () -> lane.isAskedOtherThan(question));
    }

    /** Paused, it leaves the changes with the sender. Detached, it takes them in, to be dropped. */
    @Override
    public boolean suspend(Suspensions.Suspension suspension, RowcastException cause) throws InterruptedException {
        try (Hold.Release unused = stream.turn().forStream()) {
            Word heard = lane.heard();
            if (stream.isResumedBefore(heard.question(), lane)) {
                return true;
            }
            suspensionCertain = stream.turn().isSuspendedHere();
            if (suspensionCertain) {
                lane.tell(heard.question(), suspension.state(), cause.getMessage());
            } else if (heard.state() == Streams.State.PAUSED) {
                lane.tell(heard.question(), Streams.State.PAUSED, null);
                long barrier = barrierKeptBySender();
                suspensionCertain = barrier > 0;
                standing.heldUp(cause, Streams.State.PAUSED, barrier);
            }
            if (!stream.turn().isDetached()) {
                return false;
            }
            lane.forgoCut();
            long before = stream.source().journal().head();
            return lane.prospect().hasChanges()
                    && takeIn().isEmpty()
                    && stream.source().journal().head() > before;
        }
    }

    /** The barrier that the sender's pause is known to hold up. Zero until it has said so again, or cannot be asked. */
    private long barrierKeptBySender() {
        if (lane.lane().peer().byFile()) {
            return standing.attempted();
        }
        goals.look();
        return contact.obstacle(goals.askedBarrier())
                .map(Contact.Obstacle::barrier)
                .orElse(0L);
    }

    @Override
    public boolean isSuspensionCertain() {
        return suspensionCertain;
    }

    @Override
    public void end() {
        listening.close();
    }
}
