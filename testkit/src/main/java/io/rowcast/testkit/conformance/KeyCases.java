package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Harness;
import org.junit.jupiter.api.Test;

/** Batches in which one row, key or unique value is touched more than once, and tables with odd keys or none. */
public interface KeyCases extends Harness {
    private void loadUniqueTable() {
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, v varchar(200) UNIQUE)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    }

    @Test
    default void keyChangeLeavesNoOldRow() {
        loadPlainTable();
        source().execute(
                        "INSERT INTO t VALUES (3, 'c')",
                        "UPDATE t SET id = 4 WHERE id = 3",
                        "UPDATE t SET id = 5 WHERE id = 1");

        assertArrives("t", "2|b", "4|c", "5|a");
    }

    @Test
    default void deleteThenInsertKeepsTheRowAndInsertThenDeleteDoesNot() {
        loadPlainTable();
        source().execute(
                        "DELETE FROM t WHERE id = 1",
                        "INSERT INTO t VALUES (1, 'new')",
                        "INSERT INTO t VALUES (3, 'x')",
                        "DELETE FROM t WHERE id = 3");

        assertArrives("t", "1|new", "2|b");
    }

    @Test
    default void foldingKeepsARealDelete() {
        loadPlainTable();
        source().execute(
                        "UPDATE t SET v = 'x' WHERE id = 1",
                        "DELETE FROM t WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "INSERT INTO t VALUES (2, 'x')",
                        "DELETE FROM t WHERE id = 2");

        assertArrives("t");
    }

    @Test
    default void uniqueValuesSwapWithoutLosingChildren() {
        source().execute("CREATE TABLE t (id integer PRIMARY KEY, v varchar(200) UNIQUE)");
        load(
                "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id) ON DELETE CASCADE)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO c VALUES (10, 1), (20, 2)");
        source().transaction(
                        "UPDATE t SET v = 'tmp' WHERE id = 1",
                        "UPDATE t SET v = 'a' WHERE id = 2",
                        "UPDATE t SET v = 'b' WHERE id = 1");

        assertArrives("t", "1|b", "2|a");
        assertThat(target().rows("c")).containsExactly("10|1", "20|2");
    }

    @Test
    default void keysSwapThroughASpareOne() {
        loadUniqueTable();
        source().transaction(
                        "UPDATE t SET id = 9 WHERE id = 1",
                        "UPDATE t SET id = 1 WHERE id = 2",
                        "UPDATE t SET id = 2 WHERE id = 9");

        assertArrives("t", "1|b", "2|a");
    }

    @Test
    default void uniqueValuePassesThroughAThousandRows() {
        loadUniqueTable();
        for (int id = 3; id < 1003; id++) {
            source().execute("DELETE FROM t WHERE v = 'a'", "INSERT INTO t VALUES (" + id + ", 'a')");
        }

        assertArrives("t", "2|b", "1002|a");
    }

    @Test
    default void uniqueColumnHoldsSeveralNulls() {
        loadUniqueTable();
        source().execute("UPDATE t SET v = NULL", "INSERT INTO t VALUES (3, NULL)");

        assertArrives("t", "1|<null>", "2|<null>", "3|<null>");
    }

    @Test
    default void compositeKeysAreNotConfusedWithEachOther() {
        load(
                "CREATE TABLE m (a text NOT NULL, v integer, b text NOT NULL, PRIMARY KEY (b, a))",
                "INSERT INTO m VALUES ('p', 1, 'qr'), ('pq', 2, 'r'), ('', 3, 'pqr')");
        source().execute(
                        "INSERT INTO m VALUES ('p,', 4, 'q'), ('p', 5, ',q')",
                        "UPDATE m SET v = v * 10",
                        "DELETE FROM m WHERE a = 'pq'",
                        "UPDATE m SET b = 'z' WHERE a = ''");

        assertArrives("m", "p|10|qr", "|30|z", "p,|40|q", "p|50|,q");
    }

    @Test
    default void keysThatADoubleWouldMergeStayApart() {
        load(
                "CREATE TABLE b (id bigint PRIMARY KEY, v text)",
                "INSERT INTO b VALUES (9007199254740992, 'a'), (9007199254740993, 'b')");
        source().execute(
                        "UPDATE b SET v = 'c' WHERE id = 9007199254740993",
                        "DELETE FROM b WHERE id = 9007199254740992",
                        "INSERT INTO b VALUES (9223372036854775807, 'd')");

        assertArrives("b", "9007199254740993|c", "9223372036854775807|d");
    }

    @Test
    default void keysThatDifferInCaseOrSpacesStayApart() {
        load(
                "CREATE TABLE w (id varchar(9) NOT NULL PRIMARY KEY, v integer)",
                "INSERT INTO w VALUES ('k', 1), ('k ', 2), ('m', 3)");
        source().execute(
                        "INSERT INTO w VALUES ('K', 4)",
                        "DELETE FROM w WHERE id = 'k '",
                        "UPDATE w SET id = 'M' WHERE id = 'm'");

        assertArrives("w", "k|1", "K|4", "M|3");
    }

    @Test
    default void keylessRowIsFoundDespiteItsNulls() {
        load("CREATE TABLE k (a integer, b integer)", "INSERT INTO k VALUES (1, NULL), (NULL, NULL)");
        source().execute(
                        "INSERT INTO k VALUES (2, NULL)",
                        "UPDATE k SET b = 5 WHERE a > 0",
                        "DELETE FROM k WHERE a IS NULL");

        assertArrives("k", "1|5", "2|5");
    }

    @Test
    default void keylessDuplicatesChangeOneAtATime() {
        load("CREATE TABLE k (a integer, b integer)", "INSERT INTO k VALUES (1, 1), (1, 1), (1, 1)");
        String one = " WHERE %1$s = (SELECT %1$s FROM k LIMIT 1)".formatted(source().rowIdentity());
        source().execute("DELETE FROM k" + one, "UPDATE k SET b = 2" + one);

        assertArrives("k", "1|1", "1|2");
    }

    @Test
    default void nullableUniqueColumnIsNoKey() {
        load(
                "CREATE TABLE k (a integer UNIQUE, b integer)",
                "INSERT INTO k VALUES (NULL, 1), (NULL, 4), (1, 2), (900, 3)");
        assertEqual(target(), "k");
        source().execute("UPDATE k SET b = 5 WHERE b = 4");

        assertArrives("k", "<null>|1", "<null>|5", "1|2", "900|3");
    }

    @Test
    default void updateThatChangesNothingIsHarmless() {
        load(
                PLAIN_TABLE,
                "CREATE TABLE pair (a integer NOT NULL, b integer NOT NULL, PRIMARY KEY (a, b))",
                "CREATE TABLE k (a integer)",
                "INSERT INTO t VALUES (1, 'a')",
                "INSERT INTO pair VALUES (1, 2)",
                "INSERT INTO k VALUES (1), (1)");
        String[] updates = {"UPDATE t SET v = v", "UPDATE pair SET b = b", "UPDATE k SET a = a"};
        source().execute(updates);
        assertConverges("t", "pair", "k");

        source().execute(updates);
        source().execute("DELETE FROM t", "DELETE FROM pair", "DELETE FROM k");
        assertConverges("t", "pair", "k");
    }

    @Test
    default void truncateRemovesOnlyWhatCameBeforeIt() {
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (3, 'c')", source().truncate("t"), "INSERT INTO t VALUES (2, 'after')");

        assertArrives("t", "2|after");
    }

    @Test
    default void rolledBackChangesNeverArrive() {
        loadPlainTable();
        source().execute("BEGIN", "DELETE FROM t", "ROLLBACK");
        source().transaction(
                        "INSERT INTO t VALUES (3, 'c')",
                        "SAVEPOINT s",
                        "INSERT INTO t VALUES (4, 'd')",
                        "ROLLBACK TO SAVEPOINT s",
                        "INSERT INTO t VALUES (5, 'e')");

        assertArrives("t", "1|a", "2|b", "3|c", "5|e");
    }

    @Test
    default void upsertArrivesAsWhatItDid() {
        loadPlainTable();
        source().execute(
                        "INSERT INTO t VALUES (2, 'x'), (3, 'y') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
                        "INSERT INTO t VALUES (1, 'ignored') ON CONFLICT DO NOTHING");

        assertArrives("t", "1|a", "2|x", "3|y");
    }
}
