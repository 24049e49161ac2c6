package io.rowcast.sites;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.config.ConfigFile;
import io.rowcast.core.RowcastException;
import io.rowcast.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Networks on loopback, each in a folder named for its id. */
final class Nodes implements AutoCloseable {
    final int port = Relay.freePort();

    private final Path root;
    private final Map<String, SiteSettings> settings = new HashMap<>();
    private final List<Network> opened = new ArrayList<>();

    Nodes(Path root) {
        this.root = root;
        configure("hq", "listen: '127.0.0.1:" + port + "'");
    }

    SiteSettings configure(String id, String keys) {
        settings.put(id, read("{id: " + id + ", " + keys + "}"));
        return settings(id);
    }

    SiteSettings read(String section) {
        try {
            Path file = Files.writeString(root.resolve("rowcast.yaml"), section);
            return ConfigFile.open(file).read(Map.of(), node -> SiteSettings.read(node, root));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    SiteSettings settings(String id) {
        return settings.get(id);
    }

    List<Member> members(String id) {
        return SitesFile.read(state(id), Roster::members).orElse(List.of());
    }

    Path state(String folder) {
        return root.resolve(folder);
    }

    String invite(String id) {
        return invite(new Roster.Invitation(id, "clinics"));
    }

    String invite(Roster.Invitation invitation) {
        return Roster.invite(settings("hq"), state("hq"), invitation);
    }

    static String dialling(int port, String token) {
        return "hub: 'https://127.0.0.1:" + port + "', token: '" + token + "'";
    }

    Network site(String id, int hubPort) {
        configure(id, dialling(hubPort, invite(id)));
        return open(id);
    }

    Network open(String id) {
        return open(id, id);
    }

    Network open(String id, String folder) {
        Network network = Network.open(settings(id), state(folder));
        opened.add(network);
        return network;
    }

    static Peer inContact(Network hub, String id) {
        eventually(() -> assertThat(hub.member(id).inContact()).isTrue());
        return hub.member(id);
    }

    static void assertTrouble(Network site, RowcastException.Kind kind, String words) {
        eventually(() -> assertThat(site.hub().trouble()).hasValueSatisfying(trouble -> {
            assertThat(trouble).hasMessageContaining(words);
            assertThat(trouble.kind()).isEqualTo(kind);
        }));
        assertThat(site.hub().inContact()).isFalse();
    }

    /** Bytes that do not compress. */
    static byte[] noise(int bytes) {
        byte[] noise = new byte[bytes];
        new Random(bytes).nextBytes(noise);
        return noise;
    }

    static String send(Peer to, byte[]... frames) {
        try (ParcelWriter writer = to.parcel()) {
            Stream.of(frames).forEach(writer::add);
            return writer.seal();
        }
    }

    static void assertArrives(Peer from, String id, byte[]... frames) {
        eventually(() -> assertThat(from.arrived(id)).isPresent());
        try (Parcel.Frames read = from.arrived(id).orElseThrow().frames()) {
            for (byte[] frame : frames) {
                assertThat(Arrays.equals(read.next(), frame)).isTrue();
            }
            assertThat(read.next()).isNull();
        }
    }

    static void assertHears(Peer from, Map<String, String> notes) {
        eventually(() -> assertThat(from.heardTopics().stream()
                        .collect(Collectors.toMap(
                                topic -> topic, topic -> from.heard(topic).orElse(""))))
                .isEqualTo(notes));
    }

    List<Path> files(String folder) throws IOException {
        try (Stream<Path> all = Files.walk(state(folder))) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    Path parcelFile(String folder, String id) throws IOException {
        return files(folder).stream()
                .filter(file -> file.getFileName().toString().startsWith(id))
                .findFirst()
                .orElseThrow();
    }

    void copy(String from, String to) throws IOException {
        for (Path file : files(from)) {
            Path copy = state(to).resolve(state(from).relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    static void flipByte(Path file, int at) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[at] ^= 1;
        Files.write(file, bytes);
    }

    @Override
    public void close() {
        opened.forEach(Network::close);
    }
}
