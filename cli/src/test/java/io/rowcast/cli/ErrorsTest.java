package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Scenario;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Listing, retrying and skipping the changes that did not arrive. */
class ErrorsTest extends Scenario {
    private static final String CHILD = "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))";

    ErrorsTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    private void loadWithARefusingTarget(String onError) {
        pipe("on_error: " + onError + ", tables: ['*']");
        loadPlainTable();
        target().execute("ALTER TABLE t ADD CONSTRAINT picky CHECK (v <> 'bad')");
    }

    private String firstError() {
        return rowcast().errors().get(0).path("id").asText();
    }

    @Test
    void misfitsAndFailingScriptsAreParkedAndPassOnceCorrectedAtTheSource() {
        pipe("""
                on_error: park, tables: [{name: t, into: [{columns: {id: id,
                  v: {copy: v, type: varchar(3)}, n: {script: "number(v)"}}}]}]""");
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, '1'), (2, '2222'), (3, 'x')");
        assertParks("parked", "parked");
        source().execute("INSERT INTO t VALUES (4, '4444'), (5, 'y'), (6, '6')");
        assertParks("parked", "parked", "parked", "parked");
        target().assertHolds("t", "1|1|1", "6|6|6");

        source().execute("UPDATE t SET v = id::text WHERE id IN (2, 3, 4)", "DELETE FROM t WHERE id = 5");
        rowcast().command("errors", "retry").assertExit(0);
        assertArrives("t", "1|1|1", "2|2|2", "3|3|3", "4|4|4", "6|6|6");
    }

    @Test
    void childrenWaitEvenWhereTheTargetHasNoForeignKey() {
        pipe("on_error: park, tables: ['*']");
        target().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, v text CHECK (v <> 'bad'))",
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer)");
        load(PLAIN_TABLE, CHILD);
        source().execute("INSERT INTO t VALUES (1, 'bad'), (2, 'b')", "INSERT INTO c VALUES (10, 1), (20, 2)");
        assertParks("parked", "waiting");
        target().assertHolds("c", "20|2");
        assertThat(rowcast()
                        .command("errors", "retry", "--source", "source")
                        .assertExit(1)
                        .out())
                .contains("parked", "table t, key (id=1)", "2 changes not applied")
                .doesNotContain("table c");

        source().execute("UPDATE t SET v = 'good' WHERE id = 1");
        rowcast().command("errors", "retry").assertExit(0);
        assertEqual(target(), "t", "c");
    }

    @Test
    void runningNodeSkipsAndRetries() {
        loadWithARefusingTarget("park");
        Background<Outcome> node = rowcast().start();
        // In a batch of their own the updates would be merged into one that the target accepts.
        source().transaction(
                        "UPDATE t SET v = 'bad' WHERE id = 1",
                        "UPDATE t SET v = 'later' WHERE id = 1",
                        "INSERT INTO t VALUES (3, 'bad'), (4, 'd')");
        rowcast().command("wait", "--timeout", "60").assertExit(1);
        source().execute("UPDATE t SET id = 5 WHERE id = 3");
        rowcast().command("wait", "--timeout", "60").assertExit(1);
        assertThat(rowcast().errorStates()).containsExactly("parked", "waiting", "parked", "waiting");
        target().assertHolds("t", "1|a", "2|b", "4|d");

        rowcast().command("errors", "skip", firstError()).assertExit(1);
        target().assertHolds("t", "1|later", "2|b", "4|d");
        target().execute("ALTER TABLE t DROP CONSTRAINT picky");
        rowcast()
                .command("errors", "retry", rowcast().errors().get(1).path("id").asText())
                .assertExit(0);
        assertEqual(target(), "t");
        assertThat(rowcast().errorStates()).containsExactly("skipped");
        rowcast().awaitInStep();
        rowcast().command("status").assertExit(0);

        rowcast().command("errors", "retry", firstError()).assertRefused("skipped");
        rowcast().command("errors", "skip", "999").assertRefused("999");
        rowcast().command("errors", "skip").assertRefused();
        node.stop();
    }

    @Test
    void aSkipSaysThatACopyIfChangedColumnStaysBehind() {
        source().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, v text, note text)",
                        "INSERT INTO t VALUES (1, 'a', 'old')");
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, v text CHECK (v <> 'bad'), note text)");
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [{name: t, into: [{columns: {id: id, v: v, note: {copy_if_changed: true}}}]}]");
        load("UPDATE t SET v = 'b'");
        source().execute("UPDATE t SET v = 'bad', note = 'new'");
        assertStops("id=1");

        assertThat(rowcast()
                        .command("errors", "skip", firstError())
                        .assertExit(0)
                        .printed())
                .contains("id=1", "`copy_if_changed` column", "keeps its old value");
    }

    @Test
    void truncateDropsItsTablesParkedChanges() {
        loadWithARefusingTarget("park");
        source().execute("INSERT INTO t VALUES (3, 'bad')", "UPDATE t SET id = 4 WHERE id = 3");
        assertParks("parked", "waiting");

        source().execute("TRUNCATE t", "INSERT INTO t VALUES (4, 'new')");
        assertArrives("t", "4|new");
        assertThat(rowcast().errors()).isEmpty();
    }

    @Test
    void thousandKeylessRowsAreRetriedExactlyOnceAcrossAKill() {
        pipe("on_error: park, tables: ['*']");
        load("CREATE TABLE k (a integer)");
        target().execute("ALTER TABLE k ADD CONSTRAINT picky CHECK (a % 2 = 0)");
        source().execute("INSERT INTO k SELECT g % 500 FROM " + source().series(2000));
        rowcast().runOnce().assertExit(1);
        assertThat(rowcast().errors()).hasSize(1000);
        assertThat(target().count("k")).isEqualTo(1000);

        target().execute("ALTER TABLE k DROP CONSTRAINT picky");
        Jvm retry = rowcast().spawn("errors", "retry");
        eventually(() -> assertThat(target().count("k")).isGreaterThan(1000));
        retry.kill();
        rowcast().command("errors", "retry").assertExit(0);
        assertConverges("k");
    }

    @ParameterizedTest
    @ValueSource(strings = {"park", "stop"})
    void skipOfARefusedKeylessRowSparesItsAcceptableTwin(String onError) {
        pipe("on_error: " + onError + ", tables: ['*']");
        load("CREATE TABLE k (a integer)");
        target().execute("CREATE UNIQUE INDEX one_a ON k (a)");
        source().execute("INSERT INTO k VALUES (1), (1), (2)");
        rowcast().runOnce().assertExit(onError.equals("park") ? 1 : 3);

        rowcast().command("errors", "skip", firstError()).assertExit(0);
        assertArrives("k", "1", "2");
    }

    @Test
    void correctionAtTheSourceEndsAStopOnlyWhereItIsFoldedIn() {
        loadWithARefusingTarget("stop");
        source().execute("INSERT INTO t VALUES (3, 'bad')");
        assertStops("id=3");
        source().execute("UPDATE t SET v = 'c' WHERE id = 3");
        assertArrives("t", "1|a", "2|b", "3|c");

        target().execute("ALTER TABLE t ALTER v TYPE varchar(3)");
        source().execute("INSERT INTO t VALUES (4, 'too long')");
        assertStops("id=4");
        source().execute("UPDATE t SET v = 'd' WHERE id = 4");
        assertStops("id=4");
        rowcast().command("errors", "skip", firstError()).assertExit(0);
        assertArrives("t", "1|a", "2|b", "3|c", "4|d");

        target().execute("CREATE TABLE seen (id integer)");
        target().addTrigger("sees", "INSERT", "t", "INSERT INTO seen VALUES (NEW.id)");
        source().execute("INSERT INTO t VALUES (5, 'bad')", "UPDATE t SET v = 'e' WHERE id = 5");
        assertStops("id=5");
    }

    @Test
    void stoppingRowIsListedAndSkipPassesItAlone() {
        loadWithARefusingTarget("stop");
        source().execute("INSERT INTO t VALUES (3, 'c'), (4, 'bad'), (5, 'e')", "INSERT INTO t VALUES (6, 'f')");
        assertStops("id=4");
        assertThat(rowcast().errorStates()).containsExactly("stopping");
        assertThat(rowcast().errors().get(0).path("row").asText()).contains("id=4");

        rowcast().command("errors", "skip", firstError()).assertExit(0);
        assertArrives("t", "1|a", "2|b", "3|c", "5|e", "6|f");
        assertThat(rowcast().errorStates()).containsExactly("skipped");
    }

    @Test
    void columnScriptStopsItsStreamAndRouteScriptItsPipe() {
        Fixture second = addTarget("second");
        Fixture plain = addTarget("plain");
        String table = """
                {name: t, route: {script: "%s"}, into: [{columns: {id: id, amount: {script: "%s"}}}]}""";
        String route = "12 / id > 3 ? 'target' : 'second'";
        Consumer<String> configure = entry -> rowcast()
                .pipes(
                        "main: from: source, to: [target, second], tables: [" + entry + "]",
                        "other: from: source, to: [plain], tables: [t]");
        configure.accept(table.formatted(route, "number(v)"));
        load(PLAIN_TABLE);

        source().execute("INSERT INTO t VALUES (1, 'secret')", "INSERT INTO t VALUES (4, '4')");
        assertThat(assertStops("amount", "id=1", "rowcast.yaml:").printed()).doesNotContain("secret");
        second.assertHolds("t", "4|4");
        rowcast().command("errors", "skip", firstError()).assertExit(0);

        source().execute("INSERT INTO t VALUES (0, '0')", "INSERT INTO t VALUES (6, '6')");
        assertStops("id=0", "rowcast.yaml:");
        second.assertHolds("t", "4|4");
        assertEqual(plain, "t");

        source().execute("DELETE FROM t WHERE id = 1");
        configure.accept(table.formatted("id < 4 ? 'target' : 'second'", "v == 'secret' ? 0 : number(v)"));
        assertArrives("t", "0|0");
        second.assertHolds("t", "4|4", "6|6");
    }
}
