package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.ValueCases;

class MariaToMariaTest extends Scenario implements ValueCases {
    MariaToMariaTest() {
        super(Product.PROGRAM, Engine.MARIADB, Engine.MARIADB);
    }
}
