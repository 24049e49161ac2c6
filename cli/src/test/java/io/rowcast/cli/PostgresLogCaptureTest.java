package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Folders;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes captured from the log, and what only that can meet. */
class PostgresLogCaptureTest extends PostgresWriteCases {
    private static final String IDENTITIES =
            "SELECT relname, relreplident FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname !~ '^rowcast' ORDER BY 1";

    @Override
    protected String capture() {
        return "log";
    }

    @Test
    void checkListsTheIdentitiesAndUninstallPutsThemBack() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE by_index (a integer NOT NULL UNIQUE)",
                        "ALTER TABLE by_index REPLICA IDENTITY USING INDEX by_index_a_key",
                        "CREATE TABLE was_full (a integer)",
                        "ALTER TABLE was_full REPLICA IDENTITY FULL",
                        "CREATE TABLE was_nothing (a integer)",
                        "ALTER TABLE was_nothing REPLICA IDENTITY NOTHING");
        List<String> before = source().query(IDENTITIES);
        assertThat(rowcast().command("check").assertExit(0).out())
                .contains("REPLICA IDENTITY FULL", "slot", "by_index");
        assertThat(rowcast().command("check", "--sql").assertExit(0).out())
                .contains("\"t\" REPLICA IDENTITY FULL", "CREATE PUBLICATION", "pg_create_logical_replication_slot")
                .doesNotContain("\"was_full\" REPLICA IDENTITY");
        drain();
        assertThat(source().query(IDENTITIES)).allMatch(row -> row.endsWith("|f"));
        Folders.delete(rowcast().state());
        rowcast().command("uninstall").assertExit(0);
        assertThat(source().query(IDENTITIES)).isEqualTo(before);
        assertThat(source().rowcastObjects()).isEmpty();
    }

    @Test
    void applicationUpdatesAKeylessTableBeforeDuringAndAfterItsCapture() {
        source().execute(PLAIN_TABLE, "CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        for (String tables : List.of("t", "t, k", "t")) {
            pipe("tables: [" + tables + "]");
            drain();
            source().execute("UPDATE k SET a = a + 1");
            drain();
        }
        assertThat(target().rows("k")).containsExactly("3");
        assertThat(source().query(IDENTITIES)).containsExactly("k|d", "t|f");
    }

    @Test
    void keylessTableInAnotherPublicationKeepsItsIdentityAtUninstall() {
        load("CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        source().execute("CREATE PUBLICATION theirs FOR TABLE k");
        rowcast().command("uninstall").assertExit(0);
        source().execute("UPDATE k SET a = 2");
        assertThat(source().query(IDENTITIES)).containsExactly("k|f");
    }

    @Test
    void deleteReachesTheSiteOfARowThatHadTheDefaultIdentity() {
        Fixture north = addTarget("north");
        rowcast().pipes("main: from: source, to: [north, target], tables: [{name: t, route: {column: v}}]");
        load(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'north'), (2, 'north')");
        load("DELETE FROM t WHERE id = 1");
        north.assertHolds("t", "2|north");
    }

    @Test
    void backlogIsReadAsItWasWrittenWhateverTheCatalogSaysNow() {
        load("CREATE TABLE \"a.\"\"b\" (\"c d\" integer, v text)", "CREATE TABLE other (a integer)");
        pipe("tables: ['*'], on_schema_change: ignore");
        source().execute(
                        "INSERT INTO \"a.\"\"b\" VALUES (1, NULL), (2, NULL), (2, '__debezium_unavailable_value')",
                        "ALTER TABLE \"a.\"\"b\" RENAME TO away",
                        "DELETE FROM away WHERE v IS NULL",
                        "ALTER TABLE away RENAME TO \"a.\"\"b\"",
                        "ALTER TABLE \"a.\"\"b\" ALTER v SET DEFAULT 'd', ALTER v SET NOT NULL",
                        "SELECT pg_logical_emit_message(true, 'theirs', 'x'), pg_logical_emit_message(false, 'theirs', 'y')");
        assertConverges("\"a.\"\"b\"");
    }

    @Test
    void addedColumnThatDiffersFromAnotherOnlyInCaseDoesNotBlockTheSlot() {
        pipe("tables: [t], on_schema_change: ignore");
        loadPlainTable();
        source().execute("ALTER TABLE t ADD \"V\" text", "INSERT INTO t VALUES (3, 'c', 'C')");

        assertArrives("t", "1|a", "2|b", "3|c");
    }

    @Test
    void tableThatBrokeBeforeASwitchCanBeLeftOutAfterIt() {
        rowcast().captureBy("trigger");
        pipe("tables: [t, b]");
        load(PLAIN_TABLE, "CREATE TABLE b (id integer, v text)");
        source().execute("ALTER TABLE b DROP v", "INSERT INTO t VALUES (1, 'a')");
        rowcast().runOnce().assertExit(3);

        rowcast().captureBy("log");
        pipe("tables: [t]");

        assertArrives("t", "1|a");
    }

    @Test
    void generatedColumnsReachATargetThatCannotComputeThem() {
        Fixture sqlite = add("second", Engine.SQLITE);
        rowcast().pipes("main: from: source, to: [second], tables: ['*']");
        load("""
                CREATE TABLE g (twice integer GENERATED ALWAYS AS (a * 2) STORED, a integer, "b?" text, j jsonb,
                    loud text GENERATED ALWAYS AS (upper("b?") || '?''' || (j ? 'k')) STORED, one integer GENERATED ALWAYS AS (1) STORED)""", PLAIN_TABLE);
        load("""
                INSERT INTO g (a, "b?", j) SELECT n, CASE WHEN n > 1 THEN E'x\\t"' END, '{"k": 1}' FROM generate_series(1, 2500) n""", "INSERT INTO t VALUES (1, 'a')", "UPDATE g SET a = -a WHERE a < 3", "DELETE FROM g WHERE a = 7");
        assertEqual(sqlite, "g", "t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t REPLICA IDENTITY DEFAULT",
                "ALTER TABLE t REPLICA IDENTITY DEFAULT; UPDATE t SET v = 'x'; ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER TABLE t REPLICA IDENTITY DEFAULT; DELETE FROM t; ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER TABLE t REPLICA IDENTITY DEFAULT; UPDATE t SET id = -id; ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER PUBLICATION %1$s DROP TABLE t; UPDATE t SET v = 'unseen'; ALTER PUBLICATION %1$s ADD TABLE t",
                "ALTER PUBLICATION %1$s SET (publish = 'insert')",
                "DROP PUBLICATION %1$s"
            })
    void tamperingWithThePublicationIsABreak(String change) {
        loadPlainTable();
        source().execute(
                        change.formatted(source().value("SELECT pubname FROM pg_publication")),
                        "INSERT INTO t VALUES (3, 'c')");
        assertBreaks();
        assertThat(target().rows("t")).containsExactly("1|a", "2|b");
        rowcast().command("uninstall").assertExit(0);
        assertThat(source().rowcastObjects()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT pg_drop_replication_slot('%1$s')",
                "SELECT pg_drop_replication_slot('%1$s'), pg_create_logical_replication_slot('%1$s', 'pgoutput')",
                "SELECT pg_replication_slot_advance('%1$s', pg_current_wal_lsn())"
            })
    void slotThatPassedChangesByIsABreakAndTheWayBackWorks(String change) {
        loadPlainTable();
        String slot = source().value("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
        database(source()).awaitIdleSlots();
        source().execute("DELETE FROM t WHERE id = 1", change.formatted(slot), "INSERT INTO t VALUES (3, 'c')");
        assertStops("break in continuity", "slot", "rowcast resync");
        assertThat(target().rows("t")).containsExactly("1|a", "2|b");
        resync().assertFound(0, "t: 1 1 0");
        source().execute("INSERT INTO t VALUES (4, 'd')");
        assertArrives("t", "2|b", "3|c", "4|d");
    }

    @Test
    void changeSurvivesAKillAfterTheSlotPassedItAndBeforeItsTargetTookIt() {
        loadPlainTable();
        Session lock = target().lock("t");
        Jvm node = rowcast().spawn("run");
        source().execute("INSERT INTO t VALUES (3, 'c')");
        String after = source().value("SELECT pg_current_wal_lsn()");
        eventually(() -> assertThat(source().count(
                                "pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn > '"
                                        + after + "'"))
                .isOne());
        node.kill();
        lock.close();
        assertConverges("t");
    }

    @Test
    void cutConnectionInTheMiddleOfOneCopyRepeatsNothing() {
        load("CREATE TABLE k (a integer)");
        rowcast().start();
        rowcast().awaitInStep();
        source().execute("INSERT INTO k SELECT generate_series(1, 50000)");
        source().execute(
                        "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
        eventually(() -> assertThat(target().count("k")).isPositive());
        assertThat(target().value("SELECT count(*), count(DISTINCT a) FROM k")).isEqualTo("50000|50000");
    }
}
