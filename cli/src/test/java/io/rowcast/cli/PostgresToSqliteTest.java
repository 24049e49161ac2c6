package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;

class PostgresToSqliteTest extends Scenario implements Conformance {
    PostgresToSqliteTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.SQLITE);
    }
}
