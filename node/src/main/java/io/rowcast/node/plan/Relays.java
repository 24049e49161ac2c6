package io.rowcast.node.plan;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.database.SourceLink;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.router.TablePattern;
import io.rowcast.router.TableSelection;
import io.rowcast.transform.Mapping;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the tables that a pipe passes on, and that a pipe from another node has yet to create here, as at a new region.
 *
 * @param hasBegun whether a stream has created its tables
 */
record Relays(NodeSettings settings, Links links, Predicate<StreamId> hasBegun) {
    /**
     * Fails as {@link NotYetThere} if the tables that the pipe lacks are all to come from other nodes.
     *
     * @param captured the tables that a link's journal has, for which a stream never waits again
     */
    void requireArrived(PipeSettings pipe, Function<String, List<TableName>> captured) {
        List<PipeSettings> feeders = settings.pipes().values().stream()
                .filter(other -> !settings.isOwn(other.from()) && other.to().contains(pipe.from()))
                .toList();
        if (feeders.isEmpty() || !settings.sharesSource(pipe)) {
            return;
        }
        Set<TableName> tables = new HashSet<>(captured.apply(pipe.from()));
        String schema;
        try {
            SourceLink source = links.from(pipe.from());
            schema = source.schema();
            tables.addAll(source.tableNames());
        } catch (RowcastException unreadable) {
            // Planning tells of it, or does without the source.
            return;
        }
        Optional<Problem> missing = missing(pipe, tables, schema);
        if (missing.isEmpty()) {
            return;
        }
        for (PipeSettings feeder : feeders) {
            brought(feeder, pipe).forEach(tables::add);
            if (missing(pipe, tables, schema).isEmpty()) {
                throw new NotYetThere(missing.get(), "pipe " + feeder.name());
            }
        }
    }

    private static Optional<Problem> missing(PipeSettings pipe, Collection<TableName> tables, String schema) {
        List<Problem> problems = new ArrayList<>();
        pipe.tables().resolve(tables, schema, problems::add);
        return problems.stream().findFirst();
    }

    /** A pattern may bring anything that it matches, but only until its pipe has begun: after that a name is just wrong. */
    private Stream<TableName> brought(PipeSettings feeder, PipeSettings reader) {
        boolean begun = settings.streams().stream()
                .anyMatch(id ->
                        id.pipe().equals(feeder.name()) && id.target().equals(reader.from()) && hasBegun.test(id));
        List<TableName> wanted = reader.tables().tables().stream()
                .map(item -> bare(item.pattern()))
                .toList();
        return Stream.concat(
                feeder.tables().tables().stream()
                        .filter(item -> item.pattern().isName())
                        .flatMap(Relays::written),
                begun ? Stream.empty() : feeder.tables().resolveSoFar(wanted, "", problem -> {}).keySet().stream());
    }

    private static Stream<TableName> written(TableSelection.Item<TableSettings> item) {
        TableName table = bare(item.pattern());
        return item.settings().mapping().into().isEmpty()
                ? Stream.of(table)
                : item.settings().mapping().into().stream().map(into -> Mapping.targetName(table, into));
    }

    private static TableName bare(TablePattern pattern) {
        return TableName.of(pattern.text().substring(pattern.text().indexOf('.') + 1));
    }
}
