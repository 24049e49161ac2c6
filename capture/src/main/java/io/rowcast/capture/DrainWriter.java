package io.rowcast.capture;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.BatchWriter;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a drain's changes as the journal's next batch, in an order in which they can be replayed. */
record DrainWriter(
        Journal journal,
        Scratch scratch,
        Map<TableName, Long> ids,
        @Nullable DrainWatcher watcher) {
    static DrainWriter of(
            Journal journal, Scratch scratch, List<CapturedTable> tables, @Nullable DrainWatcher watcher) {
        return new DrainWriter(
                journal,
                scratch,
                tables.stream().collect(Collectors.toMap(each -> each.table().name(), CapturedTable::id)),
                watcher);
    }

    /** Gives the batch, not yet sealed. */
    BatchWriter write(ChangeLog.Drain drain) {
        BatchWriter batch;
        if (drain.isOrdered()) {
            batch = append();
            drain.sendTo(recorded -> add(batch, recorded.change(), recorded.epochMillis()));
        } else {
            batch = writeChained(drain);
        }
        byId(drain.grown()).forEach(batch::redefine);
        if (watcher != null) {
            watcher.finish(batch);
        }
        return batch;
    }

    private BatchWriter append() {
        if (watcher != null) {
            watcher.startOver();
        }
        return journal.append();
    }

    /** The recorded order is nearly always right, so it is written at once, and written over if it was not. */
    private BatchWriter writeChained(ChangeLog.Drain drain) {
        try (Traces traces = new Traces(scratch);
                ChangeSpool kept = new ChangeSpool(scratch);
                LongArray times = new LongArray(scratch)) {
            BatchWriter recordedOrder = append();
            long[] oldestMillis = {Long.MAX_VALUE};
            drain.sendTo(recorded -> {
                if (watcher != null) {
                    times.set(traces.count(), recorded.epochMillis());
                }
                traces.add(recorded);
                if (!drain.isRepeatable()) {
                    kept.append(recorded.change());
                }
                oldestMillis[0] = Math.min(oldestMillis[0], recorded.epochMillis());
                add(recordedOrder, recorded.change(), recorded.epochMillis());
            });
            try (Chain chain = new Chain(traces, scratch)) {
                if (!chain.solve(drain.peek()
                        .map(peek -> LiveStarts.of(traces, scratch, drain::sendTo, peek))
                        .orElse(Starts.UNKNOWN))) {
                    return recordedOrder;
                }
                BatchWriter chained = append();
                try (Replay replay = new Replay(
                        traces,
                        chain,
                        scratch,
                        (change, place) ->
                                add(chained, change, watcher == null ? oldestMillis[0] : times.get(place)))) {
                    if (drain.isRepeatable()) {
                        drain.sendTo(recorded -> replay.accept(recorded.change()));
                    } else {
                        kept.forEach(replay);
                    }
                }
                return chained;
            }
        }
    }

    private void add(BatchWriter batch, Change change, long epochMillis) {
        long id = requireNonNull(ids.get(change.table().name()));
        batch.add(id, change, epochMillis);
        if (watcher != null) {
            watcher.saw(id, change, epochMillis);
        }
    }

    <T> Map<Long, T> byId(Map<TableName, T> byName) {
        return byName.entrySet().stream()
                .collect(Collectors.toMap(entry -> ids.get(entry.getKey()), Map.Entry::getValue));
    }
}
