package io.rowcast.node.stream;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.LinkSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.loader.Limits;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.ComingBatch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Carries one stream's batches from its inbox, through its transforms, to its target, and keeps the position that they
 * leave. {@link Cuts} has the work that needs a cut of the source.
 */
final class Delivery implements AutoCloseable {

    private final StreamContext stream;
    private final StreamSetup.Ready ready;
    private final StreamPlan plan;
    private final Set<Long> tableIds;
    private final BatchTarget target;
    private final ErrorGate gate;
    private final Exchange exchange;
    private final Conveyor conveyor;
    private Position position;
    private List<TableName> listed = List.of();

    /** The last batch that is applied, or holds nothing for this stream. */
    private long cursor;

    private long acknowledged;
    private long nextRetryNanos = System.nanoTime();

    /** Up to this batch they go one at a time, so that a refused row holds back no batch before its own. */
    private long cautiousUpTo;

    /** The last batch that could not be applied before its seal. */
    private long missed;

    private Delivery(StreamContext stream, StreamSetup.Ready ready, LinkSession session, BatchTarget target) {
        this.stream = stream;
        this.ready = ready;
        this.plan = ready.plan();
        this.tableIds = plan.source().byId().keySet();
        this.target = target;
        this.gate = new ErrorGate(stream, plan);
        this.exchange = new Exchange(stream, plan, session, gate, target);
        this.conveyor = conveyor(plan.legs());
        this.position = ready.position();
        this.acknowledged = stream.subscription().cursor();
        this.cursor = Math.max(position.batch(), acknowledged);
    }

    static Delivery open(StreamContext stream) {
        LinkSession session = stream.links().to(stream.id()).openTarget();
        try {
            StreamSetup.Ready ready = new StreamSetup(stream, session).prepare();
            new Publishing(stream).enrol(ready.plan());
            // Lookups and two-way tables read the target through the loader's session.
            Limits limits = stream.limits()
                    .withOverlap(ready.plan().legs().stream()
                            .noneMatch(leg -> leg.transform().runsQueries() || stream.isTwoWay(leg.source())));
            return new Delivery(
                    stream,
                    ready,
                    session,
                    DatabaseTarget.on(stream.id(), session, ready.plan().destinations(), limits));
        } catch (RuntimeException failure) {
            session.close();
            throw failure;
        }
    }

    /** For those of these legs that go one way. */
    private Conveyor conveyor(List<StreamPlan.Leg> legs) {
        return new Conveyor(
                plan,
                legs.stream().filter(leg -> !exchange.merges(leg.destination())).toList(),
                gate,
                target,
                stream::checkGoesOn);
    }

    StreamPlan plan() {
        return plan;
    }

    Inbox inbox() {
        return ready.inbox();
    }

    BatchTarget target() {
        return target;
    }

    Position position() {
        return position;
    }

    /** See {@link ErrorGate#setPatient}. */
    void setPatient(boolean patient) {
        gate.setPatient(patient);
    }

    long cursor() {
        return cursor;
    }

    boolean needsLoad() {
        return loadNeed().isDue();
    }

    LoadNeed loadNeed() {
        return new LoadNeed(plan, stream.planner().pipe(stream.id()), ready.inbox(), position, cursor);
    }

    /** Whether a source table has grown, so that the stream must be planned afresh. */
    boolean isSuperseded() {
        return stream.source().hasGrownSince(plan.source());
    }

    boolean hasNewTables() {
        List<TableName> before = listed;
        listed = stream.source().tableNames();
        return !listed.equals(before) && stream.planner().hasNewTables(stream.id(), plan.source(), listed);
    }

    /** Until this is stored, a restart alters and compares again, which is harmless. */
    void noteGrowthFollowed() {
        if (!plan.source().news().grown().isEmpty()) {
            stream.state().schemas().followed(stream.id(), plan.source().byId());
        }
    }

    /** Brings these tables to the cut in place of their backlog, and moves the position there. */
    void load(Inbox.Snapshot snapshot, List<Destination> destinations) {
        long since = position.loadingSince().orElse(cursor);
        moved(new StreamLoad(stream, ready, gate, exchange, target, position, since, destinations).run(snapshot));
    }

    void catchUp(List<StreamPlan.Leg> legs, long batch) {
        Conveyor some = conveyor(legs);
        while (cursor < batch) {
            apply(legs, some, batch);
        }
    }

    /** Applies the next part of the backlog, if there is one; and fails once it has reached a break. */
    boolean advance() {
        // Read before the breaks and definitions, which the journal publishes first.
        long head = stream.source().journal().head();
        if (isSuperseded()) {
            return false;
        }
        Optional<CapturedTable> broken = stream.source().firstBroken(tableIds);
        long limit = SourceRunner.lastSound(head, broken);
        if (cursor < limit) {
            for (long before = cursor; cursor == before; ) {
                apply(plan.legs(), conveyor, limit);
            }
            return true;
        }
        if (broken.isPresent()) {
            throw Continuity.brokenTable(stream.id(), broken.get());
        }
        if (gate.mayHaveRoom() && System.nanoTime() - nextRetryNanos >= 0) {
            retry();
        }
        Optional<ComingBatch> coming = ready.inbox().comingAfter(cursor).filter(this::mayFollow);
        coming.ifPresent(this::follow);
        return coming.isPresent();
    }

    /** A break or a growth may have been sealed since the caller looked, by a drain that took no number. */
    private boolean mayFollow(ComingBatch batch) {
        return target.undoesUnseen()
                && !plan.isUnordered()
                && plan.legs().stream().noneMatch(leg -> exchange.merges(leg.destination()))
                && batch.number() > missed
                && batch.concerns(conveyor.tables().keySet())
                && !isSuperseded()
                && stream.source().firstBroken(tableIds).isEmpty();
    }

    /**
     * Applies a large batch while the source is still being drained, and commits once it is sealed. Until then its order
     * and its tables are unproven, so no failure counts: the sealed batch is applied afresh.
     */
    private void follow(ComingBatch batch) {
        long[] count = {0};
        Conveyor.Changes coming = changes -> {
            count[0] = 0;
            batch.read(conveyor.tables(), changes.andThen(change -> count[0]++));
            gate.setTentative(false);
        };
        gate.setTentative(true);
        try {
            transact(positionAt(batch.number()), writes -> conveyor.carry(coming, writes));
            stream.tally().applied(count[0]);
        } catch (RuntimeException failure) {
            if (!gate.isTentative()) {
                throw failure;
            }
            missed = batch.number();
            target.undo();
        } finally {
            gate.setTentative(false);
        }
    }

    /** The conveyor serves those of the legs that go one way. */
    private void apply(List<StreamPlan.Leg> legs, Conveyor some, long limit) {
        Set<Long> tables = exchange.tablesWith(legs, some.tables().keySet());
        Inbox.Range range = next(limit, tables);
        if (range.empty()) {
            cursor = range.last();
            return;
        }
        try {
            Position to = positionAt(range.last());
            long[] count = {0};
            Exchange.Arrivals arrivals = (wanted, changes) ->
                    ready.inbox().read(cursor, range.last(), wanted, changes.andThen(change -> count[0]++));
            transact(to, writes -> {
                count[0] = 0;
                exchange.merge(legs, arrivals, Exchange.Errand.USUAL, to, writes, () -> {
                    if (!some.tables().isEmpty()) {
                        some.carry(changes -> arrivals.sendTo(some.tables(), changes), writes);
                    }
                });
            });
            stream.tally().applied(count[0]);
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.STOPPED || range.single()) {
                throw failure;
            }
            cautiousUpTo = range.last();
        }
    }

    /** Events go in together, as a row may wait for any later one. So none of them is ever held to be the cause alone. */
    private Inbox.Range next(long limit, Set<Long> tables) {
        if (!plan.isUnordered()) {
            return ready.inbox().next(cursor, limit, cursor < cautiousUpTo, tables);
        }
        Inbox.Range all = new Inbox.Range(cursor, true, true);
        while (all.last() < limit) {
            Inbox.Range more = ready.inbox().next(all.last(), limit, false, tables);
            all = new Inbox.Range(more.last(), all.empty() && more.empty(), true);
        }
        return all;
    }

    /** Merges these two-way tables' rows from a cut that the target is at, and gives the number of rows that this wrote. */
    long merge(Inbox.Snapshot snapshot, List<StreamPlan.Leg> legs) {
        Position to = positionAt(cursor);
        transact(
                to,
                writes -> exchange.merge(
                        legs,
                        Exchange.Arrivals.of(snapshot, table -> {}),
                        Exchange.Errand.RESYNC,
                        to,
                        writes,
                        () -> {}));
        return exchange.writes();
    }

    /** Sends what some batches would write, and then what the parked changes would. Nothing is written. */
    void rehearse(long after, long last, Consumer<Write> written, Consumer<Write> parked) {
        if (last > after) {
            conveyor.carryUnscreened(changes -> ready.inbox().read(after, last, conveyor.tables(), changes), written);
        }
        conveyor.carryUnscreened(changes -> gate.sendSetAside(plan.legs(), changes), parked);
    }

    /** Tries again the parked changes that a person has asked for before this barrier. */
    void answerRequests(long barrier) {
        if (gate.hasRequests(barrier)) {
            retry();
            gate.answered(barrier);
        } else if (gate.mayHaveRoom()) {
            retry();
        }
    }

    /** Unasked, this takes no more than a fifth of the stream's time. */
    private void retry() {
        long started = System.nanoTime();
        transact(positionAt(cursor), writes -> gate.retry(target, writes));
        nextRetryNanos = started + 5 * (System.nanoTime() - started);
    }

    private Position positionAt(long batch) {
        return position.at(batch).withOffsets(stream.source().offsets().at(batch));
    }

    /** Makes another worker's load or repair fail at its next step. Those leave the revision as it is until they end. */
    void fence() {
        Position to = position.at(position.batch());
        target.apply(none -> {}, BatchTarget.Refusals.STOP, position, to);
        position = to;
        stream.state().streams().acknowledge(stream.id(), acknowledged, to.revision());
    }

    /** Stores the offsets of messages that held nothing for the stream, since Kafka will not keep those for ever. */
    void storeOffsets() {
        Position to = positionAt(cursor);
        if (!to.offsets().equals(position.offsets())) {
            transact(to, none -> {});
        }
    }

    private void transact(Position to, BatchTarget.Writes writes) {
        BatchTarget.Writes gated = receiver -> {
            gate.begin(to);
            writes.sendTo(receiver);
            gate.end();
        };
        exchange.transact(refusals -> gate.transact(() -> target.apply(gated, refusals, position, to)));
        moved(to);
    }

    private void moved(Position to) {
        position = to;
        cursor = to.batch();
        stream.source().offsets().forgetBefore(cursor);
        stream.state().streams().acknowledge(stream.id(), cursor, position.revision());
        acknowledged = cursor;
    }

    /**
     * Whether the target still has the position that this stream gave it. Batches that held nothing for the stream are
     * given up only now, which spares a pipe with many targets a write for each target and batch.
     */
    boolean checkIn() {
        if (cursor > acknowledged) {
            stream.state().streams().acknowledge(stream.id(), cursor, position.revision());
            acknowledged = cursor;
        }
        return target.position().equals(Optional.of(position));
    }

    boolean hasReachedBreak() {
        return stream.source()
                .firstBroken(tableIds)
                .flatMap(CapturedTable::broken)
                .filter(broken -> cursor >= broken.after())
                .isPresent();
    }

    @Override
    public void close() {
        try (target) {
            gate.close();
        }
    }
}
