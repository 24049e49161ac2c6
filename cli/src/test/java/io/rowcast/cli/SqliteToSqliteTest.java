package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;

class SqliteToSqliteTest extends Scenario implements Conformance, GrowthCases {
    SqliteToSqliteTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }

    @Test
    void aBeforeTriggerUpdatesTheRowInHand() {
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, n integer, total integer)");
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, n integer, total integer)",
                "CREATE TRIGGER calc BEFORE UPDATE OF n ON t BEGIN UPDATE t SET total = NEW.n * 10 WHERE id = OLD.id; END",
                "CREATE TRIGGER zero BEFORE DELETE ON t BEGIN UPDATE t SET total = 0 WHERE id = OLD.id; END",
                // One statement has one time, so its steps fall into one millisecond.
                "CREATE VIEW steps AS SELECT 1 AS step",
                """
                CREATE TRIGGER run INSTEAD OF INSERT ON steps BEGIN
                    UPDATE t SET n = 2; UPDATE t SET n = 1;
                    INSERT INTO t VALUES (2, 1, 10); UPDATE t SET n = 3 WHERE id = 2;
                    INSERT INTO t VALUES (3, 1, 10); DELETE FROM t WHERE id = 3;
                END""",
                "INSERT INTO t VALUES (1, 1, 10)");
        source().execute("INSERT INTO steps VALUES (1)");

        assertArrives("t", "1|1|10", "2|3|30");
    }
}
