package io.rowcast.core;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** The part of a target table that a stream writes. Each stream makes its own, so they compare by identity. */
public final class Destination {
    private static final int LONGEST_KEY_SHOWN = 200;

    private final Table table;
    private final List<Column> columns;
    private final int[] identity;
    private final int[] repeatable;
    private final boolean keyed;
    private final Traits traits;

    /**
     * Describes the rows of a stream's writes.
     *
     * @param columns the columns that any write may set, in the order of its fields; no computed ones
     * @param key those that identify a row; empty if the table has no key
     * @param repeatable those whose value follows from the source row alone, the same for an insert and an update
     */
    public Destination(Table table, List<String> columns, List<String> key, List<String> repeatable) {
        this(table, columns, key, repeatable, Traits.PLAIN);
    }

    public Destination(Table table, List<String> columns, List<String> key, List<String> repeatable, Traits traits) {
        this.traits = traits;
        this.table = table;
        this.columns = columns.stream().map(table::column).toList();
        this.keyed = !key.isEmpty();
        this.repeatable = repeatable.stream().mapToInt(columns::indexOf).toArray();
        this.identity = keyed ? key.stream().mapToInt(columns::indexOf).toArray() : this.repeatable;
    }

    public Table table() {
        return table;
    }

    public Traits traits() {
        return traits;
    }

    public TableName name() {
        return table.name();
    }

    public List<Column> columns() {
        return columns;
    }

    /** Without a key, equal rows may repeat, and a write to one of them takes any one. */
    public boolean isKeyed() {
        return keyed;
    }

    /** The positions of the fields that find a row: the key, or without one every repeatable column. */
    public int[] identity() {
        return identity.clone();
    }

    public Row identityOf(Row row) {
        return row.project(identity);
    }

    /** The fields that can be compared with a source row's. */
    public Row repeatablePartOf(Row row) {
        return row.project(repeatable);
    }

    /** Where the named columns stand in a write's row; empty if the stream does not write them all. */
    public Optional<int[]> positions(List<String> names) {
        List<String> written = columns.stream().map(Column::name).toList();
        return written.containsAll(names)
                ? Optional.of(names.stream().mapToInt(written::indexOf).toArray())
                : Optional.empty();
    }

    /** Whether the table has columns of its own, which deleting and inserting a row again would reset. */
    public boolean hasTargetOnlyColumns() {
        return table.columns().stream()
                .anyMatch(column -> column.origin() != Column.Origin.COMPUTED && !columns.contains(column));
    }

    /** Names a row for a message, showing nothing but its key. */
    public String describe(Row row) {
        return describe(table.name(), columns, keyed ? identity : new int[0], row);
    }

    /** Names a row of any table for a message: {@code table t, key (id=7)}. */
    public static String describe(TableName name, List<Column> columns, int[] key, Row row) {
        if (key.length == 0) {
            return "table " + name + ", a row with no key";
        }
        Fields fields = row.fields();
        StringJoiner shown = new StringJoiner(", ", "table " + name + ", key (", ")");
        for (int position : key) {
            Column column = columns.get(position);
            String text = fields.text(position);
            String value = text == null ? "NULL" : column.type().show(text).replaceAll("\\p{Cntrl}", "?");
            shown.add(column.name() + "=" + value.substring(0, Math.min(value.length(), LONGEST_KEY_SHOWN)));
        }
        return shown.toString();
    }

    @Override
    public String toString() {
        return table.name().toString();
    }
}
