package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Harness;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The {@code into} rules of a table. */
public interface IntoCases extends Harness {
    private void into(String settings) {
        pipe("tables: [{name: t, into: [{" + settings + "}]}]");
    }

    private void loadCustomerIntoPatientAndContact() {
        target().execute("""
                CREATE TABLE patient (id integer PRIMARY KEY, first_name text, full_name text, first_seen_as text,
                    created_at timestamp NOT NULL, last_updated timestamp NOT NULL, active boolean NOT NULL)""", """
                CREATE TABLE contact (id integer NOT NULL REFERENCES patient (id), kind text NOT NULL, address text,
                    PRIMARY KEY (id, kind))""");
        pipe("""
                tables: [{name: customer, into: [
                  {table: patient, on_delete: update, columns: {
                    id: {copy: id, key: true},
                    first_name: first_name,
                    full_name: {script: "first_name + ' ' + last_name"},
                    first_seen_as: {copy: first_name, when: [insert]},
                    created_at: {variable: system_timestamp, when: [insert]},
                    last_updated: {variable: system_timestamp},
                    active: [{const: true, when: [insert, update]}, {const: false, when: [delete]}]}},
                  {table: contact, columns: {
                    id: {copy: id, key: true}, kind: {const: email, key: true}, address: email}}]}]""");
        load(
                "CREATE TABLE customer (id integer PRIMARY KEY, first_name text, last_name text, email text)",
                "INSERT INTO customer VALUES (1, 'A', 'One', 'a@example.org'), (2, 'B', 'Two', 'b@example.org')");
    }

    private List<String> patients() {
        return target().query(
                        "SELECT id, full_name, first_seen_as, CASE WHEN active THEN 'active' ELSE 'gone' END FROM patient ORDER BY id");
    }

    @Test
    default void oneRowFeedsTwoTablesByRulesForEachKindOfChange() {
        loadCustomerIntoPatientAndContact();
        assertThat(patients()).containsExactly("1|A One|A|active", "2|B Two|B|active");
        target().execute("UPDATE patient SET created_at = '2001-01-01 00:00:00', last_updated = '2001-01-01 00:00:00'");
        source().execute(
                        "UPDATE customer SET first_name = 'Z', email = 'z@example.org' WHERE id = 1",
                        "DELETE FROM customer WHERE id = 2",
                        "INSERT INTO customer VALUES (3, 'C', 'Three', NULL)");

        assertArrives("contact", "1|email|z@example.org", "3|email|<null>");
        assertThat(patients()).containsExactly("1|Z One|A|active", "2|B Two|B|gone", "3|C Three|C|active");
        assertThat(target().query("SELECT id FROM patient WHERE last_updated > created_at ORDER BY id"))
                .contains("1", "2");
        assertThat(target().query("SELECT id FROM patient WHERE created_at > '2002-01-01 00:00:00'"))
                .containsExactly("3");
    }

    @Test
    default void rulesHoldWhenARowsWholeLifeIsInOneBatch() {
        loadCustomerIntoPatientAndContact();
        source().transaction(
                        "INSERT INTO customer VALUES (3, 'C', 'Three', NULL), (4, 'D', 'Four', NULL)",
                        "UPDATE customer SET first_name = 'E' WHERE id > 2",
                        "DELETE FROM customer WHERE id = 4");
        drain();

        assertThat(patients()).endsWith("3|E Three|C|active", "4|E Four|D|gone");
        assertThat(target().query("SELECT id FROM contact ORDER BY id")).containsExactly("1", "2", "3");
    }

    @Test
    default void onDeleteIgnoreKeepsRowsThroughDeletesAndTruncates() {
        into("table: archive, on_delete: ignore");
        loadPlainTable();
        source().execute("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (3, 'c')", source().truncate("t"));

        assertArrives("archive", "1|a", "2|b", "3|c");
    }

    @Test
    default void onlyListedColumnsAreCreatedAndWritten() {
        into("table: narrow, columns: {number: {copy: id, key: true}, site: {const: \"o'hare\"}}");
        loadPlainTable();
        source().execute("UPDATE t SET id = 3 WHERE id = 1", "UPDATE t SET v = 'x'");

        assertArrives("narrow", "2|o'hare", "3|o'hare");
        assertThat(target().objects()).doesNotContain("t");
    }

    @Test
    default void scriptsKeepEveryDigitAndTellEmptyTextFromNull() {
        onBoth("CREATE TABLE t (id bigint PRIMARY KEY, v text)");
        into("table: t, columns: {id: {script: 'id + 2', key: true}, v: {script: v}}");
        load("INSERT INTO t VALUES (9007199254740991, ''), (1, NULL)");
        source().execute(
                        "INSERT INTO t VALUES (9007199254740990, 'NULL'), (2, ' ')",
                        "UPDATE t SET v = '\\N' WHERE id = 2");

        assertArrives("t", "9007199254740993|", "3|<null>", "9007199254740992|NULL", "4|\\N");
    }

    @Test
    default void failingScriptStopsTheStreamUntilTheRuleIsMended() {
        onBoth("CREATE TABLE t (id integer PRIMARY KEY, share integer)");
        into("table: t, columns: {id: {copy: id, key: true}, share: {script: '100 / share'}}");
        load("INSERT INTO t VALUES (1, 4)");
        source().execute("INSERT INTO t VALUES (7, 0)");
        assertStops("table t, key (id=7)", "share");

        into("table: t, columns: {id: {copy: id, key: true}, share: {script: 'share == 0 ? 0 : 100 / share'}}");
        assertArrives("t", "1|25", "7|0");
    }
}
