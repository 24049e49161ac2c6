package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;

class PostgresToMariaTest extends Scenario implements Conformance, GrowthCases {
    PostgresToMariaTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.MARIADB);
    }

    @Test
    void createdDefaultsKeepInstantsInUtcAndLocalTimesLocal() {
        load("CREATE TABLE w (id integer PRIMARY KEY, wall timestamp DEFAULT now(), at timestamptz DEFAULT now())");
        load("ALTER TABLE w ADD later timestamptz NOT NULL DEFAULT now()");
        target().execute("SET time_zone = '+09:00', timestamp = 1700000000", "INSERT INTO w (id) VALUES (1)");

        assertThat(target().value("SELECT concat_ws(' ', hour(wall), hour(at), hour(later)) FROM w"))
                .isEqualTo("7 22 22");
    }
}
