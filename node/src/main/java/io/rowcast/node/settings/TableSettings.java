package io.rowcast.node.settings;

import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Shape;
import io.rowcast.config.Type;
import io.rowcast.feed.folder.FeedTable;
import io.rowcast.ldap.source.SearchSettings;
import io.rowcast.ldap.target.EntrySettings;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.router.RouteSettings;
import io.rowcast.router.TablePattern;
import io.rowcast.router.TableSelection;
import io.rowcast.transform.MappingSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What an item of {@code tables} says about its tables: who gets their rows, and in what shape.
 *
 * @param feed for a pipe from a folder
 * @param search for a pipe from a directory
 * @param entries for a pipe to a directory, one for each item of {@code into}
 * @param toServer whether its rows may become entries of a directory server, here or at another node
 */
public record TableSettings(
        RouteSettings routes,
        MappingSettings mapping,
        ModeSettings modes,
        ConflictSettings conflicts,
        Optional<FeedTable> feed,
        Optional<SearchSettings> search,
        List<EntrySettings> entries,
        boolean toServer) {
    public static final Input<String> NAME = Input.of("name", Type.NAME, "A table's name, or a pattern.")
            .required()
            .in(Input.Part.FROM);

    static final Shape.Keys KEYS = keys(true, true);

    /** The inputs of an item, with or without those that only a pipe from a folder or a directory has. */
    public static Shape.Keys keys(boolean fromFolder, boolean fromDirectory) {
        return Shape.Keys.of(
                "Table",
                "configuration.md",
                List.of(NAME),
                RouteSettings.KEYS,
                MappingSettings.keys(EntrySettings.KEYS),
                ModeSettings.KEYS,
                ConflictSettings.KEYS,
                fromFolder ? FeedTable.KEYS : List.of(),
                fromDirectory ? SearchSettings.KEYS : List.of());
    }

    static TableSettings plain(MappingSettings mapping) {
        return new TableSettings(
                RouteSettings.NONE,
                mapping,
                ModeSettings.plain(mapping.location()),
                ConflictSettings.none(mapping.location()),
                Optional.empty(),
                Optional.empty(),
                List.of(),
                false);
    }

    TableSettings unrouted() {
        return new TableSettings(RouteSettings.NONE, mapping, modes, conflicts, feed, search, entries, toServer);
    }

    static TableSelection.Item<TableSettings> read(Setting item, MappingSettings.Side side, Ends ends) {
        Location location = item.location();
        if (!item.isMap()) {
            requireNothingToDeclare(item, ends);
            return new TableSelection.Item<>(
                    new TablePattern(item.name(), location), plain(MappingSettings.plain(location)));
        }
        Section table = item.section(KEYS);
        TablePattern pattern = new TablePattern(table.required(NAME).name(), location);
        String name = pattern.text();
        if (!pattern.isName()) {
            requireNothingToDeclare(table.required(NAME), ends);
        }
        List<EntrySettings> entries = new ArrayList<>();
        List<Section> items = new ArrayList<>();
        MappingSettings mapping = MappingSettings.read(table, side, location, EntrySettings.KEYS, (into, section) -> {
            items.add(section);
            if (!applies(ends.isToDirectory(), ends.isToNode(), section, EntrySettings.KEYS, "to a directory")) {
                return into;
            }
            EntrySettings entry = IntoDirectory.read(ends, name, into, section);
            entries.add(entry);
            return into.alsoCopying(entry.unlisted());
        });
        if (ends.isToDirectory() && entries.size() < Math.max(1, mapping.into().size())) {
            refuseWithoutEntries(item);
        }
        return new TableSelection.Item<>(
                pattern,
                new TableSettings(
                        RouteSettings.read(table),
                        mapping,
                        ModeSettings.read(table, location, ends.progressColumn()),
                        ConflictSettings.read(table, location),
                        applies(ends.isFromFolder(), ends.isFromNode(), table, FeedTable.KEYS, "from a folder")
                                ? Optional.of(FeedTable.read(name, mapping.key(), table, location))
                                : Optional.empty(),
                        applies(ends.isFromDirectory(), false, table, SearchSettings.KEYS, "from a directory")
                                ? Optional.of(SearchSettings.read(
                                        ends.pipe(),
                                        name,
                                        mapping.key(),
                                        mapping.copied(),
                                        mapping.withheld(),
                                        table,
                                        location))
                                : Optional.empty(),
                        entries,
                        ends.mayBeToServer() && items.stream().anyMatch(EntrySettings::isIn)));
    }

    /** Refuses the keys in a pipe that they do not apply to. */
    private static boolean applies(
            boolean applies, boolean mayElsewhere, Section section, List<Input<?>> keys, String pipes) {
        for (Input<?> key : applies || mayElsewhere ? List.<Input<?>>of() : keys) {
            section.optional(key)
                    .ifPresent(stray -> stray.refuse(
                            stray.label() + " is only for a pipe " + pipes, "remove it, or correct the link's `url`"));
        }
        return applies;
    }

    /** Only a database has a catalog, in which a name or a pattern alone finds tables. */
    private static void requireNothingToDeclare(Setting name, Ends ends) {
        if (ends.isFromFolder()) {
            name.refuse(
                    "a folder has no tables but those that the pipe declares",
                    "write each as {name: person, file: \"person*.txt\", key: [ID]}");
        } else if (ends.isFromDirectory()) {
            name.refuse(
                    "a directory has no tables but those that the pipe declares",
                    "write each as {name: staff, base_dn: \"ou=people,dc=example,dc=org\", key: [uid]}");
        } else if (ends.isToDirectory()) {
            refuseWithoutEntries(name);
        }
    }

    private static void refuseWithoutEntries(Setting item) {
        item.refuse(
                "a table that goes to a directory must say which entries its rows become",
                "name it, and give each item of its `into` a `dn` and `object_classes`");
    }
}
