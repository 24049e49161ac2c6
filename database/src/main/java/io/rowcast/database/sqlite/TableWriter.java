package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.Write;
import io.rowcast.database.RefusedException;
import io.rowcast.database.Where;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that write one destination. */
final class TableWriter {
    private static final int ROWS_IN_STATEMENT = 50;
    private static final int ROWS_PICKED_TOGETHER = 256;
    private static final int VALUES_IN_STATEMENT = 2_000;
    private static final int MOST_BUFFERED_BYTES = 1 << 20;

    private final Statements statements;
    private final Destination destination;
    private final String table;
    private final String policy;
    private final int[] identity;
    private final int[] primaryKey;

    /** Null when an index finds rows by their identity. */
    private final @Nullable RowFinder finder;

    private final int[] searchFields;
    private final String search;

    TableWriter(Statements statements, Destination destination, TableLayout layout) {
        this.statements = statements;
        this.destination = destination;
        this.table = Sql.quote(layout.name());
        // A table's own IGNORE or REPLACE would lose rows. OR ABORT overrides its triggers too, so only then.
        this.policy = layout.hasConflictClause() ? " OR ABORT" : "";
        this.identity = destination.identity();
        this.primaryKey = IntStream.range(0, destination.columns().size())
                .filter(position -> layout.primaryKey().contains(name(position)))
                .toArray();
        List<String> key = names(identity);
        boolean direct = destination.isKeyed()
                && (isIndexed(layout, key) || layout.locator().isEmpty());
        this.finder = direct ? null : new RowFinder(statements, layout, key, destination.isKeyed());
        List<String> searched = direct
                ? key
                : layout.locator().stream().map(IndexLayout.Term::column).toList();
        this.searchFields = IntStream.range(0, searched.size()).toArray();
        this.search = " WHERE "
                + Clauses.all(
                        searched.stream().map(name -> Clauses.column(table, name) + " IS " + Statements.PARAMETER));
    }

    private static boolean isIndexed(TableLayout layout, List<String> key) {
        return Stream.concat(
                        Stream.of(layout.primaryKey()),
                        layout.indexes().stream().map(IndexLayout::columns))
                .anyMatch(columns -> !columns.isEmpty() && key.contains(columns.get(0)));
    }

    void insert(Iterator<Row> rows) throws SQLException {
        if (!rows.hasNext()) {
            return;
        }
        Row first = rows.next();
        int[] set = setPositions(first);
        int together = set.length == 0 ? 1 : Math.max(1, Math.min(ROWS_IN_STATEMENT, VALUES_IN_STATEMENT / set.length));
        String single = insertStatement(set, 1);
        String several = rows.hasNext() ? insertStatement(set, together) : single;
        List<@Nullable Object> values = new ArrayList<>();
        int buffered = 0;
        long bytes = 0;
        for (Row row = first; row != null; ) {
            Cells.addValues(checked(row), set, values);
            buffered++;
            bytes += row.weight();
            row = rows.hasNext() ? rows.next() : null;
            if (buffered == together) {
                statements.update(several, values);
            } else if (row == null || bytes > MOST_BUFFERED_BYTES) {
                for (int at = 0; at < values.size(); at += set.length) {
                    statements.update(single, values.subList(at, at + set.length));
                }
            } else {
                continue;
            }
            values.clear();
            buffered = 0;
            bytes = 0;
        }
    }

    private String insertStatement(int[] set, int rows) {
        String into = "INSERT" + policy + " INTO " + table;
        if (set.length == 0) {
            return into + " DEFAULT VALUES";
        }
        return into + " (" + Sql.quoteAll(names(set)) + ") VALUES "
                + String.join(", ", Collections.nCopies(rows, "(" + Statements.parameters(set.length) + ")"));
    }

    int[] update(List<Write.Update> updates) throws SQLException {
        int[] counts = new int[updates.size()];
        int[] set = setPositions(updates.get(0).after());
        // Assigning a key, even its old value, makes SQLite search every child table.
        int[] others = Arrays.stream(set)
                .filter(position -> Arrays.stream(identity).noneMatch(part -> part == position))
                .toArray();
        String whole = updateStatement(set) + search;
        String keepingKey = updateStatement(others) + search;
        List<Row> identities = updates.stream()
                .map(update -> destination.identityOf(update.before()))
                .toList();
        List<@Nullable Object> values = new ArrayList<>();
        for (RowFinder.Match match : locate(identities)) {
            Row after = updates.get(match.wanted()).after();
            boolean keepsKey = destination.identityOf(after).equals(identities.get(match.wanted()));
            values.clear();
            Cells.addValues(checked(after), keepsKey ? others : set, values);
            Cells.addValues(match.locator().fields(), searchFields, values);
            counts[match.wanted()] += statements.update(keepsKey ? keepingKey : whole, values);
        }
        return counts;
    }

    void updateAll(Row where, Row row) throws SQLException {
        int[] set = setPositions(row);
        List<@Nullable Object> values = new ArrayList<>();
        Cells.addValues(checked(row), set, values);
        String condition = Conditions.of(table, Where.of(destination, where), List.of(), values);
        statements.update(updateStatement(set) + condition, values);
    }

    /** With nothing to set, it still counts the rows that it finds. */
    private String updateStatement(int[] set) {
        String assignments = set.length == 0
                ? Sql.quote(name(0)) + " = " + Clauses.column(table, name(0))
                : names(set).stream()
                        .map(name -> Sql.quote(name) + " = " + Statements.PARAMETER)
                        .collect(joining(", "));
        return "UPDATE" + policy + " " + table + " SET " + assignments;
    }

    int[] delete(List<Row> rows) throws SQLException {
        int[] counts = new int[rows.size()];
        String sql = "DELETE FROM " + table + search;
        List<@Nullable Object> values = new ArrayList<>();
        for (RowFinder.Match match :
                locate(rows.stream().map(destination::identityOf).toList())) {
            values.clear();
            Cells.addValues(match.locator().fields(), searchFields, values);
            counts[match.wanted()] += statements.update(sql, values);
        }
        return counts;
    }

    void deleteWhere(List<Row> wheres, List<String> vacant) throws SQLException {
        for (Where alike : Where.group(destination, wheres)) {
            for (Where part : alike.split(ROWS_PICKED_TOGETHER)) {
                List<@Nullable Object> values = new ArrayList<>();
                statements.update("DELETE FROM " + table + Conditions.of(table, part, vacant, values), values);
            }
        }
    }

    Map<Integer, Row> read(List<Row> rows, int[] positions) throws SQLException {
        String sql = "SELECT " + Clauses.columns(table, names(positions)) + " FROM " + table + search;
        Map<Integer, Row> stored = new HashMap<>();
        List<@Nullable Object> values = new ArrayList<>();
        for (RowFinder.Match match :
                locate(rows.stream().map(destination::identityOf).toList())) {
            values.clear();
            Cells.addValues(match.locator().fields(), searchFields, values);
            statements.first(sql, values, positions.length).ifPresent(row -> stored.put(match.wanted(), row));
        }
        return stored;
    }

    private List<RowFinder.Match> locate(List<Row> identities) throws SQLException {
        return finder != null
                ? finder.find(identities)
                : IntStream.range(0, identities.size())
                        .mapToObj(i -> new RowFinder.Match(i, identities.get(i)))
                        .toList();
    }

    /** SQLite would turn a NULL key into a fresh rowid, or store it in any number of rows. */
    private Fields checked(Row row) {
        Fields fields = row.fields();
        for (int position : primaryKey) {
            if (fields.isNull(position)) {
                throw new RefusedException(
                        RefusedException.Rule.OTHER, "column " + name(position) + " of the primary key is NULL");
            }
        }
        return fields;
    }

    private int[] setPositions(Row row) {
        BitSet unset = row.unset();
        return IntStream.range(0, destination.columns().size())
                .filter(position -> !unset.get(position))
                .toArray();
    }

    private List<String> names(int[] positions) {
        return Arrays.stream(positions).mapToObj(this::name).toList();
    }

    private String name(int position) {
        return destination.columns().get(position).name();
    }
}
