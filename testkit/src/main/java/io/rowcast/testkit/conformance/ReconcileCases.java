package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Reconciled;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Comparing and repairing a stream that is sound. */
public interface ReconcileCases extends Harness {
    @Test
    default void compareFindsEachKindOfDifferenceAndResyncRepairsIt() {
        load(
                PLAIN_TABLE,
                "INSERT INTO t SELECT g, 'v' FROM " + source().series(50),
                "CREATE TABLE k (a integer, b integer)",
                "INSERT INTO k VALUES (1, 1), (1, 1), (1, 1), (2, NULL)");
        compare().assertFound(0).assertBasis("cut");
        target().execute(
                        "DELETE FROM t WHERE id IN (1, 2)",
                        "INSERT INTO t VALUES (99, 'x')",
                        "UPDATE t SET v = NULL WHERE id IN (7, 8, 9)",
                        "DELETE FROM k WHERE a = 1",
                        "INSERT INTO k VALUES (1, 1), (2, NULL)");
        source().execute("INSERT INTO t VALUES (51, 'on its way')", "DELETE FROM t WHERE id = 50");
        compare().assertFound(1, "t: 2 1 3", "k: 2 1 0");
        assertThat(target().count("t WHERE id = 99")).isOne();
        resync().assertFound(0, "t: 2 1 3", "k: 2 1 0");
        assertEqual(target(), "t", "k");
        source().execute("UPDATE t SET v = 'later' WHERE id = 1");
        assertConverges("t", "k");
    }

    @Test
    default void rowsThatOnlyLookAlikeDiffer() {
        load(
                "CREATE TABLE w (id integer PRIMARY KEY, a varchar(9), b varchar(9))",
                "INSERT INTO w VALUES (1, 'p', 'qr'), (2, 'p#', 'q'), (3, NULL, 'x'), (4, NULL, 'x'), (5, 'a', ''), (6, 'a', 'b'), (7, 'a', 'b')");
        target().execute(
                        "DELETE FROM w",
                        "INSERT INTO w VALUES (1, 'pq', 'r'), (2, 'p', '#q'), (3, 'x', NULL), (4, 'NULL', 'x'), (5, 'a', NULL), (6, 'A', 'b'), (7, 'a ', 'b')");
        resync().assertFound(0, "w: 0 0 7");
        assertEqual(target(), "w");
    }

    @Test
    default void keysWithANullPartOrAtTheEdgesAreCountedOnce() {
        source().execute("CREATE TABLE w (a bigint, b integer, v varchar(9), UNIQUE (a, b))");
        pipe("tables: [{name: w, key: [a, b]}]");
        load("INSERT INTO w VALUES (0, 0, NULL), (1, NULL, NULL), (2, NULL, 'x'), (9223372036854775807, 0, NULL)");
        target().execute("DELETE FROM w WHERE b = 0");
        assertThat(compare().assertFound(1, "w: 2 0 0").first("compared")).isEqualTo("4");
        target().execute("UPDATE w SET v = 'y' WHERE a = 2");
        resync("--mode", "chunks").assertFound(0, "w: 2 0 1");
        assertEqual(target(), "w");
    }

    @Test
    default void repairRespectsUniqueAndForeignKeysAndLosesNoChild() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY, v varchar(9) UNIQUE)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
                "CREATE TABLE g (id integer PRIMARY KEY, c integer, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE)");
        load(
                "INSERT INTO p VALUES (1, 'b'), (2, 'a'), (3, 'c')",
                "INSERT INTO c VALUES (10, 1), (30, 3)",
                "INSERT INTO g VALUES (100, 10), (300, 30)");
        target().execute(
                        "UPDATE p SET v = 'tmp' WHERE id = 1",
                        "UPDATE p SET v = 'b' WHERE id = 2",
                        "UPDATE p SET v = 'a' WHERE id = 1",
                        "INSERT INTO p VALUES (4, 'd')",
                        "UPDATE c SET p = 4 WHERE id = 30",
                        "DELETE FROM p WHERE id = 3",
                        "INSERT INTO p VALUES (5, 'c')");
        resync().assertFound(0, "p: 1 2 2", "c: 0 0 1");
        assertEqual(target(), "p", "c", "g");

        // The same parent under another key: its successor needs its unique value, and its child must not go with it.
        target().execute(
                        "INSERT INTO p VALUES (6, 'tmp')",
                        "UPDATE c SET p = 6 WHERE id = 30",
                        "DELETE FROM p WHERE id = 3",
                        "UPDATE p SET v = 'c' WHERE id = 6");
        pipe("tables: [p, {name: c, operations: [insert, delete]}, g]");
        resync().assertFound(1, "p: 1 1 0", "c: 0 0 1");
        assertEqual(target(), "g");
        pipe("tables: ['*']");
        resync().assertFound(0, "p: 1 1 0", "c: 0 0 1");
        assertEqual(target(), "p", "c", "g");
    }

    @Test
    default void deletesPastTheLimitChangeNothingUntilAllowedAndCanBeUndone() {
        load(PLAIN_TABLE, "INSERT INTO t SELECT g, 'v' FROM " + source().series(50));
        target().execute(
                        "INSERT INTO t SELECT 100 + g, 'own' FROM " + target().series(11),
                        "UPDATE t SET v = 'edited' WHERE id < 3");
        List<String> before = target().rows("t");
        resync().assertFound(3, "t: 0 11 2").outcome().assertFails(3, "11 of its 61 rows", "--allow-deletes");
        assertThat(target().rows("t")).isEqualTo(before);
        String run = resync("--allow-deletes").assertFound(0, "t: 0 11 2").run();
        assertEqual(target(), "t");
        load("UPDATE t SET v = 'newer' WHERE id = 2", "INSERT INTO t VALUES (101, 'newer')");
        assertThat(resync("--undo", run).assertFound(0, "t: 11 0 2").first("overtaken"))
                .isEqualTo("2");
        assertThat(target().query("SELECT v FROM t WHERE id IN (1, 2, 101, 102) ORDER BY id"))
                .containsExactly("edited", "newer", "newer", "own");
        assertThat(target().count("t")).isEqualTo(61);
        rowcast().command("resync", "main", "--undo", run).assertFails(2, "run " + run);
    }

    @Test
    default void streamThatStoppedAtARowIsBroughtPastIt() {
        loadPlainTable();
        target().execute("INSERT INTO t VALUES (3, 'in the way')");
        source().execute("INSERT INTO t VALUES (3, 'c')", "DELETE FROM t WHERE id = 1");
        rowcast().runOnce().assertExit(3);
        compare().assertFound(1, "t: 0 1 1").assertBasis("as_they_stood");
        resync().assertFound(0, "t: 0 1 1").assertBasis("rebase");
        source().execute("INSERT INTO t VALUES (4, 'd')");
        assertArrives("t", "2|b", "3|c", "4|d");
    }

    @Test
    default void aRightChildStaysWhenItsParentIsGivenAnotherValue() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY, code integer UNIQUE)",
                "CREATE TABLE c (id integer PRIMARY KEY, code integer, FOREIGN KEY (code) REFERENCES p (code) ON UPDATE CASCADE)");
        load("INSERT INTO p VALUES (1, 8), (2, 7)", "INSERT INTO c VALUES (10, 7), (11, 8)");
        target().execute(
                        "UPDATE c SET code = 8",
                        "DELETE FROM p WHERE id = 2",
                        "UPDATE p SET code = 7",
                        "UPDATE c SET code = 7");

        resync().outcome().assertExit(0);

        assertEqual(target(), "p", "c");
    }

    @Test
    default void deleteThatWouldCascadeToARowWhichIsNoDifferenceIsRefused() {
        loadPlainTable();
        target().execute(
                        "CREATE TABLE notes (id integer PRIMARY KEY, t integer, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)",
                        "INSERT INTO t VALUES (8, 'bare'), (9, 'noted')",
                        "INSERT INTO notes VALUES (1, 1), (2, 9)");
        Reconciled refused = resync().assertFound(1, "t: 0 2 0");
        assertThat(refused.outcome().printed()).contains("cascade to a row of table notes");
        assertThat(target().query("SELECT v FROM t")).containsExactlyInAnyOrder("a", "b", "noted");
        assertThat(target().count("notes")).isEqualTo(2);
    }
}
