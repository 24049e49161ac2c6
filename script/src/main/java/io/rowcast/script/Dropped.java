package io.rowcast.script;

/** Unwinds a script that has called {@code drop()}. */
final class Dropped extends RuntimeException {
    private static final long serialVersionUID = 1;

    Dropped() {
        super(null, null, false, false);
    }
}
