package io.rowcast.store;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.store.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A node's state folder. It is safe for several threads, and other processes may read it while the node runs. */
public final class StateStore implements AutoCloseable {
    private final Path folder;
    private final StateFile file;
    private final Streams streams;
    private final Map<String, Journal> journals = new ConcurrentHashMap<>();

    private StateStore(Path folder) {
        this.folder = folder;
        this.file = new StateFile(folder);
        this.streams = new Streams(file);
    }

    /** Makes the folder and an empty file if they are missing. The journal holds rows, so only their owner may read. */
    public static void createFolder(Path folder) {
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            Files.createFile(
                    folder.resolve(StateFile.NAME),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (IOException failure) {
            if (!Files.isRegularFile(folder.resolve(StateFile.NAME))) {
                throw unusable(folder, failure);
            }
        }
    }

    /** Opens the state in a folder that {@link #createFolder} has made. */
    public static StateStore open(Path folder) {
        return new StateStore(folder);
    }

    public static Optional<StateStore> openIfPresent(Path folder) {
        Path path = folder.resolve(StateFile.NAME);
        boolean absent = Files.notExists(path)
                || Files.isRegularFile(folder)
                || (Files.isReadable(path) && path.toFile().length() == 0);
        return absent ? Optional.empty() : Optional.of(new StateStore(folder));
    }

    static RowcastException unusable(Path folder, IOException failure) {
        return RowcastException.setup(
                "cannot use the state folder " + folder + " ("
                        + failure.getClass().getSimpleName() + ": " + failure.getMessage() + ")",
                "set `state` to a folder that this user may write to");
    }

    public Journal journal(String link) {
        return journals.computeIfAbsent(link, name -> new Journal(file, name));
    }

    public Streams streams() {
        return streams;
    }

    public Scratch scratch() {
        return new Scratch(folder);
    }

    /** The bytes of changes that all the journals hold. */
    public long journalBytes() {
        return file.call(connection -> Sql.one(connection, "SELECT total(bytes) FROM batch", row -> row.getLong(1)));
    }

    /** Gives a part of the space that a large backlog left free back to the disk. */
    public void shrink() {
        file.call(connection -> {
            if (Sql.test(connection, "SELECT freelist_count > 4096 FROM pragma_freelist_count")) {
                try (Statement statement = connection.createStatement()) {
                    // Unlike execute, this runs the pragma to its end.
                    statement.executeUpdate("PRAGMA incremental_vacuum(2048)");
                }
            }
            return true;
        });
    }

    @Override
    public void close() {
        file.close();
    }
}
