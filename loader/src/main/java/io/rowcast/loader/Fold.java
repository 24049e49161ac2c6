package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reduces one table's writes to their net effect for each row.
 *
 * <p>Replaying every write is always right, and costs a statement for each. Only a row's last state can be seen once
 * the batch commits, so its writes can be merged into one, and the merged writes applied set-wise in any order that the
 * constraints accept. An order that they refuse, such as a unique value handed from one row to another, fails loudly
 * and is retried in order. What would go wrong silently is refused here: a key change, and a delete followed by an
 * insert where the delete would have cascaded or reset a column. The delete of a whole family is merged with nothing:
 * it runs before all else, which is its place only if no earlier write touches that family.
 */
final class Fold {
    private static final int WORTH_SORTING = 1000;

    private final Destination destination;
    private final Topology.Node node;
    private final @Nullable Sums sums;
    private final List<@Nullable Write> net = new ArrayList<>();

    /** The place in the net writes of the row that now has each identity. */
    private final Map<Row, Integer> places = new HashMap<>();

    /** Without a key, the further places of rows that have the same identity. */
    private final Map<Row, Deque<Integer>> twins = new HashMap<>();

    private final Set<Row> families = new HashSet<>();

    private Fold(Destination destination, Topology.Node node) {
        this.destination = destination;
        this.node = node;
        this.sums = Sums.isAdditive(destination) ? new Sums(destination) : null;
    }

    /**
     * The net writes of any tables, in runs that can share a statement; or empty if only the given order is safe. Parents
     * are written before their children, and deleted after them.
     */
    static Optional<List<List<Write>>> intoRuns(List<Write> writes, Topology topology) {
        List<List<Write>> runs = new ArrayList<>();
        for (List<Write> table : split(writes, Write::destination)) {
            Destination destination = table.get(0).destination();
            Optional<List<Write>> net = of(destination, topology.of(destination), table);
            if (net.isEmpty()) {
                return Optional.empty();
            }
            runs.addAll(split(net.get(), Writes.Shape::of));
        }
        runs.replaceAll(Fold::inKeyOrder);
        runs.sort(Comparator.comparingInt(run -> turn(run.get(0), topology)));
        return Optional.of(runs);
    }

    /** Neighbours mostly belong together, which spares looking each one up. */
    private static Collection<List<Write>> split(List<Write> writes, Function<Write, Object> kindOf) {
        Map<Object, List<Write>> kinds = new LinkedHashMap<>();
        Object lastKind = null;
        List<Write> last = List.of();
        for (Write write : writes) {
            Object kind = kindOf.apply(write);
            if (!kind.equals(lastKind)) {
                lastKind = kind;
                last = kinds.computeIfAbsent(kind, unused -> new ArrayList<>());
            }
            last.add(write);
        }
        return kinds.values();
    }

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

    static Optional<List<Write>> of(Destination destination, Topology.Node node, List<Write> writes) {
        if (node.triggered()) {
            return Optional.empty();
        }
        if (writes.stream().allMatch(Write.Insert.class::isInstance)) {
            return Optional.of(writes);
        }
        Fold fold = new Fold(destination, node);
        List<int[]> cascading = fold.cascadingColumns();
        for (Write write : writes) {
            if (write instanceof Write.Update update && !cascading.isEmpty() && changesAny(update, cascading)) {
                return Optional.empty();
            }
            if (!(destination.isKeyed() ? fold.addKeyed(write) : fold.addKeyless(write))) {
                return Optional.empty();
            }
        }
        return Optional.of(fold.net.stream().filter(Objects::nonNull).toList());
    }

    /** Many updates are quicker in the order of their keys, since neighbours then share their pages. */
    private static List<Write> inKeyOrder(List<Write> run) {
        Destination destination = run.get(0).destination();
        if (run.size() < WORTH_SORTING || !(run.get(0) instanceof Write.Update) || !destination.isKeyed()) {
            return run;
        }
        return run.stream()
                .map(write ->
                        Map.entry(destination.identityOf(Writes.found(write)).line(), write))
                .sorted(Map.Entry.comparingByKey(Arrays::compareUnsigned))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The columns other than the key whose change the target passes on to other rows. */
    private List<int[]> cascadingColumns() {
        return node.references().stream()
                .filter(key -> key.onUpdate().changesChildren())
                .flatMap(key -> destination.positions(key.parentColumns()).stream())
                .filter(positions -> !Arrays.equals(positions, destination.identity()))
                .toList();
    }

    private static boolean changesAny(Write.Update update, List<int[]> columns) {
        return columns.stream().anyMatch(positions -> !update.before().sameAt(positions, update.after()));
    }

    private boolean addKeyed(Write write) {
        if (!destination.traits().multiplied().isEmpty()) {
            boolean untouched = families.add(destination.familyOf(Writes.found(write)));
            if (Writes.takesFamily(write)) {
                return untouched && !node.cascades() && net.add(write);
            }
        }
        Row key = destination.identityOf(Writes.found(write));
        if (write instanceof Write.Update update && !destination.haveSameIdentity(update.before(), update.after())) {
            return false;
        }
        Integer place = places.putIfAbsent(key, net.size());
        if (place == null) {
            return net.add(write);
        }
        Write earlier = net.get(place);
        if (earlier == null) {
            net.set(place, write);
            return true;
        }
        if (runsAfter(write, earlier)) {
            places.put(key, net.size());
            return net.add(write);
        }
        if (earlier instanceof Write.Release || earlier instanceof Write.Mark) {
            return mergeIntoMark(place, earlier, write);
        }
        return merge(place, earlier, write);
    }

    /** Whether both can stay. A release runs after the writes that leave a row, and an addition after a sum's marks. */
    private boolean runsAfter(Write later, Write earlier) {
        return later instanceof Write.Release
                ? !(earlier instanceof Write.Release || earlier instanceof Write.Delete)
                : later instanceof Write.Upsert && Sums.takesAway(earlier);
    }

    /** A mark or a release leaves a row that may not be there, so what follows cannot simply be laid over it. */
    private boolean mergeIntoMark(int place, Write earlier, Write later) {
        if (earlier instanceof Write.Release) {
            if (!(later instanceof Write.Release release) || occupies(release.after())) {
                return false;
            }
            net.set(place, new Write.Release(destination, overlay(earlier, later)));
            return true;
        } else if (later instanceof Write.Mark) {
            net.set(place, new Write.Mark(destination, overlay(earlier, later)));
            return true;
        }
        return merge(place, earlier, later);
    }

    private boolean occupies(Row row) {
        Fields fields = row.fields();
        return IntStream.range(0, fields.count())
                .anyMatch(position -> fields.text(position) != null
                        && destination
                                .traits()
                                .occupancy()
                                .contains(destination.columns().get(position).name()));
    }

    private Row overlay(Write earlier, Write later) {
        return sums == null
                ? Writes.overExisting(later).over(Writes.written(earlier))
                : sums.fold(Writes.written(earlier), Writes.written(later));
    }

    private boolean addKeyless(Write write) {
        if (write instanceof Write.Release || Writes.takesFamily(write)) {
            return false;
        }
        Integer place = write instanceof Write.Insert ? null : takeRow(destination.identityOf(Writes.found(write)));
        if (place == null) {
            place = net.size();
            net.add(write);
        } else if (!merge(place, requireNonNull(net.get(place)), write)) {
            return false;
        }
        if (!(write instanceof Write.Delete)) {
            twins.computeIfAbsent(destination.identityOf(Writes.written(write)), image -> new ArrayDeque<>(1))
                    .add(place);
        }
        return true;
    }

    private @Nullable Integer takeRow(Row image) {
        Deque<Integer> rows = twins.get(image);
        return rows == null ? null : rows.poll();
    }

    private boolean merge(int place, Write earlier, Write later) {
        if (earlier instanceof Write.Delete delete) {
            if (!(later instanceof Write.Insert || later instanceof Write.Upsert)
                    || Writes.written(later).isPartial()
                    || sums != null
                    || node.cascades()
                    || destination.hasTargetOnlyColumns()) {
                return false;
            }
            net.set(place, new Write.Update(destination, delete.before(), Writes.written(later)));
            return true;
        }
        if (later instanceof Write.Delete) {
            net.set(
                    place,
                    earlier instanceof Write.Insert ? null : new Write.Delete(destination, Writes.found(earlier)));
            return true;
        }
        if (later instanceof Write.Insert || earlier instanceof Write.Mark) {
            return false;
        }
        Row merged = overlay(earlier, later);
        if (earlier instanceof Write.Update update) {
            net.set(place, new Write.Update(destination, update.before(), merged));
            return !(later instanceof Write.Upsert);
        }
        net.set(
                place,
                earlier instanceof Write.Insert
                        ? new Write.Insert(destination, merged)
                        : new Write.Upsert(destination, merged));
        return true;
    }
}
