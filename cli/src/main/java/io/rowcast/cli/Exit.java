package io.rowcast.cli;

import io.rowcast.core.RowcastException;

/** The exit statuses. */
final class Exit {
    static final int DONE = 0;
    static final int WRONG_INPUT = 2;
    static final int STOPPED = 3;

    private Exit() {}

    static int of(RowcastException failure) {
        return failure.kind() == RowcastException.Kind.SETUP ? WRONG_INPUT : STOPPED;
    }
}
