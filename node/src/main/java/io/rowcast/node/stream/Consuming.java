package io.rowcast.node.stream;

import io.rowcast.core.Capture;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.kafka.TopicSource;
import io.rowcast.kafka.batch.BatchSource;
import io.rowcast.kafka.batch.RebaseDue;
import io.rowcast.kafka.batch.WorkerGroup;
import io.rowcast.kafka.intake.EventSource;
import io.rowcast.loader.PositionMoved;
import io.rowcast.store.Streams;
import io.rowcast.store.Suspensions;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The course of a stream whose source is Kafka. On one thread it journals what the topics hold and applies that.
 *
 * <p>A worker applies only the streams that its group gives it, and watches the others' positions. Two that both take a
 * stream for theirs do no harm, since the position moves by compare-and-set.
 */
final class Consuming implements Course {
    private static final Logger LOG = LoggerFactory.getLogger(Consuming.class);
    private static final Duration POLL = Duration.ofMillis(100);

    private static final Duration DORMANT_POLL = Duration.ofSeconds(2);
    private static final Duration STANDSTILL = Duration.ofSeconds(5);

    /** A rebase that fails has read every row, so it is not soon repeated unasked. */
    private static final Duration REBASE_INTERVAL = Duration.ofMinutes(1);

    private final StreamContext stream;
    private final Standing standing;
    private final StreamRunner.Resync resync;
    private final boolean shared;
    private final Adoption adoption;
    private final TopicGoal goal;
    private final Publishing publishing;
    private final Idleness idleness = new Idleness();
    private WorkerGroup.@Nullable Claim claim;
    private boolean ours;

    /** Whether the journal still follows the target, and the stream is only being planned afresh. */
    private boolean adopted;

    /**
     * Whether it applies the stream though another worker has that. A wait that sees the position stand still tries this,
     * and so either passes, or meets what has stopped the other worker and can tell of it.
     */
    private boolean standsIn;

    private boolean rebaseDue;
    private @Nullable FailedRebase failedRebase;

    private record FailedRebase(String error, long barrier, long nanos) {}

    /** A run that ends joins no group, and applies every stream itself. */
    Consuming(StreamContext stream, Standing standing, StreamRunner.Resync resync, boolean once) {
        this.stream = stream;
        this.standing = standing;
        this.resync = resync;
        this.shared = !once && stream.links().capture(stream.id().source()) == Capture.BATCHES;
        this.adoption = new Adoption(stream);
        this.goal = new TopicGoal(stream, standing);
        this.publishing = new Publishing(stream);
    }

    private TopicSource source() {
        return stream.links().topics(stream.id());
    }

    @Override
    public void prepare() throws InterruptedException {
        if (!rebaseDue) {
            return;
        }
        rebaseDue = false;
        if (failedRebase == null
                || failedRebase.barrier() < standing.attempted()
                || System.nanoTime() - failedRebase.nanos() > REBASE_INTERVAL.toNanos()) {
            LOG.info("{}: its target is reconciled with the last cut that was published", stream.id());
            standing.loading();
            failedRebase = resync.carryOut(stream.id())
                    .map(error -> new FailedRebase(error, standing.attempted(), System.nanoTime()))
                    .orElse(null);
        }
        if (failedRebase != null) {
            throw new RowcastException(RowcastException.Kind.STOPPED, Problem.parse(failedRebase.error()), null);
        }
    }

    @Override
    public void follow() throws InterruptedException {
        try {
            if (adopted || adopt()) {
                loadAndDeliver();
            }
        } catch (RebaseDue due) {
            adoption.bindForRebase();
        } catch (PositionMoved moved) {
            if (!shared) {
                throw moved;
            }
            // Workers that start together race for the first position, and overlap as a stream changes hands.
            LOG.debug("{}: another worker has moved its position", stream.id());
            stream.control().pause(standing.attempted(), POLL);
        } catch (RowcastException failure) {
            if (!isOvertaken(failure)) {
                throw failure;
            }
            adoption.bindForRebase();
        }
    }

    /** Whether the publisher has resynced since the batch that stops the stream. The stream would never reach that cut. */
    private boolean isOvertaken(RowcastException failure) {
        return (failure.kind() == RowcastException.Kind.STOPPED || failure.kind() == RowcastException.Kind.BROKEN)
                && source() instanceof BatchSource batches
                && batches.isReplacedAfter(adoption.position().offsets());
    }

    private void loadAndDeliver() throws InterruptedException {
        adopted = false;
        try (Delivery delivery = Delivery.open(stream)) {
            if (delivery.needsLoad() && standsIn && !ours) {
                standsIn = false;
                return;
            } else if (delivery.needsLoad()) {
                standing.loading();
                delivery.fence();
                if (!new Cuts(stream, delivery).load()) {
                    return;
                }
            }
            delivery.noteGrowthFollowed();
            publishing.noticeRepair();
            adopted = deliver(delivery);
        }
    }

    /** False if the stream is not to be applied now. */
    private boolean adopt() throws InterruptedException {
        if (standing.passed() == 0 && !goal.isPublished(1) && !stream.control().isStopping()) {
            stream.control().pause(standing.attempted(), POLL);
            return false;
        }
        Position position = adoption.position();
        claim(position);
        if (!isOurs()) {
            standBy(position.epoch());
            return false;
        }
        rebaseDue = source() instanceof BatchSource batches && batches.isBoundForRebase(position.offsets());
        if (rebaseDue && !ours) {
            rebaseDue = false;
            standsIn = false;
            return false;
        } else if (!rebaseDue) {
            failedRebase = null;
            adoption.adopt(position);
        }
        return !rebaseDue;
    }

    /** The epoch is the same for all that reach this very target, however they spell its URL. */
    private void claim(Position position) {
        if (shared && (claim == null || !claim.stream().equals(position.epoch()))) {
            end();
            claim = stream.links().workers(stream.id()).claim(stream.id().pipe(), position.epoch());
        }
    }

    private boolean isOurs() {
        boolean now = claim == null || claim.isGranted();
        if (shared && now != ours) {
            LOG.info("{}: {}", stream.id(), now ? "this worker applies it" : "another worker takes it over");
        }
        ours = now;
        standsIn = standsIn && goal.isOpen();
        return now || standsIn;
    }

    private boolean mayGoOn() {
        return standing.goesOn() && !stream.turn().isWanted();
    }

    private void standBy(String epoch) throws InterruptedException {
        long checkedNanos = System.nanoTime();
        long movedNanos = checkedNanos;
        long revision = -1;
        while (mayGoOn() && !isOurs()) {
            goal.look();
            if (goal.isOpen() || isCheckDue(checkedNanos)) {
                Position position = adoption.position();
                checkedNanos = System.nanoTime();
                if (!position.epoch().equals(epoch)) {
                    return;
                } else if (goal.isReachedAt(position.offsets()) && position.isLoaded()) {
                    standing.pass(goal.barrier());
                }
                movedNanos = position.revision() == revision && goal.isOpen() ? movedNanos : checkedNanos;
                revision = position.revision();
                standsIn = position.isLoaded() && checkedNanos - movedNanos > STANDSTILL.toNanos();
            }
            standing.succeed(Streams.State.STREAMING);
            stream.control().pause(standing.attempted(), poll());
        }
    }

    /** Longer once it has long had no message to apply, and no barrier to pass. */
    private Duration poll() {
        if (goal.isOpen()) {
            idleness.noteWork();
        }
        return idleness.isDormant() ? DORMANT_POLL : POLL;
    }

    private static boolean isCheckDue(long checkedNanos) {
        return System.nanoTime() - checkedNanos > Streaming.TARGET_CHECK_INTERVAL.toNanos();
    }

    /** True if it ends because the source's tables have changed. */
    private boolean deliver(Delivery delivery) throws InterruptedException {
        long checkedNanos = System.nanoTime();
        while (mayGoOn() && isOurs()) {
            goal.look();
            String before = checkpoint();
            Optional<RowcastException> failure = takeIn();
            if (!apply(delivery) || delivery.isSuperseded() || delivery.hasNewTables()) {
                return true;
            } else if (failure.isPresent()) {
                throw failure.get();
            }
            boolean passing = goal.isReachedAt(checkpoint());
            if (passing || isCheckDue(checkedNanos)) {
                if (!delivery.checkIn()) {
                    return false;
                }
                delivery.storeOffsets();
                checkedNanos = System.nanoTime();
            }
            finishRound(delivery, passing);
            if (passing || !checkpoint().equals(before)) {
                idleness.noteWork();
            }
            if (checkpoint().equals(before) && standing.goesOn()) {
                source().await(poll());
            }
        }
        return false;
    }

    /** False if the stream must first be planned afresh. */
    private boolean apply(Delivery delivery) {
        if (source() instanceof EventSource events) {
            return new Gathering(stream, events, delivery).apply();
        }
        for (boolean more = true; more; ) {
            more = delivery.advance();
        }
        return true;
    }

    private String checkpoint() {
        return stream.source().offsets().at(stream.source().journal().head());
    }

    /** A failure is given back, to wait until what came before it is applied. */
    private Optional<RowcastException> takeIn() {
        try {
            stream.source().drain();
            return Optional.empty();
        } catch (RowcastException failure) {
            return Optional.of(failure);
        }
    }

    private void finishRound(Delivery delivery, boolean passing) {
        if (passing) {
            delivery.answerRequests(goal.barrier());
        }
        SourceRunner.Progress progress = new SourceRunner.Progress(goal.barrier(), delivery.cursor(), null);
        if (publishing.publishIfDue(delivery, progress, passing) && passing) {
            standing.pass(goal.barrier());
        }
        if (!publishing.isFailing()) {
            standing.succeed(Streams.State.STREAMING);
        }
    }

    @Override
    public void rest(RowcastException failure, Duration pause) throws InterruptedException {
        if (standing.goesOn()) {
            stream.control().pause(standing.attempted(), pause);
        }
    }

    @Override
    public boolean suspend(Suspensions.Suspension suspension, RowcastException cause) {
        adopted = false;
        end();
        return false;
    }

    @Override
    public void end() {
        try (WorkerGroup.Claim unused = claim) {
            claim = null;
        }
    }
}
