package io.rowcast.database.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Row;
import io.rowcast.database.ChangeLog;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the application does, the recorded changes must add up to the rows that its tables hold. */
class ReplaceWorkloadTest extends SandboxTest {
    private static final List<String> TABLES = List.of(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, u TEXT UNIQUE, n INT, touched INT)",
            "CREATE TABLE t (id INT, u TEXT, n INT, touched INT)",
            "CREATE TABLE t (id INT PRIMARY KEY, u TEXT COLLATE NOCASE UNIQUE ON CONFLICT REPLACE, n REAL, touched)",
            "CREATE TABLE t (id INT, u TEXT, n INT UNIQUE, touched, PRIMARY KEY (u COLLATE NOCASE, id)) WITHOUT ROWID",
            """
            CREATE TABLE t (id INTEGER PRIMARY KEY, u TEXT, n INT, touched INT);
            CREATE UNIQUE INDEX lowered ON t (lower(u) DESC, n % 2) WHERE t.n > 1;
            CREATE UNIQUE INDEX partial ON t (n) WHERE u IS NULL""",
            """
            CREATE TABLE t (id INTEGER PRIMARY KEY, u TEXT NOT NULL DEFAULT 'a', n INT, touched INT,
                joined TEXT AS (u || n) UNIQUE) STRICT""");

    private static final List<String> TRIGGERS = List.of(
            "AFTER INSERT ON t BEGIN UPDATE t SET touched = 100 WHERE id IS NEW.id; END",
            "AFTER UPDATE OF n ON t BEGIN UPDATE t SET touched = touched + 1 WHERE id IS NEW.id; END",
            "BEFORE INSERT ON t WHEN NEW.n = 1 BEGIN DELETE FROM t WHERE u = NEW.u; END",
            "BEFORE INSERT ON t WHEN NEW.n = 2 BEGIN UPDATE t SET touched = 7 WHERE u = NEW.u OR id = NEW.id; END",
            "BEFORE INSERT ON t WHEN NEW.n = 3 BEGIN UPDATE t SET u = u || id WHERE u = NEW.u AND length(u) = 1; END",
            "AFTER INSERT ON t WHEN NEW.n = 4 BEGIN INSERT INTO t (id, u, n) VALUES (NEW.id + 50, 'z', 50); END");

    static String statement(Random random, boolean hasRowid, boolean mayFail) {
        String policy = pick(random, "", "OR REPLACE", "OR REPLACE", "OR IGNORE", mayFail ? "OR FAIL" : "OR ABORT");
        String id = pick(random, "1", "2", "3", "4", "5", "NULL");
        String row = "(%s, %s, %s, 0)".formatted(id, text(random), random.nextInt(6));
        String insert = "INSERT " + policy + " INTO t (id, u, n, touched) VALUES " + row;
        String where = " WHERE " + pick(random, "id = " + id, "n = " + random.nextInt(6), "u = " + text(random));
        return switch (random.nextInt(hasRowid ? 10 : 8)) {
            case 0, 1 -> insert;
            case 2 ->
                insert + ", (%s, %s, %s, 0), %s".formatted(random.nextInt(6), text(random), random.nextInt(6), row);
            case 3 -> insert + " ON CONFLICT DO " + pick(random, "NOTHING", "UPDATE SET n = excluded.n");
            case 4 -> "UPDATE " + policy + " t SET u = " + text(random) + where;
            case 5 -> "UPDATE " + policy + " t SET n = " + random.nextInt(6) + where;
            case 6 -> "UPDATE " + policy + " t SET id = " + random.nextInt(6) + where;
            case 7 -> "DELETE FROM t" + where;
            case 8 -> "UPDATE " + policy + " t SET rowid = " + random.nextInt(6) + where;
            default -> "REPLACE INTO t (rowid, u, n, touched) VALUES (%s, %s, 0, 0)".formatted(id, text(random));
        };
    }

    private static String text(Random random) {
        return pick(random, "'a'", "'A'", "'b'", "'c'", "NULL");
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void changesAddUpToTheTable(boolean recursiveTriggers) throws SQLException {
        for (int seed = 0; seed < Integer.getInteger("seeds", 24); seed++) {
            try (Sandbox source = new Sandbox(folder, seed + ".db")) {
                source.run("PRAGMA synchronous = OFF; PRAGMA recursive_triggers = " + recursiveTriggers);
                runWorkload(source, seed);
            }
        }
    }

    private static void runWorkload(Sandbox source, int seed) throws SQLException {
        Random random = new Random(seed);
        String definition = TABLES.get(seed % TABLES.size());
        source.run(definition);
        addTriggers(source, random, "older");
        try (Follower follower = new Follower(source, "t")) {
            addTriggers(source, random, "newer");
            Map<Row, Integer> counts = new HashMap<>();
            for (int round = 0; round < 60; round++) {
                // Until Rowcast's triggers are renewed, a newer one that fails under OR FAIL would skip them.
                boolean renewed = round >= 30;
                if (renewed) {
                    follower.log.purge(follower.checkpoint, round == 30);
                }
                StringJoiner script = new StringJoiner(";\n");
                for (int i = 0; i < 5; i++) {
                    String statement = statement(random, !definition.contains("WITHOUT ROWID"), renewed);
                    script.add(statement);
                    runUnlessRefused(source, statement);
                }
                if (round % 4 == 3) {
                    source.run("CREATE TABLE passing (v); DROP TABLE passing");
                }
                for (ChangeLog.Recorded recorded : follower.drain()) {
                    count(counts, Follower.before(recorded.change()), -1);
                    count(counts, Follower.after(recorded.change()), 1);
                }
                Map<Row, Integer> actual = new HashMap<>();
                source.rows("t").forEach(row -> count(actual, row, 1));
                assertThat(counts).as("seed %s after%n%s", seed, script).isEqualTo(actual);
                assertThat(follower.breaks).as("seed %s", seed).isEmpty();
            }
        }
    }

    private static void addTriggers(Sandbox source, Random random, String prefix) throws SQLException {
        for (int i = 0; i < TRIGGERS.size(); i++) {
            if (random.nextInt(4) == 0) {
                source.run("CREATE TRIGGER " + prefix + i + " " + TRIGGERS.get(i));
            }
        }
    }

    private static void runUnlessRefused(Sandbox source, String statement) {
        try {
            source.run(statement);
        } catch (SQLException refused) {
            assertThat(refused.getMessage())
                    .matches(".*(CONSTRAINT|MISMATCH).*")
                    .doesNotContain("rowcast");
        }
    }

    private static void count(Map<Row, Integer> counts, Row row, int change) {
        if (row != null) {
            counts.merge(row, change, (old, added) -> old + added == 0 ? null : old + added);
        }
    }
}
