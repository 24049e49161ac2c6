package io.rowcast.kafka.intake;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.EventTraits;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.TopicSource;
import io.rowcast.store.RowErrors;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stream's topics in Debezium's format. A table is there once its topic has an event that shows it. */
public final class EventSource implements TopicSource {
    private static final Logger LOG = LoggerFactory.getLogger(EventSource.class);

    /** A commit's markers follow it at once, so a transaction that has none after this long is still open. */
    private static final Duration MARKER_PATIENCE = Duration.ofSeconds(10);

    private static final Duration MARKER_POLL = Duration.ofMillis(40);

    /** No message ends a pause, so this much may be added to its delay. */
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    private final Cluster cluster;
    private final String pipe;
    private final Reading reading;
    private final Topics topics;
    private final Samples samples;
    private final Set<String> told = new HashSet<>();
    private @Nullable RowErrors errors;
    private @Nullable EventLog log;

    public EventSource(Cluster cluster, String pipe, Reading reading) {
        this.cluster = cluster;
        this.pipe = pipe;
        this.reading = reading;
        this.topics = new Topics(cluster, pipe, reading);
        this.samples = new Samples(cluster, topics, reading);
    }

    /** Says where the messages that cannot be read are listed. It must come before any drain. */
    public void reportTo(RowErrors list) {
        errors = list;
    }

    /** As of the last look at the topics. */
    public EventTraits traits(TableName table) {
        return topics.of(table)
                .map(topic -> new EventTraits(topic.compacted(), topic.size() > 1, samples.lacksCascades(table)))
                .orElse(EventTraits.NONE);
    }

    /** All that has been drained is on the target. */
    public void applied() {
        if (log != null) {
            log.applied();
        }
    }

    @Override
    public List<String> awaited() {
        Set<TableName> present = samples.tables().keySet();
        return reading.unmatched(present, schema()).stream()
                .map(item -> "pipe " + pipe + " waits for " + item + ", since no topic under " + topics.prefix()
                        + " has an event of it yet"
                        + Names.nearest(
                                        item,
                                        topics.all().stream()
                                                .filter(table -> !topics.selected()
                                                        .containsKey(topics.prefix() + topics.qualified(table)))
                                                .map(topics::qualified)
                                                .toList())
                                .map(nearest -> "; the nearest that the pipe does not take is " + nearest)
                                .orElse(""))
                .toList();
    }

    @Override
    public List<Problem> misnomers() {
        return new Misnomers(cluster.settings(), pipe, topics, reading).find();
    }

    @Override
    public String start() {
        Checkpoint first = Checkpoint.first(reading.ownSchema());
        SortedMap<String, Checkpoint.Progress> passed = new TreeMap<>();
        if (reading.startsAtEnd()) {
            topics.useSchema(first.schema());
            Map<TopicPartition, Long> ends = settledEnds();
            topics.selected().forEach((name, topic) -> passed.put(name, Checkpoint.Progress.at(topic, ends)));
        }
        return first.with(passed).text();
    }

    @Override
    public void standAt(String checkpoint) {
        Checkpoint at = Checkpoint.parse(checkpoint);
        topics.useSchema(at.schema());
        samples.forget();
        topics.requireSame(at);
        Collection<Topic> selected = topics.selected().values();
        topics.requireKept(at, topics.beginnings(selected), topics.written(selected));
    }

    @Override
    public Predicate<String> goal() {
        topics.forget();
        Map<TopicPartition, Long> ends = settledEnds();
        Stream.concat(awaited().stream(), misnomers().stream().map(Problem::toString))
                .filter(told::add)
                .forEach(LOG::warn);
        return text -> {
            Checkpoint at = Checkpoint.parse(text);
            return ends.entrySet().stream()
                    .filter(end -> log == null || log.reads(end.getKey()))
                    .allMatch(end -> at.offset(end.getKey()).orElse(0L) >= end.getValue());
        };
    }

    /** The ends of the topics, once the transactions that have written to them have ended. */
    private Map<TopicPartition, Long> settledEnds() {
        Collection<Topic> selected = topics.selected().values();
        Map<TopicPartition, Long> written = topics.written(selected);
        long deadline = System.nanoTime() + MARKER_PATIENCE.toNanos();
        while (true) {
            Map<TopicPartition, Long> ends = topics.ends(selected);
            ends.replaceAll((partition, end) -> Math.min(end, written.getOrDefault(partition, end)));
            if (ends.equals(written) || System.nanoTime() - deadline > 0) {
                return ends;
            }
            await(MARKER_POLL);
        }
    }

    @Override
    public void await(Duration longest) {
        LockSupport.parkNanos(Math.min(longest.toNanos() / 2, LONGEST_PAUSE.toNanos()));
    }

    /** Counts messages, among which are tombstones and the markers of transactions. */
    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        Checkpoint at = Checkpoint.parse(checkpoint == null ? start() : checkpoint);
        standAt(at.text());
        Map<TopicPartition, Long> ends = topics.ends(topics.selected().values());
        Map<TopicPartition, Long> from = topics.beginnings(topics.selected().values());
        from.replaceAll((partition, beginning) -> at.offset(partition).orElse(beginning));
        long messages = 0;
        Optional<Instant> oldest = Optional.empty();
        try (KafkaConsumer<byte[], byte[]> consumer = Merge.consumer(cluster)) {
            for (Map<TopicPartition, Long> group : Merge.groups(from, ends)) {
                Merge merge = new Merge(cluster, consumer, group, ends);
                for (Message first = merge.next(); first != null; first = merge.next()) {
                    merge.leave(first.partition());
                    messages += requireNonNull(ends.get(first.partition()))
                            - first.raw().offset();
                    Instant sent = Instant.ofEpochMilli(first.raw().timestamp());
                    oldest = oldest.filter(sent::isAfter).or(() -> Optional.of(sent));
                }
            }
        }
        return new ChangeLog.Held(messages, 0, oldest);
    }

    @Override
    public ChangeLog open() {
        log = new EventLog(cluster, topics, samples, reading, new Faults(requireNonNull(errors), reading.parks()));
        return log;
    }

    @Override
    public String engine() {
        return Table.EVENTS;
    }

    @Override
    public String schema() {
        return topics.schema();
    }

    @Override
    public String catalog() {
        return cluster.settings().prefix(pipe);
    }

    @Override
    public List<TableName> tableNames() {
        return List.copyOf(samples.tables().keySet());
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        Map<TableName, Table> tables = samples.tables();
        tables.keySet().retainAll(Set.copyOf(names));
        return tables;
    }

    @Override
    public Snapshot openSnapshot(List<Table> toRead) {
        throw TopicSource.unreadable(cluster.settings().link());
    }

    @Override
    public RowReader openReader() {
        throw TopicSource.unreadable(cluster.settings().link());
    }

    @Override
    public void close() {}
}
