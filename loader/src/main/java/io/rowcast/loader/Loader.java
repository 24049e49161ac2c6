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
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies any number of writes inside the session's transaction, a chunk at a time. For each group of tables tied by
 * foreign keys it tries the chunk folded, and otherwise in order, where some writes may wait for {@link Retries}.
 */
final class Loader implements Consumer<Write>, AutoCloseable {
    private final TargetSession session;
    private final Topology topology;
    private final Statements statements;
    private final Limits limits;
    private final Rejections rejections;
    private final DeferredChecks deferred;
    private final Overlap overlap;
    private final Retries retries;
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
        this.statements = new Statements(stream, session, topology, guard);
        this.limits = limits;
        this.overlap = new Overlap(limits);
        this.retries = new Retries(session, statements, topology, limits, rejections, this::add, this::flush);
    }

    void expectLoad() {
        retries.expectLoad();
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
            retries.countNewWrite();
            deferred.note(write);
            add(write);
            if (overlap.wants(chunkWeight) && retries.isEmpty() && givingWay.isEmpty() && toEmpty.isEmpty()) {
                handOver();
            }
        }
    }

    /** The chunk is folded before the last one is awaited, so that the target waits for neither. */
    private void handOver() {
        List<Folded> groups =
                byGroup(chunk).stream().map(group -> Folded.of(group, topology)).toList();
        if (!freeSession()) {
            return;
        }
        takeChunk();
        if (groups.stream().allMatch(Folded::isSafe)) {
            overlap.start(groups, this::attempt);
        } else {
            groups.forEach(this::apply);
        }
    }

    /** Waits for the chunk that was handed over. If the target refused it, it is applied here after all, and this is false. */
    boolean freeSession() {
        List<Folded> refused = overlap.await();
        if (!refused.isEmpty()) {
            List<Write> later = takeChunk();
            refused.forEach(this::apply);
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
        if (everMarked && retries.blocksAny(List.of(new Write.Delete(destination, where)))) {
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
        return retries.isEmpty() && toEmpty.isEmpty();
    }

    /** As {@link #catchUp}, but now and then it also tries what waits. */
    void showWrites() {
        if (!toEmpty.isEmpty()) {
            empty(false);
        }
        flush();
        retries.tryIfDue();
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
        overlap.beginSmall();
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
            guard.deleteStranded(this);
            guard.undoStrayCascades((undoing, cause) -> {
                rejections.standsFor(undoing, cause);
                accept(undoing);
            });
            finish();
        }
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
        for (List<Write> group : byGroup(takeChunk())) {
            if (retries.blocksAny(group)) {
                retries.applyInOrder(group);
            } else {
                apply(Folded.of(group, topology));
            }
        }
    }

    private List<Write> takeChunk() {
        List<Write> taken = chunk;
        chunk = new ArrayList<>();
        chunkWeight = 0;
        marking = 0;
        return taken;
    }

    private Collection<List<Write>> byGroup(List<Write> writes) {
        return Writes.split(writes, write -> topology.of(write.destination()).group());
    }

    private void apply(Folded group) {
        if (!group.isSafe() || !attempt(List.of(group))) {
            retries.applyInOrder(group.writes());
        }
    }

    /** False if the target refused any of it, and has undone it all. */
    private boolean attempt(List<Folded> groups) {
        return statements
                .attempt(
                        () -> groups.forEach(group -> group.runs().orElseThrow().forEach(statements::run)))
                .isEmpty();
    }

    private void applyRows() {
        flush();
        retries.exhaust();
    }

    @Override
    public void close() {
        overlap.close();
        try (deferred) {
            retries.close();
        }
    }
}
