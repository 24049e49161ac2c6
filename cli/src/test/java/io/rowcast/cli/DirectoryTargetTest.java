package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.unboundid.ldap.sdk.Entry;
import com.unboundid.ldap.sdk.LDAPException;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Outcome;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A database's changes as a directory's entries. */
class DirectoryTargetTest extends DirectoryTargetScenario {
    @Test
    void noValueChangesTheShapeOfADn() throws LDAPException {
        List<String> logins = List.of(
                "a,ou=x",
                "b+cn=y",
                "#c",
                " d",
                "e ",
                "f\\2C",
                "\"g\"",
                "<h>;=",
                "*)(uid=*",
                "{uid}",
                "[\"i\"]",
                "Zoë 😀",
                "j\nk");
        open(Engine.SQLITE, "CREATE TABLE person (login text PRIMARY KEY, name text, unit text)");
        logins.forEach(login -> source.execute("INSERT INTO person VALUES ('%s', 'S', '%1$s')".formatted(login)));
        pipe(person(BY_LOGIN.replace("uid={uid},", "uid={login},ou={unit},")));
        rowcast.command("check").assertExit(0);
        assertThat(relay.takeWrites()).isEmpty();

        rowcast.runOnce().assertExit(0);
        assertThat(entries("uid"))
                .containsExactlyInAnyOrderElementsOf(logins.stream()
                        .flatMap(login -> Stream.of(login + "|", login + "/" + login + "|" + login))
                        .toList());
        reconcile("compare").assertFound(0);

        source.execute("UPDATE person SET login = login || ',', unit = CASE login WHEN '#c' THEN 'New' ELSE 'NEW' END");
        rowcast.runOnce().assertExit(0);
        assertThat(entries("uid"))
                .filteredOn(line -> line.contains("/"))
                .map(line -> line.substring("new".length()))
                .containsExactlyInAnyOrderElementsOf(logins.stream()
                        .map(login -> "/" + login + ",|" + login + ",")
                        .toList());
        reconcile("compare").assertFound(0);
    }

    @Test
    void valuesArriveInTheirSyntaxAndOnlyChangesAreSent() throws LDAPException {
        open(Engine.POSTGRESQL, """
                CREATE TABLE person (id int PRIMARY KEY, login text, name text, mails text[], phones jsonb, note text,
                                     photo bytea, active boolean, since timestamptz, bosses text[])""", """
                INSERT INTO person VALUES (1, 'one', '["not", "split"]', '{z@example.org,a@example.org,A@example.org,NULL,""}',
                    '["2", 1]', '', '\\x00ff5b', true, '2020-02-03 04:05:06.5+02',
                    ARRAY(SELECT 'UID=Boss\\, ' || n || ', DC=example' FROM generate_series(1, 40) n))""");
        pipe(person("""
                dn: "uid={uid},BASE", object_classes: [inetOrgPerson, tracked], columns: {uidNumber: id, uid: login,
                surname: name, cn: {hash: login}, mail: mails, telephoneNumber: phones, description: note, jpegPhoto: photo,
                active: active, since: since, manager: bosses}"""));
        Background<Outcome> node = rowcast.start();
        rowcast.awaitInStep();
        assertThat(entries("sn", "mail", "telephoneNumber", "description", "active", "since"))
                .containsExactly("one|[\"not\", \"split\"]|A@example.org;z@example.org|1;2||TRUE|20200203020506.5Z");
        Entry one = directory.getEntry("uid=one," + base);
        assertThat(one.getAttributeValueBytes("jpegPhoto")).containsExactly(0, 0xff, 0x5b);
        assertThat(one.getAttributeValues("manager")).hasSize(40).contains("uid=Boss\\2C 7,dc=example");
        reconcile("compare").assertFound(0).assertBasis("cut");
        set("uid=one", "userPassword", "kept");
        relay.takeWrites();

        source.execute(
                "UPDATE person SET mails = '{z@example.org,A@example.org}', note = NULL",
                "UPDATE person SET bosses = bosses[2:] || 'cn=new'::text",
                "UPDATE person SET active = false, phones = '[]'",
                "UPDATE person SET id = 2");
        rowcast.awaitInStep();
        assertThat(relay.takeWrites())
                .containsExactly(
                        "DELETE manager 1, ADD manager 1",
                        "REPLACE telephoneNumber 0, REPLACE active 1",
                        "REPLACE uidNumber 1");
        source.execute("UPDATE person SET login = 'ONE'");
        rowcast.awaitInStep();
        assertThat(entries("uid", "uidNumber", "userPassword", "active")).containsExactly("ONE|ONE|2|kept|FALSE");
        reconcile("compare").assertFound(0);

        add("dn: uid=other,BASE", "objectClass: account");
        source.execute("TRUNCATE person");
        rowcast.awaitInStep();
        assertThat(entries()).containsExactly("other");
        node.stop().assertExit(0);
    }

    @Test
    void aRefusedRowStopsTheStreamOrIsParkedAndKeysAreNeverMerged() throws LDAPException {
        open(Engine.SQLITE, PERSON, "INSERT INTO person VALUES ('Bob', 'Upper')");
        pipe(person(BY_LOGIN));
        rowcast.runOnce().assertExit(0);
        source.transaction(
                "INSERT INTO person VALUES ('ann', NULL)",
                "UPDATE person SET name = 'A' WHERE login = 'ann'",
                "INSERT INTO person VALUES ('bob', 'Lower'), ('cy', 'C')");
        rowcast.runOnce().assertFails(3, "key (uid=bob)", "key (uid=Bob)");
        assertThat(rowcast.errorStates()).containsExactly("stopping");

        pipe("on_error: park, " + person(BY_LOGIN));
        source.execute(
                "UPDATE person SET name = 'Later' WHERE login = 'bob'",
                "INSERT INTO person VALUES ('', 'Empty'), ('nameless', NULL), ('dan', 'D')");
        rowcast.runOnce().assertExit(1);
        assertThat(rowcast.errorStates()).containsExactly("parked", "parked", "parked");
        assertThat(entries("sn")).containsExactlyInAnyOrder("Bob|Upper", "ann|A", "cy|C", "dan|D");
        assertThat(relay.takeWrites()).doesNotContain("delete", "rename");

        source.execute(
                "UPDATE person SET login = 'robert' WHERE login = 'Bob'",
                "UPDATE person SET name = 'Named' WHERE login = 'nameless'",
                "DELETE FROM person WHERE login = ''");
        rowcast.runOnce().assertExit(1);
        rowcast.command("errors", "retry").assertExit(0);
        assertThat(entries("sn"))
                .containsExactlyInAnyOrder("robert|Upper", "bob|Later", "nameless|Named", "ann|A", "cy|C", "dan|D");
    }

    @Test
    void aRowThatIsCompletedAfterItsInsertGetsWhatOnlyInsertsWrite() throws LDAPException {
        open(Engine.SQLITE, "CREATE TABLE person (login text PRIMARY KEY, name text, pw text)");
        pipe(person(BY_LOGIN.replace("sn: name", "sn: name, userPassword: {copy: pw, when: [insert]}")));
        rowcast.runOnce().assertExit(0);
        source.transaction(
                "INSERT INTO person VALUES ('a', NULL, 'first')",
                "UPDATE person SET login = 'b', name = 'B', pw = 'later'",
                "INSERT INTO person VALUES ('a', NULL, 'second'), ('c', 'C', 'third')",
                "UPDATE person SET pw = 'later'",
                "UPDATE person SET name = upper(login) || '2'");
        rowcast.runOnce().assertExit(0);

        assertThat(entries("sn", "userPassword")).containsExactlyInAnyOrder("a|A2|second", "b|B2|first", "c|C2|third");
        assertThat(relay.takeWrites()).noneMatch(write -> write.contains("REPLACE userPassword"));
    }

    @Test
    void onlyValuesThatTheDirectoryEquatesAreLeftOut() throws LDAPException {
        open(Engine.SQLITE, "CREATE TABLE person (login text PRIMARY KEY, name text, phones text)", """
                INSERT INTO person VALUES ('a', 'A', '["1-800-FLOWERS", "1-800-TAXIS", "+15 5", "+155", "155"]')""");
        pipe(person(BY_LOGIN.replace("sn: name", "sn: name, telephoneNumber: {copy: phones, type: json}")));
        rowcast.runOnce().assertExit(0);

        assertThat(entries("telephoneNumber")).containsExactly("a|+15 5;1-800-FLOWERS;1-800-TAXIS;155");
    }

    @Test
    void aSoftDeleteMarksTheEntryAndAnInsertRevivesIt() throws LDAPException {
        open(Engine.POSTGRESQL, PERSON, "INSERT INTO person VALUES ('a', 'A'), ('b', 'B'), ('c', 'C')");
        pipe(person("""
                dn: "uid={uid},BASE", object_classes: [inetOrgPerson, tracked], on_delete: update, columns: {uid: login, sn: name,
                cn: name, since: {variable: system_timestamp},
                active: [{const: true, when: [insert, update]}, {const: false, when: [delete]}]}"""));
        rowcast.runOnce().assertExit(0);
        source.execute(
                "DELETE FROM person WHERE login IN ('a', 'b')",
                "INSERT INTO person VALUES ('a', 'Again')",
                "UPDATE person SET login = 'b' WHERE login = 'c'",
                "INSERT INTO person VALUES ('d', 'D')",
                "DELETE FROM person WHERE login = 'd'");
        rowcast.runOnce().assertExit(0);
        assertThat(entries("sn", "active")).containsExactlyInAnyOrder("a|Again|TRUE", "b|C|TRUE", "d|D|FALSE");
        reconcile("compare").assertFound(0);
        source.execute("TRUNCATE person", "INSERT INTO person VALUES ('b', 'Back')");
        rowcast.runOnce().assertExit(0);
        assertThat(entries("sn", "active")).containsExactlyInAnyOrder("a|Again|FALSE", "b|Back|TRUE", "d|D|FALSE");
    }

    @Test
    void aParentThatIsARowComesFirstAndGoesLast() throws LDAPException {
        open(
                Engine.SQLITE,
                "CREATE TABLE person (login text PRIMARY KEY, name text, unit text)",
                "CREATE TABLE unit (name text PRIMARY KEY, purpose text)",
                "INSERT INTO person VALUES ('a', 'A', 'x'), ('b', 'B', 'y')",
                "INSERT INTO unit VALUES ('x', 'X')");
        pipe("""
                tables: [{name: person, into: [{%s}]}, {name: unit, into: [{dn: "ou={name},BASE",
                object_classes: [organizationalUnit], columns: {ou: name, description: purpose}}]}]""".formatted(BY_LOGIN.replace("uid={uid},", "uid={uid},ou={unit},")));
        rowcast.runOnce().assertExit(0);
        set("uid=a,ou=x", "userPassword", "kept");
        source.transaction(
                "INSERT INTO unit VALUES ('y', 'Y')",
                "UPDATE person SET unit = 'z' WHERE login = 'a'",
                "UPDATE unit SET name = 'z' WHERE name = 'x'");
        rowcast.runOnce().assertExit(0);
        assertThat(entries("description", "userPassword"))
                .containsExactlyInAnyOrder("z|X|", "z/a||kept", "y|Y|", "y/b||");
        source.transaction("DELETE FROM unit", "DELETE FROM person");
        rowcast.runOnce().assertExit(0);
        assertThat(entries()).isEmpty();
    }

    @Test
    void checkNamesWhatTheDirectoryWouldRefuse() {
        open(Engine.SQLITE, PERSON);
        pipe(person("""
                dn: "uid={login},ou=absent,BASE", object_classes: [inetOrgPerson],
                columns: {uid: login, mial: name, uidNumber: {const: 1}, createTimestamp: {variable: system_timestamp}}"""));
        assertCheckSays(
                "no attribute mial; the nearest is mail",
                "allows attribute uidNumber",
                "require attribute sn",
                "require attribute cn",
                "itself writes attribute createTimestamp",
                "no entry ou=absent");
        pipe(person(BY_LOGIN.replace("inetOrgPerson", "inetOrgPersn")));
        assertCheckSays("no object class inetOrgPersn; the nearest is inetOrgPerson");
        pipe(person(BY_LOGIN + "}, {table: again, " + BY_LOGIN));
        assertCheckSays("whose resync would delete them");
        Map.of(
                        BY_LOGIN + ", audit: true",
                        "`audit` needs a database",
                        BY_LOGIN.replace("{const: x}", "{additive: name}"),
                        "`additive` needs a database",
                        BY_LOGIN.replace("{const: x}", "{multiply: [x, y]}"),
                        "`multiply` needs a database",
                        BY_LOGIN.replace("{const: x}", "{lookup: SELECT 1}") + ", transform_at: target",
                        "only a database",
                        BY_LOGIN.replace("{uid}", "fixed"),
                        "every row would be one entry",
                        BY_LOGIN.replace("{uid}", "{uid"),
                        "has a brace",
                        BY_LOGIN.replace("uid={uid}", "{uid}"),
                        "source_base",
                        BY_LOGIN.replace("{uid}", "{absent}"),
                        "no column absent")
                .forEach((into, words) -> {
                    pipe(person(into));
                    assertCheckSays(words);
                });
        assertThat(relay.takeWrites()).isEmpty();
    }

    private void assertCheckSays(String... words) {
        assertThat(rowcast.command("check").assertExit(2).printed()).contains(words);
    }
}
