package io.rowcast.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.config.Location;
import io.rowcast.core.Problem;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSelectionTest {
    private static final Location HERE = new Location("rowcast.yaml", 7);
    private static final List<TableName> AVAILABLE = List.of(
            TableName.of("Invoice"),
            TableName.of("audit_log"),
            TableName.of("a.b"),
            new TableName("sales", "orders"),
            new TableName("sales", "sales_log"));

    private final List<Problem> problems = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *                   |               | Invoice audit_log a.b
            public.*            | *_log         | Invoice a.b
            *.*                 | *.*_log a.b   | Invoice sales.orders
            INV* SALES.*s       |               | Invoice sales.orders
            invoice a.b         |               | Invoice a.b
            public.a.b          |               | a.b
            a*a* *i*_*g         |               | audit_log
            audit_log sales.*   | *.*_log       | audit_log sales.orders
            """)
    void selects(String tables, String exclude, String expected) {
        assertThat(resolve(tables, exclude).keySet()).map(TableName::toString).containsExactly(expected.split(" "));
        assertThat(problems).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *        | person* | true
            P*       | p*_log  | true
            *.*      | p*      | true
            sales.*  | sales.o* | true
            *        | sales.* | false
            person*  | *       | false
            a*       | *b      | false
            person   | person* | false
            """)
    void aPatternCoversAnotherOnlyIfItLeavesItNoTable(String first, String second, boolean covers) {
        assertThat(new TablePattern(first, HERE).covers(new TablePattern(second, HERE)))
                .isEqualTo(covers);
    }

    @Test
    void aNameOverridesAPatternWhereverItStands() {
        assertThat(resolve("audit_log a* * invoice", null).values()).containsExactly("audit_log", "a*", "invoice");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            invoise                 |           | no table invoise; the nearest is Invoice
            orders                  |           | no table orders; the nearest is sales.orders
            *                       | audit_lgo | no table audit_lgo; the nearest is audit_log
            x*                      |           | selects no table
            *                       | *         | selects no table
            invoice public.Invoice  |           | named twice
            invoice                 | invoice   | in both
            """)
    void refuses(String tables, String exclude, String message) {
        resolve(tables, exclude);

        assertThat(problems)
                .singleElement()
                .asString()
                .startsWith("rowcast.yaml:7: ")
                .contains(message);
    }

    private Map<TableName, String> resolve(String tables, String exclude) {
        return new TableSelection<>(
                        patterns(tables)
                                .map(each -> new TableSelection.Item<>(each, each.text()))
                                .toList(),
                        patterns(exclude).toList(),
                        HERE)
                .resolve(AVAILABLE, "public", problems::add);
    }

    private static Stream<TablePattern> patterns(String words) {
        return Stream.ofNullable(words)
                .flatMap(Pattern.compile(" ")::splitAsStream)
                .map(word -> new TablePattern(word, HERE));
    }
}
