package io.rowcast.database.mariadb;

import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.TriggerMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What trigger capture needs of a MariaDB database, and puts there. */
record MariaTriggers(Server server) implements TriggerMethod {
    @Override
    public List<Problem> check(List<Table> tables) {
        return Catalog.views(server)
                .checkCapture(
                        tables, real -> server.call(connection -> new Privileges(server, connection).ofSource(real)));
    }

    @Override
    public List<String> notes(List<Table> tables) {
        Map<TableName, Table> all = tables();
        List<String> notes = new ArrayList<>();
        notes.add(
                "TRUNCATE fires no trigger, so Rowcast infers it by counting rows; truncating or exchanging one partition may go unnoticed");
        notes.add(
                "the triggers run as the link's user: dropping that user, or its grants, before `rowcast uninstall` fails the application's writes");
        notes.add(
                "as with any DDL, making a trigger on a busy table can end, with a deadlock error, a transaction that has read the table and goes on to write it");
        for (Table table : tables) {
            List<TableName> ancestors = new Cascades(table, all).ancestors();
            if (!ancestors.isEmpty()) {
                notes.add("cascades into table " + table.name() + " fire no trigger, so triggers on "
                        + Words.tables(ancestors) + " record them");
            }
        }
        return notes;
    }

    @Override
    public List<String> statements(List<Table> tables) {
        Map<TableName, Table> all = tables();
        List<String> statements = new ArrayList<>(List.of(CaptureObjects.MODE));
        if (!server.call(connection -> Server.exists(connection, CaptureObjects.CAPTURE))) {
            statements.addAll(CaptureObjects.install("EPOCH"));
        }
        List<Catalog.Trigger> present = server.call(connection -> new Catalog(server, connection).triggers());
        tables.forEach(table -> statements.addAll(new CaptureObjects(table, new Cascades(table, all), 1)
                .triggers(
                        present,
                        server.call(connection -> new Catalog(server, connection).selfUpdating(table.name())))));
        return statements;
    }

    @Override
    public ChangeLog open() {
        return MariaChangeLog.open(server);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        return server.call(connection ->
                MariaChangeLog.held(connection, checkpoint == null ? Checkpoint.FIRST : Checkpoint.parse(checkpoint)));
    }

    private Map<TableName, Table> tables() {
        return server.call(connection -> new Catalog(server, connection).tables());
    }
}
