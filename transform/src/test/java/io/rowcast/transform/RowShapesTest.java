package io.rowcast.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Column;
import io.rowcast.core.RowException;
import io.rowcast.core.Table;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rules that change how many target rows a source row has, or who else writes them. */
class RowShapesTest extends Fixture {
    private static final String SHOP = "{table: t, columns: {id: id, shop: shop}}";
    private static final String AMOUNT = "{table: t, columns: {id: id, amount: amount}}";
    private static final String TOTAL = "columns: {shop: {copy: shop, key: true}, total: {additive: amount}}";

    @Test
    void aScriptThatDropsByTheRowIsAFilter() {
        TableTransform large = bind(SALE, "columns: {id: id, v: {script: 'amount > 9 ? amount : drop()'}}");

        assertThat(of(large, null, "1||5") + of(large, "1||5", "1||6") + of(large, "1||5", null))
                .isEmpty();
        assertThat(of(large, "1||5", "1||10")).isEqualTo("Insert 1|10");
        assertThat(of(large, "1||10", "1||5")).isEqualTo("Delete 1|_");
    }

    @Test
    void aScriptThatDropsByTheChangeSkipsIt() {
        TableTransform rises =
                bind(SALE, "columns: {id: id, v: {script: 'new.amount > old.amount ? amount : drop()'}}");

        assertThat(of(rises, null, "1||5") + of(rises, "1||5", "1||4") + of(rises, "1||5", null))
                .isEmpty();
        assertThat(of(rises, "1||5", "1||6")).isEqualTo("Upsert 1|6");
    }

    @Test
    void columnsBecomeRows() {
        TableTransform facts = bind(
                SALE,
                "columns: {id: id, fact: {multiply: {columns: {s: shop, a: amount}}}, v: {variable: column_value}}");

        assertThat(of(facts, null, "1|2|3")).isEqualTo("Insert 1|s|2; Insert 1|a|3");
        assertThat(of(facts, "1|2|", "1||3")).isEqualTo("Delete 1|s|_; Insert 1|a|3");
        assertThat(of(facts, null, null)).isEqualTo("Truncate _|s|_; Truncate _|a|_");
    }

    @Test
    void aQueryMultipliesARow() {
        queries.answers.putAll(Map.of("1", List.of("a", "b"), "2", List.of("b", "c")));
        TableTransform tills =
                bind(SALE, "columns: {id: id, till: {multiply: 'SELECT till FROM till WHERE shop = :shop'}}");

        assertThat(tills.destination().traits().multiplied()).containsExactly("till");
        assertThat(of(tills, "7|1|", "7|2|")).isEqualTo("Delete 7|a; Upsert 7|b; Upsert 7|c");
        assertThat(of(tills, "7|1|", "8|1|")).isEqualTo("Delete 7|_; Upsert 8|a; Upsert 8|b");
        assertThat(of(tills, "7|1|", null)).isEqualTo("Delete 7|_");
    }

    @Test
    void aFailureInOneRowHandsOnNone() {
        TableTransform facts = bind(
                SALE,
                "columns: {id: id, f: {multiply: {columns: [shop, amount]}}, v: {variable: column_value, type: smallint}}");
        List<Write> writes = new ArrayList<>();

        assertThatThrownBy(() -> facts.apply(change(SALE, null, "1|2|99999"), writes::add))
                .isInstanceOf(RowException.class);
        assertThat(writes).isEmpty();
    }

    @Test
    void differentConstantsKeepRowsApart() {
        String item = "{table: t, columns: {id: {copy: id, key: true}, kind: {const: %1$s, key: true}, v: %1$s}}";
        List<TableTransform> kinds =
                bindAll(both(mappings(SALE, item.formatted("shop")), mappings(SALE, item.formatted("amount"))));

        assertThat(kinds.get(0).destination()).isSameAs(kinds.get(1).destination());
        assertThat(kinds.get(0).destination().traits()).isEqualTo(Traits.PLAIN);
        assertThat(of(kinds.get(1), null, "1|2|3")).isEqualTo("Insert 1|amount|3");
        assertThat(of(kinds.get(1), null, null)).isEqualTo("Truncate _|amount|_");
    }

    @Test
    void mergedMappingsEachReleaseTheirOwnColumns() {
        TableTransform amounts =
                bindAll(both(mappings(SALE, SHOP), mappings(SALE, AMOUNT))).get(1);

        assertThat(amounts.destination().traits().filling()).isEqualTo(Traits.Filling.MERGED);
        assertThat(of(amounts, "1|2|3", "1|2|4")).isEqualTo("Upsert 1|_|4");
        assertThat(of(amounts, "1|2|3", "5|2|3")).isEqualTo("Release 1|_|~; Upsert 5|_|3");
        assertThat(of(amounts, null, null)).isEqualTo("MarkAll all -> _|_|~; Truncate _|~|~");
    }

    @Test
    void theOnlyMappingThatDeletesTakesTheRowAndTheOneWithRequiredColumnsLoadsFirst() {
        List<Mapping> mappings =
                both(mappings(SALE, AMOUNT.replace("t,", "t, on_delete: update,")), mappings(SALE, SHOP));
        Table target =
                table("t", List.of("id"), SALE.column("id"), Column.of("shop", INT, false), SALE.column("amount"));
        List<TableTransform> bound = TableTransform.bindAll(mappings, target, context, problems::add);

        assertThat(of(bound.get(0), "1|2|3", null)).isEqualTo("Delete 1|_|_");
        assertThat(of(bound.get(1), "1|2|3", null)).isEqualTo("Mark 1|~|_");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            {table: t, columns: {id: id, shop: amount}}                 # both would own its column shop
            {table: t, columns: {id: id, shop: {additive: amount}}}     # both would own its column shop
            {table: t, columns: {number: id, amount: amount}}           # different columns
            {table: t, columns: {id: id}}                               # would change no column
            {table: t, audit: true}                                     # only one of them is an audit
            """)
    void refusesMappingsThatCannotShareATable(String second, String message) {
        assertThat(bindAll(both(mappings(SALE, SHOP), mappings(SALE, second)))).isEmpty();
        assertThat(problems).singleElement().asString().contains(message);
    }

    @Test
    void aSumFollowsItsTerms() {
        TableTransform total = bind(SALE, TOTAL);

        assertThat(total.mapping().onlyAdds()).isTrue();
        assertThat(total.destination().traits().filling()).isEqualTo(Traits.Filling.ACCUMULATED);
        assertThat(of(total, "1|2|10", "1|2|")).isEqualTo("Upsert 2|-10");
        assertThat(of(total, "1|2|10", "1|3|11")).isEqualTo("Mark 2|-10; Upsert 3|11");
        assertThat(of(total, null, null)).isEqualTo("Truncate all");
    }

    @Test
    void decimalsAreSubtractedExactly() {
        Table priced = table("t", List.of("id"), SALE.column("id"), Column.of("price", new DecimalType(6, 2), true));

        assertThat(of(bind(priced, "columns: {id: id, price: {additive: true}}"), "1|0.10", "1|0.30"))
                .isEqualTo("Upsert 1|0.2");
    }

    @Test
    void aRowThatOthersAddToIsNeverRemoved() {
        String stock = "columns: {id: id, amount: {additive: true}}";
        assertThat(of(bind(SALE, stock), "1|2|10", null)).isEqualTo("Delete 1|_");

        othersAdd = true;
        assertThat(of(bind(SALE, stock), "1|2|10", null)).isEqualTo("Mark 1|-10");
        assertThatThrownBy(() -> of(bind(SALE, stock), null, null)).hasMessageContaining("others also write the sums");
    }

    @Test
    void anAuditAppendsEveryChangeUnderTheTablesMasks() {
        TableTransform audit = bind(mappings(SALE, "[{audit: true}, {columns: {shop: {remove: true}}}]")
                .subList(0, 1));
        String now = "|2024-03-30 23:30:59.123456+00";

        assertThat(audit.destination().name()).hasToString("sale_audit");
        assertThat(audit.destination().isKeyed()).isFalse();
        assertThat(audit.destination().table().primaryKey()).containsExactly("audit_id");
        assertThat(of(audit, "1|2|3", "1|2|4")).isEqualTo("Insert 1|4|UPDATE" + now);
        assertThat(of(audit, "1|2|3", null)).isEqualTo("Insert 1|3|DELETE" + now);
        assertThat(of(audit, null, null)).isEqualTo("Insert _|_|TRUNCATE" + now);
    }

    @Test
    void anOriginJoinsTheKeyAndBoundsATruncate() {
        Table keyless = table("log", List.of(), SALE.column("amount"));
        TableTransform sale = bind(entry(SALE, "origin_column: store"));
        TableTransform log = bind(entry(keyless, "origin_column: store"));

        assertThat(sale.destination().traits().share()).isEqualTo(Map.of("store", "hq"));
        assertThat(of(sale, "1|2|3", null)).isEqualTo("Delete 1|_|_|hq");
        assertThat(of(sale, null, null)).isEqualTo("Truncate _|_|_|hq");
        assertThat(of(log, "3", null) + "; " + of(log, null, null)).isEqualTo("Delete 3|hq; Truncate _|hq");
    }

    @Test
    void anOriginMustBeInTheKeyOfATableThatIsThere() {
        Table target = table("t", List.of("id"), SALE.column("id"), Column.of("store", TextType.UNLIMITED, true));

        assertThat(bind(
                        entry(SALE, "{origin_column: store, into: {columns: {id: id}}}")
                                .get(0),
                        target))
                .isEmpty();
        assertThat(problems).singleElement().asString().contains("lacks column store");
    }

    @Test
    void aSourceWritesOnlyTheRowsThatItOwns() {
        TableTransform owned = bind(entry(CUSTOMER, "owner_column: last_name"));

        assertThat(owned.destination().table().primaryKey()).containsExactly("last_name", "id");
        assertThat(of(owned, null, null)).isEqualTo("Truncate _|_|hq|_");
        assertThat(of(owned, "1|a|south|", "1|a|hq|")).isEqualTo("Insert 1|a|hq|~");
        assertThatThrownBy(() -> of(owned, "1|a|hq|", "1|a|south|"))
                .isInstanceOf(RowException.class)
                .hasMessageContainingAll("id=1", "`filter`");
    }
}
