package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Database;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.router.Routes;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import io.rowcast.transform.Mapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves one pipe against its source. Its streams ask at about the same time, so they share the answer. */
final class SourcePlanner {
    private static final Duration FRESH_FOR = Duration.ofMillis(500);

    private final PipeSettings pipe;
    private final Links links;
    private final Optional<StateStore> state;
    private final Map<Set<Long>, Answer> answers = new HashMap<>();

    private record Answer(SourcePlan plan, long nanos) {}

    SourcePlanner(PipeSettings pipe, Links links, Optional<StateStore> state) {
        this.pipe = pipe;
        this.links = links;
        this.state = state;
    }

    /** The plan for a stream that already reads the captured tables with these ids. */
    synchronized SourcePlan plan(Set<Long> subscribed) {
        answers.values().removeIf(answer -> System.nanoTime() - answer.nanos() > FRESH_FOR.toNanos());
        return answers.computeIfAbsent(subscribed, ids -> new Answer(resolve(captured(ids)), System.nanoTime()))
                .plan();
    }

    private Map<TableName, CapturedTable> captured(Set<Long> ids) {
        return state.stream()
                .flatMap(store -> store.journal(pipe.from()).tables().stream())
                .filter(table -> ids.contains(table.id()))
                .collect(Collectors.toMap(table -> table.table().name(), table -> table));
    }

    private SourcePlan resolve(Map<TableName, CapturedTable> captured) {
        Database source = links.database(pipe.from());
        Set<TableName> available;
        try {
            available = new LinkedHashSet<>(source.tableNames());
        } catch (RowcastException failure) {
            return withoutSource(captured, failure);
        }
        List<Problem> unusable = available.isEmpty() ? source.checkSource(List.of()) : List.of();
        if (!unusable.isEmpty()) {
            throw RowcastException.setup(unusable);
        }
        available.addAll(captured.keySet());
        return resolve(source.schema(), source.catalog(), available, captured);
    }

    /** A stream that has begun can deliver its backlog while its source is away. */
    private SourcePlan withoutSource(Map<TableName, CapturedTable> captured, RowcastException failure) {
        if (captured.isEmpty() || failure.kind() != RowcastException.Kind.TRANSIENT) {
            throw failure;
        }
        Journal.Source known = state.orElseThrow().journal(pipe.from()).source().orElseThrow();
        SourcePlan plan = resolve(known.schema(), known.catalog(), captured.keySet(), captured);
        if (!plan.problems().isEmpty()) {
            throw failure;
        }
        return plan;
    }

    private SourcePlan resolve(
            String schema, String catalog, Set<TableName> available, Map<TableName, CapturedTable> captured) {
        Database source = links.database(pipe.from());
        List<Problem> problems = new ArrayList<>();
        Map<TableName, TableSettings> selected = pipe.tables().resolve(available, schema, problems::add);
        Map<TableName, Table> definitions = describe(selected.keySet(), captured);
        List<Mapping> mappings = new ArrayList<>();
        List<Routes.Entry> entries = new ArrayList<>();
        selected.forEach((name, settings) -> {
            Table table = definitions.get(name);
            if (table == null) {
                problems.add(settings.mapping()
                        .location()
                        .problem(
                                "table " + name + " has no columns, or has just been dropped",
                                "exclude it from the pipe"));
                return;
            }
            List<Mapping> own = Mapping.of(table, settings.mapping(), problems::add);
            mappings.addAll(own);
            entries.add(new Routes.Entry(
                    table,
                    settings.routes(),
                    own.stream()
                            .flatMap(mapping -> mapping.maskedColumns().stream())
                            .collect(toSet())));
        });
        Function<String, Optional<Table>> find = typed -> Names.find(typed, available, TableName::toString)
                .or(() -> Names.find(typed, available, name -> schema + "." + name))
                .map(name -> definitions.computeIfAbsent(
                        name, absent -> describe(List.of(absent), captured).get(absent)));
        Routes routes = Routes.plan(entries, find, source.queries(), problems::add);
        if (!routes.isPlain() && problems.isEmpty()) {
            // A created table must not refer to rows that its target may never get.
            mappings.clear();
            for (Routes.Entry entry : entries) {
                Table table = entry.table();
                Table whole = table.withForeignKeys(
                        table.foreignKeys().stream().filter(routes::keepsWhole).toList());
                mappings.addAll(Mapping.of(
                        whole, requireNonNull(selected.get(table.name())).mapping(), problems::add));
            }
        }
        List<Table> tables = Stream.concat(entries.stream().map(Routes.Entry::table), routes.extraTables().stream())
                .toList();
        Map<TableName, CapturedTable> kept = new HashMap<>(captured);
        kept.keySet().retainAll(tables.stream().map(Table::name).collect(toSet()));
        SourcePlan plan = new SourcePlan(schema, catalog, tables, kept, mappings, routes, problems);
        if (!plan.toCapture().isEmpty()) {
            problems.addAll(source.checkSource(plan.toCapture()));
        }
        return plan;
    }

    /** A captured table keeps the definition that its journaled rows have, whatever has become of it. */
    private Map<TableName, Table> describe(Collection<TableName> names, Map<TableName, CapturedTable> captured) {
        List<TableName> fresh =
                names.stream().filter(name -> !captured.containsKey(name)).toList();
        Map<TableName, Table> tables = new HashMap<>(
                fresh.isEmpty() ? Map.of() : links.database(pipe.from()).describe(fresh));
        captured.forEach((name, table) -> tables.put(name, table.table()));
        return tables;
    }
}
