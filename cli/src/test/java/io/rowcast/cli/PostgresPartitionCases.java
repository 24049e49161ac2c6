package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partitioned table flows as one table, wherever its DML is aimed. */
abstract class PostgresPartitionCases extends PostgresScenario {
    private static final String[] PARTITIONED = {
        "CREATE TABLE m (id integer PRIMARY KEY, a text, b text) PARTITION BY RANGE (id)",
        "CREATE TABLE m_low PARTITION OF m FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE m_high (b text, gone integer, a text, id integer NOT NULL)",
        "ALTER TABLE m_high DROP gone",
        "ALTER TABLE m ATTACH PARTITION m_high FOR VALUES FROM (10) TO (20)"
    };

    void loadPartitions() {
        source().execute(PARTITIONED);
        load("INSERT INTO m VALUES (1, 'a1', 'b1'), (2, 'a2', 'b2'), (11, 'a11', 'b11'), (12, 'a12', 'b12')");
    }

    @Test
    void changesAimedAtLeavesLandInTheRightColumnsOfEveryTarget() {
        Fixture sqlite = add("second", Engine.SQLITE);
        rowcast().pipes("main: from: source, to: [target, second], tables: ['*']");
        loadPartitions();
        source().execute(
                        "INSERT INTO m_high (id, a, b) VALUES (13, 'a13', 'b13')",
                        "UPDATE m_high SET a = 'x' WHERE id = 11",
                        "DELETE FROM m_low WHERE id = 1",
                        "INSERT INTO m VALUES (14, 'a14', 'b14')");

        assertArrives("m", "2|a2|b2", "11|x|b11", "12|a12|b12", "13|a13|b13", "14|a14|b14");
        assertEqual(sqlite, "m");
        assertThat(sqlite.objects()).doesNotContain("m_low", "m_high");
    }

    @ParameterizedTest(name = "target partitioned beforehand: {0}")
    @ValueSource(booleans = {false, true})
    void rowsMoveBetweenPartitions(boolean partitionedTarget) {
        if (partitionedTarget) {
            target().execute(PARTITIONED);
        }
        loadPartitions();
        source().execute("UPDATE m SET id = 20 - id, a = a || '!'");

        assertConverges("m");
    }

    @Test
    void childrenOfADeletedRowDoNotFollowAnotherThatTheStatementInserts() {
        source().execute(PARTITIONED);
        load(
                "CREATE TABLE c (m integer REFERENCES m ON DELETE CASCADE ON UPDATE CASCADE, n integer, PRIMARY KEY (m, n))",
                "CREATE TABLE g (m integer, n integer, PRIMARY KEY (m, n),"
                        + " FOREIGN KEY (m, n) REFERENCES c ON DELETE CASCADE ON UPDATE CASCADE)",
                "INSERT INTO m VALUES (1, 'a', 'b'), (2, 'a', 'b')",
                "INSERT INTO c VALUES (1, 1), (2, 2)",
                "INSERT INTO g TABLE c");
        source().execute(
                        "WITH gone AS (DELETE FROM m WHERE id = 1 RETURNING id) INSERT INTO m SELECT 11, 'x', 'y' FROM gone",
                        "UPDATE m SET id = 12 WHERE id = 2");
        assertArrives("c", "12|2");
        target().assertHolds("g", "12|2");
    }

    @Test
    void childThatTheStatementInsertsIsNotTakenForADeletedRows() {
        pipe("tables: [m, {name: c, into: [{on_insert: upsert}]}]");
        source().execute(PARTITIONED);
        load(
                "CREATE TABLE c (m integer REFERENCES m ON DELETE CASCADE ON UPDATE CASCADE, n integer, v text, PRIMARY KEY (m, n))",
                "INSERT INTO m VALUES (1, 'a', 'b')",
                "INSERT INTO c VALUES (1, 1, 'old'), (1, 2, 'old')");
        source().execute("""
                WITH gone AS (DELETE FROM m WHERE id = 1 RETURNING id),
                     come AS (INSERT INTO m SELECT 11, 'x', 'y' FROM gone RETURNING id)
                INSERT INTO c SELECT id, 1, 'new' FROM come""");
        assertArrives("c", "11|1|new");
    }

    @Test
    void keylessRowsAreNotConfusedAcrossTheTargetsPartitions() {
        onBoth(
                "CREATE TABLE k (a integer) PARTITION BY LIST (a)",
                "CREATE TABLE k1 PARTITION OF k FOR VALUES IN (1)",
                "CREATE TABLE k2 PARTITION OF k DEFAULT");
        load("INSERT INTO k VALUES (1), (2)");
        source().execute("DELETE FROM k WHERE a = 1");

        assertArrives("k", "2");
    }

    @Test
    void newEmptyPartitionKeepsFlowing() {
        loadPartitions();
        source().execute(
                        "CREATE TABLE m_new PARTITION OF m FOR VALUES FROM (20) TO (30)",
                        "INSERT INTO m_new VALUES (21, 'a', 'b')",
                        "INSERT INTO m VALUES (22, 'a', 'b')");
        assertConverges("m");

        source().execute("UPDATE m SET a = 'x'");
        assertConverges("m");
    }

    @Test
    void truncateEmptiesEveryPartition() {
        loadPartitions();
        source().execute("TRUNCATE m", "INSERT INTO m VALUES (3, 'a', 'b'), (13, 'a', 'b')");

        assertConverges("m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE m DETACH PARTITION m_low", "DROP TABLE m_low"})
    void rowsThatGoWithAPartitionAreABreak(String change) {
        pipe("tables: [m]");
        loadPartitions();
        source().execute(change, "INSERT INTO m VALUES (13, 'a', 'b')");

        assertBreaks();
    }

    void attachFilledPartition() {
        pipe("tables: [m]");
        loadPartitions();
        source().execute(
                        "CREATE TABLE filled (LIKE m)",
                        "INSERT INTO filled VALUES (25)",
                        "ALTER TABLE m ATTACH PARTITION filled DEFAULT",
                        "INSERT INTO m VALUES (13, 'a', 'b')");
    }
}
