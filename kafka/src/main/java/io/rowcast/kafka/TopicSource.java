package io.rowcast.kafka;

import io.rowcast.core.Capture;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.SourceLink;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Kafka as the source of one stream. Its checkpoint is the offsets, which the target stores with the rows, so it must be
 * able to go on from any checkpoint that it has ever given, in any process.
 */
public interface TopicSource extends SourceLink, CaptureMethod {
    /** The checkpoint at which a new stream begins. It fails as transient while there is nothing to begin with. */
    String start();

    /** Tells the checkpoints that have passed all that the topics hold now. */
    Predicate<String> goal();

    /** Returns when a drain may find more than the last one did, or after the time. */
    void await(Duration longest);

    static RowcastException unreadable(String link) {
        return RowcastException.setup(
                "link " + link + " is Kafka, which holds changes and no tables to read",
                "name the original database in a pipe with `capture: none`, and compare or preview that");
    }

    @Override
    default boolean followsTarget() {
        return true;
    }

    @Override
    default Optional<CaptureMethod> ownCapture(Capture kind) {
        return kind.isKafka() ? Optional.of(this) : Optional.empty();
    }

    @Override
    default List<Problem> checkReadable(List<Table> tables) {
        return List.of();
    }

    @Override
    default String holder() {
        return "topics";
    }

    @Override
    default String means() {
        return "a consumer of its topics";
    }

    @Override
    default List<Problem> check(List<Table> tables) {
        return List.of();
    }

    @Override
    default List<String> notes(List<Table> tables) {
        return List.of();
    }

    @Override
    default List<String> statements(List<Table> tables) {
        return List.of();
    }

    /** Nothing is installed in Kafka or purged from it. */
    interface Log extends ChangeLog {
        @Override
        default Optional<String> epoch() {
            return Optional.empty();
        }

        @Override
        default String install(String epoch) {
            throw new IllegalStateException("the journal begins at the target's position");
        }

        @Override
        default void forget(Followed table) {}

        @Override
        default void uninstall() {}

        @Override
        default boolean hasChanges(String checkpoint) {
            return true;
        }

        @Override
        default void purge(String checkpoint, boolean thorough) {}
    }
}
