package io.rowcast.loader;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Destination;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Applies any number of writes inside the session's transaction, a chunk at a time. For each group of tables tied by
 * foreign keys it tries the chunk folded, and otherwise in order.
 */
final class Loader implements Consumer<Write>, AutoCloseable {
    private final StreamId stream;
    private final TargetSession session;
    private final Topology topology;
    private final Statements statements;
    private final Limits limits;
    private final Set<Destination> toEmpty = new LinkedHashSet<>();
    private final List<Write> chunk = new ArrayList<>();
    private long chunkWeight;
    private boolean emptyingRefused;
    private Postponed postponed;

    Loader(StreamId stream, TargetSession session, Topology topology, Limits limits) {
        this.stream = stream;
        this.session = session;
        this.topology = topology;
        this.statements = new Statements(stream, session);
        this.limits = limits;
        this.postponed = new Postponed(topology, limits.scratch());
    }

    @Override
    public void accept(Write write) {
        if (write instanceof Write.Truncate) {
            applyRows();
            toEmpty.add(write.destination());
            emptyingRefused = false;
            return;
        }
        if (!toEmpty.isEmpty()) {
            empty(toEmpty.contains(write.destination()));
        }
        if (write instanceof Write.MarkAll all) {
            applyRows();
            session.attempt(() -> session.updateAll(all.destination(), all.after()))
                    .ifPresent(cause -> {
                        throw refused("the soft truncate of table " + all.destination(), cause);
                    });
        } else {
            add(write);
        }
    }

    private void add(Write write) {
        chunk.add(write);
        chunkWeight += Writes.weight(write);
        if (chunkWeight >= limits.chunkBytes()) {
            flush();
        }
    }

    /** Applies everything given so far, or stops the stream. */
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

    void committed() {
        statements.logWarnings();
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
        List<Destination> childrenFirst = toEmpty.stream()
                .sorted(Comparator.comparingInt(
                        destination -> -topology.of(destination).rank()))
                .toList();
        Optional<RefusedException> refusal = session.attempt(() -> session.deleteAll(childrenFirst));
        emptyingRefused = refusal.isPresent();
        if (refusal.isEmpty()) {
            toEmpty.clear();
        } else if (lastChance) {
            throw refused(
                    "the truncate of table "
                            + childrenFirst.stream().map(Destination::toString).collect(joining(", ")),
                    refusal.get());
        }
    }

    private void flush() {
        Map<Integer, List<Write>> groups = new LinkedHashMap<>();
        chunk.forEach(
                write -> groups.computeIfAbsent(topology.of(write.destination()).group(), group -> new ArrayList<>())
                        .add(write));
        chunk.clear();
        chunkWeight = 0;
        groups.forEach((group, writes) -> {
            boolean blocked = postponed.holdsAnyOf(group) && writes.stream().anyMatch(postponed::blocks);
            if (blocked || !applyFolded(writes)) {
                applyInOrder(writes);
            }
        });
    }

    private void applyInOrder(List<Write> writes) {
        new OrderedPath(statements, topology, postponed, this::refused).apply(writes);
    }

    /** Parents are written before their children, and deleted after them. */
    private boolean applyFolded(List<Write> writes) {
        Map<Destination, List<Write>> tables = new HashMap<>();
        writes.forEach(write -> tables.computeIfAbsent(write.destination(), table -> new ArrayList<>())
                .add(write));
        List<List<Write>> runs = new ArrayList<>();
        for (Map.Entry<Destination, List<Write>> table : tables.entrySet()) {
            Optional<List<Write>> net = Fold.of(table.getKey(), topology.of(table.getKey()), table.getValue());
            if (net.isEmpty()) {
                return false;
            }
            runs.addAll(net.get().stream()
                    .collect(Collectors.groupingBy(Writes.Shape::of, LinkedHashMap::new, Collectors.toList()))
                    .values());
        }
        runs.sort(Comparator.comparingInt(run -> turn(run.get(0))));
        return statements.attempt(() -> runs.forEach(statements::run)).isEmpty();
    }

    private int turn(Write write) {
        int rank = topology.of(write.destination()).rank();
        if (write instanceof Write.Delete) {
            return Integer.MAX_VALUE - rank;
        }
        return 2 * rank + (write instanceof Write.Insert || write instanceof Write.Upsert ? 0 : 1);
    }

    /** Tries the postponed writes again for as long as that helps, then the last resorts, then stops the stream. */
    private void applyRows() {
        flush();
        Set<Resort> unused = EnumSet.allOf(Resort.class);
        long before = Long.MAX_VALUE;
        while (postponed.count() > 0) {
            try (Postponed waiting = postponed) {
                postponed = new Postponed(topology, limits.scratch());
                before = retry(waiting, before, unused);
                flush();
            }
        }
    }

    /** Each is used at most once, so that the retrying ends. */
    private enum Resort {
        PARK,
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
        if (refusal != null
                && slow
                && refusal.cause().rule() == RefusedException.Rule.UNIQUE
                && unused.remove(Resort.PARK)) {
            park(waiting, refusal);
            waiting.forEach(this::add);
        } else if (refusal == null || waiting.count() < before) {
            waiting.forEach(this::add);
        } else if (unused.remove(Resort.JOIN)) {
            JointUpdates joint = new JointUpdates(statements, postponed, this::applyInOrder, limits.chunkBytes());
            waiting.forEach(joint);
            joint.finish();
        } else if (unused.remove(Resort.NET)) {
            Untangling.net(waiting, this::add);
            return Long.MAX_VALUE;
        } else {
            throw refused(refusal);
        }
        return waiting.count();
    }

    private void park(Postponed waiting, Postponed.Refusal refusal) {
        try {
            Untangling.park(waiting, topology, this::add);
            flush();
        } catch (RowcastException failure) {
            // A stand-in that the target refuses is not what the operator needs to hear about.
            throw failure.kind() == RowcastException.Kind.STOPPED ? refused(refusal) : failure;
        }
    }

    private RowcastException refused(Postponed.Refusal refusal) {
        Write write = refusal.write();
        String action =
                write instanceof Write.Delete ? "the delete" : write instanceof Write.Update ? "the update" : "the row";
        return refused(action + " in " + write.destination().describe(Writes.found(write)), refusal.cause());
    }

    RowcastException refused(String what, RefusedException cause) {
        String fix = switch (cause.rule()) {
            case UNIQUE -> "remove or change the target's row that is in the way, or drop the constraint";
            case FOREIGN_KEY -> "put right the target's related rows, or make the constraint DEFERRABLE, or drop it";
            case OTHER -> "change the target, or the pipe's rules, so that the row fits";
        };
        return RowcastException.stopped(
                "target " + stream.target() + " refused " + what + ": " + cause.getMessage(),
                fix + "; the stream then resumes with nothing lost");
    }

    @Override
    public void close() {
        postponed.close();
    }
}
