package io.rowcast.reconcile;

import io.rowcast.core.Position;
import io.rowcast.core.TableName;
import io.rowcast.core.TableOrder;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.TargetLink;
import io.rowcast.store.RowFile;
import io.rowcast.store.scratch.Scratch;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Writes what a comparison found to differ, in one transaction, with the values of the compared cut. An extra row is
 * deleted only once the rows that depend on it have their new parents, so that the target's cascades take none of those.
 */
public final class Repair implements AutoCloseable {

    private static final String NEEDED = "deleting it would cascade to a row that was not repaired";

    private final List<TableRun> runs;
    private final Bystanders bystanders;
    private final Remedies remedies;
    private final TargetLink link;
    private final Scratch scratch;

    /**
     * Asks the target what its cascades would reach, so the stream must be held from now on.
     *
     * @param runs those of one table in the order to load them in
     * @param overtaken the rows that the stream has written since the cut, which are left to it, as are the {@code parked}
     */
    public Repair(
            List<TableRun> runs,
            Allowance allowance,
            Touched overtaken,
            Touched parked,
            TargetLink target,
            Scratch scratch) {
        List<TableName> order = TableOrder.of(runs.stream()
                        .map(run -> run.pairing().destination().table())
                        .distinct()
                        .toList())
                .parentsFirst();
        // A subordinate part is written only into a row that is there.
        this.runs = runs.stream()
                .sorted(Comparator.<TableRun>comparingInt(
                                run -> order.indexOf(run.pairing().destination().name()))
                        .thenComparing(run -> run.pairing().outline().subordinate()))
                .toList();
        this.scratch = scratch;
        this.link = target;
        List<TableRun> losing = runs.stream()
                .filter(run -> run.mayDelete() && allowance.covers(run, Finding.Kind.EXTRA))
                .toList();
        this.bystanders = new Bystanders(runs, losing, target, scratch);
        this.remedies = new Remedies(allowance, overtaken, parked, bystanders);
    }

    /** Keeps the rows that it will delete or overwrite, applies the writes while the position is {@code at}, and tells the outcomes. */
    public void apply(BatchTarget target, Position at, Optional<RowFile> undo, Findings findings, Runnable eachRow) {
        undo.ifPresent(file -> Undo.keep(
                file,
                findings.stream().target(),
                runs,
                (run, receiver) -> remedies.forEachWrite(run, kind -> kind != Finding.Kind.MISSING, receiver)));
        try (Refused refused = new Refused(scratch);
                Stayers stayers = new Stayers(runs, scratch);
                Dependents moving = new Dependents(runs, (run, difference) -> difference.source() != null, scratch);
                Successors successors = new Successors(
                        runs,
                        (run, difference) ->
                                remedies.reasonToLeave(run, difference).isEmpty(),
                        moving,
                        scratch)) {
            BiFunction<TableRun, Difference, Optional<Findings.Verdict>> left =
                    (run, difference) -> remedies.reasonToLeave(run, difference)
                            .or(() -> refused.causeOf(
                                            run.pairing().destination(),
                                            successors
                                                    .formerKey(run, difference)
                                                    .orElse(difference.row()))
                                    .map(Findings.Verdict::failed));
            stayers.find(link);
            refused.applyTheRest(target, at, receiver -> {
                try (Dependents staying = new Dependents(runs, left.andThen(Optional::isPresent)::apply, scratch)) {
                    send(target, moving, staying, successors, write -> {
                        eachRow.run();
                        receiver.accept(write);
                    });
                }
                if (stayers.hasAny()) {
                    target.settle();
                    stayers.putBack(receiver);
                }
            });
            try (Dependents staying = new Dependents(runs, left.andThen(Optional::isPresent)::apply, scratch)) {
                for (TableRun run : runs) {
                    findings.tell(
                            run,
                            difference -> left.apply(run, difference)
                                    .orElseGet(() -> difference.source() == null
                                                    && staying.isNeeded(run, difference)
                                                    && successors
                                                            .formerKey(run, difference)
                                                            .isEmpty()
                                            ? Findings.Verdict.failed(NEEDED)
                                            : Findings.Verdict.of(Finding.Outcome.REPAIRED)));
                }
            }
        }
    }

    /** {@code moving} are the rows that get other values, and {@code staying} those that the repair leaves as they are. */
    private void send(
            BatchTarget target,
            Dependents moving,
            Dependents staying,
            Successors successors,
            Consumer<Write> receiver) {
        for (TableRun run : runs) {
            remedies.forEachWrite(
                    run,
                    kind -> kind != Finding.Kind.EXTRA,
                    (difference, write) -> receiver.accept(successors
                            .formerKey(run, difference)
                            .<Write>map(former -> new Write.Update(
                                    write.destination(), former, write.rows().get(0)))
                            .orElse(write)));
        }
        for (boolean awaited : List.of(false, true)) {
            if (awaited && moving.hasAny()) {
                target.settle();
            }
            for (int i = runs.size() - 1; i >= 0 && (!awaited || moving.hasAny()); i--) {
                TableRun run = runs.get(i);
                remedies.forEachWrite(run, Finding.Kind.EXTRA::equals, (difference, write) -> {
                    if (moving.isNeeded(run, difference) == awaited
                            && !staying.isNeeded(run, difference)
                            && successors.formerKey(run, difference).isEmpty()) {
                        receiver.accept(write);
                    }
                });
            }
        }
    }

    @Override
    public void close() {
        bystanders.close();
    }
}
