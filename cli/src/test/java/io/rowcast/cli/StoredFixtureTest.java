package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.SqliteFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Goes on from what each earlier version has stored. If this fails, add an upgrade, and leave the fixture as it is. */
class StoredFixtureTest extends StoredScenario {
    /** All by which a table's mark knows its server. */
    private static final String IDENTITY = """
            SELECT json_build_object(
                'source', (SELECT system_identifier FROM pg_control_system()) || '/' || 'rowcast_change'::regclass::oid,
                'oid', c.oid::bigint, 'file', relfilenode::bigint,
                'versions', (SELECT string_agg(xmin::text, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
                'watch', (SELECT string_agg(concat(oid, tgenabled, xmin), ' ' ORDER BY oid) FROM pg_trigger
                          WHERE tgrelid = c.oid AND tgtype & 34 <> 34),
                'truncateTrigger', (SELECT concat(oid, tgenabled, xmin) FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 34 = 34))
            FROM pg_class c WHERE relname = 'p'""";

    @ParameterizedTest
    @MethodSource("io.rowcast.cli.StoredFolders#versions")
    void everyBacklogIsAppliedOnceAndAllThatWasKeptStillWorks(Path fixture) throws IOException {
        restore(fixture);
        assertThat(rowcast.stateOf("main", "mirror")).isEqualTo("paused");
        assertThat(rowcast.command("config", "show", "pipe/main", "on_error").out())
                .contains("park", "set");
        assertThat(rowcast.errorStates()).containsExactly("parked");

        Files.createDirectories(folder.resolve("incoming"));
        Files.writeString(folder.resolve("incoming/person2.txt"), "id|name\n1|Ada\n2|Bo\n3|Cy\n");
        // Only a comparison with the baseline leaves this alone.
        mirror.execute("UPDATE person SET name = 'local' WHERE name = 'Ada'", "DROP INDEX once");
        shop.execute("INSERT INTO k VALUES (4)");
        postgres.execute("INSERT INTO p VALUES (6, 'new')");
        List.of("main", "routed", "served")
                .forEach(pipe -> rowcast.command("resume", pipe).assertExit(0));
        rowcast.command("errors", "retry");
        rowcast.runOnce().assertExit(0);

        for (Fixture target : List.of(mirror, postgres, maria)) {
            target.assertHolds("t", "1|tab\té", "3|journal", "4|<null>");
            target.assertHolds("k", "1", "1", "2", "3", "4");
        }
        mirror.assertHolds("r", "1", "2", "3");
        mirror.assertHolds("p", "1|changed", "3|journal", "4|<null>", "5|a, \"b\"", "6|new");
        mirror.assertHolds("person", "1|local", "2|Bo", "3|Cy");
        assertThat(lastPublished("delete")).isEqualTo("2|to delete");
        assertThat(lastPublished("store")).isEqualTo("4|");

        rowcast.command("resync", "main", "--undo", "1").assertExit(0);
        assertThat(mirror.rows("t")).contains("9|repaired away");
    }

    /** The newest file of a kind, without its header. */
    private String lastPublished(String kind) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("outgoing"))) {
            Path newest = files.filter(file -> file.toString().endsWith(".t." + kind + ".txt"))
                    .max(Path::compareTo)
                    .orElseThrow();
            return Files.readString(newest).split("\n", 2)[1].strip();
        }
    }

    private void restore(Path fixture) throws IOException {
        StoredFolders.unpack(fixture.resolve(FOLDER), folder);
        open(Files.readString(folder.resolve(CONFIGURATION)));
        Files.readAllLines(fixture.resolve(MARIADB)).forEach(maria::execute);
        postgres.execute(Files.readString(fixture.resolve(POSTGRESQL)));
        passPostgresOffAsTheOriginal();
        try (Fixture state = new SqliteFixture("state", rowcast.state().resolve("state.db"))) {
            // A run that is older than `keep_undo` is forgotten.
            state.execute("UPDATE run SET started = unixepoch() * 1000, ended = unixepoch() * 1000");
        }
    }

    /** A source that comes from a dump is a break, since its ids of objects and transactions are new. These become the stored ones. */
    private void passPostgresOffAsTheOriginal() {
        postgres.execute(
                "UPDATE rowcast_change SET relid = 'p'::regclass, xid = pg_current_xact_id() WHERE xid <> '1'");
        String identity = "'" + postgres.value(IDENTITY) + "'";
        try (Fixture state = new SqliteFixture("state", rowcast.state().resolve("state.db"))) {
            state.execute("""
                    UPDATE source SET checkpoint = json_set(checkpoint, '$.source', %s ->> 'source', '$.next', 3, '$.running', json('[]'))
                    WHERE link = 'postgres'""".formatted(identity));
            for (String field : List.of("oid", "file", "versions", "watch", "truncateTrigger")) {
                state.execute(
                        "UPDATE captured_table SET mark = json_replace(mark, '$.parts[0].%1$s', %2$s ->> '%1$s') WHERE link = 'postgres'"
                                .formatted(field, identity));
            }
        }
    }
}
