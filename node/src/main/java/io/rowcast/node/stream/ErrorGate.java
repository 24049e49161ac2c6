package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.Traits;
import io.rowcast.core.Words;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.store.RowErrors;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.transform.IntoSettings;
import io.rowcast.transform.TableTransform;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands between a stream's changes and its target, and keeps back those that cannot go: it stops the stream at the
 * first, or parks them.
 *
 * <p>Only the target can tell that it refuses a row, and by then the row is folded in with others. So a transaction is
 * attempted, the refused writes are noted, and it is attempted again with their changes kept back.
 */
final class ErrorGate implements BatchTarget.Refusals, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorGate.class);

    private final StreamId id;
    private final StreamPlan plan;
    private final RowErrors errors;
    private final Scratch scratch;
    private final boolean parking;
    private final SetAside setAside;
    private final Stops stops;
    private boolean patient;
    private boolean tentative;
    private HeldRows held;
    private RefusedWrites refused;
    private Attempt attempt = new Attempt(0, 0, false);

    /** One try at the transaction that would give the position this revision and batch. */
    private static final class Attempt {
        private final long revision;
        private final long batch;
        private final boolean loadIsDue;

        private boolean wroteErrors;
        private boolean freedRows;
        private boolean retrying;
        private boolean copying;
        private long parked;
        private String firstCause = "";

        Attempt(long revision, long batch, boolean loadIsDue) {
            this.loadIsDue = loadIsDue;
            this.revision = revision;
            this.batch = batch;
        }
    }

    ErrorGate(StreamContext stream, StreamPlan plan) {
        this.id = stream.id();
        this.plan = plan;
        this.errors = stream.state().rowErrors(id);
        this.scratch = stream.limits().scratch();
        this.parking = stream.planner().pipe(id).onError() == PipeSettings.OnError.PARK;
        this.setAside = new SetAside(plan, errors);
        this.stops = new Stops(errors);
        this.refused = new RefusedWrites(scratch);
        this.held = setAside.heldRows(scratch);
    }

    /**
     * Makes attempts until one commits.
     *
     * @param attempts makes one, calling {@link #begin} and {@link #end} around its writes; false if any was refused
     */
    void transact(BooleanSupplier attempts) {
        try {
            while (!attempts.getAsBoolean()) {
                refused.nextAttempt();
            }
            committed();
        } finally {
            if (!refused.isEmpty()) {
                refused.close();
                refused = new RefusedWrites(scratch);
            }
        }
    }

    void begin(Position to) {
        if (attempt.wroteErrors) {
            errors.settle(to.revision() - 1);
        }
        attempt = new Attempt(
                to.revision(),
                to.batch(),
                !to.loaded().containsAll(plan.filled().keySet()));
        stops.startOver();
        held.begin();
        plan.batch().set(new TableTransform.Context.Batch(to.batch(), Instant.now()));
        plan.legs().forEach(leg -> leg.transform().takeReplacements());
    }

    void end() {
        if (attempt.wroteErrors) {
            errors.sync();
        }
    }

    private void committed() {
        held.commit();
        if (attempt.wroteErrors) {
            errors.settle(attempt.revision);
            attempt.wroteErrors = false;
        }
        if (attempt.parked > 0) {
            LOG.warn(
                    "{}: parked {}; see `rowcast errors list`. The first: {}",
                    id,
                    Words.count(attempt.parked, "change"),
                    attempt.firstCause);
        }
        plan.legs()
                .forEach(leg -> leg.transform()
                        .takeReplacements()
                        .forEach((column, count) -> LOG.warn(
                                "{}: replaced {} in column {} of table {}",
                                id,
                                Words.count(count, "invalid value"),
                                column,
                                leg.destination())));
        stops.committed(attempt.batch, attempt.loadIsDue);
        if (attempt.freedRows) {
            held.close();
            held = setAside.heldRows(scratch);
        }
    }

    /** Sends a change's writes on, unless it must be kept back. */
    void pass(StreamPlan.Leg leg, Change change, Consumer<Write> receiver) {
        if (change instanceof Change.Truncate) {
            IntoSettings into = leg.transform().mapping().into();
            // An audit table keeps its history, and a marked row its sums.
            if (leg.filling() == Traits.Filling.ACCUMULATED
                    ? !into.audit() && !into.keepsDeletedRows()
                    : into.onDelete() != IntoSettings.OnDelete.IGNORE) {
                supersede(leg);
            }
            leg.transform().apply(change, receiver);
            return;
        }
        screen(leg, change, receiver).ifPresent(holdback -> park(leg, change, holdback));
    }

    /**
     * For a change that a cut has overtaken, and that matters only if it took a row away. If the target will not let that
     * row go, its delete is kept back.
     */
    void passRemoval(StreamPlan.Leg leg, Change change, Consumer<Write> receiver) {
        List<Write> writes = new ArrayList<>(1);
        try {
            leg.transform().apply(change, writes::add);
        } catch (RowException overtaken) {
            // The cut has the row's last values, and they are judged on their own.
            if (change instanceof Change.Update update
                    && leg.destination().traits().filling() == Traits.Filling.COMPARED
                    && !keepsItsKey(update)) {
                passRemoval(leg, new Change.Delete(update.table(), update.before()), receiver);
            }
            return;
        }
        Change delete =
                change instanceof Change.Update update ? new Change.Delete(update.table(), update.before()) : change;
        Traits traits = leg.destination().traits();
        // To park the delete of one part of a multiplied row would later delete the other parts too.
        if (delete instanceof Change.Delete && traits.multiplied().isEmpty()) {
            List<Write> deletes = writes.stream()
                    .map(write -> write instanceof Write.Update update
                            ? new Write.Delete(update.destination(), update.before())
                            : write)
                    .toList();
            if (stops.hasSkips() && deletes.stream().map(Signatures::of).anyMatch(stops::isSkipped)) {
                return;
            }
            boolean waits = !held.isEmpty() && held.holds(leg, delete, deletes);
            if (waits && isComparedByKey(leg.destination()) && writes.stream().allMatch(ErrorGate::keepsItsRow)) {
                // The row is missing from the cut only because its latest values are kept back.
                return;
            }
            Optional<Holdback> holdback = waits && traits.filling() == Traits.Filling.MERGED
                    ? Optional.of(Holdback.WAITING)
                    : refusalOf(deletes);
            if (holdback.isPresent()) {
                if (!waits || holdback.get().equals(Holdback.WAITING)) {
                    held.add(leg, delete, deletes);
                    park(leg, delete, holdback.get());
                }
                return;
            }
        }
        writes.forEach(receiver);
    }

    private static boolean keepsItsKey(Change.Update update) {
        Table table = update.table();
        return !table.key().isEmpty() && update.before().sameAt(table.positions(table.key()), update.after());
    }

    private static boolean isComparedByKey(Destination destination) {
        return destination.isKeyed() && destination.traits().filling() == Traits.Filling.COMPARED;
    }

    private static boolean keepsItsRow(Write write) {
        return write instanceof Write.Update update
                && write.destination().haveSameIdentity(update.before(), update.after());
    }

    private Optional<Holdback> refusalOf(List<Write> writes) {
        return refused.isEmpty()
                ? Optional.empty()
                : refused.causeOf(writes)
                        .map(cause -> new Holdback(
                                cause.premature() ? RowErrors.State.WAITING : RowErrors.State.PARKED, cause.words()));
    }

    private void park(StreamPlan.Leg leg, Change change, Holdback holdback) {
        errors.park(
                attempt.revision,
                holdback.state(),
                leg.name(),
                plan.source().idOf(leg.source()),
                change,
                attempt.copying && change instanceof Change.Insert && isComparedByKey(leg.destination()),
                leg.transform().describe(change),
                holdback.cause());
        attempt.wroteErrors = true;
        attempt.firstCause = attempt.parked++ == 0 ? holdback.cause() : attempt.firstCause;
    }

    /** A load is about to go through all these legs' rows, for the first time or once more. */
    void beginPass(List<StreamPlan.Leg> compared) {
        attempt.copying = true;
        compared.forEach(this::supersede);
        stops.startOver();
    }

    /** Sends these legs' parked changes, even those that this attempt has dropped. */
    void sendSetAside(List<StreamPlan.Leg> wanted, Consumer<Change> receiver) {
        setAside.send(wanted, receiver);
    }

    /** Drops a leg's parked changes, because its rows are all being removed or written afresh. */
    private void supersede(StreamPlan.Leg leg) {
        if (held.release(leg)) {
            errors.removeAll(attempt.revision, leg.name());
            attempt.wroteErrors = true;
            attempt.freedRows = true;
        }
    }

    private Optional<Holdback> screen(StreamPlan.Leg leg, Change change, Consumer<Write> receiver) {
        List<Write> writes = new ArrayList<>(1);
        RowException unfit = null;
        try {
            leg.transform().apply(change, writes::add);
        } catch (RowException failure) {
            unfit = failure;
        }
        if (stops.hasSkips()
                && stops.useSkip(Stream.concat(
                        Stream.of(Signatures.of(leg, change)), writes.stream().map(Signatures::of)))) {
            return Optional.empty();
        }
        Optional<Holdback> holdback;
        if (!held.isEmpty() && held.holds(leg, change, writes)) {
            holdback = Optional.of(Holdback.WAITING);
        } else if (unfit != null) {
            stopUnlessParking(
                    Signatures.of(leg, change), leg.name(), leg.transform().describe(change), unfit);
            holdback = Optional.of(new Holdback(RowErrors.State.PARKED, String.valueOf(unfit.getMessage())));
        } else {
            holdback = refusalOf(writes);
        }
        if (holdback.isPresent()) {
            held.add(leg, change, writes);
        } else {
            writes.forEach(receiver);
        }
        return holdback;
    }

    @Override
    public void refused(Write write, Problem problem) {
        keepBack(write, problem, false);
    }

    @Override
    public void premature(Write write, Problem problem) {
        if (patient && !attempt.retrying) {
            throw new Premature(problem);
        }
        try {
            keepBack(write, problem, true);
        } catch (RowException stopping) {
            throw new RowcastException(RowcastException.Kind.TRANSIENT, List.of(problem), null);
        }
    }

    /** While patient, it neither parks nor lists a row that may only be early: it throws {@link Premature}. */
    void setPatient(boolean now) {
        patient = now;
    }

    /** While the changes are tentative, one that stops the transaction is not listed as an error. */
    void setTentative(boolean now) {
        tentative = now;
    }

    boolean isTentative() {
        return tentative;
    }

    private void keepBack(Write write, Problem problem, boolean premature) {
        Destination destination = write.destination();
        stopUnlessParking(
                Signatures.of(write),
                requireNonNull(plan.loadOrder().get(destination)).get(0).name(),
                destination.describe(write.rows().get(0)),
                new RowException(problem.what(), problem.fix()));
        refused.add(write, problem, premature);
    }

    private void stopUnlessParking(long signature, String leg, String subject, RowException failure) {
        if (!parking && !attempt.retrying) {
            if (!tentative) {
                // Events are read afresh after a stop, and may then fall into other batches.
                stops.stop(
                        signature,
                        plan.isUnordered() ? 0 : attempt.batch,
                        leg,
                        subject,
                        String.valueOf(failure.getMessage()));
            }
            throw failure;
        }
    }

    /** Whether a person has asked, before this barrier, for parked changes to be tried again. */
    boolean hasRequests(long barrier) {
        return errors.hasRequests(barrier);
    }

    /** Whether changes are set aside that the events applied since they were last tried may have made room for. */
    boolean mayHaveRoom() {
        return !attempt.retrying && !held.isEmpty() && plan.isUnordered();
    }

    void answered(long barrier) {
        errors.answered(barrier);
    }

    /** Makes this attempt a {@link Retry}. */
    void retry(BatchTarget target, Consumer<Write> receiver) {
        held.close();
        held = new HeldRows(plan.source().tables(), scratch);
        attempt.retrying = true;
        attempt.wroteErrors = true;
        attempt.freedRows = true;
        new Retry(plan, setAside, errors, held, attempt.revision, this::screen).sendTo(target, scratch, receiver);
    }

    @Override
    public void close() {
        try (HeldRows rows = held) {
            refused.close();
        }
    }
}
