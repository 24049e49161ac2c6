package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    private final List<Place> net = new ArrayList<>();

    /** The place in the net writes of the row that now has each identity. */
    private final Map<Row, Place> places = new HashMap<>();

    /** Without a key, the further places of rows that have the same identity. */
    private final Map<Row, Deque<Place>> twins = new HashMap<>();

    private final Set<Row> families = new HashSet<>();

    /** One of the net writes. */
    private static final class Place {
        private static final byte[] NO_KEY = {};

        private final byte[] key;

        /** The key's first bytes, which mostly decide a comparison with no visit to the array. */
        private final long lead;

        /** Null while its row has come and gone. */
        private @Nullable Write write;

        Place(byte[] key, Write write) {
            this.key = key;
            this.lead = ByteBuffer.wrap(Arrays.copyOf(key, Long.BYTES)).getLong();
            this.write = write;
        }

        int compareKey(Place other) {
            return lead == other.lead ? Arrays.compareUnsigned(key, other.key) : Long.compareUnsigned(lead, other.lead);
        }

        Write held() {
            return requireNonNull(write);
        }
    }

    private Fold(Destination destination, Topology.Node node) {
        this.destination = destination;
        this.node = node;
        this.sums = Sums.isAdditive(destination) ? new Sums(destination) : null;
    }

    /** The net writes, in runs that can each share a statement; or empty if only the given order is safe. */
    static Optional<List<List<Write>>> intoRuns(Destination destination, Topology.Node node, List<Write> writes) {
        if (node.triggered() || needsItsOrder(destination, node, writes)) {
            return Optional.empty();
        }
        if (writes.stream().allMatch(Write.Insert.class::isInstance)) {
            return Optional.of(List.copyOf(Writes.split(writes, Writes.Shape::of)));
        }
        Fold fold = new Fold(destination, node);
        List<int[]> cascading = node.cascadingColumns(destination);
        for (Write write : writes) {
            if (Writes.changesAny(write, cascading)) {
                return Optional.empty();
            }
            if (!(destination.isKeyed() ? fold.addKeyed(write) : fold.addKeyless(write))) {
                return Optional.empty();
            }
        }
        fold.net.removeIf(place -> place.write == null);
        return Optional.of(Writes.split(fold.net, place -> Writes.Shape.of(place.held())).stream()
                .map(fold::intoRun)
                .toList());
    }

    /** Many updates are quicker in the order of their keys, since neighbours then share their pages. */
    private List<Write> intoRun(List<Place> run) {
        if (run.size() >= WORTH_SORTING && run.get(0).write instanceof Write.Update && destination.isKeyed()) {
            run.sort(Place::compareKey);
        }
        return run.stream().map(Place::held).toList();
    }

    private static boolean needsItsOrder(Destination destination, Topology.Node node, List<Write> writes) {
        if (!destination.isKeyed() && Topology.followsCascades(destination)) {
            // A row that the target's cascade has taken is looked for by its values, which a later row may have too.
            boolean rewrites = destination.table().foreignKeys().stream()
                    .anyMatch(key -> key.onUpdate().changesChildren()
                            || (key.onDelete().changesChildren() && key.onDelete() != ForeignKey.Action.CASCADE));
            return (rewrites && writes.stream().anyMatch(Write.Update.class::isInstance))
                    || (writes.stream().anyMatch(Write.Delete.class::isInstance)
                            && !writes.stream().allMatch(Write.Delete.class::isInstance));
        }
        // Amounts add up in any order, and so do events that remove nothing.
        return !Sums.isAdditive(destination)
                && node.respelt()
                && writes.stream().anyMatch(Write.Upsert.class::isInstance)
                && !(destination.traits().unordered()
                        && writes.stream()
                                .allMatch(write -> write instanceof Write.Upsert || write instanceof Write.Update));
    }

    private boolean addKeyed(Write write) {
        if (!destination.traits().multiplied().isEmpty()) {
            boolean untouched = families.add(destination.familyOf(Writes.found(write)));
            if (Writes.takesFamily(write)) {
                return untouched && !node.cascades() && net.add(new Place(Place.NO_KEY, write));
            }
        }
        Row key = destination.identityOf(Writes.found(write));
        if (write instanceof Write.Update update && !destination.haveSameIdentity(update.before(), update.after())) {
            return false;
        }
        Place fresh = new Place(key.line(), write);
        Place place = places.putIfAbsent(key, fresh);
        if (place == null) {
            return net.add(fresh);
        }
        Write earlier = place.write;
        if (earlier == null) {
            place.write = write;
            return true;
        }
        if (runsAfter(write, earlier)) {
            places.put(key, fresh);
            return net.add(fresh);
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
    private boolean mergeIntoMark(Place place, Write earlier, Write later) {
        if (earlier instanceof Write.Release) {
            if (!(later instanceof Write.Release release) || occupies(release.after())) {
                return false;
            }
            place.write = new Write.Release(destination, overlay(earlier, later));
            return true;
        } else if (later instanceof Write.Mark) {
            place.write = new Write.Mark(destination, overlay(earlier, later));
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
        Place place = write instanceof Write.Insert ? null : takeRow(destination.identityOf(Writes.found(write)));
        if (place == null) {
            place = new Place(Place.NO_KEY, write);
            net.add(place);
        } else if (!merge(place, place.held(), write)) {
            return false;
        }
        if (!(write instanceof Write.Delete)) {
            twins.computeIfAbsent(destination.identityOf(Writes.written(write)), image -> new ArrayDeque<>(1))
                    .add(place);
        }
        return true;
    }

    private @Nullable Place takeRow(Row image) {
        Deque<Place> rows = twins.get(image);
        return rows == null ? null : rows.poll();
    }

    private boolean merge(Place place, Write earlier, Write later) {
        if (earlier instanceof Write.Delete delete) {
            if (!(later instanceof Write.Insert || later instanceof Write.Upsert)
                    || Writes.written(later).isPartial()
                    || sums != null
                    || node.cascades()
                    || destination.hasTargetOnlyColumns()) {
                return false;
            }
            place.write = new Write.Update(destination, delete.before(), Writes.written(later));
            return true;
        }
        if (later instanceof Write.Delete) {
            place.write = earlier instanceof Write.Insert ? null : new Write.Delete(destination, Writes.found(earlier));
            return true;
        }
        if (later instanceof Write.Insert || earlier instanceof Write.Mark) {
            return false;
        }
        Row merged = overlay(earlier, later);
        if (earlier instanceof Write.Update update) {
            place.write = new Write.Update(destination, update.before(), merged);
            return !(later instanceof Write.Upsert);
        }
        place.write = earlier instanceof Write.Insert
                ? new Write.Insert(destination, merged)
                : new Write.Upsert(destination, merged);
        return true;
    }
}
