package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Capture;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.NamedType;
import io.rowcast.database.SourceLink;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.router.Routes;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.Handover;
import io.rowcast.transform.Mapping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves one pipe against its source. Its streams ask at about the same time, so they share the answer. */
final class SourcePlanner {
    private static final Duration FRESH_FOR = Duration.ofMillis(500);

    private final PipeSettings pipe;
    private final Links links;
    private final Optional<StateStore> state;
    private final Map<Seen, Answer> answers = new HashMap<>();

    private record Answer(SourcePlan plan, long nanos) {}

    /** What a stream has of its source: the captured tables that it reads, and the former definitions of the grown ones. */
    private record Seen(
            long revision, Map<TableName, CapturedTable> captured, Map<Long, Table> former, boolean captures) {}

    SourcePlanner(PipeSettings pipe, Links links, Optional<StateStore> state) {
        this.pipe = pipe;
        this.links = links;
        this.state = state;
    }

    synchronized SourcePlan plan(StreamId id) {
        answers.values().removeIf(answer -> System.nanoTime() - answer.nanos() > FRESH_FOR.toNanos());
        return answers.computeIfAbsent(seen(id), seen -> new Answer(resolve(seen), System.nanoTime()))
                .plan();
    }

    /** As the source stands, whatever is captured. */
    SourcePlan detached() {
        return resolve(new Seen(0, Map.of(), Map.of(), false));
    }

    /** Whether the pipe matches a table that the plan does not know. The {@code listed} tables may be gone by now. */
    synchronized boolean hasNewTables(SourcePlan plan, Collection<TableName> listed) {
        Predicate<Collection<TableName>> anyNew = names -> !plan.news()
                .matching()
                .containsAll(pipe.tables()
                        .resolve(names, plan.schema(), problem -> {})
                        .keySet());
        if (anyNew.test(listed) && anyNew.test(links.from(pipe.from()).tableNames())) {
            answers.clear();
            return true;
        }
        return false;
    }

    /** In this order, so that whatever grows meanwhile leaves the plan with an old revision. */
    private Seen seen(StreamId id) {
        long revision =
                state.map(store -> store.journal(pipe.from()).revision()).orElse(0L);
        Set<Long> subscribed = state.flatMap(store -> store.streams().subscription(id))
                .map(Streams.Subscription::tables)
                .orElse(Set.of());
        return new Seen(
                revision,
                captured(subscribed),
                state.map(store -> store.schemas().former(id)).orElse(Map.of()),
                true);
    }

    private Map<TableName, CapturedTable> captured(Set<Long> ids) {
        return state.stream()
                .flatMap(store -> store.journal(pipe.from()).tables().stream())
                .filter(table -> ids.contains(table.id()))
                .collect(Collectors.toMap(table -> table.table().name(), table -> table));
    }

    private SourcePlan resolve(Seen seen) {
        SourceLink source = links.from(pipe.from());
        Set<TableName> available;
        try {
            available = new LinkedHashSet<>(source.tableNames());
            if (pipe.tables().lacksAny(available, source.schema())) {
                available.addAll(pipe.tables().named(source.viewNames(), source.schema()));
            }
        } catch (RowcastException failure) {
            return withoutSource(seen, failure);
        }
        List<Problem> unusable = available.isEmpty() ? check(seen, List.of()) : List.of();
        if (!unusable.isEmpty()) {
            throw RowcastException.setup(unusable);
        }
        available.addAll(seen.captured().keySet());
        return resolve(source.schema(), source.catalog(), available, seen, source::namedTypes);
    }

    private List<Problem> check(Seen seen, List<Table> tables) {
        return seen.captures()
                ? links.method(pipe.from()).check(tables)
                : links.from(pipe.from()).checkReadable(tables);
    }

    /** A stream that has begun can deliver its backlog while its source is away. */
    private SourcePlan withoutSource(Seen seen, RowcastException failure) {
        if (seen.captured().isEmpty() || failure.kind() != RowcastException.Kind.TRANSIENT) {
            throw failure;
        }
        Journal.Source known = state.orElseThrow().journal(pipe.from()).source().orElseThrow();
        SourcePlan plan =
                resolve(known.schema(), known.catalog(), seen.captured().keySet(), seen, tables -> List.of());
        if (!plan.problems().isEmpty()) {
            throw failure;
        }
        return plan;
    }

    private SourcePlan resolve(
            String schema,
            String catalog,
            Set<TableName> available,
            Seen seen,
            Function<List<Table>, List<NamedType>> types) {
        Map<TableName, CapturedTable> captured = seen.captured();
        boolean follows = pipe.onSchemaChange() == PipeSettings.OnSchemaChange.ADD;
        List<Problem> problems = new ArrayList<>();
        Map<TableName, TableSettings> selected = pipe.hasCuts()
                ? pipe.tables().resolve(available, schema, problems::add)
                : pipe.tables().resolveSoFar(available, schema, problems::add);
        Set<TableName> matching = Set.copyOf(selected.keySet());
        Set<TableName> known = follows ? available : known(available, schema, captured.keySet());
        List<TableName> newTables =
                selected.keySet().stream().filter(name -> !known.contains(name)).toList();
        selected.keySet().retainAll(known);
        Map<TableName, Growth> grown = grown(seen);
        UnaryOperator<Table> taken = table -> follows || !grown.containsKey(table.name())
                ? table
                : grown.get(table.name()).former();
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
            List<Mapping> own = map(table, taken.apply(table), settings, captured.containsKey(name), problems);
            if (seen.captures() && !captured.containsKey(name)) {
                mixesUpEntries(table, settings).ifPresent(problems::add);
            }
            mappings.addAll(own);
            entries.add(new Routes.Entry(
                    table,
                    settings.routes(),
                    own.stream()
                            .flatMap(mapping -> mapping.maskedColumns().stream())
                            .collect(toSet()),
                    links.eventTraits(pipe.from(), name)));
        });
        Function<String, Optional<Table>> find = typed -> Names.find(typed, available, TableName::toString)
                .or(() -> Names.find(typed, available, name -> schema + "." + name))
                .map(name -> definitions.computeIfAbsent(
                        name, absent -> describe(List.of(absent), captured).get(absent)));
        Routes routes = Routes.plan(entries, find, links.from(pipe.from()).queries(), problems::add);
        if (!routes.isPlain() && problems.isEmpty()) {
            mappings.clear();
            for (Routes.Entry entry : entries) {
                Table table = taken.apply(entry.table());
                mappings.addAll(Mapping.of(
                        withinRoutes(table, routes),
                        requireNonNull(selected.get(table.name())).mapping(),
                        problems::add));
            }
        }
        List<Table> tables = Stream.concat(entries.stream().map(Routes.Entry::table), routes.extraTables().stream())
                .map(taken)
                .toList();
        Map<TableName, CapturedTable> kept = new HashMap<>(captured);
        kept.keySet().retainAll(tables.stream().map(Table::name).collect(toSet()));
        List<Growth> growths = grown.values().stream()
                .filter(growth -> kept.containsKey(growth.name()))
                .toList();
        SchemaNews news = new SchemaNews(
                seen.revision(),
                matching,
                known,
                follows ? growths : List.of(),
                follows ? List.of() : SchemaNews.refusals(pipe, newTables, growths, selected.keySet()));
        SourcePlan plan =
                new SourcePlan(schema, catalog, tables, kept, mappings, routes, news, types.apply(tables), problems);
        if (!plan.toCapture().isEmpty()) {
            problems.addAll(check(seen, plan.toCapture()));
        }
        return plan;
    }

    /** {@code taken} is the table as far as the pipe has followed its growth. */
    private List<Mapping> map(
            Table table, Table taken, TableSettings settings, boolean journaled, List<Problem> problems) {
        List<Mapping> mappings = Mapping.of(Stamped.plain(taken), settings.mapping(), problems::add);
        if (pipe.capture().equals(Optional.of(Capture.NODE))
                && !mappings.isEmpty()
                && !Stamped.is(table)
                && !new Handover(mappings).isAsItTravels()) {
            problems.add(sentOtherwise(table.name(), settings, journaled));
        }
        return mappings;
    }

    /** A created table must not refer to rows that its target may never get. */
    private static Table withinRoutes(Table table, Routes routes) {
        return table.withForeignKeys(
                table.foreignKeys().stream().filter(routes::keepsWhole).toList());
    }

    private Optional<Problem> mixesUpEntries(Table table, TableSettings settings) {
        if (!settings.toServer() || pipe.capture().isEmpty()) {
            return Optional.empty();
        }
        return links.from(pipe.from())
                .blursRows(table)
                .map(why -> settings.mapping()
                        .location()
                        .problem(
                                "table " + table.name() + " " + why
                                        + ", so capture cannot always tell a changed row from a new one,"
                                        + " and an entry could lose its password or get another's",
                                "set `capture: none`, and schedule a resync"));
    }

    /** What another node has withheld arrives as NULL, which no rule may take for the value. */
    private static Problem sentOtherwise(TableName table, TableSettings settings, boolean journaled) {
        if (journaled) {
            throw RowcastException.broken("table " + table + " was sent by other rules than the present ones");
        }
        return settings.mapping()
                .location()
                .problem(
                        "table " + table + " is sent without all that its rules need here",
                        "list every source column that the target needs under `columns`, or set `transform_at: target`");
    }

    /** The tables that were there when the pipe began, and those that it has taken or names. */
    private Set<TableName> known(Set<TableName> available, String schema, Set<TableName> captured) {
        Set<TableName> known = new HashSet<>(state.map(store -> store.schemas().known(pipe.name(), pipe.from()))
                .orElse(Set.of()));
        known.addAll(known.isEmpty() ? available : pipe.tables().named(available, schema));
        known.addAll(captured);
        return known;
    }

    private static Map<TableName, Growth> grown(Seen seen) {
        Map<TableName, Growth> grown =
                new TreeMap<>(Comparator.comparing(TableName::schema).thenComparing(TableName::name));
        seen.captured().forEach((name, table) -> {
            Table former = seen.former().getOrDefault(table.id(), table.table());
            if (!former.equals(table.table())) {
                grown.put(name, new Growth(former, table.table()));
            }
        });
        return grown;
    }

    /** A captured table keeps the definition that its journaled rows have, whatever has become of it. */
    private Map<TableName, Table> describe(Collection<TableName> names, Map<TableName, CapturedTable> captured) {
        List<TableName> fresh =
                names.stream().filter(name -> !captured.containsKey(name)).toList();
        Map<TableName, Table> tables = new HashMap<>(
                fresh.isEmpty() ? Map.of() : links.from(pipe.from()).describe(fresh));
        captured.forEach((name, table) -> tables.put(name, table.table()));
        return tables;
    }
}
