package io.rowcast.node.settings;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.config.ConfigFile;
import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Shape;
import io.rowcast.config.Type;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.sites.Network;
import io.rowcast.sites.SiteSettings;
import io.rowcast.sites.lane.Handout;
import io.rowcast.store.Edits;
import io.rowcast.store.StatePlace;
import io.rowcast.store.StateStore;
import io.rowcast.store.Term;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A whole configuration file. The paths are absolute, and the maps are in file order.
 *
 * @param state where the node's own store is
 * @param overlay what they were read from
 */
public record NodeSettings(
        Path file,
        StatePlace state,
        Map<String, LinkSettings> links,
        Map<String, PipeSettings> pipes,
        Neighbours neighbours,
        Optional<AdminSettings> admin,
        Overlay overlay) {
    private static final Input<Map<String, Setting>> LINKS = Input.of(
                    "links", new Type<>(new Shape.Named(LinkKind::any), Setting::named), "The named connections.")
            .required();
    private static final Input<Map<String, Setting>> PIPES = Input.of(
                    "pipes",
                    new Type<>(new Shape.Named(() -> PipeInputs.KEYS), Setting::named),
                    "The tables that flow from one link to others.")
            .otherwise("required, unless the node has a hub");
    private static final Input<String> STATE = Input.of(
                    "state",
                    Type.NAME,
                    "The node's own store, which holds the journal: a folder, or a PostgreSQL JDBC URL for a node with a standby.")
            .orElse(".rowcast")
            .url();
    private static final Input<Setting> NODE =
            Input.of("node", Type.unread(SiteSettings.KEYS), "The node's place in a network of sites.");
    private static final Input<Setting> ADMIN =
            Input.of("admin", Type.unread(AdminSettings.KEYS), "The REST API, the console and the metrics.");

    public static final Shape.Keys KEYS =
            Shape.Keys.of("File", "configuration.md", List.of(LINKS, PIPES, STATE, NODE, ADMIN));

    /** The sections that hold for as long as the process runs. */
    static final List<Input<?>> FIXED = List.of(STATE, NODE, ADMIN);

    /**
     * Reads a file, and connects to no link. Values that were set by name win. A pipe that a cutover has reversed is given as it now flows, and the
     * hub's pipes as they were last heard.
     *
     * @throws RowcastException with every problem of the file
     */
    public static NodeSettings read(Path file, Map<String, String> environment) {
        return asWritten(file, environment).asStored();
    }

    /** As {@link #read}, without a look at the state. */
    public static NodeSettings asWritten(Path file, Map<String, String> environment) {
        Path absolute = file.toAbsolutePath().normalize();
        Overlay overlay = new Overlay(ConfigFile.open(absolute), environment, Edits.InForce.NONE);
        return overlay.read(root -> read(absolute, overlay, root));
    }

    /** With what the state adds to the file. Refuses a shared state that is another configuration's. */
    public NodeSettings asStored() {
        Tenant.requireSame(this);
        Edits.InForce edits = Edits.InForce.NONE;
        try (StateStore store = StateStore.openIfPresent(state).orElse(null)) {
            if (store != null) {
                edits = store.edits().inForce();
            }
        }
        return Reversal.turnAll(edits.latest() == 0 ? this : under(overlay.with(edits)))
                .asLastHeard();
    }

    /** The settings that another overlay gives, on the same state. No pipe is reversed, and no neighbour is known. */
    public NodeSettings from(Overlay other) {
        NodeSettings read = other.read(root -> read(file, other, root));
        return new NodeSettings(file, state, read.links, read.pipes, read.neighbours, read.admin, other);
    }

    /** The same, for edits of a file that is valid by itself. A failure then names them. */
    public NodeSettings under(Overlay other) {
        try {
            return from(other);
        } catch (RowcastException invalid) {
            String advice = other.standing().stream()
                    .map(entry -> "edit " + entry.id() + " set " + entry.input() + " of " + entry.entity())
                    .collect(joining(", ", "; or take an edit back with `rowcast config unset` (", ")"));
            throw RowcastException.setup(invalid.problems().stream()
                    .map(problem -> new Problem(problem.what(), problem.fix() + advice))
                    .toList());
        }
    }

    /** Without the values that were set by name. */
    NodeSettings unedited() {
        return overlay.standing().isEmpty() ? this : from(overlay.with(Edits.InForce.NONE));
    }

    /** As {@link #asStored}, for a node that lasts. It waits for a shared state whose server is away, and so reads that later. */
    public NodeSettings forLastingNode() {
        return state.isShared() ? this : asStored();
    }

    /** The settings for the holder of a term. */
    public NodeSettings during(Term term) {
        return new NodeSettings(file, term.place(), links, pipes, neighbours, admin, overlay);
    }

    /** With the members and the hub's pipes that the state folder has. */
    public NodeSettings asLastHeard() {
        if (neighbours.site().isEmpty()) {
            return this;
        }
        try (Network network = Network.look(neighbours.site().get(), state.folder())) {
            return within(network);
        }
    }

    private static NodeSettings read(Path file, Overlay overlay, Setting root) {
        Path folder = requireNonNull(file.getParent());
        Section section = root.section(KEYS);
        Optional<SiteSettings> site = section.optional(NODE).map(node -> SiteSettings.read(node, folder));
        Neighbours neighbours = Neighbours.unknown(site);
        Map<String, LinkSettings> links = new LinkedHashMap<>();
        section.get(LINKS).forEach((name, link) -> links.put(name, LinkSettings.read(name, link, folder)));
        Map<String, PipeSettings> pipes = new LinkedHashMap<>();
        (neighbours.hasHub()
                        ? section.optional(PIPES).filter(given -> !given.isEmpty())
                        : Optional.of(section.required(PIPES)))
                .map(PIPES::read)
                .orElse(Map.of())
                .forEach((name, setting) ->
                        pipes.put(name, readPipe(name, setting, links, pipes, neighbours.listens())));
        StatePlace state = section.optional(STATE)
                .map(given -> StateSetting.read(given, folder, links, site.isPresent()))
                .orElse(StatePlace.of(folder.resolve(STATE.byDefault())));
        return new NodeSettings(
                file,
                state,
                Collections.unmodifiableMap(links),
                Collections.unmodifiableMap(pipes),
                neighbours,
                section.optional(ADMIN).map(given -> AdminSettings.read(given, folder)),
                overlay);
    }

    static PipeSettings readPipe(
            String name,
            Setting setting,
            Map<String, LinkSettings> links,
            Map<String, PipeSettings> earlier,
            boolean networked) {
        PipeSettings pipe = PipeSettings.read(name, setting, links, networked);
        requireSameCapture(pipe, earlier.values(), setting);
        requireOwnNames(pipe, earlier.values(), setting);
        requireOwnFiles(
                pipe, Stream.concat(earlier.values().stream(), Stream.of(pipe)).toList(), setting);
        requireOneLinkForAFile(pipe, earlier.values(), links, setting);
        return pipe;
    }

    /** With the members and the hub's pipes that the network now has. */
    public NodeSettings within(Network network) {
        Map<String, PipeSettings> own = new LinkedHashMap<>(pipes);
        own.keySet().removeIf(neighbours::hasHanded);
        NodeSettings joined = new NodeSettings(
                file,
                state,
                links,
                Collections.unmodifiableMap(own),
                new Neighbours(
                        neighbours.site(),
                        neighbours.listens() ? network.members() : List.of(),
                        Optional.empty(),
                        Map.of()),
                admin,
                overlay);
        return neighbours.hasHub()
                ? Handout.heardFrom(network.hub())
                        .map(handout -> Handouts.take(joined, handout))
                        .orElse(joined)
                : joined;
    }

    /** Every stream that has an end at this node, in the file's order. */
    public List<StreamId> streams() {
        List<StreamId> streams = new ArrayList<>();
        for (PipeSettings pipe : pipes.values()) {
            List<String> targets =
                    pipe.to().stream().flatMap(this::expand).distinct().toList();
            expand(pipe.from())
                    .forEach(source -> targets.stream()
                            .filter(target -> isOwn(source) || isOwn(target))
                            .map(target -> stream(pipe, source, target))
                            .forEach(streams::add));
        }
        return streams;
    }

    private StreamId stream(PipeSettings pipe, String source, String target) {
        if (!isOwn(source)) {
            return StreamId.incoming(pipe.name(), source, target);
        }
        return pipe.readsKafka()
                ? StreamId.consuming(pipe.name(), source, target)
                : new StreamId(pipe.name(), source, target);
    }

    private Stream<String> expand(String name) {
        return isOwn(name)
                ? Stream.of(name)
                : neighbours.expand(Address.OfNode.parse(name).orElseThrow()).stream()
                        .map(Address.OfNode::name);
    }

    /** Whether all the pipe's streams read one source of this node's. One from another node or from Kafka has its own. */
    public boolean sharesSource(PipeSettings pipe) {
        return isOwn(pipe.from()) && !pipe.readsKafka();
    }

    /** The stream's pipe, as this node runs it. */
    public PipeSettings pipe(StreamId id) {
        PipeSettings pipe = requireNonNull(pipes.get(id.pipe()));
        return id.comesFromNode() ? pipe.arriving(id) : id.comesFromKafka() ? pipe.consumed(id) : pipe;
    }

    /** Whether a link is this node's. */
    public boolean isOwn(String link) {
        return links.containsKey(link);
    }

    /** The stream's end at another node, if it has one. */
    public Optional<Address.OfNode> farEnd(StreamId id) {
        return id.comesFromNode()
                ? Address.OfNode.parse(id.sourceLink())
                : Optional.of(id.target()).filter(target -> !isOwn(target)).flatMap(Address.OfNode::parse);
    }

    /** Whether the stream's target is another node's, so that this one only sends. */
    public boolean sends(StreamId id) {
        return !id.comesFromNode() && farEnd(id).isPresent();
    }

    /** A link of this node, of its hub or of a member. */
    public Optional<LinkSettings> link(String name) {
        return Optional.ofNullable(links.get(name))
                .or(() -> Address.OfNode.parse(name)
                        .flatMap(far -> neighbours
                                .externalId(far)
                                .map(id -> new LinkSettings(
                                        far,
                                        "node:" + name,
                                        id,
                                        new Location(String.valueOf(file.getFileName()), 1)))));
    }

    private static void requireSameCapture(PipeSettings pipe, Collection<PipeSettings> earlier, Setting setting) {
        earlier.stream()
                .filter(other -> other.from().equals(pipe.from())
                        && other.capture().isPresent()
                        && pipe.capture().isPresent()
                        && !other.capture().equals(pipe.capture()))
                .findFirst()
                .ifPresent(other -> setting.refuse(
                        "pipe " + pipe.name() + " has `capture: "
                                + pipe.capture().orElseThrow().word() + "` and pipe " + other.name() + " has `capture: "
                                + other.capture().orElseThrow().word() + "`, but link " + pipe.from()
                                + " is captured once for both",
                        "give them the same `capture`"));
    }

    /** A directory's table is what one item makes of it. */
    private static void requireOwnNames(PipeSettings pipe, Collection<PipeSettings> earlier, Setting setting) {
        Function<PipeSettings, Stream<String>> names = each -> each.tables().tables().stream()
                .flatMap(item -> item.settings().search().stream())
                .map(search -> search.name().toLowerCase(Locale.ROOT));
        earlier.stream()
                .filter(other -> other.from().equals(pipe.from()))
                .forEach(other -> names.apply(other)
                        .filter(names.apply(pipe).toList()::contains)
                        .forEach(name -> setting.refuse(
                                "pipes " + other.name() + " and " + pipe.name() + " both declare a table " + name
                                        + " of link " + pipe.from(),
                                "give one another `name`; `into` can still send both to tables of one name")));
    }

    /** A feed is taken once, for one table, however many pipes have that. */
    private static void requireOwnFiles(PipeSettings pipe, Collection<PipeSettings> soFar, Setting setting) {
        soFar.stream()
                .filter(other -> other.from().equals(pipe.from()))
                .flatMap(other -> other.feeds().stream())
                .forEach(other -> pipe.feeds().stream()
                        .filter(other::clashesWith)
                        .forEach(own -> setting.refuse(
                                "tables " + other.name() + " (" + other.location() + ") and " + own.name() + " ("
                                        + own.location() + ") of link " + pipe.from() + " are only partly the same",
                                "give them the same `name`, `file` and `key`, or another `name` and `file`")));
    }

    /** The link that takes a feed moves it away, so another would never see it. */
    private static void requireOneLinkForAFile(
            PipeSettings pipe, Collection<PipeSettings> earlier, Map<String, LinkSettings> links, Setting setting) {
        Function<PipeSettings, Optional<String>> folder =
                each -> Optional.ofNullable(links.get(each.from())).map(LinkSettings::place);
        earlier.stream()
                .filter(other -> !other.from().equals(pipe.from())
                        && folder.apply(other).isPresent()
                        && folder.apply(other).equals(folder.apply(pipe))
                        && (other.capture().isPresent() || pipe.capture().isPresent())
                        && other.feeds().stream()
                                .anyMatch(feed -> pipe.feeds().stream().anyMatch(feed::overlaps)))
                .forEach(other -> setting.refuse(
                        "links " + other.from() + " and " + pipe.from() + " are one folder, in which pipes "
                                + other.name() + " and " + pipe.name() + " would take one another's feeds",
                        "read both from one link, or give them `file` patterns that share no file"));
    }
}
