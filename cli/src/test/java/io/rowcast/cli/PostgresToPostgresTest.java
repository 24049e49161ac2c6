package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;

class PostgresToPostgresTest extends Scenario implements Conformance, GrowthCases {
    PostgresToPostgresTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    @Test
    void childFollowsTheParentThatCitextFinds() {
        pipe("tables: [{name: p, route: {column: site}}, {name: c, route: {parent: p}}]");
        onBoth("CREATE EXTENSION citext");
        load(
                "CREATE TABLE p (code citext PRIMARY KEY, site text)",
                "CREATE TABLE c (id int PRIMARY KEY, p citext REFERENCES p)",
                "INSERT INTO p VALUES (lower('ÉCOLE'), 'target'), ('ecole', 'elsewhere')",
                "INSERT INTO c VALUES (1, 'ÉCOLE'), (2, 'ECOLE')");

        target().assertHolds("c", "1|ÉCOLE");
    }
}
