package io.rowcast.node.stream;

import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.Wire;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.RowFile;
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

    /** The parts of the batches up to {@code exactSince} may hold other rows than the stream's share. */
    static SentTables stamp(StreamContext stream, SourcePlan plan, Wire wire, long cursor, long exactSince) {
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
            boolean exact = routes.isEmpty() || from >= exactSince;
            boolean renewed =
                    !exact || before.filter(sent -> !sent.basis().equals(basis)).isPresent();
            tables.add(before.filter(unused -> !renewed)
                    .orElseGet(() -> new Sent(
                            table.name(),
                            basis,
                            UUID.randomUUID().toString(),
                            renewed ? stream.source().journal().head() : 0)));
        }
        return new SentTables(former.history, tables).store(stream, former);
    }

    Map<TableName, Sent> byName() {
        return tables.stream().collect(Collectors.toMap(Sent::name, sent -> sent));
    }
}
