package io.rowcast.reconcile;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Write;
import io.rowcast.store.scratch.Scratch;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The target rows that some writes may have changed. */
public final class Touched implements Consumer<Write>, AutoCloseable {
    private final RowCounts picks;

    /** For each table, the sets of positions that writes left unset when they found rows. */
    private final Map<Destination, Set<BitSet>> shapes = new HashMap<>();

    public Touched(Scratch scratch) {
        picks = new RowCounts(scratch);
    }

    @Override
    public void accept(Write write) {
        Destination destination = write.destination();
        if (write instanceof Write.Truncate truncate) {
            pick(destination, destination.withinShare(truncate.where()));
        } else if (write instanceof Write.MarkAll all) {
            pick(destination, destination.withinShare(all.where()));
        } else {
            write.rows().forEach(row -> pick(destination, row));
        }
    }

    private void pick(Destination destination, Row row) {
        Row identity = destination.identityOf(row);
        shapes.computeIfAbsent(destination, each -> new HashSet<>()).add(identity.unset());
        picks.put(name(destination, identity), 1);
    }

    private static Row name(Destination destination, Row identity) {
        return Row.of(destination.toString(), identity.toString());
    }

    boolean includes(Destination destination, Row row) {
        Set<BitSet> found = shapes.get(destination);
        return found != null
                && found.stream()
                        .anyMatch(unset ->
                                picks.get(name(destination, without(destination.identityOf(row), unset))) > 0);
    }

    private static Row without(Row identity, BitSet unset) {
        if (unset.isEmpty()) {
            return identity;
        }
        Fields fields = identity.fields();
        RowBuilder builder = new RowBuilder();
        IntStream.range(0, fields.count()).forEach(at -> {
            if (unset.get(at)) {
                builder.addUnset();
            } else {
                builder.copy(fields, at);
            }
        });
        return builder.build();
    }

    @Override
    public void close() {
        picks.close();
    }
}
