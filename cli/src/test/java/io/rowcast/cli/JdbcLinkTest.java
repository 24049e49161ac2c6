package io.rowcast.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Databases;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.JavaCommand;
import io.rowcast.testkit.JdbcFixture;
import io.rowcast.testkit.Jvm;
import io.rowcast.testkit.Programs;
import io.rowcast.testkit.Scenario;
import io.rowcast.testkit.Session;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** H2 files, the folder of drivers, and a JDBC link that is read. */
class JdbcLinkTest extends Scenario {
    JdbcLinkTest() {
        super(Product.PROGRAM, Engine.SQLITE, JdbcFixture.HSQLDB);
    }

    private void targetIs(String url) {
        rowcast().link("target", "{url: '" + url + "'}", Map.of());
        pipe("tables: ['*']");
        source().execute(PLAIN_TABLE, "INSERT INTO t VALUES (1, 'a')");
    }

    private static List<String> rowsAt(String url) {
        try (Session session = JdbcFixture.connect(url)) {
            return session.rows("SELECT id, v FROM t ORDER BY id");
        }
    }

    @Test
    void checkCreatesNoFileAndRunCreatesItBesideTheConfiguration() {
        targetIs("jdbc:h2:./copy");

        rowcast().command("check").assertExit(0);
        assertThat(folder).isDirectoryNotContaining("glob:**/copy*");

        drain();
        assertThat(rowsAt("jdbc:h2:" + folder.resolve("copy"))).containsExactly("1|a");
    }

    @Test
    void fileIsHeldByTheNodeAndKeepsAcknowledgedRowsThroughAKill() {
        // So long a delay that H2 would not write the rows of its own accord.
        targetIs("jdbc:h2:copy;WRITE_DELAY=600000");
        Jvm node = rowcast().spawn("run");
        rowcast().awaitInStep();
        rowcast().command("status").assertExit(0);
        assertThat(rowcast().command("check").printed()).contains("open in another process");

        source().execute("INSERT INTO t VALUES (2, 'b')");
        rowcast().awaitInStep();
        node.kill();

        String url = "jdbc:h2:" + folder.resolve("copy");
        assertThat(rowsAt(url)).containsExactly("1|a", "2|b");
        source().execute("DELETE FROM t WHERE id = 1");
        drain();
        assertThat(rowsAt(url)).containsExactly("2|b");
    }

    @Test
    void userWhoCannotForceCommitsIsRefusedUntilTheyAreNotDelayed() {
        // Opened as Rowcast opens it, the file is shared within this JVM.
        try (Session owner = JdbcFixture.connect("jdbc:h2:async:" + folder.resolve("copy"))) {
            owner.execute("CREATE USER app PASSWORD 'hidden'", "GRANT ALTER ANY SCHEMA TO app");
            targetIs("jdbc:h2:copy;USER=app;PASSWORD=hidden");
            assertThat(rowcast().runOnce().assertRefused("SET WRITE_DELAY 0").printed())
                    .doesNotContain("hidden");

            owner.execute("SET WRITE_DELAY 0");
            drain();
            assertThat(owner.rows("SELECT id, v FROM t")).containsExactly("1|a");
        }
    }

    @Test
    void anHsqldbFileThatDelaysItsCommitsIsRefused() {
        targetIs("jdbc:hsqldb:file:" + folder.resolve("copy") + ";shutdown=true");
        rowcast().runOnce().assertRefused("SET FILES WRITE DELAY FALSE");
    }

    @Test
    void missingDriverNamesTheFolder() {
        targetIs("jdbc:other:db;password=hidden");
        String printed = rowcast()
                .runOnce()
                .assertRefused("jdbc:other:", folder.resolve("drivers").toString())
                .printed();
        assertThat(printed).doesNotContain("hidden");
    }

    @Test
    void driverIsLoadedFromTheFolder() throws IOException {
        String url = "jdbc:hsqldb:file:" + folder.resolve("copy") + ";shutdown=true;hsqldb.write_delay=false";
        targetIs(url);
        Map<Boolean, List<String>> classPath = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .collect(Collectors.partitioningBy(entry -> entry.matches(".*hsqldb-[\\d.]+jar")));
        Files.copy(
                Path.of(classPath.get(true).get(0)),
                Files.createDirectory(folder.resolve("drivers")).resolve("hsqldb.jar"));

        Programs.run(JavaCommand.of(Product.PROGRAM.mainClass())
                .on(String.join(File.pathSeparator, classPath.get(false)))
                .with(JavaCommand.QUICK)
                .process("run", "--once", "-c", rowcast().configuration().toString()));

        assertThat(rowsAt(url)).containsExactly("1|a");
    }

    @Test
    void captureIsRefusedWithTheReason() {
        target().execute(PLAIN_TABLE);
        rowcast().pipes("main: from: target, to: [source], tables: ['*']");
        assertThat(rowcast().command("check").assertExit(2).printed()).contains("changes cannot be captured");
        rowcast().runOnce().assertFails(2, "changes cannot be captured");
    }

    @Test
    void tablesAreReadAndQueriedInTheLinksSchema() {
        target().execute(
                        "CREATE SCHEMA shop",
                        "CREATE TABLE shop.t (id integer PRIMARY KEY, price numeric(5,2), seen timestamp(3))",
                        "INSERT INTO shop.t VALUES (1, 1.5, '2024-03-31 02:30:00.25'), (2, NULL, NULL)");
        try (Database database =
                        Databases.open(new DatabaseSettings("shop", target().url(), null, null, "shop", folder));
                RowReader reader = database.openReader()) {
            Table table = database.describe(database.tableNames()).get(TableName.of("T"));
            try (RowReader.Scan scan = reader.scan(table, table.columns())) {
                assertThat(Arrays.asList(scan.next(), scan.next(), scan.next()))
                        .containsExactly(Row.of("1", "1.50", "2024-03-31 02:30:00.25"), Row.of("2", null, null), null);
            }
            Queries.Query query = database.queries()
                    .prepare(
                            NamedSql.parse("SELECT id FROM t WHERE id >= :ID ORDER BY id DESC"),
                            List.of(table.column("ID")));
            assertThat(query.run(List.of(Row.of("1"), Row.of("3")), 1))
                    .containsExactly(List.of(Row.of("2")), List.of());
            assertThatThrownBy(() -> database.queries().prepare(NamedSql.parse("DELETE FROM t"), List.of()))
                    .hasMessageContaining("the query is not valid");
        }
    }
}
