package io.rowcast.kafka.intake;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.kafka.event.ReadEvent;
import io.rowcast.kafka.event.RowShape;
import io.rowcast.kafka.event.Unreadable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Makes changes of one topic's events, and lets their table grow to take them. */
final class Changes {
    private final Topic topic;
    private final Table known;
    private final Map<String, RowShape> shapes;
    private final Supplier<RowShape.Targets> targets;
    private final String startAgain;
    private Table table;

    /** The shape that the table is known to take, for deletes and for the rest. */
    private final Map<Boolean, RowShape> taken = new HashMap<>();

    /** {@code shapes} keeps each topic's last one from drain to drain. */
    Changes(
            Topic topic,
            Table known,
            Map<String, RowShape> shapes,
            Supplier<RowShape.Targets> targets,
            String startAgain) {
        this.topic = topic;
        this.known = known;
        this.table = known;
        this.shapes = shapes;
        this.targets = targets;
        this.startAgain = startAgain;
    }

    Table table() {
        return table;
    }

    Optional<Table> grown() {
        return Optional.of(table).filter(now -> !now.equals(known));
    }

    boolean wouldGrow(ReadEvent event) {
        return event.hasRow() && !grownFor(event).equals(table);
    }

    private Table grownFor(ReadEvent event) {
        RowShape shape = shapeOf(event);

        boolean isDelete = event.kind() == ReadEvent.Kind.DELETE;
        if (shape.equals(taken.get(isDelete))) {
            return table;
        }
        Table grown = shape.grow(table, isDelete);
        if (grown.equals(table)) {
            taken.put(isDelete, shape);
        }
        return grown;
    }

    private RowShape shapeOf(ReadEvent event) {
        RowShape shape = shapes.get(topic.name());
        if (shape == null || !shape.fits(event)) {
            shape = new RowShape(event, targets.get());
            if (!Set.copyOf(shape.key()).equals(Set.copyOf(known.primaryKey()))) {
                throw new Unreadable(
                        "its key is " + shape.key() + ", and that of table " + known.name() + " is "
                                + known.primaryKey(),
                        "if the table's key has changed, delete the topic's older messages and have the publisher send a new snapshot; then "
                                + startAgain);
            }
            shapes.put(topic.name(), shape);
        }
        return shape;
    }

    /**
     * Throws {@link Unreadable}, and then the table stays as it was. In a compacted topic an old row may be one that the
     * target never had, so only its key counts.
     *
     * @param proven whether an update has had a whole old row
     */
    Change of(ReadEvent event, boolean proven) {
        if (event.kind() == ReadEvent.Kind.TRUNCATE) {
            return new Change.Truncate(table);
        } else if (event.kind() == ReadEvent.Kind.TOMBSTONE) {
            return ofTombstone(event);
        }
        Table grown = grownFor(event);
        RowShape shape = shapeOf(event);
        boolean whole = shape.hasWholeBefore(event, proven)
                && (!topic.compacted() || shape.key().isEmpty());
        Change change;
        if (event.kind() == ReadEvent.Kind.DELETE) {
            change = new Change.Delete(grown, shape.before(event, grown, whole));
        } else if (event.kind() == ReadEvent.Kind.UPDATE) {
            Row before = shape.before(event, grown, whole);
            change = new Change.Update(grown, before, shape.after(event, grown).over(before));
        } else {
            change = new Change.Insert(grown, shape.after(event, grown));
        }
        table = grown;
        return change;
    }

    private Change ofTombstone(ReadEvent event) {
        if (!Set.copyOf(event.keyNames()).equals(Set.copyOf(known.primaryKey()))) {
            throw new Unreadable("it is a tombstone whose key is not that of table " + known.name());
        }
        RowShape shape =
                Objects.requireNonNullElseGet(shapes.get(topic.name()), () -> new RowShape(event, targets.get()));
        return new Change.Delete(table, shape.before(event, table, false));
    }

    /** A create that lacks values is the second half of a key change, or else of a row that the target must have. */
    Change completing(Change.Insert create, Optional<Change.Delete> firstHalf) {

        Fields fields = create.after().fields();
        Row before = firstHalf
                .map(Change.Delete::before)
                .filter(old -> old.fields().count() == fields.count())
                .orElseGet(() -> table.keyAlone(create.after()));
        return new Change.Update(table, before, create.after().over(before));
    }
}
