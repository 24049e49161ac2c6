package io.rowcast.node.stream;

import io.rowcast.core.Capture;
import java.time.Duration;

/** When to look at a source. It is polled, since NOTIFY and its like would make the application's commits queue for one another. */
final class Polling {
    private static final Duration BUSY_POLL = Duration.ofMillis(2);
    private static final Duration LULL_POLL = Duration.ofMillis(10);
    private static final Duration LULL_AFTER = Duration.ofMillis(50);
    private static final Duration IDLE_POLL = Duration.ofMillis(50);
    private static final Duration IDLE_AFTER = Duration.ofSeconds(2);
    private static final Duration DORMANT_POLL = Duration.ofMillis(200);
    private static final Duration LONGEST_WITHOUT_DRAIN = Duration.ofSeconds(2);
    private static final Duration LONGEST_DORMANT_WITHOUT_DRAIN = Duration.ofSeconds(5);

    private final Capture capture;
    private final Idleness unchanged = new Idleness();
    private final Idleness undrained = new Idleness();

    Polling(Capture capture) {
        this.capture = capture;
    }

    Duration pause() {
        if (unchanged.isDormant()) {
            return DORMANT_POLL;
        } else if (unchanged.exceeds(IDLE_AFTER)) {
            return IDLE_POLL;
        }
        return unchanged.exceeds(LULL_AFTER) ? LULL_POLL : BUSY_POLL;
    }

    /** A quiet source is drained all the same, since only a drain notices a break, or finds a folder's files. */
    boolean isDrainDue() {
        boolean putOff = unchanged.isDormant() && capture != Capture.FILES;
        return undrained.exceeds(putOff ? LONGEST_DORMANT_WITHOUT_DRAIN : LONGEST_WITHOUT_DRAIN);
    }

    void noteDrain(boolean foundChanges) {
        undrained.noteWork();
        if (foundChanges) {
            unchanged.noteWork();
        }
    }
}
