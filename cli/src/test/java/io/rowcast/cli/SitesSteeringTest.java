package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import java.io.File;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pausing and detaching either half of a stream that crosses nodes. */
class SitesSteeringTest extends SitesScenario {

    @Test
    void eitherEndPausesOrDetachesAndBothSaySo() {
        Site hq = dentalHub(Engine.SQLITE)
                .pipes(DOWN + ", max_backlog: 200kB", UP)
                .start();
        Site north = dentalClinic(hq, "north").start();
        north.awaitRows("customer", "1|a|north", "3|c|north");
        hq.rowcast.awaitInStep();

        assertThat(hq.command("pause", "down").assertExit(0).out()).doesNotContain("has not heard");
        hq.command("pause", "up").assertExit(0);
        hq.db.execute("DELETE FROM customer WHERE id = 1");
        north.db.execute("INSERT INTO visit VALUES (2, 'x')");
        north.awaitState("down", "local", "paused", "at node hq");
        north.awaitState("up", "local", "paused", "at node hq");
        north.command("wait", "up").assertFails(3, "is paused");
        assertThat(north.command("resync", "down").assertExit(3).printed()).contains("is paused");
        hq.command("compare", "down").assertExit(1);
        eventually(() -> assertThat(hq.command("trace", "down", "--table", "customer", "--key", "1")
                        .assertExit(0)
                        .out())
                .contains("1 change to it waits in the journal", "at node north"));
        eventually(() -> assertThat(north.command("trace", "down", "--table", "customer", "--key", "1")
                        .assertExit(0)
                        .out())
                .contains("It is there"));
        north.db.assertHolds("customer", "1|a|north", "3|c|north");
        hq.db.assertHolds(VISITS, "north|1|at north");

        hq.command("resume", "down").assertExit(0);
        hq.command("resume", "up").assertExit(0);
        hq.rowcast.awaitInStep();
        north.db.assertHolds("customer", "3|c|north");
        hq.db.assertHolds(VISITS, "north|1|at north", "north|2|x");

        hq.command("detach", "up").assertExit(0);
        north.db.execute("DELETE FROM visit WHERE id = 1");
        north.awaitState("up", "local", "detached", "at node hq");
        eventually(() ->
                assertThat(north.stream("up", "local").path("backlog").asLong()).isZero());
        hq.command("resync", "up").assertExit(0);
        hq.db.assertHolds(VISITS, "north|2|x");

        north.stop();
        hq.db.execute("INSERT INTO customer SELECT g + 10, hex(randomblob(50)), 'north' FROM " + hq.db.series(5000));
        hq.db.execute("DELETE FROM customer WHERE id <> 11");
        // A site that is away has a while to come back, and a paused stream has none.
        hq.command("pause", "down").assertExit(0);
        hq.awaitState("down", "north/local", "detached", "max_backlog");
        eventually(() -> assertThat(hq.command("status", "--json")
                        .json()
                        .path("journal_bytes")
                        .asLong())
                .isZero());
        eventually(() ->
                assertThat(bytesUnder(hq.rowcast.state().resolve("parcels"))).isLessThan(1000));

        north.start();
        north.awaitState("down", "local", "detached", "at node hq");
        hq.command("resync", "down").assertExit(0);
        hq.db.execute("INSERT INTO customer VALUES (4, 'd', 'north')");
        north.db.execute("INSERT INTO visit VALUES (3, 'y')");
        eventually(() -> hq.command("wait").assertExit(0));
        assertThat(north.db.rows("customer")).isEqualTo(hq.db.rows("customer"));
        hq.db.assertHolds(VISITS, "north|2|x", "north|3|y");
    }

    @ParameterizedTest
    @ValueSource(strings = {"down", "up"})
    void siteGoesOnAsSoonAsTheHubsResumeHasReturned(String pipe) {
        Site hq = dentalHub(Engine.SQLITE).pipes(DOWN, UP).start();
        Site north = dentalClinic(hq, "north");
        north.sync();
        for (int round = 0; round < 2; round++) {
            hq.command("pause", pipe).assertExit(0);
            north.rowcast.runOnce().assertFails(3, "is paused");
            hq.db.execute("UPDATE customer SET name = 'n" + round + "'");
            hq.command("resume", pipe).assertExit(0);
            north.sync();
            north.db.assertHolds("customer", "1|n" + round + "|north", "3|n" + round + "|north");
        }

        north.start();
        for (int round = 0; round < 3; round++) {
            hq.command("pause", pipe).assertExit(0);
            north.command("wait", pipe).assertFails(3, "is paused");
            hq.command("resume", pipe).assertExit(0);
            north.command("wait", pipe).assertExit(0);
        }
    }

    private static long bytesUnder(Path folder) {
        File[] files = folder.toFile().listFiles();
        return files == null
                ? folder.toFile().length()
                : Stream.of(files).mapToLong(file -> bytesUnder(file.toPath())).sum();
    }
}
