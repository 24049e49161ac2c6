package io.rowcast.core;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The part of a target table that a stream writes. Each stream makes its own, so they compare by identity. */
public final class Destination {
    private static final int LONGEST_KEY_SHOWN = 200;

    private final Table table;
    private final List<Column> columns;
    private final int[] identity;
    private final int[] repeatable;
    private final int[] family;
    private final BitSet insertOnly = new BitSet();
    private final BitSet inIdentity = new BitSet();
    private final BitSet inRepeatable = new BitSet();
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
        this(table, columns, key, repeatable, traits, List.of());
    }

    /** With {@code insertOnly}, the columns that only inserts write, such as the time of a row's creation. */
    public Destination(
            Table table,
            List<String> columns,
            List<String> key,
            List<String> repeatable,
            Traits traits,
            List<String> insertOnly) {
        this.traits = traits;
        this.table = table;
        this.columns = columns.stream().map(table::column).toList();
        this.keyed = !key.isEmpty();
        this.repeatable = repeatable.stream().mapToInt(columns::indexOf).toArray();
        this.identity = keyed ? key.stream().mapToInt(columns::indexOf).toArray() : this.repeatable;
        this.family = IntStream.of(identity)
                .filter(position -> !traits.multiplied().contains(columns.get(position)))
                .toArray();
        insertOnly.forEach(name -> this.insertOnly.set(columns.indexOf(name)));
        IntStream.of(identity).forEach(inIdentity::set);
        IntStream.of(this.repeatable).forEach(inRepeatable::set);
        this.insertOnly.andNot(inIdentity);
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

    public boolean haveSameIdentity(Row one, Row other) {
        return one.sameAt(identity, other);
    }

    /** The part of the identity that all rows made from one source row have in common. */
    public Row familyOf(Row row) {
        return row.project(family);
    }

    /** Whether a delete of this row is one of its whole family. */
    public boolean standsForFamily(Row row) {
        return family.length < identity.length && identityOf(row).isPartial();
    }

    /** The row with every field unset but those of its identity. */
    public Row identityAlone(Row row) {
        return keep(row.fieldsAt(identity), inIdentity::get);
    }

    /** An inserted row, as it is written over one that is there already. */
    public Row withoutInsertOnly(Row row) {
        return insertOnly.isEmpty() ? row : keep(row, position -> !insertOnly.get(position));
    }

    /** The row with the fields at other positions unset. */
    public Row keep(Row row, IntPredicate kept) {
        return keep(row.fields(), kept);
    }

    private Row keep(Fields fields, IntPredicate kept) {
        RowBuilder builder = new RowBuilder();
        for (int i = 0; i < columns.size(); i++) {
            if (kept.test(i)) {
                builder.copy(fields, i);
            } else {
                builder.addUnset();
            }
        }
        return builder.build();
    }

    /** A {@link Write}'s {@code where}, narrowed to the stream's share. With no field set, it picks every row. */
    public Row withinShare(@Nullable Row where) {
        RowBuilder share = new RowBuilder();
        for (Column column : columns) {
            if (traits.share().containsKey(column.name())) {
                share.add(traits.share().get(column.name()));
            } else {
                share.addUnset();
            }
        }
        return where == null ? share.build() : share.build().over(where);
    }

    public boolean isRepeatable(int position) {
        return inRepeatable.get(position);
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
            if (!fields.isSet(position)) {
                continue;
            }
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
