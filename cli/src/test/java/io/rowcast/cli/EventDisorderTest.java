package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Events that have lost their order or their old row: by lag, by a repeat, by compaction or by their encoding. */
class EventDisorderTest extends Scenario {
    private static final String TOAST = "'__debezium_unavailable_value'";
    private static final Map<String, String> COMPACTED = Map.of("cleanup.policy", "compact");

    private final EventTopics topics = new EventTopics();

    EventDisorderTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.POSTGRESQL);
    }

    @AfterEach
    void closeTopics() {
        topics.close();
    }

    private void read(Fixture copy, String settings) {
        topics.pipe(rowcast(), copy, "debezium", settings);
    }

    @Test
    void aKeyChangesItsSpellingThoughPartitionsLag() {
        target().execute(
                        "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                        "CREATE TABLE tag (name text COLLATE nocase PRIMARY KEY, n integer)",
                        "CREATE TABLE kept (name text COLLATE nocase PRIMARY KEY, live integer)");
        EventTopics.Sender tag = topics.table("tag", 2, "name string", "n int32");
        read(target(), """
                on_error: park, tables: [{name: public.tag, into: [tag, {table: kept, on_delete: update, columns: {
                  name: name, live: [{const: 1, when: [insert, update]}, {const: 0, when: [delete]}]}}]}]""");
        tag.in(0).create("{'name':'a','n':1}").in(1).create("{'name':'B','n':2}");
        drain();
        tag.in(1).create("{'name':'A','n':3}");
        rowcast().runOnce();

        tag.in(0).delete("{'name':'a'}").delete("{'name':'b'}");
        drain();
        target().assertHolds("tag", "A|3", "B|2");
        target().assertHolds("kept", "A|1", "B|1");
        assertThat(rowcast().errors()).isEmpty();
    }

    private Fixture copyWithCaselessTag(Engine engine, String keyType) {
        Fixture copy = add("copy", engine);
        if (engine == Engine.POSTGRESQL) {
            copy.execute("CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
        }
        copy.execute("CREATE TABLE tag (name %s COLLATE %s PRIMARY KEY, n integer)"
                .formatted(keyType, engine == Engine.MARIADB ? "utf8mb4_general_ci" : "nocase"));
        return copy;
    }

    static List<Engine> engines() {
        return List.of(Engine.POSTGRESQL, Engine.MARIADB, Engine.SQLITE);
    }

    @ParameterizedTest
    @MethodSource("engines")
    void twoLiveSpellingsInOnePartitionAreNotMerged(Engine engine) {
        Fixture copy = copyWithCaselessTag(engine, "varchar(9)");
        EventTopics.Sender tag = topics.table("tag", 1, "name string", "n int32");
        read(copy, "tables: [{name: public.tag, into: [tag]}]");
        tag.create("{'name':'a','n':1}").create("{'name':'A','n':2}");
        rowcast().runOnce().assertFails(3, "table tag, key (name=A)", "another row has");
        copy.assertHolds("tag");

        // The second spelling goes, and then the first changes to it.
        tag.delete("{'name':'A'}").delete("{'name':'a'}").create("{'name':'A','n':3}");
        drain();
        copy.assertHolds("tag", "A|3");
    }

    @ParameterizedTest
    @MethodSource("engines")
    void aKeyIsItsOwnRowsThoughTheColumnPadsOrTrimsIt(Engine engine) {
        Fixture copy = copyWithCaselessTag(engine, "char(4)");
        EventTopics.Sender tag = topics.table("tag", 2, "name string", "n int32");
        read(copy, "tables: [{name: public.tag, into: [tag]}]");
        tag.create("{'name':'a','n':1}").create("{'name':'b   ','n':2}");
        tag.create("{'name':'c','n':3}").create("{'name':'d   ','n':4}");
        drain();

        tag.delete("{'name':'a'}").delete("{'name':'b   '}");
        tag.create("{'name':'c','n':5}").create("{'name':'d   ','n':6}");
        drain();
        assertThat(copy.query("SELECT n FROM tag")).containsExactlyInAnyOrder("5", "6");
    }

    @Test
    void aDeleteIsNotLostWhereATriggerHasRespeltTheKey() {
        Fixture copy = add("copy", Engine.SQLITE);
        copy.execute(
                "CREATE TABLE tag (name text COLLATE nocase PRIMARY KEY)",
                "CREATE TRIGGER shout AFTER INSERT ON tag BEGIN UPDATE tag SET name = upper(name); END");
        EventTopics.Sender tag = topics.table("tag", 1, "name string").create("{'name':'a'}");
        read(copy, "tables: [public.tag]");
        drain();
        copy.assertHolds("tag", "A");

        tag.delete("{'name':'a'}");
        rowcast().runOnce().assertFails(3, "table tag", "another spelling");
        copy.execute("UPDATE tag SET name = 'a'");
        drain();
        copy.assertHolds("tag");
    }

    @Test
    void aKeyOfTheTargetsOwnIsRefusedWhereItCouldChangeHandsUnseen() {
        topics.table("spread", 2, "id int32", "mail string").create("{'id':1,'mail':'a'}");
        topics.create("public.compact", 1, COMPACTED);
        topics.sender("public.compact", "id int32", "mail string").create("{'id':1,'mail':'a'}");
        String rules = "tables: [{name: public.%s, into: [{table: t, columns: {k: {%s, key: true}, mail: mail}}]}]";

        for (String key : List.of("copy: mail", "script: 'id % 2', type: integer")) {
            read(target(), rules.formatted("spread", key));
            assertThat(rowcast().command("check").assertExit(2).printed()).contains("several partitions", "(id)");
        }
        read(target(), rules.formatted("compact", "copy: mail"));
        rowcast().runOnce().assertFails(2, "compacted", "column mail");
        read(target(), rules.formatted("compact", "script: 'id + 1', type: integer"));
        assertArrives("t", "2|a");
    }

    @Test
    void aKeyThatCannotChangeHandsIsTakenFromAnyTopic() {
        topics.create("public.doc", 2, COMPACTED);
        topics.create("public.log", 1, COMPACTED);
        EventTopics.Sender doc = topics.sender("public.doc", "id int32", "mail string");
        read(target(), """
                tables: [{name: public.doc, into: [
                  {table: renamed, columns: {doc_id: id, mail: mail}},
                  {table: tagged, columns: {site: {const: eu, key: true}, id: {copy: id, key: true}}},
                  {table: merged, columns: {id: id, mail: mail}},
                  {table: shifted, columns: {id: {script: 'id * 10 + 1', key: true}}},
                  {table: prefixed, columns: {id: {script: "'eu-' + id", key: true}}}]},
                  {name: public.log, into: [{table: merged, columns: {id: id, day: day}},
                    {table: daily, on_delete: ignore, columns: {day: {copy: day, key: true}, id: {copy: id, key: true}}}]}]""");
        doc.create("{'id':1,'mail':'a'}").in(1).create("{'id':2,'mail':'b'}");
        topics.sender("public.log", "id int32", "day int32").create("{'id':2,'day':7}");
        assertArrives("shifted", "11", "21");

        doc.update("{'id':2,'mail':'c'}").in(0).delete("{'id':1}");
        assertArrives("renamed", "2|c");
        target().assertHolds("tagged", "eu|2");
        target().assertHolds("merged", "2|c|7");
        target().assertHolds("shifted", "21");
        target().assertHolds("prefixed", "eu-2");
        target().assertHolds("daily", "7|2");
    }

    private EventTopics.Sender parentsWithCodes(Fixture copy) {
        copy.execute(
                "CREATE TABLE parent (id integer PRIMARY KEY, code varchar(9) NOT NULL UNIQUE)",
                "CREATE TABLE child (id integer PRIMARY KEY, code varchar(9), FOREIGN KEY (code) REFERENCES parent (code) ON UPDATE CASCADE)");
        return topics.table("parent", 1, "id int32", "code string");
    }

    @Test
    void aChildStaysWithTheParentThatTakesOverItsValue() {
        EventTopics.Sender parent = parentsWithCodes(target());
        EventTopics.Sender child = topics.table("child", 1, "id int32", "code string");
        read(target(), "tables: ['public.*']");
        parent.create("{'id':1,'code':'x'}").create("{'id':2,'code':'z'}");
        child.create("{'id':10,'code':'x'}").create("{'id':20,'code':'z'}");
        drain();
        child.update("{'id':20,'code':'x'}");
        drain();

        parent.update("{'id':1,'code':'y'}");
        child.update("{'id':10,'code':'y'}");
        Outcome early = rowcast().runOnce();
        parent.update("{'id':2,'code':'x'}");
        assertArrives("child", "10|y", "20|x");
        target().assertHolds("parent", "1|y", "2|x");
        early.assertFails(3, "table parent, key (id=1)", "tried again");
    }

    @Test
    void aParentIsParkedUntilItsChildrensEventsArrive() {
        Fixture maria = add("maria", Engine.MARIADB);
        EventTopics.Sender parent = parentsWithCodes(maria).create("{'id':1,'code':'x'}");
        EventTopics.Sender child =
                topics.table("child", 1, "id int32", "code string").create("{'id':10,'code':'x'}");
        read(maria, "on_error: park, tables: ['public.*']");
        drain();

        parent.update("{'id':1,'code':'y'}");
        assertParks("waiting");
        maria.assertHolds("child", "10|x");
        child.update("{'id':10,'code':'y'}");
        drain();
        maria.assertHolds("child", "10|y");
    }

    @Test
    void theTargetCascadesForAConnectorThatPublishesNoCascade() {
        EventTopics.Sender parent = parentsWithCodes(target()).from("'connector':'mysql'");
        read(target(), "tables: ['public.*']");
        parent.create("{'id':1,'code':'x'}");
        topics.table("child", 1, "id int32", "code string")
                .from("'connector':'mysql'")
                .create("{'id':10,'code':'x'}");
        drain();
        parent.update("{'id':1,'code':'y'}");
        assertArrives("child", "10|y");
    }

    private static EventTopics.Sender at(EventTopics.Sender table, int lsn) {
        return table.from(
                "'connector':'postgresql','lsn':%d,'sequence':'[\\'%d\\',\\'%1$d\\']'".formatted(lsn, lsn - 1));
    }

    private static void create(EventTopics.Sender table, int id, String body, int lsn) {
        at(table, lsn).event("c", null, "{'id':%d,'body':%s}".formatted(id, body), lsn);
    }

    private static void changeKey(EventTopics.Sender table, int from, int to, int lsn) {
        at(table, lsn).event("d", "{'id':" + from + "}", null, lsn);
        create(table, to, TOAST, lsn);
    }

    @Test
    void aRepeatedKeyChangeTakesNoValuesFromTheOldKeysNextRow() {
        EventTopics.Sender doc = topics.table("doc", 1, "id int32", "body string");
        read(target(), "tables: [public.doc]");
        create(doc, 1, "'first'", 10);
        for (int time = 0; time < 2; time++) {
            changeKey(doc, 1, 2, 20);
            create(doc, 1, "'second'", 30);
            create(doc, 3, "'back'", 40);
            changeKey(doc, 3, 4, 50);
            changeKey(doc, 4, 3, 60);
            create(doc, 5, "'gone'", 70);
            assertArrives("doc", "1|second", "2|first", "3|back", "5|gone");
        }

        // Here the repeat removes the only copy of the value.
        for (int time = 0; time < 2; time++) {
            drain();
            at(doc, 80).event("d", "{'id':5}", null, 80);
            changeKey(doc, 1, 5, 90);
            create(doc, 1, "'third'", 100);
        }
        rowcast().runOnce().assertFails(3, "key (id=5)", "REPLICA IDENTITY FULL");
        target().assertHolds("doc", "1|third", "2|first", "3|back", "5|second");
    }

    @Test
    void aCreateInACompactedTopicReplacesTheRowWhoseDeleteWasDropped() {
        topics.create("public.doc", 1, COMPACTED);
        EventTopics.Sender doc = topics.sender("public.doc", "id int32", "state string", "note string");
        read(target(), """
                tables: [{name: public.doc, filter: "state != 'draft'", into: [doc,
                  {table: shown, columns: {id: id, state: {script: "state == 'hidden' ? drop() : state", type: text}}},
                  {table: part, columns: {id: {copy: id, key: true}, kind: {multiply: {columns: [state, note]}}, value: {variable: column_value}}}]}]""");
        doc.create("{'id':1,'state':'new','note':'a'}").create("{'id':2,'state':'new','note':'b'}");
        assertArrives("shown", "1|new", "2|new");

        doc.create("{'id':1,'state':'draft','note':'c'}").create("{'id':2,'state':'hidden','note':null}");
        assertArrives("doc", "2|hidden|<null>");
        target().assertHolds("shown");
        target().assertHolds("part", "2|state|hidden");
    }

    @Test
    void aCreateThatAFilterRejectsIsNoDeleteToAnAuditTable() {
        topics.create("public.doc", 1, COMPACTED);
        EventTopics.Sender doc = topics.sender("public.doc", "id int32", "state string");
        read(target(), """
                tables: [{name: public.doc, filter: "state != 'draft'",
                  into: [doc, {audit: true, table: keys, columns: {id: id}}, {audit: true}]}]""");
        doc.create("{'id':1,'state':'new'}").create("{'id':2,'state':'draft'}");
        assertArrives("doc", "1|new");

        doc.create("{'id':1,'state':'draft'}");
        assertArrives("doc");
        assertThat(target().query("SELECT id, audit_event FROM keys UNION ALL SELECT id, audit_event FROM doc_audit"))
                .containsExactly("1|INSERT", "1|INSERT");
    }

    @Test
    void aLargeArrayThatOnlyTheTargetHasShownIsNotErased() {
        String array = " array 'items':{'type':'double'}";
        EventTopics.Sender table = topics.table("t", 1, "id int32", "few" + array, "many" + array);
        target().execute(
                        "CREATE TABLE t (id integer PRIMARY KEY, few float8[], many float8[])",
                        "INSERT INTO t VALUES (1, '{1}', '{1}'), (2, '{1}', array_fill(1, '{500}'))");
        read(target(), "load: none, tables: [public.t]");
        drain();

        table.update("{'id':1,'few':null,'many':[1,2]}").update("{'id':2,'few':[1,2],'many':null}");
        rowcast().runOnce().assertFails(3, "offset 1", "column many is NULL", "REPLICA IDENTITY FULL");
        assertThat(target().query("SELECT id, cardinality(few), cardinality(many) FROM t ORDER BY id"))
                .containsExactly("1|<null>|2", "2|1|500");
    }
}
