package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Words;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RelayingTarget;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.reconcile.InitialLoad;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings some of a stream's tables to a cut, in place of their backlog.
 *
 * <p>That is the first load; the load of tables that join a running stream; and, when rules or routes have changed, the
 * comparison of all its tables. Only the first saves its work as it goes: the others are one transaction, so that readers
 * never see tables from different times.
 */
final class StreamLoad {
    private static final Logger LOG = LoggerFactory.getLogger(StreamLoad.class);
    private static final int PROGRESS_ROWS = 1000;

    private final StreamContext stream;
    private final StreamPlan plan;
    private final Inbox inbox;
    private final LoadGuard guard;
    private final ErrorGate gate;
    private final Exchange exchange;
    private final BatchTarget target;
    private final Position from;
    private final long since;

    /** Those that go one way. */
    private final List<Destination> destinations;

    private final List<StreamPlan.Leg> twoWay;

    /** The audit tables that keep what they have, in place of a second copy of the source. */
    private final Set<Destination> continued = new HashSet<>();

    /** The tables whose rows a replaced node has just taken back, with the positions that it got. */
    private final Map<Destination, Set<Integer>> restored;

    private final Set<Destination> copiedInPass = new HashSet<>();
    private long unreportedRows;
    private Map<Destination, Long> onlyOnTarget = Map.of();

    /** {@code since} is the last batch that the destinations' rows may reflect. */
    StreamLoad(
            StreamContext stream,
            StreamSetup.Ready ready,
            ErrorGate gate,
            Exchange exchange,
            BatchTarget target,
            Position from,
            long since,
            List<Destination> destinations) {
        this.stream = stream;
        this.plan = ready.plan();
        this.inbox = ready.inbox();
        this.guard = new LoadGuard(stream, plan, from);
        this.gate = gate;
        this.exchange = exchange;
        this.target = target;
        this.from = from;
        this.since = since;
        this.restored = new Restoring(stream).overwritable(plan);
        continued.addAll(restored.keySet());
        this.destinations =
                destinations.stream().filter(each -> !exchange.merges(each)).toList();
        this.twoWay = plan.legs().stream()
                .filter(leg -> destinations.contains(leg.destination()) && exchange.merges(leg.destination()))
                .toList();
    }

    /** Gives the position after the load. */
    Position run(Inbox.Snapshot snapshot) {
        Position to = new Position(
                from.epoch(),
                from.revision() + 1,
                snapshot.cut().batch(),
                plan.filled(),
                OptionalLong.empty(),
                stream.source().offsets().at(snapshot.cut().batch()));
        boolean complete = false;
        try {
            if (twoWay.isEmpty()) {
                gate.transact(() -> attempt(snapshot, to, gate));
            } else {
                exchange.transact(refusals -> gate.transact(() -> attempt(snapshot, to, refusals)));
            }
            complete = true;
        } finally {
            stream.tally().end(stream.id(), complete);
        }
        StreamSetup.noteFilling(stream, plan, to);
        onlyOnTarget.forEach((table, rows) -> LOG.warn(
                "{}: table {} keeps {} that the source does not send", stream.id(), table, Words.count(rows, "row")));
        return to;
    }

    private boolean attempt(Inbox.Snapshot snapshot, Position to, BatchTarget.Refusals refusals) {
        try (BatchTarget.Load load = target.load(destinations, from, refusals)) {
            destinations.forEach(destination -> examine(destination, load));
            return attempt(snapshot, to, load);
        }
    }

    private void examine(Destination destination, BatchTarget.Load load) {
        if (guard.admit(destination, restored.containsKey(destination), load) == LoadGuard.Start.GOES_ON
                && continued.add(destination)) {
            LOG.warn(
                    "{}: table {} goes on from here, and lacks what its source tables did while they were not captured",
                    stream.id(),
                    destination);
        }
    }

    private boolean attempt(Inbox.Snapshot snapshot, Position to, BatchTarget.Load load) {
        List<StreamPlan.Leg> copied = legs(this::isCopied);
        stream.tally()
                .begin(
                        stream.id(),
                        Stream.concat(copied.stream(), twoWay.stream())
                                .mapToLong(leg -> snapshot.cut().rows().estimateRows(leg.source()))
                                .sum());
        boolean saving = from.loadingSince().isPresent()
                && twoWay.isEmpty()
                && destinations.stream().allMatch(each -> each.traits().filling() == Traits.Filling.COMPARED);
        gate.begin(to);
        boolean again = from.loadingSince().isEmpty()
                && twoWay.stream()
                        .anyMatch(leg ->
                                from.tables().containsKey(leg.destination().name()));
        exchange.merge(
                twoWay,
                Exchange.Arrivals.of(snapshot, this::count),
                again ? Exchange.Errand.RELOAD : Exchange.Errand.USUAL,
                to,
                load::write,
                () -> copyAll(snapshot, load, saving));
        if (!twoWay.isEmpty()) {
            report(twoWay.get(0).destination().name());
        }
        gate.end();
        return load.finish(to);
    }

    private void copyAll(Inbox.Snapshot snapshot, BatchTarget.Load load, boolean saving) {
        try (MaskCheck masks = new MaskCheck(stream, plan, target)) {
            copyAll(snapshot, load, saving, masks::watching);
            masks.requireNoRawValue(load);
        }
    }

    private void copyAll(
            Inbox.Snapshot snapshot, BatchTarget.Load load, boolean saving, UnaryOperator<Consumer<Write>> watched) {
        Overtaken overtaken = new Overtaken(stream, plan, inbox, gate, target, from, since, snapshot);
        overtaken.replay(legs(this::hasBacklog), watched.apply(load::write));
        if (target instanceof RelayingTarget relay) {
            relay.beginRows();
        }
        copiedInPass.clear();
        onlyOnTarget = new InitialLoad(
                        stream.limits().scratch(),
                        restored,
                        plan.legs().stream().map(StreamPlan.Leg::transform).toList())
                .copyTo(
                        load,
                        destination -> isCopied(destination)
                                ? writes -> copy(snapshot, destination, watched.apply(writes))
                                : null,
                        writes -> overtaken.sendRemovals(compared(), writes),
                        saving);
        onlyOnTarget.forEach((destination, rows) ->
                guard.requireAccounted(destination, rows, snapshot.cut().batch()));
    }

    private List<StreamPlan.Leg> compared() {
        return legs(each -> each.traits().filling() == Traits.Filling.COMPARED);
    }

    /** A table that appends or adds up takes each row once, so it is copied only the first time. */
    private boolean isCopied(Destination destination) {
        return destination.traits().filling() != Traits.Filling.ACCUMULATED
                || !(plan.loaded().contains(destination.name()) || continued.contains(destination));
    }

    /** Whether the destination's rows reflect some batch, which the later ones go on from. */
    private boolean hasBacklog(Destination destination) {
        return destination.traits().filling() == Traits.Filling.ACCUMULATED
                ? !isCopied(destination)
                : plan.loaded().contains(destination.name()) || LoadNeed.isInterrupted(from, destination.name());
    }

    private void copy(Inbox.Snapshot snapshot, Destination destination, Consumer<Write> receiver) {
        if (copiedInPass.isEmpty() || copiedInPass.contains(destination)) {
            copiedInPass.clear();
            gate.beginPass(compared());
        }
        copiedInPass.add(destination);
        for (StreamPlan.Leg leg : requireNonNull(plan.loadOrder().get(destination))) {
            Runnable count = () -> count(destination.name());
            new Conveyor(plan, List.of(leg), gate, target, stream::checkGoesOn)
                    .carry(
                            changes -> snapshot.scan(
                                    leg.source(),
                                    true,
                                    count,
                                    row -> changes.accept(new Change.Insert(leg.source(), row))),
                            receiver);
            report(destination.name());
        }
    }

    private void count(TableName table) {
        if (++unreportedRows == PROGRESS_ROWS) {
            report(table);
        }
    }

    private void report(TableName table) {
        stream.checkGoesOn();
        stream.tally().advance(stream.id(), table, unreportedRows);
        unreportedRows = 0;
    }

    private List<StreamPlan.Leg> legs(Predicate<Destination> wanted) {
        Set<Destination> chosen = destinations.stream().filter(wanted).collect(toSet());
        return plan.legs().stream()
                .filter(leg -> chosen.contains(leg.destination()))
                .toList();
    }
}
