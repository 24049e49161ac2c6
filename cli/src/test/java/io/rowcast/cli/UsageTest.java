package io.rowcast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.SqliteFixture;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The first commands that a user types, and the mistakes that they may make. */
class UsageTest extends Scenario {
    private static final String VALID = """
            links:
              source: {url: "jdbc:sqlite:source.db"}
              target: {url: "jdbc:sqlite:target.db"}
            pipes:
              main: {from: source, to: [target], tables: [t]}
            """;

    UsageTest() {
        super(Product.PROGRAM, Engine.SQLITE, Engine.SQLITE);
    }

    @Test
    void demoRunsWithNoConfiguration() {
        assertThat(rowcast().bare("demo").assertExit(0).out())
                .containsPattern("(?i)insert")
                .containsPattern("(?i)update");
    }

    @Test
    void theDemoOfSitesEndsRight() {
        assertThat(rowcast().bare("demo", "--sites").assertExit(0).out()).contains("goes offline", "Checked: ");
    }

    @Test
    void helpNamesEveryCommand() {
        assertThat(rowcast().bare("--help").assertExit(0).out())
                .contains("demo", "init", "check", "run", "wait", "status", "uninstall");
    }

    @Test
    void helpIsAlsoAWord() {
        assertThat(rowcast().bare("help").assertExit(0).out()).contains("Usage: rowcast [", "uninstall");
        assertThat(rowcast().bare("help", "run").assertExit(0).out()).contains("Usage: rowcast run ", "--once");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rnu",
                "run --twice",
                "init --from jdbc:sqlite:source.db",
                "wait --timeout soon",
                "wait absent",
                "uninstall absent"
            })
    void wrongUsageIsExplained(String line) {
        assertThat(rowcast().command(line.split(" ", -1)).assertExit(2).err()).isNotBlank();
    }

    @Test
    void initWritesACommentedConfigurationThatRuns() throws IOException {
        Files.delete(rowcast().configuration());
        source().execute(
                        PLAIN_TABLE,
                        "CREATE TABLE \"odd: #name\" (a integer)",
                        "CREATE TABLE \"no\" (a integer)",
                        "INSERT INTO t VALUES (1, 'a')");

        rowcast()
                .command("init", "--from", ((SqliteFixture) source()).url(), "--to", ((SqliteFixture) target()).url())
                .assertExit(0);

        assertThat(rowcast().configuration()).content(UTF_8).contains("# ", "odd: #name");
        assertThat(source().rowcastObjects()).isEmpty();
        assertConverges("t", "\"odd: #name\"", "\"no\"");
    }

    @Test
    void initRefersToPasswordsByTheirVariables() throws IOException {
        source().execute(PLAIN_TABLE);
        String url = ((SqliteFixture) source()).url();
        Path file = folder.resolve("written.yaml");
        StringWriter said = new StringWriter();
        PrintWriter writer = new PrintWriter(said);
        String[] line = {
            "init",
            "-c",
            file.toString(),
            "--from",
            url,
            "--to",
            url,
            "--from-password-env",
            "FIRST",
            "--to-password-env",
            "SECOND"
        };

        assertThat(Main.run(line, Map.of(), writer, writer)).isEqualTo(2);
        assertThat(said.toString()).contains("--from-password-env", "not set");
        assertThat(file).doesNotExist();

        assertThat(Main.run(line, Map.of("FIRST", "hush"), writer, writer)).isZero();
        assertThat(Files.readString(file))
                .containsSubsequence(
                        "source:", "\n    password: \"${FIRST}\"", "target:", "\n    password: \"${SECOND}\"")
                .doesNotContain("hush");
    }

    @Test
    void initOverwritesNothing() {
        source().execute(PLAIN_TABLE);
        rowcast().configure(VALID);

        rowcast()
                .command("init", "--from", ((SqliteFixture) source()).url(), "--to", ((SqliteFixture) target()).url())
                .assertRefused("rowcast.yaml");

        assertThat(rowcast().configuration()).content(UTF_8).isEqualTo(VALID);
    }

    @Test
    void hubWithNoNodesIsToldToInviteOne() {
        rowcast().configure("node: {id: hq, listen: files}\n" + VALID.replace("[target]", "[shops/local]"));

        rowcast().command("preview", "main").assertRefused("no stream matches main", "rowcast node invite");
    }

    @Test
    void relativePathsStartAtTheConfigurationAndATargetFileIsMadeByRunAlone() {
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a')");
        rowcast().configure("state: kept\n" + VALID.replace("target.db", "fresh.db"));

        rowcast().command("check").assertExit(0);
        assertThat(folder.resolve("fresh.db")).doesNotExist();

        drain();
        assertThat(folder.resolve("kept/state.db")).exists();
        assertEqual(add("fresh", Engine.SQLITE), "t");
    }

    @Test
    void missingConfigurationIsNamed() throws IOException {
        Files.delete(rowcast().configuration());

        rowcast().runOnce().assertRefused("rowcast.yaml");
    }

    @Test
    void waitWithNoNodeGivesUp() {
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (3, 'c')");

        rowcast().command("wait", "--timeout", "1").assertFails(3);
    }

    @ParameterizedTest(name = "{0} becomes {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            tables:               | tabels:                                   | rowcast.yaml:5 tabels tables
            [t]                   | [t], from: source                         | rowcast.yaml:5 from
            [t]}                  | [t                                        | rowcast.yaml
            [t]                   | [t], load: always                         | rowcast.yaml:5 always auto
            [t]                   | ['nothing_*']                             | nothing_*
            [target]              | [traget]                                  | traget target
            [target]              | [source]                                  | source
            from: source,         | ``                                        | from
            source.db             | ${UNSET_NAME}                             | UNSET_NAME
            source.db             | absent.db                                 | absent.db
            source.db             | rowcast.yaml                              | source
            target.db             | no/such/folder.db                         | folder.db
            jdbc:sqlite:target.db | jdbc:unheard:target                       | unheard
            [t]                   | [{name: t, into: [{table: u, columns: {a: absent}}]}]                        | absent
            [t]                   | [{name: t, into: [{table: u, columns: {a: {script: 'absent + 1'}}}]}]        | absent
            [t]                   | [{name: t, into: [{table: u, columns: {a: {script: 'id +'}}}]}]              | script
            [t]                   | [{name: t, into: [{table: u, columns: {a: {script: 'while (true) {}'}}}]}]   | script
            [t]                   | [{name: t, into: [{table: u, columns: {a: {script: 'new("java.util.Date")'}}}]}] | script
            [t]                   | [{name: t, into: [{table: u, columns: {a: {variable: tomorrow}}}]}]          | tomorrow
            [t]                   | [{name: t, into: [{table: u, columns: {a: {copy: id, const: 1}}}]}]          | copy const
            [t]                   | [{name: t, into: [{table: u, on_delete: never}]}]                            | never ignore
            """)
    void wrongConfigurationGivesOneMessageAndChangesNothing(String right, String wrong, String words) {
        source().execute(PLAIN_TABLE);
        rowcast().configure(VALID.replace(right, wrong));

        rowcast().runOnce().assertRefused(words.split(" ", -1));
        rowcast().command("check").assertExit(2);

        assertThat(source().objects()).containsExactly("t");
        assertThat(target().objects()).isEmpty();
        assertThat(folder.resolve("absent.db")).doesNotExist();
    }

    @Test
    void wrongConfigurationConsumesNoChanges() {
        loadPlainTable();
        source().execute("INSERT INTO t VALUES (3, 'c')");
        rowcast().configure("[".repeat(100_000));
        rowcast().runOnce().assertRefused("rowcast.yaml");

        rowcast().configure(VALID);
        assertConverges("t");
    }
}
