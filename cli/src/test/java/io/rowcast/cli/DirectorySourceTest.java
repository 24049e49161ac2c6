package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPConnection;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.Modification;
import com.unboundid.ldap.sdk.ModificationType;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Reconciled;
import io.rowcast.testkit.Slapd;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenLDAP as a source. */
class DirectorySourceTest extends DirectoryScenario {
    private final LDAPConnection directory = Shared.SERVER.connect();
    private final String link = reading(Shared.SERVER.url());

    @AfterEach
    void disconnect() {
        directory.close();
    }

    private void set(String dn, String attribute, String... values) throws LDAPException {
        directory.modify(dn, new Modification(ModificationType.REPLACE, attribute, values));
    }

    @Test
    void pagesPastTheSizeLimitAndFollowsChanges() throws LDAPException {
        populate(directory, 1200);
        configure(link, staff());
        rowcast.command("check").assertExit(0);
        assertThat(rowcast.command("preview", "staff").assertExit(0).out()).contains("Name1");
        rowcast.runOnce().assertExit(0);
        assertThat(copy.count("staff WHERE surname = 'Name' || substr(uid, 2)")).isEqualTo(1200);

        set("uid=u1," + base, "sn", "Changed");
        directory.delete("uid=u2," + base);
        directory.add(person("new", base, "New"));
        compare("--mode", "chunks").assertFound(1, "staff: 1 1 1");
        resync("--numPasses", "2", "--secondsBetweenPass", "0").assertFound(0, "staff: 1 1 1");
        assertThat(copy.query("SELECT uid || surname FROM staff WHERE uid IN ('u1', 'u2', 'new')"))
                .containsExactlyInAnyOrder("u1Changed", "newNew");
        compare().assertFound(0);
        rowcast.command("status").assertExit(0);
        rowcast.command("uninstall").assertExit(0);
    }

    @Test
    void everyValueArrivesButPasswords() throws LDAPException {
        populate(directory, 0);
        String hostile = "a*)(uid=*\\, \"x\"+<é😀>;'--";
        Entry ann = person(
                "ann",
                base,
                "Ødegård\t\n\\N",
                "mail",
                "z@example.org",
                "mail",
                "a@example.org",
                "userPassword",
                "never-copied",
                "description",
                "[\"one\"]",
                "title",
                "[draft]",
                "ou",
                "sales",
                "objectClass",
                "posixAccount",
                "uidNumber",
                "7",
                "gidNumber",
                "8",
                "homeDirectory",
                "/home/ann");
        ann.addAttribute("jpegPhoto", new byte[] {0, -1, 10});
        ann.addAttribute("audio", new byte[][] {{-1}, {0, 1}});
        directory.add(ann);
        directory.add(person(hostile, base, "007"));
        configure(
                link,
                "name: staff, base_dn: \"BASE\", search: \"(objectClass=person)\", key: [uid], multi_valued: [ou]");
        rowcast.runOnce().assertExit(0);

        Map.of(
                        "sn", "Ødegård\t\n\\N",
                        "mail", "[\"a@example.org\",\"z@example.org\"]",
                        "description", "[\"[\\\"one\\\"]\"]",
                        "title", "[draft]",
                        "ou", "[\"sales\"]",
                        "typeof(uidNumber) || uidNumber || typeof(givenName)", "integer7null",
                        "typeof(jpegPhoto) || hex(jpegPhoto)", "blob00FF0A",
                        "CAST(audio AS text)", "[\"AAE=\",\"/w==\"]",
                        "dn", "uid=ann," + base,
                        "strftime('%Y%m%d%H%M%SZ', substr(modifyTimestamp, 1, 19))",
                                directory.getEntry(ann.getDN(), "+").getAttributeValue("modifyTimestamp"))
                .forEach((expression, value) -> assertThat(
                                copy.value("SELECT " + expression + " FROM staff WHERE uid = 'ann'"))
                        .as(expression)
                        .isEqualTo(value));
        assertThat(copy.query("SELECT uid FROM staff WHERE sn = '007'")).containsExactly(hostile);
        assertThat(copy.query("SELECT name FROM pragma_table_info('staff')")).doesNotContain("userPassword");

        // The second pass finds rows by key, so these go into filters.
        copy.execute(
                "UPDATE staff SET sn = 'wrong'", "INSERT INTO staff (uid, dn) VALUES ('*', ''), ('ANN', ''), ('', '')");
        resync("--passes", "2", "--seconds-between-passes", "0").assertFound(0, "staff: 0 3 2");
        assertThat(copy.query("SELECT uid FROM staff")).containsExactlyInAnyOrder("ann", hostile);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void aServerGetsTypedColumns(String engine) throws LDAPException {
        copy.close();
        copy = (engine.equals("mariadb") ? Engine.MARIADB : Engine.POSTGRESQL).create("copy", folder);
        populate(directory, 0);
        Entry ann = person("ann", base, "Ødegård", "mail", "b@example.org", "mail", "a@example.org");
        ann.addAttribute("jpegPhoto", new byte[] {0, -1, 10});
        directory.add(ann);
        configure(link, "name: staff, base_dn: \"BASE\", search: \"(objectClass=person)\"");
        rowcast.runOnce().assertExit(0);
        set(ann.getDN(), "title", "boss");
        resync("--mode", "incremental").assertFound(0, "staff: 0 0 1");
        assertThat(copy.query("SELECT concat_ws('|', dn, sn, mail, title, length(%1$sjpegPhoto%1$s)) FROM staff"
                        .formatted(engine.equals("mariadb") ? "" : "\"")))
                .containsExactly("uid=ann," + base + "|Ødegård|[\"a@example.org\",\"b@example.org\"]|boss|3");
        compare().assertFound(0);
    }

    @Test
    void rulesReadAttributesByAnyName() throws LDAPException {
        populate(directory, 0);
        directory.add(person(
                "Ann",
                base,
                "Lee",
                "givenName",
                "Ann",
                "userPassword",
                "{SSHA}x",
                "cn;lang-de",
                "Anna",
                "title",
                "boss"));
        directory.add(person("bo", base, "Ng", "title", "guest"));
        configure(link, """
                name: staff, base_dn: "BASE", search: "(uid=*)", filter: "title != 'guest'",
                into: [{table: staff, columns: {dn: dn, full: {script: "gn + ' ' + surname"}, pw: userPassword, de: "cn;lang-de"}}]""", "name: units, base_dn: \"BASE\", scope: base, attributes: [ou], key: [ou]");
        rowcast.runOnce().assertExit(0);
        assertThat(copy.query("SELECT dn || '|' || \"full\" || '|' || pw || '|' || de FROM staff"))
                .containsExactly("uid=ann," + base + "|Ann Lee|{SSHA}x|Anna");
        assertThat(copy.query("SELECT name FROM pragma_table_info('units')"))
                .containsExactly("ou", "dn", "modifyTimestamp");

        copy.execute("INSERT INTO staff (dn) VALUES ('uid=gone," + base + "'), ('no DN'), ('odd=1," + base + "')");
        resync().assertFound(0, "staff: 0 3 0");
    }

    @Test
    void anExtensibleEntryBringsWhateverAttributesItHas() throws LDAPException {
        populate(directory, 1);
        directory.add(person("ann", base, "Lee", "objectClass", "extensibleObject", "host", "db1", "drink", "tea"));
        configure(link, "name: staff, base_dn: \"BASE\", search: \"(objectClass=person)\", key: [uid]");
        rowcast.runOnce().assertExit(0);

        assertThat(copy.query("SELECT host || drink FROM staff WHERE uid = 'ann'"))
                .containsExactly("db1tea");
    }

    @Test
    void theFirstItemThatMatchesAnEntryTakesIt() throws LDAPException {
        populate(directory, 0);
        String guests = "ou=guests," + base;
        directory.add(unit(guests));
        directory.add(person("boss", base, "A", "title", "boss"));
        directory.add(person("guestboss", guests, "B", "title", "boss"));
        directory.add(person("guest", guests, "C", "mail", "c@example.org"));
        directory.add(person("quietguest", guests, "D"));
        directory.add(person("clerk", base, "E", "mail", "e@example.org"));
        configure(
                link,
                people("bosses", "base_dn: \"BASE\", search: \"(title=boss)\""),
                people("guests", "base_dn: \"ou=guests,BASE\", scope: one, search: \"(mail=*)\""),
                staff());
        resync("--excludeSyncClass", "bosses").assertFound(0, "guests: 1 0 0", "staff: 2 0 0");
        resync("--includeSyncClass", "bosses").assertFound(0, "bosses: 2 0 0");
        assertThat(copy.query("SELECT uid FROM guests")).containsExactly("guest");
        assertThat(copy.query("SELECT uid FROM staff")).containsExactlyInAnyOrder("clerk", "quietguest");

        set("uid=clerk," + base, "title", "boss");
        resync().assertFound(0, "bosses: 1 0 0", "staff: 0 1 0");
    }

    @Test
    void incrementalRunsMissNoChangeOfTheSameSecond() throws LDAPException {
        populate(directory, 30);
        configure(link, staff());
        rowcast.runOnce().assertExit(0);
        for (int round = 0; round < 6; round++) {
            set("uid=u1," + base, "sn", "Round" + round);
            Reconciled run = resync("--mode", "incremental").assertFound(0, "staff: 0 0 1");
            assertThat(run.first("mode") + " " + run.first("compared")).isEqualTo("incremental 1");
            assertThat(copy.value("SELECT surname FROM staff WHERE uid = 'u1'")).isEqualTo("Round" + round);
        }

        // A narrowed run leaves the progress where it was.
        set("uid=u2," + base, "sn", "Two");
        set("uid=u3," + base, "sn", "Three");
        resync("--mode", "incremental", "--sourceSearchFilter", "(uid=u2)").assertFound(0, "staff: 0 0 1");
        resync("--mode", "incremental").assertFound(0, "staff: 0 0 1");
        compare().assertFound(0);
    }

    @Test
    void anEntryWithNoKeyOrAnothersKeyIsRefusedByName() throws LDAPException {
        populate(directory, 3);
        configure(link, staff());
        rowcast.runOnce().assertExit(0);
        List<String> before = copy.rows("staff");

        directory.add(unit("ou=more," + base));
        directory.add(person("u1", "ou=more," + base, "Twin"));
        plainResync().assertFails(3, "uid=u1," + base, "uid=u1,ou=more," + base, "same key");
        plainResync("--baseDN", "ou=more," + base).assertFails(3, "same key");
        directory.delete("uid=u1,ou=more," + base);

        Shared.SERVER.add("dn: cn=Nobody," + base, "objectClass: person", "cn: Nobody", "sn: Private");
        assertThat(plainResync()
                        .assertFails(3, "cn=Nobody," + base, "has no uid")
                        .printed())
                .doesNotContain("Private");
        assertThat(copy.rows("staff")).isEqualTo(before);
    }

    @Test
    void mistakesAreNamed() throws LDAPException {
        populate(directory, 1);
        Map.of(
                        "base_dn: \"ou=absent,BASE\"",
                        "has no entry ou=absent",
                        "search: \"(uid=*)\"",
                        "has no `base_dn`",
                        "base_dn: people",
                        "is not a DN",
                        "base_dn: \"BASE\", search: \"(uid=a\"",
                        "is not an LDAP filter",
                        "base_dn: \"BASE\", search: \"" + "(!".repeat(5000) + "(uid=a)" + ")".repeat(5000) + "\"",
                        "nests too deeply",
                        "base_dn: \"BASE\", search: \"(maill=*)\"",
                        "the nearest is mail",
                        "base_dn: \"BASE\", search: \"(objectClass=persn)\"",
                        "object class persn",
                        "base_dn: \"BASE\", search: \"(sn>=M)\"",
                        "no rule for comparing sn",
                        "base_dn: \"BASE\", attributes: [givenNme]",
                        "the nearest is givenName")
                .forEach((keys, message) -> {
                    configure(link, people("staff", keys));
                    rowcast.runOnce().assertFails(2, message, "rowcast.yaml:");
                });
        String url = "url: \"" + Shared.SERVER.url() + "\"";
        Map.of(
                        url + ", user: \"" + Slapd.READER + "\", password: \"\"", "anonymous",
                        url + ", user: \"" + Slapd.READER + "\", password: wrong", "invalid credentials",
                        url + ", user: reader, password: wrong", "a whole DN",
                        link + ", start_tls: true", "no password was sent",
                        "url: \"ldap://reader:${LDAP_PASSWORD}@127.0.0.1:" + Shared.SERVER.port() + "\"",
                                "keys of their own")
                .forEach((keys, message) -> {
                    configure(keys, staff());
                    rowcast.runOnce().assertFails(2, message);
                });
        assertThat(copy.objects()).doesNotContain("staff");
    }
}
