package io.rowcast.node;

import io.rowcast.core.Position;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.settings.PipeSettings;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a stream ready: its tables captured, its target tables made, and its position stored. Each step can be repeated,
 * and their order keeps a kill between any two harmless.
 */
final class StreamSetup {
    private static final Logger LOG = LoggerFactory.getLogger(StreamSetup.class);

    private final StreamContext stream;
    private final StreamId id;
    private final TargetSession session;

    StreamSetup(StreamContext stream, TargetSession session) {
        this.stream = stream;
        this.id = stream.id();
        this.session = session;
    }

    /** Gives a plan with nothing left to capture or create, and a position. */
    Planner.Planned prepare() {
        Planner.Planned planned = stream.planner().plan(id, session);
        StreamPlan plan = planned.plan();
        Optional<Position> stored = planned.position();
        // A table that leaves the stream stops counting as loaded before its changes stop being kept.
        Optional<Position> position =
                stored.map(old -> new Position(old.epoch(), old.batch(), plan.loaded(), old.loadingSince()));
        if (!position.equals(stored)) {
            store(stored, position.orElseThrow(), List.of());
        }
        int subscribed = stream.streams()
                .subscription(id)
                .map(each -> each.tables().size())
                .orElse(0);
        boolean tablesChanged = !plan.toCapture().isEmpty() || plan.captured().size() != subscribed;
        if (tablesChanged) {
            stream.source().subscribe(id, plan);
        }
        Position next = next(plan, position);
        if (position.equals(Optional.of(next)) && plan.toCreate().isEmpty()) {
            return tablesChanged ? stream.planner().plan(id, session) : new Planner.Planned(plan, position);
        }
        store(position, next, plan.toCreate());
        return stream.planner().plan(id, session);
    }

    private Position next(StreamPlan plan, Optional<Position> position) {
        long cursor = stream.streams().subscription(id).orElseThrow().cursor();
        Position at = position.orElseGet(() -> new Position(
                stream.source().journal().source().orElseThrow().epoch(), cursor, Set.of(), OptionalLong.empty()));
        if (stream.planner().pipe(id).load() == PipeSettings.Load.NONE) {
            return new Position(at.epoch(), at.batch(), plan.targetNames(), OptionalLong.empty());
        }
        return at.loaded().isEmpty() && at.loadingSince().isEmpty()
                ? new Position(at.epoch(), at.batch(), Set.of(), OptionalLong.of(Math.max(cursor, at.batch())))
                : at;
    }

    private void store(Optional<Position> from, Position to, List<Table> toCreate) {
        List<String> statements = toCreate.isEmpty()
                ? List.of()
                : stream.links().database(id.target()).createStatements(toCreate);
        DatabaseTarget.move(id, session, from.orElse(null), to);
        session.create(statements);
        session.commit();
        stream.streams()
                .acknowledge(id, stream.streams().subscription(id).orElseThrow().cursor(), to.batch());
        if (!toCreate.isEmpty()) {
            LOG.info(
                    "{}: created {}",
                    id,
                    Words.tables(toCreate.stream().map(Table::name).toList()));
        }
    }
}
