package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.Wire;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.RowFile;
import io.rowcast.transform.Mapping;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * What a sending stream keeps in the state folder: its history's name, and the stamp of each table. A table gets a new
 * stamp when what was sent of it before does not lead on to what is sent now, and the receiver then compares it afresh.
 */
public record SentTables(String history, List<Sent> tables) {
    /**
     * One table.
     *
     * @param basis all that decides which of its rows and columns are sent
     * @param since its changes up to this batch are not sent, since they may have been routed by other rules
     */
    public record Sent(TableName name, String basis, String stamp, long since) {}

    public static RowFile file(Path state, StreamId id) {
        return fileOf(state, id, "outgoing");
    }

    /** One of a sending stream's small files. */
    static RowFile fileOf(Path state, StreamId id, String kind) {
        return RowFile.named(state, Json.write(List.of(id.pipe(), id.source(), id.target())), kind);
    }

    private static SentTables read(StreamContext stream) {
        RowFile file = file(stream.state().folder(), stream.id());
        return file.exists() ? Json.read(file.heading(), SentTables.class) : new SentTables("", List.of());
    }

    private SentTables store(StreamContext stream, SentTables former) {
        if (!equals(former)) {
            file(stream.state().folder(), stream.id()).write(Json.write(this), none -> {});
        }
        return this;
    }

    /** Empty before the first. */
    static String history(StreamContext stream) {
        return read(stream).history;
    }

    static void begin(StreamContext stream, String history) {
        new SentTables(history, List.of()).store(stream, read(stream));
    }

    static void retain(StreamContext stream, Set<TableName> names) {
        SentTables former = read(stream);
        new SentTables(
                        former.history,
                        former.tables.stream()
                                .filter(sent -> names.contains(sent.name()))
                                .toList())
                .store(stream, former);
    }

    /** Fails as broken where that would take changes from an audit table, since no comparison gives those again. */
    static SentTables stamp(StreamContext stream, SourcePlan plan, Wire wire, long cursor, Inbox inbox) {
        SentTables former = read(stream);
        String target = stream.links().settings(stream.id().target()).externalId();
        boolean loads = stream.planner().pipe(stream.id()).load() == PipeSettings.Load.AUTO;
        Map<TableName, Sent> known = former.byName();
        List<Sent> tables = new ArrayList<>();
        for (Table table : wire.sources()) {
            // With no load, new routes apply to later changes only.
            String routes = loads ? plan.routes().fingerprint(table.name()) : "";
            String basis = Json.write(
                    List.of(plan.idOf(table), routes, routes.isEmpty() ? "" : target, wire.fingerprint(table)));
            Optional<Sent> before = Optional.ofNullable(known.get(table.name()));
            long from = Math.max(cursor, before.map(Sent::since).orElse(0L));
            long exactSince = loads ? Math.max(from, inbox.exactSince(table.name())) : from;
            if (exactSince == from
                    && before.filter(sent -> sent.basis().equals(basis)).isPresent()) {
                tables.add(before.get());
                continue;
            }
            Optional<TableName> audit = plan.mappings().stream()
                    .filter(mapping ->
                            mapping.into().audit() && mapping.source().name().equals(table.name()))
                    .map(Mapping::targetName)
                    .findFirst();
            if (before.isPresent()
                    && audit.isPresent()
                    && mayHaveChanged(stream, plan, inbox, table, from, exactSince)) {
                throw RowcastException.broken(
                        "changes of table " + table.name() + " that wait for "
                                + stream.id().target()
                                + " were not routed by the present rules and cannot be sent, so audit table "
                                + audit.get() + " there would lack them",
                        "to go on without them, run " + Continuity.command("resync", stream.id()));
            }
            // The receiver's comparison stands in for the backlog, but not in an audit table.
            long since = before.isPresent() && audit.isEmpty()
                    ? stream.source().journal().head()
                    : exactSince;
            tables.add(new Sent(table.name(), basis, UUID.randomUUID().toString(), since));
        }
        return new SentTables(former.history, tables).store(stream, former);
    }

    /** Whether these batches may have changed the table's share, by its present rule or a former one. */
    private static boolean mayHaveChanged(
            StreamContext stream, SourcePlan plan, Inbox inbox, Table table, long after, long last) {
        Set<Long> lineage = plan.routes().lineage(table.name()).stream()
                .map(name -> requireNonNull(plan.captured().get(name)).id())
                .collect(Collectors.toSet());
        for (long reached = after; reached < last; reached += Inbox.MOST_BATCHES) {
            int most = (int) Math.min(Inbox.MOST_BATCHES, last - reached);
            if (stream.source().journal().batchesAfter(reached, most, lineage).stream()
                    .anyMatch(batch -> batch.changes() > 0)) {
                return true;
            }
        }
        boolean[] moved = {false};
        inbox.read(after, last, Map.of(plan.idOf(table), table), change -> moved[0] = true);
        return moved[0];
    }

    Map<TableName, Sent> byName() {
        return tables.stream().collect(Collectors.toMap(Sent::name, sent -> sent));
    }
}
