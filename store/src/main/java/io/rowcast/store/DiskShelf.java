package io.rowcast.store;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Files that are files. */
record DiskShelf() implements Shelf {
    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public InputStream read(Path path) throws IOException {
        return Files.newInputStream(path);
    }

    @Override
    public void replace(Path path, Path partial, Content content) throws IOException {
        Files.createDirectories(path.getParent());
        Files.deleteIfExists(partial);
        Files.createFile(partial, WholeFile.OWNER_ONLY);
        // Not a channel, which the interrupt that stops a node would close, and so turn the stop into a failure.
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
            content.writeTo(out);
            out.getFD().sync();
        }
        Files.move(partial, path, StandardCopyOption.ATOMIC_MOVE);
        Durable.sync(requireNonNull(path.getParent()));
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public List<Path> list(Path folder) throws IOException {
        try (Stream<Path> paths = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return paths.toList();
        }
    }
}
