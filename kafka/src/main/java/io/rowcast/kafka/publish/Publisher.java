package io.rowcast.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowcast.core.Position;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.kafka.Cluster;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One session's Kafka transactions. A transaction begins with the first message, and takes the position with it if it
 * moves that. After a failure it is undone, or else the next {@link #require} finds that it was kept.
 */
public final class Publisher implements AutoCloseable {
    private static final int HEADER_OVERHEAD = 8;

    private final Cluster cluster;
    private final StreamId stream;
    private final Positions positions;
    private final StreamProducer producer;
    private final Function<TableName, String> topics;
    private final Map<String, TopicLimits> limits = new HashMap<>();
    private final Set<String> created = new HashSet<>();

    private @Nullable KafkaProducer<byte[], byte[]> open;
    private long stamp;

    Publisher(
            Cluster cluster,
            StreamId stream,
            Positions positions,
            StreamProducer producer,
            Function<TableName, String> topics) {
        this.cluster = cluster;
        this.stream = stream;
        this.positions = positions;
        this.producer = producer;
        this.topics = topics;
    }

    Optional<Position> storedPosition() {
        return positions.read().map(StoredPosition::position);
    }

    /** The committed position, read afresh; empty if there is none, or if one of its topics has been deleted. */
    public Optional<Position> position() {
        if (open == null) {
            producer.audit();
        }
        return positions.read().filter(this::hasItsTopics).map(StoredPosition::position);
    }

    private boolean hasItsTopics(StoredPosition stored) {
        Collection<StoredPosition.Topic> recorded = stored.topics().values();
        return Set.copyOf(positions
                        .identify(recorded.stream()
                                .map(StoredPosition.Topic::name)
                                .toList())
                        .values())
                .containsAll(recorded);
    }

    void claim() {
        producer.claim();
    }

    boolean isAt(@Nullable Position expected) {
        claim();
        Optional<StoredPosition> stored = positions.latest();
        stamp = Math.max(stamp, stored.map(StoredPosition::stamp).orElse(0L));
        return expected == null
                ? stored.isEmpty()
                : stored.filter(found ->
                                found.epoch().equals(expected.epoch()) && found.revision() == expected.revision())
                        .isPresent();
    }

    /** Comes before a transaction's first message. Fails unless the stored position is this one. */
    public void require(Position from) {
        if (!isAt(from)) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "the position in topic " + positions.topic() + " of link " + stream.target() + " has moved",
                    "see that no other Rowcast publishes this stream; the position is read again");
        }
    }

    /** As they were when this session first asked, or last called {@link #freshLimits}. */
    public TopicLimits limits(String topic) {
        return limits.computeIfAbsent(topic, name -> TopicLimits.read(cluster, name));
    }

    public TopicLimits freshLimits(String topic) {
        limits.remove(topic);
        return limits(topic);
    }

    /** What counts against {@link TopicLimits#largest}. */
    public static long size(ProducerRecord<byte[], byte[]> message) {
        long size = (long) length(message.key()) + length(message.value());
        for (Header header : message.headers()) {
            size += HEADER_OVERHEAD + header.key().getBytes(UTF_8).length + length(header.value());
        }
        return size;
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    /** The time in nanoseconds since 1970, but later than any that this stream has had, whatever the clock does. */
    public long nextStamp() {
        stamp = Math.max(stamp + 1, TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
        return stamp;
    }

    /** A failure to deliver the message fails the commit, if not a later send. */
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> message) {
        return guarded(() -> {
            KafkaProducer<byte[], byte[]> sender = open;
            if (sender == null) {
                sender = producer.begin();
                open = sender;
            }
            producer.makeRoom(sender);
            return sender.send(message);
        });
    }

    /** Sends a record of the format's own to the positions topic. A null value removes it. */
    public void put(String key, byte @Nullable [] value) {
        Future<RecordMetadata> unused = send(positions.record(key.getBytes(UTF_8), value));
    }

    /** Waits until a message of this transaction has its offset. */
    public long offsetOf(Future<RecordMetadata> sent) {
        return guarded(() -> {
            if (open != null && !sent.isDone()) {
                open.flush();
            }
            return sent.get().offset();
        });
    }

    /** Keeps what has been sent, and leaves the position where it is. */
    public void commit() {
        KafkaProducer<byte[], byte[]> sender = open;
        if (sender != null) {
            guarded(Executors.callable(sender::commitTransaction));
            open = null;
        }
    }

    /** Keeps what has been sent, and moves the position. */
    public void commit(Position to) {
        Map<TableName, StoredPosition.Topic> known =
                new HashMap<>(positions.latest().map(StoredPosition::topics).orElse(Map.of()));
        Map<TableName, String> fresh = new HashMap<>();
        to.tables().keySet().stream()
                .filter(table ->
                        !known.containsKey(table) || (!created.isEmpty() && created.contains(topics.apply(table))))
                .forEach(table -> fresh.put(table, topics.apply(table)));
        if (!fresh.isEmpty()) {
            Map<String, StoredPosition.Topic> present = positions.identify(fresh.values());
            fresh.forEach((table, topic) ->
                    known.put(table, present.getOrDefault(topic, new StoredPosition.Topic(topic, ""))));
        }
        store(StoredPosition.of(
                to, cluster.settings().format().word(), stamp, table -> requireNonNull(known.get(table))));
        created.clear();
    }

    /** The next position that is stored stands for these topics as they are now. */
    void noteCreated(List<String> names) {
        created.addAll(names);
    }

    void commitRemoval() {
        store(null);
    }

    private void store(@Nullable StoredPosition position) {
        Future<RecordMetadata> sent = send(positions.record(position));
        commit();
        positions.written(position, offsetOf(sent));
    }

    /** Undoes what has been sent. It does not fail. */
    public void abort() {
        KafkaProducer<byte[], byte[]> sender = open;
        open = null;
        if (sender != null) {
            // A node that is stopping should leave no transaction open, since that holds consumers up.
            boolean interrupted = Thread.interrupted();
            try {
                producer.abort(sender);
            } catch (RuntimeException leftToNextClaim) {
                producer.discard();
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    private <T> T guarded(Callable<T> work) {
        try {
            return cluster.call(work);
        } catch (RuntimeException failure) {
            if (!(failure instanceof RowcastException known && known.kind() == RowcastException.Kind.TRANSIENT)
                    || Thread.currentThread().isInterrupted()) {
                abort();
            }
            open = null;
            producer.discard();
            throw failure;
        }
    }

    @Override
    public void close() {
        abort();
    }
}
