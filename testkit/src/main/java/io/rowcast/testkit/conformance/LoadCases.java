package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Session;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The initial load. */
public interface LoadCases extends Harness {
    @Test
    default void loadNoneStartsFromNow() {
        pipe("tables: [t], load: none");
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (3, 'c')");

        assertArrives("t", "3|c");
    }

    @Test
    default void loadIntoAFilledTableUpdatesWhatDiffersAndKeepsExtraRows() {
        onBoth(PLAIN_TABLE);
        target().execute("INSERT INTO t VALUES (550, 'stale'), (551, 'v551'), (5000, 'extra')");
        load("INSERT INTO t SELECT g, 'v' || g FROM " + source().series(1001));

        assertThat(target().rows("t WHERE id <> 5000")).isEqualTo(source().rows("t"));
        assertThat(target().rows("t WHERE id = 5000")).containsExactly("5000|extra");
    }

    @Test
    default void loadIntoAFilledKeylessTableAddsOnlyTheMissingCopies() {
        onBoth("CREATE TABLE k (a integer, b integer)", "INSERT INTO k VALUES (1, NULL), (2, 2)");
        target().execute("INSERT INTO k VALUES (9, 9)");
        source().execute("INSERT INTO k VALUES (1, NULL), (3, 3)");

        assertArrives("k", "1|<null>", "1|<null>", "2|2", "3|3", "9|9");
    }

    @Test
    default void secondRunLoadsNothingAgain() {
        loadPlainTable();
        target().execute("UPDATE t SET v = 'by hand' WHERE id = 1");

        assertArrives("t", "1|by hand", "2|b");
    }

    @Test
    default void tableAddedToThePipeLaterIsLoadedAndThenFollowed() {
        pipe("tables: [t]");
        loadPlainTable();
        source().execute(
                        "CREATE TABLE c (t integer REFERENCES t (id))",
                        "INSERT INTO t VALUES (3, 'c')",
                        "INSERT INTO c VALUES (1), (3)");
        pipe("tables: [t, c]");
        assertConverges("t", "c");

        source().execute("INSERT INTO c VALUES (2)", "DELETE FROM c WHERE t = 1");
        assertArrives("c", "2", "3");
    }

    @Test
    default void loadStoppedByARowResumesWithWhatChangedMeanwhile() {
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, v varchar(200) CHECK (v <> 'v29000'))");
        source().execute(
                        "CREATE TABLE k (a integer)",
                        "INSERT INTO k VALUES (1), (1), (2)",
                        PLAIN_TABLE,
                        "INSERT INTO t SELECT g, 'v' || g FROM " + source().series(30_000));
        rowcast().runOnce().assertFails(3, "table t, key (id=29000)");
        assertThat(rowcast().stream("main", "target").path("in_step").asBoolean(true))
                .isFalse();

        source().execute(
                        "DELETE FROM t WHERE id IN (1, 29000)",
                        "UPDATE t SET v = 'later' WHERE id = 2",
                        "UPDATE t SET id = -3 WHERE id = 3",
                        "DELETE FROM k WHERE a = 2",
                        "INSERT INTO k VALUES (1)");
        assertConverges("t", "k");
    }

    @Test
    default void loadLosesNothingWhileFourWritersWork() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE k (a integer)",
                        "INSERT INTO t SELECT g, 'v' || g FROM " + source().series(100_000));
        List<Background<Integer>> writers = Stream.of(
                        "INSERT INTO k VALUES (%d)",
                        "UPDATE t SET v = v || '!' WHERE id = 99999 - %d",
                        "DELETE FROM t WHERE id = 2 * %d",
                        "UPDATE t SET id = -id WHERE id = 2 * %d + 1")
                .map(statement -> {
                    Session session = source().open();
                    return Background.repeating(step -> session.execute(statement.formatted(step)));
                })
                .toList();
        Background<Outcome> node = rowcast().start();
        try {
            rowcast().awaitInStep();
        } finally {
            writers.forEach(Background::stop);
        }
        rowcast().awaitInStep();

        assertEqual(target(), "t", "k");
        node.stop().assertExit(0);
    }
}
