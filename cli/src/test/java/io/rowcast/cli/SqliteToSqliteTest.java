package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;

class SqliteToSqliteTest extends Scenario implements Conformance {
    SqliteToSqliteTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }
}
