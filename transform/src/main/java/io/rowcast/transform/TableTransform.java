package io.rowcast.transform;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns one source table's changes into writes to one target table. One thread uses it at a time. */
public final class TableTransform {
    private final Mapping mapping;
    private final Destination destination;
    private final boolean passesThrough;
    private final boolean upserts;
    private final RowMaker inserted;
    private final RowMaker updated;
    private final RowMaker found;
    private final RowMaker marked;
    private final RowMaker allMarked;
    private final Optional<PlannedColumn> obstacleToMarkingAll;

    /**
     * What the variables of a stream stand for.
     *
     * @param sourceId the source link's external id
     * @param sourceSchema the source link's own schema
     */
    public record Context(String sourceId, String targetId, String sourceSchema, Clock clock) {}

    private TableTransform(Mapping mapping, RowMakers makers) {
        this.mapping = mapping;
        destination = makers.destination();
        passesThrough = makers.passesThrough();
        // A kept row may still be there when its key is inserted again.
        upserts = destination.isKeyed()
                && (mapping.into().onInsert() == IntoSettings.OnInsert.UPSERT
                        || mapping.into().keepsDeletedRows());
        inserted = makers.inserted();
        updated = makers.updated();
        found = makers.found();
        marked = makers.marked();
        allMarked = makers.allMarked();
        obstacleToMarkingAll = makers.obstacleToMarkingAll();
    }

    /** Fits a mapping to the target table as it is, or will be. Empty if it found a problem. */
    public static Optional<TableTransform> bind(
            Mapping mapping, Table target, Context context, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        return Plan.of(mapping, problems)
                .map(plan -> new Binding(plan, target, checks))
                .map(binding -> new TableTransform(mapping, new RowMakers(mapping, binding, context, checks)))
                .filter(unused -> checks.passed());
    }

    public Destination destination() {
        return destination;
    }

    /**
     * Hands on the write that a change asks for, if any.
     *
     * @throws RowcastException if a value does not fit its column, or a script fails
     */
    public void apply(Change change, Consumer<Write> writes) {
        if (change instanceof Change.Insert insert) {
            Row after = passesThrough ? insert.after() : inserted.make(insert.after(), null);
            writes.accept(upserts ? new Write.Upsert(destination, after) : new Write.Insert(destination, after));
        } else if (change instanceof Change.Update update) {
            Row after = passesThrough ? update.after() : updated.make(update.after(), update.before());
            writes.accept(new Write.Update(destination, find(update.before()), after));
        } else if (mapping.into().onDelete() != IntoSettings.OnDelete.IGNORE) {
            writes.accept(change instanceof Change.Delete delete ? delete(delete.before()) : truncate());
        }
    }

    private Row find(Row before) {
        return passesThrough ? before : found.make(before, null);
    }

    private Write delete(Row before) {
        return mapping.into().keepsDeletedRows()
                ? new Write.Mark(destination, marked.make(before, before))
                : new Write.Delete(destination, find(before));
    }

    private Write truncate() {
        if (!mapping.into().keepsDeletedRows()) {
            return new Write.Truncate(destination);
        }
        if (obstacleToMarkingAll.isPresent()) {
            PlannedColumn column = obstacleToMarkingAll.get();
            throw RowcastException.stopped(
                    "table " + mapping.source().name() + " was truncated, which gives no rows, but the delete rule of"
                            + " column " + column.name() + " of target table " + destination.name()
                            + " needs the deleted row",
                    "at " + column.location() + ", use a const or a time for deletes until the truncate has passed");
        }
        return new Write.MarkAll(destination, allMarked.make(null, null));
    }
}
