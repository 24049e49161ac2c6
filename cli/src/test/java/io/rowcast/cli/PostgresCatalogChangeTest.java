package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.PostgresFixture;
import io.rowcast.testkit.PostgresServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which DDL is a break, though it fires no trigger and alters no column, and which is harmless. */
@ResourceLock("the catalog changes' server")
class PostgresCatalogChangeTest extends PostgresScenario {
    /** A rewrite is told from maintenance by rows older than every open transaction, those of other tests included. */
    private static final PostgresServer SERVER = PostgresServer.startQuick("logical");

    PostgresCatalogChangeTest() {
        super((link, folder) ->
                new PostgresFixture(link, SERVER.createDatabase().mayReplicate()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TYPE size RENAME VALUE 's' TO 'small'",
                "ALTER TYPE tone RENAME VALUE 'red' TO 'pink'",
                "ALTER TYPE pair ADD ATTRIBUTE c integer",
                "ALTER TYPE pair DROP ATTRIBUTE a, ADD ATTRIBUTE a integer"
            })
    void typeThatNowPrintsOtherwiseIsABreak(String change) {
        onBoth(
                "CREATE TYPE size AS ENUM ('s', 'm')",
                "CREATE TYPE tone AS ENUM ('red')",
                "CREATE DOMAIN tones AS tone[]",
                "CREATE TYPE pair AS (a integer, b tones)",
                "CREATE TABLE u (id integer PRIMARY KEY, s size, p pair[])");
        load("INSERT INTO u VALUES (1, 's', ARRAY[ROW(1, '{red}')::pair])");
        source().execute(change);

        assertBreaks();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'l', NULL", "NULL, '{s,l}'"})
    void labelThatIsAddedUsedAndRenamedBetweenDrainsIsABreak(String values) {
        target().execute("CREATE TABLE u (id integer PRIMARY KEY, one text, many text)");
        load(
                "CREATE TYPE size AS ENUM ('s')",
                "CREATE DOMAIN fit AS size",
                "CREATE TABLE u (id integer PRIMARY KEY, one fit, many fit[])");
        source().execute(
                        "ALTER TYPE size ADD VALUE 'a \"b\", {c}\\'",
                        "ALTER TYPE size ADD VALUE 'NULL'",
                        "INSERT INTO u VALUES (1, 'NULL', ARRAY[enum_range(NULL::size), '{NULL,s,s}']::fit[])",
                        "INSERT INTO u VALUES (2, 's', '[3:3]={s}'), (3, NULL, '{}')");
        assertConverges("u");

        source().execute(
                        "ALTER TYPE size ADD VALUE 'l'",
                        "INSERT INTO u VALUES (4, " + values + ")",
                        "ALTER TYPE size RENAME VALUE 'l' TO 'large'");
        assertBreaks();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'l', NULL, NULL", "NULL, '[s,l)', NULL", "NULL, NULL, '{[s,l]}'"})
    void labelThatIsRenamedInsideACompositeOrARangeIsABreak(String fields) {
        target().execute("CREATE TABLE u (id integer PRIMARY KEY, v text)");
        load(
                "CREATE TYPE size AS ENUM ('s')",
                "CREATE TYPE sizes AS RANGE (subtype = size)",
                "CREATE TYPE outfit AS (note text, one size, span sizes, spans sizes_multirange)",
                "CREATE TABLE u (id integer PRIMARY KEY, v outfit[])");
        source().execute(
                        "ALTER TYPE size ADD VALUE 'a \"b\", ({c]\\'",
                        "ALTER TYPE size ADD VALUE ''",
                        """
                        INSERT INTO u SELECT 1, array_agg(
                            ('x,"y)', label, sizes('s', label), sizes_multirange(sizes(label, NULL)))::outfit)
                        FROM unnest(enum_range(NULL::size)) label""",
                        "INSERT INTO u VALUES (2, ARRAY[NULL, (NULL, NULL, NULL, '{}')::outfit])");
        assertConverges("u");

        source().execute(
                        "ALTER TYPE size ADD VALUE 'l'",
                        "INSERT INTO u VALUES (3, ARRAY[('n', " + fields + ")::outfit])",
                        "ALTER TYPE size RENAME VALUE 'l' TO 'large'");
        assertBreaks();
    }

    @Test
    void twinOfAKeyThatWasDroppedStopsTheStream() {
        loadPlainTable();
        source().execute("ALTER TABLE t DROP CONSTRAINT t_pkey", "INSERT INTO t VALUES (1, 'twin')");

        assertThat(rowcast().runOnce().assertExit(3).printed()).contains("id=1");
        assertThat(target().rows("t")).containsExactly("1|a", "2|b");
    }

    @Test
    void routineMaintenanceIsNoBreakEvenAllAtOnce() {
        loadPlainTable();
        source().execute(
                        "ALTER TABLE t ALTER v SET DEFAULT 'd', ALTER v SET STATISTICS 500, ALTER v SET NOT NULL",
                        "GRANT SELECT (v), INSERT ON t TO PUBLIC",
                        "CREATE INDEX ON t (v)",
                        "REINDEX TABLE CONCURRENTLY t",
                        "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id)",
                        "ANALYZE t",
                        "VACUUM FULL t",
                        "INSERT INTO t VALUES (3)");

        assertArrives("t", "1|a", "2|b", "3|d");
    }

    @Test
    void rewriteIsABreakEvenAmidRoutineMaintenance() {
        loadPlainTable();
        source().execute(
                        "ALTER TABLE t ALTER v TYPE varchar(200) USING upper(v)",
                        "ALTER TABLE t ALTER v SET DEFAULT 'd'",
                        "VACUUM (FULL, FREEZE) t");

        assertBreaks();
    }
}
