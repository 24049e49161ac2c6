package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;

class SqliteToPostgresTest extends Scenario implements Conformance {
    SqliteToPostgresTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.POSTGRESQL);
    }
}
