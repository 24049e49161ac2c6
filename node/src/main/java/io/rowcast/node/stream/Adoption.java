package io.rowcast.node.stream;

import io.rowcast.core.Capture;
import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.database.LinkSession;
import io.rowcast.kafka.TopicSource;
import io.rowcast.kafka.batch.BatchSource;
import io.rowcast.kafka.intake.EventSource;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.store.Journal;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/**
 * Makes the journal of a stream from Kafka follow its target. The target has the offsets, so it does not matter what this
 * node did before, or whether another node did it.
 */
final class Adoption {
    private final StreamContext stream;
    private final StreamId id;

    Adoption(StreamContext stream) {
        this.stream = stream;
        this.id = stream.id();
    }

    /** A target that has none is given its first. */
    Position position() {
        try (LinkSession session = openTarget()) {
            Optional<Position> found = session.position(id);
            session.rollback();
            if (found.isPresent()) {
                return found.get();
            }
            Position first = new Position(
                    UUID.randomUUID().toString(),
                    0,
                    0,
                    Map.of(),
                    OptionalLong.empty(),
                    stream.links().topics(id).start());
            // Streams that share a target must not both create its table of positions.
            synchronized (stream.links().to(id)) {
                DatabaseTarget.move(id, session, null, first);
                session.commit();
            }
            return first;
        }
    }

    /** Events hold no cut, and the cut of batches serves only a whole resync. */
    void requireAbleToRebase(boolean whole) {
        if (!whole || !(stream.links().topics(id) instanceof BatchSource)) {
            throw TopicSource.unreadable(id.sourceLink());
        }
    }

    /** Notes on the target that the stream goes on by a rebase, so that no worker takes a half-repaired target for sound. */
    Position bindForRebase() {
        Position from = position();
        String bound = ((BatchSource) stream.links().topics(id)).boundForRebase(from.offsets());
        if (bound.equals(from.offsets())) {
            return from;
        }
        Position to = from.at(from.batch()).withOffsets(bound);
        try (LinkSession session = openTarget()) {
            DatabaseTarget.move(id, session, from, to);
            session.commit();
        }
        return to;
    }

    private LinkSession openTarget() {
        return stream.links().to(id).openTarget();
    }

    void adopt(Position position) {
        TopicSource source = stream.links().topics(id);
        Capture capture = stream.links().capture(id.source());
        source.standAt(position.offsets());
        if (source instanceof EventSource events) {
            events.reportTo(stream.state().rowErrors(id));
        }
        stream.routing().discard();
        Journal journal = stream.source().journal();
        // A worker's tables are those of the offsets. Otherwise they stay, with the changes that are parked for them.
        boolean afresh = capture == Capture.BATCHES
                || journal.source()
                        .filter(known -> known.epoch().equals(position.epoch()))
                        .isEmpty();
        if (afresh) {
            journal.clear();
            journal.begin(position.epoch(), source.schema(), source.catalog(), capture);
        }
        stream.source().restartAt(position);
        stream.state().streams().setRebasing(id, false);
        // Before any plan for the target, which would take tables that are not captured for not loaded.
        SourcePlan plan = stream.planner().source(id);
        if (!plan.problems().isEmpty()) {
            throw RowcastException.setup(plan.problems());
        }
        StreamSetup.subscribe(stream, plan);
        stream.state().streams().acknowledge(id, position.batch(), position.revision());
        StreamSetup.admitSchema(stream, plan);
    }

    /** Fails if the position is not the one that this node last adopted or stored, since the journal would not lead on from it. */
    static void requireUnmoved(StreamContext stream, Optional<Position> found) {
        OptionalLong known = stream.subscription().applied();
        String epoch = stream.source().journal().source().orElseThrow().epoch();
        if (found.filter(position ->
                        position.epoch().equals(epoch) && position.revision() == known.orElse(position.revision()))
                .isEmpty()) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "another worker has moved the position on target "
                            + stream.id().target(),
                    "none is needed; the stream goes on from there");
        }
    }
}
