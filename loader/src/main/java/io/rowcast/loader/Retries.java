package io.rowcast.loader;

import io.rowcast.core.Write;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Keeps the writes that the ordered path has postponed, and gives them to the loader again in rounds. */
final class Retries implements AutoCloseable {
    /** So few waiting writes are worth trying again each time that someone wants to read. */
    private static final int FEW_WAITING = 64;

    private static final int STAND_INS_TOGETHER = 10_000;

    private final TargetSession session;
    private final Statements statements;
    private final Topology topology;
    private final Limits limits;
    private final Rejections rejections;
    private final Consumer<Write> again;
    private final Runnable flush;
    private Postponed postponed;
    private boolean thorough;
    private boolean loading;
    private long givenSinceRetry;

    /** Each is used at most once, so that the retrying ends. */
    private enum Resort {
        PARK,
        PAIR,
        JOIN,
        NET
    }

    /** A round passes its writes to {@code again}, and ends with {@code flush}, which applies the last of them. */
    Retries(
            TargetSession session,
            Statements statements,
            Topology topology,
            Limits limits,
            Rejections rejections,
            Consumer<Write> again,
            Runnable flush) {
        this.session = session;
        this.statements = statements;
        this.topology = topology;
        this.limits = limits;
        this.rejections = rejections;
        this.again = again;
        this.flush = flush;
        this.postponed = new Postponed(topology, limits.scratch());
    }

    /** A load has no key changes: one comes as an insert and a delete, which may each wait for the other. */
    void expectLoad() {
        loading = true;
    }

    void countNewWrite() {
        givenSinceRetry++;
    }

    boolean isEmpty() {
        return postponed.count() == 0;
    }

    /** Whether one of these writes, all to one group of tables, must not overtake one that waits. */
    boolean blocksAny(List<Write> writes) {
        return postponed.holdsAnyOf(topology.of(writes.get(0).destination()).group())
                && writes.stream().anyMatch(postponed::blocks);
    }

    /** Keeps those that must wait. */
    void applyInOrder(List<Write> writes) {
        new OrderedPath(statements, topology, postponed, rejections, thorough).apply(writes);
    }

    /** Tries what waits for as long as that helps, but only as often as keeps the work in step with the new writes. */
    void tryIfDue() {
        if (givenSinceRetry > 0 && postponed.count() <= Math.max(FEW_WAITING, givenSinceRetry)) {
            givenSinceRetry = 0;
            for (long before = Long.MAX_VALUE; postponed.count() > 0 && postponed.count() < before; ) {
                before = round(waiting -> {
                    waiting.forEach(again);
                    return waiting.count();
                });
            }
        }
    }

    /** Tries what waits for as long as that helps, then the last resorts, then rejects the rest. */
    void exhaust() {
        Set<Resort> unused = EnumSet.allOf(Resort.class);
        long before = Long.MAX_VALUE;
        while (postponed.count() > 0) {
            long bound = before;
            before = round(waiting -> retry(waiting, bound, unused));
        }
        thorough = false;
    }

    /** Hands over the writes that wait, to be given again. */
    private long round(ToLongFunction<Postponed> retry) {
        try (Postponed waiting = postponed) {
            postponed = new Postponed(topology, limits.scratch());
            long result = retry.applyAsLong(waiting);
            flush.run();
            return result;
        }
    }

    /**
     * Runs one round, given how many writes waited before the last.
     *
     * @return the count that the next round must be below, if this one is to have helped
     */
    private long retry(Postponed waiting, long before, Set<Resort> unused) {
        Postponed.Refusal refusal = waiting.firstRefusal().orElse(null);
        boolean slow = waiting.count() > before / 2;
        if (slow && waiting.waitsForUniqueValue() && unused.remove(Resort.PARK)) {
            park(waiting);
            waiting.forEach(again);
        } else if (refusal == null || waiting.count() < before) {
            waiting.forEach(again);
        } else if (loading && unused.remove(Resort.PAIR)) {
            Untangling.pair(waiting, session, rejections, again);
            return Long.MAX_VALUE;
        } else if (unused.remove(Resort.JOIN)) {
            JointUpdates joint = new JointUpdates(statements, postponed, this::applyInOrder, limits.chunkBytes());
            waiting.forEach(joint);
            joint.finish();
        } else if (unused.remove(Resort.NET)) {
            Untangling.net(waiting, rejections, again);
            return Long.MAX_VALUE;
        } else if (!thorough) {
            // Most listeners stop at the first, so only after it is each of the others tried by itself.
            rejections.reject(refusal.write(), refusal.cause());
            thorough = true;
            waiting.forEach(again);
            return waiting.count() - 1;
        } else {
            waiting.forEachRefusal(each -> rejections.reject(each.write(), each.cause()));
        }
        return waiting.count();
    }

    /** A stand-in that the target refuses is dropped: the operator needs to hear of the write that it was to help. */
    private void park(Postponed waiting) {
        try (Postponed dropped = new Postponed(topology, limits.scratch());
                Rejections unheard = rejections.unheard()) {
            OrderedPath path = new OrderedPath(statements, topology, dropped, unheard, false);
            List<Write> standIns = new ArrayList<>();
            Untangling.park(waiting, topology, loading, standIn -> {
                standIns.add(standIn);
                if (standIns.size() == STAND_INS_TOGETHER) {
                    path.apply(standIns);
                    standIns.clear();
                }
            });
            path.apply(standIns);
        }
    }

    @Override
    public void close() {
        postponed.close();
    }
}
