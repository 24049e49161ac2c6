package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Harness;
import io.rowcast.testkit.Relay;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TwoWaySitesTest extends SitesScenario {
    private static final String BACK = "up: from: clinics/local, to: [main], tables: [t]";

    private Site twoWayHub(Engine engine, String item, String... statements) {
        Site hq = hub(engine, "down: from: main, to: [clinics/local], tables: [" + item + "]", BACK);
        hq.db.execute(statements);
        return hq.start();
    }

    private static void awaitAlike(List<Site> sites) {
        eventually(() -> {
            sites.forEach(site -> site.rowcast.awaitInStep());
            sites.forEach(site -> assertThat(site.db.rows("t"))
                    .as(site.id)
                    .isEqualTo(sites.get(0).db.rows("t")));
        });
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("rowcast.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void randomWritesConvergeThroughDroppedConnectionsRestartsAndSkewedClocks(int seed) {
        Site hq =
                twoWayHub(Engine.POSTGRESQL, "{name: t, counters: [n]}", TwoWayScenario.STOCK, TwoWayWriter.FIRST_ROWS);
        List<Site> sites = List.of(hq, clinic(hq, "north"), clinic(hq, "south"));
        List<Relay> relays = List.of(relay(sites.get(1), hq), relay(sites.get(2), hq));
        sites.subList(1, 3).forEach(Site::start);
        awaitAlike(sites);
        Clocks.shift(sites.get(1).db, 10);
        Clocks.shift(sites.get(2).db, -10);

        Random random = new Random(seed);
        AtomicLong total = new AtomicLong();
        List<Background<Integer>> writers = sites.stream()
                .map(site -> Background.repeating(new TwoWayWriter(site.db, random.nextLong(), total)::write))
                .toList();
        TwoWayWriter pacer = new TwoWayWriter(hq.db, random.nextLong(), total);
        for (int step = 0; step < 16; step++) {
            Relay relay = relays.get(random.nextInt(2));
            Site site = sites.get(random.nextInt(3));
            switch (step % 4) {
                case 0 -> relay.cut();
                case 1 -> relay.blockAfter(random.nextInt(5000));
                case 2 -> site.restart();
                default -> {
                    relays.forEach(Relay::restore);
                    site.rowcast.awaitInStep();
                }
            }
            IntStream.range(0, 100).forEach(pacer::write);
        }
        writers.forEach(Background::stop);

        awaitAlike(sites);
        assertThat(hq.db.value(TwoWayWriter.TOTAL)).isEqualTo(Long.toString(total.get()));
        assertThat(Listed.conflicts(hq.rowcast)).isNotEmpty();
    }

    @Test
    void threeTiersRelayEachWayAndTheWinnerHoldsThroughout() {
        Site hq = hub(
                Engine.SQLITE,
                "down: from: main, to: [regions/local], tables: [{name: t, conflict: {winner: main}, counters: [n]}]",
                "up: from: regions/local, to: [main], tables: [t]",
                "out: from: regions/local, to: [shops/local], tables: [{name: t, counters: [n]}]",
                "in: from: shops/local, to: [regions/local], tables: ['*']");
        hq.db.execute(TwoWayScenario.STOCK, "INSERT INTO t VALUES (1, 'a', 10), (2, 'b', 0)");
        hq.start();
        Site east = member(hq, "east", "regions", Engine.SQLITE).listening().start();
        east.awaitRows("t", "1|a|10", "2|b|0");
        Site shop = member(east, "shop", "shops", Engine.SQLITE).start();
        List<Site> sites = List.of(hq, east, shop);
        shop.awaitRows("t", "1|a|10", "2|b|0");
        shop.db.execute("INSERT INTO t VALUES (3, 'c', 0)");
        hq.awaitRows("t", "1|a|10", "2|b|0", "3|c|0");

        shop.stop();
        hq.db.execute("UPDATE t SET v = 'office', n = n + 5 WHERE id = 1", "DELETE FROM t WHERE id = 3");
        Clocks.shift(shop.db, 10);
        shop.db.execute("UPDATE t SET v = 'shop', n = n - 1 WHERE id < 3");
        shop.start();
        sites.forEach(site -> site.awaitRows("t", "1|office|14", "2|shop|-1"));
        eventually(() -> assertThat(Listed.conflicts(shop.rowcast)).containsExactly("lost 1 shop"));

        awaitAlike(sites);
        awaitAlike(sites);
        List<List<String>> positions =
                sites.stream().map(site -> site.db.rows("rowcast_position")).toList();
        awaitAlike(sites);
        assertThat(sites.stream().map(site -> site.db.rows("rowcast_position"))).isEqualTo(positions);
        shop.command("compare", "out").assertExit(0);
        hq.command("compare", "up").assertExit(0);
    }

    @Test
    void aSiteWritesOnlyTheRowsThatItIsSent() {
        Site hq = twoWayHub(
                Engine.POSTGRESQL,
                "{name: t, route: {column: clinic}, conflict: {winner: clinics/local}}",
                "CREATE TABLE t (id integer PRIMARY KEY, v text, clinic text)",
                "INSERT INTO t VALUES (1, 'a', 'north'), (2, 'b', 'north'), (3, 'c', 'north'), (4, 'secret', 'south'), (5, 'e', 'south')");
        Site north = clinic(hq, "north").start();
        Site south = clinic(hq, "south").start();
        north.awaitRows("t", "1|a|north", "2|b|north", "3|c|north");
        hq.rowcast.awaitInStep();

        north.stop();
        north.db.execute(
                "UPDATE t SET v = 'edited' WHERE id IN (1, 2)",
                "UPDATE t SET v = 'given', clinic = 'south' WHERE id = 3",
                "INSERT INTO t VALUES (4, 'taken', 'north'), (5, 'x', 'north'), (6, 'planted', 'south'), (7, 'own', 'north')",
                "DELETE FROM t WHERE id = 5");
        hq.db.execute("UPDATE t SET v = 'office' WHERE id = 1", "UPDATE t SET clinic = 'south' WHERE id = 2");
        north.start();
        north.awaitRows("t", "1|edited|north", "3|c|north", "4|taken|north", "6|planted|south", "7|own|north");
        hq.awaitRows("t", "1|edited|north", "2|b|south", "3|c|north", "4|secret|south", "5|e|south", "7|own|north");
        south.awaitRows("t", "2|b|south", "4|secret|south", "5|e|south");
        eventually(() -> assertThat(Listed.conflicts(hq.rowcast))
                .contains("refused 3 given", "refused 4 taken", "refused 5 gone", "refused 6 planted"));
        eventually(() -> assertThat(Listed.conflicts(north.rowcast)).contains("refused 2 edited"));

        north.db.execute("DELETE FROM t WHERE id IN (4, 6)");
        hq.db.execute("UPDATE t SET clinic = 'north' WHERE id = 2");
        north.awaitRows("t", "1|edited|north", "2|b|north", "3|c|north", "7|own|north");

        hq.stop()
                .pipes(
                        "down: from: main, to: [clinics/local], tables: [{name: t, filter: id < 7, route: {column: clinic}}]",
                        BACK)
                .start();
        north.awaitRows("t", "1|edited|north", "2|b|north", "3|c|north");
        hq.rowcast.awaitInStep();
        assertThat(hq.db.count("t")).isEqualTo(6);
    }

    @Test
    void aSiteThatStartsFromACopyCountsNoIncrementTwice() {
        Site hq = twoWayHub(
                Engine.SQLITE,
                "{name: t, conflict: {winner: clinics/local}, counters: [n]}",
                TwoWayScenario.STOCK,
                "INSERT INTO t VALUES (1, 'a', 10)");
        Site north = clinic(hq, "north");
        north.sync();
        north.db.execute("UPDATE t SET n = n + 5");
        north.sync();
        Site south = clinic(hq, "south");
        south.db.execute(TwoWayScenario.STOCK, "INSERT INTO t VALUES (1, 'a', 15)");
        south.sync();
        south.db.execute("UPDATE t SET n = n + 1");
        south.sync();
        north.sync();
        for (Site site : List.of(hq, north, south)) {
            site.db.assertHolds("t", "1|a|16");
            assertThat(Listed.conflicts(site.rowcast)).isEmpty();
        }
    }

    @Test
    void aChoiceAtOneNodeSettlesAllAndAReplacedSiteErasesNothing() {
        Site hq = twoWayHub(
                Engine.SQLITE,
                "{name: t, conflict: manual}",
                Harness.PLAIN_TABLE,
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        Site north = clinic(hq, "north");
        north.sync();
        north.db.execute("UPDATE t SET v = 'north' WHERE id = 1", "INSERT INTO t VALUES (3, 'c')");
        hq.db.execute("UPDATE t SET v = 'office' WHERE id = 1", "DELETE FROM t WHERE id = 2");
        north.sync();
        assertThat(Listed.conflicts(north.rowcast)).containsExactly("open 1 office");
        assertThat(north.command("resync", "down").assertExit(0).printed()).contains("merged");
        north.db.assertHolds("t", "1|north", "3|c");

        hq.command("conflicts", "resolve", Listed.idOf(hq.rowcast, "open 1 north"), "--take")
                .assertExit(0);
        north.sync();
        hq.db.assertHolds("t", "1|north", "3|c");
        assertThat(Listed.conflicts(north.rowcast)).isEmpty();

        Site again = keep(new Site("north", "local", Engine.SQLITE, folder.resolve("again")))
                .dialling(hq.port())
                .with("token", hq.invite("north", "clinics", "--replace"));
        again.db.execute(Harness.PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        again.start().awaitRows("t", "1|north", "3|c");
        awaitAlike(List.of(hq, again));
    }
}
