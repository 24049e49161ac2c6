package io.rowcast.script;

import static java.util.Objects.requireNonNull;

/** A script that does not compile, or that fails on a row. It never holds a row's values. */
public final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String fix;

    /** {@code what} completes the sentence "the script ...". */
    ScriptException(String what, String fix) {
        super("the script " + what, null, false, false);
        this.fix = fix;
    }

    public String what() {
        return requireNonNull(getMessage());
    }

    public String fix() {
        return fix;
    }
}
