package io.rowcast.cli;

import io.rowcast.config.DeleteLimit;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Words;
import io.rowcast.feed.file.Delta;
import io.rowcast.feed.file.FeedFile;
import io.rowcast.feed.file.FeedFormat;
import io.rowcast.feed.file.FeedReader;
import io.rowcast.feed.file.FeedWriter;
import io.rowcast.store.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rowcast delta}. */
@Command(name = "delta", description = "Turn two complete feed files into a store file and a delete file.")
final class DeltaCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Parameters(index = "0", paramLabel = "OLD", description = "The earlier feed.")
    private Path oldPath = Path.of("");

    @Parameters(index = "1", paramLabel = "NEW", description = "The later feed.")
    private Path newPath = Path.of("");

    @Option(
            names = "--key",
            required = true,
            split = ",",
            paramLabel = "COLUMN",
            description = "The columns that tell rows apart.")
    private List<String> key = new ArrayList<>();

    @Option(
            names = "--store-file",
            required = true,
            paramLabel = "FILE",
            description = "Takes the added and changed rows.")
    private Path storePath = Path.of("");

    @Option(
            names = "--delete-file",
            required = true,
            paramLabel = "FILE",
            description = "Takes the old rows whose key is gone.")
    private Path deletePath = Path.of("");

    @Option(
            names = "--max-deletes",
            paramLabel = "LIMIT",
            description = "The most rows that may be deleted: a count, or a part of the old feed. Default: 10%%.")
    private String maxDeletes = DeleteLimit.USUAL.toString();

    @Option(names = "--allow-deletes", description = "Lift --max-deletes, and accept a feed with no rows.")
    private boolean allowDeletes;

    @Option(
            names = "--delimiter",
            paramLabel = "CHARACTER",
            description = "By default, the pipe, comma, semicolon or tab that each header has.")
    private @Nullable String delimiter;

    @Option(names = "--charset", paramLabel = "NAME", description = "Of all four files. Default: UTF-8.")
    private String charset = "UTF-8";

    @Option(names = "--json", description = "Print the counts as JSON.")
    private boolean json;

    DeltaCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws InterruptedException {
        try {
            run();
            return Exit.DONE;
        } catch (RowcastException failure) {
            // A signal closes the file that is in use, which is no fault of that file.
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return RunPrinter.printFailure(terminal, failure, json);
        }
    }

    private void run() {
        DeleteLimit limit = parse("--max-deletes", maxDeletes, DeleteLimit::parse, DeleteLimit.FORMS);
        FeedFormat format = new FeedFormat(
                Optional.ofNullable(delimiter)
                        .map(given -> parse("--delimiter", given, FeedFormat::delimiterNamed, FeedFormat.DELIMITERS)),
                parse("--charset", charset, FeedFormat::charsetNamed, FeedFormat.CHARSETS));
        if (key.isEmpty() || key.stream().anyMatch(String::isBlank)) {
            throw RowcastException.setup("--key has an empty name", "name its columns, with commas between them");
        }
        OutputFile store = output("--store-file", storePath);
        OutputFile delete = output("--delete-file", deletePath);
        store.requireApartFrom(delete.option(), deletePath);
        try (FeedReader old = open(oldPath, format);
                FeedReader fresh = open(newPath, format);
                Delta delta = Delta.between(old, fresh, scratch())) {
            if (!allowDeletes && !delta.isWithin(limit)) {
                throw RowcastException.stopped(
                        newPath + " lacks " + Figures.count(delta.deleted()) + " of the "
                                + Words.count(delta.oldRows(), "row") + " of " + oldPath + ", which --max-deletes ("
                                + limit + ") does not allow; nothing was written",
                        "see that it is whole; if it is, add --allow-deletes");
            }
            FeedReader model = fresh.header().isEmpty() ? old : fresh;
            FeedFormat written = new FeedFormat(Optional.of(model.delimiter()), format.charset());
            write(delta, written, model.header().isEmpty() ? key : model.header(), store, delete);
            print(delta);
        }
    }

    private static <T> T parse(String option, String text, Function<String, Optional<T>> parser, String fix) {
        return parser.apply(text).orElseThrow(() -> RowcastException.setup(option + " cannot be `" + text + "`", fix));
    }

    private OutputFile output(String option, Path path) {
        OutputFile file = new OutputFile(option, path);
        file.requireReplaceable();
        file.requireApartFrom("OLD", oldPath);
        file.requireApartFrom("NEW", newPath);
        return file;
    }

    private FeedReader open(Path path, FeedFormat format) {
        return new FeedFile(path, path.toString(), format, key, allowDeletes).open();
    }

    private Scratch scratch() {
        String folder = terminal.environment().getOrDefault("TMPDIR", "");
        return new Scratch(Path.of(folder.isEmpty() ? System.getProperty("java.io.tmpdir") : folder));
    }

    private static void write(
            Delta delta, FeedFormat format, List<String> header, OutputFile store, OutputFile delete) {
        try (FeedWriter stores = new FeedWriter(store.place(), format, header);
                FeedWriter deletes = new FeedWriter(delete.place(), format, header)) {
            delta.forEachStored((before, after) -> stores.write(after));
            delta.forEachDeleted(deletes::write);
            stores.seal();
            deletes.seal();
            // Beside the new store file, an earlier one could delete rows that have come back.
            Files.deleteIfExists(delete.place());
            stores.publish();
            deletes.publish();
        } catch (IOException failure) {
            throw delete.unwritable(failure);
        }
    }

    private void print(Delta delta) {
        String form = json
                ? "{\"added\": %d, \"changed\": %d, \"deleted\": %d, \"unchanged\": %d}%n"
                : "%,d added, %,d changed, %,d deleted, %,d unchanged%n";
        terminal.out().printf(Locale.ROOT, form, delta.added(), delta.changed(), delta.deleted(), delta.unchanged());
    }
}
