package io.rowcast.node.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.LinkSession;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Works out streams' plans, each by a {@link Draft}. It keeps what they share: their sources' plans, and claims to tables. */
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
        new Relays(settings, links, this::hasBegun).requireArrived(pipe(id), this::capturedNames);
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
        Optional<Position> position = session.position(id);
        session.rollback();
        if (source.problems().isEmpty() && continuous) {
            Continuity.require(
                    id,
                    state,
                    position.filter(found -> !found.isDetached()),
                    links.to(id).positionPlace());
        }
        AtomicReference<TableTransform.Context.Batch> batch =
                new AtomicReference<>(new TableTransform.Context.Batch(0, Instant.now()));
        Draft draft = new Draft(links, id, pipe(id), source, session, context(id, source, session, batch));
        return new Planned(
                draft.complete(position, batch, (mapping, claimed) -> claim(id, source, mapping, claimed)), position);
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
                links.to(id).takesEvents(),
                table -> links.eventTraits(id.source(), table));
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

    private Optional<Problem> claim(StreamId id, SourcePlan source, Mapping mapping, TableName claimed) {
        TableClaims.Claim claim = new TableClaims.Claim(
                id,
                TableClaims.Place.of(
                        links.settings(id.source()).place(),
                        source.schema(),
                        mapping.source().name()),
                Optional.of(links.settings(id.source()).externalId()).filter(unused -> mapping.declaresShare()),
                mapping.onlyAdds(),
                links.publishing(id.target()).isPresent() ? namedColumns(source, claimed) : Set.of(),
                links.twoWays().of(id, mapping.source().name()).isPresent());
        TableClaims.Place target = TableClaims.Place.of(
                links.settings(id.target()).place(), links.to(id).schema(), claimed);
        return Optional.of(mapping.source().name())
                .filter(unused -> claim.isSole())
                .flatMap(table -> earlierMember(id, table))
                .map(other -> TableClaims.clash(other, id, target))
                .or(() -> claims.claim(target, claim));
    }

    private static Set<String> namedColumns(SourcePlan source, TableName table) {
        return source.mappings().stream()
                .filter(mapping -> mapping.targetName().name().equalsIgnoreCase(table.name()))
                .flatMap(mapping -> mapping.into().columns().stream())
                .map(column -> column.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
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
