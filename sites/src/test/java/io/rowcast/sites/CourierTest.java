package io.rowcast.sites;

import static io.rowcast.sites.Nodes.assertArrives;
import static io.rowcast.sites.Nodes.assertHears;
import static io.rowcast.sites.Nodes.noise;
import static io.rowcast.sites.Nodes.send;
import static io.rowcast.testkit.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.RowcastException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CourierTest {
    @TempDir
    Path folder;

    private Nodes nodes;
    private int files;
    private String token;

    @BeforeEach
    void invite() {
        nodes = new Nodes(folder);
        nodes.configure("hq", "listen: files");
        token = invite("isle", false, Roster.VALIDITY);
    }

    @AfterEach
    void stop() {
        nodes.close();
    }

    private String invite(String id, boolean replace, Duration validity) {
        String made = nodes.invite(new Roster.Invitation(id, "clinics", null, replace, true, validity));
        nodes.configure(id, "hub: files, token: " + made);
        return made;
    }

    private Path export(String from, String state, String member) {
        Path file = folder.resolve("carried" + files++);
        Courier.export(nodes.settings(from), nodes.state(state), member, file);
        return file;
    }

    private Path up(String from) {
        return export(from, from, null);
    }

    private Path down(String to) {
        return export("hq", "hq", to);
    }

    private Courier.Carried take(String at, Path file) {
        return Courier.importFile(nodes.settings(at), nodes.state(at), file);
    }

    private void assertRefused(String at, Path file, String words) {
        assertThatThrownBy(() -> take(at, file))
                .isInstanceOf(RowcastException.class)
                .hasMessageContaining(words);
    }

    @Test
    void filesCarryEverythingInAnyOrderWhetherOrNotTheNodesRun() throws IOException {
        Network isle = nodes.open("isle");
        isle.hub().note("hello", "PLAIN-TO-SEE");
        String first = send(isle.hub(), noise(300_000));
        Path older = up("isle");
        String second = send(isle.hub(), noise(5));
        isle.hub().note("hello", "later");
        assertThatThrownBy(() -> down("isle")).hasMessageContaining("has not joined yet");
        Path newer = up("isle");

        assertThat(take("hq", newer)).isEqualTo(new Courier.Carried("isle", 2, false));
        assertThat(take("hq", newer).stale()).isTrue();
        assertThat(take("hq", older).stale()).isTrue();

        assertThat(new String(Files.readAllBytes(older), UTF_8)).doesNotContain("PLAIN-TO-SEE");
        Network hub = nodes.open("hq");
        Peer member = hub.member("isle");
        assertThat(member.byFile()
                        && !member.inContact()
                        && member.lastContact().isPresent())
                .isTrue();
        assertHears(member, Map.of("hello", "later"));
        assertArrives(member, first, noise(300_000));
        member.note("pipes", "these");
        String rows = send(member, noise(70_000));
        Path lost = down("isle");
        AtomicInteger news = new AtomicInteger();
        isle.hub().onNews(news::incrementAndGet);
        take("isle", down("isle"));
        assertHears(isle.hub(), Map.of("pipes", "these"));
        assertArrives(isle.hub(), rows, noise(70_000));
        eventually(() -> assertThat(news).hasPositiveValue());
        assertThat(isle.self()).contains(hub.members().get(0));
        assertThat(take("isle", lost).stale()).isTrue();

        isle.hub().withdraw(second);
        isle.hub().note("hello", null);
        isle.close();
        nodes.configure("isle", "hub: files");
        Path acknowledging = up("isle");
        assertThat(take("hq", acknowledging).parcels()).isZero();
        assertThat(Files.size(down("isle"))).isLessThan(1000);
        assertHears(member, Map.of());
        assertThat(member.arrived(second)).isEmpty();
        assertArrives(member, first, noise(300_000));
    }

    @Test
    void restoredSiteGetsItsParcelsAgainAndIsHeardThoughItsClockIsBehind() throws IOException {
        take("hq", up("isle"));
        nodes.copy("isle", "backup");
        try (SitesFile ahead = SitesFile.open(nodes.state("isle"))) {
            ahead.update("UPDATE peer SET exported = exported + 1000000000");
        }
        String rows = send(nodes.open("hq").member("isle"), noise(10));
        take("isle", down("isle"));
        take("hq", up("isle"));

        assertThat(take("hq", export("isle", "backup", null)).stale()).isTrue();
        Courier.importFile(nodes.settings("isle"), nodes.state("backup"), down("isle"));
        assertThat(take("hq", export("isle", "backup", null)).stale()).isFalse();
        Courier.importFile(nodes.settings("isle"), nodes.state("backup"), down("isle"));

        assertArrives(nodes.open("isle", "backup").hub(), rows, noise(10));
    }

    @Test
    void damagedOrOversizedFileLeavesNothing() throws IOException {
        Network isle = nodes.open("isle");
        isle.hub().note("hello", "there");
        send(isle.hub(), noise(10));
        String large = send(isle.hub(), noise(100_000), new byte[2 << 20]);
        Path good = up("isle");
        byte[] bytes = Files.readAllBytes(good);
        Path bad = folder.resolve("bad");

        for (int length : new int[] {20, 200, 50_000, bytes.length - 1}) {
            assertRefused("hq", Files.write(bad, Arrays.copyOf(bytes, length)), "is cut short");
        }
        for (int at : new int[] {30, 70, 200, bytes.length - 1}) {
            Nodes.flipByte(Files.write(bad, bytes), at);
            assertRefused("hq", bad, "has been altered");
        }
        Nodes.flipByte(Files.write(bad, bytes), 16);
        assertRefused("hq", bad, "format version 257");
        assertRefused("hq", Files.writeString(bad, "id,name\n"), "was not written by `rowcast node export`");
        assertRefused("hq", folder.resolve("absent"), "cannot import");
        assertThatThrownBy(() -> Courier.export(nodes.settings("isle"), nodes.state("isle"), null, bad))
                .hasMessageContaining("not an earlier export");
        nodes.configure("hq", "listen: files, max_batch: 1MB");
        assertRefused("hq", good, "raise `max_batch`");
        assertThat(nodes.members("hq")).isEmpty();
        assertThat(nodes.files("hq")).noneMatch(file -> file.toString().matches(".*\\.(arrived|importing)"));

        nodes.configure("hq", "listen: files");
        assertThat(take("hq", good).parcels()).isEqualTo(2);

        Nodes.flipByte(nodes.parcelFile("isle", large), 99);
        assertThatThrownBy(() -> up("isle")).hasMessageContaining("was damaged");
        assertThat(take("hq", up("isle")).parcels()).isEqualTo(1);
    }

    @Test
    void fileIsOfUseOnlyToItsOwnPeer() {
        invite("cape", false, Roster.VALIDITY);
        Path fromIsle = up("isle");
        take("hq", fromIsle);
        take("hq", up("cape"));
        Path forIsle = down("isle");

        assertRefused("cape", forIsle, "for its node isle");
        assertRefused("hq", forIsle, "for its node isle");
        assertRefused("isle", fromIsle, "import it at that node's hub");
        nodes.configure("isle", "hub: files, token: " + token);
        assertRefused("hq", export("isle", "thief", null), "has been used already");
        assertThatThrownBy(() -> Courier.importFile(nodes.settings("isle"), nodes.state("thief"), forIsle))
                .hasMessageContaining("another token or state folder");

        invite("isle", true, Roster.VALIDITY);
        assertRefused("hq", fromIsle, "another token");
        take("hq", up("isle"));
        assertThat(nodes.members("hq")).extracting(Member::replaces).containsExactly(false, true);

        Roster.remove(nodes.state("hq"), "cape");
        assertRefused("hq", up("cape"), "has been removed");
        invite("late", false, Duration.ofSeconds(-1));
        assertRefused("hq", up("late"), "expired");
    }
}
