package io.rowcast.core.role;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Write;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The role of a link that applies batches. It serves one stream, on one thread. */
public interface BatchTarget extends AutoCloseable {
    /** The stream's committed position; empty if the target has none. */
    Optional<Position> position();

    /**
     * Applies the writes and moves the position, wholly or not at all. It fails, changing nothing, unless the stored
     * position is {@code from}; so repeating a call whose outcome is unknown is safe.
     *
     * @return false if a write was refused, and so nothing was changed
     */
    boolean apply(Writes writes, Refusals refusals, Position from, Position to);

    /** Whether its readers follow each change, so that a comparison with a cut is no substitute for a backlog. */
    default boolean showsEveryChange() {
        return false;
    }

    /** Whether nobody can see the writes of an {@link #apply} that fails. */
    default boolean undoesUnseen() {
        return false;
    }

    /** Frees at once whatever an {@link #apply} that failed still holds. */
    default void undo() {}

    /** False if it folds no writes together and would refuse this one, so that only a later change to the row can put it right. */
    default boolean mayTake(Write write) {
        return true;
    }

    /** Begins filling these destinations, while the stored position is {@code at}. */
    Load load(List<Destination> destinations, Position at, Refusals refusals);

    /**
     * Applies what it can of the writes given so far, so that a query in the same transaction sees them. Call it from
     * inside {@link Writes#sendTo}, or between a load's writes; at any other time it does nothing.
     */
    void flush();

    /** As {@link #flush}, but every write so far is applied, or else refused. */
    void settle();

    @Override
    void close();

    /** A batch's writes in order. They may be asked for more than once, and need not fit in memory. */
    @FunctionalInterface
    interface Writes {
        void sendTo(Consumer<Write> receiver);
    }

    /**
     * Hears of each write that the target refuses. If it returns rather than throws, that write and the later ones to
     * its row are left out, the search for refusals goes on, and in the end nothing more is kept.
     */
    @FunctionalInterface
    interface Refusals {
        /** Stops the stream at the first. */
        Refusals STOP = (write, problem) -> {
            throw RowcastException.stopped(problem.what(), problem.fix());
        };

        void refused(Write write, Problem problem);

        /** A refusal that writes which are yet to come may lift, since the stream keeps no order between rows. */
        default void premature(Write write, Problem problem) {
            refused(write, problem);
        }
    }

    /** Writes that need not arrive together. Closing it undoes those that were not saved. */
    interface Load extends AutoCloseable {
        /** The destinations in the order to fill them in. */
        List<Destination> order();

        /** Reads the destination's columns, within its share, after a {@link BatchTarget#flush}. Nothing may be written while the scan is open. */
        RowReader.Scan scan(Destination destination);

        void write(Write write);

        /** Applies every write given so far, so that {@link #scan} shows it, or else tells of its refusal. */
        void settle();

        /** Keeps what has been written, if the target's constraints allow that at this point and none was refused. */
        void save();

        /** Keeps everything and moves the position; or, if a write was refused, undoes what was not saved and is false. */
        boolean finish(Position to);

        @Override
        void close();
    }
}
