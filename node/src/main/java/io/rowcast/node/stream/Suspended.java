package io.rowcast.node.stream;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.node.plan.Continuity;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.store.Suspensions.Suspension;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a stream's thread does while the stream is paused or detached, and what a person is told of that. */
public final class Suspended {
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(1);

    private final StreamContext stream;
    private final Standing standing;
    private final Course course;

    Suspended(StreamContext stream, Standing standing, Course course) {
        this.stream = stream;
        this.standing = standing;
        this.course = course;
    }

    /** A stream's own report, unless it is paused or detached. */
    public static Streams.Report report(StateStore state, StreamId id) {
        Streams.Report own = state.streams().report(id);
        return state.suspensions()
                .of(id)
                .map(each -> new Streams.Report(each.state(), problem(each).toString(), own.barrier()))
                .orElse(own);
    }

    public static Problem problem(Suspension suspension) {
        StreamId id = suspension.id();
        String why = suspension.reason().isEmpty() ? "" : " " + suspension.reason();
        return suspension.isDetached()
                ? new Problem(
                        "stream " + id + " is detached: its backlog was dropped" + why,
                        "bring it back with " + Continuity.command("resync", id))
                : new Problem(
                        "stream " + id + " is paused" + why + ", so nothing is written to its target",
                        "let it go on with "
                                + (why.isEmpty() ? Continuity.command("resume", id) : "`rowcast resume` at that node"));
    }

    /** Ends work on the stream. It is of the kind that nothing takes for the fault of a row. */
    static final class Refusal extends RowcastException {
        private static final long serialVersionUID = 1;

        Refusal(Suspension suspension) {
            super(Kind.TRANSIENT, List.of(problem(suspension)), null);
        }
    }

    /** One round. A run that ends still waits until the source is captured. */
    void idle() throws InterruptedException {
        Signal news = course.news().orElse(stream.source().news());
        long seen = news.version();
        Optional<Suspension> suspension = stream.turn().suspension();
        if (suspension.isEmpty()) {
            return;
        }
        RowcastException cause =
                new RowcastException(RowcastException.Kind.STOPPED, List.of(problem(suspension.get())), null);
        boolean busy = course.suspend(suspension.get(), cause);
        standing.suspend(
                cause,
                suspension.get().state(),
                !busy
                        && course.isSuspensionCertain()
                        && (stream.id().hasOwnJournal()
                                || stream.source().progress().barrier() >= standing.attempted()));
        if (!busy && standing.goesOn()) {
            news.await(seen, IDLE_INTERVAL);
        }
    }
}
