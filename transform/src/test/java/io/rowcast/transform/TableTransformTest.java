package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableTransformTest extends Fixture {
    private static final String NOW = "2024-03-30 23:30:59.123456+00";
    private static final Change INSERT = new Change.Insert(CUSTOMER, ADA);
    private static final Change UPDATE = new Change.Update(CUSTOMER, ADA, Row.of("8", "A\tda", null, "b@example.org"));
    private static final Change DELETE = new Change.Delete(CUSTOMER, ADA);
    private static final Change TRUNCATE = new Change.Truncate(CUSTOMER);

    @Test
    void aPlainCopyPassesTheVeryRowThrough() {
        TableTransform copy = bind(CUSTOMER, "");

        assertThat(((Write.Insert) writes(copy, INSERT).get(0)).after()).isSameAs(ADA);
        assertThat(((Write.Update) writes(copy, UPDATE).get(0)).before()).isSameAs(ADA);
        assertThat(((Write.Delete) writes(copy, DELETE).get(0)).before()).isSameAs(ADA);
        assertThat(shown(copy, TRUNCATE)).isEqualTo("Truncate all");
    }

    @Test
    void eachDmlTypeWritesItsOwnColumns() {
        TableTransform patient = bind(CUSTOMER, PATIENT);

        assertThat(shown(patient, INSERT)).isEqualTo("Upsert 7|Ada|Ada King|" + NOW + "|" + NOW + "|t");
        assertThat(shown(patient, UPDATE))
                .isEqualTo(
                        "Truncate 8|\\U|\\U|\\U|\\U|f; Update 7|\\U|\\U|\\U|\\U|\\U -> 8|A\\tda|\\N|\\U|" + NOW + "|t");
        assertThat(shown(patient, DELETE)).isEqualTo("Mark 7|\\U|\\U|\\U|" + NOW + "|f");
        assertThat(shown(patient, TRUNCATE)).isEqualTo("MarkAll all -> \\U|\\U|\\U|\\U|" + NOW + "|f");
        assertThat(patient.destination().repeatablePartOf(Row.of("0", "1", "2", "3", "4", "5")))
                .isEqualTo(Row.of("0", "1", "2", "5"));
    }

    @Test
    void aComputedKeyFindsTheOldRow() {
        TableTransform contact = bind(
                CUSTOMER, "columns: {id: {script: id * 10, key: true}, kind: {const: email, key: true}, v: email}");

        assertThat(shown(contact, UPDATE)).isEqualTo("Update 70|email|\\U -> 80|email|b@example.org");
        assertThat(shown(contact, DELETE)).isEqualTo("Delete 70|email|\\U");
    }

    @Test
    void aRowThatComesBackLosesWhatItsDeleteWrote() {
        TableTransform soft =
                bind(CUSTOMER, "{on_delete: update, columns: {id: id, last: {copy: email, when: delete}}}");

        assertThat(shown(soft, DELETE)).isEqualTo("Mark 7|a@example.org");
        assertThat(shown(soft, INSERT)).isEqualTo("Upsert 7|\\N");
        assertThatThrownBy(() -> writes(soft, TRUNCATE)).hasMessageContainingAll("was truncated", "column last");
    }

    @Test
    void ignoredDeletesWriteNothing() {
        TableTransform archive = bind(CUSTOMER, "on_delete: ignore");

        assertThat(shown(archive, INSERT)).startsWith("Upsert");
        assertThat(shown(archive, DELETE) + shown(archive, TRUNCATE)).isEmpty();
    }

    @Test
    void withoutAKeyEveryRepeatableColumnFindsTheRow() {
        Table log = table("log", List.of(), Column.of("a", INT, true), Column.of("b", INT, true));
        TableTransform stamped = bind(
                log, "{on_delete: ignore, other_columns: copy, columns: {how: {variable: source_dml_type}, c: b}}");

        assertThat(shown(stamped, new Change.Insert(log, Row.of("1", null)))).isEqualTo("Insert INSERT|\\N|1");
        assertThat(shown(stamped, new Change.Update(log, Row.of("1", null), Row.of("1", "5"))))
                .isEqualTo("Update \\U|\\N|1 -> UPDATE|5|1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            source_node_id                  | hq            | hq            | \\U
            target_node_id                  | north         | north         | \\U
            source_schema_name              | public        | public        | \\U
            source_table_name               | customer      | customer      | \\U
            source_dml_type                 | INSERT        | UPDATE        | DELETE
            delete_indicator_flag           | N             | N             | Y
            null                            | \\N           | \\N           | \\U
            old_column_value, column: id    | \\N           | 7             | 7
            """)
    void variables(String variable, String inserted, String updated, String deleted) {
        TableTransform transform = bind(
                CUSTOMER,
                "{on_delete: update, columns: {id: id, gone: {const: 1, when: delete}, v: {variable: " + variable
                        + "}}}");

        assertThat(shown(transform, INSERT)).endsWith("|" + inserted);
        assertThat(shown(transform, UPDATE)).endsWith("|" + updated);
        assertThat(shown(transform, DELETE)).endsWith("|" + deleted);
    }

    static Stream<Arguments> times() {
        return Stream.of(
                arguments("system_timestamp", TemporalType.DATE, "2024-03-30"),
                arguments("system_timestamp", TemporalType.TIME, "23:30:59.123456"),
                arguments("system_timestamp", new TemporalType(TemporalType.Kind.TIMESTAMP, 0), "2024-03-30 23:30:59"),
                arguments("system_timestamp", new TextType(19, false), "2024-03-30 23:30:59"),
                arguments("system_timestamp", TextType.UNLIMITED, NOW + ":00"),
                arguments(
                        "system_timestamp",
                        new DynamicType(DynamicType.Affinity.NUMERIC, TemporalType.DATE),
                        "t2024-03-30"),
                arguments(
                        "system_timestamp_utc",
                        new TemporalType(TemporalType.Kind.INSTANT, 2),
                        "2024-03-30 23:30:59.12+00"),
                arguments("system_date", TemporalType.INSTANT, "2024-03-30 00:00:00+00"));
    }

    @ParameterizedTest
    @MethodSource("times")
    void theTimeFitsItsColumn(String variable, ColumnType type, String expected) {
        Mapping mapping = mappings(CUSTOMER, "columns: {id: id, at: {variable: " + variable + "}}")
                .get(0);
        Table target = table("t", List.of("ID"), Column.of("AT", type, false), Column.of("ID", INT, false));

        assertThat(shown(bind(mapping, target).orElseThrow(), INSERT)).isEqualTo("Insert 7|" + expected);
    }

    @Test
    void aValueThatDoesNotFitStopsAndLeavesTheTransformUsable() {
        Mapping mapping = mappings(CUSTOMER, "columns: {id: id, name: last_name, n: {script: 14 / id}}")
                .get(0);
        Table target = table(
                "t",
                List.of("id"),
                Column.of("id", new DynamicType(DynamicType.Affinity.NUMERIC, INT), false),
                Column.of("name", new TextType(4, false), true),
                Column.of("n", INT, true));
        TableTransform transform = bind(mapping, target).orElseThrow();

        assertThatThrownBy(() -> writes(transform, new Change.Insert(CUSTOMER, Row.of("1", "", "Lovelace", ""))))
                .hasMessageContainingAll("table customer, key (id=1), column name", "8 characters, where 4 fit")
                .hasMessageNotContaining("Lovelace")
                .extracting("kind")
                .isEqualTo(RowcastException.Kind.STOPPED);
        assertThatThrownBy(() -> writes(transform, new Change.Insert(CUSTOMER, Row.of("0", "", "", ""))))
                .hasMessageContainingAll("key (id=0), column n", "divides by zero");
        assertThat(shown(transform, INSERT)).isEqualTo("Insert i7|King|2");
    }

    @Test
    void theTargetsOwnKeyServesWhenTheSourcesIsNotCopied() {
        Mapping mapping =
                mappings(CUSTOMER, "columns: {name: first_name, mail: email}").get(0);
        Table target = table(
                "t",
                List.of("mail"),
                Column.of("mail", TextType.UNLIMITED, false),
                Column.of("name", TextType.UNLIMITED, true));

        assertThat(shown(bind(mapping, target).orElseThrow(), DELETE)).isEqualTo("Delete \\U|a@example.org");
    }

    @Test
    void aComputedColumnIsNotWritten() {
        Table doubled = table(
                "g",
                List.of("a"),
                Column.of("a", INT, false),
                new Column("b", INT, "integer", true, Column.Origin.COMPUTED, "a*2"));

        assertThat(shown(bind(doubled, ""), new Change.Insert(doubled, Row.of("1", "2"))))
                .isEqualTo("Insert 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            columns: {id: id, n: emial}                                     | customer has no column emial; the nearest is email
            columns: {id: id, n: {script: emial}}                           | the nearest is `email`
            columns: {idd: id, n: id}                                       | t has no column idd; the nearest is id
            columns: {id: id}                                               | column n of target table t is NOT NULL
            columns: {id: id, n: {const: 1, when: update}}                  | an insert gives it no value
            columns: {id: id, n: {const: abc}}                              | gives text that is not a finite number
            columns: {id: id, n: {const: null}}                             | gives NULL
            columns: {id: id, n: {variable: system_date}}                   | gives a date or time
            columns: {id: id, n: id, N: id}                                 | written twice
            columns: {n: {variable: system_timestamp, key: true}}           | key column n is not repeatable
            columns: {n: {copy: id, key: true, when: insert}}               | key column n is not repeatable
            columns: {id: id, n: {const: 1, key: true}}                     | would have the same key
            columns: {n: email}                                             | the key of customer (id) is not copied
            {on_delete: update, columns: {id: id, n: id}}                   | would change no column
            """)
    void refusesAMappingThatCannotWork(String into, String message) {
        Table target = table("t", List.of(), Column.of("id", INT, true), Column.of("n", INT, false));

        assertThat(mappings(CUSTOMER, into).stream().flatMap(mapping -> bind(mapping, target).stream()))
                .isEmpty();
        assertThat(problems)
                .singleElement()
                .asString()
                .startsWith("rowcast.yaml:1: ")
                .contains(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"on_insert: upsert", "{on_delete: update, columns: {a: a, b: {variable: system_date}}}"})
    void anUpsertOrASoftDeleteNeedsAKey(String into) {
        List<Mapping> mappings = mappings(table("log", List.of(), Column.of("a", INT, true)), into);

        assertThat(bind(mappings.get(0), wanted(mappings).get(0))).isEmpty();
        assertThat(problems).singleElement().asString().contains("needs a key");
    }
}
