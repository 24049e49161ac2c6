package io.rowcast.cli;

import io.rowcast.node.settings.NodeSettings;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The option that names the configuration. */
final class ConfigOption {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The configuration (default: rowcast.yaml).")
    private Path file = Path.of("rowcast.yaml");

    Path file() {
        return file;
    }

    NodeSettings read(Terminal terminal) {
        return NodeSettings.read(file, terminal.environment());
    }
}
