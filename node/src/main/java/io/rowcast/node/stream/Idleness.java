package io.rowcast.node.stream;

import java.time.Duration;

/** How long a loop has had no work. Waking is most of what an idle node costs, so a dormant loop does it seldom. */
public final class Idleness {
    private static final Duration DORMANT_AFTER = Duration.ofSeconds(10);

    private long sinceNanos = System.nanoTime();

    public void noteWork() {
        sinceNanos = System.nanoTime();
    }

    public boolean isDormant() {
        return exceeds(DORMANT_AFTER);
    }

    boolean exceeds(Duration time) {
        return System.nanoTime() - sinceNanos > time.toNanos();
    }
}
