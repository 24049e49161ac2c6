package io.rowcast.node.stream;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.transform.Mapping;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The rows that have a change set aside. A later change to one of them must wait too, and so must a row that refers to
 * one that has not arrived. Rows are known by hashes, each noted with the attempt that set it aside, and only those of
 * committed attempts and the current one count.
 */
final class HeldRows implements AutoCloseable {
    private static final long SOURCE_ROW = 1;
    private static final long TARGET_ROW = 2;
    private static final long PARENT = 3;
    private static final long COMMITTED_BEFORE = 1;

    private final Map<TableName, List<ForeignKey>> references;
    private final LongMap rows;
    private final Set<Long> committed = new HashSet<>(Set.of(COMMITTED_BEFORE));

    /** The legs that have, or had, a row here. */
    private final Set<String> legs = new HashSet<>();

    /** The legs and source tables whose rows were let go in this attempt, with a salt for their hashes. */
    private final Map<Object, Long> released = new HashMap<>();

    private long attempt = COMMITTED_BEFORE;
    private boolean addedInAttempt;

    HeldRows(List<Table> sourceTables, Scratch scratch) {
        references = sourceTables.stream()
                .flatMap(table -> table.foreignKeys().stream())
                .collect(Collectors.groupingBy(ForeignKey::parent));
        rows = new LongMap(scratch);
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    void begin() {
        attempt++;
        addedInAttempt = false;
        released.clear();
    }

    void commit() {
        if (addedInAttempt) {
            committed.add(attempt);
        }
    }

    /** Lets a leg's rows go, and tells whether it may have had any. */
    boolean release(StreamPlan.Leg leg) {
        if (!legs.contains(leg.name())) {
            return false;
        }
        released.merge(leg.name(), 1L, Long::sum);
        released.merge(leg.source().name(), 1L, Long::sum);
        return true;
    }

    void add(StreamPlan.Leg leg, Change change, List<Write> writes) {
        addedInAttempt = true;
        legs.add(leg.name());
        sourceRows(leg, change).forEach(hash -> add(hash, SOURCE_ROW));
        targetRows(leg, writes.isEmpty() ? removals(leg, change) : writes).forEach(hash -> add(hash, TARGET_ROW));
        if (leg.filling() == Traits.Filling.ACCUMULATED) {
            return;
        }
        for (ForeignKey key : references.getOrDefault(change.table().name(), List.of())) {
            List<Row> values = images(change).stream()
                    .map(row -> leg.transform().mapping().valuesOf(key.parentColumns(), row))
                    .distinct()
                    .toList();
            Row last = values.get(values.size() - 1);
            // Nothing refers to NULL, which is also all that arrives of a column that stays at another node.
            if ((change instanceof Change.Insert || values.size() > 1)
                    && !last.fields().isNull(0)) {
                add(parent(key, last), PARENT);
            }
        }
    }

    private void add(long hash, long kind) {
        if (!has(hash, kind)) {
            rows.put(hash, kind, attempt);
        }
    }

    private boolean has(long hash, long kind) {
        long setAsideIn = rows.get(hash, kind);
        return setAsideIn == attempt || committed.contains(setAsideIn);
    }

    boolean holds(StreamPlan.Leg leg, Change change, List<Write> writes) {
        if (sourceRows(leg, change).anyMatch(hash -> has(hash, SOURCE_ROW))
                || targetRows(leg, writes).anyMatch(hash -> has(hash, TARGET_ROW))) {
            return true;
        }
        List<Row> images = images(change);
        return !(change instanceof Change.Delete)
                && change.table().foreignKeys().stream()
                        .anyMatch(key -> has(
                                parent(
                                        key,
                                        leg.transform()
                                                .mapping()
                                                .valuesOf(key.columns(), images.get(images.size() - 1))),
                                PARENT));
    }

    private LongStream sourceRows(StreamPlan.Leg leg, Change change) {
        Mapping mapping = leg.transform().mapping();
        return images(change).stream().mapToLong(row -> mapping.identify(row).hash(seed(leg.name(), leg.name())));
    }

    /** For a change whose values do not fit, and so gives no write: its key may. */
    private static List<Write> removals(StreamPlan.Leg leg, Change change) {
        try {
            return leg.transform().looksUp() || leg.filling() == Traits.Filling.ACCUMULATED
                    ? List.of()
                    : images(change).stream()
                            .<Write>map(row -> new Write.Delete(
                                    leg.destination(), leg.transform().keyOf(row)))
                            .toList();
        } catch (RowException unfitKey) {
            return List.of();
        }
    }

    /** Another source row may take the same target row over. Amounts add up in any order, as do the parts of different tables. */
    private LongStream targetRows(StreamPlan.Leg leg, List<Write> writes) {
        Destination destination = leg.destination();
        boolean ordered = destination.isKeyed() && leg.filling() != Traits.Filling.ACCUMULATED;
        String whose = leg.filling() == Traits.Filling.MERGED ? leg.name() + " part" : destination.toString();
        return writes.stream()
                .filter(write -> ordered)
                .flatMap(write -> write.rows().stream())
                .mapToLong(row -> destination.identityOf(row).hash(seed(whose, leg.name())));
    }

    private long parent(ForeignKey key, Row values) {
        return values.hash(seed(key.parent() + key.parentColumns().toString(), key.parent()));
    }

    private long seed(String name, Object owner) {
        return name.hashCode() + (released.getOrDefault(owner, 0L) << Integer.SIZE);
    }

    private static List<Row> images(Change change) {
        if (change instanceof Change.Update update) {
            return List.of(update.before(), update.after());
        }
        return List.of(change instanceof Change.Insert insert ? insert.after() : ((Change.Delete) change).before());
    }

    @Override
    public void close() {
        rows.close();
    }
}
