package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.PostgresDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rowcast as a process: signals, logs, and the JVM's own settings. */
class ProcessTest extends PostgresScenario {
    private static final int ENDED_BY_SIGTERM = 143;

    @Test
    void sigtermStopsCleanlyAndTheNextRunGoesOn() {
        load("CREATE TABLE k (a integer)");
        Jvm node = rowcast().spawn("run");
        source().execute("INSERT INTO k VALUES (0)");
        eventually(() -> assertThat(target().count("k")).isOne());
        source().execute("INSERT INTO k SELECT generate_series(1, 50000)");

        Outcome outcome = node.terminate();

        assertThat(outcome.status()).isIn(0, ENDED_BY_SIGTERM);
        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).doesNotContain("Fix:", "Exception");
        assertThat(rowcast()
                        .command("status", "--json")
                        .assertExit(0)
                        .json()
                        .path("running")
                        .asBoolean(true))
                .isFalse();
        assertConverges("k");
    }

    @Test
    void secondProcessIsRefusedAndTheFirstGoesOn() {
        loadPlainTable();
        Jvm first = rowcast().spawn("run");
        source().execute("INSERT INTO t VALUES (3, 'c')");
        eventually(() -> assertThat(target().count("t")).isEqualTo(3));

        rowcast().runOnce().assertRefused();
        rowcast().command("uninstall").assertRefused();

        source().execute("INSERT INTO t VALUES (4, 'd')");
        rowcast().awaitInStep();
        assertEqual(target(), "t");
        first.assertAlive();
    }

    @Test
    void updateOfAMissingRowIsLoggedWithoutItsValues() {
        load("CREATE TABLE ledger (id integer PRIMARY KEY, v text)", "INSERT INTO ledger VALUES (7, 'a')");
        target().execute("DELETE FROM ledger");
        source().execute("UPDATE ledger SET v = 'private words'");

        Outcome outcome = rowcast().spawn("run", "--once").finish().assertExit(0);

        assertThat(outcome.err()).containsPattern("(?i)warn.*ledger").doesNotContain("private words");
    }

    @Test
    void refusedRowsValuesStayOutOfTheLog() {
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, v text CHECK (length(v) < 5))");
        load(PLAIN_TABLE);
        source().execute("INSERT INTO t VALUES (7, 'private words')");

        Outcome outcome = rowcast().spawn("run", "--once").finish().assertFails(3, "table t, key (id=7)");

        assertThat(outcome.printed()).doesNotContain("private words");
    }

    @Test
    void wrongPasswordIsToldOnceAndNeverLogged() {
        PostgresDatabase right = database(source());
        relink("source", new PostgresDatabase(right.server(), right.name(), right.user(), "not-the-right-one"));

        rowcast().spawn("run").finish().assertRefused("source", "password");
    }

    @Test
    void zoneLocaleAndCharsetOfTheJvmMakeNoDifference() {
        Fixture sqlite = add("second", Engine.SQLITE);
        rowcast().pipes("main: from: source, to: [target, second], tables: ['*']");
        source().execute(
                        "CREATE TABLE z (id integer PRIMARY KEY, wall timestamp, instant timestamptz, n numeric(6,2), v text)");
        List<String> foreign = List.of(
                "-Duser.timezone=America/New_York",
                "-Dfile.encoding=ISO-8859-1",
                "-Duser.language=ar",
                "-Duser.country=EG");
        for (int id = 1; id <= 2; id++) {
            source().execute("INSERT INTO z VALUES (" + id
                    + ", '2024-03-10 02:30:00.000120', '2024-01-15 12:00:00.000120+05:30', 1234.56, 'a😀b')");
            rowcast().spawn(foreign, "run", "--once").finish().assertExit(0);
        }

        assertEqual(target(), "z");
        assertThat(sqlite.query("SELECT wall, instant, n, v FROM z"))
                .hasSize(2)
                .containsOnly("2024-03-10 02:30:00.00012|2024-01-15 06:30:00.00012+00:00|1234.56|a😀b");
    }
}
