package io.rowcast.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Names;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Database;
import io.rowcast.database.PositionTable;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import io.rowcast.transform.TargetSchema;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out streams' plans. It only reads, and gathers every problem that it can before it fails. */
final class Planner {
    private final NodeSettings settings;
    private final Links links;
    private final Optional<StateStore> state;
    private final TableClaims claims = new TableClaims();

    Planner(NodeSettings settings, Links links, Optional<StateStore> state) {
        this.settings = settings;
        this.links = links;
        this.state = state;
    }

    /** A stream's plan, with the position that its target has. */
    record Planned(StreamPlan plan, Optional<Position> position) {}

    PipeSettings pipe(StreamId id) {
        return requireNonNull(settings.pipes().get(id.pipe()));
    }

    Planned plan(StreamId id, TargetSession session) {
        List<Problem> problems = new ArrayList<>();
        Map<TableName, CapturedTable> captured = captured(id);
        SourceSide source = readSource(id, captured, problems);
        Optional<Position> position = session.position(id);
        session.rollback();
        if (problems.isEmpty()) {
            requireContinuity(id, position);
        }

        Database target = links.database(id.target());
        List<Mapping> mappings = inTargetSpelling(source.mappings(), target);
        Set<TableName> loaded = mappings.stream()
                .filter(mapping -> captured.containsKey(mapping.source().name()))
                .map(Mapping::targetName)
                .filter(position.map(Position::loaded).orElse(Set.of())::contains)
                .collect(toSet());
        Map<TableName, Table> existing =
                target.describe(mappings.stream().map(Mapping::targetName).toList());
        requireStillThere(id, loaded, existing.keySet());
        List<Table> toCreate = toCreate(mappings, existing, target, problems);
        Map<TableName, Table> tables = new HashMap<>(existing);
        toCreate.forEach(table -> tables.put(table.name(), table));

        TableTransform.Context context = new TableTransform.Context(
                links.settings(id.source()).externalId(),
                links.settings(id.target()).externalId(),
                source.schema(),
                Clock.systemUTC());
        List<StreamPlan.Leg> legs = new ArrayList<>();
        for (Mapping mapping : mappings) {
            Table table = tables.get(mapping.targetName());
            if (table != null) {
                TableTransform.bind(mapping, table, context, problems::add)
                        .ifPresent(bound -> legs.add(new StreamPlan.Leg(mapping.source(), bound)));
            }
            claims.claim(
                            id,
                            place(id.source(), source.schema(), mapping.source().name()),
                            place(id.target(), target.schema(), mapping.targetName()))
                    .ifPresent(problems::add);
        }
        Set<TableName> read =
                mappings.stream().map(mapping -> mapping.source().name()).collect(toSet());
        captured.keySet().retainAll(read);
        StreamPlan plan = new StreamPlan(legs, captured, loaded, toCreate);
        problems.addAll(target.checkTarget(List.copyOf(existing.values()), toCreate));
        if (pipe(id).load() == PipeSettings.Load.AUTO) {
            List<StreamPlan.Leg> premade = plan.toLoad().stream()
                    .filter(leg -> existing.containsKey(leg.destination().name()))
                    .toList();
            DatabaseTarget.checkLoad(id.target(), StreamPlan.destinations(premade), session::canDefer)
                    .ifPresent(problems::add);
        }
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems.stream().distinct().toList());
        }
        return new Planned(plan, position);
    }

    private Map<TableName, CapturedTable> captured(StreamId id) {
        Map<TableName, CapturedTable> captured = new HashMap<>();
        state.ifPresent(store -> store.streams()
                .subscription(id)
                .ifPresent(subscription -> store.journal(id.source()).tables().stream()
                        .filter(table -> subscription.tables().contains(table.id()))
                        .forEach(table -> captured.put(table.table().name(), table))));
        return captured;
    }

    private record SourceSide(String schema, List<Mapping> mappings) {}

    /** A captured table keeps the definition that its journaled rows have, whatever has become of it. */
    private SourceSide readSource(StreamId id, Map<TableName, CapturedTable> captured, List<Problem> problems) {
        Database source = links.database(id.source());
        Set<TableName> available = new LinkedHashSet<>();
        String schema;
        try {
            available.addAll(source.tableNames());
            schema = source.schema();
        } catch (RowcastException failure) {
            return withoutSource(id, captured, failure, problems);
        }
        if (available.isEmpty()) {
            failOn(source.checkSource(List.of()));
        }
        available.addAll(captured.keySet());
        Map<TableName, TableSettings> selected = pipe(id).tables().resolve(available, schema, problems::add);
        List<TableName> fresh = selected.keySet().stream()
                .filter(name -> !captured.containsKey(name))
                .toList();
        Map<TableName, Table> tables = new HashMap<>();
        if (!fresh.isEmpty()) {
            tables.putAll(source.describe(fresh));
            problems.addAll(source.checkSource(List.copyOf(tables.values())));
        }
        captured.forEach((name, table) -> tables.put(name, table.table()));
        return new SourceSide(schema, mappings(selected, tables, problems));
    }

    /** A stream that has begun can deliver its backlog while its source is away. */
    private SourceSide withoutSource(
            StreamId id, Map<TableName, CapturedTable> captured, RowcastException failure, List<Problem> problems) {
        if (captured.isEmpty() || failure.kind() != RowcastException.Kind.TRANSIENT) {
            throw failure;
        }
        String schema =
                state.orElseThrow().journal(id.source()).source().orElseThrow().schema();
        Map<TableName, TableSettings> selected = pipe(id).tables().resolve(captured.keySet(), schema, problem -> {
            throw failure;
        });
        Map<TableName, Table> tables = new HashMap<>();
        captured.forEach((name, table) -> tables.put(name, table.table()));
        return new SourceSide(schema, mappings(selected, tables, problems));
    }

    private static List<Mapping> mappings(
            Map<TableName, TableSettings> selected, Map<TableName, Table> tables, List<Problem> problems) {
        List<Mapping> mappings = new ArrayList<>();
        selected.forEach((name, entry) -> {
            Table table = tables.get(name);
            if (table == null) {
                problems.add(entry.location()
                        .problem(
                                "table " + name + " has no columns, or has just been dropped",
                                "exclude it from the pipe"));
            } else {
                mappings.addAll(Mapping.of(table, entry.key(), entry.into(), entry.location(), problems::add));
            }
        });
        return mappings;
    }

    /** A target table that differs from the wanted name only in letter case is the one that is meant. */
    private static List<Mapping> inTargetSpelling(List<Mapping> mappings, Database target) {
        List<Mapping> local = mappings.stream()
                .map(mapping -> mapping.renamed(target.localName(mapping.targetName())))
                .toList();
        Set<TableName> wanted = local.stream().map(Mapping::targetName).collect(toSet());
        Set<TableName> present = Set.copyOf(target.tableNames());
        List<TableName> unclaimed =
                present.stream().filter(name -> !wanted.contains(name)).toList();
        return local.stream()
                .map(mapping -> present.contains(mapping.targetName())
                        ? mapping
                        : Names.find(mapping.targetName().toString(), unclaimed, TableName::toString)
                                .map(mapping::renamed)
                                .orElse(mapping))
                .toList();
    }

    private static List<Table> toCreate(
            List<Mapping> mappings, Map<TableName, Table> existing, Database target, List<Problem> problems) {
        int known = problems.size();
        List<Table> wanted = TargetSchema.wanted(mappings, problems::add);
        if (problems.size() > known) {
            return List.of();
        }
        List<Table> adopted = target.adopt(wanted.stream()
                .filter(table -> !existing.containsKey(table.name()))
                .toList());
        Map<TableName, Table> all = new HashMap<>(existing);
        adopted.forEach(table -> all.put(table.name(), table));
        return adopted.stream()
                .map(table -> table.withForeignKeys(table.foreignKeys().stream()
                        .filter(key -> canRefer(table, key, all.get(key.parent())))
                        .toList()))
                .toList();
    }

    /** A parent that the user made may have other columns or keys than the source's. */
    private static boolean canRefer(Table child, ForeignKey key, @Nullable Table parent) {
        if (parent == null) {
            return false;
        }
        Set<String> referenced = Set.copyOf(key.parentColumns());
        boolean unique = Stream.concat(
                        Stream.of(parent.primaryKey()),
                        parent.indexes().stream().filter(Index::unique).map(Index::columns))
                .anyMatch(columns -> referenced.equals(Set.copyOf(columns)));
        return unique
                && IntStream.range(0, key.columns().size())
                        .allMatch(i -> child.column(key.columns().get(i)).type().getClass()
                                == parent.column(key.parentColumns().get(i))
                                        .type()
                                        .getClass());
    }

    private TableClaims.Place place(String link, String ownSchema, TableName table) {
        return new TableClaims.Place(
                links.settings(link).database().url(),
                table.schema().isEmpty() ? ownSchema : table.schema(),
                table.name());
    }

    private static void requireStillThere(StreamId id, Set<TableName> loaded, Set<TableName> existing) {
        List<Problem> missing = loaded.stream()
                .filter(name -> !existing.contains(name))
                .map(name -> new Problem(
                        "table " + name + " was loaded, and is now missing from target " + id.target(),
                        "put it back; or, to load it afresh, run `rowcast uninstall " + id.pipe() + " --target "
                                + id.target() + " --table TABLE`"))
                .toList();
        if (!missing.isEmpty()) {
            throw new RowcastException(RowcastException.Kind.STOPPED, missing, null);
        }
    }

    private void requireContinuity(StreamId id, Optional<Position> position) {
        Optional<Streams.Subscription> subscription =
                state.flatMap(store -> store.streams().subscription(id));
        Optional<Journal.Source> source =
                state.flatMap(store -> store.journal(id.source()).source());
        OptionalLong applied = subscription.map(Streams.Subscription::applied).orElse(OptionalLong.empty());
        if (applied.isPresent() && position.map(Position::batch).orElse(-1L) < applied.getAsLong()) {
            throw RowcastException.broken("target " + id.target() + " lacks changes that it had taken from pipe "
                    + id.pipe() + ": it was restored or replaced, or table " + PositionTable.NAME + " was changed");
        }
        if (position.isPresent()
                && (subscription.isEmpty()
                        || source.filter(known -> known.epoch()
                                                .equals(position.get().epoch())
                                        && known.head() >= position.get().batch())
                                .isEmpty())) {
            throw RowcastException.broken("target " + id.target() + " holds a position of pipe " + id.pipe()
                    + " that this state folder does not know: the folder was lost, moved or restored");
        }
    }

    private static void failOn(List<Problem> problems) {
        if (!problems.isEmpty()) {
            throw RowcastException.setup(problems);
        }
    }
}
