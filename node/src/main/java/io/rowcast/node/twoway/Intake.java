package io.rowcast.node.twoway;

import io.rowcast.core.Row;
import io.rowcast.store.ConflictLog;
import io.rowcast.store.PendingRows;
import io.rowcast.store.VersionedRows;
import io.rowcast.store.Versions;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Writes what one drain has found into one table's shadow.
 *
 * @param merged whether a transaction has committed since the last drain, so that the pending rows count
 */
record Intake(Shadow shadow, LongFunction<Version.Author> clock, long batch, boolean merged) {
    void change(Row row, boolean stays, long millis) {
        Row key = shadow.shape().keyOf(row);
        Row after = stays ? row : null;
        if (!merged || !shadow.pending().changed(key, after, millis)) {
            shadow.edit(key, after, clock.apply(millis), batch);
        }
    }

    /** Whether some row has this one's key, after the changes so far. */
    boolean isTaken(Row row) {
        Row key = shadow.shape().keyOf(row);
        Optional<PendingRows.Pending> changed = merged
                ? shadow.pending().get(key).filter(pending -> pending.millis().isPresent())
                : Optional.empty();
        if (changed.isPresent()) {
            return changed.get().latest() != null;
        }
        State known = shadow.latest(key);
        return known != null && known.isLive();
    }

    void empty(long millis) {
        shadow.pending().allDeleted(millis);
        shadow.rows()
                .begun(-1, batch)
                .forEach(page -> page.stream()
                        .filter(entry ->
                                !merged || shadow.pending().get(entry.key()).isEmpty())
                        .forEach(entry -> shadow.edit(entry.key(), null, clock.apply(millis), batch)));
    }

    void takePending(Versions versions) {
        if (merged) {
            shadow.pending().all().forEach(page -> versions.write(() -> page.forEach(this::take)));
        }
    }

    private void take(PendingRows.Pending pending) {
        VersionedRows.Entry entry = pending.entry();
        State state = shadow.state(entry);
        if (!state.equals(shadow.latest(entry.key()))) {
            shadow.rows().put(shadow.entry(state, entry.via(), ""), batch);
        }
        if (!entry.asker().isEmpty()) {
            shadow.rows().put(new VersionedRows.Entry(entry.key(), "", entry.key(), "", entry.asker()), batch);
        }
        pending.millis().ifPresent(millis -> shadow.edit(entry.key(), pending.latest(), clock.apply(millis), batch));
    }

    /**
     * Has each row overrule the change that a person has decided about. The conflict goes at the next drain, once that is
     * sealed.
     *
     * @return whether any row got a new version
     */
    boolean settleConflicts(Versions versions, List<ConflictLog.Numbered> resolved) {
        Set<Row> overruling = new HashSet<>();
        for (ConflictLog.Numbered each : resolved) {
            ConflictLog.Conflict conflict = each.conflict();
            if (conflict.shadow() != shadow.id()) {
                continue;
            }
            State state = shadow.latest(conflict.key());
            Version other = Version.parse(conflict.version());
            if (state != null
                    && state.version().life() != Version.Life.AWAY
                    && !state.version().follows(other)) {
                shadow.put(
                        new State(
                                state.version().overruling(other, clock.apply(System.currentTimeMillis())),
                                state.row()),
                        batch);
                overruling.add(conflict.key());
            } else if (!overruling.contains(conflict.key())) {
                versions.conflicts().remove(each.id());
            }
        }
        return !overruling.isEmpty();
    }
}
