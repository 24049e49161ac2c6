package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.core.Words;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.DynamicType;
import io.rowcast.database.LinkSession;
import io.rowcast.database.PublishingLink;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.store.scratch.LongMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Stops a stream that would put a new mask in force and leave raw values under it: in a column that is no longer written,
 * or in rows that the source no longer has. Those may be the only copies, so a person must clear them.
 *
 * <p>A value counts as raw unless it is NULL, empty, or one that the load's own rules have given.
 */
final class MaskCheck implements AutoCloseable {
    private final StreamContext stream;
    private final StreamPlan plan;
    private final Map<Destination, List<String>> suspects = new LinkedHashMap<>();
    private final LongMap hashes;

    /** Which of a plain table's rows the coming work rewrites. */
    enum Rewrite {
        /** All, apart from the target's own. */
        ALL,
        /** Perhaps none. */
        SOME
    }

    MaskCheck(StreamContext stream, StreamPlan plan, BatchTarget target) {
        this(stream, plan, target instanceof DatabaseTarget, Rewrite.ALL);
    }

    private MaskCheck(StreamContext stream, StreamPlan plan, boolean intoDatabase, Rewrite rewrite) {
        this.stream = stream;
        this.plan = plan;
        this.hashes = new LongMap(stream.limits().scratch());
        if (intoDatabase && !(stream.links().to(stream.id()) instanceof PublishingLink)) {
            new ClearColumns(stream, plan)
                    .newlyMasked()
                    .forEach((destination, masked) -> suspect(destination, masked, rewrite));
        }
    }

    /**
     * For rules that come into force with no load. It ends the session's transaction.
     *
     * @param inForce the tables' rules as the target has them. Another worker may have brought the new ones in
     */
    static void requireCleared(
            StreamContext stream,
            StreamPlan plan,
            Map<TableName, Position.Filled> inForce,
            LinkSession session,
            Rewrite rewrite) {
        if (session instanceof TargetSession database) {
            try (MaskCheck check = new MaskCheck(stream, plan, true, rewrite)) {
                check.suspects
                        .keySet()
                        .removeIf(each -> plan.toCreate().stream()
                                .anyMatch(missing -> missing.name().equals(each.name())));
                check.suspects
                        .keySet()
                        .removeIf(each -> Objects.equals(
                                inForce.get(each.name()), plan.filled().get(each.name())));
                check.requireNoRawValue(
                        database::scan,
                        stream.planner().pipe(stream.id()).hasCuts()
                                ? "`rowcast resync` then gives any hash to those that the source has"
                                : "only later events then give them a hash");
            } finally {
                session.rollback();
            }
        }
    }

    private void suspect(Destination destination, List<String> masked, Rewrite rewrite) {
        boolean keepsRows = rewrite == Rewrite.SOME
                || destination.traits().filling() != Traits.Filling.COMPARED
                || legs(destination)
                        .anyMatch(leg -> leg.transform().mapping().into().keepsDeletedRows());
        List<String> columns = masked.stream()
                .filter(column -> destination.positions(List.of(column)).isEmpty()
                        || (keepsRows
                                && legs(destination)
                                        .anyMatch(leg ->
                                                leg.transform().hashedColumns().contains(column))))
                .filter(column -> !destination.traits().share().containsKey(column))
                .toList();
        if (!columns.isEmpty()) {
            suspects.put(destination, columns);
        }
    }

    private Stream<StreamPlan.Leg> legs(Destination destination) {
        return requireNonNull(plan.loadOrder().get(destination)).stream();
    }

    /** For the writes that the present rules make. */
    Consumer<Write> watching(Consumer<Write> receiver) {
        return suspects.isEmpty() ? receiver : receiver.andThen(this::note);
    }

    private void note(Write write) {
        List<String> columns = suspects.get(write.destination());
        if (columns == null) {
            return;
        }
        for (String column : columns) {
            write.destination()
                    .positions(List.of(column))
                    .ifPresent(position -> write.rows().stream()
                            .map(row -> row.project(position))
                            .forEach(value -> hashes.put(value.hash(1) | 1, value.hash(2), 1)));
        }
    }

    /** For when all of the load's writes have been given. */
    void requireNoRawValue(BatchTarget.Load load) {
        if (suspects.isEmpty()) {
            return;
        }
        load.settle();
        requireNoRawValue(load::scan, "the load then gives any hash to those that the source has");
    }

    private void requireNoRawValue(Function<Destination, RowReader.Scan> target, String refill) {
        List<Problem> problems = new ArrayList<>();
        suspects.forEach((destination, columns) -> {
            long[] raw = countRaw(target, destination, columns);
            for (int at = 0; at < raw.length; at++) {
                if (raw[at] > 0) {
                    problems.add(new Problem(
                            "column " + columns.get(at) + " of table " + destination
                                    + " is now masked, and target "
                                    + stream.id().target() + " has " + Words.count(raw[at], "unmasked value")
                                    + " there that no load would replace",
                            "set the column to NULL or empty text in this stream's rows, or delete them, and " + refill
                                    + "; or put the old rules back"));
                }
            }
        });
        if (!problems.isEmpty()) {
            throw new RowcastException(RowcastException.Kind.STOPPED, problems, null);
        }
    }

    private long[] countRaw(
            Function<Destination, RowReader.Scan> target, Destination destination, List<String> columns) {
        Map<String, String> share = destination.traits().share();
        List<String> read =
                Stream.concat(columns.stream(), share.keySet().stream()).toList();
        Destination part = new Destination(
                destination.table(),
                read,
                List.of(),
                read,
                new Traits(share, List.of(), List.of(), List.of(), Traits.Filling.COMPARED));
        List<String> empty = part.columns().stream().map(MaskCheck::emptyText).toList();
        long[] raw = new long[columns.size()];
        try (RowReader.Scan scan = target.apply(part)) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                Fields fields = row.fields();
                for (int at = 0; at < raw.length; at++) {
                    Row value = row.project(new int[] {at});
                    if (!fields.isNull(at)
                            && !Objects.equals(fields.text(at), empty.get(at))
                            && hashes.get(value.hash(1) | 1, value.hash(2)) == 0) {
                        raw[at]++;
                    }
                }
            }
        }
        return raw;
    }

    private static String emptyText(Column column) {
        return column.type() instanceof DynamicType dynamic ? dynamic.encode("") : "";
    }

    @Override
    public void close() {
        hashes.close();
    }
}
