package io.rowcast.testkit.conformance;

import io.rowcast.testkit.Harness;
import org.junit.jupiter.api.Test;

/** The application's own triggers, which make changes be recorded out of order. */
public interface ApplicationTriggerCases extends Harness {
    /** Engines fire triggers by name or by age, so both are varied. */
    private void loadWithTrigger(String name, boolean olderThanCapture, String event, String statement) {
        source().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, v varchar(200) UNIQUE, edits integer)",
                        "CREATE TABLE c (id integer PRIMARY KEY, t integer NOT NULL REFERENCES t (id))");
        if (!olderThanCapture) {
            drain();
        }
        source().addTrigger(name, event, "t", statement);
        drain();
    }

    @TriggerOrders
    default void rowUpdatedByATriggerOnItsInsertArrivesUpdated(String name, boolean older) {
        loadWithTrigger(name, older, "INSERT", "UPDATE t SET v = v || '!' WHERE id = NEW.id");
        source().execute("INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)");

        assertArrives("t", "1|a!|0", "2|b!|0");
    }

    @TriggerOrders
    default void rowDeletedByATriggerOnItsInsertNeverStays(String name, boolean older) {
        loadWithTrigger(name, older, "INSERT", "DELETE FROM t WHERE id = NEW.id AND edits = 0");
        source().execute(
                        "INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 1), (3, 'c', 0)",
                        "INSERT INTO t VALUES (3, 'c', 1)");

        assertArrives("t", "2|b|1", "3|c|1");
    }

    @TriggerOrders
    default void rowUpdatedAgainByATriggerArrivesInItsLastState(String name, boolean older) {
        loadWithTrigger(name, older, "UPDATE", "UPDATE t SET edits = edits + 1 WHERE id = NEW.id AND NEW.v <> OLD.v");
        load("INSERT INTO t VALUES (1, 'a', 0)");
        source().execute("UPDATE t SET v = 'b'", "UPDATE t SET v = 'a'");

        assertArrives("t", "1|a|2");
    }

    @TriggerOrders
    default void childMadeByATriggerArrivesAfterItsParent(String name, boolean older) {
        loadWithTrigger(name, older, "INSERT", "INSERT INTO c VALUES (NEW.id * 10, NEW.id)");
        target().addIdleTrigger("c");
        source().execute("INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)");

        assertArrives("c", "10|1", "20|2");
    }

    @Test
    default void targetsOwnTriggerSeesEveryChange() {
        loadPlainTable();
        target().execute("CREATE TABLE audit (v varchar(200))");
        target().addTrigger("audit_update", "UPDATE", "t", "INSERT INTO audit VALUES (OLD.v || NEW.v)");
        source().execute("UPDATE t SET v = 'x' WHERE id = 1", "UPDATE t SET v = 'y' WHERE id = 1");

        assertArrives("audit", "ax", "xy");
    }
}
