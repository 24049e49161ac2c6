package io.rowcast.kafka.publish;

import io.rowcast.kafka.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** What the brokers know of one stream's transactions. Asking fences nobody. */
record Transactions(Cluster cluster, String id) {
    private static final int MOST_LOOKS = 50;

    enum Fate {
        OPEN,
        /** The brokers are at work on it, so ask again. */
        ENDING,
        /** It has been committed, and the partition was never told. */
        COMMITTED,
        /** It has ended too. The brokers remember the outcome of the last transaction only. */
        UNKNOWN
    }

    /**
     * What the stream has written to a partition that waits for the end of the transaction.
     *
     * @param messages how many the stream's last transaction there has written
     */
    record Stretch(TopicPartition partition, long from, long messages, Fate fate) {
        Stretch as(Fate known) {
            return new Stretch(partition, from, messages, known);
        }
    }

    /** It gives the brokers a moment to finish what is ending. */
    List<Stretch> unendedIn(Collection<TopicPartition> partitions) {
        List<Stretch> found = look(partitions);
        for (int looks = 1;
                looks < MOST_LOOKS && found.stream().anyMatch(each -> each.fate() == Fate.ENDING);
                looks++) {
            LockSupport.parkNanos(Duration.ofMillis(looks).toNanos());
            found = look(partitions);
        }
        return found;
    }

    private List<Stretch> look(Collection<TopicPartition> partitions) {
        TransactionDescription last = describe().orElse(null);
        if (last == null) {
            return List.of();
        }
        DescribeProducersResult producers = cluster.admin().describeProducers(partitions);
        List<Stretch> found = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            for (ProducerState each : cluster.call(
                    () -> producers.partitionResult(partition).get().activeProducers())) {
                if (each.producerId() == last.producerId()) {
                    each.currentTransactionStartOffset()
                            .ifPresent(from -> found.add(
                                    new Stretch(partition, from, each.lastSequence() + 1L, fate(last, each))));
                }
            }
        }
        try (TopicReader leaders = new TopicReader(cluster, IsolationLevel.READ_COMMITTED)) {
            // A former leader answers for its producers too, however far behind it is.
            found.removeIf(each -> leaders.end(each.partition(), IsolationLevel.READ_COMMITTED) > each.from());
        }
        boolean isSteady = found.isEmpty() || describe().equals(Optional.of(last));
        return found.stream()
                .map(each -> isSteady ? each : each.as(Fate.ENDING))
                .toList();
    }

    private static Fate fate(TransactionDescription last, ProducerState writer) {
        // The end of a transaction raises the epoch by one.
        boolean isLast = last.producerEpoch() == writer.producerEpoch() + 1;
        return switch (last.state()) {
            case ONGOING -> Fate.OPEN;
            case PREPARE_COMMIT, PREPARE_ABORT, PREPARE_EPOCH_FENCE -> Fate.ENDING;
            case COMPLETE_COMMIT -> isLast ? Fate.COMMITTED : Fate.UNKNOWN;
            // An abort may have taken an earlier, committed transaction with it.
            case COMPLETE_ABORT, EMPTY, UNKNOWN -> Fate.UNKNOWN;
        };
    }

    /** Empty before the stream's first producer, and from brokers that are too old to say. */
    private Optional<TransactionDescription> describe() {
        return cluster.unless(
                List.of(TransactionalIdNotFoundException.class, UnsupportedVersionException.class),
                cluster.admin().describeTransactions(List.of(id)).description(id));
    }
}
