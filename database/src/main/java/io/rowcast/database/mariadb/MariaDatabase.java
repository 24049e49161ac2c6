package io.rowcast.database.mariadb;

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
import io.rowcast.core.type.ColumnLimit;
import io.rowcast.database.CaptureMethod;
import io.rowcast.database.Counter;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.Deletion;
import io.rowcast.database.Filter;
import io.rowcast.database.TargetSession;
import java.math.BigInteger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A link to one database of a MariaDB or MySQL server. */
public final class MariaDatabase implements Database {
    static final String ENGINE = "mariadb";

    private final Server server;
    private final CharacterSets characterSets;

    public MariaDatabase(DatabaseSettings settings, Optional<Fence> fence) {
        server = new Server(settings, fence);
        characterSets = server.characterSets();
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
        if (!tables.keySet().containsAll(names)) {
            tables.putAll(server.call(connection -> new Catalog(server, connection).describeViews(names)));
        }
        return tables;
    }

    @Override
    public CaptureMethod triggers() {
        return new MariaTriggers(server);
    }

    public CaptureMethod binlog(BinlogAccess access) {
        return new BinlogCapture(server, access);
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        return Catalog.views(server)
                .checkTarget(
                        existing,
                        tables -> server.call(
                                connection -> new Privileges(server, connection).ofTarget(tables, missing)));
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        return new Adoption(server).adopt(tables);
    }

    @Override
    public boolean isWider(Column wide, Column narrow) {
        return AlterStatements.isWider(wide, narrow);
    }

    @Override
    public ColumnLimit limit(Column column) {
        return new Limit(column, characterSets);
    }

    @Override
    public List<String> alterStatements(Table table, List<Column> added, List<Column> widened) {
        return server.call(connection -> AlterStatements.of(connection, table, added, widened));
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return CreateStatements.of(adopted, tables());
    }

    @Override
    public Queries queries() {
        return new Queries() {
            @Override
            public Query prepare(NamedSql sql, List<Column> parameters) {
                return new MariaQuery(server, null, sql, parameters);
            }

            @Override
            public Optional<TextEquality> equality(TableName table, Column column) {
                return Collations.equality(server, column);
            }
        };
    }

    @Override
    public List<TableName> viewNames() {
        return Catalog.views(server).names();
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
        return server.call(connection -> OpenTransactions.read(server, connection));
    }

    @Override
    public long deleteBelow(Table table, Column column, String value) {
        String name = Server.sql(table.name());
        String sql = "DELETE FROM %s WHERE %s LIMIT %s"
                .formatted(
                        name,
                        new Filters(characterSets, name).sql(Filter.Bounded.between(column, null, value)),
                        Deletion.BATCH_ROWS);
        return server.call(connection -> Deletion.inBatches(() -> Deletion.run(connection, sql)));
    }

    @Override
    public List<String> advanceCounters(List<Table> tables, Counter.Given given) {
        return server.call(connection -> new Counters(server, connection).advance(tables, given));
    }

    @Override
    public Map<String, BigInteger> lastCounted(Table table) {
        return server.call(connection -> new Counters(server, connection).last(table));
    }

    @Override
    public List<TableName> freeSequences() {
        return server.call(connection -> new Counters(server, connection).free());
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
