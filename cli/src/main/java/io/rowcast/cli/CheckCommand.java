package io.rowcast.cli;

import io.rowcast.node.Check;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "check", description = "List every problem with its fix, and what run would create. Changes nothing.")
final class CheckCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Option(names = "--sql", description = "Also print the statements that run would execute.")
    private boolean sql;

    CheckCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Check.Findings findings = Check.of(config.read(terminal));
        PrintWriter out = terminal.out();
        findings.notes().forEach(note -> out.println("note: " + note + "."));
        if (!findings.actions().isEmpty()) {
            out.println("`rowcast run` would:");
            findings.actions().forEach(action -> out.println("  " + action));
        }
        if (sql) {
            findings.statements().forEach((link, statements) -> {
                out.println();
                out.println("-- On " + link);
                statements.forEach(statement -> out.println(statement + ";"));
                out.println();
            });
        }
        findings.problems().forEach(problem -> Main.print(problem, out));
        int count = findings.problems().size();
        out.println(count == 0 ? "No problems found." : count == 1 ? "1 problem found." : count + " problems found.");
        return count == 0 ? Exit.DONE : Exit.WRONG_INPUT;
    }
}
