package io.rowcast.node.stream;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.role.RelayingTarget;
import io.rowcast.database.LinkSession;
import io.rowcast.node.plan.Continuity;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.reconcile.Finding;
import io.rowcast.reconcile.Findings;
import io.rowcast.reconcile.Mode;
import io.rowcast.reconcile.Report;
import io.rowcast.reconcile.Request;
import io.rowcast.store.RowFile;
import io.rowcast.store.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stream's part in a run. It picks the one way that fits how the stream stands.
 *
 * <ul>
 *   <li>A sound stream is compared {@link AtCut at a cut}, and goes on meanwhile.
 *   <li>One with no capture, or any that cannot reach a cut and is only to be compared, is read {@link Detached as it stands}.
 *   <li>A whole resync of any other is a {@link Rebase}. So is that of a stream to or from a topic of batches, which cannot be compared.
 * </ul>
 */
public final class StreamRun {
    private final StreamContext stream;
    private final List<StreamContext> ofSource;
    private final Order order;
    private final Request request;
    private final Findings findings;
    private final Phases phases = new Phases();
    private final List<String> notes = new ArrayList<>();
    private Report.Basis basis = Report.Basis.AS_THEY_STOOD;
    private List<Report.OfTable> tables = List.of();
    private @Nullable StreamPlan reckoned;
    private long unpublished;

    /** What is asked of every stream of a run. {@code keys} is there only if the request says so. */
    public record Order(long id, Request request, RowFile keys, Pace pace) {}

    /** Work on a stream's tables. */
    @FunctionalInterface
    interface Work {
        void on(Reckoning reckoning) throws InterruptedException;
    }

    /** {@code ofSource} are all the captured streams of its source. */
    public StreamRun(StreamContext stream, List<StreamContext> ofSource, Order order, Consumer<Finding> receiver) {
        this.stream = stream;
        this.ofSource = ofSource;
        this.order = order;
        this.request = order.request();
        this.findings = new Findings(stream.id(), request.detail(), receiver);
    }

    /** One of a stream's files for a run. A pipe may have many targets, or many sources at other nodes. */
    public static RowFile file(Runs runs, long run, String kind, StreamId id) {
        return runs.file(run, kind, id.hasOwnJournal() ? id.source() : id.target());
    }

    /** Never throws: a failure is part of the report. */
    public Report.OfStream run() {
        RowcastException failure = null;
        try {
            choose();
            if (stream.id().comesFromNode()) {
                // A cut that came in files would otherwise serve the next run too.
                stream.links().lanes().incoming(stream.id()).forgoReadCut();
            }
            publish();
        } catch (RuntimeException | OutOfMemoryError thrown) {
            failure = Backoff.explain(thrown);
        } catch (InterruptedException stopped) {
            failure = RowcastException.stopped("the run was stopped before its end", "run it again");
        }
        return new Report.OfStream(
                stream.id().sourceLink(),
                stream.id().target(),
                basis,
                tables,
                phases.millis(),
                notes,
                unpublished,
                failure == null ? null : failure.getMessage(),
                failure != null && failure.kind() == RowcastException.Kind.SETUP);
    }

    private void choose() throws InterruptedException {
        boolean repairs = request.action() != Request.Action.COMPARE;
        if (repairs) {
            stream.requireNotPaused();
        }
        if (request.action() != Request.Action.UNDO && stream.source().followsTarget()) {
            goToPublishedCut();
            return;
        } else if (stream.links().settings(stream.id().target()).address().takesBatches()) {
            publishCut();
            return;
        } else if (stream.id().comesFromNode()) {
            Choices.requireAbleToCross(request);
        }
        if (repairs && request.permits().allowDeletes()) {
            stream.links().from(stream.id().source()).allowDeletes(stream.id().pipe());
        }
        if (request.action() == Request.Action.UNDO) {
            tables = new Detached(stream, this).undo(request.undo(), findings);
            return;
        } else if (stream.planner().pipe(stream.id()).capture().isEmpty()) {
            new Detached(stream, this).reconcile(repairs);
            return;
        }

        Optional<String> obstacle = new AtCut(stream, this).reconcile(repairs);
        if (obstacle.isEmpty()) {
            return;
        }
        Rebase rebase = new Rebase(stream, ofSource, this);
        if (isWholeResync() && (request.mode() == Mode.FULL || rebase.hasBegun())) {
            basis = Report.Basis.REBASE;
            rebase.run();
        } else if (repairs && rebase.hasBegun()) {
            new Detached(stream, this).reconcile(false);
            throw RowcastException.stopped(
                    "nothing was repaired, since " + obstacle.get(),
                    "bring the stream back with " + Continuity.resync(stream.id())
                            + ", with no option that leaves anything out");
        } else {
            if (rebase.hasBegun()) {
                notes.add("both ends were read as they stood, so changes on their way count as differences: "
                        + obstacle.get());
            }
            new Detached(stream, this).reconcile(repairs);
        }
    }

    private boolean isWholeResync() {
        return request.action() == Request.Action.RESYNC
                && request.choice().equals(Request.Choice.ALL)
                && !request.narrowsRows();
    }

    private void publishCut() throws InterruptedException {
        boolean scheduled = request.action() == Request.Action.REPAIR;
        if (!scheduled && !isWholeResync()) {
            throw RelayingTarget.incomparable(stream.id());
        }
        basis = Report.Basis.REBASE;
        Rebase rebase = new Rebase(stream, ofSource, this);
        if (scheduled) {
            rebase.publishCutIfSound();
        } else {
            rebase.run();
        }
    }

    /** Only the publisher can take a cut, so all that can be done here is to go to the last one that it has published. */
    private void goToPublishedCut() throws InterruptedException {
        Adoption adoption = new Adoption(stream);
        adoption.requireAbleToRebase(isWholeResync());
        basis = Report.Basis.REBASE;
        try (Hold.Release unused = stream.hold()) {
            adoption.adopt(adoption.bindForRebase());
            new Rebase(stream, ofSource, this).run();
        }
    }

    /** A repair of a private copy has arrived only once it is published; a comparison says how much has not. */
    private void publish() throws InterruptedException {
        Publishing publishing = new Publishing(stream);
        if (!publishing.isNeeded()) {
            return;
        }
        if (request.action() != Request.Action.COMPARE) {
            phases.begin("publish");
            try (Hold.Release unused = stream.hold()) {
                publishing.publishIfWhole(currentPlan());
            }
        } else {
            unpublished = publishing.unpublished();
        }
    }

    private StreamPlan currentPlan() {
        if (reckoned != null
                && (basis == Report.Basis.AS_THEY_STOOD || !stream.source().hasGrownSince(reckoned.source()))) {
            return reckoned;
        }
        try (LinkSession session = stream.links().to(stream.id()).openTarget()) {
            return stream.planner()
                    .plan(stream.id(), stream.planner().source(stream.id()), session)
                    .plan();
        }
    }

    /** Does some work on a plan's tables, and keeps its report whatever becomes of it. */
    void reckon(StreamPlan plan, Report.Basis on, Work work) throws InterruptedException {
        basis = on;
        reckoned = plan;
        Order effective = on == Report.Basis.REBASE
                ? new Order(order.id(), request.withMode(Mode.FULL), order.keys(), order.pace())
                : order;
        try (Reckoning reckoning = new Reckoning(stream, effective, plan, findings, phases)) {
            try {
                reckoning.noteProgress();
                work.on(reckoning);
            } finally {
                tables = reckoning.report();
                reckoning.notes().stream().filter(note -> !notes.contains(note)).forEach(notes::add);
            }
        }
    }

    Pace pace() {
        return order.pace();
    }

    Phases phases() {
        return phases;
    }

    void note(String sentence) {
        notes.add(sentence);
    }
}
