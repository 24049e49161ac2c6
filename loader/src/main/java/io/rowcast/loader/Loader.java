package io.rowcast.loader;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.CrashPoint;
import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Applies any number of writes inside the session's transaction, a chunk at a time. For each group of tables tied by
 * foreign keys it tries the chunk folded, and otherwise in order.
 */
final class Loader implements Consumer<Write>, AutoCloseable {
    /** So few waiting writes are worth trying again each time that someone wants to read. */
    private static final int FEW_WAITING = 64;

    private static final int STAND_INS_TOGETHER = 10_000;

    private final TargetSession session;
    private final Topology topology;
    private final Statements statements;
    private final Limits limits;
    private final Rejections rejections;
    private final DeferredChecks deferred;
    private final Overlap overlap;
    private final @Nullable CascadeGuard guard;
    private final Set<Write.Truncate> toEmpty = new LinkedHashSet<>();
    private List<Write> chunk = new ArrayList<>();

    /** Softly deleted rows whose keys the chunk gives to other rows. */
    private final List<Write.Truncate> givingWay = new ArrayList<>();

    /** How many of the chunk's first writes it takes to include all that may mark a row, or bring a marked one back. */
    private int marking;

    private boolean everMarked;
    private long chunkWeight;
    private boolean emptyingRefused;
    private boolean thorough;
    private boolean loading;
    private long givenSinceRetry;
    private Postponed postponed;

    /** A load or a repair has no {@code guard}, since it writes nothing to a row that a cascade has put right. */
    Loader(
            StreamId stream,
            TargetSession session,
            Topology topology,
            Limits limits,
            Rejections rejections,
            @Nullable CascadeGuard guard) {
        this.guard = guard;
        this.rejections = rejections;
        this.deferred = new DeferredChecks(session, topology, limits.scratch(), rejections);
        this.session = session;
        this.topology = topology;
        this.statements = new Statements(stream, session, guard);
        this.limits = limits;
        this.overlap = new Overlap(limits);
        this.postponed = new Postponed(topology, limits.scratch());
    }

    /** A load has no key changes: one comes as an insert and a delete, which may each wait for the other. */
    void expectLoad() {
        loading = true;
    }

    @Override
    public void accept(Write write) {
        if (write instanceof Write.Truncate truncate && !giveWay(truncate)) {
            applyRows();
            toEmpty.add(truncate);
            emptyingRefused = false;
        }
        if (write instanceof Write.Truncate) {
            return;
        }
        if (!toEmpty.isEmpty()) {
            empty(toEmpty.stream().anyMatch(each -> each.destination().equals(write.destination())));
        }
        if (write instanceof Write.MarkAll all && !Writes.takesFamily(all)) {
            applyRows();
            statements.attempt(() -> statements.markAll(all)).ifPresent(cause -> {
                throw rejections.stop("the soft truncate of table " + all.destination(), cause);
            });
        } else {
            givenSinceRetry++;
            deferred.note(write);
            add(write);
            if (overlap.wants(chunkWeight) && postponed.count() == 0 && givingWay.isEmpty() && toEmpty.isEmpty()) {
                handOver();
            }
        }
    }

    /** The chunk is folded before the last one is awaited, so that the target waits for neither. */
    private void handOver() {
        Optional<List<List<Write>>> runs = Fold.intoRuns(chunk, topology);
        if (runs.isEmpty()) {
            flush();
        } else if (freeSession()) {
            overlap.start(takeChunk(), () -> attempt(runs.get()));
        }
    }

    /** Waits for the chunk that was handed over. If the target refused it, it is applied here after all, and this is false. */
    boolean freeSession() {
        List<Write> refused = overlap.await();
        if (!refused.isEmpty()) {
            List<Write> later = takeChunk();
            apply(refused);
            later.forEach(this::add);
        }
        return refused.isEmpty();
    }

    /**
     * A truncate that names one row comes before each key change of a table that keeps deleted rows, perhaps in the middle
     * of a cascade. So it is no barrier: it goes ahead of the chunk, with its like, though never ahead of a mark.
     *
     * @return false if it must be a barrier all the same
     */
    private boolean giveWay(Write.Truncate truncate) {
        Destination destination = truncate.destination();
        Row where = truncate.where();
        if (where == null
                || !destination.isKeyed()
                || destination.identityOf(where).isPartial()
                || !toEmpty.isEmpty()) {
            return false;
        }
        freeSession();
        if (marking > 0) {
            List<Write> tail = chunk.subList(marking, chunk.size());
            List<Write> later = List.copyOf(tail);
            tail.clear();
            flush();
            later.forEach(this::add);
        }
        if (everMarked && postponed.blocks(new Write.Delete(destination, where))) {
            return false;
        }
        givingWay.add(truncate);
        chunkWeight += where.weight();
        return true;
    }

    /** A row that the target will not let go stays, and the key change that runs into it is refused in its turn. */
    private void clearWay(List<Write.Truncate> rows) {
        if (!rows.isEmpty() && session.attempt(() -> session.deleteAll(rows)).isPresent() && rows.size() > 1) {
            clearWay(rows.subList(0, rows.size() / 2));
            clearWay(rows.subList(rows.size() / 2, rows.size()));
        }
    }

    private void add(Write write) {
        if (rejections.covers(write)) {
            return;
        }
        chunk.add(write);
        if (write instanceof Write.Mark || write instanceof Write.MarkAll || write instanceof Write.Upsert) {
            marking = chunk.size();
            everMarked = true;
        }
        chunkWeight += Writes.weight(write);
        if (chunkWeight >= limits.chunkBytes()) {
            flush();
        }
    }

    /** Applies everything given so far that is not refused. */
    void finish() {
        if (!toEmpty.isEmpty()) {
            empty(true);
        }
        applyRows();
    }

    /** Applies what it can of the writes given so far, and tells whether that was all of them. */
    boolean catchUp() {
        flush();
        return postponed.count() == 0 && toEmpty.isEmpty();
    }

    /** As {@link #catchUp}, but it also tries what waits, as often as keeps the work in step with the writes given. */
    void showWrites() {
        if (!toEmpty.isEmpty()) {
            empty(false);
        }
        flush();
        if (givenSinceRetry > 0 && postponed.count() <= Math.max(FEW_WAITING, givenSinceRetry)) {
            givenSinceRetry = 0;
            for (long before = Long.MAX_VALUE; postponed.count() > 0 && postponed.count() < before; ) {
                before = round(waiting -> {
                    waiting.forEach(this::add);
                    return waiting.count();
                });
            }
        }
    }

    /** Commits, or gives the reason why a deferred constraint does not let it; the transaction then stays open. */
    Optional<RefusedException> commit() {
        try {
            CrashPoint.TARGET_WRITTEN.pass();
            session.commit();
            CrashPoint.TARGET_COMMITTED.pass();
        } catch (RefusedException cause) {
            return Optional.of(cause);
        }
        statements.logWarnings();
        deferred.forget();
        return Optional.empty();
    }

    /**
     * Applies everything, and commits unless a write was refused, in which case it rolls back.
     *
     * @return the failure of a deferred constraint that could not be put down to any write
     */
    Optional<RefusedException> end() {
        finish();
        if (guard != null && !rejections.any()) {
            guard.requireAccountedFor();
        }
        Optional<RefusedException> failure = rejections.any() ? session.checkDeferred() : commit();
        if (failure.isPresent()) {
            deferred.blame();
        }
        if (failure.isPresent() || rejections.any()) {
            session.rollback();
        }
        return failure.filter(cause -> !rejections.any() || cause.rule() != RefusedException.Rule.FOREIGN_KEY);
    }

    /**
     * Neighbouring truncates run as one, since their tables may refer to one another. Another transaction's change can
     * fall between them, so a refusal counts only once there can be no more of them.
     */
    private void empty(boolean lastChance) {
        if (emptyingRefused && !lastChance) {
            return;
        }
        flush();
        List<Write.Truncate> childrenFirst = toEmpty.stream()
                .sorted(Comparator.comparingInt(
                        truncate -> -topology.of(truncate.destination()).rank()))
                .toList();
        if (guard != null) {
            guard.beforeEmptying(childrenFirst);
        }
        Optional<RefusedException> refusal = session.attempt(() -> session.deleteAll(childrenFirst));
        emptyingRefused = refusal.isPresent();
        if (refusal.isEmpty()) {
            CrashPoint.TARGET_EMPTIED.pass();
            toEmpty.clear();
        } else if (lastChance) {
            throw rejections.stop(
                    "the truncate of table "
                            + childrenFirst.stream()
                                    .map(each -> each.destination().toString())
                                    .distinct()
                                    .collect(joining(", ")),
                    refusal.get());
        }
    }

    private void flush() {
        freeSession();
        clearWay(givingWay);
        givingWay.clear();
        apply(takeChunk());
    }

    private List<Write> takeChunk() {
        List<Write> taken = chunk;
        chunk = new ArrayList<>();
        chunkWeight = 0;
        marking = 0;
        return taken;
    }

    private void apply(List<Write> writes) {
        Map<Integer, List<Write>> groups = new LinkedHashMap<>();
        writes.forEach(
                write -> groups.computeIfAbsent(topology.of(write.destination()).group(), group -> new ArrayList<>())
                        .add(write));
        groups.forEach((group, members) -> {
            boolean blocked = postponed.holdsAnyOf(group) && members.stream().anyMatch(postponed::blocks);
            if (blocked || !Fold.intoRuns(members, topology).map(this::attempt).orElse(false)) {
                applyInOrder(members);
            }
        });
    }

    private boolean attempt(List<List<Write>> runs) {
        return statements.attempt(() -> runs.forEach(statements::run)).isEmpty();
    }

    private void applyInOrder(List<Write> writes) {
        new OrderedPath(statements, topology, postponed, rejections, thorough).apply(writes);
    }

    /** Tries the postponed writes again for as long as that helps, then the last resorts, then rejects the rest. */
    private void applyRows() {
        flush();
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
            flush();
            return result;
        }
    }

    /** Each is used at most once, so that the retrying ends. */
    private enum Resort {
        PARK,
        PAIR,
        JOIN,
        NET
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
            waiting.forEach(this::add);
        } else if (refusal == null || waiting.count() < before) {
            waiting.forEach(this::add);
        } else if (loading && unused.remove(Resort.PAIR)) {
            Untangling.pair(waiting, session, rejections, this::add);
            return Long.MAX_VALUE;
        } else if (unused.remove(Resort.JOIN)) {
            JointUpdates joint = new JointUpdates(statements, postponed, this::applyInOrder, limits.chunkBytes());
            waiting.forEach(joint);
            joint.finish();
        } else if (unused.remove(Resort.NET)) {
            Untangling.net(waiting, rejections, this::add);
            return Long.MAX_VALUE;
        } else if (!thorough) {
            // Most listeners stop at the first, so only after it is each of the others tried by itself.
            rejections.reject(refusal.write(), refusal.cause());
            thorough = true;
            waiting.forEach(this::add);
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
        overlap.close();
        try (deferred) {
            postponed.close();
        }
    }
}
