package io.rowcast.database.postgresql;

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
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads table definitions, with a fixed number of queries however many tables there are. */
final class Catalog {
    /** How the definition of a deferrable unique index begins. Only a constraint can declare one. */
    static final String DEFERRABLE_UNIQUE = "UNIQUE ";

    /** Each column of the tables named by the one parameter, with the type that lies under any domains. */
    static final String BASE_TYPES = """
            WITH RECURSIVE typed AS (
                SELECT attrelid, attnum, atttypid AS type, atttypmod AS modifier FROM pg_attribute
                WHERE attrelid = ANY (ARRAY(SELECT to_regclass(name) FROM unnest(?::text[]) name))
                  AND attnum > 0 AND NOT attisdropped
                UNION ALL
                SELECT attrelid, attnum, typbasetype, typtypmod
                FROM typed JOIN pg_type ON pg_type.oid = type AND typtype = 'd'),
            base AS (SELECT typed.* FROM typed JOIN pg_type ON pg_type.oid = type AND typtype <> 'd')
            """;

    private static final String TABLE_KINDS = "'r', 'p'";
    private static final String VIEW_KINDS = "'v', 'm'";

    private static final String COLUMNS = BASE_TYPES + """
            SELECT nspname, relname, attname, format_type(atttypid, atttypmod) AS declared,
                   format_type(type, modifier) AS base, attnotnull, attidentity, attgenerated,
                   pg_get_expr(adbin, adrelid) AS expression
            FROM base JOIN pg_attribute a USING (attrelid, attnum)
            JOIN pg_class c ON c.oid = attrelid AND relkind IN (%s)
            JOIN pg_namespace n ON n.oid = relnamespace
            LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = a.attnum
            ORDER BY attrelid, a.attnum""";

    private static final String INDEXES = """
            SELECT nspname, c.relname, i.relname AS name, indisprimary, indisunique,
                   indexprs IS NULL AND indpred IS NULL AS plain, pg_get_indexdef(indexrelid) AS definition,
                   (SELECT pg_get_constraintdef(k.oid) FROM pg_constraint k
                    WHERE conrelid = indrelid AND conindid = indexrelid AND contype = 'u' AND condeferrable) AS deferrable,
                   %s AS columns
            FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_class i ON i.oid = indexrelid
            JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE indrelid = ANY (ARRAY(SELECT to_regclass(name) FROM unnest(?::text[]) name))
              AND indisvalid AND NOT indisexclusion
            ORDER BY i.relname""".formatted(columnNames("indrelid", "(indkey::int2[])[0:indnkeyatts - 1]"));

    private static final String FOREIGN_KEYS =
            """
            SELECT conname, n.nspname, c.relname, pn.nspname AS parent_schema, p.relname AS parent,
                   %s AS columns, %s AS parent_columns, confdeltype, confupdtype, condeferrable, condeferred, convalidated
            FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
            WHERE contype = 'f' AND conparentid = 0
            """.formatted(columnNames("conrelid", "conkey"), columnNames("confrelid", "confkey"));

    private static final String AMONG = " = ANY (ARRAY(SELECT to_regclass(name) FROM unnest(?::text[]) name))";

    private final Server server;

    Catalog(Server server) {
        this.server = server;
    }

    private static String columnNames(String table, String numbers) {
        return """
                ARRAY(SELECT attname::text FROM unnest(%s) WITH ORDINALITY part (number, place)
                      JOIN pg_attribute ON attrelid = %s AND attnum = number ORDER BY place)""".formatted(numbers, table);
    }

    List<TableName> tableNames(Connection connection) throws SQLException {
        return names(connection, TABLE_KINDS);
    }

    Views views() {
        return new Views("link " + server.link(), server.call(connection -> names(connection, VIEW_KINDS)));
    }

    Map<TableName, Table> describeViews(Connection connection, Collection<TableName> names) throws SQLException {
        Map<TableName, Table> views = new LinkedHashMap<>();
        byTable(connection, COLUMNS.formatted(VIEW_KINDS), Catalog::column, server.sqlNames(names))
                .forEach((name, columns) -> views.put(name, Views.table(name, PostgresDatabase.ENGINE, columns)));
        return views;
    }

    private List<TableName> names(Connection connection, String kinds) throws SQLException {
        return Sql.list(connection, """
                SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind IN (%s) AND NOT relispartition AND NOT starts_with(relname, 'rowcast_')
                  AND NOT starts_with(nspname, 'pg_') AND nspname <> 'information_schema'
                  AND NOT starts_with(nspname, 'rowcast_state')
                  AND NOT EXISTS (SELECT FROM pg_depend
                                  WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
                ORDER BY nspname, relname""".formatted(kinds), this::tableName);
    }

    Map<TableName, Table> describe(Connection connection, Collection<TableName> names) throws SQLException {
        Object wanted = server.sqlNames(names);
        Map<TableName, List<Column>> columns =
                byTable(connection, COLUMNS.formatted(TABLE_KINDS), Catalog::column, wanted);
        Map<TableName, List<IndexRow>> indexes = byTable(connection, INDEXES, Catalog::index, wanted);
        // Rows may break a key that was never validated, so it says nothing about them.
        Map<TableName, List<ForeignKey>> keys = byTable(
                connection,
                FOREIGN_KEYS + "AND convalidated AND conrelid" + AMONG + " ORDER BY conname",
                this::foreignKey,
                wanted);
        Map<TableName, Table> tables = new LinkedHashMap<>();
        columns.forEach((name, own) -> {
            List<IndexRow> all = indexes.getOrDefault(name, List.of());
            List<String> primaryKey = all.stream()
                    .filter(IndexRow::primary)
                    .flatMap(row -> row.index().columns().stream())
                    .toList();
            List<Index> others = all.stream()
                    .filter(row -> !row.primary())
                    .map(IndexRow::index)
                    .toList();
            tables.put(
                    name,
                    new Table(
                            name,
                            PostgresDatabase.ENGINE,
                            own,
                            primaryKey,
                            others,
                            keys.getOrDefault(name, List.of())));
        });
        return tables;
    }

    /** The foreign keys, of any table, that refer to these. */
    List<ForeignKey> referencesTo(Connection connection, Collection<TableName> names) throws SQLException {
        return Sql.list(connection, FOREIGN_KEYS + "AND confrelid" + AMONG, this::foreignKey, server.sqlNames(names));
    }

    private <T> Map<TableName, List<T>> byTable(Connection connection, String sql, Sql.Mapper<T> mapper, Object names)
            throws SQLException {
        Map<TableName, List<T>> grouped = new LinkedHashMap<>();
        for (Map.Entry<TableName, T> row :
                Sql.list(connection, sql, row -> Map.entry(tableName(row), mapper.map(row)), names)) {
            grouped.computeIfAbsent(row.getKey(), name -> new ArrayList<>()).add(row.getValue());
        }
        return grouped;
    }

    private TableName tableName(ResultSet row) throws SQLException {
        return server.tableName(row.getString("nspname"), row.getString("relname"));
    }

    private static Column column(ResultSet row) throws SQLException {
        String expression = row.getString("expression");
        ColumnType type = PostgresTypes.read(row.getString("base"));
        Column.Origin origin = Column.Origin.PLAIN;
        if (!row.getString("attgenerated").isEmpty()) {
            origin = Column.Origin.COMPUTED;
        } else if (row.getString("attidentity").equals("a")) {
            origin = Column.Origin.STRICT_COUNTER;
        } else if (row.getString("attidentity").equals("d")
                || (expression != null && expression.startsWith("nextval("))) {
            origin = Column.Origin.COUNTER;
            expression = null;
        }
        return new Column(
                row.getString("attname"),
                type,
                row.getString("declared"),
                !row.getBoolean("attnotnull"),
                origin,
                expression);
    }

    private record IndexRow(Index index, boolean primary) {}

    private static IndexRow index(ResultSet row) throws SQLException {
        Matcher using =
                Pattern.compile("(?s)(?:\"[^\"]*+\"|[^\"])*?( USING .*)").matcher(row.getString("definition"));
        String definition = using.matches() ? using.group(1).strip() : null;
        String deferrable = row.getString("deferrable");
        Index index = new Index(
                row.getString("name"),
                row.getBoolean("indisunique"),
                row.getBoolean("plain") ? Server.strings(row, "columns") : List.of(),
                deferrable == null ? definition : deferrable);
        return new IndexRow(index, row.getBoolean("indisprimary"));
    }

    private ForeignKey foreignKey(ResultSet row) throws SQLException {
        ForeignKey.Timing timing =
                row.getBoolean("condeferrable") ? ForeignKey.Timing.DEFERRABLE : ForeignKey.Timing.IMMEDIATE;
        return new ForeignKey(
                row.getString("conname"),
                tableName(row),
                Server.strings(row, "columns"),
                server.tableName(row.getString("parent_schema"), row.getString("parent")),
                Server.strings(row, "parent_columns"),
                action(row.getString("confdeltype")),
                action(row.getString("confupdtype")),
                row.getBoolean("condeferred") ? ForeignKey.Timing.DEFERRED : timing);
    }

    private static ForeignKey.Action action(String code) {
        return switch (code) {
            case "r" -> ForeignKey.Action.RESTRICT;
            case "c" -> ForeignKey.Action.CASCADE;
            case "n" -> ForeignKey.Action.SET_NULL;
            case "d" -> ForeignKey.Action.SET_DEFAULT;
            default -> ForeignKey.Action.NO_ACTION;
        };
    }

    /** Rows that swap a key are captured as deletes and inserts, and a move between partitions looks like those. */
    Optional<String> blursRows(Table table) {
        return server.call(connection -> Sql.first(
                connection,
                """
                SELECT CASE relkind WHEN 'p' THEN 'is partitioned' ELSE 'has a deferrable key' END FROM pg_class c
                WHERE oid = to_regclass(?) AND (relkind = 'p' OR (
                    SELECT bool_and(NOT indimmediate) FROM pg_index
                    WHERE indrelid = c.oid AND indisunique AND indpred IS NULL AND indexprs IS NULL
                      AND ARRAY(SELECT attname::text FROM pg_attribute
                                WHERE attrelid = c.oid AND attnum = ANY (indkey[:indnkeyatts - 1])) <@ ?::text[]))""",
                row -> row.getString(1),
                server.sql(table.name()),
                table.key().toArray(String[]::new)));
    }
}
