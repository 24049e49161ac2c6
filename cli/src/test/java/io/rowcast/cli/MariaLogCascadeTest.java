package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.MariaServer;
import io.rowcast.testkit.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Cascades, which are not in the binlog. */
class MariaLogCascadeTest extends MariaLogScenario {
    private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";
    private static final String[] FAMILY = {"p", "c", "g", "k", "e"};

    MariaLogCascadeTest() {
        super(Engine.MARIADB_WITH_LOG);
    }

    private void createFamily() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id) ON DELETE CASCADE,"
                        + " friend integer REFERENCES e (id) ON DELETE SET NULL)",
                "CREATE TABLE c (p integer REFERENCES p (id)" + CASCADE + ", n integer,"
                        + " e integer REFERENCES e (id) ON DELETE CASCADE, PRIMARY KEY (p, n))",
                "CREATE TABLE g (id integer PRIMARY KEY, p integer, n integer, FOREIGN KEY (p, n) REFERENCES c (p, n)"
                        + CASCADE + ")",
                "CREATE TABLE k (one integer REFERENCES p (id) ON DELETE SET NULL ON UPDATE CASCADE,"
                        + " two integer REFERENCES p (id) ON DELETE CASCADE ON UPDATE SET NULL,"
                        + " g integer REFERENCES g (id) ON DELETE SET NULL)");
    }

    private static void write(Session session, Random random) {
        int a = random.nextInt(12);
        int b = random.nextInt(12);
        int id = random.nextInt(1000);
        session.execute(
                switch (random.nextInt(20)) {
                    case 0 -> "DELETE FROM p WHERE id = " + a;
                    case 1 -> "DELETE FROM e WHERE id = " + a;
                    case 2 -> "UPDATE p SET id = id + 1 WHERE id > " + a + " ORDER BY id DESC";
                    case 3 -> "UPDATE c SET n = n + 1 WHERE p = " + a + " ORDER BY n DESC";
                    case 4 -> "REPLACE INTO p VALUES (" + a + ")";
                    case 5, 6 -> "INSERT IGNORE INTO p VALUES (" + a + ")";
                    case 7, 8, 9 ->
                        "INSERT IGNORE INTO e VALUES (%d, NULL, %d), (%1$d, %d, NULL), (%2$d, %1$d, %1$d), (%3$d, NULL, NULL)"
                                .formatted(a, b, id % 12);
                    case 10, 11, 12, 13 ->
                        "INSERT IGNORE INTO c SELECT id, %d, if(id %% 2, %d, NULL) FROM p".formatted(a, b);
                    case 14, 15, 16 -> "INSERT IGNORE INTO g SELECT %d + p, p, n FROM c WHERE n = %d".formatted(id, a);
                    default ->
                        "INSERT IGNORE INTO k SELECT p, %d, id FROM g, seq_1_to_2 WHERE n = %d LIMIT 2".formatted(b, a);
                });
    }

    @Test
    void randomCascadesArriveThroughKillsAndSwitchesOfCapture() {
        createFamily();
        source().execute("CREATE TABLE tally (n integer)");
        drain();
        Session session = source().open();
        Random random = new Random(1);
        Background<Integer> writer = Background.repeating(step -> {
            write(session, random);
            session.execute("INSERT INTO tally VALUES (" + step + ")", "DO sleep(0.02)");
        });
        try {
            for (String capture : List.of("log", "trigger", "log", "log")) {
                rowcast().captureBy(capture);
                pipe("tables: ['*']");
                long before = source().count("tally");
                Jvm node = rowcast().spawn("run");
                eventually(() -> assertThat(target().count("tally")).isGreaterThan(before + 100));
                node.kill();
            }
        } finally {
            writer.stop();
        }
        assertConverges("tally");
        assertEqual(target(), FAMILY);
    }

    @Test
    void cascadesDownATreeAndThroughTablesOutsideThePipeArrive() {
        createFamily();
        pipe("tables: [k, e]");
        Session session = source().open();
        Random random = new Random(2);
        for (int round = 0; round < 4; round++) {
            for (int step = 0; step < 400; step++) {
                write(session, random);
            }
            assertConverges("k", "e");
            assertThat(target().count("k")).isPositive();
            source().execute(
                            "DELETE FROM e ORDER BY friend DESC LIMIT 2",
                            "DELETE one FROM e one JOIN e two ON two.friend = one.id WHERE one.id > 8",
                            "DELETE p, c FROM p JOIN c ON c.p = p.id WHERE p.id > 9");
            source().execute(
                            "ALTER TABLE p ADD spare integer INVISIBLE FIRST",
                            "DELETE FROM p LIMIT 1",
                            "ALTER TABLE p DROP spare");
        }
        source().execute("DELETE FROM e");
        assertConverges("k", "e");
    }

    @Test
    void drainThatIsNotSealedLeavesTheCopiesAsTheyWere() throws IOException {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p (id)" + CASCADE + ")");
        load("INSERT INTO p VALUES (1), (2)", "INSERT INTO c VALUES (1), (1), (2)");
        source().execute("DELETE FROM p WHERE id = 1", "INSERT INTO c VALUES (2)", "UPDATE p SET id = 3");
        source().execute("CREATE TRIGGER refuse BEFORE UPDATE ON rowcast_log FOR EACH ROW SIGNAL SQLSTATE '45000'");
        assertThat(rowcast().runOnce().status()).isNotZero();
        source().execute("DROP TRIGGER refuse");
        assertArrives("c", "3", "3");
        source().execute("UPDATE p SET id = 4");
        assertArrives("c", "4", "4");

        rowcast().command("uninstall").assertExit(0);
        try (Stream<Path> files = Files.list(rowcast().state())) {
            assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("copies"));
        }
    }

    @Test
    void childrenAreFoundByTheirCollationAndNotWithTheChecksOff() {
        source().execute(
                        "CREATE TABLE p (id varchar(9) PRIMARY KEY) COLLATE utf8mb4_unicode_ci",
                        "CREATE TABLE c (id integer PRIMARY KEY, p varchar(9) REFERENCES p (id)" + CASCADE
                                + ") COLLATE utf8mb4_unicode_ci");
        target().execute("CREATE TABLE c (id integer PRIMARY KEY, p text)");
        load(
                "INSERT INTO p VALUES ('k'), ('ss'), ('e'), ('x')",
                "INSERT INTO c VALUES (1, 'k'), (2, 'ß'), (3, 'É '), (4, 'x')");
        source().execute(
                        "INSERT INTO c VALUES (5, 'K '), (6, 'SS')",
                        "UPDATE p SET id = 'K' WHERE id = 'k'",
                        "UPDATE p SET id = 'f' WHERE id = 'e'",
                        "DELETE FROM p WHERE id = 'ss'",
                        "SET foreign_key_checks = 0",
                        "DELETE FROM p WHERE id = 'x'");
        assertArrives("c", "1|K", "3|f", "4|x", "5|K");
    }

    @Test
    void childThatGainsAColumnCascadesWithIt() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p (id)" + CASCADE + ")");
        load("INSERT INTO p VALUES (1), (2), (3)", "INSERT INTO c VALUES (1), (2), (3)");
        source().execute(
                        "ALTER TABLE c ADD n integer DEFAULT 4",
                        "UPDATE c SET n = 5 WHERE p = 2",
                        "DELETE FROM p WHERE id = 1",
                        "UPDATE p SET id = 7 WHERE id = 2");
        assertArrives("c", "7|5", "3|4");
        source().execute("UPDATE p SET id = id + 10");
        assertArrives("c", "17|5", "13|4");
    }

    @Test
    void selectOnSingleTablesHidesNoCascade() {
        create(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p (id)" + CASCADE + ")");
        source().execute("INSERT INTO p VALUES (1)", "INSERT INTO c VALUES (1)");
        MariaServer server = MariaServer.sharedWithLog();
        server.administer("""
        REVOKE ALL ON %1$s.* FROM %1$s; GRANT SELECT ON %1$s.c TO %1$s;
        GRANT CREATE, DROP, SELECT, INSERT, UPDATE ON %1$s.rowcast_log TO %1$s""".formatted(name()));
        rowcast().runOnce().assertRefused("lacks SELECT on table p");
        server.administer("GRANT SELECT ON %1$s.p TO %1$s".formatted(name()));
        assertArrives("c", "1");
        server.administer("UPDATE " + name() + ".p SET id = 2");
        assertArrives("c", "2");
        assertThat(rowcast().command("uninstall").assertExit(0).printed())
                .contains("Removed from source: table rowcast_log.");
    }

    @Test
    void cascadeThatCameAndWentIsABreak() {
        create("CREATE TABLE p (id integer PRIMARY KEY)", "CREATE TABLE c (p integer)");
        load("INSERT INTO p VALUES (1)", "INSERT INTO c VALUES (1)");
        source().execute(
                        "ALTER TABLE c ADD CONSTRAINT brief FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE",
                        "DELETE FROM p",
                        "ALTER TABLE c DROP FOREIGN KEY brief");
        assertStops("break in continuity", "table c gained a foreign key");
    }

    @Test
    void loadedChildOfAnyTypeIsFoundAgainByItsImageInTheBinlog() {
        pipe("tables: [c]");
        load(
                "CREATE TABLE p (id char(4) PRIMARY KEY) COLLATE latin1_swedish_ci",
                """
                CREATE TABLE c (
                    id integer PRIMARY KEY, p char(6) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE,
                    z int(5) zerofill DEFAULT 7, d decimal(6, 2) zerofill DEFAULT 1.5, f float(7, 3) DEFAULT 1.1, y year DEFAULT 0,
                    b binary(3) DEFAULT 'a', t timestamp(3) NULL DEFAULT now(3) ON UPDATE now(3), j json DEFAULT '{"a":  1}',
                    u text DEFAULT 'é', n integer, twice integer AS (n * 2) VIRTUAL, long_one text AS (concat(u, n)) VIRTUAL
                ) COLLATE latin1_swedish_ci""",
                "INSERT INTO p VALUES ('a'), ('b'), ('é')",
                "INSERT INTO c (id, p, n) VALUES (1, 'A', 1), (2, 'a', 2), (3, 'b', 3), (4, 'É', 4), (5, 'b', 5)");

        source().execute(
                        "UPDATE c SET n = 9 WHERE id = 1",
                        "DELETE FROM c WHERE id = 2",
                        "REPLACE INTO c (id, p, n) VALUES (3, 'a', 6)",
                        "INSERT INTO c (id, p, n) VALUES (5, 'b', 0) ON DUPLICATE KEY UPDATE n = 8",
                        "UPDATE p SET id = 'x' WHERE id = 'a'",
                        "UPDATE p, c SET c.n = 7 WHERE c.p = p.id AND p.id = 'x'",
                        "DELETE p FROM p JOIN c ON c.p = p.id WHERE c.id = 4",
                        "DELETE FROM c WHERE id = 3");

        drain();
        assertThat(target().query("SELECT id, trim(p), n FROM c ORDER BY id")).containsExactly("1|x|7", "5|b|8");
        compare().assertFound(0);
    }

    @Test
    void cascadesThatTheRowsTextDoesNotDecideAreRefused() {
        source().execute(
                        "CREATE TABLE p (id integer PRIMARY KEY, n integer, e enum('a', 'b') UNIQUE, UNIQUE (id, n))",
                        "CREATE TABLE labels (e enum('b', 'a'), CONSTRAINT by_number FOREIGN KEY (e) REFERENCES p (e) ON DELETE CASCADE)",
                        """
                CREATE TABLE rivals (
                    id integer, n integer, CONSTRAINT nulls FOREIGN KEY (id) REFERENCES p (id) ON DELETE SET NULL,
                    CONSTRAINT deletes FOREIGN KEY (id, n) REFERENCES p (id, n) ON DELETE CASCADE)""",
                        "CREATE TABLE sound (e enum('a', 'b', 'c') REFERENCES p (e) ON DELETE CASCADE)");

        assertThat(rowcast().command("check").assertExit(2).printed())
                .contains("constraint by_number", "another type", "constraint nulls", "constraint deletes")
                .doesNotContain("table sound out");
    }

    @Test
    void comparesUnderLiveCascadesRaiseNoFalseAlarm() {
        createFamily();
        drain();
        rowcast().start();
        // A compare that came first would take the state itself, and run no stream.
        rowcast().awaitInStep();
        Session session = source().open();
        Random random = new Random(3);
        Background<Integer> writer = Background.repeating(step -> {
            write(session, random);
            session.execute("DO sleep(0.002)");
        });
        try {
            for (int round = 0; round < 10; round++) {
                compare().assertFound(0).assertBasis("cut");
            }
        } finally {
            assertThat(writer.stop()).isGreaterThan(10);
        }
        rowcast().awaitInStep();
        assertEqual(target(), FAMILY);
    }
}
