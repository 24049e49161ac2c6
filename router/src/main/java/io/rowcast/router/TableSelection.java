package io.rowcast.router;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.config.Input;
import io.rowcast.config.Location;
import io.rowcast.config.Section;
import io.rowcast.config.Setting;
import io.rowcast.config.Type;
import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A pipe's {@code tables} and {@code exclude}.
 *
 * @param excludesAbsent whether {@code exclude} may name a table that the source lacks
 * @param <T> the settings that an item of {@code tables} gives its tables
 */
public record TableSelection<T>(
        List<Item<T>> tables, List<TablePattern> exclude, Location location, boolean excludesAbsent) {
    public static final Input<List<TablePattern>> EXCLUDE = Input.of(
                    "exclude",
                    new Type<>(Type.NAME.shape(), item -> new TablePattern(item.name(), item.location())).listOrNone(),
                    "The tables to leave out of a pattern, by name or by pattern.")
            .in(Input.Part.FROM);

    public TableSelection(List<Item<T>> tables, List<TablePattern> exclude, Location location) {
        this(tables, exclude, location, false);
    }

    /** For a source that shows only the tables which the pipe selects. */
    public TableSelection<T> chosenElsewhere(UnaryOperator<T> change) {
        return new TableSelection<>(
                tables.stream()
                        .map(item -> new Item<>(item.pattern(), change.apply(item.settings())))
                        .toList(),
                exclude,
                location,
                true);
    }

    /** An item of {@code tables}. */
    public record Item<T>(TablePattern pattern, T settings) {}

    /** Reads {@link #EXCLUDE} beside a pipe's {@code tables}. {@code readItem} reads one item of {@code tables}. */
    public static <T> TableSelection<T> read(Section pipe, Function<Setting, Item<T>> readItem) {
        Setting tables = pipe.required("tables");
        List<TablePattern> exclude = pipe.find(EXCLUDE).orElse(List.of());
        List<Item<T>> items = new ArrayList<>();
        for (Setting setting : tables.list()) {
            Item<T> item = readItem.apply(setting);
            if (setting.isMap() && !item.pattern().isName()) {
                requireReachable(item.pattern(), items, setting);
            }
            items.add(item);
        }
        return new TableSelection<>(List.copyOf(items), exclude, tables.location());
    }

    /** Its rules, which may be masks, would never apply. */
    private static <T> void requireReachable(TablePattern pattern, List<Item<T>> earlier, Setting setting) {
        earlier.stream()
                .map(Item::pattern)
                .filter(wider -> wider.covers(pattern))
                .forEach(wider -> setting.refuse(
                        "the settings of \"" + pattern.text() + "\" would never count, since \"" + wider.text()
                                + "\" takes its tables first",
                        "put the narrower pattern first"));
    }

    /**
     * The selected tables with their settings, in the order of the items. A name overrides every pattern, in either
     * list, and of several patterns the first counts.
     */
    public Map<TableName, T> resolve(Collection<TableName> available, String ownSchema, Consumer<Problem> problems) {
        TableIndex index = new TableIndex(available, ownSchema);
        Function<TablePattern, List<TableName>> required = pattern -> {
            List<TableName> found = index.select(pattern);
            if (found.isEmpty() && pattern.isName()) {
                problems.accept(absent(pattern, available));
            }
            return found;
        };
        Set<TableName> excludedByName = new HashSet<>();
        Set<TableName> excluded = new HashSet<>();
        for (TablePattern pattern : exclude) {
            (pattern.isName() ? excludedByName : excluded)
                    .addAll(excludesAbsent ? index.select(pattern) : required.apply(pattern));
        }
        excluded.addAll(excludedByName);
        Map<TableName, T> selected = new LinkedHashMap<>();
        Set<TableName> named = new HashSet<>();
        for (Item<T> item : tables) {
            Location at = item.pattern().location();
            for (TableName table : required.apply(item.pattern())) {
                if (!item.pattern().isName()) {
                    if (!excluded.contains(table)) {
                        selected.putIfAbsent(table, item.settings());
                    }
                } else if (excludedByName.contains(table)) {
                    problems.accept(at.problem(
                            "table " + table + " is named in both `tables` and `exclude`", "remove it from one"));
                } else if (!named.add(table)) {
                    problems.accept(at.problem(
                            "table " + table + " is named twice",
                            "name it once; `into` sends a table to several target tables"));
                } else {
                    selected.put(table, item.settings());
                }
            }
        }
        if (selected.isEmpty()
                && tables.stream().noneMatch(item -> item.pattern().isName())) {
            problems.accept(location.problem(
                    "`tables` ("
                            + tables.stream().map(item -> item.pattern().text()).collect(joining(", "))
                            + ") selects no table of the source" + (available.isEmpty() ? ", which has none" : ""),
                    "check the link's URL, the patterns and `exclude`; a pattern without a schema looks only in "
                            + ownSchema + ", and \"*.*\" looks in every schema"));
        }
        return selected;
    }

    /** As {@link #resolve}, for a source whose tables come one by one, so that it is no problem if an item has none yet. */
    public Map<TableName, T> resolveSoFar(
            Collection<TableName> available, String ownSchema, Consumer<Problem> problems) {
        TableIndex index = new TableIndex(available, ownSchema);
        List<Item<T>> present = tables.stream()
                .filter(item -> !index.select(item.pattern()).isEmpty())
                .toList();
        return present.isEmpty()
                ? new LinkedHashMap<>()
                : new TableSelection<>(present, exclude, location, true).resolve(available, ownSchema, problems);
    }

    /** The items of {@code tables} that take none of these. */
    public List<Item<T>> unmatched(Collection<TableName> available, String ownSchema) {
        TableIndex index = new TableIndex(available, ownSchema);
        return tables.stream()
                .filter(item -> index.select(item.pattern()).isEmpty())
                .toList();
    }

    /** Whether an item of {@code tables} gives a name that is none of these. */
    public boolean lacksAny(Collection<TableName> available, String ownSchema) {
        return unmatched(available, ownSchema).stream()
                .anyMatch(item -> item.pattern().isName());
    }

    /** Those of these tables that an item of {@code tables} gives by name. */
    public Set<TableName> named(Collection<TableName> available, String ownSchema) {
        TableIndex index = new TableIndex(available, ownSchema);
        return tables.stream()
                .map(Item::pattern)
                .filter(TablePattern::isName)
                .flatMap(pattern -> index.select(pattern).stream())
                .collect(toSet());
    }

    private static Problem absent(TablePattern name, Collection<TableName> available) {
        return name.location()
                .problem(
                        "the source has no table " + name.text()
                                + nearest(name.text(), available)
                                        .map(other -> "; the nearest is " + other)
                                        .orElse(""),
                        "correct the name, or remove it");
    }

    /** A table of that very name in another schema is a likelier meaning than any spelling. */
    private static Optional<String> nearest(String typed, Collection<TableName> available) {
        return available.stream()
                .filter(table -> table.name().equalsIgnoreCase(typed))
                .map(TableName::toString)
                .findFirst()
                .or(() -> Names.nearest(
                        typed, available.stream().map(TableName::toString).toList()));
    }
}
