package io.rowcast.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import io.rowcast.node.Preview;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "preview",
        description = "Show real source rows beside their routes and transformed rows. Writes nothing.")
final class PreviewCommand implements Callable<Integer> {
    private static final int MOST_ROWS = 1000;
    private static final int LONGEST_VALUE = 70;

    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Parameters(paramLabel = "PIPE", description = "The pipe.")
    private String pipe = "";

    @Mixin
    private final NarrowOptions narrow = new NarrowOptions();

    @Option(
            names = {"--rows", "--limit"},
            paramLabel = "N",
            description = "Rows of each table (default: 5).")
    private int rows = 5;

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    PreviewCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws JsonProcessingException {
        if (rows < 1 || rows > MOST_ROWS) {
            throw RowcastException.setup("--rows is " + rows, "give a number from 1 to " + MOST_ROWS);
        }
        List<Preview> previews = Preview.of(config.read(terminal), narrow.scope(pipe), rows);
        if (json) {
            terminal.out()
                    .println(new ObjectMapper()
                            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                            .registerModule(
                                    new SimpleModule().addSerializer(TableName.class, ToStringSerializer.instance))
                            .writerWithDefaultPrettyPrinter()
                            .writeValueAsString(Map.of("rows", previews)));
        } else if (previews.isEmpty()) {
            terminal.out().println("The source's tables have no rows.");
        } else {
            previews.forEach(preview -> print(preview, terminal.out()));
        }
        return Exit.DONE;
    }

    private static void print(Preview preview, PrintWriter out) {
        out.println(preview.table() + ": " + shown(preview.row()));
        if (preview.routedTo().isEmpty()) {
            out.println("  -> no target");
        }
        // The rows of a target at another node are not known here.
        preview.routedTo().stream()
                .filter(target -> preview.outcomes().stream()
                        .noneMatch(outcome -> outcome.target().equals(target)))
                .forEach(target -> out.println("  -> " + target));
        for (Preview.Outcome outcome : preview.outcomes()) {
            String where = "  -> " + outcome.target() + " " + outcome.table() + ": ";
            if (outcome.rows().isEmpty()) {
                out.println(where + (outcome.error() == null ? "no row" : "error: " + outcome.error()));
            }
            outcome.rows().forEach(row -> out.println(where + shown(row)));
        }
        out.println();
    }

    static String shown(Map<String, @Nullable String> row) {
        return row.entrySet().stream()
                .map(field -> field.getKey() + "=" + shown(field.getValue()))
                .collect(joining(", "));
    }

    /** Control characters are replaced, so that a value cannot drive the terminal. */
    private static String shown(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        String cut = value.length() > LONGEST_VALUE ? value.substring(0, LONGEST_VALUE) + "..." : value;
        return cut.matches("-?\\d+(\\.\\d+)?") ? cut : "'" + cut.replaceAll("\\p{Cc}", "?") + "'";
    }
}
