package io.rowcast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.unboundid.ldap.listener.InMemoryDirectoryServer;
import com.unboundid.ldap.listener.InMemoryDirectoryServerConfig;
import com.unboundid.ldap.listener.InMemoryListenerConfig;
import com.unboundid.ldap.listener.interceptor.InMemoryInterceptedSearchEntry;
import com.unboundid.ldap.listener.interceptor.InMemoryInterceptedSearchRequest;
import com.unboundid.ldap.listener.interceptor.InMemoryOperationInterceptor;
import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.SearchRequest;
import com.unboundid.ldap.sdk.controls.SimplePagedResultsControl;
import com.unboundid.ldap.sdk.schema.Schema;
import com.unboundid.ldif.LDIFReader;
import io.rowcast.testkit.Reconciled;
import io.rowcast.testkit.Slapd;
import java.io.ByteArrayInputStream;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What OpenLDAP does not do, or not on cue, played by the SDK's own server. */
class DirectoryMockTest extends DirectoryScenario {
    private InMemoryDirectoryServer server;

    private String start(InMemoryOperationInterceptor interceptor) throws Exception {
        return start(interceptor, Schema.getDefaultStandardSchema());
    }

    private String start(InMemoryOperationInterceptor interceptor, Schema schema) throws Exception {
        InMemoryDirectoryServerConfig config = new InMemoryDirectoryServerConfig(Slapd.SUFFIX);
        config.setSchema(schema);
        config.setListenerConfigs(
                InMemoryListenerConfig.createLDAPConfig("plain", InetAddress.getLoopbackAddress(), 0, null));
        config.addInMemoryOperationInterceptor(interceptor);
        server = new InMemoryDirectoryServer(config);
        server.add("dn: " + Slapd.SUFFIX, "objectClass: domain", "dc: example");
        server.startListening();
        return "url: \"ldap://127.0.0.1:" + server.getListenPort() + "\"";
    }

    @AfterEach
    void stop() {
        server.close();
    }

    /** Gives members 1,500 at a time, as Active Directory does. */
    private static final class Ranging extends InMemoryOperationInterceptor {
        private volatile boolean withholds;

        @Override
        public void processSearchRequest(InMemoryInterceptedSearchRequest request) {
            for (String attribute : request.getRequest().getAttributeList()) {
                if (attribute.startsWith("member;range=")) {
                    request.setProperty("from", Integer.valueOf(attribute.replaceAll("\\D", "")));
                    SearchRequest whole = request.getRequest().duplicate();
                    whole.setAttributes(withholds ? "cn" : "member");
                    request.setRequest(whole);
                }
            }
        }

        @Override
        public void processSearchEntry(InMemoryInterceptedSearchEntry found) {
            Entry entry = found.getSearchEntry().duplicate();
            String[] members = entry.getAttributeValues("member");
            if (members != null) {
                int from = (Integer) Objects.requireNonNullElse(found.getProperty("from"), 0);
                int end = Math.min(members.length, from + 1500);
                entry.removeAttribute("member");
                entry.addAttribute(
                        "member;range=" + from + "-" + (end == members.length ? "*" : end - 1),
                        Arrays.copyOfRange(members, from, end));
                found.setSearchEntry(entry);
            }
        }
    }

    @Test
    void rangedAttributesAreCompleted() throws Exception {
        Ranging ranging = new Ranging();
        String link = start(ranging);
        populate(server, 0);
        for (int size : List.of(1600, 3000)) {
            Entry group = new Entry("dn: cn=g" + size + "," + base, "objectClass: groupOfNames", "cn: g" + size);
            group.addAttribute(
                    "member",
                    IntStream.range(0, size)
                            .mapToObj(number -> "uid=u" + number)
                            .toList());
            server.add(group);
        }
        configure(link, "name: teams, base_dn: \"BASE\", search: \"(objectClass=groupOfNames)\", key: [cn]");
        rowcast.runOnce().assertExit(0);
        String sizes = "SELECT count(DISTINCT value) FROM teams, json_each(member) GROUP BY cn ORDER BY cn";
        assertThat(copy.query(sizes)).containsExactly("1600", "3000");

        ranging.withholds = true;
        rowcast.runOnce().assertFails(3, "member", "cn=g1600", "after the first 1500");
        assertThat(copy.query(sizes)).containsExactly("1600", "3000");
    }

    @Test
    void attributesThatOnlyAContentRuleAllowsAreCopied() throws Exception {
        Entry definitions = Schema.getDefaultStandardSchema().getSchemaEntry().duplicate();
        definitions.addAttribute("attributeTypes", "( 1.2.840.113556.1.4.1301 NAME 'tokenGroups' SUP name )");
        definitions.addAttribute(
                "dITContentRules", "( 2.5.6.9 NAME 'groupOfNames' MUST uid MAY ( mail $ tokenGroups ) )");
        String link = start(new Ranging(), new Schema(definitions));
        populate(server, 0);
        server.add(
                "dn: cn=g," + base,
                "objectClass: groupOfNames",
                "cn: g",
                "member: uid=u",
                "uid: crew",
                "mail: g@example.com");
        configure(link, "name: teams, base_dn: \"BASE\", search: \"(objectClass=groupOfNames)\", key: [cn]");
        rowcast.runOnce().assertExit(0);
        assertThat(copy.query("SELECT uid, mail FROM teams")).containsExactly("crew|g@example.com");
        assertThat(copy.query("SELECT name FROM pragma_table_info('teams')")).doesNotContain("tokenGroups");
    }

    @Test
    void anEntryThatMovesBehindTheSearchIsNotGone() throws Exception {
        AtomicBoolean armed = new AtomicBoolean();
        String link = start(new InMemoryOperationInterceptor() {
            @Override
            public void processSearchRequest(InMemoryInterceptedSearchRequest request) throws LDAPException {
                if (request.getRequest().getControl(SimplePagedResultsControl.PAGED_RESULTS_OID)
                                instanceof SimplePagedResultsControl page
                        && page.moreResultsToReturn()
                        && armed.getAndSet(false)) {
                    server.modifyDN("uid=mover,ou=z," + base, "uid=mover", false, "ou=a," + base);
                }
            }
        });
        populate(server, 0);
        for (String unit : List.of("a", "m", "z")) {
            server.add(unit("ou=" + unit + "," + base));
        }
        for (int number = 0; number < 4; number++) {
            server.add(person("u" + number, "ou=m," + base, "Name"));
        }
        server.add(person("mover", "ou=z," + base, "Mover"));
        configure(link + ", page_size: 3", staff());
        rowcast.runOnce().assertExit(0);
        copy.execute("INSERT INTO staff VALUES ('gone', 'x')", "DELETE FROM staff WHERE uid = 'u0'");

        armed.set(true);
        Reconciled run = compare().assertFound(1, "staff: 1 1 0");
        assertThat(run.first("compared"))
                .as("the entries that the search itself met")
                .isEqualTo("4");
        assertThat(run.outcome().out()).contains("gone").doesNotContain("mover");
    }

    @Test
    void anIncrementalRunAsksOnlyForLateEntries() throws Exception {
        List<String> filters = new CopyOnWriteArrayList<>();
        String link = start(new InMemoryOperationInterceptor() {
            @Override
            public void processSearchRequest(InMemoryInterceptedSearchRequest request) {
                if (request.getRequest().getAttributeList().contains("sn")) {
                    filters.add(request.getRequest().getFilter().toString());
                }
            }
        });
        populate(server, 2);
        Entry old = person("old", base, "Old", "modifyTimestamp", "20010101000000Z");
        server.importFromLDIF(
                false,
                new LDIFReader(new ByteArrayInputStream(old.toLDIFString().getBytes(UTF_8))));
        configure(link, staff() + ", start_from: \"2020-01-01 00:00:00.5+00\"");
        resync("--mode", "incremental").assertFound(0, "staff: 2 0 0");
        assertThat(filters).containsExactly("(&(objectClass=person)(modifyTimestamp>=20200101000000.0Z))");
    }
}
