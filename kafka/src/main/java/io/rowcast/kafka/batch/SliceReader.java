package io.rowcast.kafka.batch;

import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.TopicReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads a batch topic's messages in order. */
final class SliceReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

    /** A fetch that waits this long costs an idle reader little, but would hold up the one that follows a seek. */
    private static final Duration LONG_POLL = Duration.ofSeconds(2);

    /** A message may be many times as large once it is decompressed. */
    private static final int MOST_AT_ONCE = 8;

    private final Cluster cluster;
    private final TopicPartition partition;
    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
    private KafkaConsumer<byte[], byte[]> consumer;
    private Duration fetchWait = POLL;
    private long offset;

    SliceReader(Cluster cluster, String topic, long from) {
        this.cluster = cluster;
        this.partition = new TopicPartition(topic, 0);
        this.consumer = connect(cluster, partition, from, POLL);
        this.offset = from - 1;
    }

    private static KafkaConsumer<byte[], byte[]> connect(
            Cluster cluster, TopicPartition partition, long from, Duration fetchWait) {
        KafkaConsumer<byte[], byte[]> consumer = cluster.consumer(
                Map.of("max.poll.records", MOST_AT_ONCE, "fetch.max.wait.ms", (int) fetchWait.toMillis()));
        consumer.assign(List.of(partition));
        consumer.seek(partition, from);
        return consumer;
    }

    private void goOnFrom(long next, Duration wait) {
        if (wait.equals(fetchWait)) {
            consumer.seek(partition, next);
        } else {
            close();
            consumer = connect(cluster, partition, next, wait);
            fetchWait = wait;
        }
    }

    /** That of the slice that was given last. */
    long offset() {
        return offset;
    }

    /** The next slice, if it has arrived or lies before this offset. */
    @Nullable
    Slice next(long end) {
        ConsumerRecord<byte[], byte[]> message = fetch(end);
        if (message == null) {
            return null;
        }
        offset = message.offset();
        return Slice.read(partition.topic(), message.value())
                .orElseThrow(() -> Gap.unreadable(partition.topic(), offset));
    }

    private @Nullable ConsumerRecord<byte[], byte[]> fetch(long end) {
        while (fetched.isEmpty() && position() < end) {
            if (!await(POLL) && position() < end && highWatermark() < end) {
                break;
            }
        }
        return await(Duration.ZERO) ? fetched.remove() : null;
    }

    /** Goes on from this offset, and keeps what has been fetched from there on if it can. */
    void seek(long next) {
        while (!fetched.isEmpty() && fetched.element().offset() < next) {
            offset = fetched.remove().offset();
        }
        if (offset + 1 != next) {
            fetched.clear();
            goOnFrom(next, POLL);
            offset = next - 1;
        }
    }

    /** When the next message before this offset was published. */
    Optional<Instant> timeOfNext(long end) {
        return Optional.ofNullable(fetch(end)).map(message -> Instant.ofEpochMilli(message.timestamp()));
    }

    /** Unlike a consumer's own end, it is past a transaction that has only just been committed. Zero if there is no such topic. */
    private long highWatermark() {
        try (TopicReader reader = new TopicReader(cluster, IsolationLevel.READ_UNCOMMITTED)) {
            return cluster.describe(List.of(partition.topic())).isEmpty()
                    ? 0
                    : reader.end(partition, IsolationLevel.READ_UNCOMMITTED);
        }
    }

    private long position() {
        return cluster.call(() -> consumer.position(partition));
    }

    /** Whether a slice has arrived. What retention has removed is passed over, since the seals tell whether that mattered. */
    boolean await(Duration longest) {
        if (fetched.isEmpty()) {
            if (longest.compareTo(LONG_POLL) >= 0 && fetchWait.equals(POLL)) {
                goOnFrom(position(), LONG_POLL);
            }
            cluster.run(() -> {
                try {
                    consumer.poll(longest).forEach(fetched::add);
                } catch (OffsetOutOfRangeException gone) {
                    consumer.seekToBeginning(List.of(partition));
                }
            });
        }
        return !fetched.isEmpty();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
