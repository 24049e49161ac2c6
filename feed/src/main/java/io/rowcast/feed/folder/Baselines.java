package io.rowcast.feed.folder;

import static java.util.stream.Collectors.toSet;

import io.rowcast.store.Durable;
import io.rowcast.store.RowFile;
import io.rowcast.store.WholeFile;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One link's part of the state folder: a copy of each accepted feed that is still needed, and a note of which they are. */
final class Baselines {
    private final Path folder;
    private final RowFile epoch;
    private final RowFile latest;
    private final List<String> inUse = new CopyOnWriteArrayList<>();

    Baselines(Path state, String link) {
        folder = RowFile.named(state, link, "feeds").path();
        epoch = new RowFile(folder.resolve("epoch"));
        latest = new RowFile(folder.resolve("latest"));
    }

    Path folder() {
        return folder;
    }

    Optional<String> epoch() {
        return Optional.of(epoch).filter(RowFile::exists).map(RowFile::heading);
    }

    void install(String newEpoch) {
        epoch.write(newEpoch, none -> {});
    }

    /** For readers that have no journal. It lags behind that only until the feeds are archived. */
    Checkpoint latest() {
        return latest.exists() ? Checkpoint.read(latest.heading()) : Checkpoint.FIRST;
    }

    /** Makes a durable copy, so that the file cannot change under its readers. {@code begun} hears of it even if that fails. */
    Path copy(Path file, Consumer<Path> begun) throws IOException {
        Path copy = Files.createFile(folder.resolve(UUID.randomUUID() + ".feed"), WholeFile.OWNER_ONLY);
        begun.accept(copy);
        try (FileChannel channel = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            Files.copy(file, Channels.newOutputStream(channel));
            channel.force(true);
        }
        Durable.sync(folder);
        return copy;
    }

    /** Keeps these copies until the result is run. */
    Runnable hold(Collection<Baseline> baselines) {
        List<String> copies = baselines.stream().map(Baseline::copy).toList();
        inUse.addAll(copies);
        return () -> copies.forEach(inUse::remove);
    }

    void note(Checkpoint checkpoint) {
        if (!checkpoint.equals(latest())) {
            latest.write(checkpoint.write(), none -> {});
        }
    }

    /** Notes a checkpoint that the journal has, and deletes the copies that it does not need. */
    void retain(Checkpoint sealed) throws IOException {
        note(sealed);
        Set<String> needed = Stream.concat(sealed.baselines().values().stream().map(Baseline::copy), inUse.stream())
                .collect(toSet());
        delete(name -> name.contains(".feed") && !needed.contains(name));
    }

    void remove() throws IOException {
        if (Files.isDirectory(folder)) {
            delete(name -> true);
            Files.delete(folder);
        }
    }

    private void delete(Predicate<String> unwanted) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                if (unwanted.test(file.getFileName().toString())) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
