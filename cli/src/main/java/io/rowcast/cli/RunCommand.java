package io.rowcast.cli;

import io.rowcast.node.Node;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Install capture, create missing target tables, load, then stream until stopped.")
final class RunCommand implements Runnable {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--once", description = "Exit when all that was committed before the start has been applied.")
    private boolean once;

    RunCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Node.run(
                config.read(terminal),
                once,
                new ProgressBars(terminal.err(), terminal.interactive(), System::nanoTime));
    }
}
