package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes that wait for later ones, in their order, and the rows that no later write may touch before them. */
final class Postponed implements AutoCloseable {
    private static final List<Class<?>> KINDS =
            List.of(Write.Insert.class, Write.Upsert.class, Write.Update.class, Write.Mark.class, Write.Delete.class);

    private final Topology topology;
    private final Spool spool;
    private final LongMap held;
    private final BitSet groups = new BitSet();
    private long count;
    private @Nullable Refusal firstRefusal;

    /** A write, and why the target refused it. */
    record Refusal(Write write, RefusedException cause) {}

    Postponed(Topology topology, Scratch scratch) {
        this.topology = topology;
        this.spool = new Spool(scratch);
        this.held = new LongMap(scratch);
    }

    void add(Write write, RefusedException cause) {
        if (firstRefusal == null) {
            firstRefusal = new Refusal(write, cause);
        }
        add(write);
    }

    void add(Write write) {
        Destination destination = write.destination();
        Topology.Node node = topology.of(destination);
        List<Row> rows = Writes.rows(write);
        spool.append(node.rank() * KINDS.size() + KINDS.indexOf(write.getClass()), rows);
        count++;
        groups.set(node.group());
        rows.forEach(row -> held.put(destination.identityOf(row).hash(node.rank()), 1, 1));
        // When this write does run, its cascade would also reach children that came after it.
        for (ForeignKey key : node.references()) {
            destination
                    .positions(key.parentColumns())
                    .filter(positions -> key.changesChildren() && abandons(write, positions))
                    .ifPresent(positions ->
                            held.put(Writes.found(write).project(positions).hash(key.hashCode()), 2, 1));
        }
    }

    private static boolean abandons(Write write, int[] referenced) {
        return write instanceof Write.Delete
                || (write instanceof Write.Update update
                        && !update.before()
                                .project(referenced)
                                .equals(update.after().project(referenced)));
    }

    /** Whether this write must not overtake one that waits. */
    boolean blocks(Write write) {
        Destination destination = write.destination();
        Topology.Node node = topology.of(destination);
        if (!groups.get(node.group())) {
            return false;
        }
        if (Writes.rows(write).stream()
                .anyMatch(row -> held.get(destination.identityOf(row).hash(node.rank()), 1) != 0)) {
            return true;
        }
        return !(write instanceof Write.Delete)
                && destination.table().foreignKeys().stream()
                        .anyMatch(key -> key.changesChildren()
                                && destination
                                        .positions(key.columns())
                                        .filter(positions -> held.get(
                                                        Writes.written(write)
                                                                .project(positions)
                                                                .hash(key.hashCode()),
                                                        2)
                                                != 0)
                                        .isPresent());
    }

    boolean holdsAnyOf(int group) {
        return groups.get(group);
    }

    long count() {
        return count;
    }

    long bytes() {
        return spool.end();
    }

    Optional<Refusal> firstRefusal() {
        return Optional.ofNullable(firstRefusal);
    }

    void forEach(Consumer<Write> receiver) {
        spool.forEach(entry -> {
            Destination destination = topology.parentsFirst().get(entry.tag() / KINDS.size());
            Row first = entry.rows().get(0);
            receiver.accept(
                    switch (entry.tag() % KINDS.size()) {
                        case 0 -> new Write.Insert(destination, first);
                        case 1 -> new Write.Upsert(destination, first);
                        case 2 ->
                            new Write.Update(destination, first, entry.rows().get(1));
                        case 3 -> new Write.Mark(destination, first);
                        default -> new Write.Delete(destination, first);
                    });
        });
    }

    @Override
    public void close() {
        try (spool;
                held) {
            count = 0;
        }
    }
}
