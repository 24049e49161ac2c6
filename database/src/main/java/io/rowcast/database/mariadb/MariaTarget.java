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
import io.rowcast.database.PositionTable;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stream's connection to a target. DDL commits by itself, so it runs on another connection. */
final class MariaTarget implements TargetSession {
    private static final int MOST_JOINT_WEIGHT = 1 << 20;
    private static final String CREATE_POSITIONS = """
            CREATE TABLE IF NOT EXISTS rowcast_position (
                pipe varbinary(1000) NOT NULL, source varbinary(1000) NOT NULL, target varbinary(1000) NOT NULL,
                format integer NOT NULL, epoch varchar(100) NOT NULL, revision bigint NOT NULL, batch bigint NOT NULL,
                tables longtext NOT NULL, loading_since bigint NOT NULL, PRIMARY KEY (pipe, source, target)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARSET = utf8mb4""";

    private final Server server;
    private final MariaErrors errors;
    private final Connection connection;
    private final Writes writes;
    private final PositionTable positions;
    private final Map<Destination, TableWriter> writers = new HashMap<>();
    private @Nullable List<ForeignKey> foreignKeys;
    private @Nullable JointCheck deferred;
    private boolean deferring;
    private int depth;

    private MariaTarget(Server server, Connection connection) throws SQLException {
        this.server = server;
        this.errors = server.errors();
        this.connection = connection;
        this.writes = new Writes(server, connection);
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
            foreignKeys = null;
            server.define(statements);
        }
    }

    @Override
    public Reactions reactions(Collection<TableName> tables) {
        return new Reactions(
                triggered().stream().filter(tables::contains).collect(toSet()),
                foreignKeys().stream()
                        .filter(key -> tables.contains(key.parent()))
                        .toList());
    }

    private Set<TableName> triggered() {
        return errors.get(new Catalog(server, connection)::triggers).stream()
                .filter(trigger -> !trigger.isOwn())
                .map(Catalog.Trigger::table)
                .collect(toSet());
    }

    /** Read anew whenever the checks are about to be turned off. */
    private List<ForeignKey> foreignKeys() {
        if (foreignKeys == null) {
            foreignKeys = errors.get(new Catalog(server, connection)::foreignKeys);
        }
        return foreignKeys;
    }

    /** InnoDB defers nothing. But while deferring, a step that a foreign key refuses is made anyway and checked later. */
    @Override
    public void deferConstraints(boolean defer) {
        if (!defer) {
            verify();
        }
        deferring = defer;
    }

    private void verify() {
        if (deferred != null) {
            deferred.verify();
        }
    }

    @Override
    public boolean canDefer(ForeignKey key) {
        return false;
    }

    @Override
    public Optional<RefusedException> checkDeferred() {
        return deferred == null ? Optional.empty() : attempt(this::verify);
    }

    private TableWriter writer(Destination destination) {
        return writers.computeIfAbsent(destination, unused -> new TableWriter(writes, destination));
    }

    private List<String> finding(Destination destination, Stream<Row> rows) {
        return rows.map(writer(destination)::finds).toList();
    }

    private static boolean refersToItself(Destination destination) {
        return destination.table().foreignKeys().stream()
                .anyMatch(key -> key.parent().equals(key.child()));
    }

    /** With the checks off the target's own cascades would not run, so a table that sets any off is never deferred. */
    private boolean mayWait(Destination destination, Function<ForeignKey, ForeignKey.Action> event) {
        return deferring
                && foreignKeys().stream()
                        .noneMatch(key -> key.parent().equals(destination.name())
                                && event.apply(key).changesChildren());
    }

    /** Runs a step; and if a foreign key refuses it, again with the keys checked at its end or, if it waits, at the commit. */
    private <T> T orJointly(Supplier<T> step, boolean waits, Consumer<JointCheck> before, Consumer<JointCheck> after) {
        List<T> result = new ArrayList<>();
        RefusedException refusal = attempt(() -> result.add(step.get())).orElse(null);
        if (refusal != null && refusal.rule() != RefusedException.Rule.FOREIGN_KEY) {
            throw refusal;
        } else if (refusal != null) {
            jointly(waits, check -> {
                before.accept(check);
                result.add(step.get());
                after.accept(check);
            });
        }
        return result.get(0);
    }

    private void jointly(boolean waits, Consumer<JointCheck> step) {
        if (!waits || deferred == null) {
            foreignKeys = null;
        }
        JointCheck check = waits && deferred != null ? deferred : new JointCheck(writes, foreignKeys(), triggered());
        if (waits) {
            deferred = check;
        }
        check.run(() -> step.accept(check));
        if (!waits) {
            check.verify();
        }
    }

    @Override
    public void insert(Destination destination, Iterator<Row> rows) {
        if (destination.table().foreignKeys().isEmpty() || !(deferred != null || refersToItself(destination))) {
            writer(destination).insert(rows);
            return;
        }
        while (rows.hasNext()) {
            List<Row> some = new ArrayList<>();
            for (long weight = 0;
                    rows.hasNext() && weight < MOST_JOINT_WEIGHT;
                    weight += some.get(some.size() - 1).weight()) {
                some.add(rows.next());
            }
            orJointly(
                    () -> {
                        writer(destination).insert(some.iterator());
                        return some;
                    },
                    deferring && deferred != null,
                    check -> {},
                    check -> check.written(destination.table(), finding(destination, some.stream())));
        }
    }

    @Override
    public int[] update(Destination destination, List<Write.Update> updates) {
        try {
            // One row's statement is undone by its own failure, so it needs no savepoint until then.
            if (updates.size() == 1 || !deferring) {
                return writer(destination).update(updates);
            }
        } catch (RefusedException refusal) {
            if (!deferring || refusal.rule() != RefusedException.Rule.FOREIGN_KEY) {
                throw refusal;
            }
        }
        // InnoDB takes a table's cascade to itself for RESTRICT.
        return mayWait(
                        destination,
                        key -> key.child().equals(key.parent()) ? ForeignKey.Action.RESTRICT : key.onUpdate())
                ? orJointly(
                        () -> writer(destination).update(updates),
                        true,
                        check -> leaving(check, updates),
                        check -> written(check, updates))
                : writer(destination).update(updates);
    }

    private void leaving(JointCheck check, List<Write.Update> updates) {
        Destination destination = updates.get(0).destination();
        check.leaving(destination.table(), finding(destination, updates.stream().map(Write.Update::before)));
    }

    private void written(JointCheck check, List<Write.Update> updates) {
        Destination destination = updates.get(0).destination();
        check.written(
                destination.table(),
                finding(
                        destination,
                        updates.stream().map(update -> update.after().over(update.before()))));
    }

    @Override
    public long updateJointly(List<List<Write.Update>> updates) {
        AtomicLong found = new AtomicLong();
        jointly(
                false,
                check -> updates.forEach(run -> {
                    leaving(check, run);
                    found.addAndGet(
                            IntStream.of(writer(run.get(0).destination()).update(run))
                                    .sum());
                    written(check, run);
                }));
        return found.get();
    }

    @Override
    public int[] delete(Destination destination, List<Row> rows) {
        boolean waits = mayWait(destination, ForeignKey::onDelete);
        return waits || refersToItself(destination)
                ? orJointly(
                        () -> writer(destination).delete(rows),
                        waits,
                        check -> check.leaving(destination.table(), finding(destination, rows.stream())),
                        check -> {})
                : writer(destination).delete(rows);
    }

    @Override
    public void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant) {
        writer(destination).deleteWhere(wheres, vacant);
    }

    @Override
    public void updateAll(Destination destination, Row where, Row row) {
        writer(destination).updateAll(where, row);
    }

    /** TRUNCATE would commit. */
    @Override
    public void deleteAll(List<Write.Truncate> truncates) {
        orJointly(
                () -> {
                    truncates.forEach(each -> deleteWhere(
                            each.destination(), List.of(each.destination().withinShare(each.where())), List.of()));
                    return truncates;
                },
                truncates.stream().allMatch(each -> mayWait(each.destination(), ForeignKey::onDelete)),
                check -> truncates.forEach(
                        each -> check.leaving(each.destination().table(), List.of("TRUE"))),
                check -> {});
    }

    @Override
    public Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] fields) {
        return writer(destination).lock(rows, fields);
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
    public Scan scan(Destination destination) {
        String share = writer(destination).picks("t", destination.withinShare(null));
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
    public Query prepare(NamedSql sql, List<Column> parameters) {
        return new MariaQuery(server, connection, sql, parameters);
    }

    /** A savepoint replaces the last one of its name, so none needs releasing. */
    @Override
    public Optional<RefusedException> attempt(Runnable work) {
        String savepoint = "SAVEPOINT rowcast_" + depth;
        writes.execute(savepoint);
        depth++;
        try {
            work.run();
            return Optional.empty();
        } catch (RefusedException refusal) {
            writes.execute("ROLLBACK TO " + savepoint);
            return Optional.of(refusal);
        } finally {
            depth--;
        }
    }

    @Override
    public void commit() {
        verify();
        forget();
        errors.run(() -> Sql.execute(connection, "COMMIT AND NO CHAIN NO RELEASE"));
    }

    @Override
    public void rollback() {
        forget();
        errors.run(() -> Sql.execute(connection, "ROLLBACK AND NO CHAIN NO RELEASE"));
    }

    private void forget() {
        deferred = null;
        deferring = false;
    }

    @Override
    public void close() {
        server.discard(connection);
    }
}
