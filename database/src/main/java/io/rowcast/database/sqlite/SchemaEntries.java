package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The rows of {@code sqlite_master} at one moment, oldest first. */
final class SchemaEntries {
    static final String OWN_PREFIX = "rowcast_";

    private final List<Entry> entries;
    private final Map<String, Entry> named = new HashMap<>();

    /** A table, index, view or trigger. */
    record Entry(String type, String name, String table, String sql) {
        boolean isOwn() {
            return name.startsWith(OWN_PREFIX);
        }

        boolean isOn(String tableName) {
            return Names.smallAscii(table).equals(Names.smallAscii(tableName));
        }
    }

    SchemaEntries(Connection connection) throws SQLException {
        entries = Sql.list(
                connection,
                "SELECT type, name, tbl_name, coalesce(sql, '') FROM sqlite_master ORDER BY rowid",
                row -> new Entry(row.getString(1), row.getString(2), row.getString(3), row.getString(4)));
        entries.stream()
                .filter(entry -> !entry.type().equals("trigger"))
                .forEach(entry -> named.put(Names.smallAscii(entry.name()), entry));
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
        return other != null && entries.indexOf(entry) > entries.indexOf(other);
    }

    List<Entry> triggers() {
        return entries.stream().filter(entry -> entry.type().equals("trigger")).toList();
    }
}
