package io.rowcast.sites;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.RowcastException;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RosterTest extends OnLoopback {
    @Test
    void sectionIsReadAsTyped() {
        SiteSettings region = nodes.read(
                "{id: west, listen: '[::1]:7420', hub: 'https://head_office:7420/', token: , bandwidth: 1.5 MB/s, max_batch: 2GiB}");

        assertThat(region.listens() && region.hasHub() && !region.hubByFile()).isTrue();
        assertThat(region.address()).contains(InetSocketAddress.createUnresolved("::1", 7420));
        assertThat(region.hub().orElseThrow()).hasToString("https://head_office:7420");
        assertThat(List.of(region.bandwidth(), region.maxBatch())).containsExactly(3L << 19, 2L << 30);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id: a/b, hub: files                      | cannot be a node's id
            id: a                                    | neither `listen` nor `hub`
            id: a, listen: 7420                      | write HOST:PORT
            id: a, listen: 'h:70000'                 | write HOST:PORT
            id: a, hub: 'http://hq:7420'             | not an https URL
            id: a, hub: 'hq:7420'                    | not an https URL
            id: a, listen: files, token: t           | `token` is of use only with `hub`
            id: a, listen: 'h:1', certificate: c.pem | has no `key`
            id: a, hub: files, bandwidth: 2Mb/s      | write a number with KB, MB or GB
            id: a, hub: files, max_batch: 100        | write a number with KB, MB or GB
            id: '${A}', hub: files, token: '${A}'    | variable A is not set
            """)
    void wrongSectionIsRefused(String keys, String words) {
        assertThatThrownBy(() -> nodes.read("{" + keys + "}"))
                .isInstanceOf(RowcastException.class)
                .hasMessageContaining(words);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a/b     | clinics |     | false | cannot be an id or a group
            HQ      | clinics |     | false | this node's own id
            south   | hq      |     | false | this node's own id
            shops   | shops   |     | false | the group's name
            clinics | shops   |     | false | clinics is a group
            south   | north   |     | false | the id of a node
            North   | clinics | 8   | false | the id of node north
            south   | Clinics |     | false | only in letter case
            south   | clinics | 007 | false | would share their rows
            7       | clinics |     | false | would share their rows
            south   | clinics | ''  | false | the external id is empty
            nroth   | clinics |     | true  | the nearest is north
            """)
    void ambiguousInvitationIsRefused(String id, String group, String externalId, boolean replace, String words) {
        nodes.invite(new Roster.Invitation("north", "clinics", "7", false, false, Roster.VALIDITY));

        assertThatThrownBy(() ->
                        nodes.invite(new Roster.Invitation(id, group, externalId, replace, false, Roster.VALIDITY)))
                .isInstanceOf(RowcastException.class)
                .hasMessageContaining(words);
        assertThat(Roster.list(nodes.state("hq"))).hasSize(1);
    }

    @Test
    void lookingCreatesNothing() {
        try (Network stored = Network.look(nodes.settings("hq"), nodes.state("hq"))) {
            assertThat(stored.members()).isEmpty();
            assertThat(stored.member("north").heard("topic")).isEmpty();
            assertThat(stored.hub().inContact()).isFalse();
        }
        assertThat(nodes.members("hq")).isEmpty();
        assertThat(Roster.list(nodes.state("hq"))).isEmpty();
        assertThatThrownBy(() -> Roster.remove(nodes.state("hq"), "north"))
                .hasMessageContaining("there is no node north");
        assertThat(nodes.state("hq")).doesNotExist();
    }
}
