package io.rowcast.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Triggers for cascades with countless paths: trees, cycles and diamonds. The target has no foreign keys. */
class MariaCascadeShapeTest extends Scenario {
    private static final String CASCADE = " ON DELETE CASCADE ON UPDATE CASCADE";

    MariaCascadeShapeTest() {
        super(Product.PROGRAM, Engine.MARIADB, Engine.SQLITE);
    }

    private void create(String... tables) {
        source().execute("SET foreign_key_checks = 0");
        source().execute(tables);
        source().execute("SET foreign_key_checks = 1");
        for (String table : tables) {
            target().execute(table.replaceAll(" REFERENCES \\w+ \\(\\w+\\)[A-Z ]*", ""));
        }
    }

    private void assertTriggersAreShorterThan(int bytes) {
        assertThat(
                        source().query(
                                        "SELECT length(action_statement) FROM information_schema.triggers WHERE trigger_schema = database()"))
                .isNotEmpty()
                .allSatisfy(length -> assertThat(Integer.parseInt(length)).isLessThan(bytes));
    }

    @Test
    void randomWritesToTreesAndCyclesArrive() {
        create(
                "CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id)" + CASCADE
                        + ", mentor integer REFERENCES e (id) ON DELETE CASCADE,"
                        + " friend integer REFERENCES e (id) ON DELETE SET NULL,"
                        + " team varchar(9) REFERENCES team (name)" + CASCADE + ")",
                "CREATE TABLE team (name varchar(9) PRIMARY KEY, head integer REFERENCES e (id)" + CASCADE + ")",
                "CREATE TABLE note (e integer REFERENCES e (id) ON DELETE SET NULL ON UPDATE CASCADE,"
                        + " team varchar(9) REFERENCES team (name) ON DELETE CASCADE ON UPDATE SET NULL)");
        drain();
        assertTriggersAreShorterThan(12_000);
        Random random = new Random(1);
        for (int round = 0; round < 5; round++) {
            for (int step = 0; step < 400; step++) {
                source().execute(write(random));
            }
            assertConverges("e", "team", "note");
            assertThat(target().count("note")).isPositive();
        }
        source().execute("UPDATE e SET mentor = NULL", "DELETE IGNORE FROM e");
        assertConverges("e", "team", "note");
    }

    private static String write(Random random) {
        int a = random.nextInt(14);
        int b = random.nextInt(14);
        return switch (random.nextInt(24)) {
            case 0 -> "DELETE IGNORE FROM e WHERE id = " + a;
            case 1 -> "DELETE IGNORE FROM team WHERE name = 't" + a + "'";
            case 2 -> "UPDATE IGNORE e SET id = %d WHERE id = %d".formatted(a, b);
            case 3 -> "UPDATE IGNORE team SET name = 't%d' WHERE name = 't%d'".formatted(a, b);
            case 4, 5 -> "UPDATE IGNORE e SET boss = %d WHERE id = %d".formatted(a, b);
            case 6, 7 -> "UPDATE IGNORE e SET mentor = %d WHERE id = %d".formatted(a, b);
            case 8, 9, 10 -> "UPDATE IGNORE e SET friend = %d WHERE id = %d".formatted(a, b);
            case 11, 12 -> "UPDATE IGNORE e SET team = 't%d' WHERE id = %d".formatted(a, b);
            case 13, 14, 15 -> "INSERT IGNORE INTO team VALUES ('t%d', %d)".formatted(a, b);
            case 16, 17, 18 ->
                "INSERT IGNORE INTO note VALUES (%d, 't%d'), (%1$d, 't%2$d'), (%2$d, NULL)".formatted(a, b);
            default -> "INSERT IGNORE INTO e (id) VALUES (%d), (%d)".formatted(a, b);
        };
    }

    @Test
    void treeArrivesAsDeepAsInnodbGoesAndADeeperOneStays() {
        create("CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id) ON DELETE CASCADE)");
        load("INSERT INTO e SELECT g, nullif(g - 1, 0) FROM " + source().series(40));
        assertTriggersAreShorterThan(4_000);
        assertThatThrownBy(() -> source().execute("DELETE FROM e WHERE id = 1"))
                .hasMessageContaining("ON DELETE CASCADE");
        source().execute("DELETE FROM e WHERE id = 26");
        assertConverges("e");
        assertThat(target().count("e")).isEqualTo(25);
    }

    @Test
    void sessionThatLimitsRecursionWritesOnAndIsABreak() {
        create("CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id) ON DELETE CASCADE)");
        load("INSERT INTO e SELECT g, nullif(g - 1, 0) FROM " + source().series(9));
        source().open().execute("SET max_recursive_iterations = 2", "DELETE FROM e WHERE id = 2");
        assertThat(source().count("e")).isOne();
        assertStops("break in continuity", "max_recursive_iterations");
    }

    @Test
    void rowsNewerThanTheDeletersSnapshotAreFound() {
        create("CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id) ON DELETE CASCADE)");
        load("INSERT INTO e VALUES (1, NULL), (2, NULL), (3, NULL)");
        Session repeatable = source().open();
        repeatable.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        Session committed = source().open();
        committed.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN");
        source().execute("INSERT INTO e VALUES (4, 1), (5, 4), (6, 5), (7, 2), (8, 7)");
        repeatable.execute("DELETE FROM e WHERE id = 1", "COMMIT");
        committed.execute("DELETE FROM e WHERE id = 2", "COMMIT");
        assertConverges("e");
        assertThat(target().count("e")).isOne();
    }

    /** The pin ends the cascade before it gets to the deep row, so only the trigger can have locked that. */
    @ParameterizedTest
    @ValueSource(
            strings = {"(boss) REFERENCES e (id)", "(boss) REFERENCES e (code)", "(boss, twin) REFERENCES e (id, site)"
            })
    void noRowJoinsATreeBetweenTheTriggerAndTheCascade(String reference) {
        pipe("tables: [e]");
        target().execute(
                        "CREATE TABLE e (id integer PRIMARY KEY, code integer, boss integer, twin integer, site integer)");
        load(
                "CREATE TABLE e (id integer PRIMARY KEY, code integer UNIQUE, boss integer, twin integer,"
                        + " site integer, UNIQUE (id, site),"
                        + " FOREIGN KEY " + reference + " ON DELETE CASCADE)",
                "CREATE TABLE pin (e integer REFERENCES e (id))",
                "INSERT INTO e SELECT g, g, nullif(g DIV 2, 0), 0, 0 FROM " + source().series(7),
                "INSERT INTO e SELECT g + 10, g + 10, NULL, 0, 0 FROM " + source().series(50),
                "INSERT INTO pin VALUES (2)");
        Session deleter = source().open();
        deleter.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN", "DELETE IGNORE FROM e WHERE id = 1");
        source().execute("SET innodb_lock_wait_timeout = 0", "INSERT INTO e VALUES (9, 9, 20, 0, 0)");

        assertThatThrownBy(() -> source().execute("INSERT INTO e VALUES (8, 8, 7, 0, 0)"))
                .hasMessageContaining("Lock wait timeout");
        deleter.execute("DELETE FROM pin", "DELETE FROM e WHERE id = 1", "COMMIT");
        assertConverges("e");
    }

    /** There are 4096 paths from the top to the bottom. */
    @Test
    void ladderOfDiamondsArrivesUnlessTooMuchOfItIsCaptured() {
        List<String> tables = new ArrayList<>(List.of("CREATE TABLE d0 (id integer PRIMARY KEY)"));
        List<String> rows = new ArrayList<>(List.of("INSERT INTO d0 VALUES (1), (2), (3)"));
        for (int level = 1; level <= 12; level++) {
            String parent = " REFERENCES d" + (level - 1) + " (id)" + CASCADE;
            tables.add("CREATE TABLE d%d (id integer PRIMARY KEY, one integer%s, two integer%2$s)"
                    .formatted(level, parent));
            rows.add("INSERT INTO d" + level + " VALUES (1, 1, 2), (2, 2, 1), (3, 3, 3)");
        }
        create(tables.toArray(String[]::new));
        assertThat(rowcast().runOnce().assertExit(2).printed())
                .contains("too much of the server's memory", "constraint d");
        pipe("tables: [d1, d12]");
        load(rows.toArray(String[]::new));
        assertTriggersAreShorterThan(16_000);
        source().execute("UPDATE d0 SET id = 4 WHERE id = 3", "DELETE FROM d0 WHERE id = 1");
        assertArrives("d12", "3|3|3");
        target().assertHolds("d1", "3|4|4");
    }

    @Test
    void cascadesPassThroughKeysOfEveryKind() {
        List<String> types = List.of(
                "char(3)",
                "varbinary(4)",
                "decimal(30, 9)",
                "bigint unsigned",
                "timestamp(3)",
                "bit(9)",
                "enum('b', 'a')",
                "float",
                "uuid");
        List<String> values = List.of(
                "'é'",
                "x'ff00'",
                "1.000000001",
                "18446744073709551615",
                "'2024-10-27 01:30:00.5'",
                "257",
                "'a'",
                "0.1",
                "'123e4567-e89b-12d3-a456-426655440000'");
        source().execute("CREATE TABLE p (id integer PRIMARY KEY)", "INSERT INTO p VALUES (1)");
        for (int i = 0; i < types.size(); i++) {
            source().execute(
                            "CREATE TABLE m%d (k %s PRIMARY KEY, p integer REFERENCES p (id)%s)"
                                    .formatted(i, types.get(i), CASCADE),
                            "CREATE TABLE c%d (id integer PRIMARY KEY, k %s NULL REFERENCES m%1$d (k)%s)"
                                    .formatted(i, types.get(i), CASCADE),
                            "CREATE TABLE g%1$d (c integer REFERENCES c%1$d (id) ON DELETE SET NULL)".formatted(i),
                            "INSERT INTO m%d VALUES (%s, 1)".formatted(i, values.get(i)),
                            "INSERT INTO c%1$d SELECT 1, k FROM m%1$d".formatted(i),
                            "INSERT INTO g%d VALUES (1)".formatted(i));
            target().execute("CREATE TABLE g" + i + " (c integer)");
        }
        String[] leaves =
                IntStream.range(0, types.size()).mapToObj(i -> "g" + i).toArray(String[]::new);
        pipe("tables: " + List.of(leaves));
        drain();
        source().openAwkwardly().execute("DELETE FROM p");
        assertConverges(leaves);
        assertThat(leaves)
                .allSatisfy(leaf -> assertThat(target().query("SELECT count(c) FROM " + leaf))
                        .containsExactly("0"));
    }

    @Test
    void mostCascadesArriveAndOneMoreIsRefusedByName() {
        source().execute(IntStream.range(0, 25)
                .mapToObj(i ->
                        "a%1$d integer, CONSTRAINT knot%1$d FOREIGN KEY (a%1$d) REFERENCES e (id) ON DELETE CASCADE"
                                .formatted(i))
                .collect(joining(", ", "CREATE TABLE e (id integer PRIMARY KEY, ", ")")));
        target().execute(IntStream.range(0, 25)
                .mapToObj(i -> "a" + i + " integer")
                .collect(joining(", ", "CREATE TABLE e (id integer PRIMARY KEY, ", ")")));
        load("INSERT INTO e (id, a0, a24) VALUES (1, 1, NULL), (2, 1, 1), (3, NULL, 2), (4, NULL, NULL)");
        assertTriggersAreShorterThan(20_000);
        source().execute("DELETE FROM e WHERE id = 1");
        assertConverges("e");
        source().execute(
                        "ALTER TABLE e ADD z integer, ADD CONSTRAINT knot FOREIGN KEY (z) REFERENCES e (id) ON DELETE CASCADE");
        assertThat(rowcast().command("check").assertExit(2).printed())
                .contains("constraint knot", "more than 50 different cascades");
    }
}
