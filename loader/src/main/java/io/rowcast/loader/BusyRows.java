package io.rowcast.loader;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Merges the updates of the rows that a large batch keeps coming back to, across its chunks.
 *
 * <p>A database keeps each version of a row until the transaction ends, and steps over them all at the next update. So
 * writing a counter once for each chunk takes time that grows with the square of the batch. The latest updates wait here
 * in place of that, if nothing else can depend on them: they change no key, and no cascade or trigger can reach their rows.
 */
final class BusyRows implements Consumer<Write> {
    /** So few versions cost less than looking for them would. */
    private static final int CHUNKS_LET_THROUGH = 4;

    private static final int ENTRY_OVERHEAD = 128;

    private final Consumer<Write> next;
    private final Rejections rejections;
    private final long mostBytes;

    /** For each destination whose updates may wait, the positions of the columns that constraints tie to other rows. */
    private final Map<Destination, int[]> tied = new HashMap<>();

    private final Set<Destination> begun = new HashSet<>();
    private final Map<Key, Write.Update> leastRecentFirst = new LinkedHashMap<>();
    private final Topology topology;
    private long bytesToLetThrough;
    private long heldBytes;

    private record Key(Destination destination, Row identity) {}

    BusyRows(Topology topology, Limits limits, Rejections rejections, Consumer<Write> next) {
        this.topology = topology;
        this.next = next;
        this.rejections = rejections;
        this.mostBytes = limits.chunkBytes() / 4;
        this.bytesToLetThrough = CHUNKS_LET_THROUGH * limits.chunkBytes();
    }

    /** From then on, a write that the target refuses may be none that was given, or may be refused for being late. */
    boolean hasBegun() {
        return !begun.isEmpty();
    }

    @Override
    public void accept(Write write) {
        if (write instanceof Write.Truncate || write instanceof Write.MarkAll) {
            handOver();
        } else if (bytesToLetThrough > 0) {
            bytesToLetThrough -= Writes.weight(write);
            if (bytesToLetThrough <= 0) {
                chooseDestinations();
            }
        } else if (write instanceof Write.Update update && mayWait(update)) {
            hold(update);
            return;
        } else if (write instanceof Write.Upsert
                && topology.of(write.destination()).respelt()
                && tied.remove(write.destination()) != null) {
            // The target may take its key for that of a waiting row that is spelt otherwise.
            handOver();
        } else if (begun.contains(write.destination())) {
            write.rows().forEach(row -> release(write.destination(), row));
        }
        next.accept(write);
    }

    private void chooseDestinations() {
        if (topology.parentsFirst().stream().anyMatch(each -> topology.of(each).triggered())) {
            return;
        }
        for (Destination each : topology.parentsFirst()) {
            if (each.isKeyed()
                    && each.traits().hasPlainWrites()
                    && !Topology.followsCascades(each)
                    && uniqueColumns(each.table()).noneMatch(List::isEmpty)
                    && !hasConstrainedComputedColumn(each)) {
                tied.put(each, tiedPositions(each));
            }
        }
    }

    /** An index that is partial or of an expression names none. */
    private static Stream<List<String>> uniqueColumns(Table table) {
        return table.indexes().stream().filter(Index::unique).map(Index::columns);
    }

    private Stream<String> constrained(Destination destination) {
        Table table = destination.table();
        return Stream.of(
                        Stream.of(table.primaryKey()),
                        uniqueColumns(table),
                        table.foreignKeys().stream().map(ForeignKey::columns),
                        topology.of(destination).references().stream().map(ForeignKey::parentColumns))
                .flatMap(keys -> keys.flatMap(List::stream));
    }

    /** Any column may be among those that it is computed from. */
    private boolean hasConstrainedComputedColumn(Destination destination) {
        return destination.table().columns().stream()
                .filter(column -> column.origin() == Column.Origin.COMPUTED)
                .anyMatch(column -> constrained(destination).anyMatch(column.name()::equals));
    }

    private int[] tiedPositions(Destination destination) {
        List<String> names = constrained(destination).toList();
        IntStream constrained = IntStream.range(0, destination.columns().size())
                .filter(position ->
                        names.contains(destination.columns().get(position).name()));
        return IntStream.concat(IntStream.of(destination.identity()), constrained)
                .distinct()
                .toArray();
    }

    private boolean mayWait(Write.Update update) {
        int[] positions = tied.get(update.destination());
        return positions != null && !rejections.any() && update.before().sameAt(positions, update.after());
    }

    private void hold(Write.Update update) {
        Destination destination = update.destination();
        begun.add(destination);
        Key key = new Key(destination, destination.identityOf(update.before()));
        Write.Update earlier = leastRecentFirst.remove(key);
        Write.Update merged = update;
        if (earlier != null) {
            heldBytes -= weight(earlier);
            merged = new Write.Update(
                    destination, earlier.before(), update.after().over(earlier.after()));
        }
        leastRecentFirst.put(key, merged);
        heldBytes += weight(merged);
        shrinkTo(mostBytes);
    }

    private void release(Destination destination, Row row) {
        Write.Update held = leastRecentFirst.remove(new Key(destination, destination.identityOf(row)));
        if (held != null) {
            pass(held);
        }
    }

    /** Passes on all that waits. */
    void handOver() {
        shrinkTo(0);
    }

    private void shrinkTo(long bytes) {
        while (heldBytes > bytes) {
            Iterator<Write.Update> held = leastRecentFirst.values().iterator();
            Write.Update eldest = held.next();
            held.remove();
            pass(eldest);
        }
    }

    private void pass(Write.Update held) {
        heldBytes -= weight(held);
        next.accept(held);
    }

    private static int weight(Write.Update update) {
        return ENTRY_OVERHEAD + Writes.weight(update);
    }
}
