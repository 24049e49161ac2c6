package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class EventTargetTest extends EventScenario {
    private static final String LARGE = "(SELECT string_agg(md5(g::text), '') FROM generate_series(1, %d) g)";

    @Test
    void rulesAndRoutesGiveWholeRows() throws Exception {
        source().execute(
                        "CREATE TABLE person (id int PRIMARY KEY, name text NOT NULL, secret text, land text)",
                        "INSERT INTO person VALUES (1, 'a', 'x', 'US'), (2, 'b', 'x', 'FR')");
        createTopic("shared", 3, Map.of());
        createTopic("compact", 1, Map.of("cleanup.policy", "compact"));
        publish("""
                tables: [{name: person, filter: "land == 'US'", into: [
                  {table: plain, columns: {id: id, loud: {script: "name + '!'"}}},
                  {table: soft, on_delete: update, columns: {id: id, name: name,
                    live: [{const: true, when: [insert, update]}, {const: false, when: [delete]}]}},
                  {table: shared, columns: {id: {copy: id, key: true}, kind: {const: person, key: true}}},
                  {table: compact, columns: {id: id}}]}]""");
        assertThat(rowcast().command("check", "--sql").assertExit(0).out())
                .contains("create topic " + topic("plain"), "topic " + prefix + ".rowcast");
        rowcast().runOnce().assertExit(0);
        source().transaction(
                        "UPDATE person SET name = 'c' WHERE id = 1",
                        "UPDATE person SET land = 'US' WHERE id = 2",
                        "DELETE FROM person WHERE id = 1",
                        "TRUNCATE person",
                        "INSERT INTO person VALUES (3, 'd', 'x', 'US')");
        rowcast().runOnce().assertExit(0);

        assertThat(events("plain"))
                .containsExactly(
                        "r {id:1} null {id:1,loud:a!}",
                        "u {id:1} {id:1,loud:a!} {id:1,loud:c!}",
                        "c {id:2} null {id:2,loud:b!}",
                        "d {id:1} {id:1,loud:c!} null",
                        "tombstone {id:1}",
                        "t null null null",
                        "c {id:3} null {id:3,loud:d!}");
        assertThat(events("soft"))
                .containsExactly(
                        "r {id:1} null {id:1,name:a,live:true}",
                        "u {id:1} {id:1,name:a,live:true} {id:1,name:c,live:true}",
                        "c {id:2} null {id:2,name:b,live:true}",
                        "u {id:1} {id:1,name:c,live:true} {id:1,name:c,live:false}",
                        "u {id:2} {id:2,name:b,live:true} {id:2,name:b,live:false}",
                        "c {id:3} null {id:3,name:d,live:true}");
        assertThat(events("shared"))
                .contains("d {id:2,kind:person} {id:2,kind:person} null")
                .noneMatch(event -> event.startsWith("t "));
        assertThat(events("compact")).endsWith("d {id:2} {id:2} null", "tombstone {id:2}", "c {id:3} null {id:3}");
        rowcast().command("compare", "p").assertExit(0);
    }

    @Test
    void checkRefusesWhatNoEventCanExpress() {
        source().execute(
                        "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE \"a b\" (id int); CREATE TABLE a_b (id int)");
        publish("""
                tables: ['a b', a_b, {name: t, into: [
                  {table: sums, columns: {id: id, n: {additive: n}}},
                  {table: born, columns: {id: id, at: {variable: system_timestamp, when: [insert]}}}]}]""");
        assertCheckFinds(
                "column n of sums adds to",
                "column at of born would keep its value",
                "would share topic " + topic("a_b"));

        publish("tables: [t]");
        rowcast().pipes("p: from: source, to: [bus], tables: [t]", "q: from: source, to: [bus], tables: [t]");
        assertCheckFinds("would both write table " + topic("t"));

        rowcast().link("bus", """
                {url: 'kafka://me:hunter2@127.0.0.1', format: avro, topic_prefix: 'a b', properties:
                    {acks: 1, transactional.id: x, security.protocal: SSL, linger.ms: hunter2}}""", Map.of("UNUSED", "hunter2"));
        rowcast().pipes("p: from: source, to: [bus], tables: [t]");
        assertCheckFinds(
                "not a list of Kafka brokers",
                "`format` cannot be",
                "`topic_prefix` cannot be",
                "acks is Rowcast's to set",
                "transactional.id is Rowcast's to set",
                "the nearest is security.protocol",
                "linger.ms has a value");

        rowcast().link("bus", """
                {url: '%s', properties:
                    {security.protocol: SSL, ssl.truststore.type: PEM, ssl.truststore.location: ca.pem}}""".formatted(broker().url()), Map.of());
        rowcast().pipes("p: from: source, to: [bus], tables: [t]");
        assertCheckFinds("ca.pem, which its `properties` name");
    }

    @Test
    void anEventThatDoesNotFitStopsTheStreamOrIsParked() throws Exception {
        source().execute("CREATE TABLE t (id int PRIMARY KEY, body text, n numeric, a int[])");
        createTopic("t", 1, Map.of("max.message.bytes", "20000"));
        publish("tables: [t]");
        rowcast().runOnce().assertExit(0);
        source().transaction(
                        "INSERT INTO t SELECT g, md5(g::text) FROM generate_series(101, 1100) g",
                        "INSERT INTO t VALUES (1, " + LARGE.formatted(300_000) + ")",
                        "UPDATE t SET n = 1 WHERE id = 1");
        rowcast().runOnce().assertFails(3, "topic " + topic("t"), "key (id=1)", "max.message.bytes");
        assertThat(events("t")).isEmpty();

        source().execute(
                        "INSERT INTO t VALUES (2, NULL, 'NaN'), (3, NULL, NULL); INSERT INTO t (id, a) VALUES (4, '{{1},{2}}')");
        publish("tables: [t], on_error: park");
        rowcast().runOnce().assertExit(1);
        assertThat(rowcast().errors().toString())
                .contains("key (id=1)", "column n holds NaN", "column a holds an array with several dimensions");
        assertThat(events("t")).hasSize(1001).last().asString().startsWith("c {id:3}");

        limitTopic("t", 20_000_000);
        source().execute("UPDATE t SET n = 2 WHERE id = 2; UPDATE t SET a = '{1}' WHERE id = 4");
        rowcast().command("errors", "retry");
        rowcast().runOnce().assertExit(0);
        assertThat(events("t").stream().skip(1001).map(event -> event.substring(0, 8)))
                .contains("c {id:1}", "c {id:2}", "c {id:4}");
        rowcast().command("compare", "p").assertExit(0);
    }

    @Test
    void aRowThatWasTooLargeDoesNotStopItsCorrection() throws Exception {
        source().execute("CREATE TABLE t (id int PRIMARY KEY, body text)");
        createTopic("t", 1, Map.of("max.message.bytes", "20000"));
        publish("tables: [t]");
        rowcast().runOnce().assertExit(0);
        source().execute("INSERT INTO t VALUES (1, repeat('x', 30000))", "UPDATE t SET body = 'small'");
        rowcast().runOnce().assertFails(3, "key (id=1)", "max.message.bytes");
        rowcast()
                .command("errors", "skip", rowcast().errors().get(0).path("id").asText())
                .assertExit(0);
        assertThat(events("t"))
                .singleElement()
                .asString()
                .startsWith("u {id:1}")
                .contains("small");
        rowcast().command("compare", "p").assertExit(0);
    }

    @Test
    void aLostTopicIsABreakThatResyncMendsWithoutRepeats() throws Exception {
        source().execute(
                        "CREATE TABLE t (id int PRIMARY KEY, v text, w text); CREATE TABLE bag (v text)",
                        "INSERT INTO t VALUES (1, 'a', 'w'), (2, 'b', 'w'), (3, 'c', 'w'); INSERT INTO bag VALUES ('x'), ('x'), ('y')");
        publish("tables: ['*']");
        rowcast().runOnce().assertExit(0);

        deleteTopic(prefix + ".rowcast");
        source().execute(
                        "UPDATE t SET v = 'B' WHERE id = 2; DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (4, 'd', 'w')");
        source().execute("DELETE FROM bag WHERE ctid = (SELECT min(ctid) FROM bag WHERE v = 'x')");
        rowcast().runOnce().assertFails(3, "break in continuity", "topic " + prefix + ".rowcast", "rowcast resync p");
        rowcast().command("resync", "p").assertExit(0);
        assertThat(events("t").stream().skip(3))
                .containsExactlyInAnyOrder(
                        "u {id:2} {id:2,v:b,w:w} {id:2,v:B,w:w}",
                        "d {id:3} {id:3,v:c,w:w} null",
                        "tombstone {id:3}",
                        "r {id:4} null {id:4,v:d,w:w}");
        assertThat(events("bag").stream().skip(3)).containsExactly("d null {v:x} null", "tombstone null");

        deleteTopic(topic("bag"));
        createTopic("bag", 1, Map.of());
        rowcast().runOnce().assertFails(3, "break in continuity", "topic " + topic("bag"));
        rowcast().command("resync", "p").assertExit(0);
        assertThat(events("bag")).containsExactlyInAnyOrder("r null null {v:x}", "r null null {v:y}");
        assertThat(events("t")).hasSize(7);

        publish("debezium-plain", "tables: ['*']");
        rowcast().runOnce().assertFails(3, "break in continuity");

        publish("tables: ['*']");
        assertThat(rowcast().command("uninstall").assertExit(0).printed()).contains("Removed the position");
        source().execute("UPDATE t SET v = 'A' WHERE id = 1");
        rowcast().runOnce().assertExit(0);
        assertThat(events("t").stream().skip(7)).containsExactly("u {id:1} {id:1,v:a,w:w} {id:1,v:A,w:w}");
    }

    @Test
    void theBacklogIsPublishedWhenATableGrows() {
        source().execute("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        publish("tables: [t]");
        rowcast().runOnce().assertExit(0);
        source().execute(
                        "UPDATE t SET v = 'c' WHERE id = 1",
                        "ALTER TABLE t ADD n int NOT NULL DEFAULT 7",
                        "UPDATE t SET v = 'd' WHERE id = 1");
        rowcast().runOnce().assertExit(0);

        assertThat(events("t").stream().skip(2))
                .containsExactly(
                        "u {id:1} {id:1,v:a,n:null} {id:1,v:c,n:null}",
                        "u {id:1} {id:1,v:c,n:7} {id:1,v:d,n:7}",
                        "u {id:2} {id:2,v:b,n:null} {id:2,v:b,n:7}");
        broker().messages(topic("t")).forEach(EventTypesTest::assertReadByConnect);
    }

    @Test
    void aPipeWithNoCaptureIsRepairedAndTheRepairUndone() {
        source().execute("CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        rowcast().captureBy("none");
        publish("tables: [t]");
        rowcast().runOnce().assertExit(0);
        source().execute("UPDATE t SET v = 'c' WHERE id = 1; DELETE FROM t WHERE id = 2");
        rowcast().command("compare", "p").assertExit(1);
        String run = rowcast()
                .command("resync", "p", "--json")
                .assertExit(0)
                .json()
                .required("run")
                .asText();
        rowcast().command("resync", "p", "--undo", run).assertExit(0);

        assertThat(events("t").stream().skip(2))
                .containsExactlyInAnyOrder(
                        "u {id:1} {id:1,v:a} {id:1,v:c}",
                        "d {id:2} {id:2,v:b} null",
                        "tombstone {id:2}",
                        "u {id:1} {id:1,v:c} {id:1,v:a}",
                        "r {id:2} null {id:2,v:b}");
    }
}
