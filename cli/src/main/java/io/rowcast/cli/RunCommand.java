package io.rowcast.cli;

import io.rowcast.node.Node;
import io.rowcast.node.Scope;
import io.rowcast.node.settings.NodeSettings;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Install capture, create missing target tables, load, then stream until stopped.")
final class RunCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--once", description = "Exit when all that was committed before the start has been applied.")
    private boolean once;

    RunCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        NodeSettings settings = config.read(terminal);
        Node.run(settings, once, terminal.progressBars());
        return once ? Exit.afterApplying(settings, Scope.ALL, terminal.err()) : Exit.DONE;
    }
}
