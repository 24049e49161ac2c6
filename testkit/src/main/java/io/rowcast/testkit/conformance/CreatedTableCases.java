package io.rowcast.testkit.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.testkit.Harness;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables that Rowcast creates, and their names. */
public interface CreatedTableCases extends Harness {
    @Test
    default void createdTableKeepsColumnsNullabilityKeysIndexesAndDefaults() {
        load(
                "CREATE TABLE maker (id integer PRIMARY KEY)",
                """
                CREATE TABLE item (
                    id integer PRIMARY KEY, code varchar(9) NOT NULL UNIQUE, maker integer REFERENCES maker (id),
                    stock integer NOT NULL DEFAULT 4, note varchar(20) DEFAULT 'it''s new', remark text)""",
                "CREATE INDEX item_by_stock ON item (stock, maker)",
                "INSERT INTO maker VALUES (1)",
                "INSERT INTO item VALUES (1, 'a', 1, 9, NULL, NULL)");

        target().execute("INSERT INTO item (id, code) VALUES (2, 'b')");
        assertThat(target().rows("item")).containsExactly("1|a|1|9|<null>|<null>", "2|b|<null>|4|it's new|<null>");
        assertThat(target().indexes("item")).contains("code", "stock,maker");
        for (String row : List.of("1, 'same key', 1", "3, NULL, 1", "3, 'a', 1", "3, 'no maker', 7")) {
            assertThatThrownBy(() -> target().execute("INSERT INTO item (id, code, maker) VALUES (" + row + ")"), row)
                    .hasMessageContaining("constraint");
        }
    }

    @Test
    default void createdTableKeepsCompositeKeysAndReferences() {
        load(
                "CREATE TABLE head (a integer NOT NULL, b varchar(9) NOT NULL, PRIMARY KEY (b, a))",
                "CREATE TABLE line (id integer PRIMARY KEY, x integer, y varchar(9), FOREIGN KEY (y, x) REFERENCES head (b, a))",
                "INSERT INTO head VALUES (1, 'p'), (2, 'q')");

        assertThat(target().indexes("head")).containsExactly("b,a");
        target().execute("INSERT INTO line VALUES (1, 1, 'p')");
        assertThatThrownBy(() -> target().execute("INSERT INTO line VALUES (2, 1, 'q')"))
                .hasMessageContaining("constraint");
    }

    @Test
    default void tableIsCreatedWithoutAReferenceToATableOutsideThePipe() {
        pipe("tables: [c]");
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, p integer REFERENCES p (id))",
                "INSERT INTO p VALUES (1)",
                "INSERT INTO c VALUES (10, 1)");
        source().execute("INSERT INTO c VALUES (11, 1)");

        assertArrives("c", "10|1", "11|1");
        assertThat(target().objects()).doesNotContain("p");
    }

    @ParameterizedTest(name = "target made beforehand: {0}")
    @ValueSource(booleans = {false, true})
    default void generatedColumnHoldsTheSourcesValue(boolean madeBeforehand) {
        String table =
                "CREATE TABLE g (id integer PRIMARY KEY, b integer GENERATED ALWAYS AS (a * 2) STORED, a integer)";
        if (madeBeforehand) {
            target().execute(table);
        }
        load(table, "INSERT INTO g (id, a) VALUES (1, 1), (2, 5)");
        source().execute("UPDATE g SET a = 2 WHERE id = 1", "INSERT INTO g (id, a) VALUES (3, 7)");

        assertArrives("g", "1|4|2", "2|10|5", "3|14|7");
    }

    @Test
    default void awkwardNamesStayNames() {
        List<String> tables = Stream.of(
                        "MixedCase",
                        "order",
                        "with space",
                        "a.b",
                        "İıß表",
                        "q\"; DROP TABLE t; --",
                        "it's 100%s ? $1 $$ \\ {x}",
                        "x".repeat(62) + "1",
                        "x".repeat(62) + "2")
                .map(name -> '"' + name.replace("\"", "\"\"") + '"')
                .toList();
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'safe')");
        for (String table : tables) {
            source().execute(
                            "CREATE TABLE %1$s (\"ID\" integer PRIMARY KEY, %1$s text UNIQUE, \"select\" text)"
                                    .formatted(table),
                            "INSERT INTO " + table + " VALUES (1, 'a', 'b'), (2, 'c', 'd')");
        }
        drain();
        for (String table : tables) {
            source().execute(
                            "INSERT INTO " + table + " VALUES (3, 'e', 'f')",
                            "UPDATE %1$s SET %1$s = 'g', \"ID\" = 4 WHERE \"ID\" = 1".formatted(table),
                            "DELETE FROM " + table + " WHERE \"ID\" = 2");
        }

        assertArrives("t", "1|safe");
        for (String table : tables) {
            assertThat(target().query("SELECT \"ID\", %1$s, \"select\" FROM %1$s ORDER BY 1".formatted(table)))
                    .as(table)
                    .containsExactly("3|e|f", "4|g|b");
        }
        assertThat(target().objects()).contains("MixedCase", "İıß表");
    }

    @Test
    default void columnsMayBeNamedLikeTheAliasesOfATrigger() {
        load("""
                CREATE TABLE w (id integer PRIMARY KEY, n text, o text, "new" text, "old" text, w text, t text, s text)""");
        source().execute("INSERT INTO w VALUES (1, 'n', 'o', 'new', 'old', 'w', 't', 's')");
        drain();
        source().execute("UPDATE w SET n = 'm'");

        assertArrives("w", "1|m|o|new|old|w|t|s");
    }

    @Test
    default void patternsAndExclusionsChooseTheTables() {
        pipe("tables: ['sales_*', t], exclude: ['*_old']");
        load(
                PLAIN_TABLE,
                "CREATE TABLE sales_new (a integer)",
                "CREATE TABLE sales_old (a integer)",
                "CREATE TABLE salesman (a integer)");

        assertThat(target().objects()).contains("t", "sales_new").doesNotContain("sales_old", "salesman");
    }

    @Test
    default void wildcardTakesNeitherViewsNorRowcastsOwnTables() {
        load(PLAIN_TABLE, "CREATE VIEW seen AS SELECT * FROM t");
        source().execute("INSERT INTO t VALUES (1, 'a')");

        assertArrives("t", "1|a");
        assertThat(target().objects())
                .contains("rowcast_position")
                .doesNotContain("seen", "rowcast_change", "rowcast_capture");
    }

    @Test
    default void columnsAreMatchedByNameAndTheTargetsOwnAreLeftAlone() {
        target().execute("CREATE TABLE t (own integer DEFAULT 7, v varchar(200), id integer PRIMARY KEY)");
        loadPlainTable();
        target().execute("UPDATE t SET own = 8");
        source().transaction(
                        "UPDATE t SET v = 'changed' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2",
                        "INSERT INTO t VALUES (2, 'another row')");

        assertArrives("t", "8|changed|1", "7|another row|2");
    }
}
