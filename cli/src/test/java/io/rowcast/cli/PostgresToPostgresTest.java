package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.conformance.Conformance;
import io.rowcast.testkit.conformance.GrowthCases;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresToPostgresTest extends Scenario implements Conformance, GrowthCases {
    PostgresToPostgresTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    @ParameterizedTest
    @CsvSource({
        "und-u-ks-level2, École, éCOLE, ecole",
        "und-u-ks-level1-ka-shifted-kn, Søren-Größe 7, SORENGROSSE007, sorengrose7",
        "tr-u-ks-level2, ılık, ILIK, ilik"
    })
    void childFollowsTheParentThatItsCollationFinds(String locale, String key, String alike, String unlike) {
        pipe("tables: [{name: p, route: {column: site}}, {name: c, route: {parent: p}}]");
        target().execute("CREATE TABLE c (id int PRIMARY KEY, p text)");
        load(
                "CREATE COLLATION lax (provider = icu, locale = '" + locale + "', deterministic = false)",
                "CREATE TABLE p (code text COLLATE lax PRIMARY KEY, site text)",
                "CREATE TABLE c (id int PRIMARY KEY, p text COLLATE lax REFERENCES p)",
                "INSERT INTO p VALUES ('%s', 'target'), ('%s', 'elsewhere')".formatted(key, unlike),
                "INSERT INTO c VALUES (1, '%s'), (2, '%s')".formatted(alike, unlike));

        target().assertHolds("c", "1|" + alike);
        source().execute("INSERT INTO c VALUES (3, '%s'), (4, '%s')".formatted(alike, unlike));
        assertArrives("c", "1|" + alike, "3|" + alike);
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
