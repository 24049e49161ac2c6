package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;

class PostgresToMariaTest extends Scenario implements Conformance {
    PostgresToMariaTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.MARIADB);
    }
}
