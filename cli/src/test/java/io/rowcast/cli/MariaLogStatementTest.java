package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.MariaServer;
import io.rowcast.testkit.Session;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the binlog has as statements, or has though it never took effect. */
class MariaLogStatementTest extends MariaLogScenario {
    MariaLogStatementTest() {
        super(Engine.MARIADB_WITH_LOG);
    }

    @Test
    void truncateArrivesAndRolledBackRowsDoNot() {
        pipe("tables: [t]");
        source().execute("CREATE TABLE loose (a integer) ENGINE = MyISAM");
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (9, 'gone')", "/* first */ truncate table `" + name() + "` . \"t\"");
        source().transaction(
                        "INSERT INTO t VALUES (3, 'c')",
                        "SAVEPOINT \"Outer one\"",
                        "INSERT INTO t VALUES (4, 'undone')",
                        "SAVEPOINT nested",
                        "INSERT INTO loose VALUES (1)",
                        "INSERT INTO t VALUES (5, 'undone')",
                        "ROLLBACK TO nested",
                        "INSERT INTO t VALUES (6, 'undone')",
                        "ROLLBACK TO \"outer ONE\"",
                        "INSERT INTO t VALUES (7, 'g')");
        source().execute(
                        "BEGIN",
                        "INSERT INTO t VALUES (8, 'undone')",
                        "CREATE TEMPORARY TABLE brief (a integer)",
                        "ROLLBACK");
        assertArrives("t", "3|c", "7|g");
    }

    @Test
    void backlogIsReadWithTheTypesAndLabelsOfItsTime() {
        target().execute("CREATE TABLE w (id integer PRIMARY KEY, n integer, e text, s text, v text)");
        load(
                "CREATE TABLE w (id int PRIMARY KEY, n tinyint unsigned, e enum('s','m','2'), s set('a','b'), v varchar(3), UNIQUE (v) USING HASH)");
        source().execute(
                        "INSERT INTO w VALUES (1, 255, 'm', 'a,b', 'one'), (2, 200, '2', 'b', NULL)",
                        "ALTER TABLE w MODIFY e ENUM('2', 'it''s, (é)', 's', 'm') COMMENT 'first, after', CHANGE n n SMALLINT UNSIGNED",
                        "INSERT INTO w VALUES (3, 65535, 'it''s, (é)', 'a', NULL), (4, 1, 's', '', NULL)",
                        "SET STATEMENT lock_wait_timeout = 50 FOR ALTER TABLE w MODIFY n INTEGER, MODIFY s SET('z', 'a', 'b'), /*!50100 MODIFY v varchar(300), */ ALGORITHM = COPY",
                        "ALTER TABLE w ADD spare bool FIRST, ADD (x int, y text), ADD INDEX (n), COMMENT = 'drop id'",
                        "INSERT INTO w (id, n, e, s, v, x) VALUES (5, -1, 'm', 'z,b', 'longer', 7)",
                        "ALTER TABLE w DROP spare, DROP COLUMN y, DROP x, MODIFY e enum('m', 's', '2', 'it''s, (é)')",
                        "UPDATE w SET id = id + 10",
                        "SET sql_mode = ''",
                        "INSERT INTO w (id, e) VALUES (6, 'no label')");
        assertConverges("w");
        assertThat(target().query("SELECT e FROM w ORDER BY id")).containsExactly("", "m", "2", "it's, (é)", "s", "m");
    }

    @Test
    void statementsOnOtherTablesAndDatabasesDoNoHarm() {
        pipe("tables: [t]");
        loadPlainTable();
        MariaServer.sharedWithLog().administer("""
                CREATE DATABASE %1$s_other; USE %1$s_other; CREATE TABLE t (a int); SET binlog_format = STATEMENT;
                INSERT INTO t VALUES (1); TRUNCATE t; ALTER TABLE t ADD SYSTEM VERSIONING; DROP DATABASE %1$s_other;
                USE %1$s; CREATE TABLE u (v text); INSERT INTO u VALUES ('t'); CREATE SEQUENCE s;
                CREATE VIEW seen AS SELECT * FROM t; CREATE TABLE IF NOT EXISTS t (a int); RENAME TABLE u TO u2""".formatted(name()));
        source().execute(
                        "ALTER TABLE t PARTITION BY HASH (id) PARTITIONS 3",
                        "ALTER TABLE t REBUILD PARTITION p0, p1",
                        "ALTER TABLE t ALTER v SET DEFAULT 'x', ENGINE = InnoDB",
                        "INSERT INTO t (id) VALUES (3)");
        assertArrives("t", "1|a", "2|b", "3|x");
    }

    /** Each table has a pipe of its own, so one run shows them all. */
    @Test
    void whatChangesRowsUnseenBreaksItsTableAndNoOther() {
        Map<String, String> faults = new LinkedHashMap<>();
        faults.put("SET binlog_format = STATEMENT; UPDATE # SET v = 'x'", "binlog_format");
        faults.put("SET binlog_row_image = MINIMAL; UPDATE # SET v = 'x'", "binlog_row_image");
        faults.put("SET binlog_row_image = NOBLOB; UPDATE # SET id = 2", "binlog_row_image");
        faults.put("ALTER TABLE # DROP v; ALTER TABLE # ADD v text", "column v dropped");
        faults.put("ALTER TABLE # MODIFY v varchar(1); ALTER TABLE # MODIFY v text", "may have changed its values");
        faults.put("ALTER TABLE # MODIFY v text NOT NULL", "may have changed its values");
        faults.put("ALTER TABLE # MODIFY v text FIRST; ALTER TABLE # MODIFY v text AFTER id", "reordered");
        faults.put("ALTER IGNORE TABLE # ADD UNIQUE (v(1))", "IGNORE");
        faults.put("ALTER TABLE # CONVERT TO CHARSET ascii; ALTER TABLE # CONVERT TO CHARSET utf8mb4", "CONVERT");
        faults.put(
                "ALTER TABLE # PARTITION BY HASH (id) PARTITIONS 2; ALTER TABLE # TRUNCATE PARTITION p1", "TRUNCATE");
        faults.put(
                "CREATE TABLE x# LIKE #; ALTER TABLE x# PARTITION BY HASH (id); ALTER TABLE x# EXCHANGE PARTITION p0 WITH TABLE #",
                "exchanged");
        faults.put("CREATE TABLE x# LIKE #; RENAME TABLE # TO y#, x# TO #", "renamed");
        faults.put("CREATE OR REPLACE TABLE # (id int PRIMARY KEY, v text)", "was");
        faults.put("SET binlog_format = MIXED; CREATE TEMPORARY TABLE # (a int); TRUNCATE #", "temporary");
        faults.put(
                "SET sql_log_bin = 0; ALTER TABLE # ADD n int FIRST; SET sql_log_bin = 1; UPDATE # SET v = 'x'",
                "other columns");
        List<String> tables =
                IntStream.rangeClosed(0, faults.size()).mapToObj(i -> "t" + i).toList();
        rowcast()
                .pipes(tables.stream()
                        .map("%1$s: from: source, to: [target], tables: [%1$s]"::formatted)
                        .toArray(String[]::new));
        tables.forEach(table -> source().execute(
                        "CREATE TABLE " + table + " (id int PRIMARY KEY, v text)",
                        "INSERT INTO " + table + " VALUES (1, 'abc')"));
        drain();

        Iterator<String> next = tables.iterator();
        faults.keySet()
                .forEach(sql ->
                        MariaServer.sharedWithLog().administer("USE " + name() + "; " + sql.replace("#", next.next())));
        String sound = next.next();
        source().execute("DELETE FROM " + sound);
        List<String> printed =
                rowcast().runOnce().assertExit(3).printed().lines().toList();

        Iterator<String> reasons = faults.values().iterator();
        for (String table : tables.subList(0, faults.size())) {
            String reason = reasons.next();
            assertThat(printed)
                    .as(table)
                    .anyMatch(line -> line.contains("table " + table + " ") && line.contains(reason));
            target().assertHolds(table, "1|abc");
        }
        target().assertHolds(sound);
    }

    @Test
    void tableThatIsRebuiltAgainAndAgainUnderARunningNodeIsNeverTakenForDropped() {
        loadPlainTable();
        rowcast().start();
        rowcast().awaitInStep();
        for (int id = 3; id < 100; id++) {
            source().execute("INSERT INTO t VALUES (" + id + ", 'x')", "ALTER TABLE t FORCE, ALGORITHM = COPY");
        }
        rowcast().awaitInStep();
        assertEqual(target(), "t");
    }

    @Test
    void statementThatMayFireATriggerIsABreak() {
        pipe("tables: [t]");
        loadPlainTable();
        source().execute("CREATE TABLE inbox (id integer)");
        source().addTrigger("pass", "INSERT", "inbox", "INSERT INTO t VALUES (NEW.id, 'x')");
        MariaServer.sharedWithLog()
                .administer("SET binlog_format = STATEMENT; INSERT INTO " + name() + ".inbox VALUES (3)");
        assertStops("break in continuity", "through a trigger");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT INTO hidden VALUES (3, 'c')", "INSERT INTO inbox VALUES (hiddenly())"})
    void statementThroughWhatTheUserCannotSeeIsABreak(String statement) {
        pipe("tables: [t]");
        loadPlainTable();
        MariaServer.sharedWithLog().administer("""
                USE %1$s; CREATE TABLE inbox (id integer); CREATE VIEW hidden AS SELECT * FROM t;
                DELIMITER //
                CREATE FUNCTION hiddenly() RETURNS integer BEGIN INSERT INTO t VALUES (3, 'c'); RETURN 1; END //
                DELIMITER ;
                REVOKE ALL ON %1$s.* FROM %1$s; GRANT SELECT ON t TO %1$s; GRANT ALL ON rowcast_log TO %1$s;
                GRANT SELECT, TRIGGER ON inbox TO %1$s;
                SET binlog_format = STATEMENT; %2$s""".formatted(name(), statement));
        assertStops("break in continuity", "through a trigger");
    }

    @Test
    void savepointFromBeforeTheFirstWriteAndAnEventOfSeveralPacketsAreRead() {
        pipe("tables: [t]");
        source().execute("CREATE TABLE loose (a integer) ENGINE = MyISAM");
        load("CREATE TABLE t (id integer PRIMARY KEY, v longtext)");

        source().transaction(
                        "SAVEPOINT early",
                        "INSERT INTO t VALUES (1, 'undone')",
                        "INSERT INTO loose VALUES (1)",
                        "ROLLBACK TO early",
                        "INSERT INTO t VALUES (2, repeat('x', 10000000))",
                        "UPDATE t SET id = 3");

        drain();
        assertThat(target().query("SELECT id, length(v) FROM t")).containsExactly("3|10000000");
    }

    @Test
    void transactionThatBeganFirstAndCommitsAfterALoadArrivesOnce() {
        load("CREATE TABLE k (a integer)");
        Session slow = source().open();
        slow.execute("BEGIN", "INSERT INTO k VALUES (1)");
        source().execute("INSERT INTO k VALUES (2)");
        Fixture second = addTarget("second");
        rowcast().pipes("main: from: source, to: [target, second], tables: [k]");
        assertArrives("k", "2");
        slow.execute("COMMIT");
        assertArrives("k", "1", "2");
        assertEqual(second, "k");
    }
}
