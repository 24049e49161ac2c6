package io.rowcast.router;

import static io.rowcast.router.TestPipe.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
    private static final TableName ORDERS = TableName.of("orders");

    private TestPipe pipe;

    @BeforeEach
    void createSource(@TempDir Path folder) {
        pipe = new TestPipe(
                folder, table("customer", "id*", "site"), table("orders", "id*", "buyer>customer", "payer>customer"));
    }

    @AfterEach
    void close() {
        pipe.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {route: {column: byer}}                                     | the nearest is `buyer`
            {route: {script: byer}}                                     | unknown column `byer`
            {filter: buyer}                                             | does not give true or false
            {filter: "target_id == 'a'"}                                | unknown column `target_id`
            {route: {query: 'SELECT :byer'}}                            | the nearest is `buyer`
            {route: {query: 'SELEKT 1'}}                                | is not valid: syntax error
            {route: {parent: client}}                                   | table client, which the source does not have
            {route: {parent: customer}}                                 | has 2 foreign keys to customer
            {route: {parent: {table: customer, columns: [id, buyer]}}}  | as many columns on each side
            {route: {parent: orders}}                                   | form a cycle: orders -> orders
            """)
    void refusesWithThePlaceInTheFile(String rule, String expected) {
        pipe.plan("customer: {}\norders: " + rule);

        assertThat(pipe.problems)
                .singleElement()
                .asString()
                .startsWith("rowcast.yaml:2: ")
                .contains(expected);
    }

    @Test
    void refusesACycleOfSeveralTablesOnce() {
        pipe.plan("""
                customer: {route: {parent: {table: orders, columns: [id], key: [buyer]}}}
                orders: {route: {parent: {table: customer, columns: [buyer]}}}""");

        assertThat(pipe.problems).singleElement().asString().contains("customer -> orders -> customer");
    }

    @Test
    void aFingerprintCoversTheAncestorsAndNotTheLayoutOfTheFile() {
        String orders = "orders: {route: {parent: {table: customer, columns: [buyer]}}}\n";
        String customer = "customer: {route: {column: site}}\n";
        String fingerprint = pipe.plan(customer + orders).fingerprint(ORDERS);

        assertThat(pipe.plan("\n" + orders + customer).fingerprint(ORDERS)).isEqualTo(fingerprint);
        assertThat(pipe.plan(orders + customer.replace("site", "id")).fingerprint(ORDERS))
                .isNotEqualTo(fingerprint);
        assertThat(pipe.plan(customer + "orders: {}").fingerprint(ORDERS)).isEmpty();
        assertThat(pipe.plan("orders: {}").isPlain()).isTrue();
        assertThat(pipe.plan(customer).isPlain()).isFalse();
    }

    @Test
    void equalValuesMatchWhateverTheirTypes() {
        ColumnType dynamic = new DynamicType(DynamicType.Affinity.NONE, TextType.UNLIMITED);

        assertThat(List.of(
                        Columns.comparable(new IntegerType(32), "70"),
                        Columns.comparable(new IntegerType(64), "70"),
                        Columns.comparable(new DecimalType(6, 2), "70.00"),
                        Columns.comparable(new TextType(4, true), "70  "),
                        Columns.comparable(dynamic, "i70"),
                        Columns.comparable(dynamic, "r70.0"),
                        Columns.comparable(dynamic, "t70")))
                .containsOnly("70");
    }
}
