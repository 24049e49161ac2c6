package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.MariaFixture;
import io.rowcast.testkit.MariaServer;
import io.rowcast.testkit.Scenario;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    void rowNeverOverwritesAnotherThroughASecondUniqueKey() {
        pipe("tables: [{name: t, into: [{on_insert: upsert}]}]");
        loadPlainTable();
        target().execute("CREATE UNIQUE INDEX one_v ON t (v)", "INSERT INTO t VALUES (99, 'taken')");
        source().execute("INSERT INTO t VALUES (3, 'taken')");
        assertStops("key (id=3)", "one_v");
        target().assertHolds("t", "1|a", "2|b", "99|taken");
    }

    @Test
    void keyThatTheCharacterSetLacksIsParked() {
        pipe("on_error: park, tables: [{name: w, into: [{on_insert: upsert}]}]");
        target().execute(
                        "CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer) CHARSET utf8mb3",
                        "INSERT INTO w VALUES ('?', 1)");
        load("CREATE TABLE w (id varchar(9) PRIMARY KEY, v integer)");
        source().execute("INSERT INTO w VALUES ('😀', 2)");
        assertParks("parked");
        target().assertHolds("w", "?|1");
    }

    @Test
    void timeThatTheTargetWouldRenewKeepsTheSourcesValue() {
        target().execute("""
                CREATE TABLE e (id integer, day datetime ON UPDATE now(), boss integer REFERENCES e (id), n integer,
                    seen datetime ON UPDATE now(), PRIMARY KEY (id, day))""");
        load(
                "CREATE TABLE e (id integer, day timestamp(0), boss integer, n integer, seen timestamp(0), PRIMARY KEY (id, day))",
                "INSERT INTO e SELECT g, '2020-01-01', 4 - g, 0, '2021-01-01' FROM " + source().series(3));
        source().execute("UPDATE e SET n = 1");
        drain();
        assertThat(target().query("SELECT DISTINCT year(day), year(seen), n FROM e"))
                .containsExactly("2020|2021|1");
    }

    @ParameterizedTest(name = "the link's user sees it: {0}")
    @ValueSource(booleans = {false, true})
    void rowThatAnotherDatabaseRefersToIsNotDeleted(boolean visible) {
        String own = ((MariaFixture) target()).name();
        MariaFixture other = (MariaFixture) addTarget("other");
        pipe("tables: [t]");
        loadPlainTable();
        MariaServer.shared()
                .administer("CREATE TABLE %s.far (t integer REFERENCES %s.t (id))".formatted(other.name(), own));
        other.execute("INSERT INTO far VALUES (1)");
        if (visible) {
            MariaServer.shared().administer("GRANT ALL ON %s.* TO %s".formatted(other.name(), own));
        }
        source().execute("DELETE FROM t WHERE id = 1");
        assertStops("table t, key (id=1)");
        target().assertHolds("t", "1|a", "2|b");
        other.execute("DROP TABLE far");
        assertConverges("t");
    }

    private void administer(String sql) {
        MariaServer.shared().administer(sql.formatted(((MariaFixture) target()).name()));
    }

    private void grantOnlyOnReplicatedTables() {
        administer("REVOKE ALL ON %1$s.* FROM %1$s");
        for (String table : List.of("t", "c", "rowcast_position")) {
            administer("GRANT SELECT, INSERT, UPDATE, DELETE ON %1$s." + table + " TO %1$s");
        }
    }

    @Test
    void grantsOnSingleTablesHideNoCascade() {
        source().execute(PLAIN_TABLE, "CREATE TABLE c (id integer PRIMARY KEY, t integer)");
        load("INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (10, 1)");
        target().execute("ALTER TABLE c ADD CONSTRAINT falls FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE");
        grantOnlyOnReplicatedTables();
        source().execute("DELETE FROM t");
        assertStops("falls");
        target().assertHolds("c", "10|1");
    }

    @Test
    void keyThatMovesWithItsReferencesOrphansNoRowOfATableThatTheUserCannotSee() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id) ON UPDATE CASCADE)");
        load("INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (10, 1)");
        target().execute(
                        "CREATE TABLE own (t integer, CONSTRAINT zz FOREIGN KEY (t) REFERENCES t (id))",
                        "INSERT INTO own VALUES (1)");
        grantOnlyOnReplicatedTables();
        source().execute("UPDATE t SET id = 2");
        assertStops("table t", "SELECT on the whole database");
        target().assertHolds("t", "1|a");
        administer("DELETE FROM %1$s.own; GRANT SELECT ON %1$s.* TO %1$s");
        assertConverges("t", "c");
    }

    @Test
    void keysThatMoveWithTheirReferencesNeverLeaveTheTargetsOwnChildToAnotherRow() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id) ON UPDATE CASCADE)");
        load("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "INSERT INTO c VALUES (10, 1), (20, 2)");
        target().execute(
                        "CREATE TABLE own (t integer REFERENCES t (id) ON UPDATE CASCADE)",
                        "INSERT INTO own VALUES (1)");
        source().execute("UPDATE t SET id = id - 1");
        assertStops("table t");
        assertThat(target().query("SELECT v FROM own JOIN t ON t.id = own.t")).containsExactly("a");
    }

    @Test
    void referenceThatReliesOnTheSourcesCollationHolds() {
        Fixture shop = add("shop", Engine.MARIADB);
        rowcast().pipes("main: from: shop, to: [target], tables: ['*']");
        shop.execute(
                "CREATE TABLE p (id varchar(1000) PRIMARY KEY) COLLATE latin1_swedish_ci",
                "CREATE TABLE c (id integer PRIMARY KEY, p varchar(1000) REFERENCES p (id)) COLLATE latin1_swedish_ci",
                "INSERT INTO p VALUES ('k')",
                "INSERT INTO c VALUES (1, 'K')");
        assertArrives("c", "1|K");
        shop.execute("DELETE FROM c", "UPDATE p SET id = 'K'");
        assertArrives("p", "K");
    }

    @Test
    void errorValueOfAnEnumStopsWhereItIsNoMember() {
        Fixture shop = add("shop", Engine.MARIADB);
        rowcast().pipes("main: from: shop, to: [target], tables: [w]");
        shop.execute(
                "CREATE TABLE w (id integer PRIMARY KEY, size enum('s','m'))", "INSERT IGNORE INTO w VALUES (7, 'xl')");
        assertStops("table w, key (id=7)", "column size");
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
