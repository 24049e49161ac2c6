package io.rowcast.node.stream;

import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RelayingTarget;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.LinkSession;
import io.rowcast.database.TargetLink;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.reconcile.DistantCut;
import io.rowcast.reconcile.Report;
import io.rowcast.store.Streams;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Brings back a stream that would never reach a cut. It mends whatever is broken, repairs the target to a new cut, and
 * ends with a load, which sees to the tables that cannot be compared and moves the position there.
 *
 * <p>Half way, the stream would look sound and be wrong. So from the first step on, a mark in the state keeps it
 * broken, and a rebase that is killed or refused can simply be run again.
 */
final class Rebase {
    private final StreamContext stream;
    private final List<StreamContext> ofSource;
    private final StreamRun run;
    private final StreamId id;
    private final Streams streams;

    Rebase(StreamContext stream, List<StreamContext> ofSource, StreamRun run) {
        this.stream = stream;
        this.ofSource = ofSource;
        this.run = run;
        this.id = stream.id();
        this.streams = stream.state().streams();
    }

    static void requireNonePending(StreamContext stream) {
        if (stream.state().streams().isRebasing(stream.id())) {
            throw Continuity.unfinishedResync(stream.id());
        }
    }

    /** Whether this state folder, or another, has ever run the stream. */
    boolean hasBegun() {
        return streams.subscription(id).isPresent()
                || streams.isRebasing(id)
                || position().isPresent();
    }

    private Optional<Position> position() {
        try (LinkSession session = stream.links().to(id).openTarget()) {
            return session.position(id).filter(position -> !position.isDetached());
        }
    }

    void run() throws InterruptedException {
        run.phases().begin("rebase");
        Continuity.requireNotReversed(id, position());
        boolean begun = hasBegun();
        Mending mending = new Mending(stream, ofSource);
        // Another state folder's capture is taken over only if the target shows that this very stream was part of it.
        if (mending.mendSource(
                epoch -> position().filter(found -> found.epoch().equals(epoch)).isPresent())) {
            run.note("the capture of source " + id.sourceLink() + " was set up afresh"
                    + (ofSource.size() > 1 ? "; each of its other streams needs a resync too" : ""));
        }
        try (Hold.Release unused = stream.holdToMend()) {
            if (begun) {
                mending.mendTables();
                mendPosition();
            }
            try (Delivery delivery = Delivery.open(stream)) {
                bringToCut(delivery, begun);
            }
            streams.setRebasing(id, false);
            streams.publish(id, new Streams.Report(Streams.State.STREAMING, null, 0));
        }
        streams.raiseBarrier();
    }

    /** For a schedule, which brings back no stream that is broken. */
    void publishCutIfSound() throws InterruptedException {
        run.phases().begin("rebase");
        try (Hold.Release unused = stream.hold()) {
            requireNonePending(stream);
            stream.source().drain();
            try (Delivery delivery = Delivery.open(stream)) {
                publishCut(delivery, (RelayingTarget) delivery.target());
            }
        }
    }

    /** A sound stream's backlog goes first, as batches. In the cut, the workers would count its deletes against their limit. */
    private void publishCut(Delivery delivery, RelayingTarget relay) {
        boolean sound = !streams.isRebasing(id) && !delivery.needsLoad();
        relay.replaceByNextLoad();
        new Cuts(stream, delivery)
                .rebase(
                        cut -> {
                            if (sound) {
                                delivery.catchUp(
                                        delivery.plan().legs(), cut.cut().batch());
                            }
                            return Set.of();
                        },
                        List.of(),
                        run.pace());
        run.note("a cut was published, which each worker now reconciles its targets with");
    }

    private void bringToCut(Delivery delivery, boolean begun) throws InterruptedException {
        if (delivery.target() instanceof RelayingTarget relay) {
            publishCut(delivery, relay);
            return;
        } else if (stream.source().followsTarget()) {
            delivery.fence();
        }
        run.reckon(
                delivery.plan(),
                Report.Basis.REBASE,
                reckoning -> new Cuts(stream, delivery)
                        .rebase(
                                cut -> {
                                    try (Snapshot target = reckoning.openTarget()) {
                                        reckoning.compareOnce(reckoning.ends(
                                                cut.cut().rows(),
                                                new Sieves.AtCut(
                                                        delivery.plan().source().routes(), cut.share()),
                                                target));
                                    }
                                    reckoning.repair(
                                            delivery.target(),
                                            delivery.position(),
                                            () -> streams.setRebasing(id, begun));
                                    reckoning.repaired();
                                    run.phases().begin("load");
                                    // Reading a table again is cheap, unless it must come from another node.
                                    return cut.cut().rows() instanceof DistantCut ? reckoning.settled() : Set.of();
                                },
                                reckoning.sourceTables(),
                                run.pace()));
    }

    /** Where the position is not one that the journal can go on from, or tables have gone, they all count as not loaded. */
    private void mendPosition() {
        TargetLink target = stream.links().to(id);
        Optional<Position> found = position();
        Set<TableName> loaded = found.map(Position::loaded).orElse(Set.of());
        if (!stream.turn().isDetached()
                && Continuity.holds(id, stream.state(), found)
                && target.describe(loaded).size() == loaded.size()) {
            return;
        }
        streams.setRebasing(id, true);
        SourcePlan source = stream.planner().source(id);
        if (!source.problems().isEmpty()) {
            throw RowcastException.setup(source.problems());
        }
        stream.source().subscribe(id, source);
        // First, since once the backlog has gone, a position that was left whole would look sound to the next attempt.
        Optional<Position> unloaded = found.map(old -> {
            Map<TableName, Position.Filled> tables = new HashMap<>(old.tables());
            tables.replaceAll((name, filled) -> filled.incomplete());
            return move(
                    old,
                    new Position(old.epoch(), old.revision(), old.batch(), tables, old.loadingSince(), old.offsets()));
        });
        stream.restart();
        unloaded.ifPresent(old -> {
            String epoch = stream.source().journal().source().orElseThrow().epoch();
            long batch = stream.routing().start(stream.subscription().cursor());
            move(
                    old,
                    new Position(epoch, old.revision() + 1, batch, old.tables(), OptionalLong.empty(), old.offsets()));
        });
    }

    private Position move(Position from, Position to) {
        try (LinkSession session = stream.links().to(id).openTarget()) {
            DatabaseTarget.move(id, session, from, to);
            session.commit();
            return to;
        }
    }
}
