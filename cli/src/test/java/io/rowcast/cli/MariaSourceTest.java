package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Databases;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.MariaFixture;
import io.rowcast.testkit.MariaServer;
import io.rowcast.testkit.Patience;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.Session;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** What only a MariaDB source does. The target is SQLite where only its rows matter. */
class MariaSourceTest extends Scenario {
    private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";

    MariaSourceTest() {
        super(Product.PROGRAM, Engine.MARIADB, Engine.SQLITE);
    }

    /** The target gets the tables without their references, so only derived changes can put it right. */
    private void create(String... tables) {
        source().execute(tables);
        for (String table : tables) {
            target().execute(table.replaceAll(" REFERENCES \\w+ \\(\\w+\\)[A-Z ]*", ""));
        }
    }

    @Test
    void rowThatSeveralCascadesReachChangesOnce() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id)" + CASCADE + ")",
                "CREATE TABLE k (one integer REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE,"
                        + " two integer REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE, c integer REFERENCES c (id)"
                        + CASCADE + ")");
        load(
                "INSERT INTO p VALUES (1), (2)",
                "INSERT INTO c VALUES (10, 1), (20, 2)",
                "INSERT INTO k VALUES (1, 1, 10), (1, 1, 20), (1, 1, 20), (1, 2, 20), (2, 1, NULL), (NULL, 1, 10)");
        source().execute("UPDATE p SET id = 3 WHERE id = 1");
        assertConverges("p", "c", "k");
        source().execute("DELETE FROM p WHERE id IN (SELECT p FROM c WHERE id = 10)");
        assertConverges("p", "c", "k");
        assertThat(target().count("k")).isEqualTo(4);
    }

    @Test
    void cascadeDownATreeIsDerivedThoughTheTreeIsNotCaptured() {
        create(
                "CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id) ON DELETE CASCADE)",
                "CREATE TABLE note (e integer REFERENCES e (id) ON DELETE CASCADE)");
        pipe("tables: [note]");
        load(
                "INSERT INTO e VALUES (1, 1), (2, 1), (3, 2), (4, 3), (5, NULL)",
                "INSERT INTO note VALUES (1), (4), (4), (5)");
        source().execute("DELETE FROM e WHERE id = 1");
        assertArrives("note", "5");
    }

    @Test
    void writesThatIgnoreSkipsAndCascadesThatNeverRanDoNotArrive() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id)" + CASCADE + ")",
                "CREATE TABLE pin (p integer REFERENCES p (id))",
                "CREATE TABLE k (a integer UNIQUE, b integer)");
        load(
                "INSERT INTO p VALUES (1), (2), (3), (4)",
                "INSERT INTO c VALUES (10, 1), (20, 2), (30, 3), (40, 4)",
                "INSERT INTO pin VALUES (1)",
                "INSERT INTO k VALUES (1, 0), (2, 0), (NULL, 5)");
        source().execute(
                        "DELETE IGNORE FROM p WHERE id = 1",
                        "UPDATE IGNORE p SET id = 3 WHERE id = 2",
                        "UPDATE IGNORE pin SET p = 9",
                        "UPDATE IGNORE k SET a = 2",
                        "REPLACE INTO p VALUES (4)",
                        "SET foreign_key_checks = 0",
                        "DELETE FROM p WHERE id = 3");
        assertArrives("c", "10|1", "20|2", "30|3");
        assertEqual(target(), "p", "pin", "k");
    }

    @Test
    void skippedUpdateThatLooksLikeOneOfATwinIsABreak() {
        target().execute("CREATE TABLE k (a integer, b integer)");
        load("CREATE TABLE k (a integer UNIQUE, b integer)", "INSERT INTO k VALUES (NULL, 5), (NULL, 5), (2, 0)");
        source().execute("UPDATE IGNORE k SET a = 1 WHERE a IS NULL LIMIT 1", "DELETE FROM k WHERE a = 2");
        assertArrives("k", "1|5", "<null>|5");

        source().execute("UPDATE IGNORE k SET a = 1 WHERE a IS NULL");
        assertStops("break in continuity", "UPDATE IGNORE");
        assertEqual(target(), "k");
    }

    @Test
    void anUpdateThatChangesNothingLeavesTheTimeOfARowWithNoKey() {
        target().execute("CREATE TABLE k (name varchar(9), n integer, changed timestamp(6))");
        load(
                "CREATE TABLE k (name varchar(9), n integer, changed datetime(6) ON UPDATE current_timestamp(6), KEY (name))",
                "INSERT INTO k VALUES ('a', 1, '2020-01-01'), ('b', 1, '2020-01-01'), ('c', 2, '2020-01-01'), ('d', 1, NULL)");
        source().execute(
                        "UPDATE k SET n = 1",
                        "UPDATE k SET changed = now(6) WHERE name IN ('a', 'd')",
                        "UPDATE k SET n = 1");

        drain();
        target().assertHolds("(SELECT name, n FROM k WHERE changed > '2021-01-01') touched", "a|1", "c|1", "d|1");
        target().assertHolds("(SELECT name FROM k WHERE changed < '2021-01-01') idle", "b");
    }

    @Test
    void updatesOfARowWithNoKeyAreToldApartWhileTheClockStandsStill() {
        target().execute("CREATE TABLE k (u integer, n integer, changed timestamp(6))");
        load(
                "CREATE TABLE k (u integer UNIQUE, n integer, changed datetime(6) ON UPDATE current_timestamp(6))",
                "INSERT INTO k SELECT if(g > 4, g, NULL), g, '2020-01-01' FROM " + source().series(8));
        source().execute(
                        """
                        CREATE FUNCTION touch() RETURNS integer BEGIN
                            UPDATE k SET n = n WHERE n = 1; UPDATE k SET changed = now(6) WHERE n = 2; RETURN 0;
                        END""",
                        "DO touch()",
                        "SET timestamp = 1700000000",
                        "UPDATE k SET changed = now(6) WHERE n = 3",
                        "UPDATE k SET n = n WHERE n = 4",
                        "INSERT INTO k (u) VALUES (5) ON DUPLICATE KEY UPDATE changed = now(6)",
                        "INSERT INTO k (u) VALUES (6) ON DUPLICATE KEY UPDATE n = n",
                        "INSERT INTO k (u) VALUES (7) ON DUPLICATE KEY UPDATE changed = now(6)",
                        "SET timestamp = DEFAULT");

        drain();
        target().assertHolds("(SELECT n FROM k WHERE changed > '2021-01-01') touched", "2", "3", "5", "7");
    }

    @Test
    void keyThatChangesOnlyInCaseCascades() {
        source().execute(
                        "CREATE TABLE p (id varchar(9) PRIMARY KEY) COLLATE latin1_swedish_ci",
                        "CREATE TABLE c (id integer PRIMARY KEY, p varchar(9) REFERENCES p (id)" + CASCADE
                                + ") COLLATE latin1_swedish_ci");
        target().execute("CREATE TABLE c (id integer PRIMARY KEY, p text)");
        load("INSERT INTO p VALUES ('k')", "INSERT INTO c VALUES (1, 'k')");
        source().execute("UPDATE p SET id = 'K'");
        assertArrives("c", "1|K");
        target().assertHolds("p", "K");
    }

    @Test
    void tableUnderDdlIsNotTakenForGone() {
        source().execute(PLAIN_TABLE);
        Session definer = source().open();
        Background<Integer> ddl = Background.repeating(step -> definer.execute("ALTER TABLE t COMMENT '" + step + "'"));
        Map<String, String> login = source().credentials();
        try (Database database = Databases.open(new DatabaseSettings(
                        "source", source().url(), login.get("user"), login.get("password"), null, folder));
                ChangeLog log = database.triggers().open()) {
            String checkpoint = log.install("epoch");
            List<ChangeLog.Followed> followed =
                    List.of(log.follow(database.describe(database.tableNames()).get(TableName.of("t"))));
            for (int i = 0; i < 50; i++) {
                try (ChangeLog.Drain drain = log.open("epoch", checkpoint, followed, List.of())) {
                    assertThat(drain.breaks()).isEmpty();
                }
            }
        } finally {
            ddl.stop();
        }
    }

    @Test
    void cascadeThatCannotBeDerivedAndATableWithoutTransactionsAreRefusedByName() {
        source().execute(
                        "CREATE TABLE p (code integer, KEY (code))",
                        "CREATE TABLE loose (a integer) ENGINE = MyISAM",
                        "CREATE TABLE c (code integer, CONSTRAINT to_many FOREIGN KEY (code) REFERENCES p (code) ON DELETE CASCADE)");
        assertThat(rowcast().command("check").assertExit(2).printed())
                .contains("constraint to_many", "loose uses MyISAM");
    }

    @Test
    void missingPrivilegeIsNamed() {
        source().execute(PLAIN_TABLE);
        MariaServer.shared()
                .administer("REVOKE TRIGGER ON %1$s.* FROM %1$s".formatted(((MariaFixture) source()).name()));
        assertThat(rowcast().command("check").assertExit(2).printed())
                .contains("lacks TRIGGER on table t", "GRANT TRIGGER");
    }

    @Test
    void grantsThatCheckAsksForSufficeAndLeaveTheApplicationsTablesAlone() {
        source().execute(PLAIN_TABLE);
        MariaServer server = MariaServer.shared();
        server.administer("REVOKE ALL ON %1$s.* FROM %1$s; GRANT SELECT, TRIGGER ON %1$s.* TO %1$s"
                .formatted(((MariaFixture) source()).name()));
        List<String> grants = Pattern.compile("run (GRANT .*')")
                .matcher(rowcast().command("check").assertExit(2).printed())
                .results()
                .map(found -> found.group(1))
                .toList();
        assertThat(grants).hasSize(2).allMatch(grant -> grant.contains(".rowcast_"));

        grants.forEach(server::administer);
        rowcast().runOnce().assertExit(0);
        rowcast().command("uninstall").assertExit(0);
    }

    private void administer(String sql) {
        MariaServer.shared().administer(sql.formatted(((MariaFixture) source()).name()));
    }

    private void grantOnly(String... tables) {
        administer("""
                REVOKE ALL ON %1$s.* FROM %1$s;
                GRANT ALL ON %1$s.rowcast_change TO %1$s; GRANT ALL ON %1$s.rowcast_capture TO %1$s""");
        for (String table : tables) {
            administer("GRANT SELECT, TRIGGER ON %1$s." + table + " TO %1$s");
        }
    }

    @Test
    void grantsOnSingleTablesHideNoCascade() {
        create(
                "CREATE TABLE g (id integer PRIMARY KEY)",
                "CREATE TABLE p (id integer PRIMARY KEY REFERENCES g (id)" + CASCADE + ")",
                "CREATE TABLE c (p integer REFERENCES p (id)" + CASCADE + ")");
        source().execute(
                        "INSERT INTO g VALUES (1), (2)",
                        "INSERT INTO p VALUES (1), (2)",
                        "INSERT INTO c VALUES (1), (2)");
        pipe("tables: [c]");
        grantOnly("p", "c");
        rowcast().runOnce().assertRefused("lacks SELECT, TRIGGER on table g");
        administer("GRANT SELECT, TRIGGER ON %1$s.g TO %1$s");
        assertArrives("c", "1", "2");
        administer("DELETE FROM %s.g WHERE id = 2");
        assertArrives("c", "1");
    }

    @Test
    void cascadeThatIsAddedLaterWaitsForItsParentsGrantsAndIsFollowed() {
        create("CREATE TABLE p (id integer PRIMARY KEY)", "CREATE TABLE c (p integer)");
        source().execute("INSERT INTO p VALUES (1), (2), (3)", "INSERT INTO c VALUES (1), (2)");
        pipe("tables: [c]");
        grantOnly("c");
        administer("GRANT INSERT, TRIGGER ON %1$s.p TO %1$s");
        rowcast().start();
        rowcast().awaitInStep();

        administer("ALTER TABLE %s.c ADD FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE");
        assertThat(rowcast().command("wait").printed()).contains("lacks SELECT on table p");
        // A trigger that may not read its table would fail this.
        administer("DELETE FROM %s.p WHERE id = 3");
        administer("GRANT SELECT ON %1$s.p TO %1$s");
        rowcast().awaitInStep();
        administer("DELETE FROM %s.p WHERE id = 2");
        rowcast().awaitInStep();
        target().assertHolds("c", "1");
    }

    @Test
    void droppedColumnOrChildLetsTheApplicationWriteOn() {
        source().execute(PLAIN_TABLE, "CREATE TABLE c (t integer REFERENCES t (id)" + CASCADE + ")");
        load("INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        source().execute(
                        "ALTER TABLE t DROP v",
                        "DROP TABLE c",
                        "INSERT INTO t VALUES (3)",
                        "UPDATE t SET id = 4 WHERE id = 1",
                        "DELETE FROM t WHERE id = 2");
        source().assertHolds("t", "3", "4");
        assertThat(rowcast().runOnce().status()).isNotZero();
        target().assertHolds("t", "1|a", "2|b");
    }

    @Test
    void changeWithALowerIdThatCommitsLaterArrives() {
        loadPlainTable();
        Session slow = source().open();
        slow.execute("BEGIN", "INSERT INTO t VALUES (3, 'slow')");
        source().execute("INSERT INTO t VALUES (4, 'quick')");
        assertArrives("t", "1|a", "2|b", "4|quick");
        slow.execute("COMMIT");
        assertConverges("t");
    }

    @Test
    void openTransactionThatRollsBackNeverArrivesAndPreparedOneWaitsForItsOutcome() {
        loadPlainTable();
        Session slow = source().open();
        slow.execute("BEGIN", "INSERT INTO t VALUES (3, 'slow')");
        Session kept = source().open();
        kept.execute("XA START 'kept'", "INSERT INTO t VALUES (4, 'kept')", "XA END 'kept'", "XA PREPARE 'kept'");
        Session undone = source().open();
        undone.execute("XA START 'undone'", "DELETE FROM t WHERE id = 1", "XA END 'undone'", "XA PREPARE 'undone'");
        source().execute("INSERT INTO t VALUES (5, 'quick')");
        assertArrives("t", "1|a", "2|b", "5|quick");
        slow.execute("ROLLBACK");
        kept.execute("XA COMMIT 'kept'");
        undone.execute("XA ROLLBACK 'undone'");
        assertArrives("t", "1|a", "2|b", "4|kept", "5|quick");
    }

    @Test
    void preparedTransactionWithNoSessionHoldsUpOnlyTheCaptureOfItsOwnTable() {
        source().execute(PLAIN_TABLE, "CREATE TABLE other (id integer PRIMARY KEY)");
        Session gone = source().open();
        String id = gone.rows("SELECT connection_id()").get(0);
        gone.execute("XA START 'gone'", "INSERT INTO t VALUES (1, 'a')", "XA END 'gone'", "XA PREPARE 'gone'");
        gone.close();
        Patience.eventually(() -> assertThat(source().query("SELECT id FROM information_schema.processlist"))
                .doesNotContain(id));
        try {
            pipe("tables: [other]");
            drain();
            pipe("tables: [other, t]");
            rowcast().runOnce().assertFails(3, "prepared XA transaction", "table t", "XA RECOVER");
        } finally {
            source().execute("XA COMMIT 'gone'");
        }
        assertArrives("t", "1|a");
    }

    @Test
    void purgeOfManyRowsWaitsForNoOpenTransactionBesideThem() {
        create(PLAIN_TABLE);
        load();
        try (Session before = source().open();
                Session after = source().open()) {
            before.execute("START TRANSACTION", "INSERT INTO t VALUES (-1, 'before')");
            source().execute("INSERT INTO t SELECT g, 'v' FROM " + source().series(100));
            after.execute("START TRANSACTION", "INSERT INTO t VALUES (-2, 'after')");

            drain();

            assertThat(source().count("rowcast_change WHERE id > 1")).isZero();
            before.execute("COMMIT");
            after.execute("COMMIT");
        }
        drain();
        assertThat(target().count("t")).isEqualTo(102);
    }

    @Test
    void cascadesAreDerivedForStatementsOnSeveralTablesAndInSessionsWithLimits() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id)" + CASCADE + ")",
                "CREATE TABLE g (c integer REFERENCES c (id) ON DELETE SET NULL ON UPDATE SET NULL)");
        load(
                "INSERT INTO p SELECT g FROM " + source().series(6),
                "INSERT INTO c SELECT g, 1 + g % 6 FROM " + source().series(18),
                "INSERT INTO g SELECT id FROM c");
        source().open()
                .execute(
                        "DELETE p, c FROM p JOIN c ON c.p = p.id WHERE p.id = 1",
                        "UPDATE p JOIN c ON c.p = p.id SET p.id = 12 WHERE p.id = 2",
                        "INSERT INTO p VALUES (3) ON DUPLICATE KEY UPDATE id = 13",
                        "LOCK TABLES p WRITE",
                        "DELETE FROM p WHERE id = 4",
                        "UNLOCK TABLES",
                        "SET sql_select_limit = 1, sql_safe_updates = 1",
                        "DELETE FROM p WHERE id = 5",
                        "UPDATE c SET id = 50 WHERE id = 5");
        assertConverges("p", "c", "g");
    }

    @Test
    void changeIsRecordedBeforeWhatTheApplicationsTriggerMakesOfIt() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id)" + CASCADE + ")");
        source().addTrigger("moving", "INSERT", "c", "UPDATE p SET id = id + 1");
        load("INSERT INTO p VALUES (1)");
        source().execute("INSERT INTO c VALUES (10, 1)");
        assertArrives("c", "10|2");
    }

    @Test
    void labelsArriveAsShownAfterTheyAreReorderedAndSoDoesTheErrorValue() {
        load("CREATE TABLE w (id integer PRIMARY KEY, e enum('s', 'm', '2'))", "INSERT INTO w VALUES (1, 'm')");
        source().execute(
                        "INSERT INTO w VALUES (2, '2')",
                        "ALTER TABLE w MODIFY e enum('2', 's', 'm')",
                        "INSERT INTO w VALUES (3, 'm')",
                        "INSERT IGNORE INTO w VALUES (4, 'none of them')");
        assertArrives("w", "1|m", "2|2", "3|m", "4|");
    }

    @Test
    void transactionLargerThanTheHeapArrives() {
        loadPlainTable();
        source().execute("INSERT INTO t SELECT g + 2, repeat('x', 200) FROM " + source().series(300_000));
        rowcast().spawn(List.of("-Xmx48m"), "run", "--once").finish().assertExit(0);
        assertThat(target().count("t")).isEqualTo(300_002);
    }

    @Test
    void instantsInTheHourThatRepeatsStayApart() {
        load(
                "CREATE TABLE w (id integer PRIMARY KEY, at timestamp NULL)",
                "INSERT INTO w VALUES (1, '2024-10-27 00:30:00'), (2, '2024-10-27 01:30:00')");
        source().openAwkwardly().execute("UPDATE w SET id = id + 2");
        assertArrives("w", "3|2024-10-27 00:30:00+00:00", "4|2024-10-27 01:30:00+00:00");
    }

    @Test
    void writeTooLargeToRecordGoesOnAndIsABreak() {
        load("CREATE TABLE w (id integer PRIMARY KEY, a longtext, b longtext)");
        source().execute("INSERT INTO w VALUES (1, repeat('a', 9000000), repeat('b', 9000000))");
        assertStops("break in continuity", "max_allowed_packet");
    }

    @Test
    void cutGivesWayToDdlAndSaysSo() {
        source().execute(
                        "CREATE TABLE w (id integer PRIMARY KEY, v longtext)",
                        "INSERT INTO w SELECT g, repeat('x', 30000) FROM " + source().series(1000));
        Map<String, String> login = source().credentials();
        try (Database database = Databases.open(new DatabaseSettings(
                        "source", source().url(), login.get("user"), login.get("password"), null, folder));
                ChangeLog log = database.triggers().open()) {
            Table table = database.describe(database.tableNames()).get(TableName.of("w"));
            try (RowReader cut = log.open("epoch", log.install("epoch"), List.of(), List.of(table))
                            .rows();
                    RowReader.Scan scan = cut.scan(table, table.columns())) {
                // It would wait for ever if the scan, which nobody reads, kept its lock.
                source().execute("ALTER TABLE w ALTER id SET DEFAULT 1");
                assertThatThrownBy(scan::next).hasMessageContaining("gave way");
            }
        }
    }
}
