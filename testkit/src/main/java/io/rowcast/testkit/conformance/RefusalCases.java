package io.rowcast.testkit.conformance;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Outcome;
import org.junit.jupiter.api.Test;

/** Targets that refuse a row, or are not as Rowcast left them. */
public interface RefusalCases extends Harness {
    @Test
    default void refusedRowHoldsBackItsWholeTransactionUntilPutRight() {
        loadPlainTable();
        target().execute("CREATE UNIQUE INDEX one_each ON t (v)", "INSERT INTO t VALUES (99, 'private words')");
        source().transaction(
                        "UPDATE t SET v = 'x' WHERE id = 1",
                        "INSERT INTO t VALUES (6, 'f'), (7, 'private words'), (8, 'h')");
        source().execute("INSERT INTO t VALUES (9, 'i')");

        assertThat(assertStops("table t, key (id=7)").printed()).doesNotContain("private words");
        assertThat(target().rows("t")).containsExactly("1|a", "2|b", "99|private words");
        assertThat(rowcast().stream("main", "target").path("last_error").asText())
                .contains("table t, key (id=7)");

        target().execute("DELETE FROM t WHERE id = 99");
        assertConverges("t");
    }

    @Test
    default void refusedNullNamesItsColumn() {
        source().execute("CREATE TABLE t (id integer PRIMARY KEY, surname text, note text)");
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, surname text NOT NULL, note text)");
        drain();
        source().execute("INSERT INTO t VALUES (7, NULL, 'private words')");

        assertThat(assertStops("table t, key (id=7)", "surname").printed()).doesNotContain("private words");
    }

    @Test
    default void rowWithoutItsParentOnTheTargetIsNamed() {
        target().execute(
                        "CREATE TABLE p (id integer PRIMARY KEY)",
                        "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id))",
                        "INSERT INTO p VALUES (1)");
        load("CREATE TABLE c (id integer PRIMARY KEY, p integer)");
        source().execute("INSERT INTO c VALUES (6, 1), (7, 2), (8, 1)");
        assertStops("table c, key (id=7)");

        target().execute("INSERT INTO p VALUES (2)");
        assertConverges("c");
    }

    @Test
    default void insertWhoseKeyIsTakenStopsAndOverwritesNothing() {
        loadPlainTable();
        target().execute("INSERT INTO t VALUES (7, 'theirs')");
        source().execute("INSERT INTO t VALUES (7, 'ours')");
        assertStops("table t, key (id=7)");
        assertThat(target().rows("t")).contains("7|theirs");

        target().execute("DELETE FROM t WHERE id = 7");
        assertConverges("t");
    }

    @Test
    default void updateOfAMissingRowInsertsItAndDeleteOfOnePasses() {
        loadPlainTable();
        target().execute("DELETE FROM t");
        source().execute("UPDATE t SET v = 'x' WHERE id = 1", "DELETE FROM t WHERE id = 2");

        assertArrives("t", "1|x");
    }

    @Test
    default void updateOfAMissingKeylessRowStops() {
        load("CREATE TABLE k (a integer, b integer)", "INSERT INTO k VALUES (1, NULL)");
        target().execute("DELETE FROM k");
        source().execute("UPDATE k SET b = 5");
        assertStops("table k");

        target().execute("INSERT INTO k VALUES (1, NULL)");
        assertArrives("k", "1|5");
    }

    @Test
    default void targetTableThatGoesMissingIsAnErrorUntilItIsBack() {
        load("CREATE TABLE ledger (id integer PRIMARY KEY)");
        target().execute("ALTER TABLE ledger RENAME TO away");
        source().execute("INSERT INTO ledger SELECT g FROM " + source().series(500));
        assertStops("ledger");
        assertThat(target().objects()).doesNotContain("ledger");

        target().execute("ALTER TABLE away RENAME TO ledger");
        assertConverges("ledger");
    }

    @Test
    default void runningNodeResumesByItselfOnceTheRowIsAccepted() {
        loadPlainTable();
        target().execute("INSERT INTO t VALUES (7, 'theirs')");
        Background<Outcome> node = rowcast().start();
        source().execute("INSERT INTO t VALUES (7, 'ours')");
        eventually(() -> assertThat(rowcast().stateOf("main", "target")).isEqualTo("stopped"));
        rowcast().command("status").assertExit(3);
        rowcast().command("wait", "--timeout", "60").assertExit(3);

        target().execute("DELETE FROM t WHERE id = 7");
        eventually(() -> assertThat(target().rows("t")).contains("7|ours"));
        eventually(() -> rowcast().command("status").assertExit(0));
        node.stop().assertExit(0);
    }
}
