package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.CrashPoint;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.JavaCommand;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table with a counter stops flowing both ways, and later does again. */
class TwoWayInterludeTest extends TwoWayScenario {
    private static final String COUNTED = "other, {name: t, counters: [n]}";

    TwoWayInterludeTest() {
        super(Engine.SQLITE, Engine.SQLITE);
    }

    @BeforeEach
    void begin() {
        onBoth(STOCK, "CREATE TABLE other (id integer PRIMARY KEY)", "INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 10)");
        bothWays(COUNTED, "other, t");
        drain();
    }

    @Test
    void whatWentOneWayMeanwhileIsNotCountedAgain() {
        target().execute("UPDATE t SET n = n + 1");
        settle();
        rowcast().pipes("main: from: source, to: [target], tables: [other, t]");
        source().execute("UPDATE t SET n = n + 5 WHERE id = 1");
        assertArrives("t", "1|a|16", "2|b|11");
        target().execute("UPDATE t SET v = 'own' WHERE id = 2");

        bothWays(COUNTED, "other, t");
        assertBothHold("t", "1|a|16", "2|own|11");
        target().execute("UPDATE t SET n = n + 1");
        assertBothHold("t", "1|a|17", "2|own|12");
        assertThat(conflicts()).isEmpty();
    }

    @Test
    void theLastMergeBeforeItLeftIsNotCountedAgain() {
        source().execute("UPDATE t SET n = n + 5");
        rowcast()
                .spawn(List.of("-Drowcast.halt=" + CrashPoint.TARGET_COMMITTED, JavaCommand.QUICK), "run", "--once")
                .finish()
                .assertExit(CrashPoint.HALTED);
        target().assertHolds("t", "1|a|15", "2|b|15");
        bothWays("other", "other");
        drain();

        bothWays(COUNTED, "other, t");
        assertBothHold("t", "1|a|15", "2|b|15");
    }
}
