package io.rowcast.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresServer;
import io.rowcast.testkit.Session;
import java.io.IOException;
import java.io.StringReader;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** PostgreSQL's own ways of writing rows. */
abstract class PostgresWriteCases extends PostgresScenario {
    @Test
    void copyIsCaptured() throws SQLException, IOException {
        load(PLAIN_TABLE);
        String lines = IntStream.range(0, 50_000).mapToObj(id -> id + "\tv\n").collect(joining());
        source().open()
                .connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY t FROM STDIN", new StringReader(lines));

        assertConverges("t");
    }

    @Test
    void statementsThatMixKindsOfChangeAreCaptured() {
        loadPlainTable();
        load("""
                MERGE INTO t USING (VALUES (1), (2), (3)) given (id) ON t.id = given.id
                WHEN MATCHED AND t.id = 1 THEN DELETE
                WHEN MATCHED THEN UPDATE SET v = 'merged'
                WHEN NOT MATCHED THEN INSERT VALUES (given.id, 'new')""");
        assertThat(target().rows("t")).containsExactly("2|merged", "3|new");

        source().execute("WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO t SELECT id, v || '!' FROM gone");
        assertArrives("t", "2|merged!", "3|new!");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"DELETE FROM p|c", "DELETE FROM p; DELETE FROM c|g", "UPDATE p SET id = 2|c"})
    void childrenThatAReplicaKeepsAreNotCascadedAway(String change, String kept) {
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, up integer REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE g (up integer REFERENCES c ON DELETE CASCADE, id integer PRIMARY KEY)",
                "INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1); INSERT INTO g VALUES (1, 1)");
        database(source()).asSuperuser().execute("SET session_replication_role = replica", change);

        assertStops(kept + "_up_fkey", "table " + kept + ", key (id=1)");
        target().assertHolds(kept, "1|1");

        target().execute("ALTER TABLE %1$s DROP CONSTRAINT %1$s_up_fkey".formatted(kept));
        assertConverges("p", "c", "g");
    }

    @Test
    void aResyncDoesNotCascadeAwayTheChildrenThatAReplicaKeeps() {
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE c (id integer PRIMARY KEY, up integer REFERENCES p ON DELETE CASCADE)",
                "INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1)");
        database(source()).asSuperuser().execute("SET session_replication_role = replica", "DELETE FROM p");
        assertStops("c_up_fkey");

        assertThat(rowcast().command("resync", "main", "--allow-deletes").status())
                .isNotZero();

        target().assertHolds("c", "1|1");
    }

    @Test
    void writesAsAReplicaAreCaptured() {
        loadPlainTable();
        database(source())
                .asSuperuser()
                .execute(
                        "SET session_replication_role = replica",
                        "TRUNCATE t",
                        "INSERT INTO t VALUES (3, 'c'), (4, 'd')",
                        "UPDATE t SET v = 'x'",
                        "DELETE FROM t WHERE id = 4");

        assertArrives("t", "3|x");
    }

    @Test
    void inheritedRowsAppearOnceInTheirOwnTable() {
        load(
                PLAIN_TABLE,
                "CREATE TABLE kid (n integer) INHERITS (t)",
                "INSERT INTO t VALUES (1, 'parent'), (2, 'parent')",
                "INSERT INTO kid VALUES (1, 'kid', 5), (3, 'kid', 6)");
        source().execute("DELETE FROM ONLY t WHERE id = 1", "UPDATE t SET v = v || '!'", "DELETE FROM t WHERE id = 3");
        assertArrives("ONLY t", "2|parent!");
        assertThat(target().rows("kid")).containsExactly("1|kid!|5");

        source().execute("TRUNCATE ONLY t");
        assertArrives("kid", "1|kid!|5");
        assertThat(target().rows("ONLY t")).isEmpty();
    }

    @Test
    void valueStoredOutOfLineSurvivesUpdatesThatLeaveItAlone() {
        load(
                "CREATE TABLE d (id integer PRIMARY KEY, n integer, body text)",
                "ALTER TABLE d ALTER body SET STORAGE EXTERNAL",
                "INSERT INTO d VALUES (1, 1, repeat('x', 20000))");
        source().execute(
                        "INSERT INTO d VALUES (2, 1, repeat('y', 5000000))",
                        "UPDATE d SET n = 2",
                        "UPDATE d SET id = id + 10");

        assertConverges("d");
    }

    @ParameterizedTest(name = "target made beforehand: {0}")
    @ValueSource(booleans = {false, true})
    void identityKeepsTheSourcesNumbers(boolean madeBeforehand) {
        String table = """
                CREATE TABLE g (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, a integer,
                    b integer GENERATED ALWAYS AS (a * 2) STORED, n serial)""";
        if (madeBeforehand) {
            target().execute(table);
        }
        load(table, "ALTER TABLE g ALTER id RESTART 500", "INSERT INTO g (a) VALUES (1)");
        source().execute("INSERT INTO g (a) VALUES (1)", "UPDATE g SET a = 2");
        assertArrives("g", "500|2|4|1", "501|2|4|2");

        target().addIdleTrigger("g");
        source().execute("INSERT INTO g (a) VALUES (1)", "UPDATE g SET a = 3");
        assertConverges("g");
    }

    @ParameterizedTest(name = "target made beforehand: {0}")
    @ValueSource(booleans = {false, true})
    void oneStatementShiftsKeysAndUniqueValuesUnderDeferrableConstraints(boolean madeBeforehand) {
        String table = "CREATE TABLE s (id integer PRIMARY KEY DEFERRABLE, place integer UNIQUE DEFERRABLE, v text)";
        if (madeBeforehand) {
            target().execute(table);
        }
        load(table, "INSERT INTO s SELECT g, g, 'row ' || g FROM generate_series(1, 5) g");
        for (String change :
                List.of("place = place + 1", "place = 8 - place", "id = id + 1", "id = 8 - id, v = v || '!'")) {
            source().execute("UPDATE s SET " + change);
            assertConverges("s");
        }
    }

    @Test
    void aRowReplacesAnotherUnderADeferredKey() {
        load(
                "CREATE TABLE s (id integer PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text)",
                "INSERT INTO s VALUES (1, 'old')");
        source().transaction("INSERT INTO s VALUES (1, 'new')", "DELETE FROM s WHERE v = 'old'");

        assertArrives("s", "1|new");
    }

    @Test
    void anotherTransactionDeletesTheRowThatADeferredKeyIsSharedWith() {
        load(
                "CREATE TABLE s (id integer PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, v text)",
                "INSERT INTO s VALUES (1, 'old')");
        Session first = source().open();
        first.execute("BEGIN", "INSERT INTO s VALUES (1, 'new')");
        source().execute("DELETE FROM s");
        first.execute("COMMIT");

        assertArrives("s", "1|new");
    }

    /** Each hundred of keys has a history of its own, in which the target's cascades move rows into one another's places. */
    @Test
    void parentsTakeOneAnothersKeysWhileTheirChildrenChange() {
        load(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                "CREATE TABLE line (p integer REFERENCES p ON UPDATE CASCADE ON DELETE CASCADE, n integer, v integer, PRIMARY KEY (p, n))",
                "INSERT INTO p SELECT base + n FROM generate_series(0, 9900, 100) base, generate_series(3, 0, -1) n",
                "INSERT INTO line SELECT id, 1, id FROM p");
        Random random = new Random(1);
        List<String> steps = new ArrayList<>();
        for (int step = 0; step < 700; step++) {
            int base = step / 7 * 100;
            int id = base + random.nextInt(6);
            steps.add(
                    switch (random.nextInt(8)) {
                        case 0 -> "DELETE FROM line WHERE p = " + id;
                        case 1 -> "UPDATE line SET v = v + 10 WHERE p = " + id;
                        case 2 ->
                            "INSERT INTO line SELECT id, 1, 7 FROM p WHERE id = " + id + " ON CONFLICT DO NOTHING";
                        case 3 -> "DELETE FROM p WHERE id = " + id;
                        case 4 -> "INSERT INTO p VALUES (" + id + ") ON CONFLICT DO NOTHING";
                        default ->
                            "UPDATE p SET id = id + 1 WHERE id + 0 BETWEEN %d AND %d"
                                    .formatted(base + random.nextInt(2), base + 2 + random.nextInt(8));
                    });
        }
        steps.forEach(
                step -> source().execute("DO $$ BEGIN " + step + "; EXCEPTION WHEN unique_violation THEN END $$"));

        assertConverges("p", "line");
    }

    @ParameterizedTest
    @CsvSource({"c1, ''", "c, NOT VALID"})
    void aCascadeThatTheTargetsTableDoesNotShowKeepsItsPlace(String constrained, String validity) {
        onBoth(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                constrained.equals("c")
                        ? "CREATE TABLE c (id integer PRIMARY KEY, p integer)"
                        : "CREATE TABLE c (id integer PRIMARY KEY, p integer) PARTITION BY RANGE (id); CREATE TABLE c1 PARTITION OF c DEFAULT",
                "INSERT INTO p VALUES (1), (2)",
                "ALTER TABLE %s ADD FOREIGN KEY (p) REFERENCES p ON DELETE CASCADE %s"
                        .formatted(constrained, validity));
        load("INSERT INTO c VALUES (8, 1)");
        source().execute(
                        "INSERT INTO c VALUES (9, 2)",
                        "DELETE FROM p WHERE id = 1",
                        "INSERT INTO p VALUES (1)",
                        "INSERT INTO c VALUES (11, 1)");

        assertArrives("c", "9|2", "11|1");
    }

    @Test
    void aDeferredReferenceToAKeyThatHasJustMovedWaitsForItsNewRow() {
        load(
                "CREATE TABLE staff (id integer PRIMARY KEY, boss integer REFERENCES staff ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED)",
                "INSERT INTO staff VALUES (1, NULL), (3, NULL)");
        source().transaction(
                        "UPDATE staff SET id = 5 WHERE id = 1",
                        "UPDATE staff SET boss = 1 WHERE id = 3",
                        "INSERT INTO staff VALUES (1, NULL)");

        assertConverges("staff");
    }

    @Test
    void instantsInARepeatedHourStayTwoKeys() {
        load(
                "CREATE TABLE z (at timestamptz PRIMARY KEY, n integer)",
                "INSERT INTO z VALUES ('2024-10-27 00:30:00+00', 1), ('2024-10-27 01:30:00+00', 2)");
        source().execute("UPDATE z SET n = 3 WHERE n = 2");

        assertArrives("z", "2024-10-27 00:30:00+00|1", "2024-10-27 01:30:00+00|3");
    }

    @Test
    void createdColumnsHaveTheSourcesTypes() {
        load("""
                CREATE TABLE w (a smallint, b numeric(7,3), c varchar(9), d char(2), e timestamp(3), f timestamptz,
                    g real, h integer[], i jsonb, j uuid, k bit(3), l interval, m bytea)""");

        String types = """
                SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
                WHERE attrelid = 'w'::regclass AND attnum > 0 ORDER BY attnum""";
        assertThat(target().query(types)).isEqualTo(source().query(types));
    }

    @Test
    void userDefinedTypesTravelByTheirLabels() {
        source().execute("CREATE TYPE size AS ENUM ('s', 'm', '2')");
        target().execute("CREATE TYPE size AS ENUM ('2', 'l', 'm', 's')");
        onBoth(
                "CREATE DOMAIN positive AS integer CHECK (VALUE > 0)",
                "CREATE TYPE pair AS (a integer, b text)",
                "CREATE TABLE u (id positive PRIMARY KEY, s size, p pair)");
        load("INSERT INTO u VALUES (1, '2', ROW(NULL, NULL))");
        source().execute("ALTER TYPE size ADD VALUE 'l' BEFORE 's'", "INSERT INTO u VALUES (2, 'l', ROW(1, 'a\"b'))");

        assertArrives("u", "1|2|(,)", "2|l|(1,\"a\"\"b\")");
    }

    @Test
    void tablesAreFoundInTheLinksSchemaAndByQualifiedName() {
        onBoth("CREATE SCHEMA \"Sales\"");
        source().execute("CREATE SCHEMA app");
        target().execute("CREATE SCHEMA mirror");
        rowcast().link("source", source().settings().replace("{url", "{schema: app, url"), Map.of());
        rowcast().link("target", target().settings().replace("{url", "{schema: mirror, url"), Map.of());
        pipe("tables: [t, Sales.t]");
        load(
                "CREATE TABLE app.t (a integer)",
                "CREATE TABLE \"Sales\".t (b text)",
                "CREATE TABLE public.t (c integer)");
        source().execute(
                        "INSERT INTO app.t VALUES (1)",
                        "INSERT INTO \"Sales\".t VALUES ('b')",
                        "INSERT INTO public.t VALUES (3)");

        assertArrives("mirror.t", "1");
        assertThat(target().rows("\"Sales\".t")).containsExactly("b");
        assertThat(target().count("mirror.rowcast_position")).isOne();
        assertThat(source().count(readsLog() ? "app.rowcast_log" : "app.rowcast_change"))
                .isOne();
    }

    @Test
    void checkNamesALargeObjectColumn() {
        source().execute(
                        "CREATE TABLE d (id integer PRIMARY KEY, scan oid)",
                        "INSERT INTO d VALUES (1, lo_from_bytea(0, '\\x0102'))");

        assertThat(rowcast().command("check").assertExit(0).printed()).contains("scan", "large object");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t ALTER v TYPE varchar(200) USING upper(v)",
                "ALTER TABLE t ALTER id TYPE smallint",
                "ALTER TABLE t ALTER v TYPE varchar(9)",
                "ALTER TABLE t ALTER v TYPE text USING upper(v)",
                "ALTER TABLE t ADD n integer; INSERT INTO t VALUES (4, 'd', 4); ALTER TABLE t DROP n",
                "ALTER TABLE t DROP v",
                "ALTER TABLE t DROP v, ADD v varchar(200)"
            })
    void changeThatCaptureCannotFollowIsABreak(String change) {
        assertBreaksAfter(change);
    }

    void assertBreaksAfter(String change) {
        loadPlainTable();
        source().execute(change, "INSERT INTO t (id) VALUES (3)");

        assertBreaks();
        assertThat(target().rows("t")).containsExactly("1|a", "2|b");
    }

    @Test
    void dropPlusAddNeverShiftsValuesIntoOtherColumns() {
        load("CREATE TABLE w (id integer PRIMARY KEY, a text, b text)");
        source().execute(
                        "INSERT INTO w VALUES (1, 'A', 'B')",
                        "ALTER TABLE w DROP a, ADD a text",
                        "INSERT INTO w (id, a, b) VALUES (2, 'A', 'B')");

        assertBreaks();
        assertThat(target().rows("w")).isSubsetOf("1|A|B");
    }

    @Test
    void columnDroppedBeforeCaptureLeavesNoGap() {
        load("CREATE TABLE w (id integer PRIMARY KEY, a text, b text)", "ALTER TABLE w DROP a");
        source().execute("INSERT INTO w VALUES (1, 'B')");

        assertArrives("w", "1|B");
    }

    @Test
    void rewriteThatKeepsTheRowsIsNoBreak() {
        loadPlainTable();
        source().execute("VACUUM FULL", "CLUSTER t USING t_pkey", "INSERT INTO t VALUES (3, 'c')");

        assertConverges("t");
    }

    @Test
    void updateOfAThirtyMegabyteValuePassesInASmallHeap() {
        load("CREATE TABLE d (id integer PRIMARY KEY, body text)");
        for (String change :
                List.of("INSERT INTO d VALUES (1, repeat('x', 30000000))", "UPDATE d SET body = body || 'y'")) {
            source().execute(change);
            rowcast().spawn(List.of("-Xmx256m"), "run", "--once").finish().assertExit(0);
        }

        String digest = "SELECT id, md5(body) FROM d";
        assertThat(target().value(digest)).isEqualTo(source().value(digest));
    }

    @Test
    void textOfAnotherServerEncodingArrivesAsTheSameCharacters() {
        PostgresServer server = database(source()).server();
        PostgresDatabase latin =
                server.createRole(database(source()).name() + "_latin").mayReplicate();
        server.superuser()
                .execute("CREATE DATABASE %s OWNER %s TEMPLATE template0 ENCODING 'LATIN9' LOCALE 'C'"
                        .formatted(latin.name(), latin.user()));
        relink("source", latin);
        pipe("tables: ['*']");
        latin.execute("CREATE TABLE été (clé text PRIMARY KEY, v text)", "INSERT INTO été VALUES ('à', '€')");
        drain();
        latin.execute("INSERT INTO été VALUES ('œ', 'ÿ ß')", "UPDATE été SET v = v || 'é'");
        drain();

        assertThat(target().rows("été")).containsExactly("à|€é", "œ|ÿ ßé");
        latin.drop();
    }
}
