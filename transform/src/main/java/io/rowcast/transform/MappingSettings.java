package io.rowcast.transform;

import static java.util.stream.Collectors.toSet;

import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Shape;
import io.rowcast.config.Type;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an entry of {@code tables} says about its transforms.
 *
 * @param key empty for the table's own key
 * @param into empty for a copy of every column into a table of the same name
 * @param side where the lookups of an item run, unless it says otherwise
 */
public record MappingSettings(
        List<String> key, List<IntoSettings> into, @Nullable Share share, Side side, Location location) {
    private static final Input<List<String>> KEY = Input.of(
                    "key",
                    Type.NAME.list(),
                    "The columns that identify a row; they must be unique and never NULL. A table of a folder needs it.")
            .otherwise("the primary key, or else a unique index of NOT NULL columns; `dn` in a directory")
            .in(Input.Part.FROM);
    private static final Input<String> ORIGIN_COLUMN = Input.of(
                    "origin_column",
                    Type.NAME,
                    "Where several sources write one table: a column that is added to the row and its keys, and holds the source's external id.")
            .in(Input.Part.TO);
    private static final Input<String> OWNER_COLUMN = Input.of(
                    "owner_column", Type.NAME, "The same, for a column that already holds it.")
            .in(Input.Part.TO);
    public static final Input<Side> TRANSFORM_AT = Input.of(
            "transform_at", Type.choice(Side.class), "The side at which lookups run and, across nodes, the rules.");

    /** The inputs of a table. An item of its {@code into} may also have {@code linkKeys}. */
    public static List<Input<?>> keys(List<Input<?>> linkKeys) {
        return List.of(KEY, into(linkKeys), ORIGIN_COLUMN, OWNER_COLUMN, TRANSFORM_AT.otherwise("the pipe's"));
    }

    private static Input<List<Setting>> into(List<Input<?>> linkKeys) {
        return Input.of(
                        "into",
                        Type.unread(new Shape.Either(Type.NAME.shape(), IntoSettings.keys(linkKeys)))
                                .list(),
                        "The target tables, in the order in which they are written.")
                .otherwise("the same name, every column copied")
                .in(Input.Part.TO);
    }

    /** The values of {@code transform_at}. */
    public enum Side {
        SOURCE,
        TARGET
    }

    /**
     * The column that holds the source's external id.
     *
     * @param added true for {@code origin_column}, false for {@code owner_column}
     */
    public record Share(String column, boolean added, Location location) {}

    /** An item of {@code into} may also have {@code linkKeys}, which are left to the reader; it may add to the item. */
    public static MappingSettings read(
            Section table,
            Side pipeDefault,
            Location location,
            List<Input<?>> linkKeys,
            BiFunction<IntoSettings, Section, IntoSettings> linkReader) {
        Optional<Setting> origin = table.optional(ORIGIN_COLUMN);
        Optional<Setting> owner = table.optional(OWNER_COLUMN);
        if (origin.isPresent() && owner.isPresent()) {
            owner.get().refuse("a table has both origin_column and owner_column", "keep one of them");
        }
        return new MappingSettings(
                table.find(KEY).orElse(List.of()),
                table.find(into(linkKeys)).orElse(List.of()).stream()
                        .map(item -> IntoSettings.read(item, linkKeys, linkReader))
                        .toList(),
                origin.or(() -> owner)
                        .map(column -> new Share(column.name(), origin.isPresent(), column.location()))
                        .orElse(null),
                table.find(TRANSFORM_AT).orElse(pipeDefault),
                location);
    }

    public static MappingSettings plain(Location location) {
        return new MappingSettings(List.of(), List.of(), null, Side.SOURCE, location);
    }

    /** The target tables that get an additive rule, in lower case, with a schema only where {@code into} gives one. */
    public Set<String> additiveTargets(String sourceTableName) {
        return targetsWith(Rule.Additive.class, sourceTableName);
    }

    /** Likewise, those that have a rule of this kind. */
    public Set<String> targetsWith(Class<? extends Rule> kind, String sourceTableName) {
        return into.stream()
                .filter(item -> item.columns().stream().anyMatch(column -> column.has(kind)))
                .map(item -> Objects.requireNonNullElse(item.table(), sourceTableName)
                        .toLowerCase(Locale.ROOT))
                .collect(toSet());
    }

    /** Whether any column is hashed or removed. */
    public boolean masks() {
        return into.stream()
                .flatMap(item -> item.columns().stream())
                .anyMatch(column -> column.has(Rule.Hash.class) || column.has(Rule.Remove.class));
    }

    /** Whether that side needs the hash key. An audit table hashes what any other item does. */
    public boolean hashesAt(Side where) {
        Predicate<IntoSettings> hashes =
                item -> item.columns().stream().anyMatch(column -> column.has(Rule.Hash.class));
        return into.stream()
                .filter(item -> Objects.requireNonNullElse(item.side(), side) == where)
                .anyMatch(item ->
                        hashes.test(item) || (item.audit() && into.stream().anyMatch(hashes)));
    }

    /** The source columns, as they were typed, that are hashed or removed where the others are copied. */
    public Set<String> withheld() {
        boolean inherited = into.stream().anyMatch(item -> item.audit() && item.copyOthers());
        return into.stream()
                .filter(item -> inherited || item.copyOthers())
                .flatMap(item -> item.columns().stream())
                .flatMap(column -> column.has(Rule.Remove.class) ? Stream.of(column.name()) : column.hashed())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The source columns, as they were typed, that any rule copies or hashes. */
    public Set<String> copied() {
        return into.stream()
                .flatMap(item -> item.columns().stream())
                .flatMap(column -> Stream.concat(
                        column.hashed(),
                        column.rules().values().stream()
                                .flatMap(rule ->
                                        rule instanceof Rule.Copy copy ? Stream.of(copy.column()) : Stream.empty())))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
