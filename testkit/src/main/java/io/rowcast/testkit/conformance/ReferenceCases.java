package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Harness;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Foreign keys, which stay on at the target. */
public interface ReferenceCases extends Harness {
    private static String[] family(String actions) {
        String reference = actions.equals("no references") ? "" : "REFERENCES %s (id) " + actions;
        return new String[] {
            "CREATE TABLE p (id integer PRIMARY KEY, v varchar(9))",
            "CREATE TABLE c (id integer PRIMARY KEY, p integer " + reference.formatted("p") + ")",
            "CREATE TABLE g (id integer PRIMARY KEY, c integer " + reference.formatted("c") + ")"
        };
    }

    private void loadFamily(String actions) {
        source().execute(family(actions));
        load(
                "INSERT INTO p VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO c VALUES (10, 1), (20, 2), (21, 2)",
                "INSERT INTO g VALUES (100, 10), (200, 20), (210, 21)");
    }

    @Test
    default void childMovesToANewParentBeforeTheOldOneGoes() {
        loadFamily("");
        source().transaction(
                        "INSERT INTO p VALUES (3, 'c')",
                        "UPDATE c SET p = 3 WHERE p = 1",
                        "DELETE FROM p WHERE id = 1");

        assertConverges("p", "c", "g");
    }

    @ParameterizedTest(name = "source: {0}; target: {1}")
    @CsvSource({
        "ON DELETE CASCADE ON UPDATE CASCADE, created",
        "ON DELETE CASCADE ON UPDATE CASCADE, ON DELETE CASCADE ON UPDATE CASCADE",
        "ON DELETE CASCADE ON UPDATE CASCADE, ON DELETE NO ACTION",
        "ON DELETE CASCADE ON UPDATE CASCADE, no references",
        "ON DELETE SET NULL ON UPDATE SET NULL, created",
        "ON DELETE SET NULL ON UPDATE SET NULL, ON DELETE SET NULL ON UPDATE SET NULL",
        "ON DELETE SET NULL ON UPDATE SET NULL, ON DELETE NO ACTION",
        "ON DELETE SET NULL ON UPDATE SET NULL, no references"
    })
    default void cascadesReachChildrenAndGrandchildren(String onSource, String onTarget) {
        if (!onTarget.equals("created")) {
            target().execute(family(onTarget));
        }
        loadFamily(onSource);
        source().execute(
                        "DELETE FROM p WHERE id = 1",
                        "UPDATE p SET id = 3 WHERE id = 2",
                        "UPDATE c SET id = 22 WHERE id = 21");

        assertConverges("p", "c", "g");
    }

    @Test
    default void parentDeletedAndInsertedAgainLosesItsChildren() {
        loadFamily("ON DELETE CASCADE");
        source().transaction(
                        "DELETE FROM p", "INSERT INTO p VALUES (1, 'again'), (2, 'b')", "INSERT INTO c VALUES (20, 2)");

        assertArrives("c", "20|2");
        assertEqual(target(), "p", "g");
    }

    @Test
    default void keyChangeKeepsChildrenThatOnlyTheTargetHas() {
        target().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE own (t integer REFERENCES t (id) ON DELETE CASCADE ON UPDATE CASCADE)");
        loadPlainTable();
        target().execute("INSERT INTO own VALUES (1), (2)");
        source().execute("UPDATE t SET id = 3 WHERE id = 1", "UPDATE t SET v = 'x' WHERE id = 2");

        assertArrives("own", "2", "3");
    }

    @Test
    default void loadUpdatesAParentWithoutLosingItsChildren() {
        onBoth(family("ON DELETE CASCADE"));
        target().execute("INSERT INTO p VALUES (1, 'old')", "INSERT INTO c VALUES (10, 1)");
        pipe("tables: [p]");
        load("INSERT INTO p VALUES (1, 'new')");

        assertThat(target().rows("p")).containsExactly("1|new");
        assertThat(target().rows("c")).containsExactly("10|1");
    }

    @Test
    default void loadPutsBackChildrenThatItsOwnUpdateMoved() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY, code integer UNIQUE)",
                "CREATE TABLE c (id integer PRIMARY KEY, code integer REFERENCES p (code) ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (1, 7)");
        target().execute("INSERT INTO c VALUES (10, 7)");
        source().execute("UPDATE p SET code = 8", "INSERT INTO p VALUES (2, 7)", "INSERT INTO c VALUES (10, 7)");

        assertConverges("p", "c");
    }

    @Test
    default void aChildFollowsAParentThatMovesTwiceAndIsReplaced() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (up integer, n integer, PRIMARY KEY (up, n), FOREIGN KEY (up) REFERENCES p (id) ON UPDATE CASCADE)");
        load("INSERT INTO p VALUES (1)", "INSERT INTO c VALUES (1, 1)");
        source().execute("UPDATE p SET id = 2", "UPDATE p SET id = 3", "INSERT INTO p VALUES (2)");

        assertArrives("c", "3|1");
    }

    @Test
    default void loadPutsBackGrandchildrenThatItsOwnDeleteTook() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY, code integer UNIQUE)",
                "CREATE TABLE c (id integer PRIMARY KEY, up integer REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE g (id integer PRIMARY KEY, up integer REFERENCES c (id) ON DELETE CASCADE)");
        load("INSERT INTO p VALUES (3, 7)", "INSERT INTO c VALUES (30, 3)", "INSERT INTO g VALUES (300, 30)");
        source().execute("UPDATE p SET id = 6");
        // The new column has the tables compared, in place of their backlog.
        source().execute("ALTER TABLE p ADD note integer");

        assertConverges("p", "c", "g");
    }

    @Test
    default void loadTakesParentsFirstHoweverTheTablesAreListed() {
        onBoth(family(""));
        pipe("tables: [g, c, p]");
        load(
                "INSERT INTO p VALUES (1, 'a')",
                "INSERT INTO c SELECT g, 1 FROM " + source().series(50),
                "INSERT INTO g SELECT g, g % 50 + 1 FROM " + source().series(5000));

        assertEqual(target(), "p", "c", "g");
    }

    @ParameterizedTest(name = "target made beforehand: {0}")
    @ValueSource(booleans = {false, true})
    default void treeLoadsThoughChildrenComeFirst(boolean madeBeforehand) {
        String table = "CREATE TABLE e (id integer PRIMARY KEY, boss integer REFERENCES e (id))";
        if (madeBeforehand) {
            target().execute(table);
        }
        // SQLite keeps rows by their ids however they come, and would search the table for each child that came early.
        String order = source().engine().equals("sqlite") ? " ORDER BY g DESC" : "";
        load(table, "INSERT INTO e SELECT g, nullif(g + 1, 20001) FROM " + source().series(20_000) + order);
        assertEqual(target(), "e");

        source().execute("INSERT INTO e VALUES (-1, -2), (-2, -3), (-3, -1)", "DELETE FROM e WHERE id BETWEEN 1 AND 3");
        assertConverges("e");
    }

    private static void createCycle(Fixture database) {
        database.execute(
                "CREATE TABLE store (id integer PRIMARY KEY)",
                "CREATE TABLE staff (id integer PRIMARY KEY, store integer NOT NULL REFERENCES store (id))",
                "ALTER TABLE store ADD manager integer REFERENCES staff (id)");
    }

    @ParameterizedTest(name = "target made beforehand: {0}")
    @ValueSource(booleans = {false, true})
    default void tablesThatReferToEachOtherLoadAndFollow(boolean madeBeforehand) {
        createCycle(source());
        if (madeBeforehand) {
            createCycle(target());
        }
        load("INSERT INTO store VALUES (1, NULL)", "INSERT INTO staff VALUES (10, 1)", "UPDATE store SET manager = 10");
        assertEqual(target(), "store", "staff");

        source().transaction(
                        "INSERT INTO store VALUES (2, NULL)",
                        "INSERT INTO staff VALUES (20, 2)",
                        "UPDATE store SET manager = 20",
                        "DELETE FROM staff WHERE id = 10",
                        "DELETE FROM store WHERE id = 1");
        assertArrives("store", "2|20");
        assertEqual(target(), "staff");
    }

    @Test
    default void deferredReferenceLetsAChildComeBeforeItsParent() {
        loadFamily("DEFERRABLE INITIALLY DEFERRED");
        source().transaction(
                        "INSERT INTO g VALUES (300, 30)",
                        "INSERT INTO c VALUES (30, 3)",
                        "DELETE FROM p WHERE id = 1",
                        "INSERT INTO p VALUES (3, 'c'), (1, 'again')");

        assertConverges("p", "c", "g");
    }

    @Test
    default void truncateThatCascadesEmptiesTheWholeFamily() {
        loadFamily("ON DELETE CASCADE");
        source().transaction(
                        source().truncate("p"), "INSERT INTO p VALUES (2, 'after')", "INSERT INTO c VALUES (20, 2)");

        assertArrives("g");
        assertEqual(target(), "p", "c");
    }
}
