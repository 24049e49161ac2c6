package io.rowcast.core.role;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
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
     */
    void apply(Writes writes, Position from, Position to);

    /** Begins filling these destinations, while the stored position is {@code at}. */
    Load load(List<Destination> destinations, Position at);

    @Override
    void close();

    /** A batch's writes in order. They may be asked for more than once, and need not fit in memory. */
    @FunctionalInterface
    interface Writes {
        void sendTo(Consumer<Write> receiver);
    }

    /** Writes that need not arrive together. Closing it undoes those that were not saved. */
    interface Load extends AutoCloseable {
        /** The destinations in the order to fill them in. */
        List<Destination> order();

        /** Reads the target. Nothing may be written while a scan is open. */
        RowReader rows();

        void write(Write write);

        /** Applies every write given so far, so that {@link #rows} shows it, or stops the stream. */
        void settle();

        /** Keeps what has been written, if the target's constraints allow that at this point. */
        void save();

        /** Keeps everything, and moves the position. */
        void finish(Position to);

        @Override
        void close();
    }
}
