package io.rowcast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The program. */
@Command(
        name = "rowcast",
        description = "Keeps tables in step across databases, exactly once.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        footer =
                "%nExit status: 0 done; 1 differences or parked rows remain; 2 wrong usage or configuration; 3 stopped, with nothing lost.")
public final class Main {
    private static final Duration STOP_LIMIT = Duration.ofSeconds(8);

    private Main() {}

    public static void main(String[] arguments) {
        boolean json = JsonLog.isChosen(System.getenv());
        PrintWriter err = writer(FileDescriptor.err);
        Terminal terminal = new Terminal(
                System.getenv(),
                writer(FileDescriptor.out),
                json ? JsonLog.around(err) : err,
                !json && Boolean.getBoolean("rowcast.terminal"));
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Thread command = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopOnSignal(command, status)));
        int result = Exit.STOPPED;
        try {
            result = run(arguments, terminal);
        } finally {
            status.complete(result);
        }
        System.exit(result);
    }

    /** A signal interrupts the command, and the process ends with the command's own status. */
    private static void stopOnSignal(Thread command, CompletableFuture<Integer> status) {
        if (!status.isDone()) {
            command.interrupt();
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(Exit.STOPPED, STOP_LIMIT.toSeconds(), TimeUnit.SECONDS)
                            .join());
        }
    }

    private static PrintWriter writer(FileDescriptor stream) {
        return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
    }

    /** Runs one command inside this JVM, and gives its exit status. Interrupting the thread stops it cleanly. */
    public static int run(String[] arguments, Map<String, String> environment, PrintWriter out, PrintWriter err) {
        return run(arguments, new Terminal(environment, out, err, false));
    }

    private static int run(String[] arguments, Terminal terminal) {
        if (arguments.length > 0 && arguments[0].equals("help")) {
            return run(
                    arguments.length == 1 ? new String[] {"--help"} : new String[] {arguments[1], "--help"}, terminal);
        }
        CommandLine line = new CommandLine(new Main());
        commandsFor(arguments, terminal).forEach(line::addSubcommand);
        line.setExpandAtFiles(false)
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, terminal.err()));
        CommandLine.IParameterExceptionHandler usual = line.getParameterExceptionHandler();
        line.setParameterExceptionHandler((failure, typed) -> {
            if (List.of(typed).contains("--json")
                    && Set.of("compare", "resync", "delta", "runs")
                            .contains(failure.getCommandLine().getCommandName())) {
                return RunPrinter.printFailure(
                        terminal, RowcastException.setup(String.valueOf(failure.getMessage()), "see --help"), true);
            }
            return usual.handleParseException(failure, typed);
        });
        try {
            JsonLog.requireKnownFormat(terminal.environment());
            return line.execute(arguments);
        } catch (RowcastException failure) {
            return explain(failure, terminal.err());
        } finally {
            terminal.out().flush();
            terminal.err().flush();
        }
    }

    /** Reading a command's options takes time, so one that is named is given alone. Help and completion need all. */
    private static List<Object> commandsFor(String[] arguments, Terminal terminal) {
        List<Object> all = List.of(
                new DemoCommand(terminal),
                new InitCommand(terminal),
                new CheckCommand(terminal),
                new RunCommand(terminal),
                new WaitCommand(terminal),
                new StatusCommand(terminal),
                new ConsoleCommand(terminal),
                new SteerCommand.Pause(terminal),
                new SteerCommand.Resume(terminal),
                new SteerCommand.Detach(terminal),
                new PreviewCommand(terminal),
                new TraceCommand(terminal),
                new CompareCommand(terminal),
                new ResyncCommand(terminal),
                new CutoverCommand(terminal),
                new DeltaCommand(terminal),
                new RunsCommand(terminal),
                new ErrorsCommand(terminal),
                new NodeCommand(terminal),
                new ConflictsCommand(terminal),
                new ConfigCommand(terminal),
                new UninstallCommand(terminal),
                new CompletionCommand(terminal));
        return all.stream()
                .filter(command -> arguments.length > 0 && !(command instanceof CompletionCommand))
                .filter(command ->
                        command.getClass().getAnnotation(Command.class).name().equals(arguments[0]))
                .findFirst()
                .map(List::of)
                .orElse(all);
    }

    private static int explain(Exception failure, PrintWriter err) {
        if (failure instanceof RowcastException known) {
            known.problems().forEach(problem -> print(problem, err));
            return Exit.of(known);
        }
        if (!(failure instanceof InterruptedException)) {
            err.println("rowcast: an unexpected failure; please report it, with what follows.");
            failure.printStackTrace(err);
        }
        return Exit.STOPPED;
    }

    static void print(Problem problem, PrintWriter writer) {
        writer.println("error: " + problem);
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "Rowcast "
                        + Objects.requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
