package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An LDIF file as a source. */
class LdifSourceTest extends DirectoryScenario {
    private static final String LINK = "url: \"file:export.ldif\"";
    private static final String EXPORT = """
            version: 1
            # people

            dn: uid=ann,ou=people,dc=example,dc=org
            objectClass: inetOrgPerson
            uid: ann
            surname:: w5hkZWfDpXJk
            mail: b@example.org
            mail: B@example.org
            description: a long
              line
            jpegPhoto:: AP8=
            badge: 007
            userPassword: never-copied
            entryCSN: 1

            dn: uid=bo,ou=people,dc=example,dc=org
            changetype: add
            objectclass: person
            UID: bo
            sn: Ng

            dn: ou=people,dc=example,dc=org
            objectClass: organizationalUnit
            ou: people
            """;

    private void save(String text) {
        try {
            Files.writeString(folder.resolve("export.ldif"), text);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Test
    void anExportBecomesATableHoweverItWasSaved() throws IOException {
        save(EXPORT);
        configure(LINK, "name: staff, search: \"(objectClass=person)\", key: [uid]");
        rowcast.runOnce().assertExit(0);
        assertThat(
                        copy.query(
                                "SELECT concat_ws('|', uid, sn, mail, description, hex(jpegPhoto), badge) FROM staff ORDER BY uid"))
                .containsExactly("ann|Ødegård|[\"B@example.org\",\"b@example.org\"]|a long line|00FF|007", "bo|Ng|");
        assertThat(copy.query("SELECT name FROM pragma_table_info('staff')"))
                .doesNotContain("userPassword", "entryCSN");

        save("\uFEFF" + (EXPORT + "\n# search result\nsearch: 2\nresult: 0 Success").replace("\n", "\r\n"));
        compare().assertFound(0);

        copy.execute("UPDATE staff SET sn = 'stale'");
        compare("--sourceSearchFilter", "(surname=ødegård)").assertFound(1, "staff: 0 0 1");
        Path input = Files.writeString(folder.resolve("dns.txt"), "dn: UID=Bo, ou=People,dc=example,dc=org\n");
        resync("--sourceInputFile", input.toString()).assertFound(0, "staff: 0 0 1");
        assertThat(copy.query("SELECT sn FROM staff ORDER BY uid")).containsExactly("stale", "Ng");

        // The column outlives the last entry that had the attribute.
        save(EXPORT.replace("badge: 007\n", ""));
        resync().assertFound(0, "staff: 0 0 1");
        assertThat(copy.count("staff WHERE badge IS NULL")).isEqualTo(2);
    }

    @Test
    void aPasswordThatOneRuleReadsIsNotCopiedWithTheOtherColumns() {
        save(EXPORT);
        String people = "search: \"(objectClass=person)\", key: [uid]";
        configure(LINK, "name: staff, " + people + """
                , filter: "userPassword != null", into: [staff, {table: login, columns: {uid: uid, pw: userPassword}}]""");
        rowcast.runOnce().assertExit(0);
        assertThat(copy.rows("staff")).singleElement().asString().doesNotContain("never-copied");
        copy.assertHolds("login", "ann|never-copied");

        configure(LINK, "name: listed, attributes: [userPassword], " + people);
        rowcast.runOnce().assertExit(0);
        assertThat(copy.value("SELECT userPassword FROM listed WHERE uid = 'ann'"))
                .isEqualTo("never-copied");
    }

    @Test
    void aMaskHoldsForEveryNameOfItsAttribute() {
        save(EXPORT);
        String masking = """
                name: staff, search: "(objectClass=person)", key: [uid],
                into: [{other_columns: copy, columns: {surname: {remove: true}, rfc822Mailbox: {hash: true}}}]""";
        configure(LINK, masking + ", filter: \"sn != 'Ng'\"");
        rowcast.runOnce().assertExit(0);
        assertThat(copy.rows("staff"))
                .singleElement()
                .asString()
                .contains("a long line")
                .doesNotContain("Ødegård", "@example");
    }

    @Test
    void aWrongFileChangesNothing() throws IOException {
        configure(LINK, people("staff", "search: \"(objectClass=person)\""));
        rowcast.runOnce().assertFails(2, "no such file");
        save(EXPORT);
        rowcast.runOnce().assertExit(0);
        List<String> before = copy.rows("staff");

        Map.of(
                        "dn: uid=x\nsn:< file:secret.txt", "line 28 ",
                        "dn: uid=x\nsn:\n < file:secret.txt", "from a URL",
                        "dn: uid=x\nsn:: private!", "not Base64",
                        "dn: uid=x\nsn: a\ndn: uid=y", "empty line between",
                        "dn: uid=x\nchangetype: delete", "begins a change",
                        "dn: uid=x\nprivate", "not a name, a colon",
                        "dn: uid=x", "no attributes",
                        "search: 2\nresult: 4 Size limit exceeded", "search which wrote the file failed",
                        "dn: uid=x\nobjectClass: person\nuid: bo", "same key",
                        "dn: uid=x\nobjectClass: person\nuid: x\nsn:: /w==", "not UTF-8 text")
                .forEach((more, message) -> {
                    save(EXPORT + "\n" + more + "\n");
                    assertThat(plainResync().assertFails(2, message).printed()).doesNotContain("private");
                });
        save(EXPORT + "\ndn: uid=x\ncontrol: 1.2.840.113556.1.4.805 true\nchangetype: delete\n");
        plainResync().assertFails(2, "begins a change");
        Files.write(folder.resolve("export.ldif"), "dn: uid=x\nsn: Ø".getBytes(StandardCharsets.ISO_8859_1));
        plainResync().assertFails(2, "line 2", "UTF-8");
        save(EXPORT.substring(0, EXPORT.indexOf("sn: Ng") + "sn: N".length()));
        plainResync().assertFails(2, "line 21 ", "cut short");
        save("");
        plainResync().assertFails(3, "max_deletes");
        assertThat(copy.rows("staff")).isEqualTo(before);
    }
}
