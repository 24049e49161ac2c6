package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.KafkaBroker;
import io.rowcast.testkit.Message;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Relay;
import io.rowcast.testkit.Rowcast;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Transactions that end while their partitions' only broker is away, which is when Kafka leaves them hanging. The cases
 * share one outage, since brokers are slow to start.
 */
class HangingTransactionTest extends WorkersScenario {
    private static final List<String> ONCE_EACH =
            List.of("r {id:1} null {id:1}", "c {id:2} null {id:2}", "c {id:3} null {id:3}");

    private final int port = Relay.freePort();
    private final Relay relay = new Relay(port);
    private final KafkaBroker coordinator = KafkaBroker.startBehind(relay, port);
    private final Admin admin = coordinator.admin();
    private final List<Fixture> sources = new ArrayList<>();
    private final List<AutoCloseable> toClose = new ArrayList<>(List.of(relay, coordinator, admin));

    @Override
    KafkaBroker broker() {
        return coordinator;
    }

    @AfterEach
    void closeAll() throws Exception {
        relay.release();
        for (int i = toClose.size() - 1; i >= 0; i--) {
            toClose.get(i).close();
        }
    }

    @Test
    @Timeout(420)
    void aKnownCommitArrivesOnceAndAnyOtherIsABreak() throws Exception {
        // This puts the log of transactions on the first broker.
        admin.fenceProducers(List.of("first")).all().get();
        KafkaBroker leader = coordinator.startSecond();
        toClose.add(1, leader);
        Rowcast running = publisher("running", "debezium", "running.main.t");
        Rowcast restarted = publisher("restarted", "debezium", "restarted.main.t");
        Rowcast batches = publisher(prefix, "rowcast", prefix + ".rowcast." + prefix);
        Rowcast forgotten = publisher("forgotten", "debezium", "forgotten.main.t");
        Rowcast aborted = publisher("aborted", "debezium", "aborted.main.t");
        aborted.runOnce().assertExit(0);
        List<Rowcast> live = List.of(running, restarted, batches, forgotten);
        List<Background<Outcome>> nodes = new ArrayList<>();
        for (Rowcast each : live) {
            nodes.add(each.start());
            each.awaitInStep();
        }

        KafkaProducer<String, String> givingUp = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        coordinator.servers(),
                        "transactional.id",
                        transactionalId("aborted"),
                        "transaction.timeout.ms",
                        900_000),
                new StringSerializer(),
                new StringSerializer());
        toClose.add(givingUp);
        givingUp.initTransactions();
        givingUp.beginTransaction();
        givingUp.send(new ProducerRecord<>("aborted.main.t", "never", "shown")).get();
        // A request begins with its length and its kind.
        relay.hold(request -> request.startsWith("\0" + (char) ApiKeys.END_TXN.id, Integer.BYTES));
        sources.forEach(source -> source.execute("INSERT INTO t VALUES (2), (3)"));
        eventually(
                () -> assertThat(String.join(" ", relay.held())).contains("running", "restarted", prefix, "forgotten"));
        leader.stop();
        eventually(() -> assertThat(admin.describeTopics(List.of("aborted.main.t"))
                        .allTopicNames()
                        .get()
                        .get("aborted.main.t")
                        .partitions())
                .allMatch(partition -> partition.leader() == null));
        relay.release();
        givingUp.abortTransaction();
        eventually(() -> assertThat(admin.listTransactions().all().get())
                .extracting(TransactionListing::state)
                .doesNotContain(
                        TransactionState.ONGOING, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
        nodes.subList(1, nodes.size()).forEach(Background::stop);
        admin.fenceProducers(List.of(transactionalId("forgotten"))).all().get();
        leader.restart();
        for (String name : List.of("restarted.main.t", prefix + ".rowcast", "forgotten.rowcast", "aborted.main.t")) {
            assertHanging(name);
        }

        running.awaitInStep();
        assertThat(eventsOf("running")).isEqualTo(ONCE_EACH);

        restarted.command("check").assertExit(0);
        assertHanging("restarted.main.t");
        restarted.runOnce().assertExit(0);
        assertThat(eventsOf("restarted")).isEqualTo(ONCE_EACH);

        batches.runOnce().assertExit(0);
        worker().runOnce().assertExit(0);
        target().assertHolds("t", "1", "2", "3");

        assertBreaksUntilResync(aborted, "aborted");
        assertBreaksUntilResync(forgotten, "forgotten");
    }

    private void assertBreaksUntilResync(Rowcast publisher, String name) {
        assertThat(publisher.runOnce().printed()).contains("break in continuity", "resync");
        publisher.command("resync", name).assertExit(0);
        assertThat(eventsOf(name))
                .containsExactly("r {id:1} null {id:1}", "r {id:2} null {id:2}", "r {id:3} null {id:3}");
    }

    /** Its pipe and its prefix have this name, and both its topics are on the second broker. */
    private Rowcast publisher(String name, String format, String written) throws Exception {
        Map<Integer, List<Integer>> onSecond = Map.of(0, List.of(2));
        admin.createTopics(List.of(
                        new NewTopic(written, onSecond),
                        new NewTopic(name + ".rowcast", onSecond).configs(Map.of("cleanup.policy", "compact"))))
                .all()
                .get();
        Path own = Files.createDirectory(folder.resolve(name));
        Fixture source = Engine.SQLITE.create("source", own);
        sources.add(source);
        source.execute("CREATE TABLE t (id integer PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        Rowcast node = new Rowcast(Product.PROGRAM, own, capture());
        toClose.addAll(List.of(source, node));
        node.link("source", source.settings(), source.environment());
        node.link(
                "bus",
                "{url: '%s', topic_prefix: %s, format: %s, properties: {request.timeout.ms: 240000, delivery.timeout.ms: 300000, max.block.ms: 240000}}"
                        .formatted(coordinator.url(), name, format),
                Map.of());
        node.pipes(name + ": from: source, to: [bus], tables: [t]");
        return node;
    }

    private static String transactionalId(String name) {
        return name + ".rowcast [\"" + name + "\",\"source\",\"bus\"]";
    }

    private void assertHanging(String name) {
        TopicPartition partition = new TopicPartition(name, 0);
        eventually(() -> assertThat(admin.describeProducers(List.of(partition))
                        .partitionResult(partition)
                        .get()
                        .activeProducers())
                .anyMatch(producer -> producer.currentTransactionStartOffset().isPresent()));
    }

    private List<String> eventsOf(String name) {
        return coordinator.messages(name + ".main.t").stream()
                .map(Message::summary)
                .toList();
    }
}
