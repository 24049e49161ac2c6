package io.rowcast.kafka.batch;

import io.rowcast.core.RowcastException;
import io.rowcast.kafka.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/** This process's membership of a link's consumer group, which says which streams it is to apply. */
public final class WorkerGroup {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration LEAVING = Duration.ofSeconds(1);

    /** Both of a consumer's threads wake after each backoff, even with nothing to retry. */
    private static final Map<String, Object> DEFAULTS =
            Map.of("session.timeout.ms", 10_000, "heartbeat.interval.ms", 1000, "retry.backoff.ms", 500);

    private final Cluster cluster;
    private final Set<String> claimed = ConcurrentHashMap.newKeySet();
    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private volatile Set<String> offered = Set.of();
    private volatile Set<String> granted = Set.of();
    private volatile @Nullable RowcastException failure;
    private volatile boolean closed;
    private @Nullable Thread thread;

    /** A stream that this worker can apply. */
    public final class Claim implements AutoCloseable {
        private final String stream;

        private Claim(String stream) {
            this.stream = stream;
        }

        public String stream() {
            return stream;
        }

        /** It may be out of date, and so two workers may both say yes. */
        public boolean isGranted() {
            RowcastException known = failure;
            if (known != null && !granted.contains(stream)) {
                throw known;
            }
            return granted.contains(stream);
        }

        @Override
        public void close() {
            claimed.remove(stream);
        }
    }

    public WorkerGroup(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Joins the group, if this is the first. */
    public synchronized Claim claim(String pipe, String stream) {
        // A member must subscribe to something, though it is given no partition.
        topics.add(cluster.settings().ownTopic(pipe));
        claimed.add(stream);
        if (thread == null) {
            thread = new Thread(this::belong, "group " + cluster.settings().link());
            thread.setDaemon(true);
            thread.start();
        }
        return new Claim(stream);
    }

    StreamAssignor.Offer offer() {
        offered = Set.copyOf(claimed);
        return new StreamAssignor.Offer(offered, granted);
    }

    void granted(Set<String> streams) {
        granted = streams;
        failure = null;
    }

    private void belong() {
        while (!closed) {
            try {
                cluster.run(this::poll);
            } catch (RowcastException thrown) {
                failure = thrown;
                LockSupport.parkNanos(closed ? 0 : PAUSE_AFTER_FAILURE.toNanos());
            }
        }
    }

    private void poll() {
        Map<String, Object> settings = new HashMap<>(DEFAULTS);
        settings.put(
                "group.id",
                "rowcast."
                        + cluster.settings()
                                .topicPrefix()
                                .orElse(cluster.settings().link()));
        settings.keySet().removeAll(cluster.settings().properties().keySet());
        settings.put("group.protocol", "classic");
        settings.put("partition.assignment.strategy", List.of(StreamAssignor.class));
        settings.put(StreamAssignor.MEMBER, this);
        KafkaConsumer<byte[], byte[]> consumer = cluster.consumer(settings);
        try {
            consumer.subscribe(List.of(topics.iterator().next()));
            while (!closed) {
                consumer.poll(POLL);
                // Kafka forgets a request that is made in the middle of a rebalance.
                if (!claimed.equals(offered)) {
                    consumer.enforceRebalance();
                }
            }
        } finally {
            consumer.close(CloseOptions.timeout(LEAVING));
        }
    }

    /** Leaves the group, so that the others take over at once. */
    public void close() {
        closed = true;
        try {
            Thread running;
            synchronized (this) {
                running = thread;
            }
            if (running != null) {
                running.join(LEAVING.multipliedBy(2).toMillis());
            }
        } catch (InterruptedException impatient) {
            Thread.currentThread().interrupt();
        }
    }
}
