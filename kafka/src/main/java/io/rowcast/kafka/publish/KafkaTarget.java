package io.rowcast.kafka.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.LinkSession;
import io.rowcast.database.NamedType;
import io.rowcast.database.TargetLink;
import io.rowcast.database.TargetPlanning;
import io.rowcast.kafka.Cluster;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka link as the target of one stream. It has no catalog: a table exists if its topic does, and has whatever
 * definition the stream's latest plan gives it.
 */
public final class KafkaTarget implements TargetLink {
    /** A topic is made by a request, so its statement is a remark. */
    private static final String CREATE = "-- create topic ";

    private static final int LONGEST_TOPIC = 249;

    private final Cluster cluster;
    private final StreamId stream;
    private final Scratch scratch;
    private final Function<Publication, TopicFormat> formats;
    private final Positions positions;
    private final StreamProducer producer;

    private volatile @Nullable TopicFormat format;
    private volatile List<Destination> destinations = List.of();

    public KafkaTarget(Cluster cluster, StreamId stream, Scratch scratch, Function<Publication, TopicFormat> formats) {
        this.cluster = cluster;
        this.stream = stream;
        this.scratch = scratch;
        this.formats = formats;
        this.positions = new Positions(cluster, stream);
        this.producer = new StreamProducer(cluster, positions, this::writtenTopics);
    }

    /** Those of the plan, if there is one yet, and those of the last position. */
    private StreamProducer.Topics writtenTopics() {
        TopicFormat any = requireNonNullElseGet(
                format, () -> formats.apply(new Publication(cluster, stream, "", "", List.of(), scratch)));
        return new StreamProducer.Topics(
                Stream.concat(
                                destinations.stream().map(each -> any.topic(each.name())),
                                positions.latest().stream()
                                        .flatMap(stored -> stored.topics().values().stream())
                                        .map(StoredPosition.Topic::name))
                        .collect(toSet()),
                any.filler());
    }

    @Override
    public boolean hasCatalog() {
        return false;
    }

    @Override
    public TargetPlanning beginPlan(String schema, String catalog, List<NamedType> types) {
        format = formats.apply(new Publication(cluster, stream, schema, catalog, types, scratch));
        return new Planning();
    }

    private final class Planning implements TargetPlanning {
        @Override
        public void requireLoaded(Set<TableName> loaded, Set<TableName> found) {
            loaded.stream()
                    .filter(table -> !found.contains(table))
                    .map(KafkaTarget.this::topic)
                    .min(Comparator.naturalOrder())
                    .ifPresent(topic -> {
                        throw RowcastException.broken("topic " + topic + " of link " + stream.target()
                                + " is not the one that pipe " + stream.pipe() + " published to: that was deleted");
                    });
        }

        /** A topic takes whatever the rules want. */
        @Override
        public Map<TableName, Table> existing(Map<TableName, Table> described, List<Table> wanted) {
            return adopt(wanted).stream()
                    .filter(table -> described.containsKey(table.name()))
                    .collect(Collectors.toMap(Table::name, table -> table));
        }

        @Override
        public TableName claimed(TableName table) {
            return TableName.of(cluster.settings().carriesBatches() ? topic(table) + " " + table : topic(table));
        }

        @Override
        public void end(List<Destination> planned) {
            destinations = planned;
        }
    }

    TopicFormat format() {
        return requireNonNull(format, "the stream has not been planned");
    }

    private String topic(TableName table) {
        return format().topic(table);
    }

    @Override
    public String engine() {
        return "kafka";
    }

    @Override
    public String schema() {
        return "";
    }

    @Override
    public List<TableName> tableNames() {
        return List.of();
    }

    @Override
    public void reach() {
        String unused = cluster.id();
    }

    @Override
    public boolean takesEvents() {
        return true;
    }

    /** A topic that was deleted and made again is missing. A table that no plan has yet given has no columns. */
    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        Map<TableName, StoredPosition.Topic> recorded =
                positions.latest().map(StoredPosition::topics).orElse(Map.of());
        Map<TableName, String> topics = new HashMap<>();
        names.forEach(name -> topics.put(
                name, format == null ? requireNonNull(recorded.get(name)).name() : topic(name)));
        topics.values().removeIf(topic -> topic.length() > LONGEST_TOPIC);
        Map<String, StoredPosition.Topic> present = positions.identify(topics.values());
        Map<TableName, Table> planned =
                destinations.stream().collect(Collectors.toMap(Destination::name, Destination::table));
        Map<TableName, Table> found = new HashMap<>();
        topics.forEach((name, topic) -> {
            StoredPosition.Topic now = present.get(topic);
            if (now != null && now.equals(recorded.getOrDefault(name, now))) {
                found.put(
                        name,
                        planned.getOrDefault(
                                name, new Table(name, engine(), List.of(), List.of(), List.of(), List.of())));
            }
        });
        return found;
    }

    @Override
    public Snapshot openSnapshot(List<Table> toRead) {
        Set<TableName> names = toRead.stream().map(Table::name).collect(toSet());
        return format().openSnapshot(destinations.stream()
                .filter(each -> names.contains(each.name()))
                .toList());
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        List<Table> all = Stream.concat(existing.stream(), missing.stream()).toList();
        List<Problem> problems = new ArrayList<>(format().check(all));
        all.stream()
                .map(table -> topic(table.name()))
                .filter(topic -> topic.length() > LONGEST_TOPIC)
                .forEach(topic -> problems.add(new Problem(
                        "link " + stream.target() + ": the name of topic " + topic + " is longer than " + LONGEST_TOPIC
                                + " characters",
                        "shorten `topic_prefix`, or rename the table with `into`")));
        return problems;
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        return tables.stream().map(format()::adopt).toList();
    }

    @Override
    public List<String> alterStatements(Table table, List<Column> added, List<Column> widened) {
        return List.of();
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return adopted.stream()
                .map(table -> CREATE + topic(table.name()))
                .distinct()
                .toList();
    }

    static String topicOf(String statement) {
        return statement.substring(CREATE.length());
    }

    @Override
    public String positionPlace() {
        return "topic " + positions.topic();
    }

    @Override
    public LinkSession openTarget() {
        return new KafkaSession(this, cluster, new Publisher(cluster, stream, positions, producer, this::topic));
    }

    /** The cluster closes the clients. */
    @Override
    public void close() {
        producer.discard();
    }
}
