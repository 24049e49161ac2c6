package io.rowcast.cli;

import io.rowcast.node.Scope;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that narrow a command to some of a pipe's streams. */
final class NarrowOptions {
    @Option(names = "--source", paramLabel = "LINK", description = "Only streams from this link.")
    private @Nullable String source;

    @Option(names = "--target", paramLabel = "LINK", description = "Only streams to this link.")
    private @Nullable String target;

    @Option(names = "--table", paramLabel = "TABLE", description = "Only this source table.")
    private @Nullable String table;

    Scope scope(@Nullable String pipe) {
        return new Scope(pipe, source, target, table);
    }
}
