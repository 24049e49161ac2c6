package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Index;
import io.rowcast.core.RowException;
import io.rowcast.core.Table;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnRulesTest extends Fixture {
    // RFC 4231, test case 2.
    private static final String PLAIN = "what do ya want for nothing?";
    private static final String HASH = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            {map: {from: shop, values: {1: a}, default: z}}         # 1|1|  # a
            {map: {from: shop, values: {1: a}, default: z}}         # 1|2|  # z
            {map: {from: shop, values: {1: a}, default: z}}         # 1||   # ~
            {copy: shop, map: {1: a}}                               # 1|2|  # 2
            {copy: shop, map: {1: a, null: none}}                   # 1||   # none
            {copy: shop, map: {values: {1: a}, default: z}}         # 1|2|  # z
            {variable: batch_id}                                    # 1||   # 41
            {variable: batch_start_time}                            # 1||   # 1970-01-01 00:00:00+00
            {variable: source_catalog_name}                         # 1||   # shop
            {script: 1 / shop, on_invalid: null}                    # 1|0|  # ~
            {script: 1 / shop, on_invalid: {const: -1}}             # 1|0|  # -1
            {script: 2 / shop, type: "numeric(3,2)", on_invalid: truncate} # 1|3| # 0.67
            {script: 2 / shop, type: real, on_invalid: truncate}    # 1|3|  # 0.6666667
            {copy: shop, type: varchar(2), on_invalid: truncate}    # 1|123| # 12
            {script: from_epoch(0.5), type: timestamp(0), on_invalid: truncate} # 1|| # 1970-01-01 00:00:01
            {script: from_epoch(99999), type: date, on_invalid: truncate} # 1|| # 1970-01-02
            {script: "dml + (old.shop ?? '!')"}                     # 1|2|  # INSERT!
            """)
    void aRuleGivesItsValue(String rule, String row, String expected) {
        assertThat(of(bind(SALE, "columns: {id: id, v: " + rule + "}"), null, row))
                .isEqualTo("Insert 1|" + expected);
    }

    @Test
    void aHashIsKeyedAndFitsItsColumn() {
        TableTransform masked = bind(CUSTOMER, """
                columns:
                  id: id
                  whole: {hash: email}
                  short: {hash: email, type: varchar(16)}
                  number: {hash: email, type: bigint}
                  uuid: {hash: email, type: uuid}
                """);

        assertThat(of(masked, null, "1|a||" + PLAIN))
                .isEqualTo("Insert 1|" + HASH + "|5bdcc146bf60754e|" + 0x5bdcc146bf60754eL / 2
                        + "|5bdcc146-bf60-754e-6a04-2426089575c7");
        assertThat(of(masked, null, "1|a||")).isEqualTo("Insert 1|~|~|~|~");
    }

    @Test
    void copyNamesTheColumnThatIsHashed() {
        TableTransform masked = bind(CUSTOMER, "{other_columns: copy, columns: {who: {copy: email, hash: true}}}");

        assertThat(of(masked, null, "1|a||" + PLAIN)).isEqualTo("Insert " + HASH + "|1|a|~");
        assertThat(masked.mapping().maskedColumns()).containsExactly("email");
    }

    @Test
    void aMapAloneReadsTheColumnOfItsOwnName() {
        TableTransform mapped = bind(SALE, "columns: {id: id, shop: {map: {1: a}, default: z}}");

        assertThat(of(mapped, null, "1|1|")).isEqualTo("Insert 1|a");
        assertThat(of(mapped, null, "1|2|")).isEqualTo("Insert 1|z");
    }

    @Test
    void equalValuesHashAlikeOnEveryEngine() {
        Table decimal = table("t", List.of("id"), Column.of("id", new DecimalType(5, 2), false));
        Table dynamic =
                table("t", List.of("id"), Column.of("id", new DynamicType(DynamicType.Affinity.NUMERIC, INT), false));
        String into = "columns: {id: {hash: true}}";

        assertThat(of(bind(decimal, into), null, "70.00"))
                .isEqualTo(of(bind(dynamic, into), null, "i70"))
                .hasSize(71);
    }

    @Test
    void aMaskedValueIsNeitherPassedThroughNorShown() {
        TableTransform masked = bind(mappings(CUSTOMER, """
                other_columns: copy
                columns: {who: {hash: email}, last_name: {remove: true}, n: {script: 1 / id}}
                """, "email"));
        Change failing = change(CUSTOMER, null, "0|Ada|King|a@example.org");

        assertThat(masked.destination().columns())
                .extracting(Column::name)
                .containsExactly("who", "n", "id", "first_name");
        assertThat(masked.mapping().maskedColumns()).containsExactlyInAnyOrder("email", "last_name");
        assertThat(masked.describe(failing)).isEqualTo("table customer, key (email=***)");
        assertThatThrownBy(() -> writes(masked, failing))
                .isInstanceOf(RowException.class)
                .hasMessageContainingAll("email=***", "column n", "rowcast.yaml:2");
    }

    @Test
    void aGeneratedColumnDoesNotGiveAwayAMaskedOne() {
        Column shouted = new Column("loud", TextType.UNLIMITED, "text", true, Column.Origin.COMPUTED, "upper(email)");
        Table table = table("t", List.of("id"), CUSTOMER.column("id"), CUSTOMER.column("email"), shouted);

        assertThat(mappings(table, "columns: {email: {remove: true}}")).isEmpty();
        assertThat(problems).singleElement().asString().contains("loud is generated from masked column email");
    }

    @Test
    void removingAloneCopiesTheRest() {
        assertThat(of(bind(SALE, "columns: {shop: {remove: true}}"), null, "1|2|3"))
                .isEqualTo("Insert 1|3");
    }

    @Test
    void anUnchangedValueIsLeftAlone() {
        TableTransform sparing =
                bind(SALE, "columns: {id: id, shop: {copy_if_changed: true}, amount: {copy_if_changed: amount}}");

        assertThat(of(sparing, "1|2|3", "1|2|")).isEqualTo("Update 1|_|_ -> 1|_|~");
    }

    @Test
    void anIdentityIsLeftToTheTarget() {
        TableTransform numbered = bind(SALE, "columns: {number: {identity: true}, sale: id}");
        Table table = numbered.destination().table();

        assertThat(of(numbered, "1|2|3", null)).isEqualTo("Delete 1");
        assertThat(table.primaryKey()).containsExactly("number");
        assertThat(table.indexes()).containsExactly(new Index("sale_key", true, List.of("sale"), null));
    }

    @Test
    void replacementsAreCountedOnlyForChangesThatPass() {
        TableTransform lenient =
                bind(SALE, "columns: {id: id, a: {script: 1 / shop, on_invalid: null}, b: {script: 1 / amount}}");
        of(lenient, null, "1|0|1");

        assertThatThrownBy(() -> of(lenient, null, "2|0|0")).isInstanceOf(RowException.class);
        assertThat(lenient.takeReplacements()).isEqualTo(Map.of("a", 1L));
        assertThat(lenient.takeReplacements()).isEmpty();
    }

    @Test
    void aFingerprintFollowsTheRulesAndNotTheLines() {
        Function<String, String> print = into -> mappings(SALE, into).get(0).fingerprint();
        String first = print.apply("columns: {id: id, v: {const: 1}}");

        assertThat(print.apply("\n\ncolumns:\n  v: {const: 1}\n  id: {copy: id}"))
                .isEqualTo(first);
        assertThat(print.apply("columns: {id: id, v: {const: '1'}}")).isNotEqualTo(first);
        assertThat(print.apply("columns: {id: id, v: {const: 1, type: text}}")).isNotEqualTo(first);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            n: photo                                    # gives binary data, and the column holds a number
            n: born                                     # gives a date, and the column holds a number
            n: {script: date(born)}                     # gives a date, and the column holds a number
            n: {hash: id}                               # a hash, which needs a bigint
            n: {copy: id, map: {1: one}}                # gives text that is not a finite number
            n: {copy: id, on_invalid: {const: x}}       # by `on_invalid` text
            n: {copy: id, type: date}                   # gives a date, and the column holds a number
            n: {multiply: [1, x]}                       # gives text that is not a finite number
            n: {additive: born}                         # gives a date
            n: {identity: true}                         # does not generate it
            n: {lookup: "SELECT 1 FROM t WHERE a = :di"} # has no column di
            n: {lookup: SELECT 1 FROM absent}           # cannot run at the source: no such table
            n: {lookup: SELECT 1, key: true}            # not repeatable
            n: {script: old.id, key: true}              # not repeatable
            n: {copy: id, key: true, on_invalid: null}  # could give two rows the same value
            n: {variable: column_value}                 # no columns become rows
            poto: {remove: true}                        # the nearest is photo
            """)
    void refusesARuleThatCannotWork(String column, String message) {
        Column id = Column.of("id", INT, false);
        Table source = table(
                "s",
                List.of("id"),
                id,
                Column.of("photo", new BinaryType(), true),
                Column.of("born", TemporalType.DATE, true));
        Table target = table("t", List.of(), id, Column.of("n", INT, true));

        assertThat(mappings(source, "columns:\n  id: id\n  " + column).stream()
                        .flatMap(mapping -> bind(mapping, target).stream()))
                .isEmpty();
        assertThat(problems)
                .singleElement()
                .asString()
                .startsWith("rowcast.yaml:3: ")
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            {copy: id, type: varchar(0)}        # `type` cannot be `varchar(0)`
            {copy: id, on_invalid: skip}        # cannot be `skip`
            {copy: id, default: 1}              # goes only with `map` or `lookup`
            {additive: id, when: insert}        # holds for every change
            {multiply: [a, a]}                  # one value twice
            {identity: true, key: true}         # cannot find a row
            {copy: id, hash: shop}              # both copy and hash name a source column
            {copy: id, map: {1: a, default: z}} # put it beside `map`
            {map: {from: id, default: z}}       # has no `values`
            {lookup: {table: city}}             # is a query, not a map
            {remove: false}                     # can only be true
            """)
    void refusesARuleAsItIsRead(String rule, String message) {
        assertThatThrownBy(() -> mappings(SALE, "columns: {v: " + rule + "}")).hasMessageContaining(message);
    }
}
