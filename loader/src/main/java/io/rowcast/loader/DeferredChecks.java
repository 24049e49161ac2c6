package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the writes to blame when a deferred foreign key fails, since the target names none.
 *
 * <p>Running the writes again without deferring would also refuse sound cycles, and SQLite cannot stop deferring a key
 * that is declared so. Instead the target is asked for its orphans, and the transaction's writes are gone through: to
 * blame is one that took an orphan's parent away, or else one that gave the orphan its reference. An insert that is
 * blamed takes its own children with it.
 */
final class DeferredChecks implements AutoCloseable {
    private static final long ORPHAN = 1;
    private static final long PARENT = 2;

    // What has become of a parent.
    private static final long MISSING = 1;
    private static final long ABANDONED = 2;
    private static final long REJECTED = 3;

    private final TargetSession session;
    private final Topology topology;
    private final Scratch scratch;
    private final Rejections rejections;

    /** For each table written, the keys from and to it that can be deferred. */
    private final Map<Destination, List<ForeignKey>> keys = new LinkedHashMap<>();

    private WriteSpool suspects;

    DeferredChecks(TargetSession session, Topology topology, Scratch scratch, Rejections rejections) {
        this.session = session;
        this.topology = topology;
        this.scratch = scratch;
        this.rejections = rejections;
        this.suspects = new WriteSpool(topology, scratch);
    }

    void note(Write write) {
        if (!keysOf(write.destination()).isEmpty()) {
            suspects.append(write, List.of());
        }
    }

    private List<ForeignKey> keysOf(Destination destination) {
        return keys.computeIfAbsent(
                destination,
                each -> Stream.concat(each.table().foreignKeys().stream(), topology.of(each).references().stream())
                        .distinct()
                        .filter(session::canDefer)
                        .toList());
    }

    /** The writes so far are committed. */
    void forget() {
        suspects.close();
        suspects = new WriteSpool(topology, scratch);
        keys.clear();
    }

    void blame() {
        rejections.startOver();
        try (LongMap found = new LongMap(scratch)) {
            keys.values().stream().flatMap(List::stream).distinct().forEach(key -> findOrphans(key, found));
            if (!found.isEmpty()) {
                suspects.forEach((write, notes) -> examine(write, found));
            }
        }
    }

    private void findOrphans(ForeignKey key, LongMap found) {
        List<String> columns = keys.keySet().stream()
                .filter(each -> each.name().equals(key.child()))
                .findFirst()
                .map(child -> telling(child, key))
                .orElse(key.columns());
        int[] reference = IntStream.range(0, key.columns().size()).toArray();
        session.orphans(key, columns, row -> {
            found.put(row.hash(key.hashCode()), ORPHAN, 1);
            found.put(row.project(reference).hash(key.hashCode()), PARENT, MISSING);
        });
    }

    /** The reference, and then what tells one child from another. */
    private static List<String> telling(Destination child, ForeignKey key) {
        return Stream.concat(
                        key.columns().stream(),
                        IntStream.of(child.identity())
                                .mapToObj(position ->
                                        child.columns().get(position).name()))
                .toList();
    }

    private void examine(Write write, LongMap found) {
        Destination destination = write.destination();
        for (ForeignKey key : keysOf(destination)) {
            if (!rejections.covers(write) && (takesParent(write, key, found) || makesOrphan(write, key, found))) {
                rejections.reject(
                        write,
                        new RefusedException(
                                RefusedException.Rule.FOREIGN_KEY,
                                "FOREIGN KEY constraint %sfailed: table %s would refer by (%s) to a row that table %s does not have"
                                        .formatted(
                                                key.name().isEmpty() ? "" : key.name() + " ",
                                                key.child(),
                                                String.join(", ", key.columns()),
                                                key.parent())));
                if (write instanceof Write.Insert) {
                    keysOf(destination)
                            .forEach(each -> referenced(write, each)
                                    .ifPresent(positions ->
                                            found.put(hash(Writes.written(write), positions, each), PARENT, REJECTED)));
                }
                return;
            }
        }
    }

    private static boolean takesParent(Write write, ForeignKey key, LongMap found) {
        int[] positions = referenced(write, key).orElse(null);
        if (positions == null || !Writes.abandons(write, positions)) {
            return false;
        }
        long parent = hash(Writes.found(write), positions, key);
        if (found.get(parent, PARENT) != MISSING) {
            return false;
        }
        found.put(parent, PARENT, ABANDONED);
        return true;
    }

    private static boolean makesOrphan(Write write, ForeignKey key, LongMap found) {
        Destination destination = write.destination();
        int[] reference = destination.positions(key.columns()).orElse(null);
        if (reference == null || !key.child().equals(destination.name()) || write instanceof Write.Delete) {
            return false;
        }
        Row row = Writes.written(write);
        if (write instanceof Write.Update update && update.before().sameAt(reference, row)) {
            return false;
        }
        long parent = found.get(hash(row, reference, key), PARENT);
        return parent == REJECTED
                || (parent == MISSING
                        && found.get(
                                        hash(
                                                row,
                                                destination
                                                        .positions(telling(destination, key))
                                                        .orElseThrow(),
                                                key),
                                        ORPHAN)
                                != 0);
    }

    private static Optional<int[]> referenced(Write write, ForeignKey key) {
        return key.parent().equals(write.destination().name())
                ? write.destination().positions(key.parentColumns())
                : Optional.empty();
    }

    private static long hash(Row row, int[] positions, ForeignKey key) {
        return row.project(positions).hash(key.hashCode());
    }

    @Override
    public void close() {
        suspects.close();
    }
}
