package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.Stamped;
import io.rowcast.node.twoway.Outflow;
import io.rowcast.node.twoway.Replica;
import io.rowcast.store.CapturedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gives a {@link Stamped} table from its link's shadow, and any other from the inbox beneath. */
record TwoWayInbox(StreamContext stream, Inbox inner, Map<Long, Outflow> outflows) implements Inbox {
    /** The stream's inbox. The first time, this reads every row of the plan's two-way tables. */
    static Inbox over(Inbox inner, StreamContext stream, SourcePlan plan) {
        StreamId id = stream.id();

        List<CapturedTable> twoWay = plan.captured().values().stream()
                .filter(table -> !id.comesFromNode() && stream.isTwoWay(table.table()))
                .toList();
        if (twoWay.isEmpty()) {
            return inner;
        }
        Replica replica = stream.source().replica();
        stream.source().survey();
        Map<Long, Outflow> outflows = new HashMap<>();
        for (CapturedTable table : twoWay) {
            requireReadable(stream, table.id(), Outflow.canRead(replica, table));
            outflows.put(table.id(), new Outflow(replica, id, table));
        }
        return new TwoWayInbox(stream, inner, outflows);
    }

    private static void requireReadable(StreamContext stream, long table, boolean readable) {
        if (!readable) {
            stream.source().requireUnbroken(stream.id(), Set.of(table));
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT, "a two-way table has just been captured afresh", "run again");
        }
    }

    private Outflow outflow(long table) {
        Outflow outflow = requireNonNull(outflows.get(table));
        requireReadable(stream, table, outflow.canRead());
        return outflow;
    }

    /** The longer the range, the more of a row's states are passed over, such as one that its target refuses. */
    @Override
    public Range next(long after, long limit, boolean oneAtATime, Set<Long> tables) {
        Set<Long> oneWay = new HashSet<>(tables);
        oneWay.removeAll(outflows.keySet());
        Range range = inner.next(after, limit, oneAtATime, oneWay);
        boolean any = tables.stream()
                .filter(outflows::containsKey)
                .anyMatch(table ->
                        outflow(table).changes(after, range.last()).findAny().isPresent());
        return any ? new Range(range.last(), false, oneAtATime || range.last() == after + 1) : range;
    }

    @Override
    public void read(long after, long last, Map<Long, Table> tables, Consumer<Change> receiver) {
        Map<Long, Table> plain = new HashMap<>(tables);
        plain.values().removeIf(Stamped::is);
        if (!plain.isEmpty()) {
            inner.read(after, last, plain, receiver);
        }
        tables.forEach((id, table) -> {
            if (Stamped.is(table)) {
                outflow(id)
                        .changes(after, last)
                        .forEach(row -> receiver.accept(new Change.Insert(
                                table, row.withWidth(table.columns().size()))));
            }
        });
    }

    @Override
    public Snapshot cut(List<Table> tables) {
        Snapshot snapshot = inner.cut(tables.stream().map(Stamped::plain).toList());
        Map<TableName, Supplier<Stream<Row>>> stamped = new HashMap<>();
        outflows.forEach((id, outflow) -> stamped.put(
                outflow.table(), () -> outflow(id).all(snapshot.cut().batch())));
        return new Snapshot(snapshot.cut(), snapshot.share(), stamped);
    }

    @Override
    public long exactSince(TableName table) {
        return inner.exactSince(table);
    }

    @Override
    public long joined(TableName table) {
        return inner.joined(table);
    }
}
