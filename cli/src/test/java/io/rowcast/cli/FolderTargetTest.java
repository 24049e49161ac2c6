package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Store files and delete files written to a folder. */
class FolderTargetTest extends Scenario {
    private final FeedConsumer consumer = new FeedConsumer(Map.of("pair", 2));
    private String lastName = "";

    FolderTargetTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }

    @BeforeEach
    void linkFolder() {
        link("");
    }

    private void link(String more) {
        rowcast().link("target", "{url: 'file:out/feeds'" + more + "}", Map.of());
        pipe("tables: ['*']");
    }

    /** Removes the finished files, and gives each as its name after the time, a line break and its text. */
    private List<String> take() {
        Path out = folder.resolve("out/feeds");
        try (Stream<Path> files = Files.exists(out) ? Files.list(out) : Stream.of()) {
            List<String> taken = new ArrayList<>();
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString();
                if (!name.startsWith(".")) {
                    assertThat(name).matches("\\d{8}T\\d{9}Z\\..*").isGreaterThan(lastName);
                    lastName = name;
                    taken.add(name.substring(name.indexOf('.') + 1) + "\n" + Files.readString(file));
                    Files.delete(file);
                }
            }
            return taken;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void assertPublishes(String... files) {
        drain();
        assertThat(take()).containsExactly(files);
    }

    /** Gives the number of rows that changed nothing. */
    private int replay() {
        return take().stream()
                .map(file -> file.split("\\.txt\n|\\.", 3))
                .mapToInt(file -> consumer.apply(file[0], file[1], file[2]))
                .sum();
    }

    @Test
    void eachRunPublishesItsNetChange() {
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, '007'), (4, NULL)");
        assertThat(rowcast().command("check", "--sql").assertExit(0).out())
                .contains("publish store files")
                .doesNotContain("outbox");
        assertThat(rowcast().state()).doesNotExist();
        assertThat(rowcast().command("compare", "main").assertExit(1).out()).contains("4 differences");
        assertThat(folder.resolve("out")).doesNotExist();
        assertPublishes("t.store.txt\nid|v\n1|a\n2|b\n3|007\n4|\n");
        assertPublishes();

        source().execute(
                        "UPDATE t SET v = 'x|\"y\"' || char(10) WHERE id = 1",
                        "UPDATE t SET id = 5 WHERE id = 2",
                        "INSERT INTO t VALUES (6, 'comes and goes')",
                        "DELETE FROM t WHERE id = 3");
        assertThat(rowcast().command("compare", "main").assertExit(1).out()).contains("5 rows not yet published");
        assertThat(take()).isEmpty();
        source().execute("DELETE FROM t WHERE id = 6", "INSERT INTO t VALUES (3, '007')");
        assertPublishes("t.delete.txt\nid|v\n2|b\n", "t.store.txt\nid|v\n1|\"x|\"\"y\"\"\n\"\n5|b\n");
        for (String mode : List.of("full", "chunks")) {
            rowcast().command("compare", "main", "--mode", mode).assertExit(0);
        }
        assertThat(folder.resolve("out/feeds")).isEmptyDirectory();
    }

    @Test
    void valuesAreExactInEitherSpellingAndATruncateGivesDeletes() {
        Fixture typed = add("typed", Engine.POSTGRESQL);
        typed.execute("""
                CREATE TABLE v (id bigint PRIMARY KEY, flag boolean, day date, at timestamptz, amount numeric(30, 4),
                    ratio float8, bytes bytea, note text, twice bigint GENERATED ALWAYS AS (id * 2) STORED)""", """
                INSERT INTO v VALUES (1, true, '2024-02-29', '2024-03-01 01:02:03.5+01', 12345678901234567890.5, 0.1,
                    '\\x00ff', '=1+1'), (2, false, 'infinity', NULL, -2, 'NaN', NULL, '')""");
        String header = "id|flag|day|at|amount|ratio|bytes|note|twice\n";
        rowcast().pipes("main: from: typed, to: [target], tables: [v]");
        assertPublishes("v.store.txt\n" + header + """
                1|true|2024-02-29|2024-03-01 00:02:03.5+00:00|12345678901234567890.5000|0.1|\\x00ff|=1+1|2
                2|false|infinity||-2.0000|NaN|||4
                """);
        rowcast().command("compare", "main").assertExit(0);

        link(", dates: yyyymmdd, flags: Y/N, null_text: NULL, for_spreadsheets: true, delimiter: comma");
        rowcast().pipes("main: from: typed, to: [target], tables: [v]");
        String respelled = header.replace('|', ',') + """
                1,Y,20240229,2024-03-01 00:02:03.5+00:00,12345678901234567890.5000,0.1,\\x00ff,'=1+1,2
                2,N,infinity,NULL,-2.0000,NaN,NULL,,4
                """;
        assertPublishes("v.store.csv\n" + respelled);
        typed.execute("TRUNCATE v");
        assertPublishes("v.delete.csv\n" + respelled);
    }

    @Test
    void theFilesFollowTheSourcesColumnsAndTheRules() {
        loadPlainTable();
        take();
        source().execute("ALTER TABLE t ADD extra text", "UPDATE t SET extra = 'e' WHERE id = 2");
        assertPublishes("t.store.txt\nid|v|extra\n2|b|e\n");
        String into = "tables: [{name: t, into: [{table: t, columns: {%s}}]}]";
        pipe(into.formatted("id: {copy: id, key: true}, kind: {const: k}"));
        assertPublishes("t.store.txt\nid|kind\n1|k\n2|k\n");
        source().execute("UPDATE t SET v = 'unseen'", "DELETE FROM t WHERE id = 1");
        assertPublishes("t.delete.txt\nid|kind\n1|k\n");
        pipe(into.formatted("v: {copy: v, key: true}"));
        rowcast().runOnce().assertFails(2, "published by the key (id)", "outlet-target.db");
    }

    @Test
    void withNoCaptureEachResyncPublishesAndCanBeUndone() {
        rowcast().captureBy("none");
        pipe("tables: [{name: t, into: [{table: t, columns: {id: {copy: id, key: true}}}]}]");
        loadPlainTable();
        assertThat(take()).containsExactly("t.store.txt\nid\n1\n2\n");
        pipe("tables: [t]");
        rowcast().command("compare", "main").assertExit(1);
        assertPublishes("t.store.txt\nid|v\n1|a\n2|b\n");
        source().execute("DELETE FROM t WHERE id = 2");
        JsonNode run =
                rowcast().command("resync", "main", "--json").assertExit(0).json();
        assertThat(take()).containsExactly("t.delete.txt\nid|v\n2|b\n");
        rowcast().command("resync", "main", "--undo", run.path("run").asText()).assertExit(0);
        assertThat(take()).containsExactly("t.store.txt\nid|v\n2|b\n");

        link(", charset: US-ASCII");
        source().execute("INSERT INTO t VALUES (2, 'é')");
        rowcast().runOnce().assertFails(3, "key (id=2)", "column v", "US-ASCII");
        assertThat(rowcast().stream("main", "target").path("unpublished").asLong())
                .isOne();
        link("");
        assertPublishes("t.store.txt\nid|v\n2|é\n");
    }

    @Test
    void withNoCaptureALostCopyIsToldOfAtTheRunThatReplacesIt() throws IOException {
        String lost = "rows that were deleted meanwhile stay";
        rowcast().captureBy("none");
        link("");
        source().execute("CREATE TABLE t (id integer PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        assertThat(logOf("run", "--once")).contains("knows of nothing sent").doesNotContain(lost);
        take();

        Files.delete(rowcast().state().resolve("outlet-target.db"));
        assertThat(logOf("run", "--once")).contains(lost);
        assertThat(logOf("run", "--once")).doesNotContain(lost, "knows of nothing sent");

        Files.move(rowcast().state(), folder.resolve("lost"));
        assertThat(logOf("resync", "main")).contains(lost);
        assertThat(take()).containsExactly("t.store.txt\nid\n1\n", "t.store.txt\nid\n1\n");
    }

    /** The log goes to the standard error of the process, so it takes a JVM of its own to read it. */
    private String logOf(String... arguments) {
        return rowcast().spawn(arguments).finish().assertExit(0).err();
    }

    @Test
    void everythingIsSentAgainWhenAskedOrWhenTheCopyIsLost() throws IOException {
        String all = "t.store.txt\nid|v\n1|a\n2|b\n";
        loadPlainTable();
        take();
        link(", resend: 1");
        assertPublishes(all);
        assertPublishes();

        Files.delete(rowcast().state().resolve("outlet-target.db"));
        assertBreaks();
        rowcast().command("resync", "main").assertExit(0);
        assertThat(take()).containsExactly(all);

        rowcast().command("uninstall").assertExit(0);
        source().execute("DELETE FROM t WHERE id = 1");
        rowcast().command("resync", "main").assertExit(0);
        assertThat(take()).containsExactly("t.delete.txt\nid|v\n1|a\n");

        Files.move(rowcast().state(), folder.resolve("lost"));
        assertThat(rowcast().runOnce().status()).isNotZero();
        rowcast().command("uninstall").assertExit(0);
        assertPublishes("t.store.txt\nid|v\n2|b\n");
    }

    @Test
    void tablesAreOrderedByTheirReferencesAndNamedSafely() throws IOException {
        source().execute(
                        "CREATE TABLE a (id integer PRIMARY KEY, parent REFERENCES \"../z é\")",
                        "CREATE TABLE \"../z é\" (id integer PRIMARY KEY)",
                        "CREATE TABLE loose (v)",
                        "INSERT INTO \"../z é\" VALUES (1)",
                        "INSERT INTO a VALUES (1, 1)");
        rowcast().runOnce().assertRefused("table loose has no key");
        source().execute("DROP TABLE loose");
        Path file = Files.writeString(folder.resolve("out"), "");
        rowcast().runOnce().assertRefused("is a file");
        Files.delete(file);
        assertPublishes("%2E%2E%2Fz%20%C3%A9.store.txt\nid\n1\n", "a.store.txt\nid|parent\n1|1\n");
        source().execute("DELETE FROM a", "DELETE FROM \"../z é\"");
        assertPublishes("a.delete.txt\nid|parent\n1|1\n", "%2E%2E%2Fz%20%C3%A9.delete.txt\nid\n1\n");
    }

    @Test
    void twoPipesEachPublishTheirOwnShare() {
        Fixture other = add("other", Engine.SQLITE);
        other.execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'o')");
        String shared = ", to: [target], tables: [{name: t, origin_column: site}]";
        rowcast().pipes("main: from: source" + shared, "second: from: other" + shared);
        loadPlainTable();
        assertThat(take())
                .containsExactlyInAnyOrder(
                        "t.store.txt\nid|v|site\n1|a|source\n2|b|source\n", "t.store.txt\nid|v|site\n1|o|other\n");
        other.execute("DELETE FROM t");
        rowcast().command("compare", "second").assertExit(1);
        rowcast().command("resync", "main").assertExit(0);
        assertThat(take()).isEmpty();
        assertPublishes("t.delete.txt\nid|v|site\n1|o|other\n");
    }

    @Test
    void twoPipesThatAddToOneTableMustWriteTheSameColumns() {
        String sale = "CREATE TABLE sale (id integer PRIMARY KEY, shop text, amount integer)";
        add("other", Engine.SQLITE).execute(sale);
        source().execute(sale);
        String sum =
                ", to: [target], tables: [{name: sale, into: [{table: total, columns: {shop: {copy: shop, key: true}, %s: {additive: amount}}}]}]";
        String main = "main: from: source" + sum.formatted("sales");

        rowcast().pipes(main, "second: from: other" + sum.formatted("refunds"));
        assertThat(rowcast().command("check").assertExit(2).printed()).contains("would both write table total");
        rowcast().pipes(main, "second: from: other" + sum.formatted("sales"));
        rowcast().command("check").assertExit(0);
    }

    @Test
    void nothingOfAFirstLoadIsPublishedUntilAllOfItIsThere() {
        source().execute(
                        PLAIN_TABLE,
                        "INSERT INTO t VALUES (1, 'a')",
                        "CREATE TABLE u (id integer PRIMARY KEY, day text)",
                        "INSERT INTO u VALUES (1, 'never')");
        link(", dates: yyyymmdd");
        pipe(
                "tables: [t, {name: u, into: [{table: u, columns: {id: {copy: id, key: true}, day: {copy: day, type: date}}}]}]");
        rowcast().runOnce().assertFails(3, "table u");
        assertThat(rowcast().stream("main", "target").path("unpublished").asLong())
                .isOne();
        rowcast().command("resync", "main", "--table", "t").assertExit(3);
        assertThat(take()).isEmpty();
        source().execute("UPDATE u SET day = '2024-01-31'", "UPDATE t SET id = 2");
        assertPublishes("t.store.txt\nid|v\n2|a\n", "u.store.txt\nid|day\n1|20240131\n");
    }

    @Test
    void auditsSumsAndMarkedDeletesAreStores() {
        source().execute(
                        "CREATE TABLE s (id integer PRIMARY KEY, shop text, amount numeric)",
                        "INSERT INTO s VALUES (1, 'a', 1.5), (2, 'a', 2)");
        pipe("""
        tables: [{name: s, into: [
          {table: log, audit: true, columns: {id: id}},
          {table: total, columns: {shop: {copy: shop, key: true}, amount: {additive: amount}}},
          {table: marked, on_delete: update, columns: {id: {copy: id, key: true},
            active: [{const: true, when: [insert, update]}, {const: false, when: [delete]}]}}]}]""");
        drain();
        take();
        source().execute("DELETE FROM s WHERE id = 2");
        drain();
        assertThat(take().stream().map(file -> file.replaceAll("\\|\\d{4}-.*", "|TIME")))
                .containsExactlyInAnyOrder(
                        "log.store.txt\naudit_id|id|audit_event|audit_time\n3|2|DELETE|TIME\n",
                        "total.store.txt\nshop|amount\na|1.5\n",
                        "marked.store.txt\nid|active\n2|false\n");
    }

    @Test
    void completeFeedsBecomeStoreFilesAndDeleteFiles() throws IOException {
        Path feed = Files.createDirectory(folder.resolve("in")).resolve("person.txt");
        rowcast().configure("""
        links: {sis: {url: 'file:in', settle: 0}, target: {url: 'file:out/feeds'}}
        pipes: {main: {from: sis, to: [target], tables: [{name: person, file: 'person*.txt', key: [KEY]}]}}""");
        Files.writeString(feed, "KEY|NAME\n007|Al\n7|Bo\n8|NULL\n");
        drain();
        assertThat(replay()).isZero();
        assertThat(consumer.rows("person")).containsExactly("007|Al", "7|Bo", "8|NULL");
        Files.writeString(feed, "KEY|NAME\n8|NULL\n007|Alan\n");
        assertPublishes("person.delete.txt\nKEY|NAME\n7|Bo\n", "person.store.txt\nKEY|NAME\n007|Alan\n");
    }

    @Test
    void aRunningNodePublishesAtEachIntervalAndBeforeWaitReturns() {
        link(", interval: 1h");
        source().execute(PLAIN_TABLE);
        Background<Outcome> node = rowcast().start();
        rowcast().awaitInStep();
        source().execute("INSERT INTO t VALUES (1, 'a')");
        eventually(() -> assertThat(
                        rowcast().stream("main", "target").path("unpublished").asLong())
                .isOne());
        assertThat(rowcast().stream("main", "target").path("in_step").asBoolean(true))
                .isFalse();
        assertThat(take()).isEmpty();
        rowcast().awaitInStep();
        assertThat(take()).containsExactly("t.store.txt\nid|v\n1|a\n");
        assertThat(rowcast().stream("main", "target").path("in_step").asBoolean())
                .isTrue();
        node.stop();

        link(", interval: 1s");
        rowcast().start();
        rowcast().awaitInStep();
        source().execute("DELETE FROM t");
        eventually(() -> assertThat(take()).containsExactly("t.delete.txt\nid|v\n1|a\n"));
    }

    @Test
    void aKillInTheMiddleOfAPublicationRepeatsAtMostOneFile() {
        link(", max_rows: 10");
        source().execute(PLAIN_TABLE, "INSERT INTO t SELECT g, 'v' FROM " + source().series(2000));
        Jvm node = rowcast().spawn("run");
        eventually(() -> {
            replay();
            assertThat(consumer.rows("t")).isNotEmpty();
        });
        node.kill();
        source().execute("DELETE FROM t WHERE id % 3 = 0");
        link("");
        drain();
        assertThat(replay()).isLessThanOrEqualTo(10);
        assertThat(consumer.rows("t")).isEqualTo(source().rows("t"));
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("rowcast.seeds", 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theFilesOfAnyWorkloadReplayToTheSourceWithNoNeedlessRow(int seed) {
        Random random = new Random(seed);
        link(", max_rows: 3");
        source().execute(PLAIN_TABLE, "CREATE TABLE pair (a text, b integer, v text, PRIMARY KEY (a, b))");
        rowcast().start();
        List<String> texts = List.of("x", "X", "a|b", "\"q\"", "l\nl", " ", "NULL");
        List<String> statements = List.of(
                "REPLACE INTO t VALUES (%1$s, '%3$s')",
                "REPLACE INTO t VALUES (%2$s, '%3$s')",
                "UPDATE OR REPLACE t SET id = %2$s WHERE id = %1$s",
                "UPDATE t SET v = '%3$s' WHERE id > %1$s",
                "DELETE FROM t WHERE id BETWEEN %1$s AND %2$s",
                "REPLACE INTO pair VALUES ('%3$s', %1$s %% 3, 'v' || %2$s %% 2)",
                "UPDATE OR REPLACE pair SET a = '%3$s' WHERE b = %1$s",
                "DELETE FROM pair WHERE a = '%3$s' AND b < %1$s %% 4");
        for (int round = 0; round < 12; round++) {
            for (int step = 0; step < 30; step++) {
                source().execute(statements
                        .get(random.nextInt(statements.size()))
                        .formatted(random.nextInt(12), random.nextInt(12), texts.get(random.nextInt(texts.size()))));
                if (step == 15 && round % 3 == 1) {
                    // Brings the copy this far, and publishes nothing.
                    assertThat(rowcast().command("compare", "main").status()).isBetween(0, 1);
                }
            }
            rowcast().awaitInStep();
            assertThat(replay()).as("needless rows").isZero();
            List.of("t", "pair")
                    .forEach(table -> assertThat(consumer.rows(table)).isEqualTo(source().rows(table)));
        }
    }
}
