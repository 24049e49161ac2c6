package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Write;
import io.rowcast.core.type.IntegerType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A chunk's writes to one group of tables.
 *
 * @param writes in their order
 * @param runs their net effect, in runs that can each share a statement; empty if only their order is safe
 */
record Folded(List<Write> writes, Optional<List<List<Write>>> runs) {
    static Folded of(List<Write> writes, Topology topology) {
        List<List<Write>> runs = new ArrayList<>();
        Set<Destination> deletingFirst = new HashSet<>();
        for (List<Write> table : Writes.split(writes, Write::destination)) {
            Destination destination = table.get(0).destination();
            Topology.Node node = topology.of(destination);
            Optional<List<List<Write>>> net = Fold.intoRuns(destination, node, table);
            if (net.isPresent() && mayDeleteWhatItUpserts(destination, table)) {
                deletingFirst.add(destination);
                net = net.filter(unused -> !node.cascades());
            }
            if (net.isEmpty()) {
                return new Folded(writes, Optional.empty());
            }
            runs.addAll(net.get());
        }
        runs.sort(Comparator.comparingInt(run -> turn(run.get(0), topology, deletingFirst)));
        return new Folded(writes, Optional.of(runs));
    }

    /** The target may take two keys for the same, such as 'a' and 'A'. An insert would then be refused, but an upsert is not. */
    private static boolean mayDeleteWhatItUpserts(Destination destination, List<Write> writes) {
        return IntStream.of(destination.identity())
                        .anyMatch(position ->
                                !(destination.columns().get(position).type() instanceof IntegerType))
                && writes.stream().anyMatch(Write.Upsert.class::isInstance)
                && writes.stream().anyMatch(write -> write instanceof Write.Delete && !Writes.takesFamily(write));
    }

    boolean isSafe() {
        return runs.isPresent();
    }

    /** Parents are written before their children, and deleted after them. An upsert may replace an updated row, so it is the later. */
    private static int turn(Write write, Topology topology, Set<Destination> deletingFirst) {
        int rank = topology.of(write.destination()).rank();
        if (Writes.takesFamily(write)) {
            return -1 - rank;
        } else if (Sums.takesAway(write)
                || (write instanceof Write.Delete && deletingFirst.contains(write.destination()))) {
            return 4 * rank;
        } else if (write instanceof Write.Delete || write instanceof Write.Release) {
            return Integer.MAX_VALUE - rank;
        } else if (write instanceof Write.Insert) {
            return 4 * rank + 1;
        }
        return 4 * rank + (write instanceof Write.Upsert ? 3 : 2);
    }
}
