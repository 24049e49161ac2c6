package io.rowcast.testkit;

import static java.util.Map.entry;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;

/** A PostgreSQL server of its own, on a loopback port, that asks for passwords. It is removed when the JVM exits. */
public final class PostgresServer implements AutoCloseable {
    private static final Set<Integer> PORTS_GIVEN = ConcurrentHashMap.newKeySet();

    private final String superuserPassword = UUID.randomUUID().toString();
    private final int port = freePort();
    private final AtomicInteger names = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final PostgresHost host;
    private final Queue<Session> administrators = new ConcurrentLinkedQueue<>();

    private PostgresServer(boolean docker, Path parent, Map<String, String> settings) {
        host = docker
                ? new DockerPostgres(port, superuserPassword, settings)
                : new LocalPostgres(parent, port, superuserPassword, settings);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** In a container where a Docker engine answers, unless {@code ROWCAST_TEST_SERVERS=local}; otherwise local. */
    public static PostgresServer start(Map<String, String> settings) {
        return start(Folders.usual(), settings);
    }

    private static PostgresServer start(Path parent, Map<String, String> settings) {
        boolean local = "local".equals(System.getenv("ROWCAST_TEST_SERVERS"));
        return new PostgresServer(!local && DockerPostgres.available(), parent, settings);
    }

    /** From Debian's binaries, never in a container. */
    public static PostgresServer startLocal(Map<String, String> settings) {
        return new PostgresServer(false, Folders.usual(), settings);
    }

    /** One server for the whole JVM, fast rather than durable, and in an awkward zone. Never stop it. */
    public static PostgresServer shared() {
        return Shared.SERVER;
    }

    /** As {@link #shared}, for sources whose log is read. Each slot reads past the whole server's writes, so it is apart. */
    public static PostgresServer sharedWithLog() {
        return SharedWithLog.SERVER;
    }

    /** Fast rather than durable, and in an awkward zone. A SCRAM login would cost more than most tests do. */
    public static PostgresServer startQuick(String walLevel) {
        return startQuick(Folders.usual(), walLevel);
    }

    private static PostgresServer startQuick(Path parent, String walLevel) {
        return start(
                parent,
                Map.ofEntries(
                        entry("fsync", "off"),
                        entry("full_page_writes", "off"),
                        entry("password_encryption", "md5"),
                        entry("max_connections", "300"),
                        entry("timezone", "Asia/Kolkata"),
                        entry("wal_level", walLevel),
                        entry("max_wal_senders", "30"),
                        entry("max_replication_slots", "30")));
    }

    private static final class Shared {
        static final PostgresServer SERVER = startQuick(MemoryFolders.PARENT, "replica");
    }

    private static final class SharedWithLog {
        static final PostgresServer SERVER = startQuick(MemoryFolders.PARENT, "logical");
    }

    /** Never the same twice, and below those that the system gives out, so it stays free while its server is down. */
    static int freePort() {
        return ThreadLocalRandom.current()
                .ints(1000, 12_000, 32_000)
                .filter(PORTS_GIVEN::add)
                .filter(PostgresServer::isFree)
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (BindException taken) {
            return false;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public String host() {
        return host.address();
    }

    public int port() {
        return port;
    }

    /** The maintenance database, as the superuser. */
    public PostgresDatabase superuser() {
        return new PostgresDatabase(this, "postgres", "postgres", superuserPassword);
    }

    /** Runs a statement as the superuser. */
    void administer(String sql) {
        administer(session -> {
            session.execute(sql);
            return true;
        });
    }

    /** Runs a query as the superuser. */
    List<String> inspect(String query) {
        return administer(session -> session.rows(query));
    }

    /** Sessions are kept, since a new one costs more than most statements do. */
    private <T> T administer(Function<Session, T> work) {
        Session session = Objects.requireNonNullElseGet(administrators.poll(), () -> new Session(superuser()::connect));
        try {
            return work.apply(session);
        } finally {
            administrators.add(session);
        }
    }

    private void endSessions() {
        Stream.generate(administrators::poll).takeWhile(Objects::nonNull).forEach(Session::close);
    }

    /** A new, empty database, as the ordinary role that owns it. */
    public PostgresDatabase createDatabase() {
        String name = "database_" + names.incrementAndGet();
        PostgresDatabase database = createRole(name);
        administer("CREATE DATABASE " + name + " OWNER " + database.user() + copyStrategy());
        return database;
    }

    /** From version 15 on, the default also writes the whole template to the log, which every slot must read past. */
    private String copyStrategy() {
        return inspect("SELECT current_setting('server_version_num')::int >= 150000")
                        .contains("t")
                ? " STRATEGY file_copy"
                : "";
    }

    /** The named database, as a new role that has been granted nothing. */
    public PostgresDatabase createRole(String database) {
        String role = "role_" + names.incrementAndGet();
        String password = UUID.randomUUID().toString();
        administer("CREATE ROLE " + role + " LOGIN PASSWORD '" + password + "'");
        return new PostgresDatabase(this, database, role, password);
    }

    /** Ends every session and stops; the data and the port are kept for {@link #resume}. */
    public void stop() {
        endSessions();
        host.stop();
    }

    /** Starts a stopped server, and returns when it answers. */
    public void resume() {
        host.start();
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> superuser().execute("SELECT 1"));
    }

    public void restart() {
        stop();
        resume();
    }

    /** Ends it with no checkpoint, and starts it again. */
    public void crash() {
        endSessions();
        host.crash();
        resume();
    }

    List<String> client(String program) {
        return host.client(program);
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            endSessions();
            host.remove();
        }
    }
}
