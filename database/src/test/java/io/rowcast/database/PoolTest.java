package io.rowcast.database;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.sqlite.SQLiteDataSource;

class PoolTest {
    @Test
    void usersThatTakeTurnsNeedOneConnection() throws SQLException {
        AtomicInteger made = new AtomicInteger();
        SQLiteDataSource source = new SQLiteDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                made.incrementAndGet();
                return super.getConnection();
            }
        };

        try (Pool pool = new Pool("link", source, null)) {
            pool.connect().close();
            pool.connect().close();
        }

        assertThat(made).hasValue(1);
    }
}
