package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.database.sqlite.CaptureTables.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The triggers on one table. The application's SQLite runs them, so they keep to long-established SQL. */
final class Triggers {
    private final TableLayout table;
    private final int tableId;
    private final ConflictNotes notes;

    Triggers(TableLayout table, int tableId) {
        this.table = table;
        this.tableId = tableId;
        this.notes = new ConflictNotes(table, tableId);
    }

    /** Triggers are named by id, so they are found under whatever name their table comes to have. */
    static List<SchemaEntries.Entry> installed(SchemaEntries schema, int tableId) {
        return schema.triggersStartingWith(prefix(tableId));
    }

    private static String prefix(int tableId) {
        return SchemaEntries.OWN_PREFIX + tableId + "_";
    }

    /**
     * A view that is created just after a table's triggers. The schema keeps the order of views and triggers, through
     * VACUUM too, so one that follows its seal was dropped and made again, as migration tools do.
     */
    static String seal(int tableId) {
        return prefix(tableId) + "seal";
    }

    static boolean isSeal(String name) {
        return name.matches(SchemaEntries.OWN_PREFIX + "\\d+_seal");
    }

    static void drop(Connection connection, List<SchemaEntries.Entry> triggers) throws SQLException {
        for (SchemaEntries.Entry trigger : triggers) {
            Sql.execute(connection, "DROP TRIGGER " + Sql.quote(trigger.name()));
        }
    }

    static void remove(Connection connection, SchemaEntries schema, int tableId) throws SQLException {
        drop(connection, installed(schema, tableId));
        Sql.execute(connection, "DROP VIEW IF EXISTS " + seal(tableId));
    }

    void create(Connection connection) throws SQLException {
        for (String statement : sealedStatements()) {
            Sql.update(connection, statement);
        }
    }

    List<String> sealedStatements() {
        return Stream.concat(statements().stream(), Stream.of("CREATE VIEW " + seal(tableId) + " AS SELECT 1 AS seal"))
                .toList();
    }

    List<String> statements() {
        List<String> insert = new ArrayList<>(notes.afterWrite(false));
        insert.add(record(Kind.INSERT, "NEW", newRowIsGone()));
        List<String> update = new ArrayList<>(notes.afterWrite(true));
        update.add("INSERT INTO %s (table_id, kind, %s)\n    VALUES (%s, %s, %s)"
                .formatted(CaptureTables.CHANGE, valueColumns(), tableId, Kind.BEFORE.sql(), values("OLD")));
        update.add(record(Kind.UPDATE, "NEW", newRowIsGone()));
        List<String> delete = new ArrayList<>(notes.afterDelete());
        delete.add(record(Kind.DELETE, "OLD", oldKeyIsBack()));
        return List.of(
                trigger("BEFORE INSERT", "", notes.beforeWrite(false)),
                trigger("BEFORE UPDATE", " WHEN " + notes.updateMayCollide(), notes.beforeWrite(true)),
                trigger("AFTER INSERT", "", insert),
                trigger("AFTER UPDATE", "", update),
                trigger("AFTER DELETE", "", delete));
    }

    private String trigger(String event, String condition, List<String> steps) {
        return "CREATE TRIGGER %s%s %s ON %s%s BEGIN\n%s\nEND"
                .formatted(
                        prefix(tableId),
                        Names.smallAscii(event).replace(' ', '_'),
                        event,
                        Sql.quote(table.name()),
                        condition,
                        steps.stream().map(step -> "  " + step + ";").collect(joining("\n")));
    }

    /** A record is late when one of the application's triggers ran first and changed the row again. */
    private String record(Kind kind, String row, String late) {
        return """
                INSERT INTO %s (table_id, kind, token, stamp, late, %s)
                    VALUES (%s, %s, random(), %s, %s, %s)""".formatted(
                CaptureTables.CHANGE, valueColumns(), tableId, kind.sql(), CaptureTables.NOW, late, values(row));
    }

    private String newRowIsGone() {
        Stream<String> unchanged = table.columns().stream()
                .filter(column -> column.origin() == Column.Origin.PLAIN)
                .map(column -> Clauses.same(
                        column, Clauses.column(Clauses.ROW, column.name()), Clauses.column("NEW", column.name())));
        return "NOT " + exists(Clauses.sameKey(table.locator(), Clauses.ROW, "NEW") + " AND " + Clauses.all(unchanged));
    }

    private String oldKeyIsBack() {
        return exists(Clauses.sameKey(table.keyOrLocator(), Clauses.ROW, "OLD"));
    }

    private String exists(String condition) {
        return "EXISTS (SELECT 1 FROM " + Clauses.aliased(table.name()) + " WHERE " + condition + ")";
    }

    private String valueColumns() {
        return CaptureTables.valueColumns(table.columns().size());
    }

    private String values(String row) {
        return Clauses.columns(row, table.columnNames());
    }
}
