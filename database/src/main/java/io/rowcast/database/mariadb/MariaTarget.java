package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Position;
import io.rowcast.core.Row;
import io.rowcast.core.Sql;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.database.Filter;
import io.rowcast.database.PositionTable;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One stream's connection to a target. DDL commits by itself, so it runs on another connection. */
final class MariaTarget implements TargetSession {
    private static final String CREATE_POSITIONS = """
            CREATE TABLE IF NOT EXISTS rowcast_position (
                pipe varbinary(1000) NOT NULL, source varbinary(1000) NOT NULL, target varbinary(1000) NOT NULL,
                format integer NOT NULL, epoch varchar(100) NOT NULL, revision bigint NOT NULL, batch bigint NOT NULL,
                tables longtext NOT NULL, loading_since bigint NOT NULL, offsets longtext,
                PRIMARY KEY (pipe, source, target)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4""";

    private final Server server;
    private final MariaErrors errors;
    private final Connection connection;
    private final Writes writes;
    private final PositionTable positions;
    private final Relations relations;
    private final RelatedWrites related;

    private MariaTarget(Server server, Connection connection) throws SQLException {
        this.server = server;
        this.errors = server.errors();
        this.connection = connection;
        this.writes = new Writes(server, connection);
        this.relations = new Relations(new Catalog(server, connection), errors, writes);
        this.related = new RelatedWrites(writes, relations);
        this.positions = PositionTable.standard(connection, PositionTable.NAME);
        connection.setAutoCommit(false);
    }

    static MariaTarget open(Server server) {
        Connection connection = server.connect();
        try {
            return new MariaTarget(server, connection);
        } catch (SQLException failure) {
            server.discard(connection);
            throw server.errors().translate(failure);
        }
    }

    private boolean hasPositions() {
        return errors.get(() -> Server.exists(connection, PositionTable.NAME));
    }

    @Override
    public Optional<Position> position(StreamId stream) {
        return hasPositions() ? errors.get(() -> positions.read(stream)) : Optional.empty();
    }

    @Override
    public boolean movePosition(StreamId stream, @Nullable Position from, Position to) {
        if (from == null && !hasPositions()) {
            server.define(List.of(CREATE_POSITIONS));
        }
        return errors.get(() -> positions.move(stream, from, to));
    }

    @Override
    public void removePosition(StreamId stream) {
        if (hasPositions()) {
            errors.run(() -> positions.remove(stream));
        }
    }

    @Override
    public void create(List<String> statements) {
        if (!statements.isEmpty()) {
            relations.forgetKeys();
            server.define(statements);
        }
    }

    @Override
    public Reactions reactions(Collection<TableName> tables) {
        return new Reactions(
                relations.triggered().stream().filter(tables::contains).collect(toSet()),
                relations.keys().stream()
                        .filter(key -> tables.contains(key.parent()))
                        .toList(),
                Set.copyOf(tables));
    }

    @Override
    public void deferConstraints(boolean defer) {
        related.defer(defer);
    }

    @Override
    public boolean canDefer(ForeignKey key) {
        return false;
    }

    @Override
    public Optional<RefusedException> checkDeferred() {
        return related.checkDeferred();
    }

    @Override
    public void insert(Destination destination, Iterator<Row> rows) {
        related.insert(destination, rows);
    }

    @Override
    public int[] update(Destination destination, List<Write.Update> updates) {
        return related.update(destination, updates);
    }

    @Override
    public long updateJointly(List<List<Write.Update>> updates) {
        return related.updateJointly(updates);
    }

    @Override
    public int[] delete(Destination destination, List<Row> rows) {
        return related.delete(destination, rows);
    }

    @Override
    public void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant) {
        related.writer(destination).deleteWhere(wheres, vacant);
    }

    @Override
    public void updateAll(Destination destination, Row where, Row row) {
        related.writer(destination).updateAll(where, row);
    }

    @Override
    public void deleteAll(List<Write.Truncate> truncates) {
        related.deleteAll(truncates);
    }

    @Override
    public Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] fields) {
        return related.writer(destination).lock(rows, fields);
    }

    @Override
    public long estimateRows(Table table) {
        // The statistics may be stale, and a load takes none to mean that the table is empty.
        boolean any = !writes.query("SELECT 1 FROM " + Server.sql(table.name()) + " LIMIT 1", row -> true)
                .isEmpty();
        return any ? Math.max(1, errors.get(() -> TableScan.estimate(connection, table))) : 0;
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return new TableScan(connection, errors, table.name(), columns, "TRUE", () -> {});
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        return new TableScan(
                connection,
                errors,
                table.name(),
                columns,
                new Filters(server.characterSets(), "t").sql(filter),
                () -> {});
    }

    @Override
    public Scan scan(Destination destination) {
        String share = related.writer(destination).picks("t", destination.withinShare(null));
        return new TableScan(connection, errors, destination.name(), destination.columns(), share, () -> {});
    }

    @Override
    public void orphans(ForeignKey key, List<String> columns, Consumer<Row> receiver) {
        Table child = requireNonNull(
                errors.get(new Catalog(server, connection)::tables).get(key.child()));
        try (Scan scan = new TableScan(
                connection,
                errors,
                key.child(),
                columns.stream().map(child::column).toList(),
                JointCheck.isOrphan(key),
                () -> {})) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                receiver.accept(row);
            }
        }
    }

    @Override
    public Optional<List<String>> definitions(Set<String> names) {
        return server.errors().get(() -> MariaQuery.definitions(connection, names));
    }

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        return new MariaQuery(server, connection, sql, parameters);
    }

    @Override
    public Optional<RefusedException> attempt(Runnable work) {
        return related.attempt(work);
    }

    @Override
    public void commit() {
        related.verify();
        related.forget();
        errors.run(() -> Sql.execute(connection, "COMMIT AND NO CHAIN NO RELEASE"));
    }

    @Override
    public void rollback() {
        related.forget();
        errors.run(() -> Sql.execute(connection, "ROLLBACK AND NO CHAIN NO RELEASE"));
    }

    @Override
    public void close() {
        server.discard(connection);
    }
}
