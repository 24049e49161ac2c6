package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.JdbcFixture;
import io.rowcast.testkit.Scenario;
import org.junit.jupiter.api.Test;

/** A lookup at the target sees the stream's earlier writes to a table that it does not name. */
class IndirectLookupTest extends Scenario {
    private static final String THROUGH_VIEWS = "SELECT label FROM outer_view WHERE code = :code";

    IndirectLookupTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }

    @Test
    void throughViewsOfSqlite() {
        assertSeesEarlierWrites(add("copy", Engine.SQLITE), THROUGH_VIEWS);
    }

    @Test
    void throughViewsOfH2() {
        assertSeesEarlierWrites(add("copy", JdbcFixture.H2), THROUGH_VIEWS);
    }

    @Test
    void throughAFunctionAndViewsOfPostgres() {
        assertSeesEarlierWrites(add("copy", Engine.POSTGRESQL), "SELECT label_of(:code)", """
                CREATE FUNCTION label_of(wanted bigint) RETURNS text LANGUAGE sql
                RETURN (SELECT label FROM outer_view WHERE code = wanted)""");
    }

    /** The catalog's character set lacks the letter in the query. */
    @Test
    void throughAFunctionAndViewsOfMaria() {
        assertSeesEarlierWrites(
                add("copy", Engine.MARIADB),
                "WITH one AS (SELECT ''𠮷'' AS letter) SELECT label_of(:code) FROM one",
                """
                CREATE FUNCTION label_of(wanted bigint) RETURNS text READS SQL DATA
                RETURN (SELECT label FROM outer_view WHERE code = wanted)""");
    }

    private void assertSeesEarlierWrites(Fixture copy, String query, String... definitions) {
        String kind = "CREATE TABLE kind (code integer PRIMARY KEY, label varchar(20))";
        copy.execute(
                kind,
                "CREATE TABLE item (id integer PRIMARY KEY, label varchar(20))",
                "CREATE VIEW inner_view AS SELECT code, label FROM kind",
                "CREATE VIEW outer_view AS SELECT code, label FROM inner_view");
        copy.execute(definitions);
        rowcast()
                .pipes("main: from: source, to: [copy], tables: [kind, {name: item, into: [{transform_at: target,"
                        + " columns: {id: id, label: {lookup: '" + query + "'}}}]}]");
        load(kind, "CREATE TABLE item (id integer PRIMARY KEY, code integer)");
        source().transaction(
                        "INSERT INTO kind VALUES (1, 'first')",
                        "INSERT INTO item VALUES (1, 1)",
                        "UPDATE kind SET label = 'second'",
                        "INSERT INTO item VALUES (2, 1)");
        drain();

        copy.assertHolds("item", "1|first", "2|second");
    }
}
