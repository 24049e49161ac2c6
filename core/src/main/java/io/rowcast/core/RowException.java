package io.rowcast.core;

/** A failure that is about one row alone, so that the others could go on without it. */
public final class RowException extends RowcastException {
    private static final long serialVersionUID = 1;

    public RowException(String what, String fix) {
        super(Kind.STOPPED, what, fix);
    }
}
