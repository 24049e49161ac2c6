package io.rowcast.cli;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import org.junit.jupiter.api.Test;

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
                        "ALTER TABLE t ADD COLUMN w integer",
                        "INSERT INTO t VALUES (3, 'c', 3)",
                        "INSERT INTO c VALUES (3, 3), (1, 1)",
                        "DELETE FROM c WHERE t = 2");
        rowcast().runOnce().assertExit(3);

        rowcast().command("uninstall", "main", "--table", "t").assertExit(0);
        target().execute("ALTER TABLE t ADD COLUMN w integer");
        assertConverges("t", "c");
        source().execute("INSERT INTO t VALUES (4, 'd', 4)", "INSERT INTO c VALUES (4, 4)");
        assertConverges("t", "c");
    }
}
