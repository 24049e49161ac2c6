package io.rowcast.kafka;

import io.rowcast.core.RowcastException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The way to one link's brokers. It is safe for several threads, and connects on first use. */
public final class Cluster implements AutoCloseable {
    private static final Map<String, Object> DEFAULTS = Map.of(
            "default.api.timeout.ms", 10_000,
            "request.timeout.ms", 10_000,
            "retry.backoff.ms", 25,
            "enable.metrics.push", false,
            "metric.reporters", "");

    private final KafkaSettings settings;
    private final KafkaErrors errors;

    // Weak, because their users close them.
    private final Set<KafkaConsumer<byte[], byte[]>> consumers = Collections.newSetFromMap(new WeakHashMap<>());
    private final Set<KafkaProducer<byte[], byte[]>> producers = Collections.newSetFromMap(new WeakHashMap<>());

    private @Nullable Admin admin;
    private volatile boolean closed;

    public Cluster(KafkaSettings settings) {
        this.settings = settings;
        this.errors = new KafkaErrors(settings);
    }

    public KafkaSettings settings() {
        return settings;
    }

    /** Shared: the caller leaves it open. */
    public synchronized Admin admin() {
        if (admin == null || closed) {
            admin = make(() -> Admin.create(configuration(Map.of(), Map.of())));
        }
        return admin;
    }

    /**
     * Reads what is committed, commits no offset, resets none and creates no topic. The caller closes it.
     *
     * @param more settings that hold whatever the link's properties say
     */
    public synchronized KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> more) {
        Map<String, Object> defaults = Map.of(
                "isolation.level",
                "read_committed",
                "enable.auto.commit",
                false,
                "auto.offset.reset",
                "none",
                "allow.auto.create.topics",
                false,
                "fetch.max.bytes",
                4 << 20);
        KafkaConsumer<byte[], byte[]> consumer = make(() -> new KafkaConsumer<>(
                configuration(defaults, more), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        consumers.add(consumer);
        return consumer;
    }

    /** The link's properties replace the {@code defaults}. The caller closes it. */
    public synchronized KafkaProducer<byte[], byte[]> producer(String transactionalId, Map<String, Object> defaults) {
        KafkaProducer<byte[], byte[]> producer = make(() -> new KafkaProducer<>(
                configuration(defaults, Map.of("transactional.id", transactionalId)),
                new ByteArraySerializer(),
                new ByteArraySerializer()));
        producers.add(producer);
        return producer;
    }

    private Map<String, Object> configuration(Map<String, Object> defaults, Map<String, Object> fixed) {
        Map<String, Object> all = new HashMap<>(DEFAULTS);
        all.putAll(defaults);
        if (settings.properties().containsKey("request.timeout.ms")) {
            // Kafka refuses one that is shorter than a request's.
            all.remove("default.api.timeout.ms");
        }
        all.putAll(settings.properties());
        all.putAll(fixed);
        all.put("bootstrap.servers", settings.servers());
        return all;
    }

    private <T> T make(Supplier<T> client) {
        if (closed) {
            throw errors.closed();
        }
        try {
            return client.get();
        } catch (KafkaException failure) {
            throw errors.unusable(failure);
        }
    }

    /** Does work with the clients, and gives their failures as {@link RowcastException}s. */
    public <T> T call(Callable<T> work) {
        try {
            return work.call();
        } catch (KafkaException failure) {
            throw failure(failure);
        } catch (RuntimeException other) {
            throw closed && !(other instanceof RowcastException) ? errors.closed() : other;
        } catch (Exception failure) {
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw failure(failure);
        }
    }

    /** As {@link #call}, for work with no result. */
    public void run(Runnable work) {
        call(Executors.callable(work));
    }

    /** Sorts a failure that a client has reported. */
    public RowcastException failure(Throwable failure) {
        return closed ? errors.closed() : errors.sort(failure);
    }

    /** Asks the brokers. */
    public String id() {
        return call(() -> admin().describeCluster().clusterId().get());
    }

    /** Those of these topics that exist. */
    public Map<String, TopicDescription> describe(Collection<String> topics) {
        Map<String, TopicDescription> found = new HashMap<>();
        admin().describeTopics(topics)
                .topicNameValues()
                .forEach((name, answer) -> unless(UnknownTopicOrPartitionException.class, answer)
                        .ifPresent(topic -> found.put(name, topic)));
        return found;
    }

    /** Of those of these topics that exist. */
    public List<TopicPartition> partitions(Collection<String> topics) {
        return describe(topics).values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(each -> new TopicPartition(topic.name(), each.partition())))
                .toList();
    }

    public boolean haveLeaders(Collection<String> topics) {
        return describe(topics).values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(partition -> partition.leader() != null);
    }

    /** Creates those that are missing, and returns when a broker knows of them all. */
    public void createTopics(Collection<NewTopic> topics) {
        List<String> names = topics.stream().map(NewTopic::name).toList();
        Set<String> present = describe(names).keySet();
        List<NewTopic> missing =
                topics.stream().filter(topic -> !present.contains(topic.name())).toList();
        if (missing.isEmpty()) {
            return;
        }
        admin().createTopics(missing).values().values().forEach(answer -> unless(TopicExistsException.class, answer));
        // The controller answers before the brokers have heard.
        for (int attempt = 0; describe(names).size() < Set.copyOf(names).size(); attempt++) {
            if (attempt == 500) {
                throw failure(new UnknownTopicOrPartitionException("new topics have not reached the brokers"));
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** The answer; empty if it is that failure. */
    public <T> Optional<T> unless(Class<? extends KafkaException> expected, KafkaFuture<T> answer) {
        return unless(List.of(expected), answer);
    }

    /** The answer; empty if it is one of those failures. */
    public <T> Optional<T> unless(List<Class<? extends KafkaException>> expected, KafkaFuture<T> answer) {
        return call(() -> {
            try {
                return Optional.ofNullable(answer.get());
            } catch (ExecutionException failure) {
                if (expected.stream().anyMatch(kind -> kind.isInstance(failure.getCause()))) {
                    return Optional.empty();
                }
                throw failure;
            }
        });
    }

    /** Also frees the threads that wait in its clients. */
    @Override
    public synchronized void close() {
        closed = true;
        consumers.forEach(KafkaConsumer::wakeup);
        producers.forEach(producer -> producer.close(Duration.ZERO));
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
