package io.rowcast.kafka.intake;

import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import io.rowcast.kafka.Cluster;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers which of a stream's topics there are, and where they begin and end. */
final class Topics {
    private static final Duration FRESH_FOR = Duration.ofSeconds(1);

    /** Rowcast's own topics under a prefix look like tables of this schema. */
    private static final String RESERVED_SCHEMA = "rowcast";

    private final Cluster cluster;
    private final String pipe;
    private final String prefix;
    private final Reading reading;
    private @Nullable String schema;
    private @Nullable Map<String, Topic> known;
    private Set<String> everyName = Set.of();
    private List<TableName> all = List.of();
    private long listedNanos;
    private Map<TableName, Topic> lastListed = Map.of();

    Topics(Cluster cluster, String pipe, Reading reading) {
        this.cluster = cluster;
        this.pipe = pipe;
        this.prefix = cluster.settings().prefix(pipe) + ".";
        this.reading = reading;
    }

    String schema() {
        if (schema == null) {
            schema = reading.ownSchema();
        }
        return schema;
    }

    void useSchema(String own) {
        schema = own;
        forget();
    }

    /** The next listing is to be a fresh one. */
    void forget() {
        known = null;
    }

    /** By name. */
    Map<String, Topic> selected() {
        if (known == null || System.nanoTime() - listedNanos > FRESH_FOR.toNanos()) {
            known = list(Objects.requireNonNullElse(known, Map.of()));
            listedNanos = System.nanoTime();
            lastListed = known.values().stream()
                    .collect(Collectors.toMap(Topic::table, topic -> topic, (one, other) -> one));
        }
        return known;
    }

    /** As at the last listing, so that a stream can be planned while Kafka is away. */
    Optional<Topic> of(TableName table) {
        return Optional.ofNullable(lastListed.get(table));
    }

    /** The tables of all topics under the prefix, at the last listing. */
    List<TableName> all() {
        return all;
    }

    /** Those under any prefix too. */
    Set<String> names() {
        return everyName;
    }

    String qualified(TableName table) {
        return (table.schema().isEmpty() ? schema() : table.schema()) + "." + table.name();
    }

    private Map<String, Topic> list(Map<String, Topic> earlier) {
        Map<TableName, String> names = new HashMap<>();
        everyName = cluster.call(() -> cluster.admin().listTopics().names().get());
        everyName.forEach(name -> tableOf(name).ifPresent(table -> names.put(table, name)));
        all = List.copyOf(names.keySet());
        names.keySet().retainAll(reading.select(all, schema()));
        Map<String, Topic> topics = new TreeMap<>();
        cluster.describe(names.values()).forEach((name, found) -> {
            String id = found.topicId().toString();
            Topic same = earlier.get(name);
            topics.put(
                    name,
                    new Topic(
                            name,
                            id,
                            found.partitions().size(),
                            tableOf(name).orElseThrow(),
                            (same != null && same.id().equals(id)) ? same.deletesKept() : deletesKept(name)));
        });
        return topics;
    }

    private Optional<Duration> deletesKept(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return cluster.unless(
                        AuthorizationException.class,
                        cluster.admin().describeConfigs(List.of(resource)).all())
                .map(configs -> configs.get(resource))
                .filter(config -> config.get(TopicConfig.CLEANUP_POLICY_CONFIG)
                        .value()
                        .contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                .map(config -> Duration.ofMillis(Long.parseLong(
                        config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value())));
    }

    Optional<TableName> tableOf(String topic) {
        String[] parts =
                topic.startsWith(prefix) ? topic.substring(prefix.length()).split("\\.", 2) : new String[0];
        return parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty() || parts[0].equals(RESERVED_SCHEMA)
                ? Optional.empty()
                : Optional.of(new TableName(parts[0].equals(schema()) ? "" : parts[0], parts[1]));
    }

    String prefix() {
        return prefix;
    }

    Map<TopicPartition, Long> beginnings(Collection<Topic> topics) {
        return offsets(topics, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** As far as they can be read now, which is not past a transaction that is open. */
    Map<TopicPartition, Long> ends(Collection<Topic> topics) {
        return offsets(topics, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    Map<TopicPartition, Long> written(Collection<Topic> topics) {
        return offsets(topics, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    private Map<TopicPartition, Long> offsets(Collection<Topic> topics, OffsetSpec which, IsolationLevel level) {
        Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
        topics.forEach(topic -> topic.partitions().forEach(partition -> asked.put(partition, which)));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        if (!asked.isEmpty()) {
            cluster.call(() -> cluster.admin()
                            .listOffsets(asked, new ListOffsetsOptions(level))
                            .all()
                            .get())
                    .forEach((partition, found) -> offsets.put(partition, found.offset()));
        }
        return offsets;
    }

    /** Fails as broken unless the topics that the checkpoint has read are still the same ones. */
    void requireSame(Checkpoint at) {
        at.topics().forEach((name, progress) -> {
            Topic now = selected().get(name);
            if (now != null && !now.id().equals(progress.id())) {
                throw broken("topic " + name + " was deleted and made again");
            } else if (now == null
                    && tableOf(name)
                            .filter(table ->
                                    !reading.select(List.of(table), schema()).isEmpty())
                            .isPresent()) {
                throw broken("topic " + name + " was deleted");
            }
        });
    }

    /** Fails as broken unless these partitions still hold everything after the checkpoint. A partition that is new must be whole. */
    void requireKept(Checkpoint at, Map<TopicPartition, Long> beginnings, Map<TopicPartition, Long> ends) {
        beginnings.forEach((partition, beginning) -> {
            long next = at.offset(partition).orElse(at.topics().containsKey(partition.topic()) ? 0 : beginning);
            String subject = "topic " + partition.topic() + ", partition " + partition.partition();
            if (next < beginning) {
                throw broken(subject + " now begins at offset " + beginning
                        + ", and retention has removed the messages from offset " + next + " before they were read");
            } else if (next > ends.getOrDefault(partition, next) && next > beginning) {
                throw broken(subject + " ends before offset " + next + ", up to which it had been read");
            }
        });
    }

    RowcastException broken(String what) {
        return RowcastException.broken(
                what,
                "have the publisher send a new snapshot, and empty the target's tables, since deletes may have been missed; then "
                        + startAgain());
    }

    String startAgain() {
        return "run `rowcast uninstall " + pipe + "`, after which the pipe reads its topics from their beginning";
    }
}
