package io.rowcast.node.plan;

import io.rowcast.database.TargetPlanning;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.LinkSession;
import io.rowcast.database.NamedType;
import io.rowcast.database.PublishingLink;
import io.rowcast.database.TargetLink;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import io.rowcast.transform.TargetSchema;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out streams' plans. It gathers every problem that it can before it fails. */
public final class Planner {
    private static final int HASH_KEY_BYTES = 32;

    private final NodeSettings settings;
    private final Links links;
    private final Optional<StateStore> state;
    private final TableClaims claims = new TableClaims();
    private final Map<List<String>, SourcePlanner> sources = new ConcurrentHashMap<>();

    /** Before the first run there is no key yet, and hashes are only shown. */
    private final byte[] nodeHashKey;

    /** A stream's plan, with the position that its target has. */
    public record Planned(StreamPlan plan, Optional<Position> position) {}

    public Planner(NodeSettings settings, Links links, Optional<StateStore> state) {
        this.settings = settings;
        this.links = links;
        this.state = state;
        this.nodeHashKey =
                state.map(StateStore::hashKey).orElseGet(() -> new SecureRandom().generateSeed(HASH_KEY_BYTES));
    }

    public PipeSettings pipe(StreamId id) {
        return settings.pipe(id);
    }

    private SourcePlanner sourcePlanner(StreamId id) {
        return sources.computeIfAbsent(
                List.of(id.pipe(), id.source()), key -> new SourcePlanner(pipe(id), links, state));
    }

    public SourcePlan source(StreamId id) {
        SourcePlanner planner = sourcePlanner(id);
        if (pipe(id).capture().isEmpty()) {
            return planner.detached();
        }
        links.twoWays().requireArrived(id, this::capturedNames, this::hasBegun);
        SourcePlan plan = planner.plan(id);
        return plan.with(links.twoWays().problems(id, plan));
    }

    private List<TableName> capturedNames(String link) {
        return state.stream()
                .flatMap(store -> store.journal(link).tables().stream())
                .map(table -> table.table().name())
                .toList();
    }

    private boolean hasBegun(StreamId id) {
        return state.flatMap(store -> store.streams().subscription(id))
                .filter(found -> found.applied().isPresent())
                .isPresent();
    }

    /** As the source stands, whatever has become of its capture. */
    public SourcePlan detachedSource(StreamId id) {
        return sourcePlanner(id).detached();
    }

    /** For a stream that this node sends. */
    public Wire wire(StreamId id, SourcePlan source, Predicate<Table> isTwoWay) {
        return new Wire(
                source,
                isTwoWay,
                links.from(id.source()).queries(),
                pipe(id).hashKey().map(key -> key.getBytes(UTF_8)),
                nodeHashKey);
    }

    /** Plans a stream by its two ends as they stand, whatever has become of its capture and its position. */
    public Planned detached(StreamId id, LinkSession session) {
        return plan(id, sourcePlanner(id).detached(), session, false);
    }

    /** Whether the stream must be planned afresh, now that its source has these tables. */
    public boolean hasNewTables(StreamId id, SourcePlan plan, Collection<TableName> listed) {
        return sourcePlanner(id).hasNewTables(plan, listed);
    }

    /** The plan's transforms make their lookups on the target through this session. */
    public Planned plan(StreamId id, SourcePlan source, LinkSession session) {
        return plan(
                id,
                source,
                session,
                pipe(id).capture().isPresent() && !links.from(id.source()).followsTarget());
    }

    private Planned plan(StreamId id, SourcePlan source, LinkSession session, boolean continuous) {
        List<Problem> problems = new ArrayList<>(source.problems());
        Optional<Position> position = session.position(id);
        session.rollback();
        if (problems.isEmpty() && continuous) {
            Continuity.require(
                    id,
                    state,
                    position.filter(found -> !found.isDetached()),
                    links.to(id).positionPlace());
        }
        TargetLink target = links.to(id);
        TargetPlanning planning = target.beginPlan(source.schema(), source.catalog(), source.types());
        List<Mapping> mappings = TargetTables.inTargetSpelling(source.mappings(), target);
        Map<TableName, List<Mapping>> byTarget = mappings.stream()
                .collect(Collectors.groupingBy(Mapping::targetName, LinkedHashMap::new, Collectors.toList()));
        Set<TableName> loaded = stillLoaded(position, byTarget, source);
        Map<TableName, Table> described = target.describe(byTarget.keySet());
        planning.requireLoaded(loaded, described.keySet());
        Continuity.requireStillThere(
                id,
                mappings.stream()
                        .filter(mapping -> loaded.contains(mapping.targetName()))
                        .toList(),
                described.keySet());

        AtomicReference<TableTransform.Context.Batch> batch =
                new AtomicReference<>(new TableTransform.Context.Batch(0, Instant.now()));
        TableTransform.Context context = context(id, source, session, batch);
        int known = problems.size();
        List<Table> wanted = TargetSchema.wanted(mappings, context, problems::add);
        List<Table> sound = problems.size() > known ? List.of() : wanted;
        Map<TableName, Table> existing = planning.existing(described, sound);
        List<Alterations.Lack> lacks = Alterations.lacks(source.news(), mappings, sound, existing, context);
        NamedType.Needs types = typeNeeds(
                id,
                source,
                Stream.concat(
                        sound.stream()
                                .filter(table -> !existing.containsKey(table.name()))
                                .flatMap(table -> table.columns().stream()),
                        lacks.stream().flatMap(Alterations.Lack::addedColumns)));
        List<Table> toCreate = TargetTables.toCreate(sound, existing, target, types.created());
        Alterations alterations = target instanceof PublishingLink copy
                ? Alterations.ofCopy(sound, existing, copy)
                : Alterations.of(lacks, existing, target, types.created());
        Map<TableName, Table> tables = new HashMap<>(alterations.tables());
        toCreate.forEach(table -> tables.put(table.name(), table));
        Map<Destination, List<StreamPlan.Leg>> loadOrder = new LinkedHashMap<>();
        Map<TableName, Position.Filled> filled = new HashMap<>();
        byTarget.forEach((name, own) -> {
            List<TableTransform> bound = tables.containsKey(name)
                    ? TableTransform.bindAll(own, requireNonNull(tables.get(name)), context, problems::add)
                    : List.of();
            if (!bound.isEmpty()) {
                loadOrder.put(
                        bound.get(0).destination(),
                        bound.stream().map(transform -> leg(transform, own)).toList());
                Optional<Circuit> circuit =
                        links.twoWays().of(id, own.get(0).source().name());
                filled.put(name, Fingerprints.of(source, own, bound.get(0).destination(), context, circuit));
                circuit.flatMap(unused ->
                                Circuit.keyProblem(id, own.get(0), bound.get(0).destination()))
                        .ifPresent(problems::add);
            }
            own.stream()
                    .filter(unused -> source.problems().isEmpty())
                    .forEach(mapping -> claim(id, source, mapping, planning)
                            .map(problem -> mapping.into().location().problem(problem.what(), problem.fix()))
                            .ifPresent(problems::add));
        });
        if (toCreate.isEmpty() && alterations.statements().isEmpty()) {
            loadOrder.values().forEach(own -> own.forEach(leg -> leg.transform().checkQueries(problems::add)));
        }
        session.rollback();
        List<StreamPlan.Leg> legs = loadOrder.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingInt(
                        leg -> mappings.indexOf(leg.transform().mapping())))
                .toList();
        StreamPlan plan = new StreamPlan(
                source, legs, loadOrder, filled, loaded, toCreate, types.statements(), alterations.statements(), batch);

        problems.addAll(checkTarget(id, plan, existing, session));
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems.stream().distinct().toList());
        }
        planning.end(plan.destinations());
        return new Planned(plan, position);
    }

    /** A target table is in step only while all its source tables are captured. */
    private static Set<TableName> stillLoaded(
            Optional<Position> position, Map<TableName, List<Mapping>> byTarget, SourcePlan source) {
        return position.map(Position::loaded).orElse(Set.of()).stream()
                .filter(byTarget::containsKey)
                .filter(name -> requireNonNull(byTarget.get(name)).stream()
                        .allMatch(mapping ->
                                source.captured().containsKey(mapping.source().name())))
                .collect(Collectors.toSet());
    }

    private List<Problem> checkTarget(
            StreamId id, StreamPlan plan, Map<TableName, Table> existing, LinkSession session) {
        List<Problem> problems = new ArrayList<>(TargetTables.keylessCascades(id.target(), plan.destinations()));
        problems.addAll(links.to(id).checkTarget(List.copyOf(existing.values()), plan.toCreate()));
        if (pipe(id).load() == PipeSettings.Load.AUTO && session instanceof TargetSession sql) {
            List<Destination> premade = plan.toLoad().stream()
                    .filter(destination -> existing.containsKey(destination.name()))
                    .toList();
            DatabaseTarget.checkLoad(id.target(), premade, sql::canDefer).ifPresent(problems::add);
        }
        if (links.settings(id.target()).address().takesBatches()) {
            problems.addAll(BatchRules.check(id, plan));
        }
        return problems;
    }

    /** A pipe that does not follow changes looks at types only when it creates a table. */
    private NamedType.Needs typeNeeds(StreamId id, SourcePlan source, Stream<Column> newColumns) {
        TargetLink target = links.to(id);
        Set<String> declared = newColumns.map(Column::declared).collect(toSet());
        boolean wanted = !declared.isEmpty() || pipe(id).onSchemaChange() == PipeSettings.OnSchemaChange.ADD;
        return wanted && target.engine().equals(links.from(id.source()).engine())
                ? target.typeNeeds(source.types(), declared)
                : NamedType.Needs.NONE;
    }

    private static StreamPlan.Leg leg(TableTransform transform, List<Mapping> intoSameTable) {
        Mapping mapping = transform.mapping();
        long twins = intoSameTable.stream()
                .takeWhile(other -> !other.equals(mapping))
                .filter(other -> other.source().name().equals(mapping.source().name()))
                .count();
        return new StreamPlan.Leg(
                mapping.source().name() + " -> " + mapping.targetName() + (twins == 0 ? "" : " (" + (twins + 1) + ")"),
                transform);
    }

    private TableTransform.Context context(
            StreamId id, SourcePlan source, LinkSession session, AtomicReference<TableTransform.Context.Batch> batch) {
        byte[] hashKey = pipe(id).hashKey().map(key -> key.getBytes(UTF_8)).orElse(nodeHashKey);
        return new TableTransform.Context(
                links.settings(id.source()).externalId(),
                links.settings(id.target()).externalId(),
                source.schema(),
                source.catalog(),
                Clock.systemUTC(),
                () -> hashKey,
                links.from(id.source()).queries(),
                session,
                () -> requireNonNull(batch.get()),
                table -> isAddedToByOthers(id, table),
                links.to(id)::limit,
                links.to(id).takesEvents());
    }

    private boolean isAddedToByOthers(StreamId id, TableName table) {
        return settings.pipes().values().stream()
                .filter(pipe -> !pipe.name().equals(id.pipe()) && pipe.to().contains(id.target()))
                .flatMap(pipe -> pipe.tables().tables().stream())
                .anyMatch(item -> item.settings()
                        .mapping()
                        .additiveTargets(item.pattern().text())
                        .contains(table.toString().toLowerCase(Locale.ROOT)));
    }

    private Optional<Problem> claim(StreamId id, SourcePlan source, Mapping mapping, TargetPlanning planning) {
        TableClaims.Claim claim = new TableClaims.Claim(
                id,
                TableClaims.Place.of(
                        links.settings(id.source()).place(),
                        source.schema(),
                        mapping.source().name()),
                Optional.of(links.settings(id.source()).externalId()).filter(unused -> mapping.declaresShare()),
                mapping.onlyAdds(),
                links.twoWays().of(id, mapping.source().name()).isPresent());
        TableClaims.Place target = TableClaims.Place.of(links.settings(id.target()).place(), links.to(id).schema(), planning.claimed(mapping.targetName()));
        return earlierMember(id, mapping.source().name())
                .filter(unused -> claim.isSole())
                .map(other -> TableClaims.clash(other, id, target))
                .or(() -> claims.claim(target, claim));
    }

    /** Another member that sends the table already. After a restart a new stream could otherwise be the first to claim it. */
    private Optional<StreamId> earlierMember(StreamId id, TableName table) {
        return state
                .filter(store ->
                        id.comesFromNode() && store.streams().subscription(id).isEmpty())
                .stream()
                .flatMap(store -> store.streams().subscriptions().stream())
                .map(Streams.Subscription::id)
                .filter(other -> other.pipe().equals(id.pipe())
                        && other.target().equals(id.target())
                        && capturedNames(other.source()).contains(table))
                .findFirst();
    }
}
