package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Folders;
import io.rowcast.testkit.JavaCommand;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TwoWayTest extends TwoWayScenario {
    TwoWayTest() {
        super(Engine.POSTGRESQL, Engine.SQLITE);
    }

    private void begin(String item) {
        bothWays(item, "t");
        load(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    }

    @Test
    void anEditIsAppliedOnceAtEachLinkOfAPairOrARingAndTrafficStops() {
        Fixture third = add("third", Engine.SQLITE);
        List<Fixture> links = List.of(source(), target(), third);
        links.forEach(link -> {
            link.execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a')", "CREATE TABLE log (v varchar(200))");
            link.addTrigger("logged", "UPDATE", "t", "INSERT INTO log VALUES (NEW.v)");
        });
        bothWays("t", "t");
        drain();
        source().execute("UPDATE t SET v = 'pair'");
        assertBothHold("log", "pair");

        rowcast().command("uninstall", "back").assertExit(0);
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [t]",
                        "on: from: target, to: [third], tables: [t]",
                        "home: from: third, to: [source], tables: [t]");
        settle();
        target().execute("UPDATE t SET v = 'ring'");
        settle();
        drain();
        List<List<String>> positions =
                links.stream().map(link -> link.rows("rowcast_position")).toList();
        settle();
        links.forEach(link -> link.assertHolds("log", "pair", "ring"));
        assertThat(links.stream().map(link -> link.rows("rowcast_position"))).isEqualTo(positions);
    }

    @Test
    void eachRowIsDecidedByTheTimeOfItsOwnEdits() {
        begin("t");
        Clocks.shift(target(), 1);
        target().execute("UPDATE t SET v = 'b1' WHERE id = 1");
        Clocks.shift(source(), 2);
        source().execute("UPDATE t SET v = 'a1' WHERE id = 1", "UPDATE t SET v = 'a2' WHERE id = 2");
        Clocks.shift(target(), 3);
        target().execute("UPDATE t SET v = 'b2' WHERE id = 2");
        assertBothHold("t", "1|a1", "2|b2", "3|c");
        assertThat(conflicts()).containsExactlyInAnyOrder("lost 1 b1", "lost 2 a2");
        assertThat(rowcast().command("conflicts", "list").out())
                .contains("table t, key (id=1)", "not kept: id=1, v=b1  (target at ", "2 conflicts, 0 open.");

        rowcast()
                .command("conflicts", "resolve", Listed.idOf(rowcast(), "lost 1 b1"), "--take")
                .assertExit(0);
        rowcast().command("conflicts", "resolve", "--all", "--keep").assertExit(0);
        assertBothHold("t", "1|b1", "2|b2", "3|c");
        assertThat(conflicts()).isEmpty();
        compare().outcome().assertExit(0);
    }

    @Test
    void aSlowClockEqualTimesAndDeletesAllConverge() {
        begin("t");
        Clocks.shift(target(), -10);
        source().execute("UPDATE t SET v = 'first' WHERE id = 1");
        drain();
        target().execute("UPDATE t SET v = 'second' WHERE id = 1", "UPDATE t SET v = 'third' WHERE id = 1");
        assertBothHold("t", "1|third", "2|b", "3|c");
        assertThat(conflicts()).isEmpty();

        Instant soon = Instant.now().plusSeconds(60).truncatedTo(ChronoUnit.SECONDS);
        Clocks.stopAt(source(), soon);
        Clocks.stopAt(target(), soon);
        source().execute("UPDATE t SET v = 'here' WHERE id = 1", "DELETE FROM t WHERE id = 2");
        target().execute("UPDATE t SET v = 'there' WHERE id = 1", "UPDATE t SET v = 'doomed' WHERE id = 3");
        Clocks.shift(source(), 5);
        Clocks.shift(target(), 5);
        source().execute("DELETE FROM t WHERE id = 3");
        target().execute("UPDATE t SET v = 'saved' WHERE id = 2");
        assertBothHold("t", "1|there", "2|saved");
        assertThat(conflicts()).containsExactlyInAnyOrder("lost 1 here", "lost 2 gone", "lost 3 doomed");
    }

    @Test
    void theWinnerBeatsOnlyEditsThatDidNotKnowOfItsOwn() {
        begin("{name: t, conflict: {winner: target}}");
        Clocks.shift(target(), -10);
        target().execute("UPDATE t SET v = 'old' WHERE id = 1", "UPDATE t SET v = 'seen' WHERE id = 2");
        source().execute("UPDATE t SET v = 'new' WHERE id IN (1, 3)");
        assertBothHold("t", "1|old", "2|seen", "3|new");
        source().execute("UPDATE t SET v = 'after' WHERE id = 2");
        assertBothHold("t", "1|old", "2|after", "3|new");
        assertThat(conflicts()).containsExactly("lost 1 new");
    }

    @Test
    void manualKeepsEachEndsRowUntilAPersonChooses() {
        begin("{name: t, conflict: manual}");
        source().execute("UPDATE t SET v = 'mine'");
        target().execute(
                        "UPDATE t SET v = 'yours' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "UPDATE t SET v = 'mine' WHERE id = 3");
        settle();
        source().execute("UPDATE t SET v = 'mine again' WHERE id = 1");
        settle();
        resync();
        source().assertHolds("t", "1|mine again", "2|mine", "3|mine");
        target().assertHolds("t", "1|yours", "3|mine");
        assertThat(conflicts())
                .containsExactlyInAnyOrder("open 1 yours", "open 1 mine again", "open 2 gone", "open 2 mine");
        assertThat(rowcast().command("status").assertExit(1).out())
                .contains("Open conflicts of pipe main at target: 2");

        rowcast().command("conflicts", "resolve", "--all", "--take").assertRefused("are the two ends of");
        rowcast()
                .command(
                        "conflicts",
                        "resolve",
                        Listed.idOf(rowcast(), "open 2 gone"),
                        Listed.idOf(rowcast(), "open 2 mine"),
                        "--keep")
                .assertRefused("key (id=2)");
        assertThat(conflicts()).hasSize(4);
        source().assertHolds("t", "1|mine again", "2|mine", "3|mine");

        rowcast()
                .command("conflicts", "resolve", Listed.idOf(rowcast(), "open 1 yours"), "--keep")
                .assertExit(0);
        rowcast()
                .command("conflicts", "resolve", Listed.idOf(rowcast(), "open 2 mine"), "--take")
                .assertExit(0);
        assertBothHold("t", "1|mine again", "2|mine", "3|mine");
        assertThat(conflicts()).isEmpty();
        rowcast().command("conflicts", "resolve", "77", "--keep").assertRefused("no conflict 77");
        rowcast().command("conflicts", "resolve", "1").assertRefused("--keep|--take");
    }

    @Test
    void keysThatDifferOnlyInCaseEachHaveTheirConflict() {
        bothWays("{name: t, conflict: {winner: source}}", "t");
        load("CREATE TABLE t (id text PRIMARY KEY, v text)", "INSERT INTO t VALUES ('k', ''), ('K', '')");
        source().execute("UPDATE t SET v = 'kept'");
        target().execute("UPDATE t SET v = 'other'");

        settle();

        assertThat(conflicts()).containsExactlyInAnyOrder("lost k other", "lost K other");
    }

    @Test
    void incrementsAddUpAndOverwriteNoEdit() {
        onBoth(STOCK, "INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 10), (3, 'c', NULL)");
        bothWays("{name: t, counters: [n]}", "'*'");
        drain();
        source().execute("UPDATE t SET v = 'renamed', n = n + 5 WHERE id = 1", "DELETE FROM t WHERE id = 2");
        target().execute("UPDATE t SET n = n - 2", "UPDATE t SET n = n - 1", "UPDATE t SET n = 4 WHERE id = 3");
        assertBothHold("t", "1|renamed|12", "3|c|4");
        assertThat(conflicts()).containsExactly("lost 2 b");
        resync().outcome().assertExit(0);
        source().execute("INSERT INTO t VALUES (2, 'back', 1)");
        assertBothHold("t", "1|renamed|12", "2|back|1", "3|c|4");
    }

    @Test
    void loadsAndResyncsLoseNoNewerEditAndBringNoRowBack() {
        onBoth(PLAIN_TABLE);
        source().execute("INSERT INTO t VALUES (1, 'same'), (2, 'first'), (3, 'only here')");
        target().execute("INSERT INTO t VALUES (1, 'same'), (2, 'second'), (4, 'only there')");
        bothWays("'*'", "'*'");
        assertBothHold("t", "1|same", "2|first", "3|only here", "4|only there");
        assertThat(conflicts()).containsExactly("lost 2 second");

        target().execute(
                        "UPDATE t SET v = 'newer' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "INSERT INTO t VALUES (5, 'new')");
        resync().outcome().assertExit(0);
        assertBothHold("t", "1|newer", "3|only here", "4|only there", "5|new");

        target().dropOneCaptureTrigger("t");
        target().execute("UPDATE t SET v = 'unseen' WHERE id = 1", "DELETE FROM t WHERE id = 3");
        source().execute("UPDATE t SET v = 'meanwhile' WHERE id = 4");
        rowcast().runOnce().assertFails(3, "rowcast resync back");
        rowcast().command("resync", "back").assertExit(0);
        assertBothHold("t", "1|unseen", "4|meanwhile", "5|new");
    }

    @Test
    void aLostStateFolderCountsNoIncrementTwice() {
        bothWays("{name: t, counters: [n]}", "t");
        load(STOCK, "INSERT INTO t SELECT g, 'a', 10 FROM " + source().series(20));
        source().execute("UPDATE t SET n = n + 5");
        target().execute("UPDATE t SET n = n + 1");
        settle();
        Folders.delete(rowcast().state());
        rowcast().command("resync", "back");
        resync().outcome().assertExit(0);
        rowcast().command("resync", "back").assertExit(0);
        target().execute("UPDATE t SET n = n + 1");
        assertBothHold("(SELECT n, count(*) FROM t GROUP BY n) found", "17|20");
        assertThat(conflicts()).isEmpty();
    }

    @Test
    void aRestoredLinkGetsItsRowsBackAndUndoesNothing() {
        begin("t");
        Runnable restore = target().backUp();
        target().execute(
                        "UPDATE t SET v = 'later' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "INSERT INTO t VALUES (4, 'd')");
        settle();
        restore.run();
        rowcast().runOnce().assertFails(3, "break in continuity");
        assertThat(resync().outcome().assertExit(3).printed()).contains("rowcast resync back");
        rowcast().command("resync", "back").assertExit(0);
        resync().outcome().assertExit(0);
        assertBothHold("t", "1|later", "3|c", "4|d");
    }

    @Test
    void referencesKeyChangesTruncatesAndNewColumnsFlowBothWays() {
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: ['*']",
                        "back: from: target, to: [source], tables: [t, child]");
        load(
                "CREATE TABLE kind (id integer PRIMARY KEY)",
                "CREATE TABLE t (id text PRIMARY KEY, v text UNIQUE, kind integer REFERENCES kind, ok boolean)",
                "CREATE TABLE child (id integer PRIMARY KEY, t text REFERENCES t ON DELETE CASCADE)",
                "CREATE TABLE note (t text REFERENCES t)",
                "INSERT INTO kind VALUES (1)",
                "INSERT INTO t VALUES ('', 'a', 1, true), ('y', 'b', 1, false), ('z', 'c', NULL, NULL)",
                "INSERT INTO child VALUES (1, ''), (2, 'y')",
                "INSERT INTO note VALUES ('')");
        target().transaction(
                        "DELETE FROM t WHERE id = 'y'",
                        "UPDATE t SET id = 'w' WHERE id = 'z'",
                        "INSERT INTO t VALUES ('x', 'b', 1, 1)",
                        "INSERT INTO child VALUES (3, 'x')");
        assertBothHold("child", "1|", "3|x");
        source().execute(
                        "TRUNCATE child",
                        "ALTER TABLE t ADD extra integer DEFAULT 7",
                        "UPDATE t SET extra = 8 WHERE id = 'x'");
        target().execute("UPDATE t SET v = 'edited' WHERE id = 'w'");
        assertBothHold("(SELECT id, v, extra FROM t) found", "|a|7", "w|edited|7", "x|b|8");
        target().execute("UPDATE t SET extra = 9 WHERE id = ''");
        assertBothHold("(SELECT id, extra FROM t) found", "|9", "w|7", "x|8");
        target().assertHolds("child");
        assertThat(conflicts()).isEmpty();
    }

    @Test
    void rowsThatShareADeferrableKeyForAWhileAllArrive() {
        bothWays("t", "t");
        load(
                "CREATE TABLE t (id integer PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')");

        source().execute("UPDATE t SET id = 3 - id WHERE id < 3");
        source().transaction(
                        "UPDATE t SET id = 3 WHERE v = 'd'",
                        "UPDATE t SET v = 'e' WHERE v = 'd'",
                        "UPDATE t SET id = 5 WHERE v = 'e'");

        assertBothHold("t", "1|b", "2|a", "3|c", "5|e");
    }

    @ParameterizedTest
    @CsvSource({
        "timestamp, 2026-03-02T09:14:03, 2026-03-02 09:14:03",
        "uuid, A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
    })
    void aKeyThatWouldComeBackInAnotherSpellingStopsUntilItIsRespelled(String type, String own, String usual) {
        bothWays("t", "t");
        load("CREATE TABLE t (id " + type + " PRIMARY KEY, v text)");
        target().execute("INSERT INTO t VALUES ('" + own + "', 'a')");

        assertStops("table t, key (id=", "second row");
        source().assertHolds("t");

        target().execute("UPDATE t SET id = '" + usual + "'");
        settle();
        source().execute("UPDATE t SET v = 'b'");
        assertBothHold("(SELECT v FROM t) found", "b");
    }

    @Test
    void aTriggerThatStampsRowsDoesNotKeepThemGoingRound() {
        onBoth(STOCK);
        source().addTrigger("touch", "UPDATE", "t", "UPDATE t SET n = n + 1 WHERE id = NEW.id AND NEW.n = OLD.n");
        target().addTrigger("touch", "UPDATE OF v", "t", "UPDATE t SET n = n + 1 WHERE id = NEW.id");
        source().execute("INSERT INTO t VALUES (1, 'a', 0)");
        bothWays("t", "t");
        drain();
        source().execute("UPDATE t SET v = 'b'");
        settle();
        settle();
        source().assertHolds("t", "1|b|1");
        target().assertHolds("t", "1|b|2");
    }

    @Test
    void rowsThatBreakAConstraintTogetherStopUntilOneEndGivesWay() {
        bothWays("t, child", "t, child");
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, v text UNIQUE)",
                "CREATE TABLE child (id integer PRIMARY KEY, t integer REFERENCES t)");
        source().execute("INSERT INTO t VALUES (1, 'x')");
        target().execute("INSERT INTO t VALUES (2, 'x')");
        assertStops("key (id=1)", "key (id=2)");
        target().execute("UPDATE t SET v = 'y'");
        assertBothHold("t", "1|x", "2|y");

        source().execute("DELETE FROM t WHERE id = 1");
        target().execute("INSERT INTO child VALUES (1, 1)");
        assertStops("table t, key (id=1)", "table child, key (id=1)");
        target().execute("UPDATE child SET t = 2");
        assertBothHold("t", "2|y");
        source().assertHolds("child", "1|2");
    }

    @Test
    void largeTablesAndBacklogsNeedLittleMemory() {
        bothWays("t", "t");
        source().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, v text)",
                        "INSERT INTO t SELECT g, repeat('x', 2000) FROM " + source().series(20_000));
        // The tests' many jars take much of so small a heap, and would leave the usual old generation full.
        List<String> small = List.of("-Xmx32m", "-Xmn6m", JavaCommand.QUICK);
        rowcast().spawn(small, "run", "--once").finish().assertExit(0);
        target().execute("UPDATE t SET v = 'y' || substr(v, 2)");
        rowcast().spawn(small, "run", "--once").finish().assertExit(0);
        assertThat(source().count("t WHERE v LIKE 'y%'")).isEqualTo(20_000);
    }

    @Test
    void whatCannotConvergeIsRefused() {
        onBoth(
                STOCK,
                "CREATE TABLE bare (v text)",
                "CREATE TABLE other (id integer PRIMARY KEY, v varchar(200), n integer)");
        Map<List<String>, String> refusals = Map.of(
                List.of("bare", "bare"), "has no key",
                List.of("{name: t, into: [{table: other}]}", "{name: other, into: [{table: t}]}"), "plain copy",
                List.of("{name: t, counters: [v]}", "t"), "do not add up",
                List.of("{name: t, counters: [m]}", "t"), "no such column",
                List.of("{name: t, conflict: manual}", "{name: t, conflict: newest}"), "differ in its `conflict`",
                List.of("{name: t, conflict: {winner: sorce}}", "t"), "the nearest is source",
                List.of("{name: t, conflict: winner}", "t"), "{winner: LINK}",
                List.of("{name: t, conflict: manual}", "other"), "no captured pipe carries it back",
                List.of("{name: t, filter: n > 1}", "{name: t, filter: n > 2}"), "straight back",
                List.of("{name: t, route: {parent: {table: other, columns: [n], key: [id]}}}", "t"),
                        "more than the row");
        refusals.forEach((items, words) -> {
            bothWays(items.get(0), items.get(1));
            rowcast().runOnce().assertFails(2, words, "rowcast.yaml:");
        });
        rowcast()
                .pipes(
                        "main: from: source, to: [target], on_error: park, tables: [t]",
                        "back: from: target, to: [source], tables: [t]");
        rowcast().runOnce().assertFails(2, "on_error: park");
        assertThat(source().rowcastObjects()).isEmpty();
    }

    @Test
    void checkKnowsThatOnePipeCreatesTheOthersTableAndUninstallForgetsTheVersions() {
        bothWays("t", "t");
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a')");
        assertThat(rowcast().command("check").assertExit(0).out()).contains("create on target");
        drain();
        onBoth("UPDATE t SET v = 'x' || random()");
        settle();
        assertThat(conflicts()).hasSize(1);
        rowcast().command("uninstall").assertExit(0);
        assertThat(conflicts()).isEmpty();
        assertThat(source().rowcastObjects()).isEmpty();
        assertThat(target().rowcastObjects()).isEmpty();
    }
}
