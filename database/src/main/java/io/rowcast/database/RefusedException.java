package io.rowcast.database;

/** The target refused a row's content. The message is the cause, with no row value other than a key. */
public final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What the row ran into. */
    public enum Rule {
        /** A unique or exclusion constraint: another row is in the way. */
        UNIQUE,
        FOREIGN_KEY,
        /** The row itself is wrong, whatever the other rows are. */
        OTHER
    }

    private final Rule rule;

    public RefusedException(Rule rule, String cause) {
        super(cause, null, false, false);
        this.rule = rule;
    }

    public Rule rule() {
        return rule;
    }
}
