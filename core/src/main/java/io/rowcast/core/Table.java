package io.rowcast.core;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table's definition, as one engine's catalog gives it.
 *
 * @param engine the engine in whose SQL the declared types, defaults and index definitions are written
 * @param primaryKey empty if there is none
 */
public record Table(
        TableName name,
        String engine,
        List<Column> columns,
        List<String> primaryKey,
        List<Index> indexes,
        List<ForeignKey> foreignKeys) {

    /** The engine of a table whose rows come in feed files, with every value as text that a person may have typed. */
    public static final String FEED = "feed";

    /**
     * The engine of a table that is known by its events. They may repeat, keep their order only for each row, and leave
     * fields unset: all but the key in an old row, and in a new one those that did not change.
     */
    public static final String EVENTS = "events";

    public boolean comesAsEvents() {
        return engine.equals(EVENTS);
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public Column column(String columnName) {
        return columns.get(positions(List.of(columnName))[0]);
    }

    public Table withForeignKeys(List<ForeignKey> keys) {
        return new Table(name, engine, columns, primaryKey, indexes, keys);
    }

    /** Whether it has the former table's columns, by name and in their order, before any others. */
    public boolean beginsWithColumnsOf(Table former) {
        return Collections.indexOfSubList(columnNames(), former.columnNames()) == 0;
    }

    /** Where the named columns stand in a row of this table. */
    public int[] positions(List<String> names) {
        return names.stream().mapToInt(columnNames()::indexOf).toArray();
    }

    /** The row with every field unset but those of the primary key. */
    public Row keyAlone(Row row) {
        Fields fields = row.fields();
        RowBuilder key = new RowBuilder();
        for (int at = 0; at < fields.count(); at++) {
            if (primaryKey.contains(columns.get(at).name())) {
                key.copy(fields, at);
            } else {
                key.addUnset();
            }
        }
        return key.build();
    }

    /** The primary key, or else a unique index that admits no NULL. Empty if only the whole row identifies it. */
    public List<String> key() {
        if (!primaryKey.isEmpty()) {
            return primaryKey;
        }
        return indexes.stream()
                .filter(index -> index.unique() && !index.columns().isEmpty())
                .map(Index::columns)
                .filter(names -> names.stream().noneMatch(each -> column(each).nullable()))
                .findFirst()
                .orElse(List.of());
    }

    /** Whether none of the columns of one of its foreign keys admits NULL. */
    public boolean requires(ForeignKey key) {
        return key.columns().stream().noneMatch(each -> column(each).nullable());
    }

    public Table withColumns(List<Column> others) {
        return new Table(name, engine, others, primaryKey, indexes, foreignKeys);
    }

    /** This table, with those of a longer list of columns that follow its own. */
    public Table grownTo(List<Column> longer) {
        return withColumns(Stream.concat(columns.stream(), longer.stream().skip(columns.size()))
                .toList());
    }
}
