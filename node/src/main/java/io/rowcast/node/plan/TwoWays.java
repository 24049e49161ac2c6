package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;

import io.rowcast.config.Location;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.node.settings.Address;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.router.TablePattern;
import io.rowcast.router.TableSelection;
import io.rowcast.transform.IntoSettings;
import io.rowcast.transform.Mapping;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the tables that flow both ways. It goes by the pipes alone, so two nodes agree without asking one another. */
public final class TwoWays {
    /** What a pipe may call the own schema of another node's link. */
    private static final List<String> USUAL_SCHEMAS = List.of("public", "main");

    private final NodeSettings settings;
    private final Links links;

    /** The captured streams between databases whose target has a way back to their source. */
    private final Set<StreamId> looping;

    private final Map<TableName, List<Circuit.Hop>> carriers = new ConcurrentHashMap<>();
    private final Map<Place, Optional<Circuit>> circuits = new ConcurrentHashMap<>();

    private record Place(String link, TableName table) {}

    TwoWays(NodeSettings settings, Links links) {
        this.settings = settings;
        this.links = links;
        List<StreamId> streams = settings.streams().stream()
                .filter(id -> pipe(id).capture().isPresent() && isDatabase(id.sourceLink()) && isDatabase(id.target()))
                .toList();
        Map<String, List<String>> onward = onward(streams.stream(), StreamId::sourceLink, StreamId::target);
        Map<String, List<String>> back = onward(streams.stream(), StreamId::target, StreamId::sourceLink);
        // Every stream has an end at this node, which has few links, however many members it has.
        Map<String, Set<String>> rounds = new HashMap<>();
        looping = streams.stream()
                .filter(id -> rounds.computeIfAbsent(
                                id.comesFromNode() ? id.target() : id.sourceLink(), own -> round(own, onward, back))
                        .containsAll(List.of(id.sourceLink(), id.target())))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Only members are ever added to the settings of running links. */
    boolean isOf(NodeSettings node) {
        return node.neighbours().members().size()
                == settings.neighbours().members().size();
    }

    private PipeSettings pipe(StreamId id) {
        return requireNonNull(settings.pipes().get(id.pipe()));
    }

    private boolean isDatabase(String link) {
        return !settings.isOwn(link) || links.settings(link).address() instanceof Address.OfDatabase;
    }

    private static Map<String, List<String>> onward(
            Stream<StreamId> streams, Function<StreamId, String> from, Function<StreamId, String> to) {
        return streams.collect(Collectors.groupingBy(from, Collectors.mapping(to, Collectors.toList())));
    }

    /** The links that this one reaches and is reached by, itself among them. */
    private static Set<String> round(String link, Map<String, List<String>> forth, Map<String, List<String>> back) {
        Set<String> round = reach(link, each -> forth.getOrDefault(each, List.of()).stream());
        round.retainAll(reach(link, each -> back.getOrDefault(each, List.of()).stream()));
        return round;
    }

    /** The start is among them. */
    private static <T> Set<T> reach(T start, Function<T, Stream<T>> next) {
        Set<T> reached = new HashSet<>(List.of(start));
        for (Deque<T> open = new ArrayDeque<>(reached); !open.isEmpty(); ) {
            next.apply(open.remove()).filter(reached::add).forEach(open::add);
        }
        return reached;
    }

    /** The table's circuit, if the stream is part of one. */
    public Optional<Circuit> of(StreamId id, TableName table) {
        return looping.contains(id)
                ? at(id.comesFromNode() ? id.target() : id.source(), table)
                        .filter(circuit -> circuit.hop(id).isPresent())
                : Optional.empty();
    }

    public Optional<Circuit> at(String link, TableName table) {
        return circuits.computeIfAbsent(new Place(link, table), place -> {
            List<Circuit.Hop> plain =
                    carriers(table).stream().filter(Circuit.Hop::isPlain).toList();
            Map<String, List<String>> forth =
                    onward(plain.stream().map(Circuit.Hop::id), StreamId::sourceLink, StreamId::target);
            Map<String, List<String>> back =
                    onward(plain.stream().map(Circuit.Hop::id), StreamId::target, StreamId::sourceLink);
            Set<String> round = round(link, forth, back);
            return Optional.of(plain.stream()
                            .filter(hop -> round.contains(hop.from()) && round.contains(hop.to()))
                            .toList())
                    .filter(hops -> !hops.isEmpty())
                    .map(hops -> new Circuit(settings, hops));
        });
    }

    private List<Circuit.Hop> carriers(TableName table) {
        return carriers.computeIfAbsent(
                table,
                name -> looping.stream()
                        .flatMap(id -> ownSchemas(id).stream()
                                .flatMap(schema -> Stream.ofNullable(pipe(id).tables()
                                        .resolve(List.of(name), schema, absent -> {})
                                        .get(name)))
                                .limit(1)
                                .map(item -> new Circuit.Hop(id, pipe(id), item)))
                        .toList());
    }

    /** The source is asked only if the pipe spells out a schema, so that a link which is away holds up no other. */
    private List<String> ownSchemas(StreamId id) {
        TableSelection<TableSettings> tables = pipe(id).tables();
        if (Stream.concat(tables.tables().stream().map(TableSelection.Item::pattern), tables.exclude().stream())
                .noneMatch(pattern -> pattern.text().contains("."))) {
            return List.of("");
        }
        return id.comesFromNode()
                ? USUAL_SCHEMAS
                : List.of(links.from(id.source()).schema());
    }

    /** What keeps a stream from carrying its tables round, or makes no sense for those that it does not. */
    List<Problem> problems(StreamId id, SourcePlan source) {
        List<Problem> problems = new ArrayList<>();
        Map<TableName, TableSettings> items = pipe(id).tables()
                .resolve(
                        source.mappings().stream()
                                .map(mapping -> mapping.source().name())
                                .toList(),
                        source.schema(),
                        absent -> {});
        for (Table table : source.tables()) {
            TableSettings item = items.get(table.name());
            Optional<Circuit> circuit = of(id, table.name());
            if (item == null) {
                continue;
            }
            Location at = item.mapping().location();
            circuit.ifPresent(
                    found -> problems.addAll(found.problems(found.hop(id).orElseThrow(), Stamped.plain(table))));
            if (circuit.isPresent() && settings.state().isShared()) {
                problems.add(at.problem(
                        "table " + table.name()
                                + " flows both ways, and its versions cannot be kept in a PostgreSQL `state`",
                        "set `state` to a folder, or let the table flow one way only"));
            } else if (circuit.isEmpty() && comesBack(id, table.name())) {
                problems.add(
                        at.problem(
                                "the changes of table " + table.name() + " come back to link " + id.sourceLink()
                                        + ", and not every pipe on their way is a plain copy",
                                "remove `into`, `key`, `origin_column` and `owner_column` from it in each direction, or let it flow one way only"));
            } else if (id.comesFromNode() && circuit.isPresent() != Stamped.is(table)) {
                problems.add(
                        at.problem(
                                "table " + table.name() + " flows both ways at only one end of stream " + id,
                                "wait until that node has the same pipes; name the table without its schema; and let a pipe carry it straight back"));
            } else if (circuit.isEmpty() && item.conflicts().isGiven() && isNamed(id, item)) {
                problems.add(at.problem(
                        "table " + table.name()
                                + " has `conflict` or `counters`, and no captured pipe carries it back to link "
                                + id.sourceLink(),
                        "add a pipe in the other direction, or remove them"));
            }
        }
        return problems;
    }

    /** One of a pipe's targets is enough, and a pattern may also match tables that go one way. */
    private boolean isNamed(StreamId id, TableSettings item) {
        return pipe(id).to().size() == 1
                && settings.farEnd(id).isEmpty()
                && pipe(id).tables().tables().stream()
                        .anyMatch(each ->
                                each.pattern().isName() && each.settings().equals(item));
    }

    private boolean comesBack(StreamId id, TableName table) {
        Place start = new Place(id.sourceLink(), table);
        return looping.contains(id)
                && carriers(table).stream()
                        .filter(hop -> hop.id().equals(id))
                        .flatMap(hop -> written(hop, table))
                        .anyMatch(first -> reach(
                                        first,
                                        place -> carriers(place.table()).stream()
                                                .filter(hop -> hop.from().equals(place.link()))
                                                .flatMap(hop -> written(hop, place.table())))
                                .contains(start));
    }

    private static Stream<Place> written(Circuit.Hop hop, TableName table) {
        List<IntoSettings> into = hop.item().mapping().into();
        return (into.isEmpty() ? Stream.of(table) : into.stream().map(item -> Mapping.targetName(table, item)))
                .map(name -> new Place(hop.to(), name));
    }

    /**
     * Fails as {@link NotYetThere} if all that the pipe misses at its source is on its way there.
     *
     * @param captured the tables that the journal of a link has
     * @param hasBegun whether a stream has created its tables
     */
    void requireArrived(StreamId id, Function<String, List<TableName>> captured, Predicate<StreamId> hasBegun) {
        if (!looping.contains(id) || id.comesFromNode()) {
            return;
        }
        Set<TableName> tables = new HashSet<>(captured.apply(id.source()));
        try {
            tables.addAll(links.from(id.source()).tableNames());
        } catch (RowcastException unreadable) {
            // A SQLite file that is yet to be made counts as wrongly set up.
            if (unreadable.kind() != RowcastException.Kind.SETUP) {
                return;
            }
        }
        Optional<Problem> missing = missing(id, tables);
        if (missing.isEmpty()) {
            return;
        }
        boolean fromAfar = looping.stream()
                .anyMatch(
                        other -> other.comesFromNode() && other.target().equals(id.source()) && !hasBegun.test(other));
        looping.stream()
                .map(StreamId::source)
                .filter(settings::isOwn)
                .distinct()
                .flatMap(link -> tableNames(link).stream())
                .filter(table -> of(id, table).isPresent())
                .forEach(tables::add);
        List<TableName> named = pipe(id).tables().tables().stream()
                .map(TableSelection.Item::pattern)
                .filter(TablePattern::isName)
                .map(pattern -> TableName.of(pattern.text()))
                .toList();
        named.stream().filter(table -> fromAfar && of(id, table).isPresent()).forEach(tables::add);
        if ((fromAfar && named.isEmpty()) || missing(id, tables).isEmpty()) {
            throw new NotYetThere(missing.get(), "the pipe in the other direction");
        }
    }

    private Optional<Problem> missing(StreamId id, Set<TableName> tables) {
        List<Problem> problems = new ArrayList<>();
        pipe(id).tables().resolve(tables, ownSchemas(id).get(0), problems::add);
        return problems.stream().findFirst();
    }

    /** A link that cannot be read is reported by its own streams. */
    private List<TableName> tableNames(String link) {
        try {
            return links.from(link).tableNames();
        } catch (RowcastException unreadable) {
            return List.of();
        }
    }
}
