package io.rowcast.node;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Counter;
import io.rowcast.database.Database;
import io.rowcast.node.plan.StreamPlan;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Moves a target's counters past its rows, and past the values that the source's own have given to rows now gone. */
record CounterHandover(Database source, Database target, Consumer<String> warn) {
    /** Gives a sentence for each counter that was moved. */
    List<String> advance(List<StreamPlan.Leg> legs) {
        Map<TableName, Map<String, BigInteger>> given = new HashMap<>();
        legs.stream()
                .filter(leg -> leg.transform().mapping().into().columns().isEmpty())
                .forEach(leg ->
                        noteGiven(leg, given.computeIfAbsent(leg.destination().name(), name -> new HashMap<>())));
        warnOfFreeSequences(legs);
        try {
            return target.advanceCounters(
                    legs.stream()
                            .map(leg -> leg.destination().table())
                            .distinct()
                            .toList(),
                    (table, column) -> given.getOrDefault(table, Map.of()).get(column));
        } catch (Counter.Immovable immovable) {
            immovable.problems().forEach(problem -> warn.accept(problem.what() + "; " + problem.fix()));
            return List.of();
        }
    }

    /** Nothing says whether such a sequence serves these tables, or what stands for it on the target. */
    private void warnOfFreeSequences(List<StreamPlan.Leg> legs) {
        source.freeSequences().stream()
                .filter(sequence -> legs.stream()
                        .anyMatch(leg -> leg.source().name().schema().equals(sequence.schema())))
                .forEach(sequence -> warn.accept("sequence " + sequence
                        + " of the source belongs to no column, so it is not carried over;"
                        + " if the application draws from it, set the target's past its last value"));
    }

    private void noteGiven(StreamPlan.Leg leg, Map<String, BigInteger> byTargetColumn) {
        lastCounted(leg.source())
                .forEach((column, value) -> Names.find(
                                column, leg.destination().table().columns(), Column::name)
                        .ifPresent(copy -> byTargetColumn.merge(copy.name(), value, BigInteger::max)));
    }

    private Map<String, BigInteger> lastCounted(Table table) {
        try {
            return source.lastCounted(table);
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.SETUP) {
                throw failure;
            }
            warn.accept("the source's counters of table " + table.name()
                    + " cannot be read, so the target's only pass its rows: "
                    + failure.problems().get(0).what());
            return Map.of();
        }
    }
}
