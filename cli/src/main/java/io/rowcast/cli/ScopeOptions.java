package io.rowcast.cli;

import io.rowcast.node.Scope;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that narrow a command to some streams. */
final class ScopeOptions {
    @Parameters(arity = "0..1", paramLabel = "PIPE", description = "Only this pipe (default: all).")
    private @Nullable String pipe;

    @Option(names = "--source", paramLabel = "LINK", description = "Only streams from this link.")
    private @Nullable String source;

    @Option(names = "--target", paramLabel = "LINK", description = "Only streams to this link.")
    private @Nullable String target;

    @Option(names = "--table", paramLabel = "TABLE", description = "Only this source table.")
    private @Nullable String table;

    Scope scope() {
        return new Scope(pipe, source, target, table);
    }
}
