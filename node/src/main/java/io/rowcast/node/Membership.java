package io.rowcast.node;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.database.Json;
import io.rowcast.node.plan.Lanes;
import io.rowcast.node.plan.Links;
import io.rowcast.node.settings.Address;
import io.rowcast.node.settings.Handouts;
import io.rowcast.node.settings.Neighbours;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.stream.Contact;
import io.rowcast.node.stream.Homecoming;
import io.rowcast.node.stream.Restoring;
import io.rowcast.sites.Member;
import io.rowcast.sites.Network;
import io.rowcast.sites.Peer;
import io.rowcast.sites.lane.Handout;
import io.rowcast.sites.lane.Lane;
import io.rowcast.store.RowFile;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a running node in step with the nodes around it: hands its pipes down, and notices joins, removals and new pipes. */
final class Membership implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration FLUSH_PATIENCE = Duration.ofSeconds(3);

    private final Optional<Network> network;
    private final StateStore state;
    private final RowFile served;
    private Optional<String> handoutText = Optional.empty();
    private Optional<String> toldTrouble = Optional.empty();

    /** The incarnation of each member that the state has streams of, and the pipes that those before it had. */
    private record Served(Map<String, String> incarnations, Map<String, Set<String>> formerPipes) {}

    /** This node's own, with the pipes that it took over as a replacement and has not yet been able to run. */
    private record Begun(String incarnation, Set<String> unrestored) {}

    /** What a node must do about its neighbours. */
    enum News {
        NONE,
        /** Take on more streams. */
        JOINED,
        /** Begin again, with the pipes that the hub has now handed it. */
        HANDED,
        /** Stop all its streams, and begin again. */
        CHANGED
    }

    /** The caller holds the state folder. */
    Membership(NodeSettings settings, StateStore state) {
        this.network = settings.neighbours()
                .site()
                .map(site -> Network.open(site, settings.state().folder()));
        this.state = state;
        this.served = state.file("members", "served");
    }

    /** A run that ends must not go by pipes that the hub has since changed, unless the hub is away. */
    void awaitHub(NodeSettings settings) throws InterruptedException {
        if (!settings.neighbours().hasHub() || hub().byFile()) {
            return;
        }
        long deadline = System.nanoTime() + Contact.PATIENCE.toNanos();
        // In this order, since the first message of a contact may take an old handout back.
        while (!((hub().inContact() || hub().trouble().isPresent())
                && Handout.heardFrom(hub()).isPresent())) {
            requireAdmitted();
            if (System.nanoTime() > deadline) {
                if (Handout.heardFrom(hub()).isPresent()) {
                    return;
                }
                throw hub().trouble()
                        .orElseGet(() -> RowcastException.stopped(
                                "the hub has not handed this node its pipes",
                                "see that the hub runs, and run this again"));
            }
            Thread.sleep(POLL.toMillis());
        }
    }

    private Peer hub() {
        return network.orElseThrow().hub();
    }

    /** A node that its hub has never let in has nothing to wait for. */
    private void requireAdmitted() {
        hub().trouble()
                .filter(trouble -> trouble.kind() != RowcastException.Kind.TRANSIENT)
                .ifPresent(refusal -> {
                    throw refusal;
                });
    }

    /** The links of the settings as the network now has them, with what has departed removed. No stream may be running.
     * A node that stands alone keeps those that it has {@code checked}. */
    Links open(NodeSettings settings, Links checked) {
        if (network.isEmpty() && settings.equals(checked.node())) {
            return checked;
        }
        checked.close();
        Links links = new Links(network.map(settings::within).orElse(settings), network);
        if (network.isPresent()) {
            // Commands, and the next start, must not find older pipes than those that the node has run.
            Node.withState(network.get()::store);
            dismissDeparted(links);
            links.node().neighbours().handout().ifPresent(handout -> beginIncarnation(links, handout));
            links.lanes().sweep();
            handOut(links.node(), links.node().neighbours().members());
            Neighbours around = links.node().neighbours();
            around.handout()
                    .ifPresent(handout -> handout.pipes().keySet().forEach(pipe -> {
                        String why = Optional.ofNullable(around.unfit().get(pipe))
                                .map(problems ->
                                        RowcastException.setup(problems).getMessage())
                                .orElse(null);
                        Lane.refuse(hub(), pipe, why);
                    }));
        }
        return links;
    }

    private void dismissDeparted(Links links) {
        NodeSettings settings = links.node();
        Served known = readServed();
        Map<String, String> before = known.incarnations();
        Map<String, String> now = incarnations(settings);
        List<StreamId> departed = state.streams().subscriptions().stream()
                .map(Streams.Subscription::id)
                .filter(id -> settings.farEnd(id)
                        .map(Address.OfNode::node)
                        .filter(node -> before.containsKey(node)
                                ? !before.get(node).equals(now.get(node))
                                : isDropped(settings, node, id))
                        .isPresent())
                .toList();
        try {
            for (StreamId id : departed) {
                String node = settings.farEnd(id).orElseThrow().node();
                if (id.comesFromNode() && before.containsKey(node)) {
                    Restoring.noteTables(state, id);
                    known.formerPipes()
                            .computeIfAbsent(node, unused -> new HashSet<>())
                            .add(id.pipe());
                    served.write(Json.write(known), none -> {});
                }
            }
            Uninstall.dismiss(links, state, departed, LOG::info);
        } catch (RowcastException failure) {
            LOG.warn("What a departed node or pipe has left was not wholly removed: {}", failure.getMessage());
        }
    }

    private Served readServed() {
        return served.exists() ? Json.read(served.heading(), Served.class) : new Served(Map.of(), new HashMap<>());
    }

    private static boolean isDropped(NodeSettings settings, String node, StreamId id) {
        Neighbours around = settings.neighbours();
        return around.handout()
                        .filter(handout -> handout.hasDropped(node, Lanes.name(settings, id)))
                        .isPresent()
                && !around.unfit().containsKey(id.pipe())
                && !settings.streams().contains(id);
    }

    /** A node that replaces another starts with nothing of that one's, even if its disk was restored with it. */
    private void beginIncarnation(Links links, Handout handout) {
        NodeSettings settings = links.node();
        RowFile file = RowFile.named(state.folder(), "self", "served");
        Optional<Begun> before =
                Optional.of(file).filter(RowFile::exists).map(found -> Json.read(found.heading(), Begun.class));
        Set<String> due =
                new TreeSet<>(before.filter(begun -> begun.incarnation().equals(handout.incarnation()))
                        .map(Begun::unrestored)
                        .orElse(Set.copyOf(handout.takenOver())));
        List<StreamId> withHub = settings.streams().stream()
                .filter(id -> due.contains(id.pipe()))
                .filter(id -> settings.farEnd(id)
                        .filter(far -> far.node().equals(handout.hub()))
                        .isPresent())
                .toList();
        withHub.stream()
                .filter(id -> settings.sends(id) && links.settings(id.source()).address() instanceof Address.OfDatabase)
                .forEach(id -> Homecoming.mark(state.folder(), id).write("", none -> {}));
        Uninstall.dismiss(links, state, withHub, LOG::debug);
        due.removeIf(settings.neighbours()::hasHanded);
        Begun now = new Begun(handout.incarnation(), due);
        if (!before.equals(Optional.of(now))) {
            file.write(Json.write(now), none -> {});
        }
    }

    private static Map<String, String> incarnations(NodeSettings settings) {
        return settings.neighbours().members().stream().collect(Collectors.toMap(Member::id, Member::incarnation));
    }

    private void handOut(NodeSettings settings, List<Member> members) {
        if (!settings.neighbours().listens()) {
            return;
        }
        Map<String, Set<String>> former = readServed().formerPipes();
        served.write(Json.write(new Served(incarnations(settings), former)), none -> {});
        Map<String, Set<String>> kept = new HashMap<>();
        Set<StreamId> configured = Set.copyOf(settings.streams());
        state.streams().subscriptions().stream()
                .map(Streams.Subscription::id)
                .filter(id -> !configured.contains(id))
                .forEach(id -> settings.farEnd(id)
                        .ifPresent(far -> kept.computeIfAbsent(far.node(), node -> new HashSet<>())
                                .add(Lanes.name(settings, id))));
        if (!settings.neighbours().hasHub() || settings.neighbours().handout().isPresent()) {
            members.forEach(member -> Handouts.of(
                            settings,
                            member,
                            kept.getOrDefault(member.id(), Set.of()),
                            former.getOrDefault(member.id(), Set.of()))
                    .handTo(network.orElseThrow().member(member.id())));
        }
    }

    /** It is called often. Nodes that have joined are handed their pipes, and made known to the links. */
    News look(Links links) {
        if (network.isEmpty()) {
            return News.NONE;
        }
        Neighbours around = links.node().neighbours();
        if (around.hasHub()) {
            Optional<String> text = Handout.textFrom(hub());
            boolean unchanged = text.equals(handoutText);
            handoutText = text;
            if (!unchanged && !Handout.heardFrom(hub()).equals(around.handout())) {
                LOG.info("The hub has handed this node its pipes");
                return News.HANDED;
            } else if (around.handout().isEmpty()) {
                requireAdmitted();
                tellTrouble();
            }
        }
        List<Member> members = around.listens() ? network.get().members() : List.of();
        if (members.equals(around.members())) {
            return News.NONE;
        }
        NodeSettings later = links.node().within(network.get());
        Set<Member> joined = new LinkedHashSet<>(later.neighbours().members());
        if (!joined.containsAll(around.members())
                || !later.neighbours().handout().equals(around.handout())) {
            return News.CHANGED;
        }
        around.members().forEach(joined::remove);
        handOut(later, List.copyOf(joined));
        links.admit(later);
        return News.JOINED;
    }

    private void tellTrouble() {
        Optional<String> trouble = hub().trouble().map(RowcastException::getMessage);
        trouble.filter(unused -> !trouble.equals(toldTrouble))
                .ifPresent(text -> LOG.warn("Waiting for the hub: {}", text));
        toldTrouble = trouble;
    }

    void refresh() {
        network.ifPresent(Network::refresh);
    }

    /** Lets the others hear this node's last word. */
    void flush() {
        network.ifPresent(open -> open.flush(FLUSH_PATIENCE));
    }

    @Override
    public void close() {
        network.ifPresent(Network::close);
    }
}
