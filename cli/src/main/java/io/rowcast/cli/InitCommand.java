package io.rowcast.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Databases;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "init", description = "Write a commented configuration from the source's real tables.")
final class InitCommand implements Runnable {
    private static final String SQLITE = "jdbc:sqlite:";
    private static final String TEMPLATE = """
            # `rowcast check` tests this file and changes nothing. `rowcast run` loads, then streams.

            # A link is a named connection. It also takes `user`, `password` and `schema`.
            # To keep a secret out of this file, write password: "${NAME}" and set NAME in the environment.
            links:
              source:
                url: %s
              target:
                url: %s

            # A pipe's tables flow from one link to one or more others. Missing target tables are created.
            pipes:
              main:
                from: source
                to: [target]
                # Delete the lines of tables that should stay behind. A pattern such as "*" also works.
                tables:
            %s
                  # To reshape a table on its way:
                  # - name: customer
                  #   into:
                  #     - table: person
                  #       columns:
                  #         id: {copy: id, key: true}
                  #         name: {script: "first_name + ' ' + last_name"}
            """;

    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--from", required = true, paramLabel = "URL", description = "The source's JDBC URL.")
    private String from = "";

    @Option(names = "--to", required = true, paramLabel = "URL", description = "The target's JDBC URL.")
    private String to = "";

    InitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Databases.open(link("target", to)).close();
        Collection<Table> tables = sourceTables();
        String list = tables.stream().map(InitCommand::entry).collect(joining("\n"));
        write(TEMPLATE.formatted(quoted(fromConfigFolder(from)), quoted(fromConfigFolder(to)), list));
        String option = config.file().equals(Path.of("rowcast.yaml")) ? "" : " -c " + config.file();
        terminal.out()
                .println("Wrote " + config.file() + " with " + tables.size()
                        + (tables.size() == 1 ? " table." : " tables."));
        terminal.out().println("Next: `rowcast check" + option + "`, then `rowcast run" + option + "`.");
    }

    private static DatabaseSettings link(String name, String url) {
        return new DatabaseSettings(name, url, null, null, null, Path.of("").toAbsolutePath());
    }

    private Collection<Table> sourceTables() {
        try (Database source = Databases.open(link("source", from))) {
            Collection<Table> tables = source.describe(source.tableNames()).values();
            if (tables.isEmpty()) {
                List<Problem> problems = source.checkSource(List.of());
                throw problems.isEmpty()
                        ? RowcastException.setup(
                                "the source has no tables", "name the database that holds them with --from")
                        : RowcastException.setup(problems);
            }
            return tables.stream()
                    .sorted(Comparator.comparing(table -> table.name().toString()))
                    .toList();
        }
    }

    private static String entry(Table table) {
        String key =
                table.key().isEmpty() ? "no key, so rows are matched whole" : "key " + String.join(", ", table.key());
        return "      - " + quoted(table.name().toString()) + "  # " + key.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }

    /** A JSON string is a YAML one too. */
    private static String quoted(String text) {
        return TextNode.valueOf(text.replace("${", "$${")).toString();
    }

    /** On the command line a relative path starts at the current folder, and in the file at the file's. */
    private String fromConfigFolder(String url) {
        Path here = Path.of("").toAbsolutePath();
        if (!url.startsWith(SQLITE)
                || here.equals(config.file().toAbsolutePath().normalize().getParent())) {
            return url;
        }
        String path = url.substring(SQLITE.length()).replaceFirst("^file:", "");
        return path.startsWith("/") ? url : url.substring(0, url.length() - path.length()) + here + "/" + path;
    }

    /** A URL may hold a password, so only the file's owner may read it. */
    private void write(String text) {
        try {
            Files.createFile(
                    config.file(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(config.file(), text);
        } catch (FileAlreadyExistsException exists) {
            throw RowcastException.setup(
                    config.file() + " already exists", "name another file with -c, or remove this one");
        } catch (IOException failure) {
            throw RowcastException.setup(
                    "cannot write " + config.file(),
                    "name a file, with -c, in a folder that exists and that you may write to");
        }
    }
}
