package io.rowcast.database.mariadb;

import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A link to one database of a MariaDB or MySQL server. */
public final class MariaDatabase implements Database {
    static final String ENGINE = "mariadb";

    private final Server server;

    public MariaDatabase(DatabaseSettings settings) {
        server = new Server(settings);
    }

    @Override
    public String engine() {
        return ENGINE;
    }

    @Override
    public String catalog() {
        return server.database();
    }

    @Override
    public String schema() {
        return server.database();
    }

    @Override
    public List<TableName> tableNames() {
        // Refuses a url that names no database.
        server.database();
        return server.call(connection ->
                List.copyOf(new Catalog(server, connection).engines().keySet()));
    }

    @Override
    public TableName localName(TableName name) {
        return TableName.of(name.name());
    }

    private Map<TableName, Table> tables() {
        return server.call(connection -> new Catalog(server, connection).tables());
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        Map<TableName, Table> tables = names.isEmpty() ? new HashMap<>() : tables();
        tables.keySet().retainAll(Set.copyOf(names));
        return tables;
    }

    @Override
    public List<Problem> checkSource(List<Table> tables) {
        return server.call(connection -> new Privileges(server, connection).ofSource(tables));
    }

    @Override
    public List<String> sourceNotes(List<Table> tables) {
        Map<TableName, Table> all = tables();
        List<String> notes = new ArrayList<>();
        notes.add(
                "TRUNCATE and changes to partitions fire no trigger: use DELETE. A TRUNCATE is a break in continuity where Rowcast notices it");
        notes.add(
                "the triggers run as the link's user: dropping that user, or its grants, before `rowcast uninstall` fails the application's writes");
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
    public List<String> captureStatements(List<Table> tables) {
        Map<TableName, Table> all = tables();
        List<String> statements = new ArrayList<>(List.of(CaptureObjects.MODE));
        if (!server.call(connection -> Server.exists(connection, CaptureObjects.CAPTURE))) {
            statements.addAll(CaptureObjects.install("EPOCH"));
        }
        tables.forEach(table -> statements.addAll(new CaptureObjects(table, all, 1).triggers()));
        return statements;
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        return server.call(connection -> new Privileges(server, connection).ofTarget(existing, missing));
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        return new Adoption(server).adopt(tables);
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return CreateStatements.of(adopted, tables());
    }

    @Override
    public ChangeLog openChangeLog() {
        return MariaChangeLog.open(server);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        return server.call(connection ->
                MariaChangeLog.held(connection, checkpoint == null ? Checkpoint.FIRST : Checkpoint.parse(checkpoint)));
    }

    @Override
    public Queries queries() {
        return (sql, parameters) -> new MariaQuery(server, null, sql, parameters);
    }

    @Override
    public RowReader openReader() {
        return new PlainReader(server);
    }

    @Override
    public TargetSession openTarget() {
        return MariaTarget.open(server);
    }

    @Override
    public void close() {
        server.close();
    }
}
