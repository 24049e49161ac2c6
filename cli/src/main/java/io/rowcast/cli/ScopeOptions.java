package io.rowcast.cli;

import io.rowcast.node.Scope;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** An optional pipe, and the options that narrow it. */
final class ScopeOptions {
    @Parameters(arity = "0..1", paramLabel = "PIPE", description = "Only this pipe (default: all).")
    private @Nullable String pipe;

    @Mixin
    private final NarrowOptions narrow = new NarrowOptions();

    Scope scope() {
        return narrow.scope(pipe);
    }
}
