package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.router.StoredRoutes;
import io.rowcast.store.Backlog;
import io.rowcast.store.StatePlace;
import io.rowcast.testkit.Engine;
import org.junit.jupiter.api.Test;

/** What no resync can give again, while the pipe changes and a site is away. */
class SitesHistoryTest extends SitesScenario {
    private static final String PIPE = "down: from: main, to: [clinics/local], tables: [%s]";
    private static final String AUDITED = "{name: customer, route: {column: clinic}, into: [customer, {audit: true}]}";
    private static final String FILTERED = AUDITED.replace("route:", "filter: 'id < 5', route:");
    private static final String HISTORY = "(SELECT audit_event, name FROM customer_audit) a";

    private Site hq;
    private Site north;

    private void load(String pipe) {
        hq = hub(Engine.SQLITE, pipe);
        hq.db.execute(
                CUSTOMER,
                VISIT,
                "CREATE TABLE bill (id integer PRIMARY KEY, customer integer REFERENCES customer, fee integer)",
                "CREATE TABLE alert (id integer PRIMARY KEY, customer integer REFERENCES customer)",
                "INSERT INTO customer VALUES (1, 'a', 'north'), (2, 'z', 'south')");
        north = clinic(hq.start(), "north");
        north.sync();
    }

    /** One change, which the hub routes to the site by the present rules. */
    private void route(String statement) {
        hq.db.execute(statement);
        eventually(() -> assertThat(new StoredRoutes(StatePlace.of(hq.rowcast.state()), "down", "main")
                        .backlog("north", 0)
                        .map(Backlog::changes))
                .hasValue(1L));
    }

    @Test
    void aTableThatLeavesCostsTheOthersNoHistory() {
        load(PIPE.formatted(AUDITED + ", visit"));
        route("UPDATE customer SET name = 'b' WHERE id = 1");

        hq.pipes(PIPE.formatted(AUDITED)).restart();
        north.sync();

        north.db.assertHolds(HISTORY, "INSERT|a", "UPDATE|b");
    }

    @Test
    void aShadowThatIsFilledAgainCostsDependantsNoHistoryAndNoSum() {
        String tables = AUDITED + """
                , {name: bill, route: {parent: customer}, into: [bill, {audit: true},
                  {table: total, columns: {customer: {copy: customer, key: true}, fees: {additive: fee}}}]}""";
        load(PIPE.formatted(tables));
        route("INSERT INTO bill VALUES (10, 1, 5)");
        hq.stop();
        hq.db.execute(
                "INSERT INTO bill VALUES (11, 1, 6), (20, 2, 1)",
                "UPDATE bill SET fee = 7 WHERE id = 20",
                "UPDATE customer SET clinic = CASE id WHEN 1 THEN 'south' ELSE 'north' END");

        hq.pipes(PIPE.formatted(tables + ", {name: alert, route: {parent: customer}}"))
                .start();
        north.sync();

        north.db.assertHolds(
                "(SELECT audit_event, id, fee FROM bill_audit) a",
                "INSERT|10|5",
                "INSERT|11|6",
                "DELETE|10|5",
                "DELETE|11|6",
                "INSERT|20|7");
        north.db.assertHolds("(SELECT customer, fees FROM total) t", "1|0", "2|7");
    }

    @Test
    void aResyncForANewFilterKeepsWhatThatFilterHasRouted() {
        load(PIPE.formatted(AUDITED));
        hq.stop();
        hq.db.execute("UPDATE customer SET name = 'b' WHERE id = 1", "INSERT INTO customer VALUES (7, 'x', 'north')");

        hq.pipes(PIPE.formatted(FILTERED)).start();
        hq.db.execute("UPDATE customer SET name = 'c' WHERE id = 1");
        north.sync();

        north.db.assertHolds(HISTORY, "INSERT|a", "UPDATE|b", "UPDATE|c");
        north.db.assertHolds("customer", "1|c|north");
    }

    @Test
    void aResyncForOtherColumnsKeepsTheBacklog() {
        load(PIPE.formatted(AUDITED));
        route("UPDATE customer SET name = 'b' WHERE id = 1");

        hq.pipes(PIPE.formatted(AUDITED.replace("[customer,", "[{columns: {clinic: {remove: true}}},")))
                .restart();
        north.db.execute("UPDATE customer SET clinic = NULL", "UPDATE customer_audit SET clinic = NULL");
        north.sync();

        north.db.assertHolds(HISTORY, "INSERT|a", "UPDATE|b");
    }

    @Test
    void historyThatAFormerFilterHasRoutedIsABreakUntilAResync() {
        load(PIPE.formatted(AUDITED));
        route("INSERT INTO customer VALUES (7, 'x', 'north')");

        hq.pipes(PIPE.formatted(FILTERED)).restart();
        north.start();

        hq.awaitState("down", "north/local", "broken", "customer_audit", "rowcast resync down");
        north.awaitState("down", "local", "broken", "customer_audit");
        hq.command("resync", "down").assertExit(0);
        hq.db.execute("UPDATE customer SET name = 'b' WHERE id = 1");
        north.awaitRows(HISTORY, "INSERT|a", "UPDATE|b");
        north.db.assertHolds("customer", "1|b|north");
    }

    @Test
    void historyThatTheSiteHasTakenAndNotAppliedIsNotDroppedUnasked() {
        load(PIPE.formatted(AUDITED));
        north.db.execute("CREATE TRIGGER shut BEFORE UPDATE ON customer BEGIN SELECT raise(ABORT, 'shut'); END");
        hq.db.execute("UPDATE customer SET name = 'b' WHERE id = 1");
        north.rowcast.runOnce().assertFails(3, "shut");

        hq.pipes(PIPE.formatted(FILTERED)).restart();
        north.rowcast.runOnce().assertFails(3, "shut");
        north.db.execute("DROP TRIGGER shut");
        north.sync();

        north.db.assertHolds(HISTORY, "INSERT|a", "UPDATE|b");
    }

    @Test
    void withNoLoadAPausedSiteGetsAllThatATableDidWhileItWasInThePipe() {
        String pipe = PIPE.replace("tables:", "load: none, tables:");
        load(pipe.formatted(AUDITED + ", visit"));
        Site south = clinic(hq, "south");
        south.sync();
        hq.command("pause", "down", "--target", "south/local").assertExit(0);
        hq.db.execute("INSERT INTO visit VALUES (1, 'before')");
        north.sync();

        hq.pipes(pipe.formatted(AUDITED)).restart();
        hq.db.execute("INSERT INTO visit VALUES (2, 'outside')");
        north.sync();
        hq.pipes(pipe.formatted(AUDITED + ", visit")).restart();
        north.sync();
        hq.db.execute("INSERT INTO visit VALUES (3, 'after')");
        hq.command("resume", "down").assertExit(0);

        south.sync();
        north.sync();
        north.db.assertHolds("visit", "1|before", "3|after");
        south.db.assertHolds("visit", "1|before", "3|after");
    }
}
