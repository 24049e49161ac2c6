package io.rowcast.kafka.intake;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.core.RowcastException;
import io.rowcast.database.Json;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has read its topics.
 *
 * @param schema the topics' schema whose tables land in the target's own; it stays, whatever the pipe names later
 */
record Checkpoint(int events, String schema, SortedMap<String, Progress> topics) {
    private static final int FORMAT = 1;

    /**
     * One topic.
     *
     * @param id tells it from a later topic of the same name
     * @param began when the stream first read it, in milliseconds since 1970; if it is compacted, the last time up to which all of it has been read
     * @param offsets the next to read in each partition
     * @param deleted for each partition, a hash of its last message's key if that was a delete, and otherwise zero
     * @param whole whether an update has had a whole old row
     * @param large the columns of {@link LargeArrays}
     * @param small the columns in which the target has been found to hold no large array
     * @param logged for each partition, how far in the source's log its events have come
     * @param latest of the events that were taken
     * @param truncated of the truncates that were taken
     */
    record Progress(
            String id,
            long began,
            List<Long> offsets,
            List<Integer> deleted,
            boolean whole,
            List<String> large,
            @Nullable List<String> small,
            @Nullable List<Repeats.Mark> logged,
            Order latest,
            Order truncated) {
        static Progress at(Topic topic, Map<TopicPartition, Long> offsets) {
            return new Progress(
                    topic.id(),
                    System.currentTimeMillis(),
                    topic.partitions().stream()
                            .map(partition -> offsets.getOrDefault(partition, 0L))
                            .toList(),
                    Collections.nCopies(topic.size(), 0),
                    false,
                    List.of(),
                    List.of(),
                    List.of(),
                    Order.FIRST,
                    Order.FIRST);
        }
    }

    static Checkpoint first(String schema) {
        return new Checkpoint(FORMAT, schema, new TreeMap<>());
    }

    static Checkpoint parse(String text) {
        JsonNode format = Json.read(text, JsonNode.class).path("events");
        if (!format.isInt()) {
            throw RowcastException.broken(
                    "the target's position was reached with `format: rowcast`, and means nothing in Debezium's format",
                    "set the link's `format` back, or give the pipe another name");
        }
        RowcastException.requireKnownFormat("the target's place in the topics", format.intValue(), FORMAT);
        return Json.readWhole(text, Checkpoint.class);
    }

    String text() {
        return Json.write(this);
    }

    Checkpoint with(SortedMap<String, Progress> others) {
        return new Checkpoint(FORMAT, schema, others);
    }

    /** Empty if that partition has never been read. */
    Optional<Long> offset(TopicPartition partition) {
        return Optional.ofNullable(topics.get(partition.topic()))
                .filter(topic -> partition.partition() < topic.offsets().size())
                .map(topic -> topic.offsets().get(partition.partition()));
    }
}
