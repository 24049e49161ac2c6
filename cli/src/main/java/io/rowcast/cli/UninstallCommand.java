package io.rowcast.cli;

import io.rowcast.node.Uninstall;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "uninstall", description = "Remove what Rowcast put in the databases. Your tables and rows stay.")
final class UninstallCommand implements Runnable {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Mixin
    private final ScopeOptions scope = new ScopeOptions();

    UninstallCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        Uninstall.run(config.read(terminal), scope.scope(), terminal.out()::println);
    }
}
