package io.rowcast.node;

import io.rowcast.core.StreamId;
import io.rowcast.database.PublishingLink;
import io.rowcast.node.Status.Firing;
import io.rowcast.node.Status.OfSource;
import io.rowcast.node.Status.OfStream;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.Links;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.stream.Suspended;
import io.rowcast.router.StoredRoutes;
import io.rowcast.store.Backlog;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.store.Tallies;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads how one stream stands. */
record StreamStatus(
        Links links,
        StateStore state,
        boolean running,
        @Nullable String diskError) {

    OfStream of(StreamId id, OfSource source) {
        PipeSettings pipe = links.node().pipe(id);
        Streams.Report report =
                report(id, source.held().changes() > 0 || source.held().oldest().isPresent());
        Tallies.Counts counts = state.tallies().of(id);
        long heldBytes = 0;
        long backlog = source.held().changes();
        Instant now = Instant.now();
        Instant oldest = source.held().oldest().orElse(now);
        for (Streams.Subscription subscription :
                state.streams().subscription(id).filter(unused -> !id.comesFromKafka()).stream()
                        .toList()) {
            heldBytes = BacklogLimit.bytesHeld(state, subscription);
            Backlog waiting = waiting(subscription, links.settings(id.target()).externalId());
            backlog += waiting.changes();
            oldest = waiting.oldest().filter(oldest::isAfter).orElse(oldest);
        }
        // Last, so that a change which moves on meanwhile is counted twice rather than never.
        PublishingLink.Unpublished unpublished = links.publishing(id.target())
                .map(target -> target.unpublished(id))
                .orElse(PublishingLink.Unpublished.NONE);
        backlog += unpublished.rows();
        oldest = unpublished.oldest().filter(oldest::isAfter).orElse(oldest);
        long parked = links.node().sends(id)
                ? links.lanes().outgoing(id).parked()
                : state.rowErrors(id).countSetAside();
        long openConflicts = state.hasVersions() ? state.versions().conflicts().countOpen(id.pipe(), id.target()) : 0;
        List<Verdict> verdicts = Verdict.of(id, state.runs());
        boolean inStep = running
                && diskError == null
                && pipe.capture().isPresent()
                && verdicts.stream().allMatch(verdict -> verdict.unresolved() == 0)
                && parked == 0
                && openConflicts == 0
                // What has happened there since the last file is unknown.
                && !links.lanes().isByFile(id)
                && report.state() == Streams.State.STREAMING
                && backlog == 0
                && source.held().oldest().isEmpty()
                && source.error() == null;
        return new OfStream(
                id,
                report.state(),
                inStep,
                backlog,
                unpublished.rows(),
                heldBytes,
                running ? counts : new Tallies.Counts(counts.applied(), counts.failures(), Optional.empty()),
                parked,
                openConflicts,
                oldest.isBefore(now) ? Duration.between(oldest, now) : Duration.ZERO,
                report.error(),
                pipe.capture().isPresent(),
                verdicts,
                next(pipe));
    }

    /** A stream cannot tell of a full disk, nor of a rebase that began while it was not running. */
    private Streams.Report report(StreamId id, boolean waits) {
        Streams.Report own = Suspended.report(state, id);
        if (own.state() != Streams.State.STREAMING) {
            return own;
        } else if (!id.comesFromKafka() && state.streams().isRebasing(id)) {
            // One from Kafka is left out, since another worker may have finished its rebase.
            return running
                    ? new Streams.Report(Streams.State.LOADING, null, own.barrier())
                    : new Streams.Report(
                            Streams.State.BROKEN,
                            Continuity.unfinishedResync(id).getMessage(),
                            own.barrier());
        }
        return diskError != null && waits ? new Streams.Report(Streams.State.RETRYING, diskError, own.barrier()) : own;
    }

    /** The stream's part of what its router has routed, and all of what it has not. */
    private Backlog waiting(Streams.Subscription subscription, String externalId) {
        StreamId id = subscription.id();
        long routed = Math.max(
                subscription.cursor(),
                StoredRoutes.of(state.place(), id).cursor().orElse(0));
        return StoredRoutes.of(state.place(), id)
                .backlog(externalId, subscription.cursor())
                .orElse(Backlog.NONE)
                .plus(state.journal(id.source()).backlogAfter(routed, subscription.tables()));
    }

    static Optional<Firing> next(PipeSettings pipe) {
        Instant now = Instant.now();
        return pipe.schedules().stream()
                .flatMap(schedule -> schedule.next(now).map(at -> new Firing(at, schedule.mode())).stream())
                .min(Comparator.comparing(Firing::at));
    }
}
