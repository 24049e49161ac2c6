package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions that commit in another order than they began. */
class PostgresCommitOrderTest extends PostgresScenario {
    private Session beginSlowInsert() {
        Session slow = source().open();
        slow.execute("BEGIN", "INSERT INTO t VALUES (1, 'slow')");
        return slow;
    }

    @ParameterizedTest
    @ValueSource(strings = {"COMMIT", "ROLLBACK"})
    void openTransactionHoldsUpNothingAndArrivesOnlyIfItCommits(String end) {
        load(PLAIN_TABLE);
        rowcast().start();
        Session slow = beginSlowInsert();
        source().execute("INSERT INTO t VALUES (2, 'fast')");
        rowcast().awaitInStep();
        assertThat(target().rows("t")).containsExactly("2|fast");

        slow.execute(end);
        source().execute("INSERT INTO t VALUES (3, 'later')");
        rowcast().awaitInStep();
        assertEqual(target(), "t");
    }

    @Test
    void openTransactionOutlastsRestartsFailuresAndPurges() {
        load(PLAIN_TABLE);
        Session slow = beginSlowInsert();
        load("INSERT INTO t VALUES (2, 'fast')");
        onBoth("INSERT INTO t VALUES (3, 'both')");
        assertStops("table t, key (id=3)");
        target().execute("DELETE FROM t WHERE id = 3");
        drain();
        source().execute("VACUUM");
        slow.execute("COMMIT");

        assertArrives("t", "1|slow", "2|fast", "3|both");
    }

    @Test
    void transactionThatBeganFirstMayChangeARowLast() {
        load(PLAIN_TABLE);
        Session slow = beginSlowInsert();
        source().execute("INSERT INTO t VALUES (2, 'fast')", "INSERT INTO t VALUES (3, 'fast')");
        slow.execute("UPDATE t SET v = 'slow too' WHERE id = 2", "DELETE FROM t WHERE id = 3", "COMMIT");

        assertArrives("t", "1|slow", "2|slow too");
    }

    @Test
    void transactionThatSpansALoadArrivesOnce() {
        load(PLAIN_TABLE);
        Session slow = beginSlowInsert();
        Fixture second = addTarget("second");
        rowcast().pipes("main: from: source, to: [target, second], tables: [t]");
        load("INSERT INTO t VALUES (2, 'fast')");
        slow.execute("COMMIT");

        assertArrives("t", "1|slow", "2|fast");
        assertEqual(second, "t");
    }

    @Test
    void installationWaitsForAnOpenWriterWithoutBlockingOthers() {
        source().execute(PLAIN_TABLE);
        Session slow = beginSlowInsert();
        rowcast().start();
        eventually(() -> assertThat(waitingSessions(source())).isPositive());

        source().execute("SET statement_timeout = '60s'", "INSERT INTO t VALUES (2, 'fast')");
        slow.execute("COMMIT");

        eventually(() -> assertThat(target().rows("t")).containsExactly("1|slow", "2|fast"));
    }
}
