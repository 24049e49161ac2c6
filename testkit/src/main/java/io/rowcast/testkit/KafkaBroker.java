package io.rowcast.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A real Kafka broker that is its own controller, on loopback ports and in a temporary folder. It has a JVM of its own,
 * since it cannot start in the awkward locale that the tests run in.
 */
public final class KafkaBroker implements AutoCloseable {
    private static final Map<String, String> QUICK = Map.ofEntries(
            Map.entry("process.roles", "broker,controller"),
            Map.entry("node.id", "1"),
            Map.entry("controller.listener.names", "CONTROLLER"),
            Map.entry("inter.broker.listener.name", "PLAINTEXT"),
            Map.entry("offsets.topic.replication.factor", "1"),
            Map.entry("offsets.topic.num.partitions", "1"),
            Map.entry("transaction.state.log.replication.factor", "1"),
            Map.entry("transaction.state.log.min.isr", "1"),
            Map.entry("transaction.state.log.num.partitions", "1"),
            Map.entry("auto.create.topics.enable", "false"),
            Map.entry("group.initial.rebalance.delay.ms", "0"),
            Map.entry("group.min.session.timeout.ms", "500"),
            Map.entry("broker.session.timeout.ms", "30000"),
            Map.entry("broker.heartbeat.interval.ms", "200"),
            Map.entry("log.cleaner.dedupe.buffer.size", "2097152"),
            Map.entry("log.index.size.max.bytes", "1048576"),
            Map.entry("num.network.threads", "2"),
            Map.entry("num.io.threads", "4"),
            Map.entry("background.threads", "2"));

    private static @Nullable KafkaBroker shared;

    private final Path folder = Folders.temporary("rowcast-kafka");
    private final int port;
    private final int securePort = PostgresServer.freePort();
    private final Map<String, String> settings = new HashMap<>(QUICK);
    private final int compilerLevel;
    private @Nullable Process process;

    /** The one broker of this JVM, which no test may stop. Tests keep apart by {@link #uniquePrefix}. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            shared = start(Map.of());
        }
        return shared;
    }

    /** A broker of one's own. With {@code sasl.enabled.mechanisms}, it also takes SASL_SSL at {@link #secureUrl}. */
    public static KafkaBroker start(Map<String, String> more) {
        return new KafkaBroker(PostgresServer.freePort(), more, 1);
    }

    /** One that tells its clients to come through this relay, which leads to that port. */
    public static KafkaBroker startBehind(Relay relay, int port) {
        return new KafkaBroker(port, Map.of("advertised.listeners", "PLAINTEXT://127.0.0.1:" + relay.port()), 1);
    }

    /** Starts broker 2 of this one's cluster. */
    public KafkaBroker startSecond() {
        int second = PostgresServer.freePort();
        Map<String, String> joining = new HashMap<>(
                Map.of("process.roles", "broker", "node.id", "2", "listeners", "PLAINTEXT://127.0.0.1:" + second));
        Stream.of(KafkaProcess.CLUSTER_ID, "controller.quorum.voters")
                .forEach(key -> joining.put(key, settings.get(key)));
        return new KafkaBroker(second, joining, compilerLevel);
    }

    /** With the JVM's best compiler, which pays only in long runs. */
    public static KafkaBroker startForBenchmark() {
        return new KafkaBroker(PostgresServer.freePort(), Map.of(), 4);
    }

    /** A topic prefix that no other test has. */
    public static String uniquePrefix() {
        return "t" + UUID.randomUUID().toString().substring(0, 8);
    }

    private KafkaBroker(int port, Map<String, String> more, int compilerLevel) {
        this.port = port;
        this.compilerLevel = compilerLevel;
        String controller = "127.0.0.1:" + PostgresServer.freePort();
        String secure = more.containsKey("sasl.enabled.mechanisms") ? ",SASL_SSL://127.0.0.1:" + securePort : "";
        settings.put("listeners", "PLAINTEXT://" + servers() + ",CONTROLLER://" + controller + secure);
        settings.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("log.dirs", folder.resolve("logs").toString());
        settings.put(KafkaProcess.CLUSTER_ID, Uuid.randomUuid().toString());
        settings.putAll(more);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        restart();
    }

    /** {@code HOST:PORT}. */
    public String servers() {
        return "127.0.0.1:" + port;
    }

    public String url() {
        return "kafka://" + servers();
    }

    public String secureUrl() {
        return "kafka://127.0.0.1:" + securePort;
    }

    /** The caller closes it. */
    public Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", servers()));
    }

    /** The topic's committed messages, a partition after another. It waits for the transactions that are open. */
    public List<Message> messages(String topic) {
        List<Message> messages = new ArrayList<>();
        read(topic, messages::add);
        return messages;
    }

    /** As {@link #messages}, for more than fit in memory. */
    public void read(String topic, Consumer<Message> receiver) {
        try (KafkaConsumer<String, String> everything = consumer("read_uncommitted");
                KafkaConsumer<String, String> committed = consumer("read_committed")) {
            List<TopicPartition> partitions = everything.partitionsFor(topic).stream()
                    .map(each -> new TopicPartition(topic, each.partition()))
                    .sorted(Comparator.comparingInt(TopicPartition::partition))
                    .toList();
            Map<TopicPartition, Long> ends = everything.endOffsets(partitions);
            long deadline = System.nanoTime() + 5 * Patience.LIMIT.toNanos();
            for (TopicPartition partition : partitions) {
                committed.assign(List.of(partition));
                while (committed.position(partition) < ends.getOrDefault(partition, 0L)) {
                    if (System.nanoTime() > deadline) {
                        throw new AssertionError("a transaction stays open in topic " + topic);
                    }
                    committed.poll(Duration.ofMillis(10)).forEach(record -> receiver.accept(Message.of(record)));
                }
            }
        }
    }

    private KafkaConsumer<String, String> consumer(String isolation) {
        return new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        servers(),
                        "isolation.level",
                        isolation,
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        10),
                new StringDeserializer(),
                new StringDeserializer());
    }

    /** Shuts it down in good order, and keeps the topics. */
    public synchronized void stop() {
        if (process != null) {
            try {
                process.getOutputStream().close();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            process.onExit().join();
            process = null;
        }
    }

    /** Starts it again on the same ports, after stopping it if it runs. */
    public synchronized void restart() {
        stop();
        Path file = folder.resolve("server.properties");
        Path errors = folder.resolve("errors.txt");
        Properties all = new Properties();
        all.putAll(settings);
        try {
            try (Writer writer = Files.newBufferedWriter(file)) {
                all.store(writer, null);
            }
            process = JavaCommand.of(KafkaProcess.class)
                    .with("-Xmx512m", "-XX:TieredStopAtLevel=" + compilerLevel, "-Duser.language=en")
                    .process(file.toString())
                    .redirectError(errors.toFile())
                    .start();
            if (process.inputReader(UTF_8).lines().noneMatch(KafkaProcess.READY::equals)) {
                throw new IllegalStateException("the broker did not start:\n" + Files.readString(errors));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public synchronized void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
        Folders.delete(folder);
    }
}
