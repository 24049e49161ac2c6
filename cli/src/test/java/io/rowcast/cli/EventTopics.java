package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.KafkaBroker;
import io.rowcast.testkit.Rowcast;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** Topics under a prefix of their own, written as a connector would write them. */
final class EventTopics implements AutoCloseable {
    final String prefix = KafkaBroker.uniquePrefix();

    private final Admin admin = KafkaBroker.shared().admin();
    private final KafkaProducer<String, String> producer = new KafkaProducer<>(
            Map.of("bootstrap.servers", KafkaBroker.shared().servers(), "linger.ms", 0, "retry.backoff.ms", 20),
            new StringSerializer(),
            new StringSerializer());
    private long clock;

    /** Writes a configuration with one pipe, named main, from these topics to a target. */
    void pipe(Rowcast rowcast, Fixture target, String format, String settings) {
        rowcast.configure("""
                links:
                  bus: {url: "%s", topic_prefix: %s, format: %s}
                  target: %s
                pipes:
                  main: {from: bus, to: [target], %s}
                """.formatted(
                        KafkaBroker.shared().url(),
                        prefix,
                        format,
                        target.settings(),
                        settings.strip().replace("\n", "\n    ")));
    }

    /** {@code table} has its schema before it. */
    void create(String table, int partitions) {
        create(table, partitions, Map.of());
    }

    void create(String table, int partitions, Map<String, String> settings) {
        admin.createTopics(List.of(new NewTopic(topic(table), partitions, (short) 1).configs(settings)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        eventually(() -> assertThat(admin.describeTopics(List.of(topic(table)))
                        .allTopicNames()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .handle((found, failure) -> found)
                        .join())
                .isNotNull());
    }

    void delete(String table) {
        admin.deleteTopics(List.of(topic(table)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        eventually(() -> assertThat(admin.listTopics()
                        .names()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join())
                .doesNotContain(topic(table)));
    }

    /** As retention would. */
    void removeBefore(String table, long offset) {
        admin.deleteRecords(Map.of(new TopicPartition(topic(table), 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** Leaves offsets that no reader is shown, as compaction does. */
    void leaveHole(String table) {
        try (KafkaProducer<String, String> undone = new KafkaProducer<>(
                Map.of("bootstrap.servers", KafkaBroker.shared().servers(), "transactional.id", prefix),
                new StringSerializer(),
                new StringSerializer())) {
            undone.initTransactions();
            undone.beginTransaction();
            assertThat(undone.send(new ProducerRecord<>(topic(table), 0, "{}", null)))
                    .succeedsWithin(Duration.ofMinutes(2));
            undone.abortTransaction();
        }
        // It waits for the marker.
        KafkaBroker.shared().read(topic(table), message -> {});
    }

    String topic(String table) {
        return prefix + "." + table;
    }

    void send(String table, int partition, String key, String value, Map<String, String> headers) {
        ProducerRecord<String, String> message = new ProducerRecord<>(topic(table), partition, key, value);
        headers.forEach((name, text) -> message.headers().add(name, text.getBytes(UTF_8)));
        assertThat(producer.send(message)).succeedsWithin(Duration.ofMinutes(2));
    }

    /**
     * A table of schema public in a new topic. Each column is a name and a type of Kafka Connect's, and the first is the
     * key. With no columns, the events have no schema and their key is {@code id}.
     */
    Sender table(String name, int partitions, String... columns) {
        create("public." + name, partitions);
        return sender("public." + name, columns);
    }

    Sender sender(String table, String... columns) {
        return new Sender(table, List.of(columns));
    }

    /** Rows are JSON with single quotes. */
    final class Sender {
        private final String table;
        private final List<String> columns;
        private int partition;
        private String source = "'connector':'postgresql'";

        private Sender(String table, List<String> columns) {
            this.table = table;
            this.columns = columns;
        }

        Sender with(String... others) {
            return new Sender(table, List.of(others));
        }

        Sender in(int number) {
            partition = number;
            return this;
        }

        /** Sets the fields of later events' {@code source}, beside its time. */
        Sender from(String fields) {
            source = fields;
            return this;
        }

        Sender create(String after) {
            return event("c", null, after, ++clock);
        }

        Sender update(String after) {
            return event("u", null, after, ++clock);
        }

        Sender delete(String before) {
            return event("d", before, null, ++clock).raw(key(before), null);
        }

        Sender tombstone(String row) {
            return raw(key(row), null);
        }

        Sender event(String op, String before, String after, long millis) {
            String payload = "{'before':%s,'after':%s,'source':{%s,'ts_ms':%d},'op':'%s','ts_ms':%4$d}"
                    .formatted(before, after, source, millis, op);
            String row = "{'type':'struct','optional':true,'fields':[" + fields(columns) + "],'field':";
            return raw(
                    op.equals("t") ? null : key(after == null ? before : after),
                    wrap("{'type':'struct','fields':[" + row + "'before'}," + row + "'after'}]}", payload));
        }

        Sender raw(String key, String value) {
            send(table, partition, key, value, Map.of());
            return this;
        }

        private String key(String row) {
            return wrap(
                    "{'type':'struct','fields':["
                            + fields(columns.stream().limit(1).toList()) + "]}",
                    row.replaceFirst("[,}].*", "}"));
        }

        private String wrap(String schema, String payload) {
            return (columns.isEmpty() ? payload : "{'schema':" + schema + ",'payload':" + payload + "}")
                    .replace('\'', '"');
        }

        private static String fields(List<String> columns) {
            return columns.stream()
                    .map(column -> column.split(" ", 3))
                    .map(parts -> "{'field':'%s','type':'%s','optional':true%s}"
                            .formatted(parts[0], parts[1], parts.length > 2 ? "," + parts[2] : ""))
                    .collect(joining(","));
        }
    }

    @Override
    public void close() {
        try (admin) {
            producer.close();
        }
    }
}
