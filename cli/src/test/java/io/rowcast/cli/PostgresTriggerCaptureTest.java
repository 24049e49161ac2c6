package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresServer;
import io.rowcast.testkit.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes captured by triggers, and what only they can meet. */
class PostgresTriggerCaptureTest extends PostgresWriteCases {
    @ParameterizedTest
    @ValueSource(strings = {"", "ALTER TABLE t ENABLE TRIGGER USER"})
    void disabledTriggersAreABreak(String afterwards) {
        assertBreaksAfter("ALTER TABLE t DISABLE TRIGGER USER; UPDATE t SET v = 'unseen';" + afterwards);
    }

    private void loadWithAFunctionThatRuns(String table) {
        pipe("tables: [{name: t, into: [t, {audit: true}]}]");
        load(
                table,
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
                "CREATE FUNCTION run(sql text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE sql; END'");
    }

    @ParameterizedTest
    @CsvSource({"PRIMARY KEY, DELETE, INSERT", "'', INSERT, DELETE"})
    void changeThatAFunctionOfItsStatementUndoesArrivesInAnOrderThatFits(String key, String first, String second) {
        loadWithAFunctionThatRuns("CREATE TABLE t (id integer " + key + ", v text)");
        source().execute(
                        "UPDATE t SET v = 'x' WHERE id = 1 RETURNING run($$UPDATE t SET v = 'a' WHERE id = 1$$)",
                        "DELETE FROM t WHERE id = 2 RETURNING run($$INSERT INTO t VALUES (2, 'b')$$)",
                        "UPDATE t SET v = 'c' WHERE id = 2",
                        "DO $$ BEGIN DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (2, 'c'); END $$");

        assertArrives("t", "1|a", "2|c");
        assertThat(target().rows("(SELECT audit_id, audit_event, id, v FROM t_audit WHERE audit_id > 2) events"))
                .containsExactly(
                        "3|UPDATE|1|x",
                        "4|UPDATE|1|a",
                        "5|" + first + "|2|b",
                        "6|" + second + "|2|b",
                        "7|UPDATE|2|c",
                        "8|DELETE|2|c",
                        "9|INSERT|2|c");
    }

    @Test
    void undoneChangeOfALockedTableWaitsAndLosesNoEvent() {
        loadWithAFunctionThatRuns(PLAIN_TABLE);
        source().execute("UPDATE t SET v = 'x' WHERE id = 1 RETURNING run($$UPDATE t SET v = 'a' WHERE id = 1$$)");
        source().execute("INSERT INTO t VALUES (3, 'c')");
        Session locking = source().open();
        locking.execute("BEGIN", "LOCK TABLE t");
        rowcast().runOnce().assertFails(3, "table t must be read to order its changes");

        locking.execute("ROLLBACK");
        assertArrives("t", "1|a", "2|b", "3|c");
        assertThat(target().rows("(SELECT audit_id, audit_event, id, v FROM t_audit WHERE audit_id > 2) events"))
                .containsExactly("3|UPDATE|1|x", "4|UPDATE|1|a", "5|INSERT|3|c");
    }

    @Test
    void changeRecordedWithOtherColumnsBreaksOnlyItsOwnTable() {
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [t]",
                        "other: from: source, to: [target], tables: [w]");
        load(PLAIN_TABLE, "CREATE TABLE w (id integer PRIMARY KEY)");
        source().execute(
                        "INSERT INTO t VALUES (1, 'a')",
                        "UPDATE rowcast_change SET after = '(1,a,b)' WHERE after = '(1,a)'",
                        "INSERT INTO w VALUES (1)");

        assertThat(rowcast().runOnce().printed()).contains("other columns");
        assertThat(target().rows("t")).isEmpty();
        assertThat(target().rows("w")).containsExactly("1");
    }

    @Test
    void rowsOfAnOpenTransactionAreNotReadAtEachDrain() {
        load(PLAIN_TABLE, "INSERT INTO t SELECT g, 'a' FROM generate_series(1, 20000) g");
        source().open().execute("BEGIN", "UPDATE t SET v = 'b'");
        for (int others = 0; others < 8; others++) {
            source().execute("SELECT pg_current_xact_id()");
            source().open().execute("BEGIN", "SELECT pg_current_xact_id()");
        }
        source().execute("INSERT INTO t VALUES (0, 'c')", "ANALYZE rowcast_change");
        drain();

        assertThat(target().count("t")).isEqualTo(20_001);
        eventually(() -> assertThat(source().count(
                                "pg_stat_activity WHERE datname = current_database() AND application_name = 'rowcast'"))
                .isZero());
        assertThat(
                        source().count(
                                        "pg_stat_user_indexes WHERE indexrelname = 'rowcast_change_xid' AND idx_tup_read BETWEEN 1 AND 1000"))
                .isOne();
    }

    @Test
    void writerNeedsNoRightsOnRowcastsTablesAndCannotReadThem() {
        loadPlainTable();
        PostgresDatabase writer =
                PostgresServer.shared().createRole(database(source()).name());
        source().execute("GRANT INSERT ON t TO " + writer.user());
        writer.execute("SET search_path = ''", "INSERT INTO public.t VALUES (3, 'c')");

        assertThatThrownBy(() -> writer.execute("SELECT * FROM rowcast_change"))
                .hasMessageContaining("permission denied");
        assertConverges("t");
    }

    @Test
    void columnsMayShareTheNamesThatTheTriggersUse() {
        load(
                "CREATE TABLE t (line integer PRIMARY KEY, tg_relid text, found text, image text, alone text, inserted text)");
        source().execute(
                        "INSERT INTO t VALUES (1, 'a', 'b', 'c', 'd', 'e')",
                        "INSERT INTO t VALUES (2, 'f'), (3, 'g')",
                        "INSERT INTO t SELECT 4 WHERE false");

        assertConverges("t");
        assertThat(target().count("t")).isEqualTo(3);
    }

    @Test
    void writersTemporaryTableOfTheSameNameTakesNoChanges() {
        loadPlainTable();
        source().open()
                .execute(
                        "CREATE TEMPORARY TABLE rowcast_change (LIKE public.rowcast_change INCLUDING ALL)",
                        "INSERT INTO t VALUES (3, 'c')");

        assertConverges("t");
    }
}
