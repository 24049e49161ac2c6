package io.rowcast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

class PostgresServerTest {
    @Test
    void givesOrdinaryRolesThatNeedTheirPasswordAndKeepsDataAcrossARestart() {
        try (PostgresServer server = PostgresServer.start(Map.of("work_mem", "7MB"))) {
            PostgresDatabase database = server.createDatabase();
            database.execute("CREATE TABLE t AS SELECT 42 AS answer");

            server.stop();
            assertThatThrownBy(database::connect).isInstanceOf(SQLException.class);
            server.resume();

            String query = "SELECT answer, current_setting('work_mem'), current_setting('is_superuser') FROM t";
            assertThat(database.run("psql", "-XAtc", query)).isEqualTo("42|7MB|off\n");
            assertThatThrownBy(new PostgresDatabase(server, database.name(), database.user(), "wrong")::connect)
                    .hasMessageContaining("password");
        }
    }

    @Test
    void dropsADatabaseOnceTheReaderOfItsSlotHasGone() throws Exception {
        try (PostgresServer server = PostgresServer.startQuick("logical")) {
            PostgresDatabase database = server.createDatabase().mayReplicate();
            database.execute("SELECT pg_create_logical_replication_slot('s', 'test_decoding')");
            Background<List<String>> dropping;
            try (Connection reader = DriverManager.getConnection(database.urlWithLogin()
                    + "&replication=database&preferQueryMode=simple&assumeMinServerVersion=10")) {
                reader.unwrap(PGConnection.class)
                        .getReplicationAPI()
                        .replicationStream()
                        .logical()
                        .withSlotName("s")
                        .start();
                dropping = new Background<>(() -> {
                    database.drop();
                    return server.inspect("SELECT datname FROM pg_database");
                });
                await().during(Duration.ofMillis(300)).until(() -> !dropping.isDone());
            }

            assertThat(dropping.finish()).contains("postgres").doesNotContain(database.name());
        }
    }
}
