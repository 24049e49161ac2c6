package io.rowcast.loader;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.CrashPoint;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.StreamId;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.ApplyingSession;
import io.rowcast.database.LinkSession;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Applies one stream's batches to a database. Each transaction first moves the position, so it also locks it. */
public final class DatabaseTarget implements BatchTarget {
    private final StreamId stream;
    private final TargetSession session;
    private final Topology topology;
    private final Limits limits;
    private @Nullable Loader active;
    private @Nullable BusyRows busy;
    private @Nullable Netting netting;
    private @Nullable TableLoad loading;

    /** Takes the session over. The destinations' tables must exist. */
    public DatabaseTarget(StreamId stream, TargetSession session, List<Destination> destinations, Limits limits) {
        this.stream = stream;
        this.session = session;
        this.topology = new Topology(destinations, session);
        // Netting reads through the session.
        this.limits = limits.withOverlap(limits.overlapping() && !isUnordered());
        session.rollback();
    }

    /** Takes a session of any link over. */
    public static BatchTarget on(StreamId stream, LinkSession session, List<Destination> destinations, Limits limits) {
        return session instanceof TargetSession sql
                ? new DatabaseTarget(stream, sql, destinations, limits)
                : ((ApplyingSession) session).target(stream, destinations);
    }

    /** What would keep these destinations from being loaded. */
    public static Optional<Problem> checkLoad(
            String link, List<Destination> destinations, Predicate<ForeignKey> deferrable) {
        List<ForeignKey> rigid = Topology.rigidCycles(destinations, deferrable);
        return rigid.isEmpty()
                ? Optional.empty()
                : Optional.of(new Problem(
                        "link " + link + ": the foreign keys "
                                + rigid.stream()
                                        .map(key -> key.name() + " of " + key.child())
                                        .collect(joining(", "))
                                + " form a cycle that no order of writes can load",
                        "make one of them DEFERRABLE, or one of their columns nullable"));
    }

    @Override
    public Optional<Position> position() {
        Optional<Position> position = session.position(stream);
        session.rollback();
        return position;
    }

    /** If a deferred constraint fails and no write is seen to be the cause, the batch is run again without deferring. */
    @Override
    public boolean apply(BatchTarget.Writes writes, Refusals refusals, Position from, Position to) {
        // An earlier call that failed may have left its work behind.
        session.rollback();
        CrashPoint.POSITION_READ.pass();
        try {
            return apply(writes, refusals, from, to, limits.overlapping());
        } catch (RefusedOutOfTurn doubt) {
            session.rollback();
            return apply(writes, refusals, from, to, false);
        }
    }

    /** A refusal after {@link BusyRows} has begun, which is nobody's to hear of until it recurs without that. */
    private static final class RefusedOutOfTurn extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private boolean apply(BatchTarget.Writes writes, Refusals refusals, Position from, Position to, boolean merging) {
        // A repair is no batch of the source's, and looks after cascades itself.
        boolean repairs = from.equals(to);
        try (Rejections rejections =
                new Rejections(stream, topology, limits.scratch(), merging ? onlyInTurn(refusals) : refusals)) {
            for (boolean deferring = true; ; deferring = false) {
                try (CascadeGuard guard = new CascadeGuard(stream, session, topology, limits.scratch());
                        Loader loader =
                                new Loader(stream, session, topology, limits, rejections, repairs ? null : guard)) {
                    active = loader;
                    busy = merging && deferring && !repairs ? new BusyRows(topology, limits, rejections, loader) : null;
                    move(stream, session, from, to);
                    session.deferConstraints(deferring);
                    send(writes, loader, rejections);
                    Optional<RefusedException> unexplained = loader.end();
                    if (unexplained.isEmpty()) {
                        return !rejections.any();
                    } else if (!deferring) {
                        throw rejections.stop("a batch", unexplained.get());
                    }
                    rejections.startOver();
                } finally {
                    active = null;
                    busy = null;
                }
            }
        }
    }

    /** Writes are merged only where they are in order, so none is premature. */
    private Refusals onlyInTurn(Refusals refusals) {
        return (write, problem) -> {
            if (busy != null && busy.hasBegun()) {
                throw new RefusedOutOfTurn();
            }
            refusals.refused(write, problem);
        };
    }

    private boolean isUnordered() {
        return topology.parentsFirst().stream().anyMatch(each -> each.traits().unordered());
    }

    private void send(BatchTarget.Writes writes, Loader loader, Rejections rejections) {
        if (!isUnordered()) {
            writes.sendTo(busy == null ? loader : busy);
            handOver();
            return;
        }
        try (Netting net = new Netting(session, topology, limits.scratch(), loader, rejections)) {
            netting = net;
            writes.sendTo(net);
            net.handOver();
        } finally {
            netting = null;
        }
    }

    @Override
    public boolean undoesUnseen() {
        return true;
    }

    @Override
    public void undo() {
        session.rollback();
    }

    private Optional<Loader> withAllWrites() {
        handOver();
        return Optional.ofNullable(active);
    }

    private void handOver() {
        if (busy != null) {
            busy.handOver();
        }
        if (netting != null) {
            netting.handOver();
        }
        if (loading != null) {
            loading.handOver();
        }
    }

    @Override
    public void flush() {
        withAllWrites().ifPresent(Loader::showWrites);
    }

    @Override
    public void settle() {
        withAllWrites().ifPresent(Loader::finish);
    }

    /** Moves a position inside the session's transaction, or fails because someone else has. */
    public static void move(StreamId stream, LinkSession session, @Nullable Position from, Position to) {
        if (!session.movePosition(stream, from, to)) {
            throw new PositionMoved(stream);
        }
    }

    @Override
    public Load load(List<Destination> destinations, Position at, Refusals refusals) {
        session.rollback();
        Rejections rejections = new Rejections(stream, topology, limits.scratch(), refusals);
        Loader loader = new Loader(stream, session, topology, limits, rejections, null);
        active = loader;
        loading =
                new TableLoad(stream, session, topology, loader, rejections, destinations, at, limits.scratch(), () -> {
                    active = null;
                    loading = null;
                });
        return loading;
    }

    @Override
    public void close() {
        session.close();
    }
}
