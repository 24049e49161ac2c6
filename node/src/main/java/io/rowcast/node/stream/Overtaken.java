package io.rowcast.node.stream;

import io.rowcast.core.Change;
import io.rowcast.core.Position;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RelayingTarget;
import io.rowcast.node.plan.StreamPlan;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a load still needs of the batches that its cut has overtaken: their history, and the rows that they removed.
 *
 * @param from the position before the load
 * @param since the last batch that the target's rows may reflect
 */
record Overtaken(
        StreamContext stream,
        StreamPlan plan,
        Inbox inbox,
        ErrorGate gate,
        BatchTarget target,
        Position from,
        long since,
        Inbox.Snapshot snapshot) {
    /** A cut does not show everything to a table that keeps history, holds only parts of rows, or is passed on to others that may. */
    void replay(List<StreamPlan.Leg> loaded, Consumer<Write> receiver) {
        Predicate<StreamPlan.Leg> isRerouted = rerouted();
        boolean everyChange =
                target.showsEveryChange() && !stream.state().streams().isRebasing(stream.id());
        Conveyor history = conveyor(loaded.stream()
                .filter(leg -> leg.filling() != Traits.Filling.COMPARED
                        || target instanceof RelayingTarget
                        || leg.transform().mapping().into().keepsDeletedRows()
                        || (everyChange
                                && !isRerouted.test(leg)
                                && plan.loaded().contains(leg.destination().name())))
                .toList());
        if (!history.tables().isEmpty()) {
            history.carry(changes -> inbox.read(since, snapshot.cut().batch(), history.tables(), changes), receiver);
        }
        loaded.stream()
                .filter(leg -> leg.filling() == Traits.Filling.MERGED && isRerouted.test(leg))
                .forEach(leg -> outsiders(leg, receiver));
    }

    /**
     * The writes that account for rows which are on the target and not in the cut. After a change of routes, any row of
     * the source may have been sent, so all its changes count, and so do the rows that are now outside the share.
     * And where a table with no key has gained a column, each row of the cut takes the place of its former self.
     */
    void sendRemovals(List<StreamPlan.Leg> legs, Consumer<Write> writes) {
        Following following = new Following(plan);
        Consumer<Write> receiver = following.byFormerColumns(writes);
        long last = snapshot.cut().batch();
        List<StreamPlan.Leg> begun = legs.stream()
                .filter(leg -> from.tables().containsKey(leg.destination().name()))
                .toList();
        conveyor(begun).carryRemovals(changes -> gate.sendSetAside(begun, changes), receiver);
        Predicate<StreamPlan.Leg> isRerouted = rerouted();
        Conveyor routed = conveyor(begun.stream().filter(isRerouted.negate()).toList());
        if (!routed.tables().isEmpty()) {
            routed.carryRemovals(changes -> inbox.read(since, last, routed.tables(), changes), receiver);
        }
        begun.stream().filter(following::hasNewIdentity).forEach(leg -> asDeletes(leg, true, receiver));
        List<StreamPlan.Leg> rerouted = begun.stream().filter(isRerouted).toList();
        if (!rerouted.isEmpty()) {
            Conveyor whole = conveyor(rerouted);
            whole.carryRemovals(
                    changes -> stream.source().journal().read(since, last, whole.tables(), changes), receiver);
            rerouted.forEach(leg -> outsiders(leg, receiver));
        }
    }

    private void outsiders(StreamPlan.Leg leg, Consumer<Write> receiver) {
        asDeletes(leg, false, receiver);
    }

    private void asDeletes(StreamPlan.Leg leg, boolean inside, Consumer<Write> receiver) {
        conveyor(List.of(leg))
                .carryRemovals(
                        changes -> snapshot.scan(
                                leg.source(),
                                inside,
                                stream::checkGoesOn,
                                row -> changes.accept(new Change.Delete(leg.source(), row))),
                        receiver);
    }

    private Predicate<StreamPlan.Leg> rerouted() {
        Set<TableName> tables = LoadNeed.rerouted(plan, inbox, from, since);
        return leg -> tables.contains(leg.destination().name());
    }

    private Conveyor conveyor(List<StreamPlan.Leg> legs) {
        return new Conveyor(plan, legs, gate, target, stream::checkGoesOn);
    }
}
