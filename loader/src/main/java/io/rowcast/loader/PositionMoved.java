package io.rowcast.loader;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;

/** Another process has written a stream's position since this one read it. Nothing was committed. */
public final class PositionMoved extends RowcastException {
    private static final long serialVersionUID = 1;

    PositionMoved(StreamId stream) {
        super(
                Kind.TRANSIENT,
                "the position on target " + stream.target() + " is not where this node left it",
                "see that no other Rowcast writes this stream; the position is read again");
    }
}
