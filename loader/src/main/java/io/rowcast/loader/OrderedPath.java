package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Applies writes in their order, joining neighbours of one shape into a statement.
 *
 * <p>The source checks its constraints at the end of a statement or a transaction, and cascades by itself, so its order
 * can still break a constraint of the target on the way. A write that runs into another row is therefore postponed,
 * with the later writes to its row, and tried again once the rest are in.
 */
final class OrderedPath {
    /** After so many refusals in a row, the rest of a statement's writes most likely wait for the same thing. */
    private static final int MOST_REFUSALS_IN_A_ROW = 32;

    private final Statements statements;
    private final Topology topology;
    private final Postponed postponed;
    private final Rejections rejections;
    private final boolean thorough;
    private int refusalsInARow;

    /** If {@code thorough}, no write is postponed untried unless it waits behind another. */
    OrderedPath(
            Statements statements, Topology topology, Postponed postponed, Rejections rejections, boolean thorough) {
        this.statements = statements;
        this.topology = topology;
        this.postponed = postponed;
        this.rejections = rejections;
        this.thorough = thorough;
    }

    void apply(List<Write> writes) {
        List<List<Write>> runs = runs(writes);
        // One savepoint serves them all when nothing is refused, as is usual.
        if (runs.size() > 1
                && writes.stream().noneMatch(postponed::blocks)
                && statements.attempt(() -> runs.forEach(statements::run)).isEmpty()) {
            return;
        }
        for (List<Write> run : runs) {
            refusalsInARow = 0;
            applyRun(run);
        }
    }

    /**
     * Cuts wherever the shape changes, or a write needs a row that an earlier one of the run touches. A cascade comes at
     * the end of its statement, so one that can come back to its own table ends the run.
     */
    private List<List<Write>> runs(List<Write> writes) {
        List<List<Write>> runs = new ArrayList<>();
        Set<Row> touched = new HashSet<>();
        Set<Row> givenUp = new HashSet<>();
        Writes.Shape shape = null;
        for (Write write : writes) {
            Destination destination = write.destination();
            Writes.Shape next = Writes.Shape.of(write);
            List<Row> identities = write instanceof Write.Insert
                    ? List.of()
                    : write.rows().stream().map(destination::identityOf).toList();
            if (!next.equals(shape)
                    || identities.stream().anyMatch(touched::contains)
                    || (!givenUp.isEmpty() && refersToAny(write, givenUp))) {
                runs.add(new ArrayList<>());
                touched = new HashSet<>();
                givenUp = new HashSet<>();
                shape = next;
            }
            runs.get(runs.size() - 1).add(write);
            // Equal rows of a table with no key are different rows, so only what a write leaves can be in the way.
            touched.addAll(
                    destination.isKeyed() || identities.isEmpty()
                            ? identities
                            : identities.subList(1, identities.size()));
            Topology.Node node = topology.of(destination);
            if (write instanceof Write.Update && node.inCycle()) {
                if (Writes.changesAny(write, node.cascadingColumns(destination))) {
                    shape = null;
                } else if (!identities.get(0).equals(identities.get(1))) {
                    givenUp.add(identities.get(0));
                }
            }
        }
        return runs;
    }

    /** A deferred reference may name a key that has just gone, and the cascade would take it along. */
    private static boolean refersToAny(Write write, Set<Row> keys) {
        Destination destination = write.destination();
        return write instanceof Write.Update update
                && destination.table().foreignKeys().stream()
                        .filter(key -> key.parent().equals(destination.name())
                                && key.onUpdate().changesChildren())
                        .flatMap(key -> destination.positions(key.columns()).stream())
                        .anyMatch(positions -> keys.contains(update.after().project(positions)));
    }

    private void applyRun(List<Write> candidates) {
        List<Write> run = new ArrayList<>(candidates.size());
        for (Write write : candidates) {
            if (rejections.covers(write)) {
                continue;
            }
            if (postponed.blocks(write)) {
                postponed.add(write);
                statements.notePostponed(write);
            } else {
                run.add(write);
            }
        }
        if (run.isEmpty()) {
            return;
        }
        Optional<RefusedException> refusal = statements.attempt(() -> statements.run(run));
        if (refusal.isEmpty()) {
            refusalsInARow = 0;
        } else if (refusal.get().rule() != RefusedException.Rule.FOREIGN_KEY || !insertLoosely(run)) {
            split(run, refusal.get());
        }
    }

    private void split(List<Write> run, RefusedException cause) {
        Write first = run.get(0);
        if (run.size() == 1) {
            if (cause.rule() == RefusedException.Rule.OTHER) {
                rejections.reject(first, cause);
            } else {
                refusalsInARow++;
                postponed.add(first, cause);
                statements.notePostponed(first);
            }
        } else if (!thorough
                && refusalsInARow >= MOST_REFUSALS_IN_A_ROW
                && cause.rule() != RefusedException.Rule.OTHER
                && !topology.of(first.destination()).inCycle()) {
            run.forEach(postponed::add);
            statements.notePostponed(first);
        } else {
            applyRun(run.subList(0, run.size() / 2));
            applyRun(run.subList(run.size() / 2, run.size()));
        }
    }

    /** Inserts rows of a cycle with NULL for their references, and postpones the updates that fill those in. */
    private boolean insertLoosely(List<Write> run) {
        Destination destination = run.get(0).destination();
        BitSet loose = topology.of(destination).loose();
        if (loose.isEmpty() || !(run.get(0) instanceof Write.Insert || run.get(0) instanceof Write.Upsert)) {
            return false;
        }
        List<Write> inserts = new ArrayList<>();
        List<Map.Entry<Write, Write>> updates = new ArrayList<>();
        for (Write write : run) {
            Row whole = Writes.written(write);
            Row opened = Writes.with(whole, loose, null);
            inserts.add(
                    write instanceof Write.Insert
                            ? new Write.Insert(destination, opened)
                            : new Write.Upsert(destination, opened));
            if (!opened.equals(whole)) {
                Row closed = Sums.isAdditive(destination) ? new Sums(destination).without(whole) : whole;
                updates.add(Map.entry(new Write.Update(destination, opened, closed), write));
            }
        }
        if (updates.isEmpty()
                || statements.attempt(() -> statements.run(inserts)).isPresent()) {
            return false;
        }
        for (Map.Entry<Write, Write> update : updates) {
            rejections.standsFor(update.getKey(), update.getValue());
            postponed.add(update.getKey());
        }
        return true;
    }
}
