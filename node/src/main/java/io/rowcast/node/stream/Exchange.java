package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.capture.ForeignCapture;
import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Images;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.TableOrder;
import io.rowcast.core.Words;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.LinkSession;
import io.rowcast.database.TargetSession;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.Stamped;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.twoway.Inflow;
import io.rowcast.node.twoway.KeySpelling;
import io.rowcast.node.twoway.Version;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has a stream's transactions merge its two-way tables, where they would write any other. */
final class Exchange {
    private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

    private final StreamContext stream;
    private final StreamPlan plan;
    private final LinkSession session;
    private final ErrorGate gate;
    private final BatchTarget target;

    /** Parents first. */
    private final List<StreamPlan.Leg> legs;

    private Map<StreamPlan.Leg, Inflow> inflows = Map.of();

    /** The insert that was last refused, and the version that the target then knew for its key. */
    private List<Object> suspect = List.of();

    private long conflicts;
    private long writes;

    /** Sends rows of these stamped tables, which are given by their ids in the journal, as inserts. */
    @FunctionalInterface
    interface Arrivals {
        void sendTo(Map<Long, Table> tables, Consumer<Change> receiver);

        static Arrivals of(Inbox.Snapshot snapshot, Consumer<TableName> eachRow) {
            return (tables, receiver) -> tables.values()
                    .forEach(table -> snapshot.scan(
                            table,
                            true,
                            () -> eachRow.accept(table.name()),
                            row -> receiver.accept(new Change.Insert(table, row))));
        }
    }

    /** What a transaction brings. */
    enum Errand {
        /** Changes, or a first cut. */
        USUAL,
        /** A later cut. The source is offered the rows that it lacks. */
        RELOAD,
        /** The same, and where one version has other values at each end, the source's count. */
        RESYNC
    }

    /** An insert was refused, perhaps because the application has made that row since it was looked for. */
    private static final class Collision extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Exchange(StreamContext stream, StreamPlan plan, LinkSession session, ErrorGate gate, BatchTarget target) {
        this.stream = stream;
        this.plan = plan;
        this.session = session;
        this.gate = gate;
        this.target = target;
        List<StreamPlan.Leg> twoWay = plan.legs().stream()
                .filter(leg -> stream.isTwoWay(leg.source()))
                .toList();
        List<TableName> order = TableOrder.of(
                        twoWay.stream().map(leg -> leg.destination().table()).toList())
                .parentsFirst();
        this.legs = twoWay.stream()
                .sorted(Comparator.comparingInt(
                        leg -> order.indexOf(leg.destination().name())))
                .toList();
    }

    boolean merges(Destination destination) {
        return legs.stream().anyMatch(leg -> leg.destination().equals(destination));
    }

    /** These ids in the journal, and those of the two-way tables among some legs. */
    Set<Long> tablesWith(List<StreamPlan.Leg> chosen, Set<Long> oneWay) {
        return legs.isEmpty()
                ? oneWay
                : chosen.stream().map(leg -> plan.source().idOf(leg.source())).collect(toSet());
    }

    /** The rows that the last transaction wrote. */
    long writes() {
        return writes;
    }

    /** Runs a transaction that may {@link #merge}, once the target has versioned all that its application has done. */
    void transact(Consumer<BatchTarget.Refusals> transaction) {
        if (legs.isEmpty()) {
            transaction.accept(gate);
            return;
        }
        SourceRunner capture = stream.target().orElseThrow();
        suspect = List.of();
        conflicts = 0;
        capture.inTurn(() -> {
            for (boolean done = false; !done; ) {
                catchUp(capture);
                capture.replica().dropPending();
                try {
                    transaction.accept(this::refused);
                    done = true;
                } catch (Collision collision) {
                    LOG.debug("{}: an insert was refused, so its row is looked for again", stream.id());
                } finally {
                    // Else the next drain would wait for this session's locks.
                    session.rollback();
                }
            }
            capture.replica().confirm();
        });
        if (conflicts > 0) {
            LOG.warn(
                    "{}: did not keep {}; see `rowcast conflicts list`", stream.id(), Words.count(conflicts, "change"));
        }
    }

    private void catchUp(SourceRunner capture) {
        List<TableName> tables =
                legs.stream().map(leg -> leg.destination().name()).toList();
        try {
            capture.readyForMerge(tables);
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.BROKEN && !(failure instanceof ForeignCapture)) {
                throw failure;
            }
            StreamId back = stream.links()
                    .twoWays()
                    .at(stream.id().target(), tables.get(0))
                    .orElseThrow()
                    .outOf(stream.id().target())
                    .id();
            throw RowcastException.stopped(
                    "two-way tables cannot be merged, since "
                            + failure.problems().get(0).what(),
                    "first bring back the stream in the other direction, with " + Continuity.resync(back));
        }
    }

    /**
     * Merges the two-way tables among these, around the writes to the others. Call it inside the transaction.
     *
     * @param to the position that the transaction leaves
     */
    void merge(
            List<StreamPlan.Leg> chosen,
            Arrivals arrivals,
            Errand errand,
            Position to,
            Consumer<Write> receiver,
            Runnable others) {
        if (legs.isEmpty()) {
            others.run();
            return;
        }
        inflows = new LinkedHashMap<>();
        try {
            for (StreamPlan.Leg leg : legs) {
                if (chosen.contains(leg)) {
                    inflows.put(
                            leg,
                            new Inflow(
                                    stream.target().orElseThrow().replica(),
                                    stream.id(),
                                    leg.destination(),
                                    (TargetSession) session,
                                    errand == Errand.RESYNC));
                }
            }
            if (inflows.isEmpty()) {
                others.run();
            } else {
                decide(arrivals);
                if (errand != Errand.USUAL) {
                    inflows.values().forEach(Inflow::offerOthers);
                }
                write(receiver, others);
                target.settle();
                inflows.values().forEach(Inflow::readBack);
                Inflow.intend(List.copyOf(inflows.values()), to.revision());
            }
            conflicts = inflows.values().stream().mapToLong(Inflow::conflicts).sum();
            writes = inflows.values().stream().mapToLong(Inflow::writes).sum();
        } finally {
            inflows.values().forEach(Inflow::close);
        }
    }

    private void decide(Arrivals arrivals) {
        stream.target().orElseThrow().replica().dropPending();
        Map<Long, Table> tables = new HashMap<>();
        Map<TableName, Consumer<Row>> takers = new HashMap<>();
        inflows.forEach((leg, inflow) -> {
            tables.put(plan.source().idOf(leg.source()), Stamped.of(leg.source()));
            KeySpelling spelling = new KeySpelling(leg.source(), leg.destination());
            takers.put(leg.source().name(), row -> take(leg, inflow, spelling, row));
        });
        arrivals.sendTo(tables, change -> {
            stream.checkGoesOn();
            Images.all(change).forEach(requireNonNull(takers.get(change.table().name())));
        });
        inflows.values().forEach(Inflow::decideRest);
    }

    /** The leg's transform gives the row the target's types. */
    private void take(StreamPlan.Leg leg, Inflow inflow, KeySpelling spelling, Row stamped) {
        Version version = Version.parse(Stamped.version(stamped));
        Row row = Stamped.values(stamped);
        gate.pass(
                leg,
                version.isLive() ? new Change.Insert(leg.source(), row) : new Change.Delete(leg.source(), row),
                write -> {
                    if (spelling.admits(row, write.rows().get(0), version.isLive())) {
                        inflow.add(version, write.rows().get(0));
                    }
                });
    }

    /** As far as one order can, it puts parents before their children and deletes them afterwards. */
    private void write(Consumer<Write> receiver, Runnable others) {
        List<Inflow> ordered = new ArrayList<>(inflows.values());
        int early = (int)
                inflows.keySet().stream().takeWhile(leg -> !refersToOneWay(leg)).count();
        ordered.subList(0, early).forEach(inflow -> inflow.write(false, receiver));
        others.run();
        ordered.subList(early, ordered.size()).forEach(inflow -> inflow.write(false, receiver));
        Collections.reverse(ordered);
        ordered.forEach(inflow -> inflow.write(true, receiver));
    }

    private boolean refersToOneWay(StreamPlan.Leg leg) {
        return leg.destination().table().foreignKeys().stream()
                .anyMatch(key -> plan.destinations().stream()
                        .anyMatch(parent -> parent.name().equals(key.parent()) && !merges(parent)));
    }

    private void refused(Write write, Problem problem) {
        inflows.forEach((leg, inflow) -> {
            if (write instanceof Write.Insert insert && leg.destination().equals(insert.destination())) {
                List<Object> former = suspect;
                suspect = List.of(insert, inflow.versionOf(insert.after()));
                if (!suspect.equals(former)) {
                    throw new Collision();
                }
            }
        });
        gate.refused(write, problem);
    }
}
