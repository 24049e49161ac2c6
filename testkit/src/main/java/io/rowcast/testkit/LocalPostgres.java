package io.rowcast.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A server started from Debian's binaries, in a temporary folder. */
final class LocalPostgres implements PostgresHost {
    private static final Path VERSIONS = Path.of("/usr/lib/postgresql");
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    /** PostgreSQL refuses to run as root; its package makes this account. */
    private static final String ACCOUNT = "postgres";

    private final Path binaries = newestBinaries();
    private final Path folder;
    private final Path data;
    private final int port;

    LocalPostgres(Path parent, int port, String password, Map<String, String> settings) {
        this.folder = Folders.temporary(parent, "rowcast-postgres");
        this.data = folder.resolve("data");
        this.port = port;
        try {
            create(password, settings);
            start();
        } catch (IOException failure) {
            remove();
            throw new UncheckedIOException(failure);
        } catch (RuntimeException failure) {
            remove();
            throw failure;
        }
    }

    private void create(String password, Map<String, String> settings) throws IOException {
        Path passwordFile = Files.writeString(folder.resolve("password"), password);
        if (ROOT) {
            Files.setPosixFilePermissions(passwordFile, PosixFilePermissions.fromString("rw-r--r--"));
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(ACCOUNT));
        }
        administer(
                "initdb",
                "--username=postgres",
                "--pwfile=" + passwordFile,
                "--auth=" + settings.getOrDefault("password_encryption", "scram-sha-256"),
                "--encoding=UTF8",
                "--locale=C.UTF-8",
                "--no-sync");
        Map<String, String> all = new LinkedHashMap<>(settings);
        all.put("listen_addresses", address());
        all.put("port", Integer.toString(port));
        all.put("unix_socket_directories", "");
        List<String> lines = all.entrySet().stream()
                .map(setting -> setting.getKey() + " = '" + setting.getValue().replace("'", "''") + "'")
                .toList();
        Files.write(data.resolve("postgresql.conf"), lines, StandardOpenOption.APPEND);
    }

    private static Path newestBinaries() {
        String missing = "PostgreSQL is not installed in " + VERSIONS + "; scripts/test installs it";
        try (Stream<Path> versions = Files.list(VERSIONS)) {
            return versions.filter(version -> Files.isExecutable(version.resolve("bin/initdb")))
                    .max(Comparator.comparingDouble(
                            version -> Double.parseDouble(version.getFileName().toString())))
                    .orElseThrow(() -> new IllegalStateException(missing))
                    .resolve("bin");
        } catch (IOException failure) {
            throw new UncheckedIOException(missing, failure);
        }
    }

    private void administer(String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("/usr/sbin/runuser", "-u", ACCOUNT, "--") : List.of());
        command.add(binaries.resolve(program).toString());
        command.add("--pgdata=" + data);
        command.addAll(List.of(arguments));
        Programs.run(new ProcessBuilder(command).directory(folder.toFile()));
    }

    @Override
    public String address() {
        return "127.0.0.1";
    }

    @Override
    public void stop() {
        administer("pg_ctl", "--wait", "--mode=fast", "stop");
    }

    @Override
    public void crash() {
        administer("pg_ctl", "--wait", "--mode=immediate", "stop");
    }

    @Override
    public void start() {
        administer("pg_ctl", "--wait", "--log=" + folder.resolve("server.log"), "start");
    }

    @Override
    public List<String> client(String program) {
        return List.of(binaries.resolve(program).toString(), "--host=" + address(), "--port=" + port);
    }

    @Override
    public void remove() {
        if (Files.exists(data.resolve("postmaster.pid"))) {
            crash();
        }
        Folders.delete(folder);
    }
}
