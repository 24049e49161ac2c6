package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Rowcast;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** Whole batches through Kafka, by runs that end. */
class KafkaBatchesTest extends WorkersScenario {
    @Test
    void aLoadAndItsChangesArriveWithTheirTypesAndKeys() {
        worker().runOnce().assertFails(3, "no batches under the prefix " + prefix);
        source().execute(
                        "CREATE TYPE mood AS ENUM ('sad', 'glad')",
                        "CREATE TABLE parent (id integer PRIMARY KEY, m mood, j jsonb, a numeric[], boss integer REFERENCES parent)",
                        "CREATE TABLE child (id integer PRIMARY KEY, parent integer REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE)",
                        "CREATE TABLE bag (v text)",
                        "INSERT INTO parent VALUES (1, 'sad', 'null', '{1.50,NaN}', 2), (2, NULL, NULL, NULL, 1), (3, 'glad', '[]', '{}', NULL)",
                        "INSERT INTO child VALUES (10, 3), (11, 1)",
                        "INSERT INTO bag VALUES ('a'), ('a'), (E'tab\\t')");
        drain();
        source().execute("UPDATE parent SET id = 4 WHERE id = 3");
        drain();
        Rowcast worker = worker("tables: [public.parent, public.child, public.bag]", target());
        assertThat(worker.command("check").assertExit(0).out()).contains("create on target");
        worker.runOnce().assertExit(0);
        assertEqual(target(), "parent", "child", "bag");
        assertThat(target().indexes("child")).containsExactly("id");
        assertThat(worker().command("check").assertExit(0).out()).doesNotContain("load", "keep the position");

        source().execute("DELETE FROM parent WHERE id = 4", "TRUNCATE bag", "INSERT INTO bag VALUES ('b')");
        drain();
        assertThat(worker.stream("copy", "target").path("backlog").asLong()).isEqualTo(4);
        assertCarried("parent", "child", "bag");
        assertThat(worker.stream("copy", "target").path("backlog").asLong()).isZero();

        source().execute("INSERT INTO bag VALUES ('b')");
        drain();
        worker.runOnce().assertExit(0);
        target().assertHolds("bag", "b", "b");
        worker.command("compare", "copy").assertFails(2, "holds changes and no tables");
        rowcast().command("compare", "main").assertFails(2, "batches");
        worker.command("uninstall").assertExit(0);
        assertThat(target().rowcastObjects()).isEmpty();
    }

    @Test
    void bothEndsRouteAndTransformAndNoMaskedValueEntersKafka() {
        Fixture north = add("north", Engine.SQLITE);
        source().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, site text, secret text)",
                        "INSERT INTO t VALUES (1, 'north', 'RAW'), (2, 'target', 'RAW'), (-3, 'north', 'RAW')");
        publish(
                "tables: [{name: t, filter: 'id > 0', into: [{table: u, other_columns: copy, columns: {secret: {remove: true}}}]}]");
        String rules = """
                tables: [{name: u, route: {column: site}, into: [{table: u, columns: {id: {copy: id, key: true},
                    twice: {script: 'id * 2', type: integer}}}]}]""";
        drain();
        worker(rules, target(), north).runOnce().assertExit(0);
        source().execute("UPDATE t SET site = 'north' WHERE id = 2", "UPDATE t SET id = 3 WHERE id = -3");
        drain();
        worker(rules, target(), north).runOnce().assertExit(0);
        north.assertHolds("u", "1|2", "2|4", "3|6");
        target().assertHolds("u");
        Fixture whole = addTarget("whole");
        worker("tables: ['*']", whole).runOnce().assertExit(0);
        whole.assertHolds("u", "1|north", "2|north", "3|north");
    }

    @Test
    void aRowLargerThanTheBrokerAllowsIsSplit() throws Exception {
        try (Admin admin = broker().admin()) {
            admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("max.message.bytes", "50000"))))
                    .all()
                    .get();
        }
        String noise = "(SELECT string_agg(md5(g || 'x'), '') FROM generate_series(1, 200000) g)";
        source().execute("CREATE TABLE t (id integer PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, " + noise + ")");
        drain();
        source().execute("INSERT INTO t VALUES (2, " + noise + ")");
        drain();
        source().execute("UPDATE t SET id = 3 WHERE id = 1");
        assertCarried("(SELECT id, md5(v) FROM t) digests");
    }

    @Test
    void newColumnsAndTablesFollowAndNothingElseIsTouched() {
        String rules = "tables: ['*', {name: t, into: [{table: t}, {table: history, audit: true}]}]";
        loadPlainTable();
        worker(rules, target()).runOnce().assertExit(0);
        target().execute("INSERT INTO t VALUES (100, 'own')");
        source().execute(
                        "UPDATE t SET v = 'x' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "ALTER TABLE t ADD n integer DEFAULT 7",
                        "INSERT INTO t VALUES (3, 'c', 8)");
        drain();
        source().execute(
                        "CREATE TABLE fresh (id integer PRIMARY KEY)",
                        "INSERT INTO fresh VALUES (1)",
                        "UPDATE t SET n = 9 WHERE id = 3");
        drain();
        source().execute("ALTER TABLE t ALTER v TYPE varchar(300)", "UPDATE t SET v = repeat('y', 250) WHERE id = 3");
        drain();
        worker(rules, target()).runOnce().assertExit(0);
        target().assertHolds("t", "1|x|7", "100|own|7", "3|" + "y".repeat(250) + "|9");
        target().assertHolds("fresh", "1");
        assertThat(target().count("history")).isEqualTo(2 + 5);
    }

    @Test
    void aNewColumnOfATableWithNoKeyFollowsWithNoResync() {
        load("CREATE TABLE bag (n integer)", "INSERT INTO bag SELECT g % 20 FROM generate_series(1, 40) g");
        worker("tables: ['*']", target()).runOnce().assertExit(0);
        source().execute(
                        "DELETE FROM bag WHERE n = 1",
                        "UPDATE bag SET n = 100 WHERE n = 2",
                        "ALTER TABLE bag ADD m integer DEFAULT 7",
                        "DELETE FROM bag WHERE n = 3",
                        "UPDATE bag SET m = 8 WHERE n > 3");
        drain();
        source().execute("UPDATE bag SET m = 9 WHERE n = 5");
        drain();

        worker("tables: ['*']", target()).runOnce().assertExit(0);

        assertEqual(target(), "bag");
    }

    @Test
    void aWorkerThatFollowsNoChangeOfSchemaStopsWhicheverHasTheStream() {
        String rules = "tables: ['*'], on_schema_change: stop";
        loadPlainTable();
        worker(rules, target()).runOnce().assertExit(0);
        load("CREATE TABLE fresh (id integer PRIMARY KEY)", "INSERT INTO fresh VALUES (1)");
        worker(rules, target()).runOnce().assertFails(3, "table fresh is new");
        worker(rules, target()).runOnce().assertFails(3, "table fresh is new");
        assertCarried("t", "fresh");
    }

    @Test
    void batchesThatRetentionRemovedAreABreakUntilThePublisherResyncs() throws Exception {
        source().execute(PLAIN_TABLE, "INSERT INTO t SELECT g, 'v' FROM " + source().series(40));
        assertCarried("t");
        expireBatches();
        source().execute("DELETE FROM t WHERE id = 1");
        assertCarried("t");
        Fixture late = addTarget("late");
        worker("tables: ['*']", late).runOnce().assertFails(3, "break in continuity", topic);

        load("DELETE FROM t WHERE id < 20");
        expireBatches();
        Rowcast worker = worker();
        worker.runOnce().assertFails(3, "break in continuity", topic, "rowcast resync");
        assertThat(worker.stateOf("copy", "target")).isEqualTo("broken");
        load("UPDATE t SET v = 'w' WHERE id = 40");
        worker.runOnce().assertFails(3, "break in continuity");

        rowcast().command("resync", "main").assertExit(0);
        load("INSERT INTO t VALUES (41, 'after')");
        worker.runOnce().assertFails(3, "max_deletes");
        assertThat(target().count("t")).isEqualTo(39);
        worker().command("run", "--once", "--allow-deletes").assertExit(0);
        assertEqual(target(), "t");
        worker("tables: ['*']", late).runOnce().assertExit(0);
        assertEqual(late, "t");
    }

    @Test
    void aSkipSaysThatASumLacksItsAmount() {
        load("CREATE TABLE sale (id integer PRIMARY KEY, shop integer NOT NULL, amount integer)");
        target().execute("CREATE TABLE total (shop integer PRIMARY KEY, amount integer CHECK (amount < 10))");
        Rowcast worker = worker(
                "tables: [{name: sale, into: [{table: total, columns: {shop: {copy: shop, key: true}, amount: {additive: true}}}]}]",
                target());
        worker.runOnce().assertExit(0);
        load("INSERT INTO sale VALUES (1, 7, 50)");
        worker.runOnce().assertFails(3, "shop=7");

        String id = worker.errors().get(0).path("id").asText();
        assertThat(worker.command("errors", "skip", id).assertExit(0).printed())
                .contains("shop=7", "lack that change's amount", "by hand");
    }

    @Test
    void aForeignMessageOrARefusedRowStopsTheStreamAndLosesNothing() throws Exception {
        loadPlainTable();
        Rowcast worker = worker();
        worker.runOnce().assertExit(0);
        target().execute("ALTER TABLE t ADD CHECK (v <> 'bad')");
        load("INSERT INTO t VALUES (3, 'bad'), (4, 'good')");
        worker.runOnce().assertFails(3, "id=3");
        worker.command("errors", "skip", worker.errors().get(0).path("id").asText());
        worker.runOnce().assertExit(0);
        target().assertHolds("t", "1|a", "2|b", "4|good");

        long offset;
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", broker().servers()), new StringSerializer(), new StringSerializer())) {
            offset = producer.send(new ProducerRecord<>(topic, "something else altogether"))
                    .get()
                    .offset();
        }
        load("UPDATE t SET v = 'c' WHERE id = 3");
        worker.runOnce().assertFails(3, "topic " + topic + ", partition 0, at offset " + offset);
        rowcast().command("resync", "main").assertExit(0);
        assertCarried("t");
    }

    @Test
    void aRestoredTargetCatchesUpAndNewRulesWaitForACut() {
        loadPlainTable();
        assertCarried("t");
        Runnable restore = target().backUp();
        load("UPDATE t SET v = 'x'");
        Rowcast worker = worker();
        worker.runOnce().assertExit(0);
        restore.run();
        worker.runOnce().assertExit(0);
        assertEqual(target(), "t");

        worker = worker(
                "tables: [{name: t, into: [{table: t, columns: {id: {copy: id, key: true}, v: {const: same}}}]}]",
                target());
        worker.runOnce().assertFails(3, "is older than its target");
        rowcast().command("resync", "main").assertExit(0);
        worker.runOnce().assertExit(0);
        target().assertHolds("t", "1|same", "2|same");
    }

    @Test
    void aChangeOfThePublishersFilterTakesRowsAway() {
        loadPlainTable();
        assertCarried("t");
        publish("tables: [{name: t, filter: 'id > 1'}]");
        drain();
        worker().runOnce().assertExit(0);
        target().assertHolds("t", "2|b");
    }

    @Test
    void withNoLoadOnlyLaterChangesArrive() {
        onBoth(PLAIN_TABLE);
        publish("tables: ['*'], load: none");
        load("INSERT INTO t VALUES (1, 'before')");
        load("INSERT INTO t VALUES (2, 'after')", "CREATE TABLE fresh (id integer PRIMARY KEY)");
        load("INSERT INTO fresh VALUES (1)");
        worker().runOnce().assertExit(0);
        target().assertHolds("t", "2|after");
        target().assertHolds("fresh", "1");
    }

    @Test
    void oneNodeMayPublishSeveralStreamsAndApplyThem() {
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE u (id integer PRIMARY KEY)",
                        "INSERT INTO t VALUES (1, 'a')",
                        "INSERT INTO u VALUES (2)");
        String pipes = """
                links: {source: %s, target: %s, bus: %s}
                pipes:
                  one: {from: source, to: [bus], tables: [t]}
                  two: {from: source, to: [bus], tables: [u]}
                """.formatted(source().settings(), target().settings(), bus(""));
        rowcast()
                .configure(
                        pipes
                                + "  ts: {from: bus, to: [target], tables: [t]}\n  us: {from: bus, to: [target], tables: [u]}\n");
        assertConverges("t", "u");
        source().execute("DELETE FROM u");
        assertConverges("t", "u");
        worker().runOnce().assertRefused("more than one", prefix + ".rowcast.one", prefix + ".rowcast.two");
    }

    @Test
    void whatAWorkerCouldNotHandOnIsRefused() {
        Map.of(
                        "tables: [t], on_error: park", "parked rows would stay behind",
                        "tables: [t], on_schema_change: ignore", "what was ignored",
                        "tables: [t], capture: log", "needs no `capture`",
                        "tables: [t], reconcile: [{cron: '0 0 * * *', repair: true}]", "no tables to reconcile",
                        "tables: [{name: t, route: {parent: u}}]", "only by a column or a script",
                        "tables: [{name: t, into: [{table: t, columns: {v: {hash: v}}}]}]", "`hash_key`")
                .forEach((settings, words) ->
                        worker(settings, target()).command("check").assertRefused(words));
        source().execute(PLAIN_TABLE);
        publish("tables: [{name: t, into: [{table: t, on_delete: ignore}]}]");
        rowcast().runOnce().assertRefused("whole rows", "workers");
    }

    @Test
    void workersThatAllTakeAStreamForTheirsRepeatNothing() {
        String[] bags = IntStream.range(0, 12).mapToObj(n -> "bag" + n).toArray(String[]::new);
        Stream.of(bags).forEach(bag -> source().execute("CREATE TABLE " + bag + " (v integer)"));
        List<Rowcast> workers = Stream.generate(this::worker).limit(3).toList();
        for (int round = 0; round < 3; round++) {
            Stream.of(bags)
                    .forEach(bag ->
                            source().execute("INSERT INTO " + bag + " SELECT g % 7 FROM " + source().series(300)));
            drain();
            if (round == 2) {
                target().execute("TRUNCATE bag0, bag11");
                rowcast().command("resync", "main").assertExit(0);
            }
            workers.stream()
                    .map(worker -> new Background<>(worker::runOnce))
                    .toList()
                    .forEach(Background::finish);
            workers.get(0).runOnce().assertExit(0);
            assertEqual(target(), bags);
        }
    }
}
