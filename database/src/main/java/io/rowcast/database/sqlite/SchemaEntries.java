package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The rows of {@code sqlite_master} at one moment. Triggers are listed oldest first. */
final class SchemaEntries {
    static final String OWN_PREFIX = "rowcast_";

    private static final String QUERY =
            "SELECT type, name, tbl_name, coalesce(sql, ''), rowid FROM sqlite_master WHERE %s ORDER BY rowid";

    private final Map<String, List<Entry>> triggersByTable = new HashMap<>();
    private final NavigableMap<String, Entry> triggersByName = new TreeMap<>();
    private final Map<String, Entry> named = new HashMap<>();

    /** A table, index, view or trigger. A newer one has a higher {@code place}. */
    record Entry(String type, String name, String table, String sql, long place) {
        boolean isOwn() {
            return name.startsWith(OWN_PREFIX);
        }

        boolean isOn(String tableName) {
            return Names.smallAscii(table).equals(Names.smallAscii(tableName));
        }
    }

    SchemaEntries(Connection connection) throws SQLException {
        this(Sql.list(connection, QUERY.formatted("1"), SchemaEntries::entry));
    }

    private SchemaEntries(List<Entry> entries) {
        for (Entry entry : entries) {
            if (entry.type().equals("trigger")) {
                triggersByName.put(entry.name(), entry);
                triggersByTable
                        .computeIfAbsent(Names.smallAscii(entry.table()), table -> new ArrayList<>())
                        .add(entry);
            } else {
                named.put(Names.smallAscii(entry.name()), entry);
            }
        }
    }

    /** Only one table, with its indexes and triggers. */
    static SchemaEntries ofTable(Connection connection, String table) throws SQLException {
        return new SchemaEntries(
                Sql.list(connection, QUERY.formatted("tbl_name = ? COLLATE NOCASE"), SchemaEntries::entry, table));
    }

    private static Entry entry(ResultSet row) throws SQLException {
        return new Entry(row.getString(1), row.getString(2), row.getString(3), row.getString(4), row.getLong(5));
    }

    /** Moves on with each change of the schema, and back if that is undone. */
    static long version(Connection connection) throws SQLException {
        return Sql.one(connection, "PRAGMA schema_version", row -> row.getLong(1));
    }

    static boolean hasTable(Connection connection, String name) throws SQLException {
        return Sql.test(
                connection, "SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?)", name);
    }

    static boolean isReserved(String name) {
        return Names.smallAscii(name).startsWith("sqlite_")
                || Names.smallAscii(name).startsWith(OWN_PREFIX);
    }

    /** The folded names of the tables, indexes and views, which share one name space. */
    Set<String> names() {
        return named.keySet();
    }

    String sql(String name) {
        return requireNonNull(named.get(Names.smallAscii(name))).sql();
    }

    /** Whether a definition holds this word of small letters. False if there is none of that name. */
    boolean mentions(String name, String word) {
        Entry entry = named.get(Names.smallAscii(name));
        return entry != null && Names.smallAscii(entry.sql()).contains(word);
    }

    /** Whether the entry was created after the table, index or view of this name. False if there is none. */
    boolean follows(Entry entry, String name) {
        Entry other = named.get(Names.smallAscii(name));
        return other != null && entry.place() > other.place();
    }

    List<Entry> triggersOn(String table) {
        return triggersByTable.getOrDefault(Names.smallAscii(table), List.of());
    }

    List<Entry> triggersStartingWith(String prefix) {
        return triggersByName.subMap(prefix, prefix + Character.MAX_VALUE).values().stream()
                .sorted(Comparator.comparingLong(Entry::place))
                .toList();
    }
}
