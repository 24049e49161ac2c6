package io.rowcast.node.settings;

import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.router.TablePattern;
import io.rowcast.router.TableSelection;
import io.rowcast.transform.IntoSettings;
import java.util.List;
import java.util.function.Function;

/**
 * What an item of {@code tables} says about its tables.
 *
 * @param key empty for the table's own key
 * @param into empty for a copy under the same name
 */
public record TableSettings(List<String> key, List<IntoSettings> into, Location location) {
    private static final List<String> UNSUPPORTED = List.of(
            "filter",
            "route",
            "transform_at",
            "origin_column",
            "owner_column",
            "operations",
            "chunk_column",
            "chunk_size",
            "change_flag_column",
            "progress_column",
            "start_from",
            "change_table",
            "file",
            "base_dn",
            "search",
            "conflict",
            "counters");

    static TableSelection.Item<TableSettings> read(Setting item) {
        Location location = item.location();
        if (!item.isMap()) {
            return new TableSelection.Item<>(
                    new TablePattern(item.name(), location), new TableSettings(List.of(), List.of(), location));
        }
        Section table = item.section(List.of("name", "key", "into"), UNSUPPORTED);
        return new TableSelection.Item<>(
                new TablePattern(table.required("name").name(), location),
                new TableSettings(
                        each(table, "key", Setting::name), each(table, "into", IntoSettings::read), location));
    }

    private static <T> List<T> each(Section table, String key, Function<Setting, T> reader) {
        return table.optional(key).map(Setting::list).orElse(List.of()).stream()
                .map(reader)
                .toList();
    }
}
