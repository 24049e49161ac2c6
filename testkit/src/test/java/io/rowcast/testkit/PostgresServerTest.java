package io.rowcast.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
}
