package io.rowcast.core;

import java.util.List;

/** A reference from some columns of {@code child} to a row of {@code parent}. */
public record ForeignKey(
        String name,
        TableName child,
        List<String> columns,
        TableName parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate,
        Timing timing) {

    /** What the database does to the children when their parent goes or changes its key. */
    public enum Action {
        NO_ACTION,
        RESTRICT,
        CASCADE,
        SET_NULL,
        SET_DEFAULT;

        public boolean changesChildren() {
            return this != NO_ACTION && this != RESTRICT;
        }

        public String sql() {
            return name().replace('_', ' ');
        }
    }

    /** When the reference is checked. */
    public enum Timing {
        IMMEDIATE,
        /** After each statement, unless a transaction asks to wait until it commits. */
        DEFERRABLE,
        DEFERRED
    }

    /** For a target that should wait for the source's cascades, which arrive as changes of their own. */
    public ForeignKey withoutActions() {
        return new ForeignKey(
                name,
                child,
                columns,
                parent,
                parentColumns,
                Action.NO_ACTION,
                Action.NO_ACTION,
                timing == Timing.IMMEDIATE ? Timing.DEFERRABLE : timing);
    }

    public boolean changesChildren() {
        return onDelete.changesChildren() || onUpdate.changesChildren();
    }
}
