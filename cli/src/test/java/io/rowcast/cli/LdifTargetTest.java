package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldif.LDIFException;
import com.unboundid.ldif.LDIFReader;
import io.rowcast.testkit.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An LDIF file as a target. */
class LdifTargetTest extends DirectoryTargetScenario {
    @ParameterizedTest
    @ValueSource(strings = {"trigger", "none"})
    void theFileHoldsEveryEntryInAnOrderThatAServerTakes(String capture)
            throws IOException, LDIFException, LDAPException {
        Path file = folder.resolve("out.ldif");
        open(
                Engine.SQLITE,
                "CREATE TABLE person (id integer PRIMARY KEY, login text, name text, unit text)",
                "INSERT INTO person VALUES (1, 'a,', ' Zoë', 'x'), (2, 'b', 'B', 'x y'), (3, 'c', 'C', 'x')");
        rowcast.captureBy(capture);
        rowcast.link("corp", "{url: \"file:out.ldif\"}", Map.of());
        pipe(person("""
                dn: "uid={uid},ou={unit},ou=staff,BASE", create_from: "ou=staff,BASE", object_classes: [inetOrgPerson],
                columns: {employeeNumber: id, uid: login, sn: name, cn: {const: x}}"""));
        Files.writeString(file, "dn: dc=precious\n");
        rowcast.runOnce().assertFails(2, "Rowcast did not write it");
        Files.delete(file);
        rowcast.runOnce().assertExit(0);
        String first = Files.readString(file);
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        Files.delete(file);
        rowcast.runOnce().assertExit(0);
        assertThat(Files.readString(file)).isEqualTo(first);

        if (capture.equals("trigger")) {
            source.execute("INSERT INTO person VALUES (5, 'e', 'E', 'x'), (6, 'B', 'Twin', 'x y')");
            rowcast.runOnce().assertFails(3, "key (employeeNumber=6)");
            assertThat(Files.readString(file)).isEqualTo(first);
        }
        source.execute(
                "DELETE FROM person WHERE id > 2",
                "UPDATE person SET login = 'moved', unit = 'z', name = 'M' WHERE id = 2",
                "INSERT INTO person VALUES (4, 'd', 'D', 'x')");
        rowcast.command("resync", "staff").assertExit(0);
        reconcile("compare").assertFound(0);
        for (Entry entry : LDIFReader.readEntries(file.toFile())) {
            directory.add(entry);
        }
        assertThat(entries("uid", "sn"))
                .containsExactlyInAnyOrder(
                        "staff||",
                        "staff/x||",
                        "staff/x y||",
                        "staff/z||",
                        "staff/x/a,|a,| Zoë",
                        "staff/z/moved|moved|M",
                        "staff/x/d|d|D");
    }

    @Test
    void aTranslatedExportKeepsValuesOfUnknownRulesAndMovesEveryDn() throws IOException {
        Files.writeString(folder.resolve("in.ldif"), """
                dn: cn=admins,dc=old
                objectClass: sudoRole
                cn: admins
                sudoCommand: /bin/ls -a
                sudoCommand: /bin/ls -A
                seeAlso: DC=Old
                """);
        rowcast.captureBy("none");
        rowcast.link("hr", "{url: \"file:in.ldif\"}", Map.of());
        rowcast.link("corp", "{url: \"file:out.ldif\"}", Map.of());
        pipe("""
                tables: [{name: role, into: [{dn: "{dn},dc=new", source_base: "dc=old", object_classes: [sudoRole],
                columns: {cn: cn, sudoCommand: sudoCommand, seeAlso: seeAlso}}]}]""");
        rowcast.runOnce().assertExit(0);

        assertThat(Files.readAllLines(folder.resolve("out.ldif")))
                .contains("sudoCommand: /bin/ls -a", "sudoCommand: /bin/ls -A", "seeAlso: dc=new");
    }
}
