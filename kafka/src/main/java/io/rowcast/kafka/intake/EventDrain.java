package io.rowcast.kafka.intake;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.kafka.event.Unreadable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The messages from a checkpoint to the topics' ends, or as many of them as make a batch. */
final class EventDrain implements ChangeLog.Drain {
    private static final long MOST_BYTES = 16 << 20;

    private final Merges merges;
    private final Topics topics;
    private final Faults faults;
    private final Checkpoint from;
    private final Map<String, TopicDrain> drains;
    private final Map<TopicPartition, Long> ends;
    private final Set<TopicPartition> left = new HashSet<>();
    private long bytes;
    private long lastCommit = Long.MIN_VALUE;
    private @Nullable RowcastException refusal;

    /** Opens a merge, which ends the one before. */
    @FunctionalInterface
    interface Merges {
        Merge between(Map<TopicPartition, Long> from, Map<TopicPartition, Long> to);
    }

    EventDrain(
            Merges merges,
            Topics topics,
            Faults faults,
            Checkpoint from,
            Map<String, TopicDrain> drains,
            Map<TopicPartition, Long> ends) {
        this.merges = merges;
        this.topics = topics;
        this.faults = faults;
        this.from = from;
        this.drains = drains;
        this.ends = ends;
    }

    /**
     * The partitions' ends are not of one moment at the source, so rows may refer to others that are just past them. A
     * second look therefore takes what has arrived meanwhile of the transactions that the first has met.
     */
    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> recorded) {
        BiConsumer<Change, Message> receiver = (change, message) -> {
            bytes += Images.all(change).stream().mapToInt(Row::weight).sum() + 1;
            recorded.accept(new ChangeLog.Recorded(change, 0, 0, message.raw().timestamp()));
        };
        new Retries(merges, faults, drains).sendTo(receiver);
        if (readTo(ends, Long.MAX_VALUE, receiver) && lastCommit != Long.MIN_VALUE && ends.size() > 1) {
            readTo(topics.ends(drains.values().stream().map(TopicDrain::topic).toList()), lastCommit, receiver);
        }
        drains.values().forEach(topic -> topic.finish(receiver));
        ends.forEach((partition, end) -> drainOf(partition).noteEnd(partition.partition(), end));
        faults.drained((topic, partition) -> Optional.ofNullable(drains.get(topic))
                .map(drain -> drain.offset(partition))
                .orElse(0L));
    }

    /** False if the drain must end short of that. */
    private boolean readTo(Map<TopicPartition, Long> limits, long committedBy, BiConsumer<Change, Message> receiver) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        limits.keySet()
                .forEach(partition -> offsets.put(partition, drainOf(partition).offset(partition.partition())));
        for (Map<TopicPartition, Long> group : Merge.groups(offsets, limits)) {
            Merge merge = merges.between(group, limits);
            for (Message message = merge.next(); message != null; message = merge.next()) {
                TopicDrain topic = drainOf(message.partition());
                if (message.committedAt() > committedBy) {
                    merge.leave(message.partition());
                } else if (topic.wouldShowTable(message)) {
                    merge.leave(message.partition());
                    left.add(message.partition());
                } else if (!take(topic, message, receiver) || topic.isRewound()) {
                    return false;
                }
            }
            merge.finished().forEach((partition, end) -> drainOf(partition).advance(partition.partition(), end));
        }
        return true;
    }

    private TopicDrain drainOf(TopicPartition partition) {
        return requireNonNull(drains.get(partition.topic()));
    }

    /** False if the drain must end before it. A table grows only in a batch's first event, so that those before keep their form. */
    private boolean take(TopicDrain topic, Message message, BiConsumer<Change, Message> receiver) {
        if (topic.mayHaveMissedDeletes(message)) {
            refusal = topics.broken("topic " + message.raw().topic() + ", partition "
                    + message.raw().partition() + " was compacted from offset "
                    + topic.offset(message.raw().partition())
                    + " before it was read, and longer ago than its delete.retention.ms");
            return false;
        }
        try {
            if ((bytes >= MOST_BYTES && topic.mayEndBefore(message)) || (bytes > 0 && topic.wouldGrow(message))) {
                return false;
            }
            topic.take(message, receiver);
            lastCommit = Math.max(lastCommit, message.committedAt());
        } catch (Unreadable fault) {
            refusal = faults.meet(topic.topic(), message, fault).orElse(null);
            if (refusal != null) {
                return false;
            }
            topic.release(receiver);
        } catch (RowcastException failure) {
            if (failure.kind() != RowcastException.Kind.SETUP) {
                throw failure;
            }
            refusal = failure;
            return false;
        }
        topic.advance(message.raw().partition(), message.raw().offset() + 1);
        return true;
    }

    boolean reads(TopicPartition partition) {
        TopicDrain topic = drains.get(partition.topic());
        return topic != null && !topic.holdsBack(partition.partition()) && !left.contains(partition);
    }

    @Override
    public Map<TableName, String> breaks() {
        return Map.of();
    }

    @Override
    public Map<TableName, Table> grown() {
        return drains.values().stream()
                .flatMap(topic -> topic.grown().stream())
                .collect(Collectors.toMap(Table::name, table -> table));
    }

    @Override
    public Map<TableName, String> marks() {
        return grown().keySet().stream().collect(Collectors.toMap(name -> name, name -> Table.EVENTS));
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    /** A topic that the pipe no longer selects is forgotten, and would be read from its beginning again. */
    @Override
    public Optional<String> claim() {
        SortedMap<String, Checkpoint.Progress> reached = new TreeMap<>(from.topics());
        reached.keySet().retainAll(topics.selected().keySet());
        drains.forEach((name, topic) -> reached.put(name, topic.progress()));
        return Optional.of(from.with(reached)).filter(to -> !to.equals(from)).map(Checkpoint::text);
    }

    @Override
    public Optional<RowcastException> refusal() {
        return Optional.ofNullable(refusal);
    }

    @Override
    public Snapshot rows() {
        throw new IllegalStateException("topics have no cut");
    }

    @Override
    public void close() {}
}
