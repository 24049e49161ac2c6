package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Scenario;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two sources that write one target table. */
class SeveralSourcesTest extends Scenario {
    private Fixture other;

    SeveralSourcesTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    @BeforeEach
    void addSource() {
        other = add("other", Engine.POSTGRESQL);
    }

    private void fromBoth(String table) {
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [" + table + "]",
                        "more: from: other, to: [target], tables: [" + table + "]");
    }

    private void onSources(String... statements) {
        source().execute(statements);
        other.execute(statements);
    }

    @Test
    void twoSourcesWithoutSharesAreRefused() {
        onSources(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        fromBoth("t");
        assertThat(rowcast().command("check").assertExit(2).printed())
                .contains("origin_column", "owner_column", "rowcast.yaml:");
        rowcast().runOnce().assertExit(2);
        assertThat(target().objects()).isEmpty();
    }

    @Test
    void originColumnKeepsEqualIdsAndTruncatesApart() {
        onSources(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        fromBoth("{name: t, origin_column: store}");
        String rows = "(SELECT store, id, v FROM t) found";
        assertArrives(rows, "source|1|a", "source|2|b", "other|1|a", "other|2|b");
        source().execute("UPDATE t SET id = 3, v = 'c' WHERE id = 1");
        other.execute("DELETE FROM t WHERE id = 2");
        assertArrives(rows, "source|3|c", "source|2|b", "other|1|a");
        source().execute("TRUNCATE t", "INSERT INTO t VALUES (1, 'again')");
        assertArrives(rows, "source|1|again", "other|1|a");
    }

    @Test
    void ownerColumnLimitsATruncateToTheSourcesShare() {
        onSources("CREATE TABLE t (store text, id integer, v text, PRIMARY KEY (store, id))");
        source().execute("INSERT INTO t VALUES ('source', 1, 'a')");
        other.execute("INSERT INTO t VALUES ('other', 1, 'b')");
        fromBoth("{name: t, owner_column: store}");
        assertArrives("t", "source|1|a", "other|1|b");

        other.execute("TRUNCATE t", "INSERT INTO t VALUES ('other', 2, 'c')");
        assertArrives("t", "source|1|a", "other|2|c");

        other.execute("INSERT INTO t VALUES ('source', 1, 'not theirs')");
        assertStops("store");
        target().assertHolds("t", "source|1|a", "other|2|c");
    }

    @Test
    void additiveColumnSumsBothSources() {
        onSources(
                "CREATE TABLE stock (item integer PRIMARY KEY, n integer)", "INSERT INTO stock VALUES (1, 10), (2, 5)");
        fromBoth("{name: stock, into: [{columns: {item: item, n: {additive: true}}}]}");
        assertArrives("stock", "1|20", "2|10");

        source().execute("UPDATE stock SET n = 7 WHERE item = 1", "INSERT INTO stock VALUES (3, 1)");
        other.execute("UPDATE stock SET n = n + 100 WHERE item = 1", "DELETE FROM stock WHERE item = 2");
        assertArrives("stock", "1|117", "2|5", "3|1");
        assertArrives("stock", "1|117", "2|5", "3|1");
    }
}
