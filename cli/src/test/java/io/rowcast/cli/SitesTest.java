package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.router.StoredRoutes;
import io.rowcast.store.Backlog;
import io.rowcast.store.StatePlace;
import io.rowcast.store.StateStore;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A hub and its members in everyday use. */
class SitesTest extends SitesScenario {
    @Test
    void eachClinicGetsItsShareAndSendsItsOwnRows() {
        Site hq = dentalHub(Engine.POSTGRESQL).start();
        Site north = dentalClinic(hq, "north").start();
        Site south = dentalClinic(hq, "south");
        south.sync();
        south.db.assertHolds("customer", "2|b|south");
        north.awaitRows("customer", "1|a|north", "3|c|north");

        south.start();
        hq.db.execute("UPDATE customer SET clinic = 'south' WHERE id = 1", "DELETE FROM customer WHERE id = 2");
        north.db.execute("INSERT INTO visit VALUES (2, 'tab\tand \\ slash')");
        south.db.execute("DELETE FROM visit");
        hq.rowcast.awaitInStep();

        north.db.assertHolds("customer", "3|c|north");
        south.db.assertHolds("customer", "1|a|south");
        hq.db.assertHolds(VISITS, "north|1|at north", "north|2|tab\tand \\ slash");
        assertThat(hq.stream("up", "north/local").path("in_step").asBoolean()).isTrue();
        hq.command("check").assertExit(0);
        north.command("check").assertExit(0);
        north.command("status").assertExit(0);
    }

    @Test
    void withNoLoadANewTablesChangesWaitForASiteThatIsAway() {
        Site hq = hub(Engine.SQLITE, "down: from: main, to: [clinics/local], load: none, tables: ['*']");
        hq.db.execute(CUSTOMER);
        hq.start();
        Site north = clinic(hq, "north");
        north.sync();
        hq.db.execute(VISIT);
        hq.restart();
        eventually(() -> assertThat(hq.db.count("sqlite_master WHERE type = 'trigger' AND tbl_name = 'visit'"))
                .isPositive());
        hq.db.execute("INSERT INTO visit VALUES (1, 'new')", "INSERT INTO customer VALUES (1, 'a', 'north')");
        hq.restart();

        north.start();

        north.awaitRows("customer", "1|a|north");
        north.awaitRows("visit", "1|new");
    }

    @Test
    void aSiteThatWasPausedWhileATableLeftAndReturnedGetsItsChanges() {
        String pipe = "down: from: main, to: [clinics/local], tables: [{name: customer, route: {column: clinic}}%s]";
        Site hq = hub(Engine.SQLITE, pipe.formatted(", visit"));
        hq.db.execute(CUSTOMER, VISIT, "INSERT INTO visit VALUES (1, 'loaded')");
        Site north = clinic(hq.start(), "north");
        Site south = clinic(hq, "south");
        north.sync();
        south.sync();
        hq.command("pause", "down", "--target", "south/local").assertExit(0);

        hq.pipes(pipe.formatted("")).restart();
        hq.db.transaction("INSERT INTO visit VALUES (2, 'meanwhile')", "INSERT INTO customer VALUES (1, 'a', 'north')");
        north.sync();
        hq.pipes(pipe.formatted(", visit")).restart();
        hq.command("resume", "down").assertExit(0);

        south.start().awaitRows("visit", "1|loaded", "2|meanwhile");
    }

    @Test
    void tablesThatJoinARoutedPipeCostASiteThatIsAwayNoHistory() {
        String pipe = "down: from: main, to: [clinics/local],"
                + " tables: [{name: customer, route: {column: clinic}, into: [customer, {audit: true}]}%s]";
        Site hq = hub(Engine.SQLITE, pipe.formatted(""));
        hq.db.execute(CUSTOMER, VISIT, "INSERT INTO visit VALUES (1, 'new')");
        Site north = clinic(hq.start(), "north");
        north.sync();
        hq.db.execute("INSERT INTO customer VALUES (1, 'a', 'north')", "UPDATE customer SET name = 'b'");
        eventually(() -> assertThat(new StoredRoutes(StatePlace.of(hq.rowcast.state()), "down", "main")
                        .backlog("north", 0)
                        .map(Backlog::changes))
                .hasValue(2L));

        hq.pipes(pipe.formatted(", visit")).restart();
        north.sync();

        north.db.assertHolds("visit", "1|new");
        north.db.assertHolds("(SELECT audit_event, name FROM customer_audit) a", "INSERT|a", "UPDATE|b");
    }

    @Test
    void aHubIsCheckedBeforeAnyNodeHasJoined() {
        Site hq = hub(Engine.SQLITE, DOWN, UP);
        assertThat(hq.command("check").assertExit(2).out()).contains("no table customer");
        hq.rowcast.runOnce().assertFails(2, "no table customer");
        hq.db.execute(CUSTOMER);
        assertThat(hq.command("check").assertExit(0).out()).contains("no node of that group has joined");
        hq.sync();
        hq.command("status").assertExit(0);
    }

    @Test
    void changesOfPipesAndTablesReachTheNodesByThemselves() {
        Site hq = dentalHub(Engine.POSTGRESQL).start();
        Site north = dentalClinic(hq, "north").start();
        north.awaitRows("customer", "1|a|north", "3|c|north");

        hq.db.execute("ALTER TABLE customer ADD born integer DEFAULT 7");
        north.db.execute("ALTER TABLE visit ADD fee integer", "INSERT INTO visit VALUES (2, 'x', 30)");
        hq.rowcast.awaitInStep();
        north.db.assertHolds("customer", "1|a|north|7", "3|c|north|7");
        hq.db.assertHolds("(SELECT id, fee FROM visit WHERE id = 2) v", "2|30");

        hq.db.execute("CREATE TABLE price (id integer PRIMARY KEY)", "INSERT INTO price VALUES (5)");
        hq.pipes(DOWN.replace("}}]", "}, filter: 'id > 1'}, 'pri*']"), UP).restart();
        hq.rowcast.awaitInStep();
        north.db.assertHolds("customer", "3|c|north|7");
        north.db.assertHolds("price", "5");

        hq.db.execute("CREATE TABLE prize (id integer PRIMARY KEY)", "INSERT INTO prize VALUES (6)");
        north.rowcast.awaitInStep();
        north.db.assertHolds("prize", "6");
    }

    @Test
    void aPipeThatTheHubUninstallsLeavesItsNodesButOneThatIsOnlyLeftOutKeepsItsChanges() {
        Site hq = dentalHub(Engine.SQLITE).start();
        Site north = dentalClinic(hq, "north");
        north.sync();

        hq.pipes(DOWN).restart();
        north.sync();
        north.db.execute("DELETE FROM visit");
        hq.pipes(DOWN, UP).restart();
        north.sync();
        hq.db.assertHolds("visit");

        hq.stop().command("uninstall", "up").assertExit(0);
        hq.pipes(DOWN).start();
        eventually(() -> {
            north.sync();
            assertThat(north.db.rowcastObjects()).containsOnly("rowcast_position");
        });
    }

    @Test
    void aStreamThatTheHubUninstallsLeavesItsNodesThoughItsPipeStays() {
        Site hq = dentalHub(Engine.SQLITE);
        Fixture archive = keep(Engine.SQLITE.create("archive", hq.folder()));
        hq.link("archive", archive.settings())
                .pipes(UP.replace("[main]", "[main, archive]"))
                .start();
        Site north = dentalClinic(hq, "north");
        north.sync();

        hq.stop().command("uninstall", "up", "--target", "archive").assertExit(0);
        hq.pipes(UP).start();
        eventually(() -> {
            north.sync();
            try (StateStore state = StateStore.open(StatePlace.of(north.rowcast.state()))) {
                assertThat(state.streams().subscriptions())
                        .extracting(each -> each.id().target())
                        .containsExactly("hq/main");
            }
        });
    }

    @Test
    void aBatchThatIsRefusedIsSentAgainOnceItFits() {
        Site hq = dentalHub(Engine.SQLITE).start();
        Site north = dentalClinic(hq, "north").with("max_batch", "1MB");
        north.sync();
        hq.db.execute("INSERT INTO customer VALUES (4, hex(zeroblob(1000000)), 'north')");
        north.rowcast.runOnce().assertFails(3, "max_batch");
        north.rowcast.runOnce().assertFails(3, "max_batch");

        north.with("max_batch", "1GB").sync();
        assertThat(north.db.query("SELECT length(name) FROM customer WHERE id = 4"))
                .containsExactly("2000000");
    }

    @Test
    void aSenderIsNotInStepWhileItsChangesAreParked() {
        Site hq = dentalHub(Engine.SQLITE).pipes(UP + ", on_error: park").start();
        Site north = dentalClinic(hq, "north").start();
        north.rowcast.awaitInStep();
        hq.db.execute("CREATE UNIQUE INDEX once ON visit (note)");
        north.db.execute("INSERT INTO visit VALUES (2, 'at north')");
        eventually(() -> assertThat(north.stream("up", "hq/main").path("parked").asLong())
                .isOne());

        hq.db.execute("DROP INDEX once");
        hq.command("errors", "retry").assertExit(0);
        eventually(() -> north.command("status").assertExit(0));
    }

    @Test
    void aNodeThatCannotRunAPipeTellsTheHubAndHearsOfTheCorrection() {
        Site hq = dentalHub(Engine.SQLITE)
                .pipes(DOWN.replace("/local", "/locl"), UP.replace("visit", "vizit"))
                .start();
        Site north = dentalClinic(hq, "north").start();
        hq.awaitState("down", "north/locl", "stopped", "at node north", "no link locl");
        hq.awaitState("up", "north/local", "stopped", "at node north", "no table vizit");
        hq.command("wait").assertFails(3, "at node north");

        hq.pipes(DOWN, UP).restart();
        north.awaitRows("customer", "1|a|north", "3|c|north");
        hq.awaitRows(VISITS, "north|1|at north");
    }

    @Test
    void aRemovedNodeIsRefusedAndItsBacklogIsFreed() {
        Site hq = dentalHub(Engine.SQLITE).start();
        Site north = dentalClinic(hq, "north");
        north.sync();
        hq.db.execute("UPDATE customer SET name = 'secret'");
        hq.awaitState("down", "north/local", "offline");
        hq.command("status").assertExit(0);

        hq.command("node", "remove", "north").assertExit(0);
        north.rowcast.runOnce().assertFails(2);
        north.db.assertHolds("customer", "1|a|north", "3|c|north");
        eventually(() -> assertThat(hq.db.rowcastObjects()).isEmpty());
        hq.db.assertHolds(VISITS, "north|1|at north");
    }

    @Test
    void aRegionRelaysBothWaysAndNothingComesBack() {
        Site hq = hub(
                Engine.SQLITE,
                "down: from: main, to: [regions/local], tables: [customer]",
                "on: from: regions/local, to: [clinics/local], tables: [{name: customer, route: {column: clinic}}]",
                "in: from: clinics/local, to: [regions/local], tables: [{name: visit, origin_column: clinic}]",
                "up: from: regions/local, to: [main], tables: [{name: visit, origin_column: region}]");
        hq.db.execute(CUSTOMER, "INSERT INTO customer VALUES (1, 'a', 'north'), (2, 'b', 'south')");
        hq.start();
        Site east = member(hq, "east", "regions", Engine.SQLITE).listening().start();
        east.awaitRows("customer", "1|a|north", "2|b|south");
        assertThat(east.command("check").assertExit(0).printed())
                .contains("no table visit", "until pipe in has created it");
        Site north = dentalClinic(east, "north").start();
        north.awaitRows("customer", "1|a|north");
        hq.awaitRows("(SELECT region, clinic, id FROM visit) v", "east|north|1");

        hq.db.execute("INSERT INTO customer VALUES (3, 'c', 'north')");
        north.db.execute("UPDATE visit SET id = 9");
        north.awaitRows("customer", "1|a|north", "3|c|north");
        hq.awaitRows("(SELECT region, clinic, id FROM visit) v", "east|north|9");
        east.rowcast.awaitInStep();
        eventually(() -> assertThat(east.command("status", "--json")
                        .json()
                        .path("journal_bytes")
                        .asLong())
                .isZero());
    }

    @Test
    void aFeedAtTheHubReachesTheNodesAndTheirRowsReachAFolder() throws IOException {
        Site hq = hub(Engine.SQLITE)
                .link("feeds", "{url: 'file:in', settle: 0}")
                .link("files", "{url: 'file:out'}")
                .pipes(
                        "down: from: feeds, to: [clinics/local], tables: [{name: price, file: 'price*.txt', key: [id]}]",
                        UP.replace("[main]", "[files]"));
        Files.writeString(Files.createDirectory(hq.folder().resolve("in")).resolve("price.txt"), "id|fee\n007|5\n");
        Site north = dentalClinic(hq.start(), "north");
        north.sync();

        north.db.assertHolds("price", "007|5");
        try (Stream<Path> files = Files.list(hq.folder().resolve("out"))) {
            assertThat(files.toList())
                    .singleElement()
                    .satisfies(file -> assertThat(file).content().contains("at north"));
        }
    }
}
