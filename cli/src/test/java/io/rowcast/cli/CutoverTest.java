package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Background;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.JdbcFixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CutoverTest extends PostgresScenario {
    private Outcome cutover(String... options) {
        return rowcast()
                .command(Stream.concat(Stream.of("cutover", "main"), Stream.of(options))
                        .toArray(String[]::new));
    }

    @Test
    void sequencesMoveOnlyOnceTheEndsAreProvedEqualAndStill() {
        onBoth("CREATE SEQUENCE s", "CREATE TABLE t (id integer PRIMARY KEY DEFAULT nextval('s'), v text)");
        source().execute("CREATE TABLE other (n integer)");
        rowcast()
                .pipes(
                        "main: from: source, to: [target], tables: [t], on_error: park",
                        "side: from: source, to: [target], tables: [other]");
        load("INSERT INTO t SELECT g, 'a' FROM generate_series(1, 50) g");

        target().execute("UPDATE t SET v = 'wrong' WHERE id = 7");
        assertThat(cutover("--reverse", "--json")
                        .assertFails(1, "1 different")
                        .json()
                        .path("done")
                        .asBoolean(true))
                .isFalse();
        target().execute("UPDATE t SET v = 'a'", "ALTER TABLE t ADD CONSTRAINT small CHECK (id <= 50)");
        source().execute("INSERT INTO t VALUES (51, 'a')");
        cutover().assertFails(1, "1 change parked");
        target().execute("ALTER TABLE t DROP CONSTRAINT small");
        rowcast().command("errors", "retry").assertExit(0);

        Session session = source().open();
        Background<Integer> writer =
                Background.repeating(step -> session.execute("UPDATE t SET v = 'v" + step + "' WHERE id = 1"));
        cutover("--reverse").assertFails(3, "still being written");
        writer.stop();
        assertThat(target().value("SELECT is_called::text FROM s")).isEqualTo("false");
        assertThat(target().rowcastObjects()).doesNotContain("rowcast_change");

        Background<Integer> elsewhere = Background.repeating(step -> session.execute("INSERT INTO other VALUES (1)"));
        rowcast().start();
        rowcast().awaitInStep();
        assertThat(cutover().assertExit(0).out()).contains("51 rows", "to give 52 next");
        source().execute("SELECT setval('s', 90)");
        cutover().assertExit(0);
        assertThat(target().value("INSERT INTO t (v) VALUES ('new') RETURNING id"))
                .isEqualTo("91");
        target().execute("DELETE FROM t WHERE id = 91");

        cutover("--reverse").assertExit(0);
        elsewhere.stop();
        target().execute("INSERT INTO t (v) VALUES ('back')");
        rowcast().awaitInStep();
        assertThat(source().value("SELECT v FROM t WHERE id = 92")).isEqualTo("back");
        assertEqual(target(), "t", "other");
    }

    @Test
    void theWayBackSurvivesAKillAnEditedFileAndNeverLetsTheOldSourceOverwriteTheNew() throws IOException {
        load(
                "CREATE TABLE t (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v text, size integer GENERATED ALWAYS AS (length(v)) STORED)",
                "INSERT INTO t (v) VALUES ('a'), ('b')");
        target().execute("CREATE TABLE private (n integer)");
        Session lock = target().lock("t");
        Jvm first = rowcast().spawn("cutover", "main", "--reverse");
        eventually(() -> assertThat(source().rowcastObjects()).doesNotContain("rowcast_change"));
        first.kill();
        lock.close();

        eventually(() -> assertThat(cutover("--reverse").assertExit(0).out()).contains("reversed before"));
        target().execute(
                        "INSERT INTO t (v) VALUES ('ccc')",
                        "UPDATE t SET v = 'aa' WHERE id = 1",
                        "DELETE FROM t WHERE id = 2");
        cutover("--reverse").assertExit(0);
        source().assertHolds("t", "1|aa|2", "3|ccc|3");
        assertThat(source().objects()).doesNotContain("private");
        assertThat(rowcast().command("check").assertExit(0).out()).contains("was reversed");

        source().execute("UPDATE t SET v = 'stale' WHERE id = 1");
        rowcast().pipes("main: from: target, to: [source], tables: [t]");
        target().execute("UPDATE t SET v = 'c' WHERE id = 3");
        drain();
        source().assertHolds("t", "1|stale|5", "3|c|1");

        Files.move(rowcast().state(), folder.resolve("lost"));
        pipe("tables: [t]");
        rowcast().runOnce().assertFails(3, "break in continuity", "swap `from` and `to`");
        rowcast().command("resync", "main").assertFails(3, "was reversed", "swap `from` and `to`");
        target().assertHolds("t", "1|aa|2", "3|c|1");
        assertThat(source().rowcastObjects()).doesNotContain("rowcast_change");

        rowcast().pipes("main: from: target, to: [source], tables: [t]");
        rowcast().command("resync", "main").assertExit(0);
        source().assertHolds("t", "1|aa|2", "3|c|1");
    }

    @Test
    void refusesWhatCannotBeReversedOrProved() {
        addTarget("second");
        rowcast().pipes("""
                main: from: source, to: [target, second],
                tables: [{name: a, filter: 'id > 1'}, {name: b, into: [{table: c}]}]""");
        cutover("--reverse")
                .assertFails(2, "several targets: target, second", "table a has a filter", "table b has a transform");
        cutover().assertRefused("--target");
        rowcast().captureBy("none");
        pipe("tables: [t]");
        cutover().assertRefused("capture: none");
        assertThat(rowcast().state()).doesNotExist();
    }

    @Test
    void namesTheUniqueIndexesForeignKeysAndSequencesThatStayBehind() {
        add("maria", Engine.MARIADB);
        rowcast().pipes("main: from: source, to: [maria], tables: [t, c]");
        source().execute(
                        "CREATE SEQUENCE drawn",
                        "CREATE SEQUENCE named",
                        "CREATE TABLE other (n integer DEFAULT nextval('named'))",
                        "CREATE TABLE t (id serial PRIMARY KEY, code varchar(9) DEFAULT NULL UNIQUE, email text)",
                        "CREATE UNIQUE INDEX one_email ON t (lower(email))",
                        """
                        CREATE TABLE c (id integer PRIMARY KEY, prompt integer REFERENCES t,
                            late integer REFERENCES t DEFERRABLE INITIALLY DEFERRED)""");

        assertThat(cutover("--json").assertExit(0).json().path("warnings"))
                .extracting(warning -> warning.asText())
                .satisfiesExactlyInAnyOrder(
                        warning -> assertThat(warning).contains("unique index one_email"),
                        warning -> assertThat(warning).contains("foreign key (late)"),
                        warning -> assertThat(warning).contains("sequence drawn"));
    }

    @Test
    void namesASequenceOfMariaThatFeedsNoColumn() {
        add("maria", Engine.MARIADB)
                .execute(
                        "CREATE SEQUENCE drawn",
                        "CREATE SEQUENCE named",
                        "CREATE TABLE other (n integer DEFAULT nextval(named))",
                        PLAIN_TABLE);
        rowcast().pipes("main: from: maria, to: [target], tables: [t]");

        assertThat(cutover().assertExit(0).err()).containsOnlyOnce("warning: ").contains("sequence drawn");
    }

    @Test
    void countersOfOtherEngines() {
        Fixture file = add("file", Engine.SQLITE);
        Fixture copy = add("copy", Engine.SQLITE);
        Fixture plain = add("plain", JdbcFixture.HSQLDB);
        String table = "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER)";
        file.execute(table, "INSERT INTO t VALUES (1, 1), (9, 1)", "DELETE FROM t WHERE id = 9");
        copy.execute(table);
        plain.execute("CREATE TABLE t (id BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, n BIGINT)");
        rowcast().pipes("main: from: file, to: [copy, plain], tables: [t]");
        drain();

        cutover("--target", "copy").assertExit(0);
        assertThat(copy.value("INSERT INTO t (n) VALUES (2) RETURNING id")).isEqualTo("10");
        assertThat(cutover("--target", "plain").assertExit(0).err()).contains("warning: ", "column ID of table T");
    }
}
