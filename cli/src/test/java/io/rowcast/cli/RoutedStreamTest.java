package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.Session;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Families of rows that move between targets whose foreign keys are on, and nodes that are killed meanwhile. */
class RoutedStreamTest extends Scenario {
    private static final String FAMILY = """
            tables: [
              {name: customer, route: {lookup: {table: area, column: zone, key: zone, external_id: site}}},
              {name: sale, route: {parent: customer}},
              {name: line, route: {parent: sale}}]""";

    private Fixture south;

    RoutedStreamTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    @BeforeEach
    void createFamilies() {
        south = add("south", Engine.SQLITE);
        rowcast().pipes("main: from: source, to: [target, south], " + FAMILY);
        source().execute(
                        "CREATE TABLE area (zone integer PRIMARY KEY, site text)",
                        "CREATE TABLE customer (id integer PRIMARY KEY, zone integer)",
                        "CREATE TABLE sale (id integer PRIMARY KEY, customer integer REFERENCES customer ON DELETE CASCADE)",
                        "CREATE TABLE line (sale integer REFERENCES sale DEFERRABLE INITIALLY DEFERRED, n integer)",
                        "INSERT INTO area VALUES (1, 'target'), (2, 'south'), (3, 'late')",
                        "INSERT INTO customer VALUES (1, 1), (2, 2), (3, 3)",
                        "INSERT INTO sale VALUES (10, 1), (20, 2), (30, 3)",
                        "INSERT INTO line VALUES (10, 1), (10, 1), (20, 2), (30, 3)");
    }

    private void assertShares(Fixture... targets) {
        drain();
        for (Fixture target : targets) {
            String customers = "customer WHERE zone IN (SELECT zone FROM area WHERE site = '" + target.link() + "')";
            String sales = "sale WHERE customer IN (SELECT id FROM " + customers + ")";
            assertThat(target.rows("customer")).isEqualTo(source().rows(customers));
            assertThat(target.rows("sale")).isEqualTo(source().rows(sales));
            assertThat(target.rows("line"))
                    .isEqualTo(source().rows("line WHERE sale IN (SELECT id FROM " + sales + ")"));
        }
    }

    @Test
    void createdTableKeepsOnlyTheForeignKeysThatItsShareSatisfies() {
        pipe("tables: [{name: t, route: {column: v}}, {name: follower, route: {parent: t}}, bystander]");
        load(
                PLAIN_TABLE,
                "CREATE TABLE follower (id integer PRIMARY KEY, t integer REFERENCES t (id))",
                "CREATE TABLE bystander (id integer PRIMARY KEY, t integer REFERENCES t (id))",
                "INSERT INTO t VALUES (1, 'target'), (2, 'elsewhere')",
                "INSERT INTO bystander VALUES (10, 1), (20, 2)");
        source().execute("UPDATE t SET v = 'elsewhere'");

        assertArrives("bystander", "10|1", "20|2");
        target().assertHolds("t");
        assertThatThrownBy(() -> target().execute("INSERT INTO follower VALUES (1, 1)"))
                .hasMessageFindingMatch("(?i)foreign key");
    }

    @Test
    void descendantsFollowTheirParentAndItsLookupEntry() {
        assertShares(target(), south);
        for (Fixture target : List.of(target(), south)) {
            assertThatThrownBy(() -> target.execute("INSERT INTO line VALUES (99, 0)"))
                    .isInstanceOf(Session.Refused.class);
        }

        source().execute("UPDATE customer SET zone = 2 WHERE id = 1");
        assertShares(target(), south);
        south.assertHolds("line", "10|1", "10|1", "20|2");

        source().execute("UPDATE area SET site = 'target' WHERE zone = 2");
        assertShares(target(), south);
        south.assertHolds("customer");

        source().transaction("DELETE FROM customer WHERE id = 1", "DELETE FROM line WHERE sale = 10");
        assertArrives("line", "20|2");

        source().execute("DELETE FROM area WHERE zone = 2", "INSERT INTO line VALUES (30, 4)");
        Fixture late = addTarget("late");
        rowcast().pipes("main: from: source, to: [target, south, late], " + FAMILY);
        assertShares(target(), south, late);
        late.assertHolds("line", "30|3", "30|4");

        source().execute("UPDATE area SET site = 'south' WHERE zone = 3", "INSERT INTO area VALUES (2, 'late')");
        assertShares(target(), south, late);
    }

    @Test
    void killedLoadResumesWithWhatMovedMeanwhile() {
        source().execute("INSERT INTO line SELECT (g % 2 + 1) * 10, g FROM " + source().series(60_000));
        Jvm node = rowcast().spawn("run");
        eventually(() -> {
            node.assertAlive();
            assertThat(target().count("customer")).isPositive();
        });
        node.kill();
        source().execute(
                        "UPDATE customer SET zone = 2 WHERE id = 1",
                        "UPDATE area SET site = 'target' WHERE zone = 3",
                        "DELETE FROM line WHERE n = 7");

        assertShares(target(), south);
    }

    @Test
    void killsDuringMovesNeitherLoseNorRepeatARow() {
        drain();
        Session session = source().open();
        Background<Integer> writer = Background.repeating(step -> session.transaction(
                "INSERT INTO line VALUES (20, " + step + ")",
                "UPDATE customer SET zone = 3 - zone WHERE id = 1",
                "UPDATE area SET site = '" + (step % 3 == 0 ? "south" : "target") + "' WHERE zone = 3"));
        try {
            for (int kills = 0; kills < 2; kills++) {
                long before = south.count("line WHERE sale = 20");
                Jvm node = rowcast().spawn("run");
                eventually(() -> assertThat(south.count("line WHERE sale = 20")).isGreaterThan(before));
                node.kill();
            }
        } finally {
            writer.stop();
        }

        assertShares(target(), south);
    }

    @Test
    void previewShowsWhatASumGains() {
        rowcast().pipes("""
                main: from: source, to: [south], tables: [
                  {name: sale, into: [{table: total, columns: {customer: {copy: customer, key: true}, n: {additive: id}}}]}]""");

        assertThat(rowcast().command("preview", "main").assertExit(0).out()).contains("total: customer=2, n=20");
    }

    @Test
    void routesComeAndGoAndTablesJoinOverABacklog() {
        rowcast().pipes("main: from: source, to: [target, south], tables: [customer, sale, line]");
        drain();
        source().execute("DELETE FROM line WHERE sale = 20", "UPDATE customer SET zone = 1 WHERE id = 3");
        rowcast().pipes("main: from: source, to: [target, south], " + FAMILY);
        assertShares(target(), south);

        source().execute(
                        "CREATE TABLE note (id integer)",
                        "INSERT INTO note VALUES (1)",
                        "UPDATE customer SET zone = 2");
        rowcast().pipes("main: from: source, to: [target, south], " + FAMILY.replace("[", "[note, "));
        assertShares(target(), south);
        south.assertHolds("note", "1");

        source().execute("DELETE FROM line WHERE sale = 10", "DELETE FROM customer WHERE id = 1");
        rowcast().pipes("main: from: source, to: [target, south], tables: [customer, sale, line]");
        assertConverges("customer", "sale", "line");
        assertEqual(south, "customer", "sale", "line");
    }

    @Test
    void targetThatWasAwayWhileALookupTableLeftThePipeAndReturnedGetsItsChanges() {
        String pipe = "main: from: source, to: [target, south], ";
        String withArea = pipe + FAMILY.replace("[", "[area, ");
        rowcast().pipes(withArea);
        drain();
        rowcast().command("pause", "main", "--target", "south").assertExit(0);

        rowcast().pipes(pipe + FAMILY);
        rowcast().runOnce().assertFails(3, "paused");
        source().execute("INSERT INTO area VALUES (4, 'new')", "DELETE FROM area WHERE zone = 3");
        rowcast().runOnce().assertFails(3, "paused");
        rowcast().pipes(withArea);
        rowcast().command("resume", "main").assertExit(0);

        assertShares(target(), south);
        assertEqual(south, "area");
    }

    @Test
    void brokenLookupTableIsCapturedAfreshWithWhatMovedMeanwhile() {
        drain();
        load("ALTER TABLE area ADD COLUMN note text");
        source().execute("ALTER TABLE area RENAME note TO remark", "UPDATE area SET site = 'south' WHERE zone = 1");
        rowcast().runOnce().assertFails(3, "table area", "rowcast resync main");

        resync("--allow-deletes").outcome().assertExit(0);
        source().execute("UPDATE area SET site = 'target' WHERE zone = 3");
        assertShares(target(), south);
    }

    @Test
    void pipeWithNoLoadRoutesByRowsThatCameBeforeIt() {
        rowcast().pipes("main: from: source, to: [target, south], load: none, " + FAMILY);
        drain();
        source().execute("INSERT INTO customer VALUES (4, 2)", "INSERT INTO sale VALUES (40, 4)");
        assertArrives("sale");
        south.assertHolds("sale", "40|4");
    }

    @Test
    void softlyDeletedParentChangesItsKeyInTheMiddleOfACascade() {
        Fixture lite = add("lite", Engine.SQLITE);
        lite.execute(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p ON UPDATE CASCADE)",
                "INSERT INTO p VALUES (1), (2), (3)",
                "INSERT INTO c VALUES (10, 1), (20, 2)");
        target().execute(
                        "CREATE TABLE p (id integer PRIMARY KEY, gone text)",
                        "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p ON UPDATE CASCADE ON DELETE CASCADE)");
        rowcast().pipes("""
                main: from: lite, to: [target], tables: [c,
                  {name: p, into: [{on_delete: update, columns: {id: id, gone: {variable: delete_indicator_flag}}}]}]""");
        drain();

        lite.execute("UPDATE p SET id = 5 WHERE id = 1");
        assertArrives("c", "10|5", "20|2");
        lite.transaction("DELETE FROM p WHERE id = 3", "UPDATE p SET id = 3 WHERE id = 2");
        assertArrives("c", "10|5", "20|3");
        target().assertHolds("p", "3|N", "5|N");
    }

    @Test
    void rowStaysParkedWhenAKilledNodesCommitLandsAfterTheRestart() {
        source().execute("DELETE FROM area");
        pipe(
                "on_error: park, tables: [{name: area, into: [{columns: {zone: zone, site: {copy: site, type: integer}}}]}]");
        drain();
        target().execute(
                        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS"
                                + " 'BEGIN SET LOCAL client_connection_check_interval = 0; SET LOCAL lock_timeout = 0;"
                                + " PERFORM pg_advisory_xact_lock(1); RETURN NULL; END'",
                        "CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON area INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION slow()");
        Session blocker = target().open();
        blocker.execute("SELECT pg_advisory_lock(1)");
        source().execute("INSERT INTO area VALUES (4, '4'), (5, 'unfit')");
        String waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        Jvm killed = rowcast().spawn("run");
        eventually(() -> assertThat(target().count(waiting)).isEqualTo(1));
        killed.kill();
        Jvm restarted = rowcast().spawn("run");
        eventually(() -> assertThat(target().count(waiting)).isEqualTo(2));

        blocker.execute("SELECT pg_advisory_unlock(1)");
        rowcast().command("wait", "--timeout", "60").assertExit(1);
        restarted.kill();
        assertThat(rowcast().errorStates()).containsExactly("parked");
        target().assertHolds("area", "4|4");
    }

    @Test
    void previewShowsRoutesAndRowsAndWritesNothing() {
        rowcast().pipes("""
                main: from: source, to: [target, south], tables: [
                  {name: customer, route: {lookup: {table: area, column: zone, key: zone, external_id: site}},
                   into: [{table: client, columns: {id: id, code: {script: "'zone-' + zone"}}}]},
                  {name: sale, route: {parent: customer}}]""");
        List<String> before = source().objects();

        assertThat(rowcast().command("preview", "main").assertExit(0).out())
                .contains("south", "client", "zone-2", "no target");
        JsonNode rows = rowcast()
                .command("preview", "main", "--table", "sale", "--rows", "2", "--json")
                .assertExit(0)
                .json()
                .path("rows");
        assertThat(rows.findValues("routed_to")).map(JsonNode::toString).containsExactly("[\"target\"]", "[\"south\"]");
        rowcast().command("preview", "other").assertRefused("other");
        rowcast().command("preview", "main", "--rows", "0").assertRefused("--rows");

        assertThat(source().objects()).isEqualTo(before);
        assertThat(target().objects()).isEmpty();
        assertThat(south.objects()).isEmpty();
        assertThat(rowcast().state()).doesNotExist();
    }

    @Test
    void targetsFollowTheQueriesThatAreAskedAgainWhenALinkedTableJoinsAnIdlePipe() {
        String pipe = "main: from: source, to: [target, south],"
                + " tables: [area, {name: customer, route: {query: 'SELECT site FROM area WHERE zone = :zone'}}%s]";
        rowcast().pipes(pipe.formatted(""));
        drain();
        source().execute("UPDATE area SET site = 'south' WHERE zone = 1");
        drain();

        rowcast()
                .pipes(
                        pipe.formatted(
                                ", {name: sale, route: {lookup: {table: area, column: customer, key: zone, external_id: site}}}"));
        drain();
        source().execute("DELETE FROM line", "DELETE FROM customer WHERE id = 1");

        assertArrives("customer");
        south.assertHolds("sale", "20|2");
    }

    @Test
    void withNoLoadADeleteStillReachesWhoeverHasTheRowAfterALinkedTableJoins() {
        String pipe = "main: from: source, to: [target, south], load: none,"
                + " tables: [{name: customer, route: {query: 'SELECT site FROM area WHERE zone = :zone'}}%s]";
        rowcast().pipes(pipe.formatted(""));
        drain();
        source().execute("INSERT INTO customer VALUES (4, 1), (5, 1)");
        assertArrives("customer", "4|1", "5|1");
        source().execute("UPDATE area SET site = 'south' WHERE zone = 1", "DELETE FROM customer WHERE id = 4");

        rowcast().pipes(pipe.formatted(", {name: sale, route: {parent: customer}}"));
        assertArrives("customer", "5|1");
        source().execute("DELETE FROM customer WHERE id = 5");

        assertArrives("customer");
    }

    @Test
    void sumThatWasPausedWhileItsTableLeftAndReturnedStopsUntilItIsEmptied() {
        String pipe = "main: from: source, to: [target, south], tables: [{name: area, route: {column: site}}%s]";
        String summed = pipe.formatted(
                ", {name: line, into: [{table: total, columns: {sale: {copy: sale, key: true}, n: {additive: n}}}]}");
        rowcast().pipes(summed);
        drain();
        rowcast().command("pause", "main", "--target", "south").assertExit(0);
        rowcast().pipes(pipe.formatted(""));
        source().execute("INSERT INTO line VALUES (20, 5)");
        rowcast().runOnce().assertFails(3, "paused");
        target().execute("DELETE FROM total");

        rowcast().pipes(summed);
        rowcast().command("resume", "main").assertExit(0);

        rowcast().runOnce().assertFails(3, "empty that table");
        south.execute("DELETE FROM total");
        drain();
        south.assertHolds("(SELECT sale, n FROM total) t", "10|2", "20|7", "30|3");
    }

    @Test
    void aNewColumnDoesNotMakeTheRouterForgetWhoHasARow() {
        rowcast()
                .pipes(
                        "main: from: source, to: [target, south], tables: [{name: customer, route: {query: 'SELECT site FROM area WHERE zone = :zone'}}]");
        drain();
        source().execute("UPDATE area SET site = 'south' WHERE zone = 1", "ALTER TABLE customer ADD note text");
        drain();
        source().execute("DELETE FROM line", "DELETE FROM customer WHERE id = 1");
        drain();

        target().assertHolds("customer");
        assertThat(south.query("SELECT id FROM customer")).containsExactly("2");
    }
}
