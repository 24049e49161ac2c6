package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.Scratch;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a load's tables, parents first, in transactions that leave the position where it is until the last. */
final class TableLoad implements BatchTarget.Load {
    private final StreamId stream;
    private final TargetSession session;
    private final Topology topology;
    private final List<Destination> order;
    private final Position at;
    private final Loader loader;
    private final Rejections rejections;
    private final Runnable onClose;
    private final Set<Destination> entered = new HashSet<>();
    private final Scratch scratch;
    private @Nullable Destination current;

    /** The table of the last write that was given, and its rows that wait if it refers to itself. */
    private @Nullable Destination given;

    private @Nullable ParentsFirst tree;
    private boolean begun;
    private boolean deferring;

    /** A deferred constraint has refused a save, so only the end of the load will tell whether it is met. */
    private boolean unsavable;

    TableLoad(
            StreamId stream,
            TargetSession session,
            Topology topology,
            Loader loader,
            Rejections rejections,
            List<Destination> destinations,
            Position at,
            Scratch scratch,
            Runnable onClose) {
        this.stream = stream;
        this.session = session;
        this.topology = topology;
        this.loader = loader;
        loader.expectLoad();
        this.rejections = rejections;
        this.onClose = onClose;
        this.order =
                topology.parentsFirst().stream().filter(destinations::contains).toList();
        this.at = at;
        this.scratch = scratch;
    }

    @Override
    public List<Destination> order() {
        return order;
    }

    @Override
    public RowReader.Scan scan(Destination destination) {
        handOver();
        loader.showWrites();
        return session.scan(destination);
    }

    @Override
    public void write(Write write) {
        if (!write.destination().equals(given)) {
            handOver();
            closeTree();
            given = write.destination();
            tree = ParentsFirst.of(given, scratch, this::apply).orElse(null);
        }
        if (tree == null) {
            apply(write);
        } else {
            tree.accept(write);
        }
    }

    /** Gives the loader the rows that still wait for their parents. */
    void handOver() {
        if (tree != null) {
            tree.release();
        }
    }

    private void closeTree() {
        try (ParentsFirst open = tree) {
            tree = null;
        }
    }

    private void apply(Write write) {
        if (!begun) {
            DatabaseTarget.move(stream, session, at, at);
            session.deferConstraints(false);
            begun = true;
            current = null;
        }
        if (!write.destination().equals(current)) {
            current = write.destination();
            enter(current);
        }
        loader.accept(write);
    }

    /** Constraints are deferred inside a cycle, and checked on leaving it, so that the load can be saved again. */
    private void enter(Destination destination) {
        boolean first = entered.add(destination);
        boolean inCycle = topology.of(destination).inCycle();
        if (!deferring && inCycle && needsDeferring(destination)) {
            loader.catchUp();
            session.deferConstraints(true);
            deferring = true;
        } else if (first) {
            stopDeferringOutsideCycle();
        }
    }

    private void stopDeferringOutsideCycle() {
        if (deferring && current != null && !topology.of(current).inCycle() && loader.catchUp()) {
            deferring = session.attempt(() -> session.deferConstraints(false)).isPresent();
        }
    }

    private boolean needsDeferring(Destination destination) {
        return destination.table().foreignKeys().stream().anyMatch(session::canDefer);
    }

    @Override
    public void settle() {
        handOver();
        loader.finish();
    }

    @Override
    public void save() {
        if (!begun || unsavable || rejections.any()) {
            return;
        }
        stopDeferringOutsideCycle();
        if (!deferring && loader.catchUp() && !rejections.any()) {
            unsavable = loader.commit().isPresent();
            begun = unsavable;
        }
    }

    @Override
    public boolean finish(Position to) {
        handOver();
        loader.freeSession();
        DatabaseTarget.move(stream, session, at, to);
        Optional<RefusedException> unexplained = loader.end();
        if (unexplained.isPresent() && !rejections.any()) {
            throw rejections.stop("the load", unexplained.get());
        }
        return !rejections.any();
    }

    @Override
    public void close() {
        onClose.run();
        closeTree();
        try (rejections) {
            loader.close();
        } finally {
            session.rollback();
        }
    }
}
