package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;

class SqliteToSqliteTest extends Scenario implements Conformance, GrowthCases {
    SqliteToSqliteTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }
}
