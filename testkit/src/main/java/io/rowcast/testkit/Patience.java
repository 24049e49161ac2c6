package io.rowcast.testkit;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waiting for what must happen. The limit only keeps a failing test from hanging. */
public final class Patience {
    static final Duration LIMIT = Duration.ofSeconds(150);

    private Patience() {}

    /** Repeats assertions until they hold. A table that does not exist yet counts as not holding. */
    public static void eventually(ThrowingRunnable assertions) {
        Awaitility.await()
                .atMost(LIMIT)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .ignoreException(Session.Refused.class)
                .untilAsserted(assertions);
    }
}
