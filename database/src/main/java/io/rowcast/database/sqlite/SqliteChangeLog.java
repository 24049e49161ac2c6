package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A SQLite source's triggers and change table. A drain only reads, so it cannot get in the application's way. */
final class SqliteChangeLog implements ChangeLog {
    /** Room for most tables; the change table widens for the rest. */
    static final int FIRST_WIDTH = 8;

    private final SqliteFile file;
    private final CaptureLock lock;
    private final Map<String, Mark> parsedMarks = new WeakHashMap<>();

    private @Nullable Inspected inspected;
    private @Nullable Inspection inspection;
    private @Nullable Watch watch;

    /** All that an inspection depends on. */
    private record Inspected(@Nullable Object file, long schemaVersion, List<Mark> marks) {}

    /** It stays open, since SQLite locks the whole file for a moment when its last connection closes. */
    private record Watch(@Nullable Object file, Connection connection, PreparedStatement newest) {}

    SqliteChangeLog(SqliteFile file) {
        this.file = file;
        this.lock = new CaptureLock(file);
    }

    @Override
    public Optional<String> epoch() {
        return file.read(CaptureTables::epoch);
    }

    @Override
    public String install(String epoch) {
        if (epoch().isEmpty()) {
            file.errors().run(() -> {
                try (Connection connection = file.connect()) {
                    file.useWriteAheadLog(connection);
                }
            });
        }
        return file.write(connection -> {
            if (CaptureTables.epoch(connection).isEmpty()) {
                removeAll(connection);
                CaptureTables.create(connection, epoch, FIRST_WIDTH);
            }
            requireEpoch(connection, epoch);
            return CaptureTables.start(connection).text();
        });
    }

    @Override
    public Followed follow(Table table) {
        return file.write(connection -> {
            Catalog catalog = Catalog.ofTable(connection, table.name().name());
            TableLayout layout = catalog.layout(table.name().name())
                    .filter(found -> found.columns().equals(table.columns()))
                    .orElseThrow(() -> new RowcastException(
                            RowcastException.Kind.TRANSIENT,
                            file + ": table " + table.name() + " changed while its capture was being set up",
                            "try again"));
            List<Problem> problems = Checks.ofCapture(file, layout);
            if (!problems.isEmpty()) {
                throw RowcastException.setup(problems);
            }
            Triggers.drop(
                    connection,
                    catalog.schema().triggersOn(layout.name()).stream()
                            .filter(SchemaEntries.Entry::isOwn)
                            .toList());
            int tableId = CaptureTables.enrol(connection, layout.columns().size());
            new Triggers(layout, tableId).create(connection);
            return new Followed(table, Mark.of(layout, tableId).text());
        });
    }

    @Override
    public void forget(Followed table) {
        int tableId = Mark.parse(table.mark()).tableId();
        file.edit(connection -> Triggers.remove(connection, new SchemaEntries(connection), tableId));
    }

    @Override
    public void uninstall() {
        stopWatching();
        file.edit(connection -> {
            // Refuses a newer format, which may have objects that this version would leave behind.
            CaptureTables.epoch(connection);
            removeAll(connection);
        });
    }

    private static void removeAll(Connection connection) throws SQLException {
        SchemaEntries schema = new SchemaEntries(connection);
        Triggers.drop(connection, schema.triggersStartingWith(SchemaEntries.OWN_PREFIX));
        for (String name : schema.names()) {
            if (Triggers.isSeal(name)) {
                Sql.execute(connection, "DROP VIEW " + name);
            }
        }
        for (String table : List.of(CaptureTables.CHANGE, CaptureTables.CONFLICT, CaptureTables.CAPTURE)) {
            Sql.execute(connection, "DROP TABLE IF EXISTS " + table);
        }
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        try (ResultSet newest = watch().newest().executeQuery()) {
            return !newest.next() || !Checkpoint.of(newest).equals(Checkpoint.parse(checkpoint));
        } catch (SQLException doubt) {
            stopWatching();
            return true;
        }
    }

    private Watch watch() throws SQLException {
        Object identity = file.identity();
        if (watch == null || !Objects.equals(watch.file(), identity)) {
            stopWatching();
            Connection connection = file.connect();
            try {
                watch = new Watch(identity, connection, connection.prepareStatement(Checkpoint.NEWEST));
            } catch (SQLException failure) {
                connection.close();
                throw failure;
            }
        }
        return watch;
    }

    private void stopWatching() {
        Watch open = watch;
        watch = null;
        if (open != null) {
            file.errors().run(open.connection()::close);
        }
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        return open(
                epoch,
                checkpoint,
                tables,
                false,
                toScan.stream().map(Table::name).collect(toSet()));
    }

    @Override
    public Drain openRoutinely(String epoch, String checkpoint, List<Followed> tables) {
        return open(epoch, checkpoint, tables, true, Set.of());
    }

    private Drain open(
            String epoch, String checkpoint, List<Followed> tables, boolean routine, Set<TableName> scanned) {
        Checkpoint from = Checkpoint.parse(checkpoint);
        return file.errors().get(() -> {
            Connection connection = file.connect();
            try {
                Sql.execute(connection, "BEGIN");
                requireEpoch(connection, epoch);
                Checkpoint to = newestAfter(connection, from);
                long schemaVersion = SchemaEntries.version(connection);
                Findings findings = new Findings(
                        tables,
                        this::markOf,
                        inspect(connection, schemaVersion, tables),
                        new Census.Occasion(schemaVersion, routine, scanned));
                return new SqliteDrain(connection, file.errors(), from, to, findings);
            } catch (SQLException | RuntimeException failure) {
                SqliteFile.rollBack(connection);
                connection.close();
                throw failure;
            }
        });
    }

    private void requireEpoch(Connection connection, String epoch) throws SQLException {
        Optional<String> installed = CaptureTables.epoch(connection);
        if (installed.isEmpty() || !SchemaEntries.hasTable(connection, CaptureTables.CHANGE)) {
            throw RowcastException.broken(file + " no longer has its change table");
        } else if (!installed.get().equals(epoch)) {
            throw RowcastException.broken(file + " is captured for another state folder");
        }
    }

    private Checkpoint newestAfter(Connection connection, Checkpoint from) throws SQLException {
        if (!from.existsIn(connection)) {
            throw RowcastException.broken(
                    file + " lacks the last change that was drained, so it or the state folder was restored");
        }
        Checkpoint newest = Sql.one(connection, Checkpoint.NEWEST, Checkpoint::of);
        long rows = Sql.one(
                connection, "SELECT count(*) FROM rowcast_change WHERE id > ?", row -> row.getLong(1), from.id());
        if (rows != newest.id() - from.id()) {
            throw RowcastException.broken(file + " has had rows deleted from its change table");
        }
        return newest;
    }

    private Mark markOf(Followed table) {
        return parsedMarks.computeIfAbsent(table.mark(), Mark::parse);
    }

    private Inspection inspect(Connection connection, long schemaVersion, List<Followed> tables) throws SQLException {
        Inspected now = new Inspected(
                file.identity(),
                schemaVersion,
                tables.stream().map(table -> markOf(table).with(null)).toList());
        if (inspection == null || !now.equals(inspected)) {
            inspection = Inspection.of(new Catalog(connection), tables);
            inspected = now;
        }
        return inspection;
    }

    @Override
    public void purge(String checkpoint, boolean thorough) {
        Purger purger = new Purger(file);
        List<Followed> outdated = inspection == null ? List.of() : inspection.outdated();
        if (!outdated.isEmpty()
                && (thorough
                        || purger.isQuiet()
                        || !requireNonNull(inspection).scanning().isEmpty())) {
            renew(outdated);
        }
        purger.purge(Checkpoint.parse(checkpoint), thorough);
    }

    @Override
    public void renew(List<Followed> tables) {
        file.edit(connection -> renewTriggers(connection, tables));
        inspection = null;
    }

    /** Inspects again under the write lock, so that new triggers never cover up a break. */
    private static void renewTriggers(Connection connection, List<Followed> tables) throws SQLException {
        Catalog catalog = new Catalog(connection);
        for (Followed followed : Inspection.of(catalog, tables).outdated()) {
            int tableId = Mark.parse(followed.mark()).tableId();
            TableLayout layout = catalog.layout(followed.table().name().name()).orElseThrow();
            Triggers.remove(connection, catalog.schema(), tableId);
            CaptureTables.makeRoom(connection, layout.columns().size());
            new Triggers(layout, tableId).create(connection);
        }
    }

    @Override
    public void close() {
        try (lock) {
            stopWatching();
        }
    }
}
