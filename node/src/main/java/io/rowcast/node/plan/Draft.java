package io.rowcast.node.plan;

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
import io.rowcast.database.TargetPlanning;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import io.rowcast.transform.TargetSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One stream's plan in the making: its source's tables are fitted to the target's, and every problem is gathered. */
final class Draft {
    private final Links links;
    private final StreamId id;
    private final PipeSettings pipe;
    private final SourcePlan source;
    private final LinkSession session;
    private final TableTransform.Context context;
    private final TargetLink target;
    private final List<Problem> problems;
    private final Map<Destination, List<StreamPlan.Leg>> loadOrder = new LinkedHashMap<>();
    private final Map<TableName, Position.Filled> filled = new HashMap<>();

    /** The target's tables as they are, and what must be done to them. */
    private record Fitting(
            Map<TableName, Table> existing, NamedType.Needs types, List<Table> toCreate, Alterations alterations) {
        /** As they will be then. */
        Map<TableName, Table> tables() {
            Map<TableName, Table> tables = new HashMap<>(alterations.tables());
            toCreate.forEach(table -> tables.put(table.name(), table));
            return tables;
        }
    }

    Draft(
            Links links,
            StreamId id,
            PipeSettings pipe,
            SourcePlan source,
            LinkSession session,
            TableTransform.Context context) {
        this.links = links;
        this.id = id;
        this.pipe = pipe;
        this.source = source;
        this.session = session;
        this.context = context;
        this.target = links.to(id);
        this.problems = new ArrayList<>(source.problems());
    }

    /** {@code claim} takes a mapping's table, by the name that the target gives it, or tells who else has it. */
    StreamPlan complete(
            Optional<Position> position,
            AtomicReference<TableTransform.Context.Batch> batch,
            BiFunction<Mapping, TableName, Optional<Problem>> claim) {
        TargetPlanning planning = target.beginPlan(source.schema(), source.catalog(), source.types());
        List<Mapping> mappings = TargetTables.inTargetSpelling(source.mappings(), target);
        Map<TableName, List<Mapping>> byTarget = mappings.stream()
                .collect(Collectors.groupingBy(Mapping::targetName, LinkedHashMap::new, Collectors.toList()));
        Set<TableName> loaded = stillLoaded(position, byTarget);
        Map<TableName, Table> described = target.describe(byTarget.keySet());
        planning.requireLoaded(loaded, described.keySet());
        Continuity.requireStillThere(
                id,
                mappings.stream()
                        .filter(mapping -> loaded.contains(mapping.targetName()))
                        .toList(),
                described.keySet());

        Fitting fitting = fit(mappings, described, planning);
        Map<TableName, Table> tables = fitting.tables();
        byTarget.forEach((name, own) -> {
            Optional.ofNullable(tables.get(name)).ifPresent(table -> bind(name, own, table));
            own.stream()
                    .filter(unused -> source.problems().isEmpty())
                    .forEach(mapping -> claim.apply(mapping, planning.claimed(name))
                            .map(problem -> mapping.into().location().problem(problem.what(), problem.fix()))
                            .ifPresent(problems::add));
        });
        List<String> alterations = fitting.alterations().statements();
        if (fitting.toCreate().isEmpty() && alterations.isEmpty()) {
            loadOrder.values().forEach(own -> own.forEach(leg -> leg.transform().checkQueries(problems::add)));
        }
        session.rollback();

        StreamPlan plan = new StreamPlan(
                source,
                legsInOrderOf(mappings),
                loadOrder,
                filled,
                loaded,
                fitting.toCreate(),
                fitting.types().statements(),
                alterations,
                batch);
        checkTarget(plan, fitting.existing());
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems.stream().distinct().toList());
        }
        planning.end(plan.destinations());
        return plan;
    }

    private Fitting fit(List<Mapping> mappings, Map<TableName, Table> described, TargetPlanning planning) {
        int known = problems.size();
        List<Table> wanted = TargetSchema.wanted(mappings, context, problems::add);
        List<Table> sound = problems.size() > known ? List.of() : wanted;
        Map<TableName, Table> existing = planning.existing(described, sound);
        List<Alterations.Lack> lacks = Alterations.lacks(source.news(), mappings, sound, existing, context);
        NamedType.Needs types = typeNeeds(Stream.concat(
                sound.stream()
                        .filter(table -> !existing.containsKey(table.name()))
                        .flatMap(table -> table.columns().stream()),
                lacks.stream().flatMap(Alterations.Lack::addedColumns)));
        return new Fitting(
                existing,
                types,
                TargetTables.toCreate(sound, existing, target, types.created()),
                target instanceof PublishingLink copy
                        ? Alterations.ofCopy(sound, existing, copy)
                        : Alterations.of(lacks, existing, target, types.created()));
    }

    /** Makes a leg of each of the mappings that fill one table. */
    private void bind(TableName name, List<Mapping> own, Table table) {
        List<TableTransform> bound = TableTransform.bindAll(own, table, context, problems::add);
        if (bound.isEmpty()) {
            return;
        }
        Destination destination = bound.get(0).destination();
        loadOrder.put(
                destination,
                bound.stream().map(transform -> leg(transform, own)).toList());
        Optional<Circuit> circuit = links.twoWays().of(id, own.get(0).source().name());
        filled.put(name, Fingerprints.of(source, own, destination, context, circuit));
        circuit.flatMap(unused -> Circuit.keyProblem(id, own.get(0), destination))
                .ifPresent(problems::add);
    }

    private List<StreamPlan.Leg> legsInOrderOf(List<Mapping> mappings) {
        Map<Mapping, Integer> places = new HashMap<>();
        mappings.forEach(mapping -> places.putIfAbsent(mapping, places.size()));
        return loadOrder.values().stream()
                .flatMap(List::stream)
                .sorted(Comparator.comparingInt(
                        leg -> places.getOrDefault(leg.transform().mapping(), -1)))
                .toList();
    }

    /** A target table is in step only while all its source tables are captured. */
    private Set<TableName> stillLoaded(Optional<Position> position, Map<TableName, List<Mapping>> byTarget) {
        return position.map(Position::loaded).orElse(Set.of()).stream()
                .filter(byTarget::containsKey)
                .filter(name -> requireNonNull(byTarget.get(name)).stream()
                        .allMatch(mapping ->
                                source.captured().containsKey(mapping.source().name())))
                .collect(Collectors.toSet());
    }

    private void checkTarget(StreamPlan plan, Map<TableName, Table> existing) {
        problems.addAll(TargetTables.keylessCascades(id.target(), plan.destinations()));
        problems.addAll(target.checkTarget(List.copyOf(existing.values()), plan.toCreate()));
        if (pipe.load() == PipeSettings.Load.AUTO && session instanceof TargetSession sql) {
            List<Destination> premade = plan.toLoad().stream()
                    .filter(destination -> existing.containsKey(destination.name()))
                    .toList();
            DatabaseTarget.checkLoad(id.target(), premade, sql::canDefer).ifPresent(problems::add);
        }
        if (links.settings(id.target()).address().takesBatches()) {
            problems.addAll(BatchRules.check(id, plan));
        }
    }

    /** A pipe that does not follow changes looks at types only when it creates a table. */
    private NamedType.Needs typeNeeds(Stream<Column> newColumns) {
        Set<String> declared = newColumns.map(Column::declared).collect(toSet());
        boolean wanted = !declared.isEmpty() || pipe.onSchemaChange() == PipeSettings.OnSchemaChange.ADD;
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
                StreamPlan.Leg.nameOf(mapping.source().name(), mapping.targetName(), twins), transform);
    }
}
