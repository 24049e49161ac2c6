package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;

class SqliteToPostgresTest extends Scenario implements Conformance, GrowthCases {
    SqliteToPostgresTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.POSTGRESQL);
    }

    @Test
    void loadRemovesARowWithNoKeyThatWentByWayOfAnUnfitValue() {
        load("CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        source().execute("UPDATE k SET a = 'x'", "UPDATE k SET a = 2", "ALTER TABLE k ADD note integer");

        assertConverges("k");
    }
}
