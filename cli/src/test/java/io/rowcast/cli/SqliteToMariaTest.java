package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.ValueCases;
import org.junit.jupiter.api.Test;

class SqliteToMariaTest extends Scenario implements ValueCases {
    SqliteToMariaTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.MARIADB);
    }

    @Test
    void createdDefaultOfTheCurrentTimeStaysInUtc() {
        load("CREATE TABLE w (id integer PRIMARY KEY, at datetime DEFAULT CURRENT_TIMESTAMP)");
        target().execute("SET time_zone = '+09:00', timestamp = 1700000000", "INSERT INTO w (id) VALUES (1)");

        assertThat(target().value("SELECT hour(at) FROM w")).isEqualTo("22");
    }
}
