package io.rowcast.node;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.Cut;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.TargetSession;
import io.rowcast.loader.DatabaseTarget;
import io.rowcast.reconcile.InitialLoad;
import io.rowcast.router.Router;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.transform.TableTransform;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one stream's batches from the journal, through its router and transforms, to its target. */
final class Delivery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);

    /** A backlog is applied in transactions of about this much journal, and never less than one batch. */
    private static final long MOST_BYTES = 32 << 20;

    private static final int MOST_BATCHES = 2000;

    private final StreamContext stream;
    private final StreamId id;
    private final Journal journal;
    private final StreamPlan plan;
    private final BatchTarget target;
    private final Feed feed;
    private Position position;

    /** The last batch that is applied, or holds nothing for this stream. */
    private long cursor;

    /** Up to this batch they go one at a time, so that a refused row holds back no batch before its own. */
    private long cautiousUpTo;

    private Delivery(StreamContext stream, Planner.Planned planned, BatchTarget target) {
        this.stream = stream;
        this.id = stream.id();
        this.journal = stream.source().journal();
        this.plan = planned.plan();
        this.target = target;
        this.feed = new Feed(plan.legs());
        this.position = planned.position().orElseThrow();
        this.cursor = Math.max(
                position.batch(),
                stream.streams().subscription(id).orElseThrow().cursor());
    }

    static Delivery open(StreamContext stream) {
        TargetSession session = stream.links().database(stream.id().target()).openTarget();
        try {
            Planner.Planned planned = new StreamSetup(stream, session).prepare();
            return new Delivery(
                    stream,
                    planned,
                    new DatabaseTarget(
                            stream.id(),
                            session,
                            StreamPlan.destinations(planned.plan().legs()),
                            stream.limits()));
        } catch (RuntimeException failure) {
            session.close();
            throw failure;
        }
    }

    /** The journal as some of the stream's legs see it. */
    private final class Feed {
        private final Map<Long, Table> tables = new HashMap<>();
        private final Router<TableTransform> router;

        Feed(List<StreamPlan.Leg> legs) {
            legs.forEach(leg -> tables.put(
                    requireNonNull(plan.captured().get(leg.source().name())).id(), leg.source()));
            router = new Router<>(legs.stream()
                    .collect(Collectors.groupingBy(
                            leg -> leg.source().name(),
                            Collectors.mapping(StreamPlan.Leg::transform, Collectors.toList()))));
        }

        void read(long after, long last, BiConsumer<TableTransform, Change> receiver) {
            journal.read(after, last, tables, change -> {
                stream.control().checkNotStopping();
                router.route(change, receiver);
            });
        }
    }

    long cursor() {
        return cursor;
    }

    boolean needsLoad() {
        return !position.loaded().containsAll(plan.targetNames());
    }

    /**
     * Loads the tables that are not yet. Tables that join a running stream may refer to its others, so those are first
     * brought to the same cut, and the load is one transaction.
     */
    void load() {
        List<StreamPlan.Leg> legs = plan.toLoad();
        boolean joining = !position.loaded().isEmpty();
        requireUnbroken();
        try (Cut cut =
                stream.source().cut(legs.stream().map(StreamPlan.Leg::source).toList())) {
            requireUnbroken();
            Feed others = new Feed(plan.alreadyLoaded());
            while (joining && cursor < cut.batch()) {
                apply(others, cut.batch());
            }
            Position loaded = new Position(position.epoch(), cut.batch(), plan.targetNames(), OptionalLong.empty());
            copy(legs, cut, loaded, !joining);
            moved(loaded, cut.batch());
        }
    }

    private void copy(List<StreamPlan.Leg> legs, Cut cut, Position loaded, boolean saving) {
        Map<Destination, BatchTarget.Writes> rows = new HashMap<>();
        legs.forEach(leg -> rows.put(leg.destination(), writes -> {
            try (RowReader.Scan scan =
                    cut.rows().scan(leg.source(), leg.source().columns())) {
                long count = 0;
                for (Row row = scan.next(); row != null; row = scan.next()) {
                    leg.transform().apply(new Change.Insert(leg.source(), row), writes);
                    if (++count % 1000 == 0) {
                        stream.control().checkNotStopping();
                        stream.listener().advance(id, leg.destination().name(), 1000);
                    }
                }
                stream.listener().advance(id, leg.destination().name(), count % 1000);
            }
        }));
        stream.listener()
                .begin(
                        id,
                        legs.stream()
                                .mapToLong(leg -> cut.rows().estimateRows(leg.source()))
                                .sum());
        long since = position.loadingSince().orElse(cut.batch());
        boolean complete = false;
        Map<Destination, Long> extra;
        try (BatchTarget.Load load = target.load(StreamPlan.destinations(legs), position, BatchTarget.Refusals.STOP)) {
            extra = new InitialLoad(stream.limits().scratch())
                    .copyTo(
                            load,
                            rows::get,
                            writes -> new Feed(legs)
                                    .read(
                                            since,
                                            cut.batch(),
                                            (transform, change) -> removals(transform, change, writes)),
                            saving);
            load.finish(loaded);
            complete = true;
        } finally {
            stream.listener().end(id, complete);
        }
        extra.forEach((table, count) ->
                LOG.warn("{}: table {} keeps {} rows that the source does not have", id, table, count));
    }

    /** The cut has every row's last values, so one on the way there that the target could not hold does not matter. */
    private static void removals(TableTransform transform, Change change, Consumer<Write> receiver) {
        List<Write> writes = new ArrayList<>(1);
        try {
            transform.apply(change, writes::add);
        } catch (RowcastException unfit) {
            LOG.debug("A change made during the load is left to the cut: {}", unfit.getMessage());
        }
        writes.forEach(receiver);
    }

    /** Applies the next part of the backlog, if there is one; and fails once it has reached a break. */
    boolean advance() {
        // Read before the breaks, which the journal publishes first.
        long head = journal.head();
        Optional<CapturedTable.Break> broken = firstBreak();
        long limit = Math.min(head, broken.map(CapturedTable.Break::after).orElse(head));
        if (cursor < limit) {
            for (long before = cursor; cursor == before; ) {
                apply(feed, limit);
            }
            return true;
        }
        requireUnbroken();
        return false;
    }

    private void apply(Feed from, long limit) {
        int most = (int) Math.min(cursor < cautiousUpTo ? 1 : MOST_BATCHES, limit - cursor);
        long first = cursor;
        long reached = cursor;
        long bytes = 0;
        long changes = 0;
        for (Journal.Batch batch : journal.batchesAfter(cursor, most, from.tables.keySet())) {
            if (batch.number() != reached + 1 || bytes >= MOST_BYTES) {
                break;
            }
            reached = batch.number();
            bytes += batch.bytes();
            changes += batch.changes();
        }
        long last = reached;
        if (last == first) {
            throw RowcastException.broken(
                    "the journal no longer holds batch " + (first + 1) + " of source " + id.source());
        }
        if (changes == 0) {
            moved(position, last);
            return;
        }
        try {
            target.apply(
                    writes -> from.read(first, last, (transform, change) -> transform.apply(change, writes)),
                    BatchTarget.Refusals.STOP,
                    position,
                    position.at(last));
            moved(position.at(last), last);
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.STOPPED || last == first + 1) {
                throw failure;
            }
            cautiousUpTo = last;
        }
    }

    private void moved(Position to, long batch) {
        position = to;
        cursor = batch;
        stream.streams().acknowledge(id, cursor, position.batch());
    }

    /** Whether the target still has the position that this stream gave it. */
    boolean isTargetWhereLeft() {
        return target.position().equals(Optional.of(position));
    }

    private Optional<CapturedTable.Break> firstBreak() {
        return journal.tables().stream()
                .filter(table -> feed.tables.containsKey(table.id()))
                .flatMap(table -> table.broken().stream())
                .min(Comparator.comparingLong(CapturedTable.Break::after));
    }

    boolean hasReachedBreak() {
        return firstBreak().filter(broken -> cursor >= broken.after()).isPresent();
    }

    /** Fails if one of the stream's tables has broken, unless there are batches from before that to apply first. */
    private void requireUnbroken() {
        firstBreak().filter(broken -> cursor >= broken.after() || needsLoad()).ifPresent(broken -> {
            throw Check.brokenTable(id, broken);
        });
    }

    @Override
    public void close() {
        target.close();
    }
}
