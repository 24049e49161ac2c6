package io.rowcast.database.postgresql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Sql;
import io.rowcast.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class PostgresErrorsTest {
    /** On a server of its own, since every session there lacks locks meanwhile. */
    @Test
    void fullLockTableNamesTheSettingToRaise() throws SQLException {
        try (PostgresServer server = PostgresServer.startQuick("replica");
                Connection connection = server.superuser().connect()) {
            String locks = "SELECT count(pg_advisory_xact_lock(g)) FROM generate_series(1, 1000000) g";
            assertThatThrownBy(() -> new PostgresErrors("shop").run(() -> Sql.execute(connection, locks)))
                    .hasMessageContaining("link shop: out of shared memory. Fix: raise max_locks_per_transaction");
        }
    }
}
