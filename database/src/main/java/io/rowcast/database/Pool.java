package io.rowcast.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A link's connections. The pool opens on first use, and again after a failure, so errors show their real cause. */
public final class Pool implements AutoCloseable {
    /** Each stream holds a connection while it runs, so the database's limit is the one that counts. */
    private static final int MOST_CONNECTIONS = 10_000;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

    private final HikariConfig config = new HikariConfig();
    private final Set<Connection> admitted =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private final Optional<Admission> admission;

    private @Nullable HikariDataSource open;

    /** What a connection must pass before its first use. */
    @FunctionalInterface
    public interface Admission {
        void admit(Connection connection) throws SQLException;
    }

    /** Connections are made by {@code source} and handed out in auto-commit mode, after {@code setupSql}. */
    public Pool(String link, DataSource source, @Nullable String setupSql) {
        this(link, source, setupSql, Optional.empty());
    }

    public Pool(String link, DataSource source, @Nullable String setupSql, Optional<Admission> admission) {
        this.admission = admission;
        config.setPoolName(link);
        config.setDataSource(source);
        config.setConnectionInitSql(setupSql);
        // With none, the pool would close the connection that it opens with, and make another for its first user.
        config.setMinimumIdle(1);
        config.setMaximumPoolSize(MOST_CONNECTIONS);
        config.setConnectionTimeout(CONNECT_TIMEOUT.toMillis());
    }

    public Connection connect() throws SQLException {
        Connection connection = borrow();
        try {
            if (admission.isPresent() && admitted.add(connection.unwrap(Connection.class))) {
                admission.get().admit(connection);
            }
            return connection;
        } catch (SQLException | RuntimeException refused) {
            discard(connection);
            throw refused;
        }
    }

    private Connection borrow() throws SQLException {
        try {
            return source().getConnection();
        } catch (HikariPool.PoolInitializationException | SQLTransientConnectionException failure) {
            if (failure.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw new SQLException(failure.getMessage(), "08001", failure);
        }
    }

    private synchronized HikariDataSource source() {
        if (open == null) {
            open = new HikariDataSource(config);
            open.setMinimumIdle(0);
        }
        return open;
    }

    /** Really closes a connection, with whatever locks, settings or unfinished work it has. */
    public synchronized void discard(Connection connection) {
        if (open != null) {
            open.evictConnection(connection);
        }
    }

    @Override
    public synchronized void close() {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
