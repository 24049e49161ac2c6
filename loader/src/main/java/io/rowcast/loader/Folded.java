package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Write;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A chunk's writes to one group of tables.
 *
 * @param writes in their order
 * @param runs their net effect, in runs that can each share a statement; empty if only their order is safe
 */
record Folded(List<Write> writes, Optional<List<List<Write>>> runs) {
    static Folded of(List<Write> writes, Topology topology) {
        List<List<Write>> runs = new ArrayList<>();
        for (List<Write> table : Writes.split(writes, Write::destination)) {
            Destination destination = table.get(0).destination();
            Optional<List<List<Write>>> net = Fold.intoRuns(destination, topology.of(destination), table);
            if (net.isEmpty()) {
                return new Folded(writes, Optional.empty());
            }
            runs.addAll(net.get());
        }
        runs.sort(Comparator.comparingInt(run -> turn(run.get(0), topology)));
        return new Folded(writes, Optional.of(runs));
    }

    boolean isSafe() {
        return runs.isPresent();
    }

    /** Parents are written before their children, and deleted after them. */
    private static int turn(Write write, Topology topology) {
        int rank = topology.of(write.destination()).rank();
        if (Writes.takesFamily(write)) {
            return -1 - rank;
        } else if (write instanceof Write.Delete || write instanceof Write.Release) {
            return Integer.MAX_VALUE - rank;
        } else if (Sums.takesAway(write)) {
            return 3 * rank;
        }
        return 3 * rank + (write instanceof Write.Insert || write instanceof Write.Upsert ? 1 : 2);
    }
}
