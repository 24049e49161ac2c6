package io.rowcast.node.stream;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.sites.lane.Incoming;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.RowFile;
import io.rowcast.store.Streams;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resyncs a receiving stream whose sender now sends other rows or columns of a table, as after a change of routes. The
 * sender cannot say which rows have left the share without giving away those of others, so only a comparison finds them.
 */
final class Redefinition {
    private static final Logger LOG = LoggerFactory.getLogger(Redefinition.class);

    /** A resync that fails may have moved every row, so it is not soon repeated unasked. */
    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(10);

    private final StreamContext stream;
    private final Incoming lane;
    private final StreamRunner.Resync resync;

    /** It tells this from a person's unfinished resync, whose options are not known. */
    private final RowFile begun;

    private final Set<List<Object>> tried = new HashSet<>();
    private long triedNanos;
    private Optional<String> failure = Optional.empty();

    Redefinition(StreamContext stream, Incoming lane, StreamRunner.Resync resync) {
        this.stream = stream;
        this.lane = lane;
        this.resync = resync;
        this.begun = stream.state().file(stream.id().source(), "redefined");
    }

    /** For a stream that has stopped. False unless that is because a table was redefined, and it may resync unasked. */
    boolean begin() {
        Optional<CapturedTable> redefined = stream.state()
                .streams()
                .subscription(stream.id())
                .filter(subscription -> !wouldDropHistory(subscription))
                .flatMap(subscription -> stream.source().firstBroken(subscription.tables()));
        redefined.ifPresent(table -> {
            LOG.info(
                    "{}: {}, so it is resynced",
                    stream.id(),
                    table.broken().orElseThrow().reason());
            begun.write("", none -> {});
            tried.clear();
            failure = Optional.empty();
            new Mending(stream, List.of(stream)).mendTables();
        });
        return redefined.isPresent();
    }

    /** What a redefined table has in the journal goes with it, so an audit table must take that first. */
    private boolean wouldDropHistory(Streams.Subscription subscription) {
        Journal journal = stream.source().journal();
        Set<Long> redefined = journal.tables().stream()
                .filter(table ->
                        table.broken().isPresent() && subscription.tables().contains(table.id()))
                .map(CapturedTable::id)
                .collect(Collectors.toSet());
        return !redefined.isEmpty()
                && stream.planner().pipe(stream.id()).hasAuditTable()
                && journal.backlogAfter(subscription.cursor(), redefined).changes() > 0;
    }

    private boolean isPending() {
        if (begun.exists() && !stream.state().streams().isRebasing(stream.id())) {
            begun.delete();
        }
        return begun.exists();
    }

    /** Whether a resync is needed, and anything has changed that could let it succeed. */
    boolean isDue() {
        if (!isPending()) {
            return false;
        } else if (System.nanoTime() - triedNanos > RETRY_INTERVAL.toNanos()) {
            tried.clear();
        }
        Incoming.Prospect prospect = lane.prospect();
        boolean possible = prospect.inContact()
                || lane.lane().peer().byFile()
                || !prospect.cut().isEmpty();
        return lane.isReady()
                && possible
                && tried.add(List.of(
                        prospect.catalog(), prospect.cut(), stream.control().barrier()));
    }

    void resync() throws InterruptedException {
        failure = resync.carryOut(stream.id());
        triedNanos = System.nanoTime();
    }

    /** Whether the resync waits for the sender. It fails if that has fallen short for another reason. */
    boolean isAwaited() {
        if (!isPending()) {
            return false;
        } else if (failure.isPresent() && !lane.awaitsCut()) {
            throw new RowcastException(RowcastException.Kind.STOPPED, Problem.parse(failure.get()), null);
        }
        return true;
    }
}
