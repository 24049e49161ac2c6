package io.rowcast.cli;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Words;
import io.rowcast.node.Errors;
import io.rowcast.node.Scope;
import io.rowcast.node.settings.NodeSettings;
import java.io.PrintWriter;

/** The exit statuses. */
final class Exit {
    static final int DONE = 0;
    static final int ROWS_REMAIN = 1;
    static final int WRONG_INPUT = 2;
    static final int STOPPED = 3;

    private Exit() {}

    /** The status of a command that has applied all that it could. */
    static int afterApplying(NodeSettings settings, Scope scope, PrintWriter err) {
        long parked = Errors.parked(settings, scope);
        if (parked > 0) {
            err.println(Words.count(parked, "change") + " parked; see `rowcast errors list`.");
        }
        return parked > 0 ? ROWS_REMAIN : DONE;
    }

    static int of(RowcastException failure) {
        return failure.kind() == RowcastException.Kind.SETUP ? WRONG_INPUT : STOPPED;
    }
}
