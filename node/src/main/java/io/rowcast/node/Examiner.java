package io.rowcast.node;

import io.rowcast.capture.CaptureProbe;
import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.database.LinkSession;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.Links;
import io.rowcast.node.plan.ModePlan;
import io.rowcast.node.plan.Planner;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.store.StateStore;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Plans streams and looks at their capture, for {@link Check} and {@link Preflight}. It changes nothing. */
final class Examiner {
    private final NodeSettings settings;
    private final Links links;
    private final Optional<StateStore> state;
    private final Planner planner;

    Examiner(NodeSettings settings, Links links, Optional<StateStore> state, Planner planner) {
        this.settings = settings;
        this.links = links;
        this.state = state;
        this.planner = planner;
    }

    void checkCapture(String link) {
        CaptureProbe.check(links.source(link), links.capture(link), state.map(store -> store.journal(link)));
    }

    void checkNotInUse(String link) {
        links.method(link).open().close();
    }

    /** Plans as much of a stream as is this node's. */
    SourcePlan examine(StreamId id) {
        if (!settings.sends(id)) {
            return plan(id).source();
        }
        SourcePlan source = planner.source(id);
        if (!source.problems().isEmpty()) {
            throw RowcastException.setup(source.problems());
        }
        return source;
    }

    /** The target's position, where only that tells how far the stream is, since another node may have begun it. */
    Optional<Position> sharedPosition(StreamId id) {
        if (!links.from(id.source()).followsTarget()) {
            return Optional.empty();
        }
        try (LinkSession session = links.to(id).openTarget()) {
            return session.position(id);
        }
    }

    StreamPlan plan(StreamId id) {
        sharedPosition(id).ifPresent(position -> links.from(id.source()).standAt(position.offsets()));
        try (LinkSession session = links.to(id).openTarget()) {
            Planner.Planned planned = planner.plan(id, planner.source(id), session);
            if (!Scope.isCaptured(settings, id)) {
                Continuity.requireDetached(id, planned.position());
            }
            ModePlan.of(planner.pipe(id), planned.plan().source(), links.from(id.source()));
            return planned.plan();
        }
    }

    boolean isNew(StreamId id) {
        return state.flatMap(store -> store.streams().subscription(id)).isEmpty();
    }

    static boolean succeeds(Runnable work, Consumer<RowcastException> onFailure) {
        try {
            work.run();
            return true;
        } catch (RowcastException failure) {
            onFailure.accept(failure);
            return false;
        }
    }

    static <T> Optional<T> attempt(Supplier<T> work, Consumer<RowcastException> onFailure) {
        try {
            return Optional.of(work.get());
        } catch (RowcastException failure) {
            onFailure.accept(failure);
            return Optional.empty();
        }
    }
}
