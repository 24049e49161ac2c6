package io.rowcast.database.postgresql;

import static java.util.stream.Collectors.joining;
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
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One stream's transaction on a PostgreSQL target. */
final class PostgresTarget implements TargetSession {
    private final Server server;
    private final Catalog catalog;
    private final Connection connection;
    private final Sql.Errors errors;
    private final PositionTable positions;
    private final TableScans scans;
    private final Filters filters;
    private final PassingIndexes indexes;
    private final Map<Destination, TableWriter> writers = new HashMap<>();
    private final Definitions definitions;

    /** Statements that cannot be refused, and so wait to share a round trip with the next. */
    private final List<String> unsent = new ArrayList<>();

    private int attempts;
    private boolean deferring;

    private PostgresTarget(Server server, Catalog catalog, Connection connection) {
        this.server = server;
        this.catalog = catalog;
        this.connection = connection;
        this.errors = server.errors();
        this.positions = new PositionTable(connection, server.own(PositionTable.NAME));
        this.filters = new Filters(server, connection);
        this.scans = new TableScans(server, connection, errors);
        this.definitions = new Definitions(server, connection);
        this.indexes = new PassingIndexes(server, connection);
    }

    static PostgresTarget open(Server server, Catalog catalog) {
        server.schema();
        Connection connection = server.connect();
        try {
            // Statistics lag behind a table that is filling, and a plan made for an empty one would scan it for each
            // row.
            Sql.execute(connection, "SET enable_seqscan = off; SET enable_mergejoin = off; SET work_mem = '32MB'");
            connection.setAutoCommit(false);
            return new PostgresTarget(server, catalog, connection);
        } catch (SQLException failure) {
            server.discard(connection);
            throw server.errors().translate(failure);
        }
    }

    @Override
    public Optional<Position> position(StreamId stream) {
        return errors.get(
                () -> server.exists(connection, PositionTable.NAME) ? positions.read(stream) : Optional.empty());
    }

    @Override
    public boolean movePosition(StreamId stream, @Nullable Position from, Position to) {
        return errors.get(() -> {
            if (from == null) {
                lockDefinitions();
                if (!server.exists(connection, PositionTable.NAME)) {
                    Sql.execute(connection, PositionTable.createStatement(server.own(PositionTable.NAME)));
                }
            }
            return positions.move(stream, from, to);
        });
    }

    /** Streams that start together would otherwise race to create the same table or schema. */
    private void lockDefinitions() throws SQLException {
        Sql.execute(connection, "SELECT pg_advisory_xact_lock(hashtext('" + PositionTable.NAME + "'))");
    }

    @Override
    public void removePosition(StreamId stream) {
        errors.run(() -> {
            lockDefinitions();
            if (server.exists(connection, PositionTable.NAME)) {
                positions.remove(stream);
            }
        });
    }

    @Override
    public void create(List<String> statements) {
        Sql.Errors creationErrors = server.errors()::ofCreation;
        creationErrors.run(() -> {
            lockDefinitions();
            for (String statement : statements) {
                Sql.execute(connection, statement);
            }
        });
    }

    @Override
    public Reactions reactions(Collection<TableName> tables) {
        return errors.get(() -> {
            definitions.remember(tables);
            List<TableName> names = List.copyOf(tables);
            record Found(TableName table, boolean triggered, boolean collated, boolean entangled) {}
            List<Found> found = Sql.list(
                    connection,
                    """
                    WITH named AS (SELECT * FROM unnest(?::text[]::regclass[]) WITH ORDINALITY named (root, place)),
                    hidden AS (
                        SELECT coalesce(pg_partition_root(conrelid), conrelid) AS child,
                               coalesce(pg_partition_root(confrelid), confrelid) AS parent
                        FROM pg_constraint
                        WHERE contype = 'f' AND conparentid = 0 AND concat(confdeltype, confupdtype) ~ '[cnd]'
                          AND (NOT convalidated OR pg_partition_root(conrelid) <> conrelid OR pg_partition_root(confrelid) <> confrelid))
                    SELECT place,
                           (SELECT relhasrules FROM pg_class WHERE oid = root) OR EXISTS (
                               SELECT FROM pg_trigger
                               WHERE tgrelid = ANY (root::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(root)))
                                 AND NOT tgisinternal AND NOT starts_with(tgname, 'rowcast_')),
                           EXISTS (
                               SELECT FROM pg_attribute WHERE attrelid = root
                               AND NOT (SELECT collisdeterministic FROM pg_collation WHERE oid = attcollation)),
                           root IN (
                               SELECT unnest(ARRAY[child, parent]) FROM hidden
                               WHERE child IN (SELECT root FROM named) AND parent IN (SELECT root FROM named))
                    FROM named""",
                    row -> new Found(
                            names.get(row.getInt(1) - 1), row.getBoolean(2), row.getBoolean(3), row.getBoolean(4)),
                    server.sqlNames(names));
            return new Reactions(
                    found.stream().filter(Found::triggered).map(Found::table).collect(toSet()),
                    catalog.referencesTo(connection, tables),
                    found.stream().filter(Found::collated).map(Found::table).collect(toSet()),
                    found.stream().filter(Found::entangled).map(Found::table).collect(toSet()));
        });
    }

    @Override
    public void deferConstraints(boolean defer) {
        if (defer) {
            unsent.add("SET CONSTRAINTS ALL DEFERRED");
        } else {
            errors(List.of()).run(() -> send("SET CONSTRAINTS ALL IMMEDIATE"));
        }
        deferring = defer;
    }

    @Override
    public boolean canDefer(ForeignKey key) {
        return key.timing() != ForeignKey.Timing.IMMEDIATE;
    }

    @Override
    public void insert(Destination destination, Iterator<Row> rows) {
        if (rows.hasNext()) {
            writer(destination).insert(rows);
        }
    }

    @Override
    public int[] update(Destination destination, List<Write.Update> updates) {
        return writer(destination).update(updates);
    }

    @Override
    public long updateJointly(List<List<Write.Update>> updates) {
        List<TableWriter.Update> parts = updates.stream()
                .map(run -> writer(run.get(0).destination()).prepare(run))
                .toList();
        if (parts.stream().anyMatch(part -> !part.counters().isEmpty())) {
            throw new RefusedException(
                    RefusedException.Rule.OTHER, "a column that is GENERATED ALWAYS AS IDENTITY cannot be updated");
        }
        String counts = IntStream.range(0, parts.size())
                .mapToObj(i -> "(SELECT count(*) FROM part" + i + ")")
                .collect(joining(" + "));
        long[] found = {0};
        Inputs.run(
                connection,
                with(parts.stream().map(TableWriter.Update::sql).toList()) + " SELECT " + counts,
                parts.stream().map(TableWriter.Update::inputs).toList(),
                errors(List.of()),
                row -> found[0] = row.getLong(1));
        return found[0];
    }

    /** Makes statements the parts of one. */
    private static String with(List<String> statements) {
        return IntStream.range(0, statements.size())
                .mapToObj(i -> "part" + i + " AS (" + statements.get(i) + ")")
                .collect(joining(", ", "WITH ", ""));
    }

    @Override
    public int[] delete(Destination destination, List<Row> rows) {
        return writer(destination).delete(rows);
    }

    @Override
    public void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant) {
        writer(destination)
                .deletions(wheres, vacant)
                .forEach(each -> each.inputs().run(connection, each.sql(), server.errors(), unused -> {}));
    }

    @Override
    public Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] positions) {
        return writer(destination).lock(rows, positions);
    }

    @Override
    public void updateAll(Destination destination, Row where, Row row) {
        writer(destination).updateAll(where, row);
    }

    /**
     * DELETE rather than TRUNCATE, which would lock readers out and show those with older snapshots an empty table. It
     * is one statement so that the tables may refer to one another.
     */
    @Override
    public void deleteAll(List<Write.Truncate> truncates) {
        Map<Destination, List<Row>> wheres = new LinkedHashMap<>();
        truncates.forEach(each -> wheres.computeIfAbsent(each.destination(), unused -> new ArrayList<>())
                .add(each.destination().withinShare(each.where())));
        List<TableWriter.Deletion> parts = new ArrayList<>();
        wheres.forEach((destination, rows) -> parts.addAll(writer(destination).deletions(rows, List.of())));
        errors.run(() -> indexes.createFor(
                wheres.keySet().stream().map(Destination::name).toList()));
        List<String> deletes = parts.stream().map(TableWriter.Deletion::sql).toList();
        Inputs.run(
                connection,
                deletes.size() == 1 ? deletes.get(0) : with(deletes) + " SELECT",
                parts.stream().map(TableWriter.Deletion::inputs).toList(),
                errors(List.of()),
                unused -> {});
    }

    private TableWriter writer(Destination destination) {
        if (!unsent.isEmpty()) {
            errors.run(() -> send(""));
        }
        definitions.wrote(destination.name());
        return writers.computeIfAbsent(
                destination, each -> errors.get(() -> new TableWriter(server, connection, each)));
    }

    private void send(String statements) throws SQLException {
        unsent.add(statements);
        String all = String.join("; ", unsent);
        unsent.clear();
        Sql.execute(connection, all);
    }

    private Sql.Errors errors(List<Column> parameters) {
        return server.errors().ofWrite(parameters);
    }

    @Override
    public Optional<RefusedException> attempt(Runnable work) {
        // An inner one may be unreleased when the outer is rolled back, so each depth has its own name.
        String savepoint = "attempt" + attempts;
        errors.run(() -> send("SAVEPOINT " + savepoint));
        attempts++;
        try {
            work.run();
            unsent.add("RELEASE " + savepoint);
            return Optional.empty();
        } catch (RefusedException refused) {
            unsent.clear();
            errors.run(() -> send("ROLLBACK TO " + savepoint + "; RELEASE " + savepoint));
            return Optional.of(refused);
        } finally {
            attempts--;
        }
    }

    @Override
    public Optional<RefusedException> checkDeferred() {
        return checkDeferredThen("RELEASE checks");
    }

    private Optional<RefusedException> checkDeferredThen(String statement) {
        try {
            errors(List.of()).run(() -> send("SAVEPOINT checks; SET CONSTRAINTS ALL IMMEDIATE; " + statement));
            deferring = false;
            return Optional.empty();
        } catch (RefusedException refused) {
            errors.run(() -> Sql.execute(connection, "ROLLBACK TO checks; RELEASE checks"));
            return Optional.of(refused);
        }
    }

    @Override
    public void orphans(ForeignKey key, List<String> columns, Consumer<Row> receiver) {
        try (Scan scan = scans.orphans(key, columns)) {
            for (Row row = scan.next(); row != null; row = scan.next()) {
                receiver.accept(row);
            }
        }
    }

    @Override
    public Optional<List<String>> definitions(Set<String> names) {
        return Optional.of(server.errors().get(() -> PostgresQuery.definitions(connection, names)));
    }

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        return PostgresQuery.inTransaction(server, connection, sql, parameters);
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        return scans.scan(table, columns, () -> filters.sql(table, filter));
    }

    @Override
    public Scan scan(Destination destination) {
        return scans.scan(
                destination.table(), destination.columns(), destination.traits().share());
    }

    @Override
    public void commit() {
        Consumer<RefusedException> refuse = refused -> {
            throw refused;
        };
        errors.run(definitions::requireUnchanged);
        if (deferring && indexes.exist()) {
            checkDeferred().ifPresent(refuse);
        }
        errors(List.of()).run(indexes::drop);
        if (deferring) {
            // A bare COMMIT that failed would end the transaction, and with it the search for the rows to blame.
            checkDeferredThen("COMMIT").ifPresent(refuse);
        }
        unsent.clear();
        errors(List.of()).run(connection::commit);
    }

    @Override
    public void rollback() {
        unsent.clear();
        deferring = false;
        definitions.forgetWrites();
        indexes.forget();
        errors.run(connection::rollback);
    }

    @Override
    public long estimateRows(Table table) {
        return scans.estimateRows(table);
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return scans.scan(table, columns);
    }

    @Override
    public void close() {
        server.discard(connection);
    }
}
