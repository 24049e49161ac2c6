package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.StreamId;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs writes of one shape as set-wise statements, and decides what follows when a row is not there. */
final class Statements {
    private static final Logger LOG = LoggerFactory.getLogger(Statements.class);
    private static final int MOST_WARNINGS = 10;

    static final String NOT_THERE = "the row to update is not on the target, and cannot be made from the update";

    private final StreamId stream;
    private final TargetSession session;
    private final Namesakes namesakes;
    private final @Nullable CascadeGuard guard;
    private final List<String> warnings = new ArrayList<>();
    private long missing;

    Statements(StreamId stream, TargetSession session, Topology topology, @Nullable CascadeGuard guard) {
        this.namesakes = new Namesakes(session, topology);
        this.guard = guard;
        this.stream = stream;
        this.session = session;
    }

    /** Runs the work under a savepoint. If the target refuses it, the work and its warnings are undone. */
    Optional<RefusedException> attempt(Runnable work) {
        int warned = warnings.size();
        long missed = missing;
        Optional<RefusedException> refusal = session.attempt(work);
        if (refusal.isPresent()) {
            warnings.subList(warned, warnings.size()).clear();
            missing = missed;
        }
        if (guard != null) {
            guard.endAttempt(refusal.isEmpty());
        }
        return refusal;
    }

    /** No row may be touched by two of these writes. */
    void run(List<Write> given) {
        List<Write> own = namesakes.screen(given);
        if (own.isEmpty()) {
            return;
        }
        List<Write> writes = announce(own);
        Write first = writes.get(0);
        Destination destination = first.destination();
        if (first instanceof Write.Insert) {
            insert(destination, writes.stream().map(Writes::written).toList());
        } else if (first instanceof Write.Upsert) {
            upsert(destination, writes.stream().map(Writes::written).toList());
        } else if (first instanceof Write.Mark) {
            overwrite(destination, writes.stream().map(Writes::written).toList());
        } else if (first instanceof Write.Release) {
            List<Row> rows = writes.stream().map(Writes::written).toList();
            overwrite(destination, rows);
            session.deleteWhere(
                    destination,
                    rows.stream().map(destination::identityAlone).toList(),
                    destination.traits().occupancy());
        } else if (first instanceof Write.MarkAll) {
            writes.forEach(write -> markAll((Write.MarkAll) write));
        } else if (Writes.takesFamily(first)) {
            session.deleteWhere(
                    destination,
                    writes.stream()
                            .map(Writes::found)
                            .map(destination::identityAlone)
                            .toList(),
                    List.of());
        } else if (first instanceof Write.Update) {
            update(destination, writes.stream().map(Write.Update.class::cast).toList());
        } else {
            List<Row> rows = writes.stream().map(Writes::found).toList();
            List<Row> absent = notFound(rows, session.delete(destination, rows));
            if (guard != null) {
                guard.missed(destination, absent);
            }
            // A merged row that came and went within a batch was never written.
            if (!Topology.followsCascades(destination) && destination.traits().filling() != Traits.Filling.MERGED) {
                absent.forEach(row -> warn(destination, row, "the row to delete was not there"));
            }
        }
    }

    /** Call it for a write that is to run out of its turn. */
    void notePostponed(Write write) {
        if (guard != null) {
            guard.postponed(write.destination());
        }
    }

    private List<Write> announce(List<Write> writes) {
        return guard == null ? writes : guard.before(writes);
    }

    /** Sums stay as they are, since an amount belongs to one row. */
    void markAll(Write.MarkAll all) {
        Destination destination = all.destination();
        Row after = Sums.isAdditive(destination) ? new Sums(destination).without(all.after()) : all.after();
        session.updateAll(destination, destination.withinShare(all.where()), after);
    }

    /** Runs updates of any shapes as one step. Each must find its row. */
    void runJointly(List<Write> updates) {
        List<List<Write.Update>> runs = Writes.split(updates, Writes.Shape::of).stream()
                .map(run -> announce(run).stream().map(Write.Update.class::cast).toList())
                .toList();
        if (session.updateJointly(runs) != updates.size()) {
            throw new RefusedException(RefusedException.Rule.OTHER, "a row to update is not on the target");
        }
    }

    private void insert(Destination destination, List<Row> rows) {
        if (!rows.isEmpty()) {
            session.insert(
                    destination,
                    Sums.isAdditive(destination)
                            ? rows.stream()
                                    .map(new Sums(destination)::addToNothing)
                                    .toList()
                                    .iterator()
                            : rows.iterator());
        }
    }

    /** Where streams share rows, another may insert one after this one has looked for it. It is then looked for again. */
    private void upsert(Destination destination, List<Row> rows) {
        List<Row> absent = destination.traits().unordered() ? refresh(destination, rows) : overwrite(destination, rows);
        if (destination.traits().filling() == Traits.Filling.COMPARED) {
            insert(destination, absent);
            return;
        }
        while (!absent.isEmpty()) {
            List<Row> tried = absent;
            RefusedException refusal =
                    session.attempt(() -> insert(destination, tried)).orElse(null);
            if (refusal == null) {
                return;
            }
            absent = refusal.rule() == RefusedException.Rule.UNIQUE ? overwrite(destination, tried) : tried;
            if (absent.size() == tried.size()) {
                throw refusal;
            }
        }
    }

    /** Updates the rows that have these identities, and gives those that no row has. */
    private List<Row> overwrite(Destination destination, List<Row> rows) {
        if (!Sums.isAdditive(destination)) {
            return assign(destination, rows);
        }
        Sums sums = new Sums(destination);
        Map<Integer, Row> stored = lockEachOnce(destination, rows, sums.positions());
        List<Row> totals = new ArrayList<>();
        List<Row> absent = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            Row values = stored.get(i);
            if (values == null) {
                absent.add(rows.get(i));
            } else {
                totals.add(sums.addTo(values, rows.get(i)));
            }
        }
        if (!totals.isEmpty()) {
            assign(destination, totals);
        }
        return absent;
    }

    /** Two keys that the target takes for the same must be added one after the other, which a refusal brings about. */
    private Map<Integer, Row> lockEachOnce(Destination destination, List<Row> rows, int[] positions) {
        Map<Integer, Row> stored = session.lock(
                destination,
                rows,
                IntStream.concat(IntStream.of(positions), IntStream.of(destination.identity()))
                        .toArray());
        if (new HashSet<>(stored.values()).size() < stored.size()) {
            throw new RefusedException(RefusedException.Rule.OTHER, "two keys find the same row");
        }
        return stored;
    }

    private List<Row> refresh(Destination destination, List<Row> rows) {
        return assign(destination, rows, destination::withoutInsertOnly);
    }

    private List<Row> assign(Destination destination, List<Row> rows) {
        return assign(destination, rows, UnaryOperator.identity());
    }

    private List<Row> assign(Destination destination, List<Row> rows, UnaryOperator<Row> written) {
        return notFound(
                rows,
                session.update(
                        destination,
                        rows.stream()
                                .map(row -> new Write.Update(destination, row, written.apply(row)))
                                .toList()));
    }

    private void update(Destination destination, List<Write.Update> updates) {
        List<Row> absent = notFound(updates, session.update(destination, updates)).stream()
                .map(Write.Update::after)
                .toList();
        if (!absent.isEmpty()
                && (Topology.followsCascades(destination)
                        || (destination.isKeyed() && destination.traits().unordered()))) {
            // The target's own cascade, or an event that is now repeated, may have given the row its new identity
            // already.
            absent = overwrite(destination, absent);
        }
        if (!absent.isEmpty() && (!destination.isKeyed() || absent.get(0).isPartial())) {
            throw new RefusedException(RefusedException.Rule.OTHER, NOT_THERE);
        }
        insert(destination, absent);
        absent.forEach(row -> warn(destination, row, "the row to update was not there, so it was inserted"));
    }

    private static <T> List<T> notFound(List<T> items, int[] found) {
        List<T> absent = new ArrayList<>();
        for (int i = 0; i < found.length; i++) {
            if (found[i] == 0) {
                absent.add(items.get(i));
            } else if (found[i] > 1) {
                throw new RefusedException(RefusedException.Rule.OTHER, found[i] + " rows on the target have this key");
            }
        }
        return absent;
    }

    private void warn(Destination destination, Row row, String what) {
        if (!(destination.isKeyed() && destination.traits().unordered()) && missing++ < MOST_WARNINGS) {
            warnings.add(destination.describe(row) + ": " + what);
        }
    }

    /** Call it after a commit, so that only what really happened is told. */
    void logWarnings() {
        warnings.forEach(warning -> LOG.warn("{}: {}", stream, warning));
        if (missing > warnings.size()) {
            LOG.warn("{}: {} more rows were not there", stream, missing - warnings.size());
        }
        warnings.clear();
        missing = 0;
    }
}
