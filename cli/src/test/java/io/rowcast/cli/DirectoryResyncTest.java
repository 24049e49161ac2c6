package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Slapd;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Comparing and repairing a directory. */
class DirectoryResyncTest extends DirectoryTargetScenario {
    @ParameterizedTest
    @ValueSource(strings = {"trigger", "none"})
    void onlyTheShareIsRepairedAndAnUndoBringsBackWholeEntries(String capture) throws LDAPException {
        open(Engine.SQLITE, PERSON, "INSERT INTO person VALUES ('a', 'A'), ('b', 'B'), ('C', 'C'), ('d', 'D')");
        rowcast.captureBy(capture);
        pipe(person(BY_LOGIN));
        add("dn: uid=service,BASE", "objectClass: account");
        add("dn: cn=named,BASE", "objectClass: inetOrgPerson", "sn: otherwise");
        add("dn: uid=deep,cn=named,BASE", "objectClass: inetOrgPerson", "sn: below", "cn: x");
        rowcast.runOnce().assertExit(0);
        set("uid=C", "userPassword", "kept");
        directory.modifyDN("uid=C," + base, "uid=c", true);
        reconcile("resync").assertFound(0, "person: 1 1 0");
        directory.delete("uid=a," + base);
        set("uid=b", "sn", "B", "Second");
        add(
                "dn: uid=extra,BASE",
                "objectClass: inetOrgPerson",
                "objectClass: tracked",
                "sn: E",
                "cn: x",
                "uidNumber: 7",
                "userPassword: back");

        reconcile("compare").assertFound(1, "person: 1 1 1");
        String run = reconcile("resync").assertFound(0, "person: 1 1 1").run();
        assertThat(entries("sn", "userPassword"))
                .containsExactlyInAnyOrder(
                        "a|A|", "b|B|", "C|C|kept", "d|D|", "service||", "named|otherwise|", "named/deep|below|");
        reconcile("compare").assertFound(0);

        rowcast.command("resync", "staff", "--undo", run).assertExit(0);
        assertThat(entries("sn", "userPassword", "uidNumber")).contains("b|B;Second||", "extra|E|back|7", "C|C|kept|");
    }

    @Test
    void aKeyThatRowsMaySwapIsRefusedUnderCaptureAndAResyncKeepsTheirPasswords() throws LDAPException {
        open(
                Engine.POSTGRESQL,
                "CREATE TABLE person (id integer PRIMARY KEY DEFERRABLE, login text UNIQUE, name text)",
                "INSERT INTO person VALUES (1, 'a', 'A'), (2, 'b', 'B')");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertFails(2, "table person has a deferrable key", "capture: none");

        rowcast.captureBy("none");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertExit(0);
        set("uid=a", "userPassword", "kept");
        source.execute("UPDATE person SET id = 3 - id, name = name || '!'");
        reconcile("resync").assertFound(0, "person: 0 0 2");
        assertThat(entries("sn", "userPassword")).containsExactlyInAnyOrder("a|A!|kept", "b|B!|");
    }

    @Test
    void aPartitionedTableIsRefusedUnderCapture() {
        open(Engine.POSTGRESQL, PERSON + " PARTITION BY HASH (login)");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertFails(2, "table person is partitioned");
    }

    @Test
    void aLimitedSearchAndAnEmptySourceDeleteNothing() throws LDAPException {
        open(Engine.SQLITE, PERSON);
        source.execute("INSERT INTO person SELECT 'u' || g, 'S' FROM " + source.series(12));
        rowcast.captureBy("none");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertExit(0);
        source.execute("DELETE FROM person");
        relay.takeWrites();
        rowcast.command("resync", "staff").assertFails(3, "max_deletes");

        link("corp", relay.url(), Slapd.READER);
        pipe(person(BY_LOGIN));
        rowcast.command("resync", "staff", "--allow-deletes").assertFails(3, "size limit");
        assertThat(relay.takeWrites()).isEmpty();
        assertThat(entries()).hasSize(12);
    }

    @Test
    void anEntryIsFoundByAKeyThatItsDnLacks() throws LDAPException {
        open(Engine.SQLITE, "CREATE TABLE person (id integer PRIMARY KEY, login text, name text)");
        source.execute("INSERT INTO person SELECT g, 'u' || g, 'S' FROM " + source.series(2500));
        add("dn: uid=u1,BASE", "objectClass: inetOrgPerson", "sn: Old", "cn: x", "userPassword: one");
        add("dn: uid=unnumbered,BASE", "objectClass: inetOrgPerson", "sn: Own", "cn: x");
        rowcast.captureBy("none");
        link("corp", Shared.SERVER.url(), Slapd.ADMIN);
        pipe(person(BY_LOGIN.replace("uid: login", "uid: login, employeeNumber: id")));
        rowcast.runOnce().assertExit(0);
        set("uid=u3", "userPassword", "three");
        source.execute(
                "UPDATE person SET login = CASE id WHEN 1 THEN 'u2' ELSE 'u1' END WHERE id < 3",
                "UPDATE person SET id = 9999 WHERE id = 3");

        reconcile("resync").assertFound(0, "person: 1 1 2");
        assertThat(entries("uid", "employeeNumber", "userPassword"))
                .hasSize(2501)
                .contains("u2|u2|1|one", "u1|u1|2|", "u3|u3|9999|", "unnumbered|unnumbered||");
        reconcile("compare").assertFound(0);
    }

    @Test
    void aChangedTemplateIsNoticed() throws LDAPException {
        open(Engine.SQLITE, PERSON, "INSERT INTO person VALUES ('a', 'A'), ('b', 'B')");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertExit(0);
        pipe(person(BY_LOGIN.replace(",BASE", ",ou=new,BASE") + ", create_from: \"ou=new,BASE\""));
        rowcast.runOnce().assertFails(2, "2 rows", "left behind");

        directory.delete("uid=a," + base);
        directory.delete("uid=b," + base);
        rowcast.runOnce().assertExit(0);
        assertThat(entries("sn")).containsExactlyInAnyOrder("new|", "new/a|A", "new/b|B");
        rowcast.command("uninstall").assertExit(0);
        assertThat(rowcast.state().resolve("directories")).isEmptyDirectory();
    }

    @Test
    void aLostAnswerIsReportedWithoutTheRequest() {
        open(Engine.SQLITE, PERSON, "INSERT INTO person VALUES ('a', 'Qz')");
        rowcast.captureBy("none");
        pipe(person(BY_LOGIN));
        relay.cutAfter(1);
        Outcome outcome = rowcast.command("resync", "staff", "--samples", "0");
        outcome.assertFails(3, "server down");
        assertThat(outcome.err()).doesNotContain("Qz", "Request");
    }

    @Test
    void nothingIsWrittenToAServerWithAnUntrustedCertificate() throws LDAPException {
        open(Engine.SQLITE, PERSON, "INSERT INTO person VALUES ('a', 'A')");
        try (Slapd server = Slapd.startWithTls("IP:127.0.0.1");
                LDAPConnection secured = server.connect()) {
            String settings = person(BY_LOGIN.replace("BASE", Slapd.SUFFIX));
            link("corp", server.secureUrl(), Slapd.ADMIN);
            pipe(settings);
            rowcast.runOnce().assertFails(2, "checking the certificate");
            assertThat(secured.getEntry("uid=a," + Slapd.SUFFIX)).isNull();

            rowcast.link(
                    "corp",
                    "{url: \"%s\", user: \"%s\", password: \"${LDAP_PASSWORD}\", ca_file: \"%s\"}"
                            .formatted(server.url(), Slapd.ADMIN, server.certificate()),
                    Map.of("LDAP_PASSWORD", Slapd.PASSWORD));
            pipe(settings);
            rowcast.runOnce().assertExit(0);
            assertThat(secured.getEntry("uid=a," + Slapd.SUFFIX).getAttributeValue("sn"))
                    .isEqualTo("A");
        }
    }
}
