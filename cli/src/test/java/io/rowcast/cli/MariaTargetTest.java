package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What only a MariaDB target does. */
class MariaTargetTest extends Scenario {
    MariaTargetTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.MARIADB);
    }

    @Test
    void valueThatTheServerWouldChangeOrRefuseStopsAndNamesItsColumn() {
        List<List<String>> cases = List.of(
                List.of("integer", "-1", "int unsigned"),
                List.of("integer", "300", "tinyint(1)"),
                List.of("integer", "24", "year"),
                List.of("float8", "1.005", "double(7,2)"),
                List.of("text", "'RED'", "enum('red')"),
                List.of("text", "'b,a'", "set('a','b')"),
                List.of("text", "'1'", "bit(8)"),
                List.of("text", "'private 😀'", "text CHARSET utf8mb3"),
                List.of("text", "'a' || repeat(' ', 300)", "tinytext"),
                List.of("text", "'private {'", "json"),
                List.of("bytea", "'a'", "binary(4)"),
                List.of("timestamptz", "'1960-01-01 00:00:00+00'", "timestamp NULL"));
        for (int i = 0; i < cases.size(); i++) {
            List<String> each = cases.get(i);
            source().execute(
                            "CREATE TABLE t%s (id integer PRIMARY KEY, awkward %s)".formatted(i, each.get(0)),
                            "INSERT INTO t%s VALUES (7, %s)".formatted(i, each.get(1)));
            target().execute("CREATE TABLE t%s (id integer PRIMARY KEY, awkward %s)".formatted(i, each.get(2)));
        }
        rowcast()
                .pipes(IntStream.range(0, cases.size())
                        .mapToObj(i -> "p%1$s: from: source, to: [target], tables: [t%1$s]".formatted(i))
                        .toArray(String[]::new));
        String errors = rowcast().runOnce().assertFails(3).err();
        assertThat(errors).doesNotContain("private");
        for (int i = 0; i < cases.size(); i++) {
            assertThat(errors).containsPattern("table t" + i + ", key \\(id=7\\).*awkward");
        }
    }

    @Test
    void keysThatTheTargetsCollationTakesForEqualStopAndOverwriteNothing() {
        target().execute(
                        "CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer) COLLATE latin1_swedish_ci",
                        "INSERT INTO w VALUES ('k', 1), ('m', 0)");
        source().execute(
                        "CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer)",
                        "INSERT INTO w VALUES ('K', 2), ('m', 3)");
        assertStops("table w, key (id=K)");
        target().assertHolds("w WHERE id = 'k'", "k|1");
    }

    @Test
    void creationThatWasCutShortIsCompleted() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))",
                        "INSERT INTO t VALUES (1, 'a')",
                        "INSERT INTO c VALUES (10, 1)");
        target().execute(
                        "SET foreign_key_checks = 0",
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))");
        assertConverges("t", "c");
    }

    @Test
    void keyChangeThatWouldStrandTheTargetsOwnRowStops() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id) ON UPDATE CASCADE)");
        load("INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (10, 1)");
        target().execute("INSERT INTO c VALUES (99, 1)");
        source().execute("UPDATE t SET id = 2");
        assertStops("table t");
        target().execute("DELETE FROM c WHERE id = 99");
        assertConverges("t", "c");
    }

    @Test
    void mysqlUrlIsServedByTheSameDriver() {
        rowcast().link("target", target().settings().replace("jdbc:mariadb:", "jdbc:mysql:"), target().environment());
        pipe("tables: [t]");
        assertThat(rowcast().configuration()).content().contains("jdbc:mysql:");
        loadPlainTable();
        assertEqual(target(), "t");
    }
}
