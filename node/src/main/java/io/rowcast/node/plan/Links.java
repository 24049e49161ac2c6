package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;

import io.rowcast.capture.Source;
import io.rowcast.core.Capture;
import io.rowcast.core.EventTraits;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.Database;
import io.rowcast.database.Databases;
import io.rowcast.database.Link;
import io.rowcast.database.PublishingLink;
import io.rowcast.database.SourceLink;
import io.rowcast.database.TargetLink;
import io.rowcast.feed.folder.FeedUse;
import io.rowcast.feed.folder.FolderSource;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.KafkaSettings;
import io.rowcast.kafka.TopicSource;
import io.rowcast.kafka.batch.BatchFormat;
import io.rowcast.kafka.batch.BatchSource;
import io.rowcast.kafka.batch.WorkerGroup;
import io.rowcast.kafka.event.DebeziumFormat;
import io.rowcast.kafka.intake.EventSource;
import io.rowcast.kafka.publish.KafkaTarget;
import io.rowcast.kafka.publish.Publication;
import io.rowcast.kafka.publish.TopicFormat;
import io.rowcast.ldap.DirectorySettings;
import io.rowcast.ldap.source.SearchSettings;
import io.rowcast.ldap.target.EntrySettings;
import io.rowcast.node.settings.Address;
import io.rowcast.node.settings.LinkSettings;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.TableSettings;
import io.rowcast.router.TableSelection;
import io.rowcast.sites.Network;
import io.rowcast.sites.lane.LaneSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A configuration's links, each opened when it is first needed. One that is no database is read and written apart. */
public final class Links implements AutoCloseable {
    private final Lanes lanes;
    private final Map<String, Database> databases = new HashMap<>();
    private final Map<String, SourceLink> sources = new HashMap<>();
    private final Map<String, TargetLink> targets = new HashMap<>();

    private final Map<String, Cluster> clusters = new HashMap<>();
    private final Map<StreamId, TargetLink> topics = new HashMap<>();
    private final Map<String, WorkerGroup> groups = new HashMap<>();
    private volatile NodeSettings settings;
    private volatile @Nullable TwoWays twoWays;

    /** The streams that come from other nodes or from Kafka, by the names of their sources. */
    private volatile Map<String, StreamId> incoming = Map.of();

    /** For a process that only looks at the other nodes. */
    public Links(NodeSettings settings) {
        this(settings, Optional.empty());
    }

    public Links(NodeSettings settings, Optional<Network> network) {
        this.settings = settings;
        this.lanes = new Lanes(this::node, network);
        admit(settings);
    }

    /** Takes the same settings with more members. */
    public void admit(NodeSettings later) {
        settings = later;
        incoming = later.streams().stream()
                .filter(StreamId::hasOwnJournal)
                .collect(Collectors.toMap(StreamId::source, id -> id));
    }

    public NodeSettings node() {
        return settings;
    }

    public TwoWays twoWays() {
        TwoWays known = twoWays;
        if (known == null || !known.isOf(settings)) {
            known = new TwoWays(settings, this);
            twoWays = known;
        }
        return known;
    }

    public Lanes lanes() {
        return lanes;
    }

    /** For work that only a database can do. */
    public synchronized Database database(String link) {
        if (settings(link).address() instanceof Address.OfDatabase address) {
            return databases.computeIfAbsent(
                    link,
                    name -> Databases.open(address.database(), settings.state().fence()));
        }
        throw RowcastException.setup(
                "link " + link + " is not a database of this node", "name a pipe between two of its databases");
    }

    /** For a Kafka link. */
    private Cluster cluster(String link) {
        KafkaSettings kafka = ((Address.OfKafka) settings(link).address()).kafka();
        return clusters.computeIfAbsent(kafka.link(), name -> new Cluster(kafka));
    }

    public synchronized SourceLink from(String link) {
        StreamId arriving = incoming.get(link);
        if (arriving != null && arriving.comesFromKafka()) {
            return sources.computeIfAbsent(link, name -> openTopics(arriving));
        } else if (arriving != null) {
            return sources.computeIfAbsent(
                    link,
                    name -> LaneSource.of(
                            lanes.incoming(arriving), settings.state().folder(), arriving));
        }
        Address address = settings(link).address();
        if (address instanceof Address.OfFolder folder) {
            return sources.computeIfAbsent(
                    link,
                    name -> new FolderSource(
                            folder.reading(), feeds(link), settings.state().folder()));
        } else if (address instanceof Address.OfDirectory directory) {
            List<SearchSettings> searches = declared(pipe -> pipe.from().equals(link))
                    .flatMap(table -> table.search().stream())
                    .toList();
            return sources.computeIfAbsent(
                    link,
                    name -> SearchSettings.open(
                            directory.directory(), searches, settings.state().folder()));
        }
        return database(link);
    }

    /** A Kafka link is a target for each stream by itself. */
    public synchronized TargetLink to(StreamId id) {
        if (settings(id.target()).address() instanceof Address.OfKafka) {
            return topics.computeIfAbsent(
                    id,
                    stream -> new KafkaTarget(
                            cluster(id.target()), id, settings.state().scratch(), Links::format));
        }
        return to(id.target());
    }

    private static TopicFormat format(Publication publication) {
        return publication.cluster().settings().carriesBatches()
                ? new BatchFormat(publication)
                : new DebeziumFormat(publication);
    }

    public synchronized TargetLink to(String link) {
        Address address = settings(link).address();
        if (address instanceof Address.OfFolder folder) {
            return targets.computeIfAbsent(
                    link, name -> folder.writing().open(settings.state().folder()));
        } else if (address instanceof Address.OfEndpoint endpoint) {
            return targets.computeIfAbsent(
                    link, name -> endpoint.writing().open(settings.state().folder()));
        } else if (address instanceof Address.OfDirectory directory) {
            List<EntrySettings> entries = declared(pipe -> pipe.to().contains(link))
                    .flatMap(table -> table.entries().stream())
                    .toList();
            return targets.computeIfAbsent(
                    link,
                    name -> EntrySettings.open(
                            directory.directory(), entries, settings.state().folder()));
        }
        return database(link);
    }

    /** The source of a stream from Kafka. */
    public TopicSource topics(StreamId id) {
        return (TopicSource) from(id.source());
    }

    EventTraits eventTraits(String link, TableName table) {
        return from(link) instanceof EventSource events ? events.traits(table) : EventTraits.NONE;
    }

    private SourceLink openTopics(StreamId id) {
        PipeSettings pipe = requireNonNull(settings.pipes().get(id.pipe()));
        if (!pipe.hasCuts()) {
            return new EventSource(cluster(id.source()), id.pipe(), new PipeReading(pipe, () -> to(id)));
        }
        return new BatchSource(
                cluster(id.source()),
                id.pipe(),
                pipe.load() == PipeSettings.Load.AUTO,
                (names, schema) ->
                        !pipe.tables().resolve(names, schema, problem -> {}).isEmpty());
    }

    public synchronized WorkerGroup workers(StreamId id) {
        return groups.computeIfAbsent(id.sourceLink(), link -> new WorkerGroup(cluster(link)));
    }

    /** Whether it is the source of one stream alone, which drains it itself. */
    public boolean hasOwnJournal(String link) {
        return incoming.containsKey(link);
    }

    private List<FeedUse> feeds(String link) {
        return settings.pipes().values().stream()
                .filter(pipe -> pipe.from().equals(link))
                .flatMap(pipe -> pipe.feeds().stream()
                        .map(table -> new FeedUse(
                                pipe.name(),
                                table,
                                pipe.repairs().maxDeletes(),
                                pipe.capture().isPresent())))
                .toList();
    }

    /** The link as a target, if it takes changes only as they are published. No other kind of link is opened. */
    public Optional<PublishingLink> publishing(String link) {
        Address address = settings(link).address();
        return address instanceof Address.OfFolder
                        || address instanceof Address.OfEndpoint
                        || (address instanceof Address.OfDirectory of
                                && of.directory() instanceof DirectorySettings.File)
                ? Optional.of((PublishingLink) to(link))
                : Optional.empty();
    }

    private Stream<TableSettings> declared(Predicate<PipeSettings> by) {
        return settings.pipes().values().stream()
                .filter(by)
                .flatMap(pipe -> pipe.tables().tables().stream())
                .map(TableSelection.Item::settings);
    }

    public Source source(String link) {
        return new Source(link, from(link), settings.state());
    }

    /** As {@link #source}, for draining it. What comes from another node is dropped while its stream is detached. */
    public Source sourceToDrain(String link, Predicate<StreamId> isDetached) {
        StreamId arriving = incoming.get(link);
        return arriving != null && from(link) instanceof LaneSource lane
                ? new Source(link, lane.detachedWhen(() -> isDetached.test(arriving)), settings.state())
                : source(link);
    }

    /** How the link's pipes ask for it to be captured. */
    public Capture capture(String link) {
        StreamId own = incoming.get(link);
        return own != null
                ? settings.pipe(own).capture().orElseThrow()
                : settings.pipes().values().stream()
                        .filter(pipe -> pipe.from().equals(link))
                        .flatMap(pipe -> pipe.capture().stream())
                        .findFirst()
                        .orElse(Capture.TRIGGER);
    }

    public CaptureMethod method(String link) {
        return source(link).method(capture(link));
    }

    public boolean isKnown(String link) {
        return find(link).isPresent();
    }

    private Optional<LinkSettings> find(String link) {
        return settings.link(Optional.ofNullable(incoming.get(link))
                .map(StreamId::sourceLink)
                .orElse(link));
    }

    public LinkSettings settings(String link) {
        LinkSettings found = find(link).orElse(null);
        if (found == null) {
            throw RowcastException.setup(
                    "link " + link + " is no longer in " + settings.file().getFileName()
                            + ", so what Rowcast put there cannot be removed",
                    "put the link back and run this again, or drop its rowcast_ objects yourself");
        }
        return found;
    }

    /** Also ends whatever is still running on their connections. */
    @Override
    public synchronized void close() {
        for (WorkerGroup group : groups.values()) {
            group.close();
        }
        Stream.of(databases, sources, targets, topics)
                .forEach(open -> open.values().forEach(Link::close));
        for (Cluster cluster : clusters.values()) {
            cluster.close();
        }
        lanes.close();
    }
}
