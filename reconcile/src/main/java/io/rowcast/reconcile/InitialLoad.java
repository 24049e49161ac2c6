package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.scratch.Scratch;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Copies a cut to a target, parents first.
 *
 * <p>Rows already on the target, whether the user's or those of an interrupted load, are compared, so only what is
 * missing or different is written. A row that the source lacks is left alone, unless the journal shows that the source
 * removed it since the load began: only then is it known to be the stream's own.
 */
public final class InitialLoad {
    /** The work that a kill can undo. */
    private static final long SAVE_BYTES = 16 << 20;

    private static final int PROGRESS_ROWS = 1000;

    private final RowReader source;
    private final Map<Destination, Feed> feeds;
    private final Scratch scratch;
    private final Progress progress;

    /** The tables where this pass has changed or removed a row. */
    private final Set<TableName> rewritten = new HashSet<>();

    private boolean repeating;
    private long unsavedBytes;

    /** Where a destination's rows come from: a source table, through its transform. */
    public record Feed(Table table, BiConsumer<Change, Consumer<Write>> transform) {}

    /** Hears how a load is going. It is called often, on the load's thread. */
    public interface Progress {
        void begin(long estimatedRows);

        void advance(TableName table, long rows);
    }

    public InitialLoad(RowReader source, Map<Destination, Feed> feeds, Scratch scratch, Progress progress) {
        this.source = source;
        this.feeds = feeds;
        this.scratch = scratch;
        this.progress = progress;
    }

    /**
     * Writes the cut, but does not finish the load.
     *
     * @param sinceBeginning the writes to these destinations between the load's first cut and this one
     * @param saving whether to keep the work done every so often
     * @return for each table that has any, the number of rows that are only on the target
     */
    public Map<Destination, Long> copyTo(BatchTarget.Load load, BatchTarget.Writes sinceBeginning, boolean saving) {
        progress.begin(feeds.values().stream()
                .mapToLong(feed -> source.estimateRows(feed.table()))
                .sum());
        Set<TableName> parents = parentsThatCascadeByValue();
        Map<Destination, Long> extra = pass(load, sinceBeginning, saving);
        // The target's cascade may have undone rows that were equal. Each pass puts right one more generation.
        for (int left = parents.size(); left > 0 && !Collections.disjoint(rewritten, parents); left--) {
            load.settle();
            repeating = true;
            extra = pass(load, sinceBeginning, saving);
        }
        return extra;
    }

    /** A load changes no key, and removes no key that the source has, so only other references can cascade. */
    private Set<TableName> parentsThatCascadeByValue() {
        Map<TableName, List<String>> keys = new HashMap<>();
        feeds.keySet().forEach(each -> keys.put(each.name(), each.table().key()));
        return feeds.keySet().stream()
                .flatMap(each -> each.table().foreignKeys().stream())
                .filter(key -> key.changesChildren() && !key.parentColumns().equals(keys.get(key.parent())))
                .map(ForeignKey::parent)
                .collect(Collectors.toSet());
    }

    private Map<Destination, Long> pass(BatchTarget.Load load, BatchTarget.Writes sinceBeginning, boolean saving) {
        rewritten.clear();
        try (TargetRows existing = new TargetRows(scratch)) {
            for (Destination destination : load.order()) {
                try (RowReader.Scan scan = load.rows().scan(destination.table(), destination.columns())) {
                    for (Row row = scan.next(); row != null; row = scan.next()) {
                        existing.add(destination, row);
                    }
                }
            }
            for (Destination destination : load.order()) {
                if (saving) {
                    load.save();
                }
                copy(destination, existing, load, saving);
            }
            if (!existing.unmatched().isEmpty()) {
                sinceBeginning.sendTo(write -> removeIfStale(write, existing, load));
            }
            return existing.unmatched();
        }
    }

    private void copy(Destination destination, TargetRows existing, BatchTarget.Load load, boolean saving) {
        Feed feed = requireNonNull(feeds.get(destination));
        boolean comparing = existing.hasAny(destination);
        Consumer<Write> writer = write -> {
            Row row = write instanceof Write.Upsert upsert ? upsert.after() : ((Write.Insert) write).after();
            TargetRows.Match match = comparing ? existing.match(destination, row) : TargetRows.Match.MISSING;
            if (match != TargetRows.Match.EQUAL) {
                write(
                        load,
                        match == TargetRows.Match.MISSING
                                ? new Write.Insert(destination, row)
                                : new Write.Update(destination, row, row));
                unsavedBytes += row.weight();
            }
        };
        long rows = 0;
        try (RowReader.Scan scan = source.scan(feed.table(), feed.table().columns())) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                feed.transform().accept(new Change.Insert(feed.table(), row), writer);
                if (++rows == PROGRESS_ROWS) {
                    advance(destination, rows);
                    rows = 0;
                }
                if (saving && unsavedBytes >= SAVE_BYTES) {
                    load.save();
                    unsavedBytes = 0;
                }
            }
        }
        advance(destination, rows);
    }

    private void advance(Destination destination, long rows) {
        progress.advance(destination.name(), repeating ? 0 : rows);
    }

    private void write(BatchTarget.Load load, Write write) {
        if (!(write instanceof Write.Insert)) {
            rewritten.add(write.destination().name());
        }
        load.write(write);
    }

    private void removeIfStale(Write write, TargetRows existing, BatchTarget.Load load) {
        Destination destination = write.destination();
        if (write instanceof Write.Delete delete && existing.claim(destination, delete.before())) {
            write(load, delete);
        } else if (write instanceof Write.Update update && existing.claim(destination, update.before())) {
            write(load, new Write.Delete(destination, update.before()));
        } else if (write instanceof Write.Mark mark && existing.claim(destination, mark.after())) {
            write(load, mark);
        } else if (write instanceof Write.Truncate) {
            existing.claimAll(destination, row -> write(load, new Write.Delete(destination, row)));
        } else if (write instanceof Write.MarkAll all) {
            existing.claimAll(
                    destination,
                    row -> write(load, new Write.Mark(destination, all.after().over(row))));
        }
    }
}
