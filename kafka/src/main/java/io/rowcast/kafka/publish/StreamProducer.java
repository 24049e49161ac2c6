package io.rowcast.kafka.publish;

import io.rowcast.core.RowcastException;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.Transactions.Fate;
import io.rowcast.kafka.publish.Transactions.Stretch;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Metric;
import org.jspecify.annotations.Nullable;

/** The one producer that all of a stream's sessions in this process share, since a second would fence the first. */
final class StreamProducer {
    /** The properties that a single message must fit into. */
    static final List<String> SIZES = List.of("max.request.size", "buffer.memory");

    /** The most that brokers allow unless they are told otherwise. A batch is one transaction, however large. */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    /** The producer's own limit would also cap a single message, which only the topic's should. */
    private static final int MOST_BUFFERED_BYTES = 8 << 20;

    private final Cluster cluster;
    private final Positions positions;
    private final Supplier<Topics> topics;
    private volatile @Nullable KafkaProducer<byte[], byte[]> producer;
    private volatile DoubleSupplier buffered = () -> 0;

    /** Whether a transaction has begun since the brokers last showed that none hangs. */
    private volatile boolean unaudited;

    /** Whether the last transaction was undone, so that the next must not commit what that may have left hanging. */
    private volatile boolean aborted;

    /** Apart from the positions' topic. {@code filler} is as in {@link TopicFormat#filler}. */
    record Topics(Set<String> names, Optional<byte[]> filler) {}

    StreamProducer(Cluster cluster, Positions positions, Supplier<Topics> topics) {
        this.topics = topics;
        this.cluster = cluster;
        this.positions = positions;
    }

    /** Fences any older producer, and ends its transaction. From then on, only this one moves the position. */
    synchronized KafkaProducer<byte[], byte[]> claim() {
        KafkaProducer<byte[], byte[]> claimed = producer;
        if (claimed != null && positions.hasTopic() && (!aborted || unended().isEmpty())) {
            aborted = false;
            return claimed;
        }
        discard();
        positions.createTopic();
        if (TopicLimits.read(cluster, positions.topic()).expires()) {
            throw RowcastException.setup(
                    cluster.settings() + ": topic " + positions.topic()
                            + " drops old messages, and so would lose the positions",
                    "set its cleanup.policy to compact");
        }
        KafkaProducer<byte[], byte[]> fresh = cluster.producer(
                positions.transactions().id(),
                Map.of(
                        "transaction.timeout.ms",
                        (int) TRANSACTION_TIMEOUT.toMillis(),
                        "max.block.ms",
                        30_000,
                        "compression.type",
                        "lz4",
                        "batch.size",
                        128 << 10,
                        "linger.ms",
                        50,
                        "max.request.size",
                        Integer.MAX_VALUE,
                        "buffer.memory",
                        Integer.MAX_VALUE));
        Metric total = metric(fresh, "buffer-total-bytes");
        Metric free = metric(fresh, "buffer-available-bytes");
        buffered = () -> (double) total.metricValue() - (double) free.metricValue();
        try {
            // The brokers forget the last outcome when a new producer begins.
            List<Stretch> before = unended();
            cluster.run(fresh::initTransactions);
            end(
                    fresh,
                    unended().stream()
                            .map(left -> before.stream()
                                    .filter(known -> known.as(left.fate()).equals(left))
                                    .findFirst()
                                    .orElse(left))
                            .toList());
            positions.read();
        } catch (RuntimeException failure) {
            fresh.close(Duration.ZERO);
            throw failure;
        }
        unaudited = false;
        aborted = false;
        producer = fresh;
        return fresh;
    }

    KafkaProducer<byte[], byte[]> begin() {
        KafkaProducer<byte[], byte[]> claimed = claim();
        claimed.beginTransaction();
        unaudited = true;
        return claimed;
    }

    void abort(KafkaProducer<byte[], byte[]> sender) {
        aborted = true;
        sender.abortTransaction();
    }

    /** Between transactions, ends any of this producer's that hangs. A partition with no leader only puts that off. */
    synchronized void audit() {
        KafkaProducer<byte[], byte[]> claimed = producer;
        if (claimed != null && unaudited && !aborted && cluster.haveLeaders(allTopics())) {
            List<Stretch> found = unended();
            if (found.stream().allMatch(each -> each.fate() == Fate.COMMITTED || each.fate() == Fate.UNKNOWN)) {
                try {
                    end(
                            claimed,
                            found.stream().map(each -> each.as(Fate.COMMITTED)).toList());
                } catch (RuntimeException failure) {
                    discard();
                    throw failure;
                }
                unaudited = false;
            }
        }
    }

    private List<Stretch> unended() {
        return positions.transactions().unendedIn(cluster.partitions(allTopics()));
    }

    private Set<String> allTopics() {
        Set<String> names = new HashSet<>(topics.get().names());
        names.add(positions.topic());
        return names;
    }

    private void end(KafkaProducer<byte[], byte[]> sender, List<Stretch> hanging) {
        if (!hanging.isEmpty()) {
            cluster.run(() -> new HangingTransactions(cluster, positions, sender, () -> makeRoom(sender))
                    .end(hanging, topics.get().filler()));
        }
    }

    private static Metric metric(KafkaProducer<byte[], byte[]> producer, String name) {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** Waits for the broker to take what has been sent, if that is much. */
    void makeRoom(KafkaProducer<byte[], byte[]> sender) {
        if (buffered.getAsDouble() > MOST_BUFFERED_BYTES) {
            sender.flush();
        }
    }

    /** After any failure, since the next claim settles whatever was left in doubt. */
    void discard() {
        KafkaProducer<byte[], byte[]> old = producer;
        producer = null;
        if (old != null) {
            old.close(Duration.ZERO);
        }
    }
}
