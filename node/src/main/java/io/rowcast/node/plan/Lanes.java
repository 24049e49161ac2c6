package io.rowcast.node.plan;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.StreamId;
import io.rowcast.node.settings.Address;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.sites.Network;
import io.rowcast.sites.Peer;
import io.rowcast.sites.lane.Half;
import io.rowcast.sites.lane.Incoming;
import io.rowcast.sites.lane.Lane;
import io.rowcast.sites.lane.Outgoing;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This node's halves of the streams that cross to other nodes, each made when it is first needed. */
public final class Lanes implements AutoCloseable {
    private final Supplier<NodeSettings> settings;
    private final Instant opened = Instant.now();
    private final Map<StreamId, Incoming> incoming = new HashMap<>();
    private final Map<StreamId, Outgoing> outgoing = new HashMap<>();
    private final Optional<Network> running;
    private @Nullable Network looked;

    /** Without a {@code running} network they show what was last heard, and can say nothing. */
    Lanes(Supplier<NodeSettings> settings, Optional<Network> running) {
        this.settings = settings;
        this.running = running;
    }

    public synchronized Incoming incoming(StreamId id) {
        return incoming.computeIfAbsent(id, unused -> {
            Lane lane = lane(id);
            PipeSettings pipe = settings.get().pipe(id);
            return new Incoming(
                    lane,
                    settings.get().neighbours().isHub(lane.node()),
                    pipe.load() == PipeSettings.Load.AUTO,
                    pipe.hasAuditTable());
        });
    }

    public synchronized Outgoing outgoing(StreamId id) {
        return outgoing.computeIfAbsent(id, unused -> new Outgoing(lane(id)));
    }

    /** Either half. */
    public Half half(StreamId id) {
        return id.comesFromNode() ? incoming(id) : outgoing(id);
    }

    private Lane lane(StreamId id) {
        NodeSettings node = settings.get();
        Address.OfNode far = node.farEnd(id).orElseThrow();
        return new Lane(
                peer(far.node()),
                far.node(),
                id.pipe(),
                name(node, id),
                node.pipe(id).edition(),
                opened);
    }

    /** The name of a stream's lane. The stream need not be configured. */
    public static String name(NodeSettings node, StreamId id) {
        Address.OfNode far = node.farEnd(id).orElseThrow();
        String incarnation = node.neighbours().incarnation(far.node());
        return id.comesFromNode()
                ? Lane.name(id.pipe(), far.link(), id.target(), incarnation)
                : Lane.name(id.pipe(), id.source(), far.link(), incarnation);
    }

    /** The hub, or a member. */
    private synchronized Peer peer(String node) {
        if (running.isEmpty() && looked == null) {
            looked = Network.look(
                    settings.get().neighbours().site().orElseThrow(),
                    settings.get().state().folder());
        }
        Network network = running.orElseGet(() -> requireNonNull(looked));
        return settings.get().neighbours().isHub(node) ? network.hub() : network.member(node);
    }

    /** Whether the stream crosses to a node with no network. */
    public boolean isByFile(StreamId id) {
        return settings.get()
                .farEnd(id)
                .filter(far -> peer(far.node()).byFile())
                .isPresent();
    }

    /** Lets other processes read all that this node has said. */
    public void store() {
        running.ifPresent(network -> network.flush(Duration.ZERO));
    }

    /** Drops the parcels that a crash, or a pipe that has gone, has left. No stream may be running. */
    public void sweep() {
        NodeSettings node = settings.get();
        Map<String, List<Outgoing>> byPeer = new HashMap<>();
        node.neighbours().members().forEach(member -> byPeer.put(member.id(), new ArrayList<>()));
        node.neighbours().handout().ifPresent(handout -> byPeer.put(handout.hub(), new ArrayList<>()));
        node.streams().stream()
                .filter(node::sends)
                .map(this::outgoing)
                .forEach(half -> requireNonNull(byPeer.get(half.lane().node())).add(half));
        byPeer.forEach((name, halves) -> Outgoing.sweep(peer(name), halves));
    }

    @Override
    public synchronized void close() {
        try (Network unused = looked) {
            looked = null;
        }
    }
}
