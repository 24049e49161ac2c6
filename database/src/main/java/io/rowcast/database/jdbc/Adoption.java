package io.rowcast.database.jdbc;

import io.rowcast.core.Column;
import io.rowcast.core.Index;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/**
 * Restates tables of any engine in standard SQL. They get no foreign keys: with none that can be deferred, a target
 * could not follow all that a source may do in one transaction.
 */
record Adoption(Dialect dialect, Declarations declarations) {
    /** Oracle's limit before version 12.2. */
    private static final int LONGEST_NAME = 30;

    Table adopt(Table table) {
        List<String> names = table.columnNames();
        UnaryOperator<String> spelling = name -> names.contains(dialect.fold(name)) ? name : dialect.fold(name);
        List<Index> indexes = new ArrayList<>();
        Set<List<String>> indexed = new HashSet<>(List.of(table.primaryKey(), List.of()));
        Set<String> sought = new HashSet<>(table.key());
        List<Index> uniqueFirst = table.indexes().stream()
                .sorted(Comparator.comparing(index -> !isKey(table, index)))
                .toList();
        for (Index index : uniqueFirst) {
            boolean fits = index.columns().equals(table.key())
                    || index.columns().stream().allMatch(name -> canIndex(table.column(name)));
            if (fits && indexed.add(index.columns())) {
                List<String> columns = index.columns().stream().map(spelling).toList();
                indexes.add(new Index(indexName(table.name(), columns), isKey(table, index), columns, null));
            }
        }
        Declarations.Use otherwise = sought.isEmpty() ? Declarations.Use.WHOLE_ROW : Declarations.Use.NONE;
        List<Column> columns = new ArrayList<>();
        for (Column column : table.columns()) {
            boolean inKey = sought.contains(column.name());
            Declarations.Declared declared = declarations.of(column.type(), inKey ? Declarations.Use.KEY : otherwise);
            columns.add(new Column(
                    spelling.apply(column.name()),
                    declared.type(),
                    declared.sql(),
                    // Without its default or counter, a column that no rule writes has to take NULL.
                    !inKey && (column.nullable() || (column.expression() != null && !isInKey(table, column))),
                    Column.Origin.PLAIN,
                    null));
        }
        List<String> key = table.primaryKey().stream().map(spelling).toList();
        return new Table(table.name(), JdbcDatabase.ENGINE, columns, key, indexes, List.of());
    }

    private static boolean isInKey(Table table, Column column) {
        return table.indexes().stream()
                .anyMatch(index -> isKey(table, index) && index.columns().contains(column.name()));
    }

    /** Databases disagree on whether NULLs collide, so an index that admits them is not made unique. */
    private static boolean isKey(Table table, Index index) {
        return index.unique()
                && index.columns().stream().noneMatch(name -> table.column(name).nullable());
    }

    private boolean canIndex(Column column) {
        Declarations.Declared declared = declarations.of(column.type(), Declarations.Use.NONE);
        return !Cell.isLarge(declared.sql());
    }

    /** The same table and columns always give the same name, which no other index of the schema is likely to have. */
    private String indexName(TableName table, List<String> columns) {
        String hash = "_"
                + HexFormat.of().toHexDigits((int)
                        Row.of(table.name(), String.join("\t", columns)).hash(0));
        String stem = "ix_" + table.name().toLowerCase(Locale.ROOT).replaceAll("\\W", "");
        return dialect.fold(stem.substring(0, Math.min(stem.length(), LONGEST_NAME - hash.length())) + hash);
    }

    /** Each statement may commit by itself, so the first holds all that decides which rows the table takes. */
    static List<String> statements(Table table, Dialect dialect) {
        StringJoiner parts = new StringJoiner(", ", "CREATE TABLE " + dialect.sql(table.name()) + " (", ")");
        for (Column column : table.columns()) {
            parts.add(dialect.sql(column.name()) + " " + column.declared() + (column.nullable() ? "" : " NOT NULL"));
        }
        if (!table.primaryKey().isEmpty()) {
            parts.add("PRIMARY KEY (" + dialect.sql(table.primaryKey()) + ")");
        }
        List<String> statements = new ArrayList<>();
        for (Index index : table.indexes()) {
            String columns = " (" + dialect.sql(index.columns()) + ")";
            if (index.unique()) {
                parts.add("UNIQUE" + columns);
            } else {
                statements.add(
                        "CREATE INDEX " + dialect.sql(index.name()) + " ON " + dialect.sql(table.name()) + columns);
            }
        }
        statements.add(0, parts.toString());
        return statements;
    }
}
