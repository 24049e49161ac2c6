package io.rowcast.database.mariadb;

import io.rowcast.core.Fence;
import io.rowcast.core.Hashing;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Pool;
import io.rowcast.database.Sessions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.MariaDbDataSource;

/** A link's connections, all with the same settings whatever the server's defaults are. */
final class Server implements AutoCloseable {
    /** Names and text are quoted as in standard SQL. */
    static final String QUOTING = "ANSI_QUOTES,NO_BACKSLASH_ESCAPES";

    static final String STRICT = QUOTING + ",STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION";

    private static final String SETUP = """
            SET NAMES utf8mb4, sql_mode = '%s', time_zone = '+00:00', autocommit = 1, foreign_key_checks = 1,
                unique_checks = 1, sql_safe_updates = 0, sql_notes = 1, sql_auto_is_null = 0, sql_big_selects = 1,
                sql_select_limit = 18446744073709551615, net_write_timeout = 86400, wait_timeout = 2147483
            """.formatted(STRICT);
    private static final String OPTIONS = "transactionIsolation=READ-COMMITTED&useAffectedRows=false"
            + "&allowLocalInfile=false&allowMultiQueries=false&tinyInt1isBit=false&yearIsDateType=false";

    /** Ids begin again when the server restarts, so a name has the client's address and port too. */
    private static final String SESSION = "SELECT concat_ws(' ', id, user, host) FROM information_schema.processlist";

    private static final Sessions SESSIONS =
            new Sessions(SESSION + " WHERE id = connection_id()", SESSION, Server::end);
    private static final int NO_SUCH_SESSION = 1094;

    static {
        // The driver would log the server's errors whole, and those quote row values.
        System.setProperty("mariadb.logging.disable", "true");
    }

    private final DatabaseSettings settings;
    private final Optional<Pool.Admission> admission;
    private final MariaErrors errors;
    private final AtomicReference<@Nullable Map<TableName, Table>> lastRead = new AtomicReference<>();
    private final CharacterSets characterSets = new CharacterSets(this);
    private @Nullable Pool pool;
    private volatile @Nullable Facts facts;

    /** Work on a connection. */
    @FunctionalInterface
    interface Call<T> {
        T on(Connection connection) throws SQLException;
    }

    private record Facts(String database, boolean mariadb) {}

    Server(DatabaseSettings settings, Optional<Fence> fence) {
        this.settings = settings;
        this.admission = fence.map(given -> SESSIONS.behind(given, settings.link()));
        this.errors = new MariaErrors(settings.link());
    }

    private static void end(Connection connection, String session) throws SQLException {
        try {
            Sql.execute(connection, "KILL CONNECTION " + Long.parseLong(session.split(" ", 2)[0]));
        } catch (SQLException failure) {
            if (failure.getErrorCode() != NO_SUCH_SESSION) {
                throw failure;
            }
        }
    }

    String subject() {
        return settings.toString();
    }

    CharacterSets characterSets() {
        return characterSets;
    }

    MariaErrors errors() {
        return errors;
    }

    /** The tables as {@link Catalog} last found them, if it has looked. */
    AtomicReference<@Nullable Map<TableName, Table>> lastRead() {
        return lastRead;
    }

    String database() {
        return facts().database();
    }

    /** Otherwise it is MySQL. */
    boolean isMariadb() {
        return facts().mariadb();
    }

    private Facts facts() {
        Facts known = facts;
        if (known == null) {
            known = call(connection -> Sql.one(
                    connection,
                    "SELECT coalesce(database(), ''), version()",
                    row -> new Facts(row.getString(1), row.getString(2).contains("MariaDB"))));
            if (known.database().isEmpty()
                    || (settings.schema() != null && !known.database().equals(settings.schema()))) {
                throw RowcastException.setup(
                        subject() + ": a MariaDB or MySQL link is the one database that its url names",
                        "write jdbc:mariadb://HOST:PORT/DATABASE, and leave `schema` out");
            }
            facts = known;
        }
        return known;
    }

    private synchronized Pool pool() {
        if (pool == null) {
            String url = settings.url().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
            try {
                MariaDbDataSource source = new MariaDbDataSource(url + (url.contains("?") ? "&" : "?") + OPTIONS);
                if (settings.user() != null) {
                    source.setUser(settings.user());
                }
                if (settings.password() != null) {
                    source.setPassword(settings.password());
                }
                // This makes the driver parse the url now.
                source.getLoginTimeout();
                pool = new Pool(settings.link(), source, SETUP, admission);
            } catch (SQLException unreadable) {
                // The driver's message would repeat the URL, and any password in it.
                throw RowcastException.setup(
                        subject() + ": the driver cannot read the url",
                        "write jdbc:mariadb://HOST:PORT/DATABASE, and give `user` and `password` as keys of their own");
            }
        }
        return pool;
    }

    /** A connection in auto-commit mode. Close it if it is left as it came, and otherwise discard it. */
    Connection connect() {
        return errors.get(() -> pool().connect());
    }

    /** Hangs up at once, even in the middle of a result. */
    void discard(Connection connection) {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException alreadyGone) {
            // The pool still has to forget it.
        }
        pool().discard(connection);
    }

    /** Ends a connection's transaction and gives it back, or hangs up if it may be in the middle of a result. */
    void release(Connection connection, boolean reusable) {
        try {
            if (reusable) {
                Sql.execute(connection, "ROLLBACK");
                connection.close();
                return;
            }
        } catch (SQLException gone) {
            // It is discarded below.
        }
        discard(connection);
    }

    /** A connection that holds the sole right to one kind of capture of this database, until {@link #unlock}. */
    Connection lock(String kind) {
        String name = kind + digest(database());
        Connection connection = connect();
        try {
            // The wait is for the server to notice that a killed process has gone.
            if (!errors.get(() -> Sql.test(connection, "SELECT get_lock(?, 10)", name))) {
                throw ChangeLog.alreadyOpen(subject());
            }
            return connection;
        } catch (RuntimeException failure) {
            discard(connection);
            throw failure;
        }
    }

    void unlock(Connection connection) {
        try {
            // Hanging up frees the lock too, but only a moment later.
            Sql.execute(connection, "DO release_all_locks()");
        } catch (SQLException alreadyGone) {
            // Then so is the lock.
        }
        discard(connection);
    }

    <T> T call(Call<T> call) {
        try (Connection connection = connect()) {
            return call.on(connection);
        } catch (SQLException failure) {
            throw errors.translate(failure);
        }
    }

    /** Runs statements that commit by themselves. One that waits holds up the table's users, so none waits long. */
    void define(List<String> statements) {
        Connection connection = connect();
        try {
            // MySQL's shortest wait is a second, so it cannot poll.
            Definer definer = new Definer(connection, isMariadb() ? Duration.ofSeconds(1) : Duration.ZERO);
            for (String statement : statements) {
                definer.execute(statement);
            }
        } catch (SQLException failure) {
            throw errors.ofCreation(failure);
        } finally {
            discard(connection);
        }
    }

    static boolean exists(Connection connection, String table) throws SQLException {
        return Sql.test(
                connection,
                "SELECT count(*) FROM information_schema.tables WHERE table_schema = database() AND table_name = ?",
                table);
    }

    /** As {@link Sql#list}, for SQL with no parameters and with names that may hold any character. */
    static <T> List<T> list(Connection connection, String sql, Sql.Mapper<T> mapper) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<T> results = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    results.add(mapper.map(rows));
                }
            }
            return results;
        }
    }

    static String sql(TableName name) {
        return (name.schema().isEmpty() ? "" : Sql.quote(name.schema()) + ".") + Sql.quote(name.name());
    }

    static String of(String alias, String column) {
        return alias + "." + Sql.quote(column);
    }

    /** A short name for a text of any length. */
    static String digest(String text) {
        return Hashing.digest(text).replace("-", "").substring(0, 16);
    }

    @Override
    public synchronized void close() {
        if (pool != null) {
            pool.close();
        }
    }
}
