package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.database.Views;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the definitions of the tables in a link's database. */
final class Catalog {
    private static final Pattern QUOTED = Pattern.compile("(?s)'(.*)'");
    private static final Pattern REMARK = Pattern.compile(" /\\*[^']*\\*/$");
    private static final Pattern NOW = Pattern.compile("(?i)current_timestamp(\\(\\d?\\))?");

    private final Server server;
    private final Connection connection;

    /** A drain reads every column, and few declarations differ. */
    private final Map<String, ColumnType> types = new HashMap<>();

    Catalog(Server server, Connection connection) {
        this.server = server;
        this.connection = connection;
    }

    /** The storage engine of each of the user's tables. */
    Map<TableName, String> engines() throws SQLException {
        Map<TableName, String> engines = engines(null);
        for (TableName name : Objects.requireNonNullElse(server.lastRead().get(), Map.<TableName, Table>of())
                .keySet()) {
            if (!engines.containsKey(name)) {
                Optional.ofNullable(engines(name).get(name)).ifPresent(engine -> engines.put(name, engine));
            }
        }
        return engines;
    }

    private Map<TableName, String> engines(@Nullable TableName only) throws SQLException {
        Map<TableName, String> engines = new LinkedHashMap<>();
        list(only, """
                SELECT table_name, CASE table_type WHEN 'BASE TABLE' THEN coalesce(engine, '') ELSE 'system versioning' END
                FROM information_schema.tables
                WHERE table_schema = database() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') %s ORDER BY 1""", row -> Map.entry(row.getString(1), row.getString(2))).stream()
                .filter(table -> !table.getKey().startsWith("rowcast_"))
                .forEach(table -> engines.put(TableName.of(table.getKey()), table.getValue()));
        return engines;
    }

    /**
     * Every table. A query of the whole catalog passes over a table whose files ALTER TABLE is just replacing, and several
     * queries may straddle a change. A query of one table waits instead. So each table that differs from the last reading
     * is read by itself until it stands still.
     */
    Map<TableName, Table> tables() throws SQLException {
        Map<TableName, Table> last = server.lastRead().get();
        Map<TableName, Table> earlier = last == null ? tables(null) : last;
        Map<TableName, Table> tables = tables(null);
        for (TableName name : Stream.concat(earlier.keySet().stream(), tables.keySet().stream())
                .distinct()
                .toList()) {
            if (!Objects.equals(earlier.get(name), tables.get(name))) {
                Table steady = steady(name);
                tables.compute(name, (same, unsteady) -> steady);
            }
        }
        server.lastRead().set(Map.copyOf(tables));
        return tables;
    }

    /** A table, if it is there, and those whose cascades can reach it. */
    Map<TableName, Table> withAncestors(TableName name) throws SQLException {
        Map<TableName, Table> tables = new HashMap<>();
        Deque<TableName> next = new ArrayDeque<>(List.of(name));
        while (!next.isEmpty()) {
            TableName each = next.remove();
            Table table = tables.containsKey(each) ? null : steady(each);
            if (table != null) {
                tables.put(each, table);
                table.foreignKeys().stream().filter(ForeignKey::changesChildren).forEach(key -> next.add(key.parent()));
            }
        }
        return tables;
    }

    private @Nullable Table steady(TableName name) throws SQLException {
        Table before;
        Table now = tables(name).get(name);
        do {
            before = now;
            now = tables(name).get(name);
        } while (!Objects.equals(before, now));
        return now;
    }

    /** The catalog compares names without regard to case, so they are matched here instead. */
    private Map<TableName, Table> tables(@Nullable TableName only) throws SQLException {
        Map<String, List<Column>> columns = columns(only);
        Map<String, List<IndexPart>> indexes = byTable(
                only,
                """
                SELECT table_name, index_name, non_unique, coalesce(column_name, ''), index_type, sub_part IS NOT NULL
                FROM information_schema.statistics WHERE table_schema = database() %s ORDER BY index_name, seq_in_index""",
                row -> new IndexPart(
                        row.getString(2), !row.getBoolean(3), row.getString(4), row.getString(5), row.getBoolean(6)));
        Map<TableName, List<ForeignKey>> keys =
                foreignKeys(only).stream().collect(Collectors.groupingBy(ForeignKey::child));
        Map<TableName, Table> tables = new LinkedHashMap<>();
        for (TableName name : engines(only).keySet()) {
            List<Index> all = indexes(name, indexes.getOrDefault(name.name(), List.of()));
            if (columns.containsKey(name.name())) {
                tables.put(
                        name,
                        new Table(
                                name,
                                MariaDatabase.ENGINE,
                                columns.get(name.name()),
                                all.stream()
                                        .filter(Catalog::isPrimary)
                                        .flatMap(index -> index.columns().stream())
                                        .toList(),
                                all.stream().filter(index -> !isPrimary(index)).toList(),
                                keys.getOrDefault(name, List.of())));
            }
        }
        return tables;
    }

    static Views views(Server server) {
        return new Views(server.subject(), server.call(connection -> new Catalog(server, connection).viewNames()));
    }

    private List<TableName> viewNames() throws SQLException {
        return Sql.list(connection, """
                SELECT table_name FROM information_schema.tables
                WHERE table_schema = database() AND table_type = 'VIEW' AND left(table_name, 8) <> 'rowcast_' ORDER BY 1""", row -> TableName.of(row.getString(1)));
    }

    /** Leaves out a view that the server can no longer make sense of. */
    Map<TableName, Table> describeViews(Collection<TableName> names) throws SQLException {
        Map<TableName, Table> views = new LinkedHashMap<>();
        for (TableName name : viewNames().stream().filter(names::contains).toList()) {
            Optional.ofNullable(columns(name).get(name.name()))
                    .ifPresent(columns -> views.put(name, Views.table(name, MariaDatabase.ENGINE, columns)));
        }
        return views;
    }

    private Map<String, List<Column>> columns(@Nullable TableName only) throws SQLException {
        return byTable(only, """
                SELECT table_name, column_name, column_type, collation_name, is_nullable, extra, column_default,
                       generation_expression
                FROM information_schema.columns WHERE table_schema = database() %s ORDER BY ordinal_position""", this::column);
    }

    /** The columns that have ON UPDATE CURRENT_TIMESTAMP. */
    List<String> selfUpdating(TableName table) throws SQLException {
        return byTable(table, """
                SELECT table_name, column_name FROM information_schema.columns
                WHERE table_schema = database() %s AND instr(lower(extra), 'on update') > 0
                ORDER BY ordinal_position""", row -> row.getString(2)).values().stream()
                .flatMap(List::stream)
                .toList();
    }

    private record IndexPart(String index, boolean unique, String column, String method, boolean prefix) {
        /** The server names an index after its column, which elsewhere would take a name that a table may need. */
        String nameIn(TableName table) {
            return index.equals(column) ? table.name() + "_" + index + "_idx" : index;
        }
    }

    private static boolean isPrimary(Index index) {
        return index.name().equals("PRIMARY");
    }

    /** An index on the start of long values is none that another engine could make on the whole of them. */
    private static List<Index> indexes(TableName table, List<IndexPart> parts) {
        return parts.stream()
                .collect(Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(index -> index.stream()
                        .allMatch(part -> !part.column().isEmpty()
                                && part.method().matches("BTREE|HASH")
                                && (part.unique() || !part.prefix())))
                .map(index -> new Index(
                        index.get(0).nameIn(table),
                        index.get(0).unique(),
                        index.stream().map(IndexPart::column).toList(),
                        null))
                .toList();
    }

    private Column column(ResultSet row) throws SQLException {
        String collation = row.getString(4);
        String declared =
                REMARK.matcher(row.getString(3)).replaceFirst("") + (collation == null ? "" : " COLLATE " + collation);
        String extra = row.getString(6);
        boolean computed = extra.contains("STORED GENERATED") || extra.contains("VIRTUAL GENERATED");
        return new Column(
                row.getString(2),
                types.computeIfAbsent(declared, text -> Declared.of(text).type()),
                declared,
                row.getString(5).equals("YES"),
                computed
                        ? Column.Origin.COMPUTED
                        : extra.contains("auto_increment") ? Column.Origin.COUNTER : Column.Origin.PLAIN,
                computed ? row.getString(8) : standardDefault(row.getString(7), extra));
    }

    /** MariaDB gives a default as SQL with backslash escapes; MySQL gives a constant bare. */
    private @Nullable String standardDefault(@Nullable String given, String extra) {
        if (given == null || (server.isMariadb() && given.equals("NULL"))) {
            return null;
        } else if (NOW.matcher(given).matches()) {
            return "CURRENT_TIMESTAMP";
        } else if (!server.isMariadb()) {
            return extra.contains("DEFAULT_GENERATED") || given.matches("b'[01]+'|0x\\p{XDigit}+")
                    ? given
                    : Codec.quoted(given);
        }
        Matcher quoted = QUOTED.matcher(given);
        return quoted.matches() ? Codec.quoted(Declared.unescape(quoted.group(1))) : given;
    }

    List<ForeignKey> foreignKeys() throws SQLException {
        return foreignKeys(null);
    }

    private List<ForeignKey> foreignKeys(@Nullable TableName only) throws SQLException {
        Map<String, List<List<String>>> parts = byTable(
                only,
                """
                SELECT table_name, constraint_name, column_name, referenced_table_name, referenced_column_name,
                       CASE referenced_table_schema WHEN database() THEN '' ELSE referenced_table_schema END
                FROM information_schema.key_column_usage
                WHERE table_schema = database() AND referenced_table_name IS NOT NULL %s ORDER BY ordinal_position""",
                row -> List.of(
                        row.getString(2), row.getString(3), row.getString(4), row.getString(5), row.getString(6)));
        List<ForeignKey> keys =
                list(only, """
                        SELECT table_name, constraint_name, delete_rule, update_rule FROM information_schema.referential_constraints
                        WHERE constraint_schema = database() %s ORDER BY 1, 2""", row -> foreignKey(row, parts.getOrDefault(row.getString(1), List.of()))).stream()
                        .flatMap(Optional::stream)
                        .collect(Collectors.toCollection(ArrayList::new));
        Set<String> withHiddenActions = new TreeSet<>(parts.keySet());
        keys.forEach(key -> withHiddenActions.remove(key.child().name()));
        for (String table : withHiddenActions) {
            keys.addAll(new ShownKeys(server, connection).of(TableName.of(table)));
        }
        return keys;
    }

    private static Optional<ForeignKey> foreignKey(ResultSet row, List<List<String>> ofTable) throws SQLException {
        String name = row.getString(2);
        List<List<String>> parts =
                ofTable.stream().filter(part -> part.get(0).equals(name)).toList();
        return parts.isEmpty()
                ? Optional.empty()
                : Optional.of(new ForeignKey(
                        name,
                        TableName.of(row.getString(1)),
                        parts.stream().map(part -> part.get(1)).toList(),
                        new TableName(parts.get(0).get(4), parts.get(0).get(2)),
                        parts.stream().map(part -> part.get(3)).toList(),
                        action(row.getString(3)),
                        action(row.getString(4)),
                        ForeignKey.Timing.IMMEDIATE));
    }

    /** InnoDB has one way to refuse, under three names. */
    static ForeignKey.Action action(String rule) {
        return switch (rule) {
            case "CASCADE" -> ForeignKey.Action.CASCADE;
            case "SET NULL" -> ForeignKey.Action.SET_NULL;
            default -> ForeignKey.Action.NO_ACTION;
        };
    }

    /** Whether this session may read every table. SHOW GRANTS would also list a grant that is not yet in force for it. */
    boolean seesEveryTable() throws SQLException {
        try {
            Sql.execute(connection, "SELECT 1 FROM rowcast_no_such_table");
            return false;
        } catch (SQLException failure) {
            if (failure.getErrorCode() != MariaErrors.NO_TABLE && failure.getErrorCode() != MariaErrors.TABLE_DENIED) {
                throw failure;
            }
            return failure.getErrorCode() == MariaErrors.NO_TABLE;
        }
    }

    /** A trigger. {@code moment} is as in {@code BEFORE DELETE}. */
    record Trigger(String name, TableName table, String moment, String created) {
        boolean isOwn() {
            return name.startsWith("rowcast_");
        }
    }

    /** The triggers, in the order in which they fire. */
    List<Trigger> triggers() throws SQLException {
        return triggersWhere("TRUE");
    }

    /** Those of a few tables, which the server finds without reading the rest. */
    List<Trigger> triggers(Set<TableName> tables) throws SQLException {
        List<Trigger> triggers = new ArrayList<>();
        for (TableName table : tables) {
            triggersWhere("event_object_table = ?", table.name()).stream()
                    .filter(trigger -> trigger.table().equals(table))
                    .forEach(triggers::add);
        }
        return triggers;
    }

    private List<Trigger> triggersWhere(String condition, Object... parameters) throws SQLException {
        return Sql.list(
                connection,
                """
                SELECT trigger_name, event_object_table, concat(action_timing, ' ', event_manipulation), concat('', created)
                FROM information_schema.triggers WHERE event_object_schema = database() AND %s
                ORDER BY action_order, 1""".formatted(condition),
                row -> new Trigger(
                        row.getString(1),
                        TableName.of(row.getString(2)),
                        row.getString(3),
                        String.valueOf(row.getString(4))),
                parameters);
    }

    List<String> partitions(TableName table) throws SQLException {
        return Sql.list(connection, """
                SELECT partition_name FROM information_schema.partitions
                WHERE table_schema = database() AND table_name = ? AND partition_name IS NOT NULL""", row -> row.getString(1), table.name());
    }

    /** Runs a query for one table or, with null, for all. The condition takes the place of its {@code %s}. */
    private <T> List<T> list(@Nullable TableName only, String sql, Sql.Mapper<T> mapper) throws SQLException {
        return only == null
                ? Sql.list(connection, sql.formatted(""), mapper)
                : Sql.list(connection, sql.formatted("AND table_name = ?"), mapper, only.name());
    }

    private <T> Map<String, List<T>> byTable(@Nullable TableName only, String sql, Sql.Mapper<T> mapper)
            throws SQLException {
        return list(only, sql, row -> Map.entry(row.getString(1), mapper.map(row))).stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }
}
