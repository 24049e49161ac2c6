package io.rowcast.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Databases;
import io.rowcast.store.WholeFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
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
                url: %s%s
              target:
                url: %s%s

            # A pipe's tables flow from one link to one or more others. Missing target tables are created.
            pipes:
              main:
                from: source
                to: [target]
                # Changes are captured by triggers. On PostgreSQL and MariaDB, this reads the log instead:
                # capture: log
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

    @Option(
            names = "--from",
            required = true,
            paramLabel = "URL",
            description = "The source's JDBC URL, with ?user=NAME if it needs one.")
    private String from = "";

    @Option(names = "--to", required = true, paramLabel = "URL", description = "The target's JDBC URL.")
    private String to = "";

    @Option(
            names = "--from-password-env",
            paramLabel = "NAME",
            description = "The environment variable that holds the source's password.")
    private @Nullable String fromVariable;

    @Option(
            names = "--to-password-env",
            paramLabel = "NAME",
            description = "The environment variable that will hold the target's password.")
    private @Nullable String toVariable;

    InitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        String fromPassword = passwordLine(fromVariable);
        String toPassword = passwordLine(toVariable);
        Databases.open(link("target", to, null)).close();
        Collection<Table> tables = sourceTables();
        String list = tables.stream().map(InitCommand::entry).collect(joining("\n"));
        write(TEMPLATE.formatted(
                quoted(fromConfigFolder(from)), fromPassword, quoted(fromConfigFolder(to)), toPassword, list));
        String option = config.file().equals(Path.of("rowcast.yaml")) ? "" : " -c " + config.file();
        terminal.out().println("Wrote " + config.file() + " with " + Figures.count(tables.size(), "table") + ".");
        terminal.out().println("Next: `rowcast check" + option + "`, then `rowcast run" + option + "`.");
    }

    /** The messages leave the name out, in case the password itself was typed in its place. */
    private static String passwordLine(@Nullable String variable) {
        if (variable == null) {
            return "";
        }
        if (!variable.matches("[A-Za-z_]\\w*")) {
            throw RowcastException.setup(
                    "--from-password-env and --to-password-env take the name of an environment variable",
                    "write the name alone, with no $ before it");
        }
        return "\n    password: \"${" + variable + "}\"";
    }

    private @Nullable String sourcePassword() {
        if (fromVariable == null) {
            return null;
        }
        String password = terminal.environment().get(fromVariable);
        if (password == null) {
            throw RowcastException.setup(
                    "the environment variable that --from-password-env names is not set",
                    "export it, and run this again");
        }
        return password;
    }

    private static DatabaseSettings link(String name, String url, @Nullable String password) {
        return new DatabaseSettings(name, url, null, password, null, Path.of("").toAbsolutePath());
    }

    private Collection<Table> sourceTables() {
        try (Database source = Databases.open(link("source", from, sourcePassword()))) {
            Collection<Table> tables = source.describe(source.tableNames()).values();
            if (tables.isEmpty()) {
                List<Problem> problems = source.triggers().check(List.of());
                throw problems.isEmpty()
                        ? RowcastException.setup(
                                "the source has no tables", "name the database that holds them with --from")
                        : RowcastException.setup(problems);
            }
            return tables.stream()
                    .sorted(Comparator.comparing(table -> table.name().toString()))
                    .toList();
        } catch (RowcastException failure) {
            throw new RowcastException(
                    failure.kind(),
                    failure.problems().stream().map(InitCommand::byOptions).toList(),
                    failure);
        }
    }

    /** There is no file yet in which to correct a link. */
    private static Problem byOptions(Problem problem) {
        return new Problem(
                problem.what(),
                problem.fix()
                        .replace(
                                "the link's `user` and `password`",
                                "the ?user=NAME of --from and the password that --from-password-env NAME gives")
                        .replace("the link's `url`", "--from")
                        .replace("the link's url", "--from"));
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
            Files.createFile(config.file(), WholeFile.OWNER_ONLY);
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
