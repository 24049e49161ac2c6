package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Fence;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.role.TextEquality;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.Counter;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Deletion;
import io.rowcast.database.Filter;
import io.rowcast.database.NamedType;
import io.rowcast.database.TargetSession;
import java.math.BigInteger;
import java.sql.Connection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A link to a PostgreSQL database. */
public final class PostgresDatabase implements Database {
    static final String ENGINE = "postgresql";

    private final Server server;
    private final Catalog catalog;

    public PostgresDatabase(DatabaseSettings settings, Optional<Fence> fence) {
        server = new Server(settings, fence);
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
        return server.call(connection -> {
            Map<TableName, Table> tables = catalog.describe(connection, names);
            if (!tables.keySet().containsAll(names)) {
                tables.putAll(catalog.describeViews(connection, names));
            }
            return tables;
        });
    }

    @Override
    public CaptureMethod triggers() {
        return new PostgresTriggers(server);
    }

    /** Capture from the log, which {@code reader} reads. */
    public CaptureMethod log(Function<Wal.Slot, Wal> reader) {
        return new SlotCapture(server, reader);
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        return catalog.views()
                .checkTarget(
                        existing,
                        tables -> server.call(
                                connection -> new Privileges(server, connection).ofTarget(tables, missing)));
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
    public Queries queries() {
        return new Queries() {
            @Override
            public Query prepare(NamedSql sql, List<Column> parameters) {
                return PostgresQuery.pooled(server, sql, parameters);
            }

            @Override
            public Optional<TextEquality> equality(TableName table, Column column) {
                return new Equalities(server).of(table, column);
            }
        };
    }

    @Override
    public Optional<String> blursRows(Table table) {
        return catalog.blursRows(table);
    }

    @Override
    public List<TableName> viewNames() {
        return catalog.views().names();
    }

    @Override
    public List<Problem> checkReadable(List<Table> tables) {
        return server.call(connection -> Snapshots.check(server, connection, tables));
    }

    @Override
    public Snapshot openSnapshot(List<Table> toRead) {
        return Snapshots.open(server, toRead);
    }

    @Override
    public Optional<Set<String>> openTransactions() {
        return server.call(OpenTransactions::read);
    }

    @Override
    public long deleteBelow(Table table, Column column, String value) {
        return server.call(connection -> {
            connection.setAutoCommit(false);
            // Rows of several partitions may share a ctid, so the condition is repeated.
            String sql =
                    "DELETE FROM %1$s %2$s WHERE %3$s AND ctid = ANY (ARRAY(SELECT ctid FROM %1$s %2$s WHERE %3$s LIMIT %4$s))"
                            .formatted(
                                    server.ownRows(connection, table.name()),
                                    TableScans.ROW,
                                    new Filters(server, connection)
                                            .sql(table, Filter.Bounded.between(column, null, value)),
                                    Deletion.BATCH_ROWS);
            connection.setAutoCommit(true);
            return Deletion.inBatches(() -> Deletion.run(connection, sql));
        });
    }

    @Override
    public List<String> advanceCounters(List<Table> tables, Counter.Given given) {
        return server.call(connection -> new Sequences(server, connection).advance(tables, given));
    }

    @Override
    public Map<String, BigInteger> lastCounted(Table table) {
        return server.call(connection -> new Sequences(server, connection).last(table));
    }

    @Override
    public List<TableName> freeSequences() {
        return server.call(connection -> new Sequences(server, connection).free());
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
