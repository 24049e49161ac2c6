package io.rowcast.reconcile;

import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.transform.TableTransform;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies a cut to a target, parents first.
 *
 * <p>Rows already on the target, whether the user's or those of an interrupted load, are compared, so only what is
 * missing or different is written. A row that the source lacks is left alone, unless the journal shows that the source
 * removed it since the load began: only then is it known to be the stream's own. Destinations that cannot be
 * compared get every write.
 */
public final class InitialLoad {
    /** The work that a kill can undo. A save leaves the target idle for a moment, so they grow rarer. */
    private static final long FIRST_SAVE_BYTES = 16 << 20;

    private static final long MOST_SAVE_BYTES = 256 << 20;

    private final Scratch scratch;
    private final Map<Destination, Set<Integer>> overwritable;

    /** A row with no key that was not known again, in the target's spelling, would be added twice. */
    private final Map<Destination, Pairing> keyless = new HashMap<>();

    /** The tables where this pass has changed or removed a row. */
    private final Set<TableName> rewritten = new HashSet<>();

    /** Those where it has removed one. */
    private final Set<TableName> thinned = new HashSet<>();

    private long unsavedBytes;
    private long saveBytes = FIRST_SAVE_BYTES;

    /**
     * Prepares a load.
     *
     * @param overwritable for some destinations, the only positions at which a row that is there may be changed
     * @param transforms those that make the rows, which tell where the target may respell a value
     */
    public InitialLoad(Scratch scratch, Map<Destination, Set<Integer>> overwritable, List<TableTransform> transforms) {
        transforms.stream()
                .filter(transform -> !transform.destination().isKeyed() && isCompared(transform.destination()))
                .forEach(transform -> keyless.put(transform.destination(), new Pairing(transform, Request.Choice.ALL)));
        this.scratch = scratch;
        this.overwritable = overwritable;
    }

    /**
     * Writes the cut, but does not finish the load.
     *
     * @param rows gives a destination's inserts or upserts from the cut, or null to leave it alone. Those of an
     *     accumulated destination are sent once, and the others perhaps again
     * @param removals the writes to these destinations between the load's first cut and this one
     * @param saving whether to keep the work done every so often
     * @return for each compared table that has any, the number of rows of its share that are only on the target
     */
    public Map<Destination, Long> copyTo(
            BatchTarget.Load load,
            Function<Destination, BatchTarget.@Nullable Writes> rows,
            BatchTarget.Writes removals,
            boolean saving) {
        Map<Destination, BatchTarget.Writes> wanted = new LinkedHashMap<>();
        for (Destination destination : load.order()) {
            BatchTarget.Writes writes = rows.apply(destination);
            if (writes != null) {
                wanted.put(destination, writes);
            }
        }
        List<ForeignKey> cascading = wanted.keySet().stream()
                .flatMap(each -> each.table().foreignKeys().stream())
                .filter(ForeignKey::changesChildren)
                .toList();
        Map<TableName, List<String>> keys = new HashMap<>();
        wanted.keySet().forEach(each -> keys.put(each.name(), each.table().key()));
        Map<Destination, Long> extra = new LinkedHashMap<>(pass(load, wanted, removals, saving));
        // The target's cascade may have undone rows that were equal. Each pass puts right one more generation.
        for (int left = cascading.size(); left > 0; left--) {
            Set<TableName> reached = reachedBy(cascading, keys);
            Map<Destination, BatchTarget.Writes> again = new LinkedHashMap<>(wanted);
            again.keySet()
                    .removeIf(each ->
                            !reached.contains(each.name()) || each.traits().filling() == Traits.Filling.ACCUMULATED);
            if (again.isEmpty()) {
                break;
            }
            load.settle();
            extra.keySet().removeAll(again.keySet());
            extra.putAll(pass(load, again, removals, saving));
        }
        return extra;
    }

    /** The tables that the last pass may have set off a cascade into. */
    private Set<TableName> reachedBy(List<ForeignKey> cascading, Map<TableName, List<String>> keys) {
        Set<TableName> reached = new HashSet<>();
        for (boolean more = true; more; ) {
            more = reached.addAll(cascading.stream()
                    .filter(key -> mayHaveCascaded(key, keys) || reached.contains(key.parent()))
                    .map(ForeignKey::child)
                    .toList());
        }
        return reached;
    }

    /** A load changes no key. It removes one while children may still wait to leave it, or under another spelling. */
    private boolean mayHaveCascaded(ForeignKey key, Map<TableName, List<String>> keys) {
        return (thinned.contains(key.parent()) && key.onDelete().changesChildren())
                || (rewritten.contains(key.parent()) && !key.parentColumns().equals(keys.get(key.parent())));
    }

    private Map<Destination, Long> pass(
            BatchTarget.Load load,
            Map<Destination, BatchTarget.Writes> wanted,
            BatchTarget.Writes removals,
            boolean saving) {
        rewritten.clear();
        thinned.clear();
        try (TargetRows existing = new TargetRows(scratch, keyless)) {
            wanted.keySet().stream().filter(InitialLoad::isCompared).forEach(destination -> {
                try (RowReader.Scan scan = load.scan(destination)) {
                    for (Row row = scan.next(); row != null; row = scan.next()) {
                        existing.add(destination, row);
                    }
                }
            });
            wanted.forEach((destination, rows) -> {
                if (saving) {
                    save(load);
                }
                rows.sendTo(write -> {
                    copy(write, existing, load);
                    if (saving && unsavedBytes >= saveBytes) {
                        save(load);
                        saveBytes = Math.min(4 * saveBytes, MOST_SAVE_BYTES);
                    }
                });
            });
            if (!existing.unmatched().isEmpty()) {
                try (StaleRows stale = new StaleRows(existing, scratch, write -> rewrite(load, write))) {
                    removals.sendTo(stale);
                    stale.finish(load);
                }
            }
            return existing.unmatched();
        }
    }

    private static boolean isCompared(Destination destination) {
        return destination.traits().filling() == Traits.Filling.COMPARED;
    }

    private void copy(Write write, TargetRows existing, BatchTarget.Load load) {
        Destination destination = write.destination();
        Row row = write instanceof Write.Upsert upsert ? upsert.after() : ((Write.Insert) write).after();
        TargetRows.Match match = existing.match(destination, row);
        if (match == TargetRows.Match.EQUAL) {
            return;
        }
        if (match == TargetRows.Match.DIFFERENT) {
            Row after = destination.withoutInsertOnly(row);
            Set<Integer> only = overwritable.get(destination);
            rewrite(
                    load,
                    new Write.Update(destination, row, only == null ? after : destination.keep(after, only::contains)));
        } else {
            load.write(isCompared(destination) ? new Write.Insert(destination, row) : write);
        }
        unsavedBytes += row.weight();
    }

    private void save(BatchTarget.Load load) {
        load.save();
        unsavedBytes = 0;
    }

    private void rewrite(BatchTarget.Load load, Write write) {
        rewritten.add(write.destination().name());
        if (write instanceof Write.Delete || write instanceof Write.Release) {
            thinned.add(write.destination().name());
        }
        load.write(write);
    }
}
