package io.rowcast.kafka.intake;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.event.ReadEvent;
import io.rowcast.kafka.event.RowShape;
import io.rowcast.kafka.event.Unreadable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Finds an event in each topic that shows its table: the latest, so that the table is as it is today. */
final class Samples {
    /** A partition's last messages may be markers, tombstones and truncates. */
    private static final int TAIL = 8;

    private final Cluster cluster;
    private final Topics topics;
    private final Reading reading;
    private final Map<String, Table> tables = new HashMap<>();
    private final Map<TopicPartition, Long> searched = new HashMap<>();
    private final Set<String> garbled = new HashSet<>();
    private final Set<TableName> withoutCascades = ConcurrentHashMap.newKeySet();

    Samples(Cluster cluster, Topics topics, Reading reading) {
        this.cluster = cluster;
        this.topics = topics;
        this.reading = reading;
    }

    void forget() {
        tables.clear();
        searched.clear();
        garbled.clear();
    }

    /** The tables of the selected topics, as far as any event has shown them. */
    Map<TableName, Table> tables() {
        Collection<Topic> selected = topics.selected().values();
        List<Topic> unknown = selected.stream()
                .filter(topic -> !tables.containsKey(topic.name()))
                .toList();
        Map<TopicPartition, Long> ends = topics.ends(unknown);
        ends.entrySet().removeIf(end -> end.getValue() <= searched.getOrDefault(end.getKey(), 0L));
        if (!ends.isEmpty()) {
            Map<TopicPartition, Long> from = topics.beginnings(unknown);
            from.replaceAll((partition, beginning) -> Math.max(beginning, searched.getOrDefault(partition, 0L)));
            Map<TopicPartition, Long> tails = new HashMap<>(from);
            tails.replaceAll((partition, offset) -> Math.max(offset, ends.getOrDefault(partition, 0L) - TAIL));
            Map<String, Topic> byName = unknown.stream().collect(Collectors.toMap(Topic::name, topic -> topic));
            try (KafkaConsumer<byte[], byte[]> consumer = Merge.consumer(cluster)) {
                Merge.groups(tails, ends).forEach(group -> takeLast(new Merge(cluster, consumer, group, ends), byName));
                from.keySet().removeIf(partition -> tables.containsKey(partition.topic()));
                Merge.groups(from, ends).forEach(group -> takeFirst(new Merge(cluster, consumer, group, ends), byName));
            }
            searched.putAll(ends);
        }
        Map<TableName, Table> found = new LinkedHashMap<>();
        selected.stream()
                .map(topic -> tables.get(topic.name()))
                .filter(Objects::nonNull)
                .forEach(table -> found.put(table.name(), table));
        return found;
    }

    boolean lacksCascades(TableName table) {
        return withoutCascades.contains(table);
    }

    /** Whether the topic has shown no table, and holds a message that cannot be read. */
    boolean isGarbled(Topic topic) {
        return garbled.contains(topic.name()) && !tables.containsKey(topic.name());
    }

    /** With no schema, a delete may show only the key. A stray message with no key must not make the table keyless. */
    private void takeLast(Merge merge, Map<String, Topic> byName) {
        Map<String, Message> last = new HashMap<>();
        for (Message message = merge.next(); message != null; message = merge.next()) {
            if (message.hasRow() && !message.is(ReadEvent.Kind.DELETE)) {
                last.merge(
                        message.raw().topic(),
                        message,
                        (earlier, later) -> isKeyed(later) || !isKeyed(earlier) ? later : earlier);
            }
        }
        last.values().forEach(message -> take(message, byName));
    }

    private static boolean isKeyed(Message message) {
        return message.raw().key() != null;
    }

    private void takeFirst(Merge merge, Map<String, Topic> byName) {
        for (Message message = merge.next(); message != null; message = merge.next()) {
            if (tables.containsKey(message.raw().topic())) {
                merge.leave(message.partition());
            } else {
                take(message, byName);
            }
        }
    }

    private void take(Message message, Map<String, Topic> byName) {
        Topic topic = requireNonNull(byName.get(message.raw().topic()));
        try {
            ReadEvent event = message.requireEvent();
            if (event.lacksCascades()) {
                withoutCascades.add(topic.table());
            }
            if (event.hasRow()) {
                tables.put(
                        topic.name(),
                        new RowShape(event, reading.targets(topic.table(), topics.schema())).table(topic.table()));
            }
        } catch (Unreadable fault) {
            garbled.add(topic.name());
        }
    }
}
