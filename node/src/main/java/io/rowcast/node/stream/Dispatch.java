package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.SourcePlan;
import io.rowcast.node.plan.Stamped;
import io.rowcast.node.plan.Wire;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.sites.lane.Catalog;
import io.rowcast.sites.lane.CutRequest;
import io.rowcast.sites.lane.Outgoing;
import io.rowcast.sites.lane.Place;
import io.rowcast.store.CapturedTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Packs one stream's batches from its inbox into its lane, as a {@link Delivery} carries them to a target. */
final class Dispatch {
    private static final Duration CHECK_IN_INTERVAL = Duration.ofSeconds(5);

    private final StreamContext stream;
    private final StreamId id;
    private final Outgoing lane;
    private final SourcePlan plan;
    private final Inbox inbox;
    private final Wire wire;
    private final Map<TableName, SentTables.Sent> sent;
    private final Map<Long, Table> tables;
    private List<TableName> listed = List.of();
    private boolean hasNewTables;

    /** The last batch that is packed, or holds nothing for this stream. */
    private long cursor;

    private long storedCursor;
    private long storedAcknowledged;
    private long storedNanos = System.nanoTime();

    private Dispatch(StreamContext stream, Outgoing lane, SourcePlan plan) {
        this.stream = stream;
        this.id = stream.id();
        this.lane = lane;
        this.plan = plan;
        this.inbox = TwoWayInbox.over(
                stream.routing()
                        .inbox(id, plan, stream.links().settings(id.target()).externalId()),
                stream,
                plan);
        this.wire = wire(stream, plan);
        this.tables = wire.sources().stream().collect(Collectors.toMap(plan::idOf, table -> table));
        boolean first = SentTables.history(stream).isEmpty();
        if (first || stream.subscription().applied().isEmpty()) {
            if (first) {
                SentTables.begin(stream, UUID.randomUUID().toString());
            }
            long start = stream.routing().start(stream.subscription().cursor());
            stream.state().streams().acknowledge(id, start, start);
        }
        this.storedCursor = stream.subscription().cursor();
        this.storedAcknowledged = stream.subscription().applied().orElseThrow();
        SentTables stamps = SentTables.stamp(stream, plan, wire, storedCursor, inbox);
        this.sent = stamps.byName();
        Map<Table, String> stamped = new LinkedHashMap<>();
        wire.sources()
                .forEach(
                        table -> stamped.put(wire.travelling(table), sent(table).stamp()));
        lane.resume(
                stamps.history(),
                storedAcknowledged,
                Catalog.of(plan.schema(), plan.catalog(), stamped, plan.types()),
                wire.sources(),
                first && stream.planner().pipe(id).load() == PipeSettings.Load.AUTO);
        this.cursor = Math.max(storedCursor, lane.end());
    }

    static Wire wire(StreamContext stream, SourcePlan plan) {
        return stream.planner().wire(stream.id(), plan, stream::isTwoWay);
    }

    /** Captures the stream's tables, and tells the receiver of them. */
    static Dispatch open(StreamContext stream, Outgoing lane) {
        SourcePlan plan;
        do {
            plan = StreamSetup.source(stream);
            if (!plan.problems().isEmpty()) {
                throw RowcastException.setup(plan.problems());
            }
            // First, so that a table which leaves and comes back is not taken to have been sent all along.
            SentTables.retain(stream, plan.captured().keySet());
        } while (StreamSetup.subscribe(stream, plan));
        StreamSetup.admitSchema(stream, plan);
        Dispatch dispatch = new Dispatch(stream, lane, plan);
        if (!plan.news().grown().isEmpty()) {
            stream.state().schemas().followed(stream.id(), plan.byId());
        }
        return dispatch;
    }

    /** Whether the stream must be planned afresh. */
    boolean isSuperseded() {
        look(stream.source().tableNames());
        return hasNewTables || stream.source().hasGrownSince(plan);
    }

    /** Takes note of the tables that the source has. */
    void look(List<TableName> names) {
        if (!names.equals(listed)) {
            listed = names;
            hasNewTables |= stream.planner().hasNewTables(id, plan, names);
        }
    }

    /** Whether all is packed up to this batch, and no table has broken by then. */
    boolean hasPacked(long batch) {
        return cursor >= batch
                && stream.source().firstBroken(plan.byId().keySet()).isEmpty();
    }

    /** Frees what the receiver has acknowledged. */
    void settle() {
        long end = lane.end();
        try {
            lane.settle(place -> placeOf(place.batch()).equals(Optional.of(place)));
        } finally {
            // A refusal drops what was packed, which must not then be checked in as if it held nothing.
            if (lane.end() != end) {
                cursor = Math.max(storedCursor, lane.end());
            }
        }
        if (lane.acknowledged() != storedAcknowledged
                || System.nanoTime() - storedNanos > CHECK_IN_INTERVAL.toNanos()) {
            checkIn();
        }
    }

    /** Batches that held nothing for the stream are given up only now and then. */
    void checkIn() {
        long unneeded = lane.end() == lane.acknowledged() ? cursor : Math.max(storedCursor, lane.acknowledged());
        if (unneeded != storedCursor || lane.acknowledged() != storedAcknowledged) {
            stream.state().streams().acknowledge(id, unneeded, lane.acknowledged());
            storedCursor = unneeded;
            storedAcknowledged = lane.acknowledged();
        }
        storedNanos = System.nanoTime();
    }

    /** Packs the next part of the backlog, if there is one and room for it; and fails once it has reached a break. */
    boolean advance() {
        // Read before the breaks and definitions, which the journal publishes first.
        long head = stream.source().journal().head();
        if (stream.source().hasGrownSince(plan)) {
            return false;
        }
        Optional<CapturedTable> broken = stream.source().firstBroken(plan.byId().keySet());
        long limit = SourceRunner.lastSound(head, broken);
        if (cursor < limit && !lane.isFull()) {
            pack(limit);
            return true;
        } else if (cursor >= limit && broken.isPresent()) {
            throw Continuity.brokenTable(id, broken.get());
        }
        return false;
    }

    private void pack(long limit) {
        Map<Long, Table> due = new HashMap<>(tables);
        due.values().removeIf(table -> sent(table).since() > cursor);
        long until = tables.values().stream()
                .mapToLong(table -> sent(table).since())
                .filter(since -> since > cursor)
                .reduce(limit, Math::min);
        Inbox.Range range = inbox.next(cursor, until, false, due.keySet());
        if (!range.empty()) {
            long[] count = {0};
            lane.pack(
                    placeOf(range.last()).orElseThrow(),
                    Instant.ofEpochMilli(placeOf(cursor + 1).orElseThrow().proof()),
                    wire.carry(changes -> inbox.read(
                            cursor, range.last(), due, checked(changes).andThen(change -> count[0]++))));
            stream.tally().applied(count[0]);
        }
        cursor = range.last();
    }

    private Consumer<Change> checked(Consumer<Change> receiver) {
        return change -> {
            stream.checkGoesOn();
            receiver.accept(change);
        };
    }

    private Optional<Place> placeOf(long batch) {
        return stream.source().journal().batchesAfter(batch - 1, 1, Set.of()).stream()
                .filter(found -> found.number() == batch)
                .map(found -> new Place(batch, found.oldest().toEpochMilli()))
                .findFirst();
    }

    /** Packs the cut that is wanted, if any, after all the changes before it. */
    boolean serveCut() throws InterruptedException {
        Optional<CutRequest> request = lane.wantedCut();
        if (request.isEmpty()) {
            return false;
        }
        List<Table> wanted = wire.sources().stream()
                .filter(table -> request.get().tables().contains(table.name()))
                .toList();
        stream.source().loads().acquire();
        try (Inbox.Snapshot snapshot = inbox.cut(wanted.isEmpty() ? wire.sources() : wanted)) {
            stream.source().requireUnbroken(id, plan.byId().keySet());
            if (stream.source().hasGrownSince(plan)) {
                return false;
            }
            while (cursor < snapshot.cut().batch()) {
                pack(snapshot.cut().batch());
            }
            if (request.get().kept()) {
                keep(request.get(), wanted, snapshot);
                return true;
            }
            Map<Table, Outgoing.Changes> rows = new LinkedHashMap<>();
            wanted.forEach(table -> rows.put(
                    table,
                    wire.carry(inserts -> snapshot.scanShare(
                            table, stream::checkGoesOn, row -> inserts.accept(new Change.Insert(table, row))))));
            lane.packCut(request.get(), rows);
            return true;
        } finally {
            stream.source().loads().release();
        }
    }

    private void keep(CutRequest request, List<Table> wanted, Inbox.Snapshot snapshot) {
        try (Keeper keeper = new Keeper(stream, wire)) {
            Map<Table, Long> counts = new LinkedHashMap<>();
            for (Table sent : wanted) {
                // A two-way table is merged by its versions, and compared and counted without them.
                Stream.of(sent, Stamped.plain(sent))
                        .distinct()
                        .forEach(table -> counts.put(
                                sent, keeper.keep(table, rows -> snapshot.scanShare(table, () -> {}, rows))));
            }
            String kept = lane.keepCut(request, counts);
            keeper.serve(kept, () -> lane.keeps(kept));
        }
    }

    private SentTables.Sent sent(Table table) {
        return requireNonNull(sent.get(table.name()));
    }
}
