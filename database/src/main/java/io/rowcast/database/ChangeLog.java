package io.rowcast.database;

import io.rowcast.core.Change;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A source's changes, from its triggers or from its own log. One thread uses it at a time.
 *
 * <p>The log keeps no memory of its own. It hands out two kinds of opaque text, which the journal stores and hands
 * back: a checkpoint says which changes have been drained, and a table's mark says how the table and its capture
 * stood, so that a change to either is noticed.
 */
public interface ChangeLog extends AutoCloseable {
    /** The epoch of the installed capture; empty if there is none. Refuses a format newer than it knows. */
    Optional<String> epoch();

    /**
     * Creates the change table, or what keeps the log. Repeating it with the same epoch changes nothing.
     *
     * @return the checkpoint from before any change
     */
    String install(String epoch);

    /**
     * Starts recording a table's changes, replacing whatever an interrupted call left. No change of the table that
     * committed before this call is drained after the next drain. Fails as transient if the table no longer has these columns.
     */
    Followed follow(Table table);

    /** Starts recording the columns that these tables have gained, and loses no change. */
    default void renew(List<Followed> tables) {}

    /** Stops recording a table's changes, if it is still there. */
    void forget(Followed table);

    /** Removes everything that any capture of this kind created in this link. Needs no checkpoint, and is harmless to repeat. */
    void uninstall();

    /** A cheap look at whether anything was committed after the checkpoint. When in doubt, true. */
    boolean hasChanges(String checkpoint);

    /**
     * Takes a snapshot. Fails as broken if the source is not the one that the epoch and checkpoint describe.
     *
     * @param toScan tables that will be read through {@link Drain#rows}; when there are any, the drain has a
     *     connection of its own, may pass to another thread once claimed, and outlives later drains
     */
    Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan);

    /** As {@link #open}, when nobody waits for the answer: it may put off looking for a break in a table with no changes. */
    default Drain openRoutinely(String epoch, String checkpoint, List<Followed> tables) {
        return open(epoch, checkpoint, tables, List.of());
    }

    /**
     * Takes over from the engine's other way of capturing, once every table is followed.
     *
     * @param snapshot the {@link Drain#snapshot} of the other's last drain
     * @return the checkpoint that leaves out exactly the changes which that snapshot sees
     */
    default String takeOver(Connection snapshot) {
        throw new UnsupportedOperationException();
    }

    /**
     * Frees the changes up to a checkpoint that the journal has made durable. It is called after each drain and now and
     * then when idle, and the engine may put the work off unless it is {@code thorough}.
     */
    void purge(String checkpoint, boolean thorough);

    @Override
    void close();

    /** The refusal of a second {@link CaptureMethod#open}. */
    static RowcastException alreadyOpen(String subject) {
        return RowcastException.setup(
                subject + ": another Rowcast process, or another link, is already capturing this database",
                "stop that process, or add this pipe to its configuration; a source is captured once");
    }

    /** A captured table, as it was when capture began or it last grew. */
    record Followed(Table table, String mark) {}

    /**
     * What has not been drained yet.
     *
     * @param changes zero for a log, which cannot be counted without reading it
     * @param bytes the size of the change table, or of the log that is kept for Rowcast
     * @param oldest when the oldest change that is known to be waiting was made
     */
    record Held(long changes, long bytes, Optional<Instant> oldest) {
        public static final Held NOTHING = new Held(0, 0, Optional.empty());
    }

    /**
     * A change as a trigger recorded it. Triggers fire after the fact, so the changes of one statement, and of the
     * statements nested in it, may be recorded out of order.
     *
     * @param statement equal for all changes of one outermost statement; other statements may share it
     * @param depth less than that of an earlier record of the statement only if this one may have happened first
     * @param epochMillis when the statement ran
     */
    record Recorded(Change change, long statement, int depth, long epochMillis) {}

    /** Reads a table in a drain's snapshot, which goes on afterwards. */
    @FunctionalInterface
    interface Peek {
        /** It fails for now if the table is locked, or has been altered since the snapshot. */
        void at(Table table, Consumer<Snapshot> reader);
    }

    /** One snapshot of the source, with the changes committed between a checkpoint and it. */
    interface Drain extends AutoCloseable {
        /**
         * The tables whose changes can no longer be trusted, each with the reason as a clause that names the table:
         * its columns changed, it was dropped, rebuilt or renamed, or a trigger is gone. {@link #sendTo} may add to them.
         */
        Map<TableName, String> breaks();

        /** New marks for tables that changed in harmless ways. */
        Map<TableName, String> marks();

        /**
         * The new definitions of the tables that have only gained columns at their end, wider types or enum labels. Each has a
         * new mark too. {@link #sendTo} gives their rows in this form, with NULL for a column that was not recorded.
         */
        default Map<TableName, Table> grown() {
            return Map.of();
        }

        /** Whether a table has gained columns that are recorded only after {@link ChangeLog#renew}. */
        default boolean needsRenewal() {
            return false;
        }

        /**
         * Sends the changes of the unbroken tables in recorded order, in bounded memory, each with the very {@link
         * Table} object of its {@link Followed} or of {@link #grown}.
         */
        void sendTo(Consumer<Recorded> receiver);

        /** Whether {@link #sendTo} may be called again, to give the same. That is asked only if the drain is not ordered. */
        default boolean isRepeatable() {
            return true;
        }

        /** Whether the changes can be replayed in the order in which they are recorded. */
        default boolean isOrdered() {
            return false;
        }

        /** For a repeatable drain whose depths do not show every change that may be out of order. */
        default Optional<Peek> peek() {
            return Optional.empty();
        }

        /** The connection that holds the snapshot, for {@link ChangeLog#takeOver}, between {@link #sendTo} and {@link #claim}. */
        default Connection snapshot() {
            throw new UnsupportedOperationException();
        }

        /**
         * Gives this snapshot's checkpoint, after {@link #sendTo}, or empty if the old one should stay because nothing
         * was recorded. Once it returns, restoring the source to before the snapshot is noticed. The old checkpoint
         * stays valid until the new one is purged.
         */
        Optional<String> claim();

        /** What the drain met and could not take. It is thrown once the journal has the rest. */
        default Optional<RowcastException> refusal() {
            return Optional.empty();
        }

        /** Reads tables at this snapshot. Closing the reader closes the drain. */
        Snapshot rows();

        @Override
        void close();
    }
}
