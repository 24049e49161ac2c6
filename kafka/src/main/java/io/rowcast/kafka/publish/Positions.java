package io.rowcast.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.StreamId;
import io.rowcast.database.Json;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.Transactions.Fate;
import io.rowcast.kafka.publish.Transactions.Stretch;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one stream's position from the topic that it shares with the other streams of its prefix, and fences nobody.
 *
 * <p>The simple way is to read what is committed. But Kafka shows that only up to the first open transaction, which may be
 * another stream's, or one that has committed and whose marker is on its way; the position would seem to have gone back.
 * So the reading waits until nothing hidden is this stream's, apart from what its own open transaction has written.
 * One that {@link HangingTransactions hangs} counts as it will once it has been ended.
 */
final class Positions {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final int POLLS_BETWEEN_INQUIRIES = 10;
    private static final int FIRST_WINDOW = 32;

    private final Cluster cluster;
    private final StreamId stream;
    private final TopicPartition partition;
    private final byte[] key;
    private final TopicReader committed;

    private StoredPosition.@Nullable Topic identity;
    private volatile @Nullable StoredPosition latest;

    /** No record before this offset is newer than the latest. */
    private long readUpTo;

    Positions(Cluster cluster, StreamId stream) {
        this.cluster = cluster;
        this.stream = stream;
        this.partition = new TopicPartition(cluster.settings().ownTopic(stream.pipe()), 0);
        this.key = ("position " + name()).getBytes(UTF_8);
        this.committed = new TopicReader(cluster, IsolationLevel.READ_COMMITTED);
    }

    /** A batch topic has one publisher, whatever its links are called. */
    private String name() {
        return cluster.settings().carriesBatches()
                ? cluster.settings().batchTopic(stream)
                : Json.write(List.of(stream.pipe(), stream.source(), stream.target()));
    }

    String topic() {
        return partition.topic();
    }

    Transactions transactions() {
        return new Transactions(cluster, topic() + " " + name());
    }

    ProducerRecord<byte[], byte[]> record(byte[] recordKey, byte @Nullable [] value) {
        return new ProducerRecord<>(topic(), partition.partition(), recordKey, value);
    }

    ProducerRecord<byte[], byte[]> record(@Nullable StoredPosition position) {
        return record(key, position == null ? null : position.bytes());
    }

    /** Those of these topics that exist. */
    Map<String, StoredPosition.Topic> identify(Collection<String> topics) {
        Map<String, StoredPosition.Topic> found = new HashMap<>();
        cluster.describe(Set.copyOf(topics))
                .forEach((name, topic) -> found.put(
                        name, new StoredPosition.Topic(name, topic.topicId().toString())));
        return found;
    }

    void createTopic() {
        // Only closed segments are compacted, and a worker reads all the rest.
        cluster.createTopics(List.of(new NewTopic(topic(), Optional.of(1), Optional.empty())
                .configs(Map.of("cleanup.policy", "compact", "segment.bytes", Integer.toString(8 << 20)))));
    }

    synchronized boolean hasTopic() {
        return identity != null;
    }

    /** As last read or written. One that was stored for another format of messages does not count. */
    Optional<StoredPosition> latest() {
        return Optional.ofNullable(latest)
                .filter(found ->
                        found.messages().equals(cluster.settings().format().word()));
    }

    synchronized void written(@Nullable StoredPosition position, long offset) {
        if (offset >= readUpTo) {
            latest = position;
            readUpTo = offset + 1;
        }
    }

    synchronized Optional<StoredPosition> read() {
        StoredPosition.Topic now = identify(List.of(topic())).get(topic());
        long end = now == null ? 0 : committed.end(partition, IsolationLevel.READ_UNCOMMITTED);
        if (!Objects.equals(now, identity) || end < readUpTo) {
            identity = now;
            latest = null;
            readUpTo = 0;
            committed.close();
        }
        if (end > readUpTo) {
            readOnTo(end);
        }
        return latest();
    }

    private void readBackFrom(long end) {
        long to = end;
        for (long window = FIRST_WINDOW; to > readUpTo; window *= 8) {
            long from = Math.max(readUpTo, to - window);
            Optional<ConsumerRecord<byte[], byte[]>> own = lastOwn(committed, from, to);
            if (own.isPresent()) {
                latest = parse(own.get());
                break;
            }
            to = from;
        }
        readUpTo = Math.max(readUpTo, end);
    }

    private @Nullable StoredPosition parse(ConsumerRecord<byte[], byte[]> own) {
        return own.value() == null ? null : StoredPosition.read(topic(), own.value());
    }

    private Optional<ConsumerRecord<byte[], byte[]>> lastOwn(TopicReader reader, long from, long to) {
        AtomicReference<ConsumerRecord<byte[], byte[]>> last = new AtomicReference<>();
        reader.read(partition, from, to, record -> {
            if (Arrays.equals(record.key(), key)) {
                last.set(record);
            }
        });
        return Optional.ofNullable(last.get());
    }

    private void readOnTo(long end) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (int polls = 1; ; polls++) {
            long visible = committed.end(partition, IsolationLevel.READ_COMMITTED);
            if (visible >= end) {
                readBackFrom(end);
                return;
            } else if (polls % POLLS_BETWEEN_INQUIRIES == 0 && readDespiteHidden(visible, end)) {
                return;
            } else if (System.nanoTime() > deadline) {
                throw TopicReader.heldUp(cluster, partition);
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /** False if the position is among what is hidden, and its fate is yet to be seen. */
    private boolean readDespiteHidden(long visible, long end) {
        Stretch own = transactions().unendedIn(List.of(partition)).stream()
                .filter(stretch -> stretch.fate() != Fate.ENDING)
                .findFirst()
                .orElse(null);
        try (TopicReader everything = new TopicReader(cluster, IsolationLevel.READ_UNCOMMITTED)) {
            if (own != null && own.fate() == Fate.UNKNOWN) {
                // As it will be once the transaction has been ended.
                latest = null;
                return true;
            } else if (own != null && own.fate() == Fate.COMMITTED) {
                Optional<ConsumerRecord<byte[], byte[]>> hanging = lastOwn(everything, own.from(), end);
                if (hanging.isPresent()) {
                    latest = parse(hanging.get());
                    readUpTo = end;
                    return true;
                }
            }
            if (lastOwn(everything, Math.max(visible, readUpTo), own == null ? end : Math.min(end, own.from()))
                    .isPresent()) {
                return false;
            }
        }
        readBackFrom(visible);
        return true;
    }
}
