package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Engine;
import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.Outcome;
import io.rowcast.testkit.Rowcast;
import io.rowcast.testkit.SqliteFixture;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows each example's README, command by command. */
class ExamplesTest {
    private static final Path EXAMPLES = Path.of("..", "examples");
    private static final Pattern SQL = Pattern.compile("sqlite3 (\\w+)\\.db (?:< (\\S+)|\"(.*)\")");
    private static final String[] RAW = {
        "ACCT-", "@example.org", "PHONE-", "CARD-", "Uppertown", "Hilltown", "Lowertown", "Fartown"
    };
    private static final String SALES_BY_REGION =
            "(SELECT town, sum(amount) FROM account JOIN purchase ON account_number = number GROUP BY town) sales";

    @TempDir
    private Path folder;

    private final Map<String, Fixture> databases = new HashMap<>();
    private final StringBuilder printed = new StringBuilder();
    private Rowcast rowcast;
    private Path example;

    @AfterEach
    void clearAway() {
        if (rowcast != null) {
            rowcast.close();
        }
        databases.values().forEach(Fixture::close);
    }

    @Test
    void everyFileBelongsToATestedExampleAndIsUsedByItsReadme() throws IOException {
        assertThat(EXAMPLES.toFile().list()).containsExactlyInAnyOrder("dental", "masked-copy");
        for (String name : EXAMPLES.toFile().list()) {
            String readme = Files.readString(EXAMPLES.resolve(name).resolve("README.md"));
            assertThat(EXAMPLES.resolve(name).toFile().list())
                    .filteredOn(file -> !file.matches("README\\.md|rowcast\\.yaml|\\.rowcast|.*\\.db.*"))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(readme).contains(" < " + file + "\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void dentalPractice(String engine) throws IOException {
        open("dental", engine, "office", "north", "south");
        Fixture office = databases.get("office");
        Fixture north = databases.get("north");
        Fixture south = databases.get("south");
        String patients = "(SELECT id, first_name, last_name FROM patient WHERE last_updated IS NOT NULL) stamped";
        String visits = "(SELECT clinic, id, patient_id, fee FROM visit) visits";

        follow(1, rowcast::command);
        north.assertHolds(patients, "1|First1|Last1", "2|First2|Last2");
        south.assertHolds(patients, "3|First3|Last3", "4|First4|Last4");
        north.assertHolds("patient_contact", "1|email|patient1@example.org", "2|email|patient2@example.org");
        north.assertHolds("appointment", "10|1|2030-03-04|check-up", "11|2|2030-03-05|filling");
        office.assertHolds(visits, "north|1|1|40", "south|1|3|65");

        north.execute("UPDATE patient SET last_updated = '2001-01-01 00:00:00'");
        follow(2, rowcast::command);
        north.assertHolds(patients, "1|First1|Last1");
        north.assertHolds("patient WHERE last_updated < '2002-01-01 00:00:00'");
        north.assertHolds("patient_contact", "1|email|new1@example.org");
        north.assertHolds("appointment", "10|1|2030-03-04|check-up");
        south.assertHolds(patients, "2|First2|Last2", "3|First3|Last3");
        south.assertHolds("patient_contact", "2|email|patient2@example.org", "3|email|patient3@example.org");
        south.assertHolds("appointment", "11|2|2030-03-05|filling", "12|3|2030-03-05|cleaning");
        office.assertHolds(visits, "north|1|1|40", "south|1|3|65", "south|2|2|120");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgresql"})
    void maskedCopyLeavesNoRawValueAtTheTargetOrInTheLogs(String engine) throws IOException {
        open("masked-copy", engine, "shop", "analysts");
        Fixture analysts = databases.get("analysts");
        // Logs go to the process's own standard error, so `run` gets a process.
        Function<String[], Outcome> logged = arguments ->
                arguments[0].equals("run") ? rowcast.spawn(arguments).finish() : rowcast.command(arguments);

        follow(1, logged);
        analysts.assertHolds(SALES_BY_REGION, "north|55", "south|50", "other|15");
        follow(2, rowcast::command);
        analysts.assertHolds(SALES_BY_REGION, "north|155", "other|50");

        analysts.execute("CREATE UNIQUE INDEX one_email ON account (email)");
        databases
                .get("shop")
                .execute(
                        "INSERT INTO account VALUES ('ACCT-1005', 'buyer1@example.org', 'PHONE-0105', 'Lowertown', 'plus')",
                        "INSERT INTO purchase VALUES (6, 'ACCT-1005', 'CARD-7005', 7)");
        String parking = Files.readString(rowcast.configuration());
        rowcast.configure(parking.replace("on_error: park", "on_error: stop"));
        printed.append(logged.apply(new String[] {"run", "--once"})
                .assertFails(3, "account")
                .printed());
        printed.append(rowcast.errors())
                .append(rowcast.command("status", "--json").printed());
        rowcast.configure(parking);
        printed.append(
                logged.apply(new String[] {"run", "--once"}).assertExit(1).printed());
        assertThat(rowcast.errorStates()).containsExactly("parked", "waiting");
        printed.append(rowcast.errors())
                .append(rowcast.command("status", "--json").printed());
        analysts.execute("DROP INDEX one_email");
        printed.append(rowcast.command("errors", "retry").assertExit(0).printed());

        analysts.assertHolds(SALES_BY_REGION, "north|155", "other|50", "south|7");
        assertThat(printed.toString()).doesNotContain(RAW);
        assertThat(analysts.rows("account").toString() + analysts.rows("purchase"))
                .doesNotContain(RAW);
        if (engine.equals("sqlite")) {
            analysts.disconnect();
            assertThat(Files.readString(folder.resolve("analysts.db"), StandardCharsets.ISO_8859_1))
                    .doesNotContain(RAW);
        }
    }

    private void open(String name, String engine, String... links) throws IOException {
        example = EXAMPLES.resolve(name);
        rowcast = new Rowcast(Product.PROGRAM, folder, "trigger");
        String configuration = Files.readString(example.resolve("rowcast.yaml"));
        for (String link : links) {
            Fixture database = (engine.equals("sqlite") ? Engine.SQLITE : Engine.POSTGRESQL).create(link, folder);
            databases.put(link, database);
            if (!engine.equals("sqlite")) {
                String shipped = "{url: \"jdbc:sqlite:" + link + ".db\"}";
                assertThat(configuration).contains(shipped);
                configuration = configuration.replace(shipped, database.settings());
                rowcast.link(link, database.settings(), database.environment());
            }
        }
        rowcast.configure(configuration);
    }

    /** Runs one block of the README's commands, counting from 1. */
    private void follow(int block, Function<String[], Outcome> program) throws IOException {
        String commands = Files.readString(example.resolve("README.md"))
                .split("```sh\n", -1)[block]
                .split("```", -1)[0];
        for (String command : commands.lines().toList()) {
            Matcher sql = SQL.matcher(command);
            if (!sql.matches()) {
                assertThat(command).startsWith("../../rowcast ");
                printed.append(program.apply(command.split(" ", 2)[1].split(" "))
                        .assertExit(0)
                        .printed());
                continue;
            }
            Fixture database = databases.get(sql.group(1));
            if (sql.group(2) == null) {
                database.execute(sql.group(3));
            } else if (database instanceof SqliteFixture sqlite) {
                sqlite.client(".read " + example.resolve(sql.group(2)));
            } else {
                database.execute(Files.readString(example.resolve(sql.group(2))));
            }
        }
    }
}
