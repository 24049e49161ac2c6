package io.rowcast.node.plan;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;

/** A stream's table is yet to be created at its source, by another stream. */
public final class NotYetThere extends RowcastException {
    private static final long serialVersionUID = 1;

    private final String note;

    /** {@code creator} is as in "pipe down". */
    NotYetThere(Problem missing, String creator) {
        super(Kind.TRANSIENT, missing.what(), "wait for " + creator + " to create it, or correct the name");
        this.note = missing.what() + ", until " + creator + " has created it";
    }

    public String note() {
        return note;
    }
}
