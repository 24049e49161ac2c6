package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a PostgreSQL target refuses, and failures at exact moments of a write to it. */
class PostgresTargetTest extends PostgresScenario {
    private static void createCycle(Fixture database, String deferrable) {
        database.execute(
                "CREATE TABLE store (id integer PRIMARY KEY, manager integer NOT NULL)",
                "CREATE TABLE staff (id integer PRIMARY KEY, store integer NOT NULL CONSTRAINT works_at REFERENCES store)",
                "ALTER TABLE store ADD CONSTRAINT managed_by FOREIGN KEY (manager) REFERENCES staff " + deferrable);
    }

    private void fillCycleOfRequiredColumns() {
        createCycle(source(), "");
        source().execute("WITH first AS (INSERT INTO store VALUES (1, 10)) INSERT INTO staff VALUES (10, 1)");
    }

    @Test
    void cycleOfRequiredColumnsLoadsIntoCreatedTables() {
        fillCycleOfRequiredColumns();

        assertConverges("store", "staff");
        assertThat(target().count("pg_constraint WHERE contype = 'f' AND convalidated"))
                .isEqualTo(2);
    }

    @Test
    void cycleOfRequiredColumnsLoadsIfAConstraintIsDeferrable() {
        fillCycleOfRequiredColumns();
        createCycle(target(), "DEFERRABLE");

        assertConverges("store", "staff");
    }

    @Test
    void cycleThatCannotLoadIsRefusedBeforeAnyWrite() {
        fillCycleOfRequiredColumns();
        createCycle(target(), "");
        source().execute("CREATE TABLE aside AS SELECT 1 AS a");

        rowcast().runOnce().assertFails(2, "works_at", "managed_by");
        assertThat(target().objects()).doesNotContain("aside", "rowcast_position");
    }

    @ParameterizedTest(name = "{0} {1} into {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            bigint    | 4294967295                   | integer
            numeric   | 1.005                        | numeric(5,2)
            numeric   | 2.5                          | integer
            float8    | 0.30000000000000004          | real
            text      | 'abc   '                     | varchar(3)
            timestamp | '2024-01-15 12:00:00.000120' | timestamp(3)
            timestamp | '2024-01-15 12:00:00'        | date
            """)
    void valueThatANarrowerColumnWouldAlterStops(String type, String literal, String narrower) {
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, awkward " + narrower + ")");
        load("CREATE TABLE t (id integer PRIMARY KEY, awkward " + type + ")");
        source().execute("INSERT INTO t VALUES (7, " + literal + ")");
        assertStops("table t, key (id=7)", "awkward");

        target().execute("ALTER TABLE t ALTER awkward TYPE " + type);
        assertConverges("t");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            hstore    | hstore  | gin (v)              | 'a=>b'
            btree_gin | integer | gin (v)              | 1
            pg_trgm   | text    | gin (v gin_trgm_ops) | (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 400) g)
            """)
    void indexThatNeedsAMissingExtensionIsLeftOut(String extension, String type, String index, String value) {
        load(
                "CREATE EXTENSION " + extension,
                "CREATE TABLE t (id integer PRIMARY KEY, v " + type + ", j jsonb, tags varchar(9)[], span int4range)",
                "CREATE INDEX lost ON t USING " + index,
                "CREATE INDEX by_json ON t USING gin (j, tags) WHERE j ? 'a'",
                "CREATE INDEX by_span ON t USING gist (span)",
                "CREATE INDEX by_part ON t ((j ->> 'a'), (tags[1]) DESC)");
        source().execute("INSERT INTO t VALUES (1, " + value + ")");

        assertConverges("t");
        assertThat(target().objects()).contains("by_json", "by_span", "by_part").doesNotContain("lost");
    }

    @Test
    void formulaOverAMissingTypeIsCopiedAsItsValues() {
        load("CREATE EXTENSION citext", """
                CREATE TABLE t (id integer PRIMARY KEY, a citext, b citext,
                                same boolean GENERATED ALWAYS AS (a = b) STORED,
                                twice integer GENERATED ALWAYS AS (id * 2) STORED)""", "INSERT INTO t VALUES (1, 'x', 'X')");

        assertEqual(target(), "t");
        assertThat(target().query("SELECT attname FROM pg_attribute WHERE attgenerated <> ''"))
                .containsExactly("twice");
    }

    @Test
    void deferrableUniqueValuesOfAnyTypeAreSwapped() {
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, day date NOT NULL UNIQUE DEFERRABLE)",
                "INSERT INTO t VALUES (1, '2024-01-01'), (2, '2024-01-02')");
        source().execute("UPDATE t SET day = date '2024-01-03' - id");

        assertConverges("t");
    }

    @Test
    void childrenWithNoKeyFollowAShiftOfTheirParents() {
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (2), (1)",
                "INSERT INTO c VALUES (2), (1), (1)");
        source().execute("UPDATE p SET id = id + 1");

        assertConverges("p", "c");
    }

    @Test
    void deleteThatClearsPartOfAReferenceIsFollowedInOrder() {
        load(
                "CREATE TABLE p (shop integer, id integer, PRIMARY KEY (shop, id))",
                """
                CREATE TABLE c (shop integer, id integer, p integer, PRIMARY KEY (shop, id),
                                FOREIGN KEY (shop, p) REFERENCES p ON DELETE SET NULL (p))""",
                "INSERT INTO p VALUES (1, 1)",
                "INSERT INTO c VALUES (1, 1, 1)");
        target().addIdleTrigger("p");
        source().execute("DELETE FROM p");

        assertConverges("p", "c");
    }

    @Test
    void requiredReferenceToItsOwnTableIsCreatedDeferrable() {
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, boss integer NOT NULL REFERENCES t)",
                "INSERT INTO t VALUES (2, 1), (1, 1)");

        assertEqual(target(), "t");
        assertThat(target().count("pg_constraint WHERE condeferrable")).isEqualTo(1);
    }

    @ParameterizedTest(name = "reference: {0}")
    @ValueSource(strings = {"NOT DEFERRABLE", "DEFERRABLE"})
    void truncateIndexesAReferenceOnlyUntilItCommits(String timing) {
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p " + timing + ")",
                "INSERT INTO p SELECT generate_series(1, 15000)",
                "INSERT INTO c SELECT id FROM p");
        target().execute("CREATE TABLE seen (indexes bigint)");
        target().addTrigger(
                        "look",
                        "INSERT",
                        "p",
                        "INSERT INTO seen SELECT count(*) FROM pg_index WHERE indrelid = 'c'::regclass");
        source().transaction("TRUNCATE p CASCADE", "INSERT INTO p VALUES (1)");

        assertConverges("p", "c");
        assertThat(target().rows("seen")).containsExactly("1");
        assertThat(target().indexes("c")).isEmpty();
    }

    @Test
    void batchCommittedButNeverAcknowledgedIsNotAppliedAgain() {
        load("CREATE TABLE k (a integer)");
        Session gate = holdCommitOf("k", "NEW.a = 1000");
        source().execute("INSERT INTO k SELECT generate_series(1, 1000)");
        Jvm node = rowcast().spawn("run");
        awaitHeldCommit();
        node.kill();
        gate.close();
        eventually(() -> assertThat(target().count("k")).isEqualTo(1000));

        assertConverges("k");
    }

    @Test
    void killedLoadResumesWithOnlyWhatIsMissingOrChanged() {
        onBoth(PLAIN_TABLE, "CREATE TABLE c (t integer REFERENCES t)");
        source().execute(
                        "INSERT INTO t SELECT g, 'v' FROM generate_series(1, 5000) g",
                        "INSERT INTO c VALUES (3), (3), (4)");
        Session gate = holdCommitOf("c", "true");
        Jvm node = rowcast().spawn("run");
        awaitHeldCommit();
        assertThat(rowcast().stateOf("main", "target")).isEqualTo("loading");
        node.kill();
        gate.close();
        assertThat(target().count("t")).isEqualTo(5000);
        String firstLoad = target().value("SELECT xmin FROM t WHERE id = 5");
        source().execute(
                        "DELETE FROM t WHERE id = 1",
                        "UPDATE t SET v = 'later' WHERE id = 2",
                        "DELETE FROM c WHERE t = 4");

        assertConverges("t", "c");
        assertThat(target().query("SELECT id FROM t WHERE xmin::text <> '" + firstLoad + "'"))
                .containsExactly("2");
    }

    @Test
    void tableRewrittenDuringALoadIsNeverTakenForEmpty() {
        onBoth(PLAIN_TABLE, "CREATE TABLE c (t integer REFERENCES t)");
        source().execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (1)");
        Session gate = holdCommitOf("t", "true");
        Background<Outcome> load = new Background<>(rowcast()::runOnce);
        awaitHeldCommit();
        Session application = source().open();
        Background<Boolean> rewrite = new Background<>(() -> {
            application.execute("ALTER TABLE c SET UNLOGGED");
            return true;
        });
        eventually(() ->
                assertThat(rewrite.isDone() || waitingSessions(source()) > 0).isTrue());
        gate.close();
        rewrite.finish();

        Outcome outcome = load.finish();
        if (outcome.status() == 0) {
            assertThat(target().rows("c")).containsExactly("1");
        } else {
            outcome.assertFails(3, "break in continuity");
        }
    }

    @Test
    void keylessTableThatTheTargetWouldMoveByItselfIsRefused() {
        onBoth(PLAIN_TABLE, "CREATE TABLE c (t integer REFERENCES t ON UPDATE CASCADE)");

        rowcast().runOnce().assertRefused("table c has no key", "ON UPDATE CASCADE");
        assertThat(source().rowcastObjects()).isEmpty();
    }

    @Test
    void loadGivesWayToDdlAndResumes() {
        onBoth(PLAIN_TABLE, "CREATE TABLE c (t integer REFERENCES t)");
        source().execute("INSERT INTO t VALUES (1, 'a')", "INSERT INTO c VALUES (1)");
        Session gate = holdCommitOf("t", "true");
        rowcast().start();
        awaitHeldCommit();

        // It would wait for ever if the held load kept its read lock.
        source().execute("ALTER TABLE c ALTER t SET DEFAULT 1");
        gate.close();

        rowcast().awaitInStep();
        assertEqual(target(), "t", "c");
    }

    @Test
    void connectionsCutUnderARunningNodeLoseNothing() {
        load("CREATE TABLE k (a integer)");
        Background<Outcome> node = rowcast().start();
        for (int round = 0; round < 3; round++) {
            rowcast().awaitInStep();
            source().execute("INSERT INTO k VALUES (1)");
            onBoth("""
                    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()""");
        }
        rowcast().awaitInStep();

        assertThat(target().rows("k")).containsExactly("1", "1", "1");
        node.stop().assertExit(0);
    }

    /** A script that may skip a change has each move sent as a delete and an upsert. */
    @Test
    void childThatACascadeHasMovedKeepsWhatOnlyTheTargetHas() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (p integer REFERENCES p ON UPDATE CASCADE, n integer, v text, PRIMARY KEY (p, n))");
        target().execute("ALTER TABLE c ADD remark text");
        pipe("tables: [p, {name: c, into: [{columns: {p: p, n: n, v: {script: \"dml == 'DELETE' ? drop() : v\"}}}]}]");
        load("INSERT INTO p VALUES (1)", "INSERT INTO c VALUES (1, 1, 'a'), (1, 2, 'b')");
        target().execute("UPDATE c SET remark = 'theirs'");

        source().execute("UPDATE p SET id = 2");
        assertArrives("c", "2|1|a|theirs", "2|2|b|theirs");
    }
}
