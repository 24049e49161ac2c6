package io.rowcast.cli;

import io.rowcast.core.RowcastException;
import io.rowcast.node.Wait;
import io.rowcast.node.settings.NodeSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "wait", description = "Return when the running node has applied all that was committed before now.")
final class WaitCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Mixin
    private final ScopeOptions scope = new ScopeOptions();

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "Give up after this long (default: never).")
    private @Nullable Double seconds;

    WaitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (seconds != null && !(seconds > 0)) {
            throw RowcastException.setup(
                    "--timeout must be more than 0 seconds",
                    "give a longer time, or leave it out to wait without limit");
        }
        NodeSettings settings = config.read(terminal);
        Wait.until(
                settings,
                scope.scope(),
                Optional.ofNullable(seconds).map(limit -> Duration.ofMillis((long) (limit * 1000))));
        return Exit.afterApplying(settings, scope.scope(), terminal.err());
    }
}
