package io.rowcast.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.PostgresFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Makes the fixture that {@link StoredFixtureTest} opens. Its name keeps it out of the suite; see docs/crashes.md. */
class StoredFixtureMaker extends StoredScenario {
    private static final String PIPES = """
            pipes:
              main: {from: shop, to: [mirror, postgres, maria], tables: [t, k]}
              routed: {from: shop, to: [mirror], tables: [{name: r, filter: "n > 0"}]}
              published: {from: shop, to: [outgoing], tables: [t]}
              served: {from: postgres, to: [mirror], tables: [p]}
              fed: {from: incoming, to: [mirror], tables: [{name: person, file: "person*.txt", key: [id]}]}
            links:
              shop: {url: "jdbc:sqlite:shop.db"}
              mirror: {url: "jdbc:sqlite:mirror.db"}
              incoming: {url: "file:incoming", settle: 0s}
              outgoing: {url: "file:outgoing"}
            """;

    @Test
    void make() throws IOException {
        Path archive = StoredFolders.toMake(FOLDER);
        open(PIPES);
        load();
        repairAndPark();
        leaveBacklogs();

        Files.writeString(StoredFolders.toMake(POSTGRESQL), dumpOfPostgres());
        Files.writeString(StoredFolders.toMake(MARIADB), dumpOfMaria());
        Files.writeString(folder.resolve(CONFIGURATION), PIPES);
        Files.delete(rowcast.configuration());
        List.of(shop, mirror).forEach(Fixture::disconnect);
        StoredFolders.pack(folder, List.of(rowcast.state()), archive);
    }

    private void load() throws IOException {
        shop.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, v varchar(20))",
                "CREATE TABLE k (n integer)",
                "CREATE TABLE r (n integer)",
                "INSERT INTO t VALUES (1, 'loaded'), (2, 'to delete')",
                "INSERT INTO k VALUES (1)",
                "INSERT INTO r VALUES (1), (-1)");
        postgres.execute("CREATE TABLE p (n integer, v text)", "INSERT INTO p VALUES (1, 'loaded'), (2, 'to delete')");
        Files.writeString(
                Files.createDirectory(folder.resolve("incoming")).resolve("person1.txt"), "id|name\n1|Ada\n2|Bob\n");
        rowcast.runOnce().assertExit(0);
    }

    private void repairAndPark() {
        mirror.execute("INSERT INTO t VALUES (9, 'repaired away')", "CREATE UNIQUE INDEX once ON k (n)");
        rowcast.command("resync", "main", "--target", "mirror").assertExit(0);
        rowcast.command("config", "set", "pipe/main", "on_error=park").assertExit(0);
        shop.execute("INSERT INTO k VALUES (1)");
        rowcast.runOnce().assertExit(1);
    }

    private void leaveBacklogs() {
        List.of("main", "routed", "served")
                .forEach(pipe -> rowcast.command("pause", pipe).assertExit(0));
        shop.transaction(
                "INSERT INTO t VALUES (3, 'journal')",
                "UPDATE t SET v = 'tab' || char(9) || 'é' WHERE id = 1",
                "INSERT INTO k VALUES (2)",
                "INSERT INTO r VALUES (2), (-2)");
        postgres.execute("INSERT INTO p VALUES (3, 'journal')");
        rowcast.runOnce();
        assertThat(mirror.count("t WHERE id = 3")).isZero();

        shop.transaction(
                "INSERT INTO t VALUES (4, NULL)",
                "DELETE FROM t WHERE id = 2",
                "INSERT INTO k VALUES (3)",
                "UPDATE r SET n = 3 WHERE n = -1");
        postgres.transaction(
                "INSERT INTO p VALUES (4, NULL), (5, 'a, \"b\"')",
                "UPDATE p SET v = 'changed' WHERE n = 1",
                "DELETE FROM p WHERE n = 2");
    }

    private String dumpOfPostgres() {
        return ((PostgresFixture) postgres)
                .database()
                .run("pg_dump", "--inserts", "--no-owner", "--no-privileges")
                .lines()
                .filter(line -> !line.matches("|--.*|\\\\.*|SET .*|SELECT pg_catalog.set_config.*"))
                .collect(joining("\n", "", "\n"));
    }

    /** One statement to a line. */
    private String dumpOfMaria() {
        return maria.objects().stream()
                .flatMap(table -> Stream.concat(
                        Stream.of(maria.value("SHOW CREATE TABLE " + table)
                                .substring(table.length() + 1)
                                .replaceAll("\\s+", " ")),
                        insertsInto(table)))
                .collect(joining("\n", "", "\n"));
    }

    private Stream<String> insertsInto(String table) {
        return maria.rows(table).stream()
                .map(row -> "INSERT INTO %s VALUES ('%s')".formatted(table, row.replace("|", "', '")));
    }
}
