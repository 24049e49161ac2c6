package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes that wait for later ones, in their order, and the rows that no later write may touch before them. */
final class Postponed implements AutoCloseable {
    private static final long ROW = 1;
    private static final long PARENT = 2;
    private static final long EVERY_PARENT = 3;
    private static final long PART_OF_FAMILY = 4;
    private static final long WHOLE_FAMILY = 5;
    private static final long ANY_SPELLING = 6;

    private final Topology topology;
    private final WriteSpool spool;
    private final WriteSpool refusals;
    private final LongMap held;
    private final BitSet groups = new BitSet();

    /** By rank, the tables that have entries for any spelling. */
    private final BitSet respelt = new BitSet();

    private long count;
    private boolean crowded;
    private @Nullable Refusal firstRefusal;

    /** A write, and why the target refused it. */
    record Refusal(Write write, RefusedException cause) {}

    Postponed(Topology topology, Scratch scratch) {
        this.topology = topology;
        this.spool = new WriteSpool(topology, scratch);
        this.refusals = new WriteSpool(topology, scratch);
        this.held = new LongMap(scratch);
    }

    void add(Write write, RefusedException cause) {
        if (firstRefusal == null) {
            firstRefusal = new Refusal(write, cause);
        }
        crowded |= cause.rule() == RefusedException.Rule.UNIQUE
                && (refusals.bytes() == 0 || write.destination().traits().unordered());
        refusals.append(write, List.of(Row.of(cause.rule().name(), cause.getMessage())));
        add(write);
    }

    void add(Write write) {
        Destination destination = write.destination();
        Topology.Node node = topology.of(destination);
        List<Row> rows = write.rows();
        spool.append(write, List.of());
        count++;
        groups.set(node.group());
        rows.forEach(row -> held.put(destination.identityOf(row).hash(node.rank()), ROW, 1));
        if ((write instanceof Write.Delete || write instanceof Write.Release) && node.respelt()) {
            held.put(anySpelling(write), ANY_SPELLING, 1);
            respelt.set(node.rank());
        }
        boolean takesFamily = Writes.takesFamily(write);
        if (!destination.traits().multiplied().isEmpty()) {
            rows.forEach(row -> held.put(
                    destination.familyOf(row).hash(node.rank()), takesFamily ? WHOLE_FAMILY : PART_OF_FAMILY, 1));
        }
        // When this write does run, its cascade would also reach children that came after it.
        for (ForeignKey key : node.references()) {
            if (takesFamily && write instanceof Write.Delete && key.changesChildren()) {
                held.put(key.hashCode(), EVERY_PARENT, 1);
            }
            destination
                    .positions(key.parentColumns())
                    .filter(positions -> key.changesChildren() && Writes.abandons(write, positions))
                    .ifPresent(positions ->
                            held.put(Writes.found(write).project(positions).hash(key.hashCode()), PARENT, 1));
        }
    }

    /** Whether this write must not overtake one that waits. */
    boolean blocks(Write write) {
        Destination destination = write.destination();
        Topology.Node node = topology.of(destination);
        if (!groups.get(node.group())) {
            return false;
        }
        if (write instanceof Write.Upsert
                && respelt.get(node.rank())
                && held.get(anySpelling(write), ANY_SPELLING) != 0) {
            return true;
        }
        for (Row row : write.rows()) {
            if (held.get(destination.identityOf(row).hash(node.rank()), ROW) != 0 || holdsFamily(write, row, node)) {
                return true;
            }
        }
        return !(write instanceof Write.Delete)
                && destination.table().foreignKeys().stream()
                        .anyMatch(key -> key.changesChildren() && holdsParent(write, key));
    }

    private long anySpelling(Write write) {
        Destination destination = write.destination();
        return Spellings.plainest(destination.identityOf(Writes.found(write)))
                .hash(topology.of(destination).rank());
    }

    private boolean holdsFamily(Write write, Row row, Topology.Node node) {
        if (write.destination().traits().multiplied().isEmpty()) {
            return false;
        }
        long family = write.destination().familyOf(row).hash(node.rank());
        return held.get(family, WHOLE_FAMILY) != 0
                || (Writes.takesFamily(write) && held.get(family, PART_OF_FAMILY) != 0);
    }

    private boolean holdsParent(Write write, ForeignKey key) {
        return held.get(key.hashCode(), EVERY_PARENT) != 0
                || write.destination()
                        .positions(key.columns())
                        .filter(positions -> held.get(
                                        Writes.written(write).project(positions).hash(key.hashCode()), PARENT)
                                != 0)
                        .isPresent();
    }

    boolean holdsAnyOf(int group) {
        return groups.get(group);
    }

    /** Whether a unique value is in the way of the first refused write, or of any whose order means nothing. */
    boolean waitsForUniqueValue() {
        return crowded;
    }

    long count() {
        return count;
    }

    long bytes() {
        return spool.bytes();
    }

    Optional<Refusal> firstRefusal() {
        return Optional.ofNullable(firstRefusal);
    }

    void forEach(Consumer<Write> receiver) {
        spool.forEach((write, notes) -> receiver.accept(write));
    }

    /** Those that the target itself refused, and not those that wait behind them. */
    void forEachRefusal(Consumer<Refusal> receiver) {
        refusals.forEach((write, notes) -> {
            Fields cause = notes.get(0).fields();
            RefusedException.Rule rule = RefusedException.Rule.valueOf(requireNonNull(cause.text(0)));
            receiver.accept(new Refusal(write, new RefusedException(rule, requireNonNull(cause.text(1)))));
        });
    }

    @Override
    public void close() {
        try (spool;
                refusals;
                held) {
            count = 0;
        }
    }
}
