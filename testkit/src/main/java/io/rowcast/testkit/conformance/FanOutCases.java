package io.rowcast.testkit.conformance;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Several streams from one source, each on its own. */
public interface FanOutCases extends Harness {
    private Fixture loadTwoTargets() {
        Fixture second = addTarget("second");
        rowcast().pipes("main: from: source, to: [target, second], tables: [t]");
        loadPlainTable();
        return second;
    }

    @Test
    default void stoppedTargetDoesNotHoldUpTheOther() {
        Fixture second = loadTwoTargets();
        target().execute("INSERT INTO t VALUES (7, 'theirs')");
        source().execute("INSERT INTO t VALUES (7, 'ours')", "INSERT INTO t VALUES (8, 'h')");

        assertStops("table t, key (id=7)");
        assertEqual(second, "t");
        assertThat(rowcast().stream("main", "target").path("backlog").asLong()).isEqualTo(2);

        target().execute("DELETE FROM t WHERE id = 7");
        assertConverges("t");
    }

    @Test
    default void lockedTargetDoesNotHoldUpTheOtherAndCatchesUpUnaided() {
        Fixture second = loadTwoTargets();
        Background<Outcome> node = rowcast().start();
        rowcast().awaitInStep();
        Session lock = target().lock("t");
        source().execute("INSERT INTO t SELECT g + 2, 'v' FROM " + source().series(20_000));
        eventually(() -> assertThat(second.count("t")).isEqualTo(20_002));
        source().execute("DELETE FROM t WHERE id % 2 = 0");
        eventually(() -> assertThat(second.count("t")).isEqualTo(10_001));
        rowcast().command("wait", "--timeout", "1").assertExit(3);

        lock.close();
        source().execute("UPDATE t SET v = 'x' WHERE id < 100");
        rowcast().awaitInStep();
        assertEqual(target(), "t");
        assertEqual(second, "t");
        node.stop().assertExit(0);
    }

    @Test
    default void targetAddedLaterIsLoadedWithoutRepeatingTheBacklog() {
        load("CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        source().execute("INSERT INTO k VALUES (2)");
        Fixture second = addTarget("second");
        rowcast().pipes("main: from: source, to: [target, second], tables: [k]");
        load("INSERT INTO k VALUES (3)");
        source().execute("INSERT INTO k VALUES (4)");

        assertArrives("k", "1", "2", "3", "4");
        assertEqual(second, "k");
    }

    @Test
    default void twoPipesShareOneCaptureAndOneOutlivesTheOther() {
        pipe("tables: [t]");
        loadPlainTable();
        List<String> capture = source().rowcastObjects();
        Fixture second = addTarget("second");
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [t]",
                        "other: from: source, to: [second], tables: [t]");
        drain();
        source().execute("INSERT INTO t VALUES (3, 'c')");
        assertConverges("t");
        assertEqual(second, "t");
        assertThat(source().rowcastObjects()).isEqualTo(capture);

        source().execute("INSERT INTO t VALUES (4, 'd')");
        rowcast().command("uninstall", "other").assertExit(0);
        pipe("tables: [t]");
        assertConverges("t");
        assertThat(second.rowcastObjects()).isEmpty();
    }
}
