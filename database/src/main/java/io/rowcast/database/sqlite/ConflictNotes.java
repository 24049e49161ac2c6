package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.core.type.DynamicType;
import io.rowcast.database.sqlite.IndexLayout.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The trigger statements that bring to light the rows that REPLACE deletes.
 *
 * <p>REPLACE fires no delete trigger unless the application has turned recursive triggers on, and by the time an AFTER
 * trigger runs the row is gone. Recording a delete in a BEFORE trigger would be wrong too: it cannot tell REPLACE from
 * IGNORE or an upsert, which leave the row alone. So the work is split:
 *
 * <ol>
 *   <li>Before a write, the row that it collides with in each unique key is copied to a note. The note's signature is
 *       the key and the written values, so the writes that the application's triggers nest in between keep to notes
 *       of their own. A write first clears its signatures, so what it later finds there is fresh.
 *   <li>An update or delete that does fire its triggers corrects or removes the row's notes.
 *   <li>After the write, each note with its signature whose row is gone is recorded as replaced, once.
 * </ol>
 *
 * <p>A write that was ignored leaves notes, which a later statement sweeps away. Every step is a search of an index,
 * and none can break a constraint: the application's conflict policy would govern it.
 */
final class ConflictNotes {
    private static final String NOTE = CaptureTables.CONFLICT;

    private final TableLayout table;
    private final int tableId;
    private final List<Key> keys = new ArrayList<>();
    private final String values;

    /** A unique key, and the columns whose values decide what a row collides with in it. */
    private record Key(int number, List<Term> terms, String filter, List<String> inputs) {}

    ConflictNotes(TableLayout table, int tableId) {
        this.table = table;
        this.tableId = tableId;
        this.values = CaptureTables.valueColumns(table.columns().size());
        if (table.rowid() != null) {
            keys.add(new Key(0, table.locator(), "", List.of(table.rowid())));
        }
        for (IndexLayout index : table.uniqueIndexes()) {
            keys.add(new Key(keys.size() + 1, index.terms(), index.filter(), mentionedIn(index.definition())));
        }
    }

    private List<String> mentionedIn(String sql) {
        Set<String> words = Phrase.parse(sql)
                .flattened()
                .map(token -> Names.smallAscii(token.name()))
                .collect(toSet());
        return table.columnNames().stream()
                .filter(name -> words.contains(Names.smallAscii(name)))
                .toList();
    }

    /** Whether an update can collide with anything. */
    String updateMayCollide() {
        return changed(keyInputs());
    }

    private List<String> keyInputs() {
        List<String> inputs =
                keys.stream().flatMap(key -> key.inputs().stream()).distinct().toList();
        boolean computed = inputs.stream()
                .flatMap(name -> table.column(name).stream())
                .anyMatch(column -> column.origin() == Column.Origin.COMPUTED);
        // Before an update, SQLite computes a formula from only those columns that some trigger mentions.
        return computed
                ? Stream.concat(inputs.stream(), table.columnNames().stream()).toList()
                : inputs;
    }

    List<String> beforeWrite(boolean update) {
        List<String> steps = new ArrayList<>();
        steps.add("DELETE FROM %s WHERE stamp < %s".formatted(NOTE, CaptureTables.NOW));
        if (!update && table.rowid() != null) {
            // A rowid that SQLite has yet to choose reads as -1.
            String rowid = Sql.quote(table.rowid());
            steps.add("""
                    DELETE FROM %s WHERE NEW.%s = -1
                        AND signature = '%s.0:' || (SELECT ifnull(max(%s.%s), 0) + 1 FROM %s)""".formatted(NOTE, rowid, tableId, Clauses.ROW, rowid, Clauses.aliased(table.name())));
        }
        for (Key key : keys) {
            String guard = update ? " AND " + changed(key.inputs()) : "";
            steps.add("DELETE FROM %s WHERE signature = %s%s".formatted(NOTE, signature(key), guard));
            steps.add("""
                    INSERT INTO %s (signature, stamp, row_key, row_id, %s)
                        SELECT %s, %s, %s, %s, %s
                        FROM %s WHERE %s%s%s LIMIT 1""".formatted(
                            NOTE,
                            values,
                            signature(key),
                            CaptureTables.NOW,
                            rowKey(Clauses.ROW),
                            rowId(Clauses.ROW),
                            Clauses.columns(Clauses.ROW, table.columnNames()),
                            Clauses.aliased(table.name()),
                            collides(key),
                            guard,
                            update ? " AND NOT " + Clauses.sameKey(table.locator(), Clauses.ROW, "OLD") : ""));
        }
        List<String> unforeseen = keyInputs().stream()
                .flatMap(name -> table.column(name).stream())
                .filter(ConflictNotes::hasUnforeseenDefault)
                .map(column -> Clauses.column("NEW", column.name()) + " IS NULL")
                .toList();
        if (!unforeseen.isEmpty()) {
            steps.add(doubt(Clauses.balanced(unforeseen, " OR ", "0")));
        }
        return steps;
    }

    List<String> afterWrite(boolean update) {
        List<String> steps = new ArrayList<>();
        for (Key key : keys) {
            String replaced = """
                    FROM %s WHERE signature = %s AND +stamp = %s%s
                        AND NOT EXISTS (SELECT 1 FROM %s WHERE %s AND NOT %s)""".formatted(
                            NOTE,
                            signature(key),
                            CaptureTables.NOW,
                            update ? " AND " + changed(key.inputs()) : "",
                            Clauses.aliased(table.name()),
                            isNotedRow(),
                            Clauses.sameKey(table.locator(), Clauses.ROW, "NEW"));
            steps.add("INSERT INTO %s (table_id, kind, %s)\n    SELECT %s, %s, %s %s"
                    .formatted(
                            CaptureTables.CHANGE,
                            values,
                            tableId,
                            CaptureTables.Kind.REPLACED.sql(),
                            values,
                            replaced));
            steps.add("DELETE FROM %s WHERE stamp = %s AND row_key = (SELECT row_key %s)"
                    .formatted(NOTE, CaptureTables.NOW, replaced));
        }
        // If a nested write takes the place of a row that is still to be recorded, that row is gone all the same.
        steps.add("UPDATE %s SET row_id = NULL WHERE stamp = %s AND row_key = %s%s"
                .formatted(NOTE, CaptureTables.NOW, rowKey("NEW"), update ? " AND row_key <> " + rowKey("OLD") : ""));
        if (update) {
            String image = IntStream.range(0, table.columns().size())
                    .mapToObj(i -> CaptureTables.valueColumn(i) + " = "
                            + Clauses.column("NEW", table.columns().get(i).name()))
                    .collect(joining(", "));
            steps.add("UPDATE %s SET row_key = %s, row_id = %s, %s\n    WHERE %s"
                    .formatted(NOTE, rowKey("NEW"), rowId("NEW"), image, notesOfOldRow()));
        }
        return steps;
    }

    /** The cascade of a row that an update replaces may take the updated row, whose AFTER trigger then never runs. */
    List<String> afterDelete() {
        String forget = "DELETE FROM %s WHERE %s".formatted(NOTE, notesOfOldRow());
        return List.of(forget, doubt("""
                EXISTS (SELECT 1 FROM %s WHERE stamp = %s AND row_key >= '%3$s:' AND row_key < '%3$s;'
                    AND NOT EXISTS (SELECT 1 FROM %4$s WHERE %5$s))""".formatted(
                        NOTE, CaptureTables.NOW, tableId, Clauses.aliased(table.name()), isNotedRow())));
    }

    /** Has the {@link Census} count the table, where a row may be replaced that no note will bring to light. */
    private String doubt(String condition) {
        return "INSERT INTO %s (table_id, kind, token)\n    SELECT %s, %s, random() WHERE %s"
                .formatted(CaptureTables.CHANGE, tableId, CaptureTables.Kind.QUERY.sql(), condition);
    }

    /** The values count too: under the same key there may wait the note of a row that this one has just replaced. */
    private String notesOfOldRow() {
        return "stamp = %s AND row_key = %s AND %s"
                .formatted(
                        CaptureTables.NOW,
                        rowKey("OLD"),
                        Clauses.all(IntStream.range(0, table.columns().size()).mapToObj(i -> {
                            Column column = table.columns().get(i);
                            return Clauses.same(
                                    column, CaptureTables.valueColumn(i), Clauses.column("OLD", column.name()));
                        })));
    }

    private String isNotedRow() {
        return NOTE + ".row_id IS NOT NULL AND "
                + Clauses.all(table.locator().stream().map(term -> {
                    String noted = table.rowid() != null
                            ? "row_id"
                            : CaptureTables.valueColumn(table.columnNames().indexOf(term.column()));
                    return Clauses.ROW + "." + term.sql() + " = +" + NOTE + "." + noted + term.collate();
                }));
    }

    private String collides(Key key) {
        Stream<String> filter = key.filter().isEmpty() ? Stream.empty() : Stream.of("(" + key.filter() + ")");
        return Clauses.all(Stream.concat(filter, key.terms().stream().map(term -> {
            String column = term.column();
            return column == null
                    ? term.sql() + term.collate() + " = "
                            + evaluated(term.sql(), key.filter(), key.inputs(), this::written)
                    : Clauses.column(Clauses.ROW, column) + " = " + written(column) + term.collate();
        })));
    }

    /** An expression over the written row. It may fail on a row that the filter leaves out. */
    private static String evaluated(
            String expression, String filter, List<String> inputs, UnaryOperator<String> value) {
        String row = inputs.stream()
                .map(name -> ", " + value.apply(name) + " AS " + Sql.quote(name))
                .collect(joining());
        return "(SELECT %s FROM (SELECT 1%s)%s)".formatted(expression, row, filter.isEmpty() ? "" : " WHERE " + filter);
    }

    /** The value that a column will have. A formula is computed again if one of its inputs is yet to be defaulted. */
    private String written(String name) {
        String formula = table.column(name)
                .filter(column -> column.origin() == Column.Origin.COMPUTED)
                .map(Column::expression)
                .orElse("");
        List<String> inputs = formula.isEmpty() ? List.of() : mentionedIn(formula);
        String pending = inputs.stream()
                .filter(input -> !defaulted(input).equals(Clauses.column("NEW", input)))
                .map(input -> Clauses.column("NEW", input) + " IS NULL")
                .collect(joining(" OR "));
        return pending.isEmpty()
                ? defaulted(name)
                : "CASE WHEN %s THEN %s ELSE %s END"
                        .formatted(pending, evaluated(formula, "", inputs, this::defaulted), defaulted(name));
    }

    /** Under REPLACE, a NULL in a NOT NULL column becomes the default only after the BEFORE triggers have run. */
    private String defaulted(String name) {
        String value = Clauses.column("NEW", name);
        return table.column(name)
                .filter(column -> !column.nullable() && column.origin() == Column.Origin.PLAIN)
                .map(Column::expression)
                .filter(fallback -> fallback.matches("(?s)'.*'|-?[\\d.]+"))
                .map(fallback -> "ifnull(" + value + ", " + fallback + ")")
                .orElse(value);
    }

    /** Whether REPLACE may store, in place of a NULL, another value than {@link #defaulted} gives, or spell it otherwise. */
    private static boolean hasUnforeseenDefault(Column column) {
        String fallback = column.expression();
        if (fallback == null || column.nullable() || column.origin() != Column.Origin.PLAIN) {
            return false;
        }
        return !fallback.matches(
                switch (((DynamicType) column.type()).affinity()) {
                    case NONE, TEXT -> "'[^']*'|0|-?[1-9]\\d{0,17}";
                    case NUMERIC -> "'[^'\\d]*'|0|-?[1-9]\\d{0,17}";
                    case REAL -> "'[^'\\d]*'";
                });
    }

    /** Only the rowid's own signature holds the rowid, which may be unknown before an insert. */
    private String signature(Key key) {
        Stream<String> parts = key.inputs().stream()
                .filter(name -> key.number() == 0 || !name.equals(table.rowid()))
                .map(name -> "':' || ifnull(" + written(name) + ", '')");
        return concatenated(tableId + "." + key.number(), parts);
    }

    private String rowKey(String row) {
        return concatenated(
                Integer.toString(tableId),
                table.locator().stream().map(term -> "':' || quote(" + row + "." + term.sql() + ")"));
    }

    private static String concatenated(String prefix, Stream<String> parts) {
        return Clauses.balanced(
                Stream.concat(Stream.of("'" + prefix + "'"), parts).toList(), " || ", "''");
    }

    private String rowId(String row) {
        return table.rowid() == null ? "0" : Clauses.column(row, table.rowid());
    }

    private String changed(List<String> names) {
        return "NOT "
                + Clauses.all(names.stream().map(name -> {
                    String before = Clauses.column("OLD", name);
                    String after = written(name);
                    return table.column(name)
                            .map(column -> Clauses.same(column, before, after))
                            .orElse(before + " = " + after);
                }));
    }
}
