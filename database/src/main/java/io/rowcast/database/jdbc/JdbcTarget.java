package io.rowcast.database.jdbc;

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
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import io.rowcast.database.Filter;
import io.rowcast.database.PositionTable;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One stream's connection to a target. No constraint is deferred. */
final class JdbcTarget implements TargetSession, Lender {
    private final Connections connections;
    private final JdbcErrors errors;
    private final IdentityHashMap<Destination, TableWriter> writers = new IdentityHashMap<>();
    private @Nullable Connection connection;
    private boolean standIn;
    private boolean forcesCommits;
    private boolean positionsSeen;
    private int savepoints;

    /** Repeats the open transaction's move of the position. */
    private BooleanSupplier move = () -> true;

    JdbcTarget(Connections connections, JdbcErrors errors) {
        this.connections = connections;
        this.errors = errors;
    }

    private Connection connection(boolean writing) throws SQLException {
        if (standIn && (writing || connections.exists())) {
            close();
        }
        if (connection == null) {
            standIn = !writing && !connections.exists();
            connection = standIn ? connections.forReading() : connections.forWriting();
            forcesCommits = Durability.canForce(connection, dialect());
        }
        return connection;
    }

    private Dialect dialect() {
        return connections.dialect();
    }

    @Override
    public Optional<Position> position(StreamId stream) {
        positionsSeen = false;
        return errors.get(() -> hasPositions() ? positions().read(stream) : Optional.empty());
    }

    @Override
    public boolean movePosition(StreamId stream, @Nullable Position from, Position to) {
        move = () -> movePosition(stream, from, to);
        return errors.get(() -> {
            if (!hasPositions()) {
                if (from != null) {
                    return false;
                }
                Declarations types = new Declarations(connection(true), dialect());
                define(PositionTable.createStatement(
                        dialect().sql(positionTable()),
                        types.of(TextType.UNLIMITED, Declarations.Use.KEY).sql(),
                        types.of(TextType.UNLIMITED, Declarations.Use.NONE).sql(),
                        types.of(new IntegerType(Long.SIZE), Declarations.Use.NONE)
                                .sql()));
            }
            return positions().move(stream, from, to);
        });
    }

    @Override
    public void removePosition(StreamId stream) {
        errors.run(() -> {
            if (hasPositions()) {
                positions().remove(stream);
            }
        });
        positionsSeen = false;
    }

    private boolean hasPositions() throws SQLException {
        positionsSeen = positionsSeen || new Catalog(connection(false), dialect()).has(positionTable());
        return positionsSeen;
    }

    private TableName positionTable() {
        return TableName.of(dialect().fold(PositionTable.NAME));
    }

    private PositionTable positions() throws SQLException {
        return PositionTable.standard(connection(true), dialect().sql(positionTable()));
    }

    /**
     * A definition may commit the transaction, and a position must never speak of a table that is not there. So the
     * position's move is undone first, and made again once every table stands.
     */
    @Override
    public void create(List<String> statements) {
        if (statements.isEmpty()) {
            return;
        }
        BooleanSupplier again = move;
        rollback();
        statements.forEach(this::define);
        if (!again.getAsBoolean()) {
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    errors.settings() + ": the position moved while tables were being created",
                    "see that no other Rowcast writes this stream; the position is read again");
        }
    }

    private void define(String statement) {
        Sql.Errors creationErrors = errors::ofCreation;
        creationErrors.run(() -> {
            Sql.execute(connection(true), statement);
            connection(true).commit();
        });
    }

    @Override
    public Reactions reactions(Collection<TableName> tables) {
        return errors.get(() -> {
            Catalog catalog = new Catalog(connection(false), dialect());
            List<ForeignKey> references = new ArrayList<>();
            for (TableName table : tables) {
                references.addAll(catalog.referencesTo(table));
            }
            return new Reactions(catalog.triggered(tables), references, Set.copyOf(tables));
        });
    }

    @Override
    public void deferConstraints(boolean defer) {}

    @Override
    public boolean canDefer(ForeignKey key) {
        return false;
    }

    @Override
    public Optional<RefusedException> checkDeferred() {
        return Optional.empty();
    }

    /** Every statement is checked at once, so there are none. */
    @Override
    public void orphans(ForeignKey key, List<String> columns, Consumer<Row> receiver) {}

    @Override
    public void insert(Destination destination, Iterator<Row> rows) {
        errorsOf(destination).run(() -> writer(destination).insert(rows));
    }

    @Override
    public int[] update(Destination destination, List<Write.Update> updates) {
        return errorsOf(destination).get(() -> writer(destination).update(updates));
    }

    @Override
    public int[] delete(Destination destination, List<Row> rows) {
        return errorsOf(destination).get(() -> writer(destination).delete(rows));
    }

    @Override
    public void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant) {
        List<String> names = vacant.stream().map(dialect()::sql).toList();
        errorsOf(destination).run(() -> writer(destination).deleteWhere(wheres, names));
    }

    @Override
    public void updateAll(Destination destination, Row where, Row row) {
        errorsOf(destination).run(() -> writer(destination).updateAll(where, row));
    }

    @Override
    public void deleteAll(List<Write.Truncate> truncates) {
        Runnable deletes =
                () -> truncates.forEach(each -> deleteWhere(each.destination(), List.of(picked(each)), List.of()));
        if (attempt(deletes).isPresent()) {
            // Tables that refer to one another can be emptied in no order.
            truncates.forEach(
                    each -> updateAll(each.destination(), picked(each), withoutReferences(each.destination())));
            deletes.run();
        }
    }

    private static Row picked(Write.Truncate truncate) {
        return truncate.destination().withinShare(truncate.where());
    }

    private static Row withoutReferences(Destination destination) {
        Row nulls = Row.of(new String[destination.columns().size()]);
        return destination.keep(nulls, position -> {
            Column column = destination.columns().get(position);
            return column.nullable()
                    && destination.table().foreignKeys().stream()
                            .anyMatch(key -> key.columns().contains(column.name()));
        });
    }

    @Override
    public Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] positions) {
        return errorsOf(destination).get(() -> writer(destination).lock(rows, positions));
    }

    private Sql.Errors errorsOf(Destination destination) {
        return failure -> errors.ofWrite(failure, destination.table());
    }

    private TableWriter writer(Destination destination) throws SQLException {
        Connection open = connection(true);
        return writers.computeIfAbsent(destination, each -> new TableWriter(open, dialect(), errors, each));
    }

    @Override
    public Optional<RefusedException> attempt(Runnable work) {
        return errors.get(() -> {
            Savepoint savepoint = savepoint(connection(true));
            try {
                work.run();
                return Optional.empty();
            } catch (RefusedException refusal) {
                connection(true).rollback(savepoint);
                return Optional.of(refusal);
            } finally {
                savepoints--;
            }
        });
    }

    /** Not every driver can release a savepoint, so each takes the place of the last at its depth. */
    private Savepoint savepoint(Connection open) throws SQLException {
        Savepoint savepoint = open.setSavepoint("rowcast_" + savepoints);
        savepoints++;
        return savepoint;
    }

    @Override
    public <T> T read(Use<T> work) {
        return errors.get(() -> {
            Connection open = connection(false);
            Savepoint savepoint = savepoint(open);
            try {
                return work.on(open);
            } finally {
                savepoints--;
                open.rollback(savepoint);
            }
        });
    }

    @Override
    public Optional<List<String>> definitions(Set<String> names) {
        // JDBC names the views, but does not give their SQL.
        boolean anyView = read(open -> new Catalog(open, dialect()).viewNames()).stream()
                .anyMatch(view -> names.contains(view.name().toLowerCase(Locale.ROOT)));
        return anyView ? Optional.empty() : Optional.of(List.of());
    }

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        return new JdbcQuery(this, dialect(), errors, sql, parameters);
    }

    @Override
    public Scan select(Table table, List<Column> columns, Filter filter) {
        return scan(Cell.of(columns, dialect()), table.name(), new Filters(dialect()).where(filter));
    }

    @Override
    public Scan scan(Destination destination) {
        List<Cell> cells = Cell.of(destination.columns(), dialect());
        return scan(cells, destination.name(), Clause.where(cells, destination.withinShare(null)));
    }

    @Override
    public Scan scan(Table table, List<Column> columns) {
        return scan(Cell.of(columns, dialect()), table.name(), Clause.of(""));
    }

    private Scan scan(List<Cell> cells, TableName table, Clause where) {
        return errors.get(() -> new TableScan(
                connection(false),
                errors,
                cells,
                Clause.of(dialect().sql(table)).and(where)));
    }

    @Override
    public long estimateRows(Table table) {
        String count = "SELECT count(*) FROM " + dialect().sql(table.name());
        return errors.get(() -> Sql.one(connection(false), count, row -> row.getLong(1)));
    }

    @Override
    public void commit() {
        move = () -> true;
        Connection open = connection;
        if (open != null) {
            errors.run(open::commit);
            if (forcesCommits) {
                errors.run(() -> Durability.force(open));
            }
        }
    }

    @Override
    public void rollback() {
        move = () -> true;
        if (connection != null) {
            errors.run(connection::rollback);
        }
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        standIn = false;
        writers.clear();
        if (open != null) {
            connections.release(open);
        }
    }
}
