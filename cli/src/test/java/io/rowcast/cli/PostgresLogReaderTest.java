package io.rowcast.cli;

import static io.rowcast.testkit.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.capture.debezium.PgOutput;
import io.rowcast.core.RowcastException;
import io.rowcast.database.postgresql.Wal;
import io.rowcast.testkit.Engine;
import io.rowcast.testkit.PostgresDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The reader of a slot by itself, where a test must choose the moment. */
class PostgresLogReaderTest extends PostgresScenario {
    PostgresLogReaderTest() {
        super(Engine.POSTGRESQL_WITH_LOG);
    }

    @Test
    void closeThatIsInterruptedStillLeavesTheServerAndKeepsTheInterrupt() throws InterruptedException {
        LateSlot slot = new LateSlot(database(source()), new CompletableFuture<>(), new CompletableFuture<>());
        source().execute(
                        "CREATE PUBLICATION " + slot.publication(),
                        "SELECT pg_create_logical_replication_slot('" + slot.name() + "', 'pgoutput')");
        Wal reader = PgOutput.open(slot);
        slot.asked().join();
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        Thread closer = new Thread(() -> {
            reader.close();
            interrupted.complete(Thread.interrupted());
        });

        closer.start();
        eventually(() -> assertThat(closer.getState()).isIn(Thread.State.WAITING, Thread.State.TIMED_WAITING));
        closer.interrupt();
        closer.join(200);
        boolean leftEarly = !closer.isAlive();
        slot.allowed().complete(true);

        assertThat(interrupted.join()).isTrue();
        assertThat(leftEarly).isFalse();
        eventually(() -> assertThat(source().query("""
                        SELECT query FROM pg_stat_activity WHERE usename = current_user AND pid <> pg_backend_pid()""")).isEmpty());
    }

    /** Keeps a reader starting, by giving it no connection for replication until that is allowed. */
    private record LateSlot(
            PostgresDatabase source, CompletableFuture<Boolean> asked, CompletableFuture<Boolean> allowed)
            implements Wal.Slot {
        @Override
        public String name() {
            return source.name();
        }

        @Override
        public String database() {
            return source.name();
        }

        @Override
        public String publication() {
            return "nothing_published";
        }

        @Override
        public Connection connect(Properties properties) throws SQLException {
            if (properties.containsKey("replication")) {
                asked.complete(true);
                allowed.join();
            }
            return DriverManager.getConnection(source.urlWithLogin(), properties);
        }

        @Override
        public RowcastException explain(Throwable failure) {
            throw new AssertionError(failure);
        }
    }
}
