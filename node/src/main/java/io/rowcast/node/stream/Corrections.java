package io.rowcast.node.stream;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.Write;
import io.rowcast.core.type.ForeignType;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.RowErrors;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import io.rowcast.transform.Mapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Folds a parked change whose values do not fit together with the later changes to its row. The loader would do that
 * for a row that the target refuses, but a misfit never gets that far, so correcting it at the source would not help.
 */
final class Corrections implements AutoCloseable {
    private static final long HEAD_OF_IMAGE = 1;
    private static final long HEAD_OF_ENTRY = 2;
    private static final long END_OF_HEAD = 3;
    private static final long HEAD_PASSED = 4;

    private final LongMap links;

    /** Each chain's last image, or no row if it ends in a delete. */
    private final Spool ends;

    private final Predicate<Write> acceptable;

    Corrections(Scratch scratch, Predicate<Write> acceptable) {
        this.acceptable = acceptable;
        links = new LongMap(scratch);
        ends = new Spool(scratch);
    }

    /** Takes the changes that are set aside, in order. */
    void note(RowErrors.Entry entry, StreamPlan.Leg leg, Change change) {
        if (leg.transform().mapping().into().audit()) {
            return;
        }
        long seed = leg.name().hashCode();
        Mapping mapping = leg.transform().mapping();
        Row before = Images.before(change);
        long head = before == null ? 0 : links.get(mapping.continued(before).hash(seed), HEAD_OF_IMAGE);
        if (before != null && head != 0) {
            links.put(mapping.continued(before).hash(seed), HEAD_OF_IMAGE, 0);
            if (change instanceof Change.Delete && mapping.into().keepsDeletedRows()) {
                // The row is to arrive with its last values, and stay.
                return;
            }
            links.put(entry.id(), HEAD_OF_ENTRY, head);
        } else if (!fits(leg, change) || hasNoLoader(leg)) {
            head = entry.id();
        } else {
            return;
        }
        Row after = Images.after(change);
        long end = links.get(head, END_OF_HEAD);
        if (after != null && after.isPartial() && end != 0) {
            after = after.over(ends.read(end - 1).rows().get(0));
        }
        links.put(head, END_OF_HEAD, ends.append(0, after == null ? List.of() : List.of(after)) + 1);
        if (after != null) {
            links.put(mapping.continued(after).hash(seed), HEAD_OF_IMAGE, head);
        }
    }

    private static boolean hasNoLoader(StreamPlan.Leg leg) {
        return leg.destination().columns().stream().anyMatch(column -> column.type() instanceof ForeignType);
    }

    private boolean fits(StreamPlan.Leg leg, Change change) {
        try {
            List<Write> writes = new ArrayList<>();
            leg.transform().apply(change, writes::add);
            return writes.stream().allMatch(acceptable);
        } catch (RowException misfit) {
            return false;
        }
    }

    /** An entry's change with those that correct it folded in. Empty if they cancel out. */
    Optional<Change> folded(RowErrors.Entry entry, StreamPlan.Leg leg, Change change) {
        long address = links.get(entry.id(), END_OF_HEAD);
        if (address == 0) {
            return Optional.of(change);
        }
        Row before = Images.before(change);
        Optional<Row> after = ends.read(address - 1).rows().stream().findFirst();
        if (entry.loaded() && change instanceof Change.Insert insert) {
            // The target may have an earlier state of a load's row, which must not stay behind under its key.
            Mapping mapping = leg.transform().mapping();
            boolean stays = after.filter(row -> mapping.sourceKey().isEmpty()
                            || mapping.identify(row).equals(mapping.identify(insert.after())))
                    .isPresent();
            before = stays ? null : insert.after();
        }
        if (before == null) {
            return after.map(row -> new Change.Insert(change.table(), row));
        }
        return Optional.of(
                after.isPresent()
                        ? new Change.Update(change.table(), before, after.get())
                        : new Change.Delete(change.table(), before));
    }

    void passed(RowErrors.Entry entry) {
        links.put(entry.id(), HEAD_PASSED, 1);
    }

    boolean isFoldedIntoEarlier(RowErrors.Entry entry) {
        return links.get(entry.id(), HEAD_OF_ENTRY) != 0;
    }

    boolean passedWithEarlier(RowErrors.Entry entry) {
        return links.get(links.get(entry.id(), HEAD_OF_ENTRY), HEAD_PASSED) != 0;
    }

    @Override
    public void close() {
        try (links) {
            ends.close();
        }
    }
}
