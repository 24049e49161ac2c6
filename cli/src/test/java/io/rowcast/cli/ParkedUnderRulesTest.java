package io.rowcast.cli;

import io.rowcast.testkit.Outcome;
import org.junit.jupiter.api.Test;

/** Parked changes whose target row is not simply their source row's copy. */
class ParkedUnderRulesTest extends PostgresScenario {
    private void parkAndRetry(String table, String... changes) {
        source().execute(changes);
        rowcast().runOnce();
        target().execute("ALTER TABLE " + table + " DROP CONSTRAINT IF EXISTS picky");
        rowcast().command("errors", "retry");
        rowcast().runOnce().assertExit(0);
    }

    @Test
    void aTruncateDropsTheParkedAmountsOfASum() {
        target().execute(
                        "CREATE TABLE total (shop text PRIMARY KEY, total integer CONSTRAINT picky CHECK (total < 1000))");
        pipe(
                "on_error: park, tables: [{name: sale, into: [{table: total, columns: {shop: {copy: shop, key: true}, total: {additive: amount}}}]}]");
        load(
                "CREATE TABLE sale (id integer PRIMARY KEY, shop text, amount integer)",
                "INSERT INTO sale VALUES (2, 'a', 1)");
        source().execute("INSERT INTO sale VALUES (1, 'a', 5000)");
        rowcast().runOnce().assertExit(1);

        parkAndRetry("total", "TRUNCATE sale", "INSERT INTO sale VALUES (3, 'a', 7)");

        target().assertHolds("total", "a|7");
    }

    @Test
    void aChangeToASumIsCorrectedAndNotSkipped() {
        target().execute("CREATE TABLE total (shop text PRIMARY KEY, total integer CHECK (total < 1000))");
        String tables =
                "tables: [{name: sale, into: [sale, {table: Total, columns: {shop: {copy: shop, key: true}, total: {additive: amount}}}]}]";
        pipe(tables);
        load(
                "CREATE TABLE sale (id integer PRIMARY KEY, shop text, amount integer)",
                "INSERT INTO sale VALUES (1, 'a', 1)");
        source().execute("UPDATE sale SET amount = 5000");
        assertStops("shop=a");
        skipFirstError().assertRefused("a sum", "on_error: park");

        pipe("on_error: park, " + tables);
        rowcast().runOnce().assertExit(1);
        skipFirstError().assertRefused("a sum");
        target().execute("ALTER TABLE sale ADD CHECK (id <> 2)");
        source().execute("UPDATE sale SET amount = 5", "INSERT INTO sale VALUES (2, 'b', 2), (3, 'b', 7000)");
        rowcast().runOnce().assertExit(1);
        source().execute("DELETE FROM sale WHERE id = 3");
        rowcast().command("errors", "retry").assertExit(1);
        target().assertHolds("total", "a|5", "b|2");
        skipFirstError().assertExit(0);
    }

    private Outcome skipFirstError() {
        return rowcast()
                .command("errors", "skip", rowcast().errors().get(0).path("id").asText());
    }

    @Test
    void aRowThatTakesOverAMergedPartWaitsForTheParkedOne() {
        target().execute(
                        "CREATE TABLE patient (id integer PRIMARY KEY, name text, insurer text CONSTRAINT picky CHECK (insurer <> 'bad'))");
        pipe("""
                on_error: park, tables: [{name: customer, into: [{table: patient, columns: {id: id, name: name}}]},
                    {name: insurance, into: [{table: patient, on_delete: update, columns: {id: {copy: customer, key: true}, insurer: company}}]}]""");
        load(
                "CREATE TABLE customer (id integer PRIMARY KEY, name text)",
                "CREATE TABLE insurance (id integer PRIMARY KEY, customer integer, company text)",
                "INSERT INTO customer VALUES (7, 'n')",
                "INSERT INTO insurance VALUES (1, 7, 'old')");
        source().execute("UPDATE insurance SET company = 'bad'");
        rowcast().runOnce().assertExit(1);

        parkAndRetry("patient", "DELETE FROM insurance", "INSERT INTO insurance VALUES (2, 7, 'new')");

        target().assertHolds("patient", "7|n|new");
    }

    @Test
    void anArchiveGetsARowThatWasCorrectedAndThenDeleted() {
        target().execute("CREATE TABLE t (id integer PRIMARY KEY, v varchar(5))");
        pipe("on_error: park, tables: [{name: t, into: [{on_delete: ignore}]}]");
        load("CREATE TABLE t (id integer PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
        source().execute("INSERT INTO t VALUES (5, 'far too long')");
        rowcast().runOnce().assertExit(1);

        parkAndRetry("t", "UPDATE t SET v = 'short' WHERE id = 5", "DELETE FROM t");

        target().assertHolds("t", "1|a", "5|short");
    }
}
