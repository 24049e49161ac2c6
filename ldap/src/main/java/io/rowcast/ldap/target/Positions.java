package io.rowcast.ldap.target;

import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.database.Json;
import io.rowcast.store.Durable;
import io.rowcast.store.RowFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The positions of one link's streams, each a file of the state folder, with the shapes that its tables had then. Only
 * the process that has locked the state folder writes them.
 */
final class Positions {
    static final String FOLDER = "directories";
    private static final String KIND = "position";
    private static final String RESHAPED = "reshaped";

    private final Path folder;
    private final String link;
    private final String place;
    private final List<EntrySettings> entries;

    /** {@code loadingSince} is negative for none. */
    private record Saved(
            StreamId stream,
            String place,
            String epoch,
            long revision,
            long batch,
            long loadingSince,
            String offsets,
            Map<String, Position.Filled> tables,
            Map<String, Shape.Text> shapes) {}

    Positions(Path state, String link, String place, List<EntrySettings> entries) {
        this.folder = state.resolve(FOLDER);
        this.link = link;
        this.place = place;
        this.entries = entries;
    }

    private RowFile file(StreamId stream) {
        return RowFile.named(folder, stream.toString(), KIND);
    }

    Path log(StreamId stream) {
        return RowFile.named(folder, stream.toString(), "writes").path();
    }

    private Map<String, Shape.Text> shapes(StreamId stream) {
        return entries.stream()
                .filter(item -> item.item().pipe().equals(stream.pipe()))
                .collect(Collectors.toMap(
                        item -> item.item().table(), item -> item.shape().text(), (one, other) -> one));
    }

    /**
     * A table that now has another shape, or lies on another server, counts as filled by other rules, and so is compared
     * with its source. Without capture the revision differs instead, which drops the progress of earlier runs.
     */
    synchronized Optional<Position> read(StreamId stream) {
        if (!file(stream).exists()) {
            return Optional.empty();
        }
        Saved saved = Json.read(file(stream).heading(), Saved.class);
        Map<String, Shape.Text> shapes = saved.place().equals(place) ? shapes(stream) : Map.of();
        Map<TableName, Position.Filled> tables = new HashMap<>();
        saved.tables()
                .forEach((name, filled) -> tables.put(
                        TableName.of(name),
                        Objects.equals(shapes.get(name), saved.shapes().get(name))
                                ? filled
                                : new Position.Filled(
                                        filled.routes(), RESHAPED, filled.identity(), filled.complete())));
        Position position = new Position(
                saved.epoch(),
                saved.revision(),
                saved.batch(),
                tables,
                saved.loadingSince() < 0 ? OptionalLong.empty() : OptionalLong.of(saved.loadingSince()),
                saved.offsets());
        return Optional.of(
                position.isDetached() && !shapes.equals(saved.shapes()) ? position.at(position.batch()) : position);
    }

    /** Fails unless the stored position is this one. */
    void require(StreamId stream, @Nullable Position at) {
        if (!read(stream).equals(Optional.ofNullable(at))) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "the position of target " + link + " is not where this node left it",
                    "see that no other Rowcast uses this state folder; the position is read again");
        }
    }

    synchronized void move(StreamId stream, @Nullable Position from, Position to) {
        require(stream, from);
        Map<String, Position.Filled> tables = new TreeMap<>();
        to.tables().forEach((name, filled) -> tables.put(name.name(), filled));
        Saved saved = new Saved(
                stream,
                place,
                to.epoch(),
                to.revision(),
                to.batch(),
                to.loadingSince().orElse(-1),
                to.offsets(),
                tables,
                shapes(stream));
        file(stream).write(Json.write(saved), none -> {});
    }

    /** Makes a file's creation, renaming or removal durable. */
    static void syncFolder(Path folder) {
        try {
            Durable.sync(folder);
        } catch (IOException failure) {
            throw failed(folder, failure);
        }
    }

    static RowcastException failed(Path path, IOException failure) {
        return new RowcastException(
                RowcastException.Kind.TRANSIENT,
                List.of(new Problem(
                        "cannot use the state in " + path + ": " + failure, "see that its disk works and has space")),
                failure);
    }

    synchronized void remove(StreamId stream) {
        forgetWrites(stream);
        file(stream).delete();
    }

    void forgetWrites(StreamId stream) {
        new RowFile(log(stream)).delete();
    }

    /** The other shapes under which a stream has written this table here. */
    List<Shape> formerShapes(TableName table) {
        return writersOf(table).stream()
                .filter(saved -> saved.place().equals(place))
                .flatMap(saved -> Stream.ofNullable(saved.shapes().get(table.name()))
                        .filter(former -> !former.equals(shapes(saved.stream()).get(table.name()))))
                .distinct()
                .map(Shape.Text::parse)
                .toList();
    }

    /** Whether a stream that follows changes writes this table. */
    boolean isStreamed(TableName table) {
        return writersOf(table).stream().anyMatch(saved -> saved.tables().containsKey(table.name()));
    }

    private synchronized List<Saved> writersOf(TableName table) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.of()) {
            return files.filter(path -> path.toString().endsWith("." + KIND))
                    .map(path -> Json.read(new RowFile(path).heading(), Saved.class))
                    .filter(saved -> saved.stream().target().equals(link)
                            && shapes(saved.stream()).containsKey(table.name()))
                    .toList();
        } catch (IOException failure) {
            throw failed(folder, failure);
        }
    }
}
