package io.rowcast.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.testkit.Fixture;
import io.rowcast.testkit.SqliteFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The stored fixtures: one folder for each version, with nodes' folders in zip files. */
final class StoredFolders {
    private static final Path FIXTURES = Path.of("src/test/resources/stored");

    private StoredFolders() {}

    static List<Path> versions() throws IOException {
        try (Stream<Path> fixtures = Files.list(FIXTURES)) {
            return fixtures.sorted().toList();
        }
    }

    /** A file of the version that is being made. */
    static Path toMake(String name) throws IOException {
        String version = Objects.requireNonNull(System.getProperty("rowcast.stored"), "set -Drowcast.stored=VERSION");
        Path file = Files.createDirectories(FIXTURES.resolve(version)).resolve(name);
        assertThat(file).as("a fixture is never made again").doesNotExist();
        return file;
    }

    /** The states are those in the folder, whose nodes have stopped. */
    static void pack(Path folder, List<Path> states, Path archive) throws IOException {
        for (Path each : states) {
            try (Fixture state = new SqliteFixture("state", each.resolve("state.db"))) {
                // An edit and a run note the configuration's path.
                state.query("""
                        SELECT format('UPDATE "%%w" SET "%%w" = replace("%%w", %%Q, ''.'') WHERE typeof("%%w") = ''text''',
                                      t.name, c.name, c.name, '%s', c.name)
                        FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'""".formatted(folder)).forEach(state::execute);
                state.execute("VACUUM");
            }
            // It only holds space on the disk.
            Files.delete(each.resolve("reserve"));
        }
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(archive));
                Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                byte[] bytes = Files.readAllBytes(file);
                assertThat(new String(bytes, ISO_8859_1).contains(folder.toString()))
                        .as("%s holds a path of this machine", file)
                        .isFalse();
                out.putNextEntry(new ZipEntry(folder.relativize(file).toString()));
                out.write(bytes);
            }
        }
    }

    static void unpack(Path archive, Path folder) throws IOException {
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(archive))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(in, file);
            }
        }
    }
}
