package io.rowcast.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.Transactions.Fate;
import io.rowcast.kafka.publish.Transactions.Stretch;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends transactions that the brokers have left hanging: some versions never tell a partition the outcome if it has no
 * leader at that moment (KAFKA-20734). Such a transaction holds consumers up, and no time-out ends it.
 *
 * <p>It shares the outcome of the same producer's next transaction in that partition, so each is ended by writing one more
 * message there. Whatever is cut short here ends as a break in continuity, and never as a silent loss.
 */
final class HangingTransactions {
    private static final Logger LOG = LoggerFactory.getLogger(HangingTransactions.class);
    private static final byte[] UNUSED_KEY = "filler".getBytes(UTF_8);

    private final Cluster cluster;
    private final Positions positions;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Runnable makeRoom;

    HangingTransactions(
            Cluster cluster, Positions positions, KafkaProducer<byte[], byte[]> producer, Runnable makeRoom) {
        this.cluster = cluster;
        this.positions = positions;
        this.producer = producer;
        this.makeRoom = makeRoom;
    }

    /** {@code filler} is the format's, as in {@link TopicFormat#filler}. */
    void end(List<Stretch> hanging, Optional<byte[]> filler) {
        List<Stretch> ofTables =
                hanging.stream().filter(each -> !isOfPositions(each)).toList();
        List<Stretch> events = filler.isEmpty() ? ofTables : List.of();
        List<String> topics = hanging.stream()
                .map(each -> each.partition().topic())
                .distinct()
                .sorted()
                .toList();
        if (hanging.stream().allMatch(each -> each.fate() == Fate.COMMITTED)
                && events.stream().allMatch(this::isOneTransaction)) {
            commit(hanging.stream().filter(each -> !events.contains(each)).toList(), filler);
            publishAgain(events);
            LOG.info("{}: ended a transaction that the brokers had left hanging in {}", cluster.settings(), topics);
        } else {
            commit(() -> send(positions.record(null)));
            LOG.warn(
                    "{}: the brokers left a transaction hanging in {}, and what it held is in doubt. That is a break in continuity",
                    cluster.settings(),
                    topics);
            abort(ofTables);
        }
    }

    private boolean isOfPositions(Stretch stretch) {
        return stretch.partition().topic().equals(positions.topic());
    }

    private boolean isOneTransaction(Stretch stretch) {
        try (TopicReader reader = everything()) {
            return reader.end(stretch.partition(), IsolationLevel.READ_UNCOMMITTED) - stretch.from()
                    == stretch.messages();
        }
    }

    private void commit(List<Stretch> stretches, Optional<byte[]> filler) {
        commit(() -> stretches.forEach(each ->
                send(isOfPositions(each) ? positions.record(UNUSED_KEY, null) : message(each, filler.orElseThrow()))));
    }

    /** Every message of an event topic means something to its readers, so these are withdrawn and sent once more. */
    private void publishAgain(List<Stretch> events) {
        if (events.isEmpty()) {
            return;
        }
        StoredPosition position = positions.read().orElse(null);
        commit(() -> send(positions.record(null)));
        abort(events);
        try (TopicReader reader = everything()) {
            commit(() -> {
                for (Stretch each : events) {
                    reader.read(
                            each.partition(), each.from(), each.from() + each.messages(), event -> send(copy(event)));
                }
                send(positions.record(position));
            });
        }
    }

    /** Readers of what is uncommitted are shown the added message, so it repeats one that they know. */
    private void abort(List<Stretch> stretches) {
        if (stretches.isEmpty()) {
            return;
        }
        producer.beginTransaction();
        try (TopicReader reader = everything()) {
            for (Stretch each : stretches) {
                AtomicReference<ProducerRecord<byte[], byte[]>> added =
                        new AtomicReference<>(message(each, new byte[0]));
                reader.read(each.partition(), each.from(), each.from() + 1, first -> added.set(copy(first)));
                Future<RecordMetadata> sent = producer.send(added.get());
                cluster.call(sent::get);
            }
        }
        producer.abortTransaction();
        List<Stretch> left = positions
                .transactions()
                .unendedIn(stretches.stream().map(Stretch::partition).toList());
        if (!left.isEmpty()) {
            throw TopicReader.heldUp(cluster, left.get(0).partition());
        }
    }

    private void commit(Runnable sending) {
        producer.beginTransaction();
        sending.run();
        producer.commitTransaction();
    }

    /** A failure to deliver the message fails the commit. */
    private void send(ProducerRecord<byte[], byte[]> message) {
        makeRoom.run();
        Future<RecordMetadata> unused = producer.send(message);
    }

    private static ProducerRecord<byte[], byte[]> message(Stretch to, byte[] value) {
        return new ProducerRecord<>(to.partition().topic(), to.partition().partition(), UNUSED_KEY, value);
    }

    private static ProducerRecord<byte[], byte[]> copy(ConsumerRecord<byte[], byte[]> message) {
        return new ProducerRecord<>(
                message.topic(), message.partition(), message.key(), message.value(), message.headers());
    }

    private TopicReader everything() {
        return new TopicReader(cluster, IsolationLevel.READ_UNCOMMITTED);
    }
}
