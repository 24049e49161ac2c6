package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The user's tables at one moment. It finds a name in any letter case, as SQLite does. */
final class Catalog {
    private static final String TABLES =
            "SELECT name FROM pragma_table_list%s WHERE schema = 'main' AND type = 'table'";
    private static final Sql.Mapper<String> NAME = row -> row.getString(1);

    private final Connection connection;
    private final SchemaEntries schema;
    private final Map<String, String> spellings = new TreeMap<>();
    private final Map<String, TableLayout> layouts = new HashMap<>();
    private @Nullable Map<String, Set<String>> children;

    /** One column of a foreign key, as {@code pragma_foreign_key_list} spells it. */
    private record Reference(
            int id, String parent, String column, @Nullable String parentColumn, String onDelete, String onUpdate) {}

    Catalog(Connection connection) throws SQLException {
        this(connection, new SchemaEntries(connection), Sql.list(connection, TABLES.formatted(""), NAME));
    }

    /** One that knows no other table, and so does not read their definitions. */
    static Catalog ofTable(Connection connection, String name) throws SQLException {
        return new Catalog(
                connection,
                SchemaEntries.ofTable(connection, name),
                Sql.list(connection, TABLES.formatted("(?)"), NAME, name));
    }

    private Catalog(Connection connection, SchemaEntries schema, List<String> names) {
        this.connection = connection;
        this.schema = schema;
        for (String name : names) {
            if (!SchemaEntries.isReserved(name)) {
                spellings.put(Names.smallAscii(name), name);
            }
        }
    }

    SchemaEntries schema() {
        return schema;
    }

    List<TableName> tableNames() {
        return spellings.values().stream().map(TableName::of).toList();
    }

    Optional<TableLayout> layout(String spelling) throws SQLException {
        String name = spellings.get(Names.smallAscii(spelling));
        if (name != null && !layouts.containsKey(name)) {
            layouts.put(name, TableLayout.read(connection, name, schema));
        }
        return Optional.ofNullable(layouts.get(name));
    }

    Optional<Table> table(String spelling) throws SQLException {
        Optional<TableLayout> layout = layout(spelling);
        return layout.isEmpty() ? Optional.empty() : Optional.of(layout.get().table(foreignKeys(layout.get())));
    }

    /** The foreign keys, of any table, that refer to these tables. */
    List<ForeignKey> referencesTo(Collection<TableName> parents) throws SQLException {
        Set<String> wanted =
                parents.stream().map(name -> Names.smallAscii(name.name())).collect(toSet());
        List<ForeignKey> found = new ArrayList<>();
        Set<String> referring = new TreeSet<>();
        for (String parent : wanted) {
            referring.addAll(children().getOrDefault(parent, Set.of()));
        }
        for (String child : referring) {
            foreignKeys(layout(child).orElseThrow()).stream()
                    .filter(key -> wanted.contains(Names.smallAscii(key.parent().name())))
                    .forEach(found::add);
        }
        return found;
    }

    /** By table, those that refer to it. All names are folded. */
    private Map<String, Set<String>> children() throws SQLException {
        if (children == null) {
            Map<String, Set<String>> found = new HashMap<>();
            for (String child : spellings.keySet()) {
                for (Reference reference : references(child)) {
                    found.computeIfAbsent(Names.smallAscii(reference.parent()), parent -> new HashSet<>())
                            .add(child);
                }
            }
            children = found;
        }
        return children;
    }

    /** SQLite numbers foreign keys from the last declared, so this is the order of declaration. */
    private List<Reference> references(String child) throws SQLException {
        return Sql.list(
                connection,
                """
                SELECT id, "table", "from", "to", on_delete, on_update
                FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq""",
                row -> new Reference(
                        row.getInt(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6)),
                child);
    }

    /** Leaves out those whose parent key does not exist, which SQLite accepts but can never enforce. */
    private List<ForeignKey> foreignKeys(TableLayout child) throws SQLException {
        Map<Integer, List<Reference>> keys = references(child.name()).stream()
                .collect(Collectors.groupingBy(Reference::id, LinkedHashMap::new, Collectors.toList()));
        Iterator<ForeignKey.Timing> timings = timings(child).iterator();
        List<ForeignKey> found = new ArrayList<>();
        for (List<Reference> parts : keys.values()) {
            ForeignKey.Timing timing = timings.next();
            layout(parts.get(0).parent())
                    .map(parent -> foreignKey(child, parent, parts, timing))
                    .ifPresent(found::add);
        }
        return found;
    }

    private static @Nullable ForeignKey foreignKey(
            TableLayout child, TableLayout parent, List<Reference> parts, ForeignKey.Timing timing) {
        Reference first = parts.get(0);
        List<String> columns = spelled(child, parts.stream().map(Reference::column));
        List<String> parentColumns = first.parentColumn() == null
                ? parent.primaryKey()
                : spelled(parent, parts.stream().map(Reference::parentColumn));
        boolean unique = Stream.concat(
                        Stream.of(parent.primaryKey()),
                        parent.uniqueIndexes().stream().map(IndexLayout::columns))
                .anyMatch(key -> Set.copyOf(key).equals(Set.copyOf(parentColumns)));
        if (!unique || parentColumns.size() != columns.size()) {
            return null;
        }
        return new ForeignKey(
                child.name() + "_" + String.join("_", columns) + "_fkey",
                TableName.of(child.name()),
                columns,
                TableName.of(parent.name()),
                parentColumns,
                ForeignKey.Action.valueOf(first.onDelete().replace(' ', '_')),
                ForeignKey.Action.valueOf(first.onUpdate().replace(' ', '_')),
                timing);
    }

    private static List<String> spelled(TableLayout table, Stream<String> names) {
        return names.flatMap(name -> table.column(name).stream())
                .map(Column::name)
                .toList();
    }

    private static List<ForeignKey.Timing> timings(TableLayout table) {
        List<ForeignKey.Timing> timings = new ArrayList<>();
        for (Phrase item : table.body().items()) {
            for (int at = 0; at < item.size(); at++) {
                if (item.hasAt(at, "REFERENCES")) {
                    timings.add(ForeignKey.Timing.IMMEDIATE);
                } else if (item.hasAt(at, "DEFERRABLE", "INITIALLY", "DEFERRED")
                        && !item.hasAt(at - 1, "NOT")
                        && !timings.isEmpty()) {
                    timings.set(timings.size() - 1, ForeignKey.Timing.DEFERRED);
                }
            }
        }
        return timings;
    }
}
