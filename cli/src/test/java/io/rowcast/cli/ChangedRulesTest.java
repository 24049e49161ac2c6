package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that are already on a target follow a changed configuration. */
class ChangedRulesTest extends Scenario {
    ChangedRulesTest() {
        super(Product.PROGRAM, Engine.POSTGRESQL, Engine.POSTGRESQL);
    }

    @Test
    void newHashLeavesNoRawValueAndTheTargetsOwnRowsStay() {
        loadPlainTable();
        target().execute("INSERT INTO t VALUES (99, 'theirs')");
        source().execute("INSERT INTO t VALUES (3, 'a')", "DELETE FROM t WHERE id = 2");
        pipe("tables: [{name: t, into: [{columns: {id: id, v: {hash: true}}}]}]");

        assertArrives("(SELECT id, length(v) FROM t) lengths", "1|64", "3|64", "99|6");
        source().execute("INSERT INTO t VALUES (4, 'a')");
        assertArrives("(SELECT count(*), count(DISTINCT v) FROM t WHERE id < 99) hashes", "3|1");
    }

    @Test
    void newlyHashedKeyStopsUntilTheRawRowsAreGone() {
        load("CREATE TABLE t (code text PRIMARY KEY, n integer)", "INSERT INTO t VALUES ('raw1', 1), ('raw2', 2)");
        pipe("tables: [{name: t, into: [{columns: {code: {hash: true, key: true}, n: n}}]}]");

        rowcast().runOnce().assertFails(3, "identify the rows of table t", "2 rows", "empty that table");
        target().assertHolds("t", "raw1|1", "raw2|2");

        target().execute("DELETE FROM t");
        assertArrives("(SELECT n, length(code) FROM t) lengths", "1|64", "2|64");
    }

    @Test
    void changedRouteOrExternalIdChangesTheShare() {
        String tables = "tables: [{name: t, route: {column: v}%s}, {name: c, route: {parent: t}}]";
        pipe(tables.formatted(""));
        load(
                PLAIN_TABLE,
                "CREATE TABLE c (id integer PRIMARY KEY, t integer REFERENCES t (id))",
                "INSERT INTO t VALUES (1, 'target'), (2, 'target'), (3, 'south')",
                "INSERT INTO c VALUES (10, 1), (20, 2), (30, 3)");
        target().execute("INSERT INTO t VALUES (99, 'theirs')");

        source().execute("INSERT INTO c VALUES (11, 1), (21, 2)");
        pipe(tables.formatted(", filter: 'id > 1'"));
        assertArrives("t", "2|target", "99|theirs");
        target().assertHolds("c", "20|2", "21|2");

        source().execute("DELETE FROM c WHERE id = 20");
        rowcast()
                .link(
                        "target",
                        target().settings().replaceFirst("\\{", "{external_id: south, "),
                        target().environment());
        pipe(tables.formatted(", filter: 'id > 1'"));
        assertArrives("t", "3|south", "99|theirs");
        source().execute("INSERT INTO c VALUES (22, 2), (31, 3)");
        assertArrives("c", "30|3", "31|3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[{name: t, filter: 'id < 0'}, k]", "[{name: t, filter: 'id > 0'}]"})
    void targetThatMissedAWholeChangeOfRoutesAndBackStillGetsItsRows(String meanwhile) {
        add("other", Engine.SQLITE);
        String both = "main: from: source, to: [target, other], tables: [{name: t, filter: 'id > 0'}, k]";
        rowcast().pipes(both);
        load(PLAIN_TABLE, "CREATE TABLE k (id integer PRIMARY KEY)");

        rowcast().pipes("main: from: source, to: [other], tables: " + meanwhile);
        load("INSERT INTO t VALUES (1, 'a')", "INSERT INTO k VALUES (1)");
        load("INSERT INTO t VALUES (2, 'b')", "INSERT INTO k VALUES (2)");

        rowcast().pipes(both);
        assertConverges("t", "k");
    }

    @Test
    void auditTableNeitherLosesNorRepeatsAChange() {
        String tables = "tables: [{name: t, into: [{columns: {id: id, v: %s}}, {table: history, audit: true}]}]";
        pipe(tables.formatted("v"));
        loadPlainTable();
        source().execute("UPDATE t SET v = 'c' WHERE id = 1", "DELETE FROM t WHERE id = 2");
        pipe(tables.formatted("{script: 'toUpperCase(v)'}"));
        assertArrives("t", "1|C");

        source().execute("INSERT INTO t VALUES (3, 'd')");
        assertArrives(
                "(SELECT audit_event, id, v FROM history) events",
                "INSERT|1|a",
                "INSERT|2|b",
                "UPDATE|1|c",
                "DELETE|2|b",
                "INSERT|3|d");
    }

    @Test
    void parentIsLoadedAfreshAfterABreakWhileItsChildHasABacklog() {
        load(
                PLAIN_TABLE,
                "CREATE TABLE c (t integer REFERENCES t (id), n integer)",
                "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
                "INSERT INTO c VALUES (1, 1), (2, 2)");
        source().execute(
                        "ALTER TABLE t RENAME COLUMN v TO w",
                        "INSERT INTO t VALUES (3, 'c')",
                        "INSERT INTO c VALUES (3, 3), (1, 1)",
                        "DELETE FROM c WHERE t = 2");
        rowcast().runOnce().assertExit(3);

        rowcast().command("uninstall", "main", "--table", "t").assertExit(0);
        target().execute("ALTER TABLE t RENAME COLUMN v TO w");
        assertConverges("t", "c");
        source().execute("INSERT INTO t VALUES (4, 'd')", "INSERT INTO c VALUES (4, 4)");
        assertConverges("t", "c");
    }

    @Test
    void tableThatJoinsAMergeLeavesTheOthersBacklogWhole() {
        String first = "{name: t, into: [{table: whole, columns: {id: {copy: id, key: true}, v: v}}]}";
        target().execute("CREATE TABLE whole (id integer PRIMARY KEY, v text, w text)");
        pipe("tables: [" + first + "]");
        loadPlainTable();
        source().execute(
                        "CREATE TABLE u (t integer PRIMARY KEY, w text)",
                        "INSERT INTO u VALUES (1, 'x')",
                        "DELETE FROM t WHERE id = 2");
        pipe("tables: [" + first + ", {name: u, into: [{table: whole, columns: {id: {copy: t, key: true}, w: w}}]}]");

        assertArrives("whole", "1|a|x");
    }

    @Test
    void newlyHashedKeyOfAMergeStopsUntilTheRawRowsAreGone() {
        String tables = """
                tables: [{name: t, into: [{table: whole, columns: {code: {%1$s: code, key: true}, a: a}}]},
                         {name: u, into: [{table: whole, columns: {code: {%1$s: code, key: true}, b: b}}]}]""";
        pipe(tables.formatted("copy"));
        load(
                "CREATE TABLE t (code text PRIMARY KEY, a integer)",
                "CREATE TABLE u (code text PRIMARY KEY, b integer)",
                "INSERT INTO t VALUES ('raw', 1)",
                "INSERT INTO u VALUES ('raw', 2)");
        pipe(tables.formatted("hash"));

        rowcast().runOnce().assertFails(3, "identify the rows of table whole", "empty that table");
        target().execute("DELETE FROM whole");
        assertArrives("(SELECT length(code), a, b FROM whole) lengths", "64|1|2");
    }

    @Test
    void tableThatIsCapturedAfreshIsNotAddedUpOrAuditedTwice() {
        pipe("""
                tables: [{name: t, into: [{table: history, audit: true},
                  {table: total, columns: {v: {copy: v, key: true}, n: {additive: id}}}]}]""");
        loadPlainTable();
        rowcast().command("uninstall", "main", "--table", "t").assertExit(0);

        rowcast().runOnce().assertFails(3, "table total", "twice", "empty that table");
        target().execute("DELETE FROM total");
        assertArrives("total", "a|1", "b|2");
        source().execute("INSERT INTO t VALUES (3, 'a')");
        assertArrives("total", "a|4", "b|2");
        target().assertHolds("(SELECT id FROM history) events", "1", "2", "3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tableThatReturnsIsNotAddedUpOrAuditedTwice(boolean uninstalled) {
        String tables = """
                tables: [k, {name: t, into: [{table: history, audit: true},
                  {table: total, columns: {v: {copy: v, key: true}, n: {additive: id}}}]}]""";
        pipe(tables);
        source().execute("CREATE TABLE k (id integer PRIMARY KEY)");
        loadPlainTable();
        if (uninstalled) {
            rowcast().command("uninstall").assertExit(0);
        } else {
            pipe("tables: [k]");
            drain();
        }

        pipe(tables);
        rowcast().runOnce().assertFails(3, "table total", "twice", "empty that table");
        target().execute("DELETE FROM total");
        assertArrives("total", "a|1", "b|2");
        target().assertHolds("(SELECT id FROM history) events", "1", "2");
    }

    @Test
    void newMaskStopsUntilNoRawValueIsLeft() {
        String tables = """
                tables: [{name: t, into: [{table: history, audit: true},
                  {other_columns: copy, on_delete: ignore, columns: {%s}}]}]""";
        pipe(tables.formatted("id: id"));
        load(
                "CREATE TABLE t (id integer PRIMARY KEY, v text, w text)",
                "INSERT INTO t VALUES (1, 'a', 'x'), (2, 'b', 'y')");
        source().execute("DELETE FROM t WHERE id = 2", "INSERT INTO t VALUES (3, 'c', 'z')");

        pipe(tables.formatted("v: {hash: true}, w: {remove: true}"));
        rowcast()
                .runOnce()
                .assertFails(
                        3,
                        "column v of table t is now masked, and target target has 1 unmasked value",
                        "column w of table t is now masked, and target target has 2 unmasked values",
                        "column v of table history",
                        "column w of table history");
        target().execute("UPDATE t SET v = NULL, w = ''", "UPDATE history SET v = NULL", "ALTER TABLE history DROP w");
        assertArrives("(SELECT id, length(v), length(w) FROM t) lengths", "1|64|0", "2|<null>|0", "3|64|<null>");

        // The hashes that are kept from now on are not taken for raw values.
        source().execute("DELETE FROM t WHERE id = 3");
        pipe(tables.formatted("v: {hash: true}, w: {remove: true}, id: id"));
        drain();
    }

    @Test
    void newMaskWithNoLoadStopsUntilNoRawValueIsLeft() {
        String tables = "load: none, tables: [{name: t, into: [{other_columns: copy, columns: {%s}}]}]";
        pipe(tables.formatted("id: id"));
        load("CREATE TABLE t (id integer PRIMARY KEY, v text, w text)");
        load("INSERT INTO t VALUES (1, 'a', 'x')");
        source().execute("INSERT INTO t VALUES (2, 'b', 'y')");
        pipe(tables.formatted("v: {hash: true}, w: {remove: true}"));

        rowcast().runOnce().assertFails(3, "column v of table t is now masked", "column w of table t is now masked");
        target().execute("UPDATE t SET v = NULL, w = NULL");
        assertArrives("(SELECT id, length(v), w FROM t) lengths", "1|<null>|<null>", "2|64|<null>");

        rowcast().command("resync", "main").assertExit(0);
        assertArrives("(SELECT id, length(v), w FROM t) lengths", "1|64|<null>", "2|64|<null>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "keep"})
    void newMaskWithNoCaptureStopsAtWhatNoRepairReplaces(String extraRows) {
        rowcast().captureBy("none");
        String tables =
                "extra_rows: " + extraRows + ", tables: [{name: t, into: [{other_columns: copy, columns: {%s}}]}]";
        pipe(tables.formatted("id: id"));
        load("CREATE TABLE t (id integer PRIMARY KEY, v text, w text)", "INSERT INTO t VALUES (1, 'a', 'x')");
        pipe(tables.formatted("v: {hash: true}, w: {remove: true}"));

        String printed = rowcast()
                .command("resync", "main")
                .assertFails(3, "column w of table t is now masked")
                .printed();
        assertThat(printed.contains("column v of")).isEqualTo(extraRows.equals("keep"));

        target().execute("UPDATE t SET w = NULL" + (extraRows.equals("keep") ? ", v = NULL" : ""));
        assertArrives("(SELECT id, length(v), w FROM t) lengths", "1|64|<null>");
        drain();
    }

    @Test
    void rowThatLeftTheShareWhileItsTableWasNotCapturedIsDeleted() {
        pipe("tables: [{name: t, filter: \"v != 'out'\"}]");
        loadPlainTable();
        rowcast().command("uninstall", "main", "--table", "t").assertExit(0);
        source().execute("UPDATE t SET v = 'out' WHERE id = 2");

        assertArrives("t", "1|a");
    }

    @Test
    void refusedDeletesStayParkedThroughAComparison() {
        pipe("on_error: park, tables: [t]");
        load(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        target().execute("CREATE TABLE theirs (t integer REFERENCES t)", "INSERT INTO theirs VALUES (2), (3)");
        source().execute("DELETE FROM t WHERE id = 2");
        assertParks("parked");

        pipe("on_error: park, tables: [{name: t, filter: 'id < 3'}]");
        assertParks("parked", "parked");
        target().execute("DROP TABLE theirs");
        rowcast().command("errors", "retry").assertExit(0);
        assertArrives("t", "1|a");
    }

    @Test
    void refusedDeleteOfAComparisonCanBeSkipped() {
        loadPlainTable();
        target().execute("CREATE TABLE theirs (t integer REFERENCES t)", "INSERT INTO theirs VALUES (2)");
        pipe("tables: [{name: t, filter: 'id < 2'}]");
        assertStops("id=2");

        skipFirstError();
        assertArrives("t", "1|a", "2|b");
    }

    @Test
    void rowOfAJoiningTableCanBeSkippedWhileTheOthersChange() {
        loadPlainTable();
        target().execute("CREATE TABLE u (id integer PRIMARY KEY CHECK (id < 2))");
        source().execute("CREATE TABLE u (id integer PRIMARY KEY)", "INSERT INTO u VALUES (1), (2)");
        assertStops("id=2");
        source().execute("INSERT INTO t VALUES (3, 'c')");

        skipFirstError();
        assertArrives("u", "1");
    }

    private void skipFirstError() {
        rowcast()
                .command("errors", "skip", rowcast().errors().get(0).path("id").asText())
                .assertExit(0);
    }

    @Test
    void loadThatTakesTwoPassesParksARowOnce() {
        pipe("on_error: park, tables: ['*']");
        target().execute(
                        "CREATE TABLE p (id integer PRIMARY KEY, code text UNIQUE)",
                        "CREATE TABLE c (id integer PRIMARY KEY, code text REFERENCES p (code) ON UPDATE CASCADE, n integer CONSTRAINT picky CHECK (n < 2))",
                        "INSERT INTO p VALUES (1, 'old')");
        source().execute(
                        "CREATE TABLE p (id integer PRIMARY KEY, code text UNIQUE)",
                        "CREATE TABLE c (id integer PRIMARY KEY, code text REFERENCES p (code) ON UPDATE CASCADE, n integer)",
                        "INSERT INTO p VALUES (1, 'new')",
                        "INSERT INTO c VALUES (1, 'new', 1), (2, 'new', 2)");
        rowcast().runOnce().assertExit(1);
        assertThat(rowcast().errorStates()).containsExactly("parked");

        target().execute("ALTER TABLE c DROP CONSTRAINT picky");
        rowcast().command("errors", "retry").assertExit(0);
        assertConverges("p", "c");
    }
}
