package io.rowcast.node;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.database.ChangeLog;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.store.Journal;
import io.rowcast.store.NodeLock;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a node's streams stand, read from its state and its sources whether or not it is running.
 *
 * @param journalBytes the bytes of changes that some stream has yet to apply
 */
public record Status(boolean running, long journalBytes, List<OfStream> streams, List<OfSource> sources) {
    private static final int BATCHES_AT_A_TIME = 10_000;

    /**
     * One stream.
     *
     * @param inStep true only if the node is running, so that a break would have been noticed, and nothing is waiting
     * @param backlog its changes in the journal, and all those that are still in its source's change table
     * @param lag the age of the oldest of them
     */
    public record OfStream(
            StreamId id,
            Streams.State state,
            boolean inStep,
            long backlog,
            Duration lag,
            @Nullable String lastError) {}

    /** One source. If it could not be asked, {@code error} says why. */
    public record OfSource(
            String link, ChangeLog.Held held, @Nullable String error) {}

    public static Status read(NodeSettings settings) {
        Optional<StateStore> state = StateStore.openIfPresent(settings.state());
        try (Links links = new Links(settings)) {
            boolean running = NodeLock.isHeld(settings.state());
            Map<String, OfSource> sources = new LinkedHashMap<>();
            List<OfStream> streams = new ArrayList<>();
            for (StreamId id : Scope.streamsOf(settings)) {
                OfSource source = sources.computeIfAbsent(id.source(), link -> source(link, links, state));
                streams.add(state.map(store -> stream(id, store, source, running))
                        .orElse(new OfStream(id, Streams.State.NEW, false, 0, Duration.ZERO, null)));
            }
            return new Status(
                    running, state.map(StateStore::journalBytes).orElse(0L), streams, List.copyOf(sources.values()));
        } finally {
            state.ifPresent(StateStore::close);
        }
    }

    public boolean isHealthy() {
        return streams.stream().allMatch(stream -> stream.state().isHealthy())
                && sources.stream().allMatch(source -> source.error() == null);
    }

    private static OfSource source(String link, Links links, Optional<StateStore> state) {
        try {
            String checkpoint = state.flatMap(store -> store.journal(link).source())
                    .map(Journal.Source::checkpoint)
                    .orElse(null);
            return new OfSource(link, links.database(link).held(checkpoint), null);
        } catch (RowcastException failure) {
            return new OfSource(link, ChangeLog.Held.NOTHING, failure.getMessage());
        }
    }

    private static OfStream stream(StreamId id, StateStore state, OfSource source, boolean running) {
        Streams.Report report = state.streams().report(id);
        long backlog = source.held().changes();
        Instant now = Instant.now();
        Instant oldest = source.held().oldest().orElse(now);
        for (Streams.Subscription subscription :
                state.streams().subscription(id).stream().toList()) {
            Journal journal = state.journal(id.source());
            for (long after = subscription.cursor(), before = -1; after != before; ) {
                before = after;
                for (Journal.Batch batch : journal.batchesAfter(after, BATCHES_AT_A_TIME, subscription.tables())) {
                    after = batch.number();
                    backlog += batch.changes();
                    oldest = batch.changes() > 0 && batch.oldest().isBefore(oldest) ? batch.oldest() : oldest;
                }
            }
        }
        boolean inStep = running && report.state() == Streams.State.STREAMING && backlog == 0 && source.error() == null;
        return new OfStream(
                id,
                report.state(),
                inStep,
                backlog,
                oldest.isBefore(now) ? Duration.between(oldest, now) : Duration.ZERO,
                report.error());
    }
}
