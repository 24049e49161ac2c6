package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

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
    void createdDefaultOfTheCurrentTimeStaysInUtc() {
        load("CREATE TABLE w (id integer PRIMARY KEY, at datetime DEFAULT CURRENT_TIMESTAMP)");
        target().execute("SET TIME ZONE 'Asia/Tokyo'");

        assertThat(target().value("INSERT INTO w (id) VALUES (1) RETURNING (at = now() AT TIME ZONE 'UTC')::text"))
                .isEqualTo("true");
    }

    @Test
    void loadRemovesARowWithNoKeyThatWentByWayOfAnUnfitValue() {
        load("CREATE TABLE k (a integer)", "INSERT INTO k VALUES (1)");
        source().execute("UPDATE k SET a = 'x'", "UPDATE k SET a = 2", "ALTER TABLE k ADD note integer");

        assertConverges("k");
    }
}
