package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MariaToPostgresTest extends Scenario implements Conformance, GrowthCases, MariaReferenceCases {
    MariaToPostgresTest() {
        super(Product.PROGRAM, Engine.MARIADB, Engine.POSTGRESQL);
    }

    @Test
    void largestUnsignedKeyFindsItsRow() {
        load(
                "CREATE TABLE w (id bigint unsigned PRIMARY KEY, n integer)",
                "INSERT INTO w VALUES (18446744073709551615, 1), (18446744073709551614, 1)");
        source().execute("UPDATE w SET n = 2 WHERE id = 18446744073709551615");
        assertConverges("w");
        source().execute("DELETE FROM w WHERE n = 2");
        assertArrives("w", "18446744073709551614|1");
    }

    @Test
    void createdDefaultOfTheCurrentTimeHoldsInAnyZone() {
        load("CREATE TABLE w (id integer PRIMARY KEY, at timestamp NOT NULL DEFAULT current_timestamp)");
        target().execute("SET TIME ZONE 'Asia/Tokyo'");
        assertThat(target().query("INSERT INTO w (id) VALUES (1) RETURNING (at = now()::timestamptz(0))::text"))
                .containsExactly("true");
    }

    @Test
    void createdDefaultOfALocalTimeStaysLocal() {
        load("CREATE TABLE w (id integer PRIMARY KEY, at datetime(6) DEFAULT current_timestamp(6))");
        target().execute("SET TIME ZONE 'Asia/Tokyo'");

        assertThat(target().value("INSERT INTO w (id) VALUES (1) RETURNING (at = localtimestamp)::text"))
                .isEqualTo("true");
    }

    @Test
    void keyOfAParentWithAUniqueColumnChangesWhileAColumnArrives() {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY, code varchar(9) NOT NULL UNIQUE)",
                "CREATE TABLE q (id integer PRIMARY KEY, code varchar(9) NOT NULL UNIQUE)",
                """
                CREATE TABLE c (id integer PRIMARY KEY, p integer, q varchar(9),
                    FOREIGN KEY (p) REFERENCES p (id), FOREIGN KEY (q) REFERENCES q (code))""");
        load(
                "INSERT INTO p VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO q VALUES (1, 'a')",
                "INSERT INTO c VALUES (10, 1, 'a'), (20, 2, NULL)");
        source().execute(
                        "UPDATE c SET p = NULL",
                        "UPDATE p SET id = id + 4",
                        "UPDATE c SET p = 4 + id / 10",
                        "UPDATE q SET id = 7",
                        "ALTER TABLE p ADD n integer DEFAULT 3");
        assertConverges("p", "q", "c");
    }

    /** A trigger here cannot write its own table, so another table's makes both changes within one statement. */
    private void fire(String name, boolean older, String statements) {
        source().execute(PLAIN_TABLE, "CREATE TABLE inbox (id integer)");
        if (!older) {
            drain();
        }
        source().addTrigger(
                        name, "INSERT", "inbox", "BEGIN INSERT INTO t VALUES (NEW.id, 'a'); " + statements + "; END");
        drain();
        source().execute("INSERT INTO inbox VALUES (1), (2)");
    }

    @Override
    @ParameterizedTest
    @CsvSource("a_first, true")
    public void rowUpdatedByATriggerOnItsInsertArrivesUpdated(String name, boolean older) {
        fire(name, older, "UPDATE t SET v = v || '!' WHERE id = NEW.id");
        assertArrives("t", "1|a!", "2|a!");
    }

    @Override
    @ParameterizedTest
    @CsvSource("z_last, false")
    public void rowDeletedByATriggerOnItsInsertNeverStays(String name, boolean older) {
        fire(name, older, "DELETE FROM t WHERE id = 1");
        assertArrives("t", "2|a");
    }

    @Override
    @ParameterizedTest
    @CsvSource("a_first, true")
    public void rowUpdatedAgainByATriggerArrivesInItsLastState(String name, boolean older) {
        fire(name, older, "UPDATE t SET v = 'b'; UPDATE t SET v = 'a' WHERE id = 1");
        assertArrives("t", "1|a", "2|b");
    }

    @Override
    @Test
    public void keylessDuplicatesChangeOneAtATime() {
        load("CREATE TABLE k (a integer, b integer)", "INSERT INTO k VALUES (1, 1), (1, 1), (1, 1)");
        source().execute("DELETE FROM k LIMIT 1", "UPDATE k SET b = 2 LIMIT 1");
        assertArrives("k", "1|1", "1|2");
    }
}
