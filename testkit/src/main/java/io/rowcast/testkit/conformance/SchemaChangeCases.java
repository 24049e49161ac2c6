package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Harness;
import org.junit.jupiter.api.Test;

/** Changes to a captured table: the application's writes go on, the stream follows or stops, and no value is misplaced. */
public interface SchemaChangeCases extends Harness {
    private void assertBreaksAfter(String... statements) {
        loadPlainTable();
        source().execute(statements);

        assertBreaks();
        assertThat(target().rows("t")).containsExactly("1|a", "2|b");
    }

    /** Engines that follow it have {@link GrowthCases} too. */
    @Test
    default void addedColumnIsABreakUnlessTheEnginesFollowIt() {
        String[] change = {"ALTER TABLE t ADD n integer NOT NULL DEFAULT 4", "INSERT INTO t VALUES (3, 'c', 9)"};
        if (this instanceof GrowthCases) {
            loadPlainTable();
            source().execute(change);
            assertArrives("t", "1|a|4", "2|b|4", "3|c|9");
        } else {
            assertBreaksAfter(change);
        }
    }

    @Test
    default void columnRenamedAndReplacedIsABreak() {
        assertBreaksAfter(
                "ALTER TABLE t RENAME COLUMN v TO old_v",
                "ALTER TABLE t ADD v varchar(9)",
                "INSERT INTO t (id, old_v, v) VALUES (3, 'old', 'new')",
                "UPDATE t SET v = 'x'",
                "DELETE FROM t WHERE id = 1");
    }

    @Test
    default void tableSwappedInByRenameIsABreak() {
        assertBreaksAfter(
                "CREATE TABLE t2 (id integer PRIMARY KEY, v varchar(200))",
                "INSERT INTO t2 VALUES (5, 'e')",
                "ALTER TABLE t RENAME TO t_old",
                "ALTER TABLE t2 RENAME TO t",
                "INSERT INTO t VALUES (6, 'f')");
    }

    @Test
    default void tableRebuiltUnderItsNameIsABreak() {
        assertBreaksAfter(
                "CREATE TABLE t2 (id integer PRIMARY KEY, v varchar(200))",
                "INSERT INTO t2 SELECT * FROM t",
                "DROP TABLE t",
                "ALTER TABLE t2 RENAME TO t",
                "INSERT INTO t VALUES (6, 'f')");
    }

    @Test
    default void backlogIsNeverReadWithLaterColumnNames() {
        load("CREATE TABLE w (id integer PRIMARY KEY, a text, b text)");
        source().execute(
                        "INSERT INTO w VALUES (1, 'A', 'B')",
                        "ALTER TABLE w RENAME COLUMN a TO spare",
                        "ALTER TABLE w RENAME COLUMN b TO a",
                        "ALTER TABLE w RENAME COLUMN spare TO b",
                        "INSERT INTO w (id, a, b) VALUES (2, 'A', 'B')");

        assertBreaks();
        assertThat(target().rows("w")).isSubsetOf("1|A|B");
    }

    @Test
    default void breakStopsOnlyTheStreamsThatHoldTheTable() {
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [t]",
                        "other: from: source, to: [target], tables: [k]");
        source().execute("CREATE TABLE k (a integer)");
        loadPlainTable();
        source().execute(
                        "ALTER TABLE t RENAME COLUMN v TO w",
                        "INSERT INTO t VALUES (3, 'c')",
                        "INSERT INTO k VALUES (1)");

        assertBreaks();
        assertThat(target().rows("k")).containsExactly("1");
        assertThat(rowcast().stateOf("other", "target")).isEqualTo("streaming");
    }

    @Test
    default void newIndexAndMaintenanceAreNoBreak() {
        loadPlainTable();
        source().execute(
                        "INSERT INTO t VALUES (3, 'c')",
                        "CREATE INDEX by_v ON t (v)",
                        "ANALYZE t",
                        "VACUUM",
                        "UPDATE t SET v = 'x' WHERE id = 1");

        assertConverges("t");
    }
}
