package io.rowcast.node;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Names;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.Words;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The streams that a command is about. A part that is null does not narrow it. */
public record Scope(
        @Nullable String pipe,
        @Nullable String source,
        @Nullable String target,
        @Nullable String table) {
    public static final Scope ALL = new Scope(null, null, null, null);

    public static boolean isCaptured(NodeSettings settings, StreamId id) {
        PipeSettings pipe = settings.pipes().get(id.pipe());
        return pipe == null || pipe.capture().isPresent();
    }

    /** Those of these streams that are meant. A stream that has not yet begun may have any table. */
    public List<StreamId> select(Collection<StreamId> streams, Optional<StateStore> state) {
        List<StreamId> selected = streams.stream()
                .filter(id -> (pipe == null || pipe.equals(id.pipe()))
                        && (source == null || source.equals(id.sourceLink()))
                        && (target == null || target.equals(id.target())))
                .filter(id -> table == null
                        || state.flatMap(store -> store.streams()
                                        .subscription(id)
                                        .map(each -> !tables(store, each).isEmpty()))
                                .orElse(true))
                .toList();
        // A hub that no node has joined has no streams.
        if (selected.isEmpty() && !equals(ALL)) {
            throw RowcastException.unknown(
                    "no stream matches "
                            + Stream.of(pipe, source, target, table)
                                    .filter(Objects::nonNull)
                                    .collect(joining(", ")),
                    streams.isEmpty()
                            ? "a pipe to or from other nodes has none until one joins; see `rowcast node invite`"
                            : "name one of these, and a table that it has: "
                                    + streams.stream().map(StreamId::toString).collect(joining(", ")));
        }
        return selected;
    }

    public Scope withoutTable() {
        return new Scope(pipe, source, target, null);
    }

    /** Those of these tables that are meant. */
    public List<Table> choose(List<Table> tables) {
        if (table == null) {
            return tables;
        }
        return List.of(Names.find(table, tables, each -> each.name().toString())
                .orElseThrow(() -> RowcastException.setup(
                        "pipe " + pipe + " has no table " + table,
                        "name one of its "
                                + Words.tables(tables.stream().map(Table::name).toList()))));
    }

    /** The ids of the stream's tables that are meant. */
    Set<Long> tables(StateStore state, Streams.Subscription subscription) {
        if (table == null) {
            return subscription.tables();
        }
        List<CapturedTable> own = state.journal(subscription.id().source()).tables().stream()
                .filter(each -> subscription.tables().contains(each.id()))
                .toList();
        return Names.find(table, own, each -> each.table().name().toString())
                .map(each -> Set.of(each.id()))
                .orElse(Set.of());
    }
}
