package io.rowcast.node.stream;

import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Words;
import io.rowcast.database.LinkSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.NotYetThere;
import io.rowcast.node.plan.Planner;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.twoway.Survey;
import io.rowcast.store.RowErrors;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a stream ready: its tables captured, its target tables made, and its position stored. Each step can be repeated,
 * and their order keeps a kill between any two harmless.
 */
final class StreamSetup {
    private static final Logger LOG = LoggerFactory.getLogger(StreamSetup.class);
    private static final String UNKNOWN_ROUTES = "unknown";
    private static final Duration CREATION_PATIENCE = Duration.ofSeconds(15);
    private static final Duration CREATION_POLL = Duration.ofMillis(100);

    private final StreamContext stream;
    private final StreamId id;
    private final LinkSession session;

    /** A plan with nothing left to capture or create. */
    record Ready(StreamPlan plan, Position position, Inbox inbox) {}

    StreamSetup(StreamContext stream, LinkSession session) {
        this.stream = stream;
        this.id = stream.id();
        this.session = session;
    }

    /** Waits a while for a table that another stream is about to create. */
    static SourcePlan source(StreamContext stream) {
        long deadline = System.nanoTime() + CREATION_PATIENCE.toNanos();
        while (true) {
            try {
                return stream.planner().source(stream.id());
            } catch (NotYetThere absent) {
                if (System.nanoTime() > deadline) {
                    throw absent;
                }
                stream.checkGoesOn();
                LockSupport.parkNanos(CREATION_POLL.toNanos());
            }
        }
    }

    Ready prepare() {
        // First, since what became of a merge is read from the position's revision.
        stream.target().ifPresent(SourceRunner::settleMerge);
        if (session.position(id).filter(Position::isDetached).isPresent()) {
            session.rollback();
            session.removePosition(id);
            session.commit();
        }
        Planner.Planned planned = plan();
        planned.position().ifPresent(this::settleErrors);
        boolean forgot = forgetLeavers(planned);
        // A table may have appeared while the others were being captured.
        while (subscribe(stream, planned.plan().source()) || forgot) {
            planned = plan();
            forgot = forgetLeavers(planned);
        }
        planned = followSchema(planned);
        noteOneWay(planned);
        Inbox inbox = stream.routing()
                .inbox(
                        id,
                        planned.plan().source(),
                        stream.links().settings(id.target()).externalId());
        if (forgetReturners(planned, inbox)) {
            planned = replanned(planned);
        }
        Position position = planned.position().orElseGet(this::firstPosition);
        if (stream.planner().pipe(id).load() == PipeSettings.Load.NONE) {
            MaskCheck.requireCleared(
                    stream,
                    planned.plan(),
                    planned.position().map(Position::tables).orElse(Map.of()),
                    session,
                    MaskCheck.Rewrite.SOME);
        }
        Position next = withNewTables(planned.plan(), position);
        if (planned.plan().toCreate().isEmpty() && planned.position().equals(Optional.of(next))) {
            return ready(planned.plan(), next, inbox);
        }
        // Streams that share a table must not both create it.
        synchronized (stream.links().to(id)) {
            Set<TableName> created = stream.links()
                    .to(id)
                    .describe(
                            planned.plan().toCreate().stream().map(Table::name).toList())
                    .keySet();
            store(
                    planned.position(),
                    next,
                    created.isEmpty()
                            ? planned.plan().toCreate()
                            : replanned(planned).plan().toCreate());
        }
        return ready(replanned(planned).plan(), next, inbox);
    }

    /** A table that was two-way at the target may be so again. What this stream writes meanwhile is then no work of the application's. */
    private void noteOneWay(Planner.Planned planned) {
        if (!stream.state().hasVersions()) {
            return;
        }
        Map<TableName, Position.Filled> before =
                planned.position().map(Position::tables).orElse(Map.of());
        Survey.noteOneWay(stream.state().versions(), id.target(), table -> {
            Position.Filled now = planned.plan().filled().get(table);
            Position.Filled then = before.get(table);
            return now != null
                    && (then == null || !then.rules().equals(now.rules()))
                    && stream.links().twoWays().at(id.target(), table).isEmpty();
        });
    }

    /** Last, since the stream in the other direction may be waiting for its tables. */
    private Ready ready(StreamPlan plan, Position position, Inbox inbox) {
        noteFilling(stream, plan, position);
        return new Ready(plan, position, TwoWayInbox.over(inbox, stream, plan.source()));
    }

    /** What a later load must know of the target's tables, even once they have left the position. */
    static void noteFilling(StreamContext stream, StreamPlan plan, Position position) {
        new Contributions(stream, plan).note(position);
        new ClearColumns(stream, plan).note(position);
    }

    /** For the same source, since the steps so far were taken for that one. */
    private Planner.Planned replanned(Planner.Planned planned) {
        synchronized (stream.links().to(id)) {
            return stream.planner().plan(id, planned.plan().source(), session);
        }
    }

    /** Types come first and in a transaction of their own, since defaults and indexes that use them carry over only then. */
    private Planner.Planned followSchema(Planner.Planned planned) {
        admitSchema(stream, planned.plan().source());
        new Following(planned.plan()).requirePossible(id, stream.planner().pipe(id));
        return alter(alter(planned, StreamPlan::typeStatements), StreamPlan::alterStatements);
    }

    /** Stops at the changes of schema that the pipe does not follow, and takes note of the others. */
    static void admitSchema(StreamContext stream, SourcePlan source) {
        StreamId id = stream.id();
        if (!source.news().refusals().isEmpty()) {
            stream.source().requireUnbroken(id, source.capturedById().keySet());
            throw new RowcastException(
                    RowcastException.Kind.STOPPED, source.news().refusals(), null);
        }
        stream.state().schemas().know(id.pipe(), id.source(), source.news().known());
    }

    private Planner.Planned alter(Planner.Planned planned, Function<StreamPlan, List<String>> needed) {
        if (needed.apply(planned.plan()).isEmpty()) {
            return planned;
        }
        SourcePlan source = planned.plan().source();
        synchronized (stream.links().to(id)) {
            List<String> statements =
                    needed.apply(stream.planner().plan(id, source, session).plan());
            session.create(statements);
            session.commit();
            statements.forEach(statement -> LOG.info("{}: {}", id, statement));
            return planFor(source);
        }
    }

    /** A killed node's commit may still be on its way. Locking the position waits for it, and fails if it lands. */
    private void settleErrors(Position position) {
        RowErrors errors = stream.state().rowErrors(id);
        if (errors.isUnsettled()) {
            DatabaseTarget.move(id, session, position, position);
            session.rollback();
            errors.settle(position.revision());
        }
    }

    /** No other stream creates a table meanwhile. The source is asked first, so that it cannot hold those up. */
    private Planner.Planned plan() {
        SourcePlan source = source(stream);
        synchronized (stream.links().to(id)) {
            return planFor(source);
        }
    }

    private Planner.Planned planFor(SourcePlan source) {
        Planner.Planned planned = stream.planner().plan(id, source, session);
        if (stream.source().followsTarget()) {
            Adoption.requireUnmoved(stream, planned.position());
        }
        return planned;
    }

    /**
     * A table that leaves the stream stops counting as loaded before its changes stop being kept. One that must be loaded
     * again stays in the position, since what it holds bears on that load.
     */
    private boolean forgetLeavers(Planner.Planned planned) {
        if (planned.position().isEmpty()) {
            return false;
        }
        Position position = planned.position().get();
        Map<TableName, Position.Filled> tables = new HashMap<>(position.tables());
        tables.keySet().retainAll(planned.plan().filled().keySet());
        tables.replaceAll((name, filled) -> planned.plan().loaded().contains(name) ? filled : filled.incomplete());
        if (hasGap(planned.plan(), position)) {
            tables.replaceAll((name, filled) -> filled.routes().isEmpty()
                    ? filled
                    : new Position.Filled(UNKNOWN_ROUTES, filled.rules(), filled.identity(), filled.complete()));
        }
        boolean any = !tables.equals(position.tables());
        if (any) {
            store(planned.position(), position.with(tables, position.loadingSince()), List.of());
        }
        return any;
    }

    /** A stream that was paused while a table left the pipe and returned has seen neither, yet lacks its changes meanwhile. */
    private boolean forgetReturners(Planner.Planned planned, Inbox inbox) {
        if (planned.position().isEmpty() || stream.planner().pipe(id).load() == PipeSettings.Load.NONE) {
            return false;
        }
        Position position = planned.position().get();
        long cursor = Math.max(position.batch(), stream.subscription().cursor());
        Map<TableName, Position.Filled> tables = new HashMap<>(position.tables());
        for (StreamPlan.Leg leg : planned.plan().legs()) {
            if (leg.filling() == Traits.Filling.ACCUMULATED
                    && cursor < inbox.joined(leg.source().name())) {
                tables.computeIfPresent(leg.destination().name(), (name, filled) -> filled.incomplete());
            }
        }
        boolean any = !tables.equals(position.tables());
        if (any) {
            store(planned.position(), position.with(tables, position.loadingSince()), List.of());
        }
        return any;
    }

    /** Whether a table that routes may look at is about to be captured afresh. Rows may have moved unseen meanwhile. */
    private static boolean hasGap(StreamPlan plan, Position position) {
        return Stream.concat(
                        plan.source().routes().extraTables().stream(),
                        plan.legs().stream()
                                .filter(leg -> position.tables()
                                        .containsKey(leg.destination().name()))
                                .map(StreamPlan.Leg::source))
                .anyMatch(table -> !plan.source().captured().containsKey(table.name()));
    }

    /** False if the stream already reads just the plan's tables. */
    static boolean subscribe(StreamContext stream, SourcePlan plan) {
        StreamId id = stream.id();
        int subscribed = stream.state()
                .streams()
                .subscription(id)
                .map(each -> each.tables().size())
                .orElse(-1);
        boolean changed = !plan.toCapture().isEmpty() || plan.captured().size() != subscribed;
        if (changed) {
            stream.source().subscribe(id, plan);
        }
        return changed;
    }

    private Position firstPosition() {
        String epoch = stream.source().journal().source().orElseThrow().epoch();
        return new Position(
                epoch, 0, stream.routing().start(stream.subscription().cursor()), Map.of(), OptionalLong.empty());
    }

    private Position withNewTables(StreamPlan plan, Position position) {
        if (stream.planner().pipe(id).load() == PipeSettings.Load.NONE) {
            return plan.filled().equals(position.tables())
                    ? position
                    : position.with(plan.filled(), OptionalLong.empty());
        }
        if (!position.tables().isEmpty() && position.loadingSince().isEmpty()) {
            return position;
        }
        // The first load saves its work as it goes, so the position says beforehand what that work is made by.
        Map<TableName, Position.Filled> tables = new HashMap<>(position.tables());
        plan.filled().forEach((name, filled) -> tables.putIfAbsent(name, filled.incomplete()));
        long since =
                position.loadingSince().orElse(Math.max(stream.subscription().cursor(), position.batch()));
        return tables.equals(position.tables()) ? position : position.with(tables, OptionalLong.of(since));
    }

    private void store(Optional<Position> from, Position to, List<Table> toCreate) {
        List<String> statements =
                toCreate.isEmpty() ? List.of() : stream.links().to(id).createStatements(toCreate);
        DatabaseTarget.move(id, session, from.orElse(null), to);
        session.create(statements);
        session.commit();
        stream.state().streams().acknowledge(id, stream.subscription().cursor(), to.revision());
        if (!toCreate.isEmpty()) {
            LOG.info(
                    "{}: created {}",
                    id,
                    Words.tables(toCreate.stream().map(Table::name).toList()));
        }
    }
}
