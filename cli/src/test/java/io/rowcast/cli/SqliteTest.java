package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.SqliteFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQLite's own ways of storing and writing rows. */
class SqliteTest extends Scenario {
    SqliteTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }

    private Fixture addPostgresTarget() {
        Fixture second = add("second", Engine.POSTGRESQL);
        rowcast().pipes("main: from: source, to: [target, second], tables: ['*']");
        return second;
    }

    @ParameterizedTest(name = "{0}, recursive triggers {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT OR REPLACE INTO t VALUES (3, 'a')     | OFF
            INSERT OR REPLACE INTO t VALUES (3, 'a')     | ON
            INSERT OR REPLACE INTO t VALUES (1, 'new')   | OFF
            INSERT OR REPLACE INTO t VALUES (1, 'b')     | OFF
            INSERT OR REPLACE INTO t (v) VALUES ('a')    | OFF
            UPDATE OR REPLACE t SET v = 'b' WHERE id = 1 | OFF
            UPDATE OR REPLACE t SET id = 2 WHERE id = 1  | OFF
            INSERT OR IGNORE INTO t VALUES (3, 'a')      | OFF
            UPDATE OR IGNORE t SET v = 'b' WHERE id = 1  | OFF
            """)
    void rowsThatAConflictClauseRemovesOrSparesAreFollowed(String statement, String recursive) {
        target().execute(PLAIN_TABLE);
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, v varchar(200) UNIQUE)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        source().execute("PRAGMA recursive_triggers = " + recursive, statement, "INSERT INTO t VALUES (9, 'z')");

        assertConverges("t");
    }

    @Test
    void writesOfTheSqliteProgramAreCapturedExactly() {
        load("CREATE TABLE a (id INTEGER PRIMARY KEY, v UNIQUE)");
        ((SqliteFixture) source()).client("""
                INSERT INTO a VALUES (1, 0.1 + 0.2), (2, 'ab' || char(0) || 'cd'), (3, x'00ff'), (4, 7), (5, '7'),
                    (6, 1e308 / 3), (7, 9e999), (8, 2.0), (9, 1e-308 / 7);
                REPLACE INTO a VALUES (10, 7)""");
        drain();

        assertThat(target().exactly("v", "FROM a ORDER BY id"))
                .hasSize(9)
                .isEqualTo(source().exactly("v", "FROM a ORDER BY id"));
    }

    @Test
    void keylessRowsThatDifferOnlyInStorageClassOrCaseAreToldApart() {
        load("CREATE TABLE k (v COLLATE NOCASE)", "INSERT INTO k VALUES (1), (1.0), ('1'), (x'31'), ('k'), ('K')");
        source().execute("DELETE FROM k WHERE rowid IN (2, 6)");
        drain();

        assertThat(target().exactly("v", "FROM k"))
                .containsExactlyInAnyOrderElementsOf(source().exactly("v", "FROM k"));
    }

    @Test
    void keysThatTheTargetsCollationEquatesStop() {
        target().execute("CREATE TABLE w (id text NOT NULL PRIMARY KEY COLLATE NOCASE, n integer)");
        load("CREATE TABLE w (id text NOT NULL PRIMARY KEY, n integer)", "INSERT INTO w VALUES ('k', 1)");
        source().execute("INSERT INTO w VALUES ('K', 2)");

        assertStops("table w, key (id=K)");
        assertThat(target().rows("w")).containsExactly("k|1");
    }

    @Test
    void loadOfKeysThatTheTargetsCollationEquatesStops() {
        target().execute("CREATE TABLE w (id text NOT NULL PRIMARY KEY COLLATE NOCASE, n integer)");
        source().execute(
                        "CREATE TABLE w (id text NOT NULL PRIMARY KEY, n integer)",
                        "INSERT INTO w VALUES ('k', 1), ('K', 2)");

        assertStops("table w, key (id=");
    }

    @Test
    void changeOfCaseAloneArrivesUnderACollationThatIgnoresIt() {
        Fixture postgres = addPostgresTarget();
        load(
                "CREATE TABLE w (id text NOT NULL PRIMARY KEY COLLATE NOCASE, v text COLLATE NOCASE)",
                "INSERT INTO w VALUES ('k', 'a'), ('m', 'b')");
        source().execute("UPDATE w SET id = 'K' WHERE id = 'k'", "UPDATE w SET v = 'B' WHERE id = 'm'");

        assertArrives("w", "K|a", "m|B");
        assertEqual(postgres, "w");
    }

    @Test
    void strictAutoincrementAndWithoutRowidTablesFlow() {
        Fixture postgres = addPostgresTarget();
        load(
                "CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT, v TEXT) STRICT",
                "CREATE TABLE b (name TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID",
                "INSERT INTO a (v) VALUES ('a')",
                "INSERT INTO b VALUES ('p', 1), ('q', 2)");
        source().execute(
                        "INSERT INTO a (v) VALUES ('b')",
                        "UPDATE b SET name = 'r' WHERE n = 1",
                        "REPLACE INTO b VALUES ('q', 3)");

        assertConverges("a", "b");
        assertEqual(postgres, "a", "b");
        assertThat(postgres.objects()).doesNotContain("sqlite_sequence");
    }

    @Test
    void integersTextAndDecimalsAreCreatedWideOnPostgres() {
        Fixture postgres = addPostgresTarget();
        load("CREATE TABLE w (a SMALLINT, b NVARCHAR(3), c NUMERIC(10,2))", "INSERT INTO w VALUES (1, 'b', 0.5)");

        assertThat(postgres.value("SELECT pg_typeof(a), pg_typeof(b), pg_typeof(c) FROM w"))
                .isEqualTo("bigint|text|numeric");
    }

    @Test
    void changesAfterTheChangeTableWasEmptiedAreNotTakenForOld() {
        load("CREATE TABLE k (a integer)");
        for (int round = 1; round <= 3; round++) {
            load("INSERT INTO k VALUES (1)");
            assertThat(source().count("rowcast_change")).isOne();
            assertThat(target().count("k")).isEqualTo(round);
        }
    }

    @Test
    void sourceWithARollbackJournalIsNeverReadThatWay() {
        source().execute(PLAIN_TABLE, "PRAGMA journal_mode = DELETE");
        source().disconnect();
        assertThat(rowcast().command("check").printed()).contains("WAL");

        Outcome outcome = rowcast().runOnce();

        if (outcome.status() == 0) {
            assertThat(source().value("PRAGMA journal_mode")).isEqualTo("wal");
        } else {
            outcome.assertRefused("WAL");
            assertThat(source().rowcastObjects()).isEmpty();
        }
    }

    @Test
    void checkWarnsThatCaptureKeepsAColumnFromBeingDropped() {
        source().execute(PLAIN_TABLE);
        assertThat(rowcast().command("check").assertExit(0).printed()).contains("DROP COLUMN");

        drain();
        assertThatThrownBy(() -> source().execute("ALTER TABLE t DROP COLUMN v"))
                .hasMessageContaining("rowcast");
    }

    @Test
    void paddedKeyOfAPostgresSourceIsFoundAgainWithoutItsPadding() {
        Fixture postgres = add("padded", Engine.POSTGRESQL);
        rowcast().pipes("main: from: padded, to: [target], tables: [w]");
        postgres.execute(
                "CREATE TABLE w (id char(6) PRIMARY KEY, v varchar(6))",
                "INSERT INTO w VALUES ('ab', 'a'), ('cd', 'c')");
        drain();
        postgres.execute("UPDATE w SET v = 'ab ' WHERE id = 'ab'", "DELETE FROM w WHERE id = 'cd'");

        assertArrives("w", "ab|ab ");
    }
}
