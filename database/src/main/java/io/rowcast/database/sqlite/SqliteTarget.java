package io.rowcast.database.sqlite;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Position;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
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
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One stream's connection to a SQLite target. The file is created at the first write. */
final class SqliteTarget implements TargetSession {
    private final SqliteFile file;
    private final SqliteErrors errors;
    private final Sql.Errors writeErrors;
    private final TargetTransaction transaction;
    private final IdentityHashMap<Destination, TableWriter> writers = new IdentityHashMap<>();
    private @Nullable Statements statements;
    private @Nullable PassingIndexes indexes;

    SqliteTarget(SqliteFile file) {
        this.file = file;
        this.errors = file.errors();
        this.writeErrors = errors::ofWrite;
        this.transaction = new TargetTransaction(file);
    }

    @Override
    public Optional<Position> position(StreamId stream) {
        return errors.get(() -> hasPositions() ? positions().read(stream) : Optional.empty());
    }

    @Override
    public boolean movePosition(StreamId stream, @Nullable Position from, Position to) {
        return errors.get(() -> {
            if (from != null && !hasPositions()) {
                return false;
            }
            Connection connection = transaction.forWriting();
            if (from == null) {
                Sql.execute(connection, PositionTable.createStatement(PositionTable.NAME));
            }
            return positions().move(stream, from, to);
        });
    }

    @Override
    public void removePosition(StreamId stream) {
        errors.run(() -> {
            if (hasPositions()) {
                new PositionTable(transaction.forWriting(), PositionTable.NAME).remove(stream);
            }
        });
    }

    private boolean hasPositions() throws SQLException {
        return file.exists() && SchemaEntries.hasTable(transaction.forReading(), PositionTable.NAME);
    }

    private PositionTable positions() throws SQLException {
        return new PositionTable(transaction.forReading(), PositionTable.NAME);
    }

    @Override
    public void create(List<String> definitions) {
        Sql.Errors creationErrors = errors::ofCreation;
        for (String definition : definitions) {
            creationErrors.run(() -> Sql.update(transaction.forWriting(), definition));
        }
    }

    @Override
    public Reactions reactions(Collection<TableName> tables) {
        if (!file.exists()) {
            return new Reactions(Set.of(), List.of(), Set.of());
        }
        return errors.get(() -> {
            Catalog catalog = transaction.catalog();
            SchemaEntries schema = catalog.schema();
            Set<TableName> triggered = tables.stream()
                    .filter(table -> schema.triggersOn(table.name()).stream().anyMatch(each -> !each.isOwn()))
                    .collect(toSet());
            Set<TableName> collated = tables.stream()
                    .filter(table -> schema.mentions(table.name(), "collate"))
                    .collect(toSet());
            return new Reactions(triggered, catalog.referencesTo(tables), collated);
        });
    }

    @Override
    public void deferConstraints(boolean defer) {
        errors.run(() -> transaction.defer(defer));
    }

    @Override
    public boolean canDefer(ForeignKey key) {
        return true;
    }

    @Override
    public void insert(Destination destination, Iterator<Row> rows) {
        writeErrors.run(() -> indexes().write(destination.name(), rows, writer(destination)::insert));
    }

    @Override
    public int[] update(Destination destination, List<Write.Update> updates) {
        return inParts(destination, updates, part -> writer(destination).update(part));
    }

    @Override
    public int[] delete(Destination destination, List<Row> rows) {
        return inParts(destination, rows, part -> writer(destination).delete(part));
    }

    @Override
    public void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant) {
        inParts(destination, wheres, part -> {
            writer(destination).deleteWhere(part, vacant);
            return new int[0];
        });
    }

    /** Writes that give how many rows each of them found. */
    @FunctionalInterface
    private interface Counted<T> {
        int[] write(List<T> rows) throws SQLException;
    }

    private <T> int[] inParts(Destination destination, List<T> rows, Counted<T> work) {
        IntStream.Builder counts = IntStream.builder();
        if (!rows.isEmpty()) {
            writeErrors.run(() -> indexes().write(destination.name(), rows.iterator(), part -> {
                List<T> some = new ArrayList<>();
                part.forEachRemaining(some::add);
                IntStream.of(work.write(some)).forEach(counts);
            }));
        }
        return counts.build().toArray();
    }

    private PassingIndexes indexes() throws SQLException {
        Connection connection = transaction.forWriting();
        if (indexes == null) {
            indexes = new PassingIndexes(connection, transaction::catalog);
        }
        return indexes;
    }

    @Override
    public Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] positions) {
        return errors.get(() -> writer(destination).read(rows, positions));
    }

    @Override
    public void updateAll(Destination destination, Row where, Row row) {
        writeErrors.run(() -> writer(destination).updateAll(where, row));
    }

    @Override
    public void deleteAll(List<Write.Truncate> truncates) {
        List<Destination> destinations =
                truncates.stream().map(Write::destination).toList();
        destinations.forEach(each -> errors.run(() -> indexes().createFor(each.name())));
        Runnable deletes = () -> truncates.forEach(each ->
                deleteWhere(each.destination(), List.of(each.destination().withinShare(each.where())), List.of()));
        Optional<RefusedException> refusal = attempt(deletes);
        if (refusal.isPresent()) {
            if (refusal.get().rule() != RefusedException.Rule.FOREIGN_KEY) {
                throw refusal.get();
            }
            // Tables that refer to one another can be emptied in no order.
            deferConstraints(true);
            deletes.run();
            errors.run(() -> transaction.requireNoOrphans(
                    destinations.stream().map(Destination::name).toList()));
        }
    }

    private TableWriter writer(Destination destination) throws SQLException {
        Connection connection = transaction.forWriting();
        transaction.wrote(destination.name());
        if (statements == null) {
            statements = new Statements(connection);
        }
        TableWriter writer = writers.get(destination);
        if (writer == null) {
            TableLayout layout = transaction
                    .catalog()
                    .layout(destination.name().name())
                    .orElseThrow(() -> RowcastException.stopped(
                            file + " has no table " + destination.name(), "put the table back under that name"));
            writer = new TableWriter(statements, destination, layout);
            writers.put(destination, writer);
        }
        return writer;
    }

    @Override
    public Optional<RefusedException> attempt(Runnable work) {
        return errors.get(() -> transaction.attempt(work));
    }

    @Override
    public Optional<RefusedException> checkDeferred() {
        return errors.get(transaction::findOrphan);
    }

    @Override
    public void orphans(ForeignKey key, List<String> columns, Consumer<Row> receiver) {
        errors.run(() -> Orphans.send(transaction.forReading(), key, columns, receiver));
    }

    @Override
    public Optional<List<String>> definitions(Set<String> names) {
        return Optional.of(errors.get(() -> new ViewCatalog(transaction.forReading()).definitions(names)));
    }

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        SqliteQuery.Connections own = new SqliteQuery.Connections() {
            @Override
            public <T> T use(SqliteFile.Use<T> work) {
                return errors.get(() -> work.on(transaction.forReading()));
            }
        };
        return new SqliteQuery(own, sql, parameters);
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        return errors.get(() -> TableScan.of(transaction.forReading(), errors, table, columns, filter));
    }

    @Override
    public Scan scan(Destination destination) {
        return errors.get(() -> TableScan.ofShare(transaction.forReading(), errors, destination));
    }

    @Override
    public void commit() {
        if (indexes != null) {
            errors.run(indexes::drop);
        }
        writeErrors.run(transaction::commit);
    }

    @Override
    public void rollback() {
        transaction.rollback();
        // Whoever puts the cause of a failure right may alter a table.
        writers.clear();
        indexes = null;
    }

    @Override
    public long estimateRows(Table table) {
        return errors.get(() -> TableScan.count(transaction.forReading(), table));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return errors.get(() -> new TableScan(transaction.forReading(), errors, table, columns));
    }

    @Override
    public void close() {
        errors.run(transaction::close);
    }
}
