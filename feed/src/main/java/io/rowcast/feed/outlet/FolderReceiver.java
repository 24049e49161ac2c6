package io.rowcast.feed.outlet;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.feed.file.PublishedName;
import io.rowcast.store.Durable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts each file in a folder, whole, under a name that sorts after those of all earlier ones. */
record FolderReceiver(OutletSettings settings, Path folder, String draftName, Supplier<Instant> stamps)
        implements Receiver {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    @Override
    public List<Problem> check(List<Table> tables) {
        Path existing = folder.toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        String subject = "link " + settings.link() + ": " + existing;
        if (!Files.isDirectory(existing)) {
            return List.of(new Problem(subject + " is a file", "name a folder in the link's url"));
        }
        return Files.isWritable(existing)
                ? List.of()
                : List.of(new Problem(subject + " is read-only", "let Rowcast's user write to it"));
    }

    @Override
    public boolean showsFilesOf(List<Table> tables) {
        Set<String> names = tables.stream()
                .map(table -> FileNames.safe(table.name().name()))
                .collect(Collectors.toSet());
        try (Stream<Path> files = Files.list(folder)) {
            return files.flatMap(
                            file -> PublishedName.tableOf(file.getFileName().toString()).stream())
                    .anyMatch(names::contains);
        } catch (IOException unlisted) {
            // It is not made yet, or may only be written.
            return false;
        }
    }

    @Override
    public Path draft() throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
            Durable.sync(requireNonNull(folder.toAbsolutePath().getParent()));
        }
        Files.deleteIfExists(folder.resolve(draftName));
        return folder.resolve(draftName);
    }

    @Override
    public Optional<String> send(Part part, Path draft) throws IOException {
        Durable.sync(draft);
        String name = STAMP.format(stamps.get()) + "." + FileNames.safe(part.table()) + "."
                + part.operation().word() + (settings.spelling().delimiter() == ',' ? ".csv" : ".txt");
        // Within a folder this is a rename, and it fails if the name is taken.
        Files.move(draft, folder.resolve(name));
        Durable.sync(folder);
        return Optional.empty();
    }
}
