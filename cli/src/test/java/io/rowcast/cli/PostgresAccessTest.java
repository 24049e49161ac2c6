package io.rowcast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.PostgresDatabase;
import io.rowcast.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Wrong credentials and missing privileges: one message, and nothing changed. */
class PostgresAccessTest extends PostgresScenario {
    private void assertRefusedAndUnchanged(String... words) {
        pipe("tables: [t]");
        assertThat(rowcast().command("check").assertExit(2).printed()).contains(words);
        rowcast().runOnce().assertRefused(words);
        rowcast().start().finish().assertRefused(words);
        assertThat(source().objects()).containsExactly("t", "t_pkey");
        assertThat(target().rowcastObjects()).isEmpty();
    }

    private PostgresDatabase end(String link) {
        return database(link.equals("source") ? source() : target());
    }

    @BeforeEach
    void createTable() {
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"source", "target"})
    void wrongPasswordIsRefused(String link) {
        PostgresDatabase right = end(link);
        relink(link, new PostgresDatabase(right.server(), right.name(), right.user(), "not-the-right-one"));

        assertRefusedAndUnchanged(link, "password");
    }

    @ParameterizedTest
    @ValueSource(strings = {"source", "target"})
    void wrongDatabaseNameIsRefused(String link) {
        PostgresDatabase right = end(link);
        relink(link, new PostgresDatabase(right.server(), "nowhere", right.user(), right.password()));

        assertRefusedAndUnchanged(link, "nowhere");
    }

    @Test
    void passwordInsideAUrlIsNotShown() {
        PostgresDatabase right = end("target");
        rowcast()
                .link(
                        "target",
                        "{url: '" + right.url() + "?user=" + right.user() + "&password=${IN_URL}'}",
                        Map.of("IN_URL", "not-the-right-one"));

        assertRefusedAndUnchanged("target", "password");
    }

    @Test
    void sourceRoleThatMayNotAddTriggersIsRefused() {
        PostgresDatabase reader =
                PostgresServer.shared().createRole(end("source").name());
        source().execute("GRANT SELECT ON t TO " + reader.user(), "GRANT CREATE ON SCHEMA public TO " + reader.user());
        relink("source", reader);

        assertRefusedAndUnchanged("source", reader.user());
    }

    @Test
    void targetRoleThatMayNotCreateTablesIsRefused() {
        relink("target", PostgresServer.shared().createRole(end("target").name()));

        assertRefusedAndUnchanged("target", "GRANT");
    }

    @Test
    void targetRoleThatMayNotWriteIsRefusedUntilGrantedPlainRights() {
        PostgresDatabase writer =
                PostgresServer.shared().createRole(end("target").name());
        target().execute(PLAIN_TABLE, "GRANT CREATE ON SCHEMA public TO " + writer.user());
        relink("target", writer);
        assertRefusedAndUnchanged("target", "GRANT");

        target().execute("GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + writer.user());
        assertArrives("t", "1|a");
        source().execute("TRUNCATE t", "INSERT INTO t VALUES (2, 'b')");
        assertArrives("t", "2|b");
    }

    @Test
    void initReadsTheTablesAndShowsNoPassword() throws IOException {
        Files.delete(rowcast().configuration());
        PostgresDatabase from = end("source");
        String url = from.url() + "?user=" + from.user() + "&password=" + from.password();
        source().execute("CREATE TABLE ledger (a integer)");

        rowcast()
                .command("init", "--from", url, "--to", "jdbc:sqlite:mirror.db")
                .assertExit(0);

        assertThat(rowcast().configuration()).content(UTF_8).contains("ledger");
    }

    @Test
    void initWithNoPasswordNamesItsOwnOption() throws IOException {
        Files.delete(rowcast().configuration());
        PostgresDatabase from = end("source");

        rowcast()
                .command("init", "--from", from.url() + "?user=" + from.user(), "--to", "jdbc:sqlite:mirror.db")
                .assertRefused("--from-password-env");
    }
}
