package io.rowcast.cli;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Words;
import io.rowcast.node.Errors;
import io.rowcast.node.Scope;
import io.rowcast.node.json.ErrorJson;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.store.RowErrors;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "errors", description = "List the rows that a target refused, try them again, or skip one.")
final class ErrorsCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Mixin
    private final ConfigOption config = new ConfigOption();

    @Parameters(index = "0", paramLabel = "list|retry|skip", description = "What to do.")
    private String action = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "ID",
            description = "One error. Without it, list and retry take all.")
    private @Nullable Long id;

    @Option(names = "--pipe", paramLabel = "PIPE", description = "Only this pipe.")
    private @Nullable String pipe;

    @Option(names = "--source", paramLabel = "LINK", description = "Only streams from this link.")
    private @Nullable String source;

    @Option(names = "--target", paramLabel = "LINK", description = "Only streams to this link.")
    private @Nullable String target;

    @Option(names = "--json", description = "Print one JSON document.")
    private boolean json;

    private long unresolved;

    ErrorsCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException, IOException {
        NodeSettings settings = config.read(terminal);
        Scope scope = new Scope(pipe, source, target, null);
        OptionalLong one = id == null ? OptionalLong.empty() : OptionalLong.of(id);
        switch (action) {
            case "list" -> {}
            case "retry" -> Errors.retry(settings, scope, one, terminal.progressBars());
            case "skip" ->
                Errors.skip(
                        settings,
                        one.orElseThrow(() -> RowcastException.setup(
                                "`errors skip` needs an id", "take one from `rowcast errors list`")),
                        terminal.progressBars(),
                        warning -> terminal.err().println("warning: " + warning));
            default ->
                throw RowcastException.setup(
                        "`errors " + action + "` is not a command",
                        "write `errors list`, `errors retry` or `errors skip ID`");
        }
        boolean listing = action.equals("list");
        Consumer<Consumer<Errors.Item>> items =
                receiver -> Errors.list(settings, scope, listing ? one : OptionalLong.empty(), item -> {
                    unresolved += item.entry().state() == RowErrors.State.SKIPPED ? 0 : 1;
                    receiver.accept(item);
                });
        if (json) {
            terminal.printList("errors", items, ErrorJson::of);
        } else {
            items.accept(listing ? this::print : this::printIfRefused);
            terminal.out()
                    .println(
                            unresolved == 0
                                    ? "No changes are parked."
                                    : Words.count(unresolved, "change") + " not applied.");
        }
        return unresolved == 0 ? Exit.DONE : Exit.ROWS_REMAIN;
    }

    private void printIfRefused(Errors.Item item) {
        if (item.entry().state() != RowErrors.State.WAITING && item.entry().state() != RowErrors.State.SKIPPED) {
            print(item);
        }
    }

    private void print(Errors.Item item) {
        RowErrors.Entry entry = item.entry();
        terminal.out()
                .println(entry.id() + "  " + Words.of(entry.state()) + "  " + item.stream() + "  " + entry.subject());
        terminal.out().println("    " + entry.cause());
    }
}
