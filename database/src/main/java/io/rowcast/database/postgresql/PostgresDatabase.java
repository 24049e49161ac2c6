package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.NamedType;
import io.rowcast.database.TargetSession;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A link to a PostgreSQL database. */
public final class PostgresDatabase implements Database {
    static final String ENGINE = "postgresql";

    private final Server server;
    private final Catalog catalog;

    public PostgresDatabase(DatabaseSettings settings) {
        server = new Server(settings);
        catalog = new Catalog(server);
    }

    @Override
    public String engine() {
        return ENGINE;
    }

    @Override
    public String catalog() {
        return server.call(Connection::getCatalog);
    }

    @Override
    public List<TableName> tableNames() {
        return server.call(catalog::tableNames);
    }

    @Override
    public String schema() {
        return server.schema();
    }

    @Override
    public TableName localName(TableName name) {
        return server.tableName(name.schema(), name.name());
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        return server.call(connection -> catalog.describe(connection, names));
    }

    @Override
    public List<Problem> checkSource(List<Table> tables) {
        return server.call(connection -> new Privileges(server, connection).ofSource(tables));
    }

    @Override
    public List<String> sourceNotes(List<Table> tables) {
        return tables.stream()
                .flatMap(table -> table.columns().stream()
                        .filter(column -> column.type().equals(new OpaqueType("oid")))
                        .map(column -> "column " + column.name() + " of table " + table.name()
                                + " is an oid: its number is copied, but not the large object that it may name"))
                .toList();
    }

    @Override
    public List<String> captureStatements(List<Table> tables) {
        return server.call(connection -> {
            CaptureObjects objects = new CaptureObjects(server);
            List<String> statements = new ArrayList<>();
            if (!server.exists(connection, CaptureObjects.CAPTURE)) {
                statements.addAll(objects.install());
            }
            for (Table table : tables) {
                statements.addAll(objects.triggers(TableShape.read(connection, server, table.name())));
            }
            return statements;
        });
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        return server.call(connection -> new Privileges(server, connection).ofTarget(existing, missing));
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        return adopt(tables, Set.of());
    }

    @Override
    public List<Table> adopt(List<Table> tables, Set<String> comingTypes) {
        return tables.isEmpty()
                ? List.of()
                : server.call(connection -> new Adoption(server, connection, comingTypes).adopt(tables));
    }

    @Override
    public List<NamedType> namedTypes(List<Table> tables) {
        Set<String> declared = tables.stream()
                .flatMap(table -> table.columns().stream())
                .filter(column -> !column.declared().equals(PostgresTypes.declare(column.type())))
                .map(Column::declared)
                .collect(toSet());
        return declared.isEmpty() ? List.of() : server.call(connection -> NamedTypes.read(connection, declared));
    }

    @Override
    public NamedType.Needs typeNeeds(List<NamedType> types, Set<String> declared) {
        return types.isEmpty()
                ? NamedType.Needs.NONE
                : server.call(connection -> new NamedTypes(server, connection).needs(types, declared));
    }

    @Override
    public List<String> alterStatements(Table table, List<Column> added, List<Column> widened) {
        return List.of(new CreateStatements(server).alteration(table, added, widened));
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return server.call(connection -> new CreateStatements(server).of(connection, adopted));
    }

    @Override
    public ChangeLog openChangeLog() {
        return PostgresChangeLog.open(server, catalog);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        return server.call(connection -> {
            if (!server.exists(connection, CaptureObjects.CHANGE)) {
                return ChangeLog.Held.NOTHING;
            }
            String changes = server.own(CaptureObjects.CHANGE);
            return Sql.one(
                    connection,
                    "SELECT coalesce(sum(row_count), 0), pg_total_relation_size(?::regclass), extract(epoch FROM min(at)) * 1000 FROM %s WHERE %s"
                            .formatted(
                                    changes,
                                    checkpoint == null
                                            ? "row_count > 0"
                                            : Checkpoint.parse(checkpoint).undrained()),
                    row -> new ChangeLog.Held(
                            row.getLong(1),
                            row.getLong(2),
                            row.getObject(3) == null
                                    ? Optional.empty()
                                    : Optional.of(Instant.ofEpochMilli((long) row.getDouble(3)))),
                    changes);
        });
    }

    @Override
    public Queries queries() {
        return (sql, parameters) -> PostgresQuery.pooled(server, sql, parameters);
    }

    @Override
    public RowReader openReader() {
        return new PlainReader(server);
    }

    @Override
    public TargetSession openTarget() {
        return PostgresTarget.open(server, catalog);
    }

    @Override
    public void close() {
        server.close();
    }
}
