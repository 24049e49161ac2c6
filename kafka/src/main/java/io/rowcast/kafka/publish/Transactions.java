package io.rowcast.kafka.publish;

import io.rowcast.kafka.Cluster;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ProducerState;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** What the brokers know of one stream's transactions. Asking fences nobody. */
record Transactions(Cluster cluster, String id) {
    enum Fate {
        OPEN,
        /** The brokers are at work on it, so ask again. */
        ENDING,
        /** Like the next two, this is a transaction that has ended, and whose partition was never told. */
        COMMITTED,
        ABORTED,
        /** The brokers remember the outcome of the last transaction only. */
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

    List<Stretch> unendedIn(Collection<TopicPartition> partitions) {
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
            case COMPLETE_ABORT -> isLast ? Fate.ABORTED : Fate.UNKNOWN;
            case EMPTY, UNKNOWN -> Fate.UNKNOWN;
        };
    }

    /** Empty before the stream's first producer, and from brokers that are too old to say. */
    private Optional<TransactionDescription> describe() {
        return cluster.unless(
                List.of(TransactionalIdNotFoundException.class, UnsupportedVersionException.class),
                cluster.admin().describeTransactions(List.of(id)).description(id));
    }
}
