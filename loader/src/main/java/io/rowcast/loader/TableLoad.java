package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a load's tables, parents first, in transactions that leave the position where it is until the last. */
final class TableLoad implements BatchTarget.Load {
    private final StreamId stream;
    private final TargetSession session;
    private final Topology topology;
    private final List<Destination> order;
    private final Position at;
    private final Loader loader;
    private @Nullable Destination current;
    private boolean begun;
    private boolean deferring;

    TableLoad(
            StreamId stream,
            TargetSession session,
            Topology topology,
            Limits limits,
            List<Destination> destinations,
            Position at) {
        this.stream = stream;
        this.session = session;
        this.topology = topology;
        this.loader = new Loader(stream, session, topology, limits);
        this.order =
                topology.parentsFirst().stream().filter(destinations::contains).toList();
        this.at = at;
    }

    @Override
    public List<Destination> order() {
        return order;
    }

    @Override
    public RowReader rows() {
        return session;
    }

    @Override
    public void write(Write write) {
        if (!begun) {
            DatabaseTarget.move(stream, session, at, at);
            session.deferConstraints(false);
            begun = true;
        }
        if (!write.destination().equals(current)) {
            current = write.destination();
            enter(current);
        }
        loader.accept(write);
    }

    /** Constraints are deferred inside a cycle, and checked on leaving it, so that the load can be saved again. */
    private void enter(Destination destination) {
        boolean inCycle = topology.of(destination).inCycle();
        if (!deferring && inCycle && needsDeferring(destination)) {
            loader.catchUp();
            session.deferConstraints(true);
            deferring = true;
        } else if (deferring && !inCycle && loader.catchUp()) {
            deferring = session.attempt(() -> session.deferConstraints(false)).isPresent();
        }
    }

    private boolean needsDeferring(Destination destination) {
        return destination.table().foreignKeys().stream().anyMatch(session::canDefer);
    }

    @Override
    public void settle() {
        loader.finish();
    }

    @Override
    public void save() {
        if (begun && !deferring && loader.catchUp()) {
            commit();
            begun = false;
        }
    }

    @Override
    public void finish(Position to) {
        DatabaseTarget.move(stream, session, at, to);
        loader.finish();
        commit();
    }

    private void commit() {
        try {
            session.commit();
            loader.committed();
        } catch (RefusedException cause) {
            throw loader.refused("the load", cause);
        }
    }

    @Override
    public void close() {
        loader.close();
    }
}
