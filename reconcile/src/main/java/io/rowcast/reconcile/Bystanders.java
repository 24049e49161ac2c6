package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.LinkSession;
import io.rowcast.database.TargetLink;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.transform.Outline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the extra rows whose deletion the target would cascade to a row that is no difference, or is none that the
 * repair removes: one of another table or share, one that this run did not look at, or one that is right as it is.
 * Nothing could bring such a row back. Only the target knows them all, so it is asked, while the stream is held.
 */
final class Bystanders implements AutoCloseable {
    private final List<TableRun> runs;
    private final List<TableRun> losing;
    private final List<ForeignKey> keys;
    private final Map<TableName, Table> children;
    private final Scratch scratch;

    /** The references, as their children spell them, that will outlast the repair. */
    private final RowCounts lasting;

    /** {@code losing} are those of the runs that may delete a row. */
    Bystanders(List<TableRun> runs, List<TableRun> losing, TargetLink target, Scratch scratch) {
        this.runs = runs;
        this.losing = losing;
        this.scratch = scratch;
        this.keys = losing.isEmpty() ? List.of() : cascadingKeys(losing, target);
        this.children = keys.isEmpty()
                ? Map.of()
                : target.describe(keys.stream().map(ForeignKey::child).collect(toSet()));
        this.lasting = new RowCounts(scratch);
        if (!children.isEmpty()) {
            try (Snapshot now = target.openSnapshot(List.copyOf(children.values()))) {
                keys.stream().filter(key -> children.containsKey(key.child())).forEach(key -> look(key, now));
            } catch (RuntimeException failure) {
                lasting.close();
                throw failure;
            }
        }
    }

    private static List<ForeignKey> cascadingKeys(List<TableRun> losing, TargetLink target) {
        try (LinkSession session = target.openTarget()) {
            if (!(session instanceof TargetSession sql)) {
                return List.of();
            }
            return sql
                    .reactions(losing.stream()
                            .map(run -> run.pairing().destination().name())
                            .collect(toSet()))
                    .references()
                    .stream()
                    .filter(key -> key.onDelete().changesChildren())
                    .toList();
        }
    }

    /** The table of a row that would go with this extra one, or be changed. */
    Optional<TableName> of(TableRun run, Difference extra) {
        return keys.stream()
                .filter(key -> writes(run, key.parent()) && losing.contains(run))
                .filter(key -> !children.containsKey(key.child())
                        || referenceTo(key, run, extra)
                                .filter(values -> lasting.get(name(key, values)) > 0)
                                .isPresent())
                .map(ForeignKey::child)
                .findFirst();
    }

    private void look(ForeignKey key, Snapshot now) {
        List<TableRun> ofChild =
                runs.stream().filter(run -> writes(run, key.child())).toList();
        List<Column> identity =
                ofChild.isEmpty() ? List.of() : ofChild.get(0).pairing().keyColumns();
        try (RowCounts leaving = new RowCounts(scratch)) {
            ofChild.forEach(run -> run.differences().forEach(child -> note(key, run.pairing(), child, leaving)));
            Question question = new Question(key, identity, leaving, now);
            for (TableRun run :
                    losing.stream().filter(each -> writes(each, key.parent())).toList()) {
                Batches.of(
                        receiver -> run.differences().forEach(difference -> {
                            if (difference.source() == null) {
                                referenceTo(key, run, difference).ifPresent(receiver);
                            }
                        }),
                        values -> ask(question, values));
            }
        }
    }

    /** Notes the reference that the source gives a child, and whether the repair takes it from its present parent. */
    private void note(ForeignKey key, Pairing pairing, Difference child, RowCounts leaving) {
        Row source = child.source();
        Row target = child.target();
        if (source != null) {
            pairing.valuesOf(key.columns(), source).ifPresent(values -> lasting.put(name(key, values), 1));
        }
        if (target != null
                && (source == null
                        ? pairing.outline().absence() == Outline.Absence.DELETED
                        : pairing.differsIn(key.columns(), child))) {
            leaving.add(pairing.destination().identityOf(target), 1);
        }
    }

    /** {@code leaving} counts children by their {@code identity} columns. */
    private record Question(ForeignKey key, List<Column> identity, RowCounts leaving, Snapshot now) {}

    private void ask(Question question, Set<Row> values) {
        ForeignKey key = question.key();
        List<Column> referring = referringColumns(key);
        List<Column> read = Stream.concat(referring.stream(), question.identity().stream())
                .distinct()
                .toList();
        int[] reference = referring.stream().mapToInt(read::indexOf).toArray();
        int[] identity = question.identity().stream().mapToInt(read::indexOf).toArray();
        boolean respelled = false;
        try (RowCounts seen = new RowCounts(scratch);
                RowReader.Scan scan = question.now()
                        .scan(
                                requireNonNull(children.get(key.child())),
                                read,
                                new Snapshot.Among(referring, List.copyOf(values)))) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                long leaving = identity.length == 0 ? 0 : question.leaving().get(row.project(identity));
                if (leaving == 0 || seen.add(row.project(identity), 1) > leaving) {
                    Row parent = values.size() == 1 ? values.iterator().next() : row.project(reference);
                    lasting.put(name(key, parent), 1);
                    respelled |= !values.contains(parent);
                }
            }
        }
        // Under a collation, only the target can say whose child that was.
        if (respelled) {
            values.forEach(value -> ask(question, Set.of(value)));
        }
    }

    private Optional<Row> referenceTo(ForeignKey key, TableRun run, Difference extra) {
        Table parent = run.pairing().destination().table();
        return run.pairing()
                .valuesOf(key.parentColumns(), extra.row())
                .flatMap(values -> Handle.convert(
                        values, key.parentColumns().stream().map(parent::column).toList(), referringColumns(key)));
    }

    private List<Column> referringColumns(ForeignKey key) {
        return key.columns().stream()
                .map(requireNonNull(children.get(key.child()))::column)
                .toList();
    }

    private static Row name(ForeignKey key, Row values) {
        return Row.of(key.child() + " " + key.columns() + " " + key.parent(), values.toString());
    }

    private static boolean writes(TableRun run, TableName table) {
        return run.pairing().destination().name().equals(table);
    }

    @Override
    public void close() {
        lasting.close();
    }
}
