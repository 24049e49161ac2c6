package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Database;
import io.rowcast.database.DatabaseSettings;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A SQLite file. One that does not exist has no tables: {@link #checkSource} reports it, and a target's first write
 * creates it.
 */
public final class SqliteDatabase implements Database {
    public static final String ENGINE = "sqlite";

    static final String SCHEMA = "main";

    private final SqliteFile file;

    public SqliteDatabase(DatabaseSettings settings) {
        this.file = new SqliteFile(settings);
    }

    @Override
    public String engine() {
        return ENGINE;
    }

    @Override
    public String catalog() {
        return String.valueOf(file.path().getFileName());
    }

    @Override
    public List<TableName> tableNames() {
        return readOr(List.of(), connection -> new Catalog(connection).tableNames());
    }

    @Override
    public String schema() {
        return SCHEMA;
    }

    @Override
    public TableName localName(TableName name) {
        return TableName.of(name.name());
    }

    @Override
    public Map<TableName, Table> describe(Collection<TableName> names) {
        return readOr(Map.of(), connection -> {
            Catalog catalog = new Catalog(connection);
            Map<TableName, Table> tables = new LinkedHashMap<>();
            for (TableName name : names) {
                catalog.table(name.name()).ifPresent(table -> tables.put(name, table));
            }
            return tables;
        });
    }

    @Override
    public List<Problem> checkSource(List<Table> tables) {
        return Checks.ofSource(file, tables);
    }

    @Override
    public List<String> sourceNotes(List<Table> tables) {
        List<String> notes = new ArrayList<>();
        if (!isInWalMode()) {
            notes.add(file + " will be switched to WAL mode for good, so that reading it never blocks the application");
        }
        notes.add(file + ": SQLite refuses DROP COLUMN on a captured table; run `rowcast uninstall` first");
        notes.add(file + ": Rowcast takes the write lock briefly to set up and to purge, so the application should"
                + " set a busy timeout");
        notes.add(file + ": writes through SQLite's incremental blob interface fire no trigger, and are not captured");
        return notes;
    }

    private boolean isInWalMode() {
        return readOr("", connection -> Sql.one(connection, "PRAGMA journal_mode", row -> row.getString(1)))
                .equals("wal");
    }

    @Override
    public List<String> captureStatements(List<Table> tables) {
        return file.read(connection -> {
            int width = tables.stream()
                    .mapToInt(table -> table.columns().size())
                    .reduce(SqliteChangeLog.FIRST_WIDTH, Math::max);
            List<String> statements = new ArrayList<>(List.of("PRAGMA journal_mode = WAL"));
            statements.addAll(CaptureTables.createStatements(width));
            Catalog catalog = new Catalog(connection);
            for (int i = 0; i < tables.size(); i++) {
                Optional<TableLayout> layout =
                        catalog.layout(tables.get(i).name().name());
                if (layout.isPresent()) {
                    statements.addAll(new Triggers(layout.get(), i + 1).statements());
                }
            }
            return statements;
        });
    }

    @Override
    public List<Problem> checkTarget(List<Table> existing, List<Table> missing) {
        return Checks.ofTarget(file, existing, missing);
    }

    @Override
    public List<Table> adopt(List<Table> tables) {
        Set<String> taken = readOr(Set.of(), connection -> new SchemaEntries(connection).names());
        return file.errors().get(() -> new Adoption(taken).adopt(tables));
    }

    @Override
    public List<String> createStatements(List<Table> adopted) {
        return CreateStatements.of(adopted);
    }

    /** A declared size limits nothing here, so no type needs widening. */
    @Override
    public List<String> alterStatements(Table table, List<Column> added, List<Column> widened) {
        return added.stream()
                .map(column -> CreateStatements.addition(table, column))
                .toList();
    }

    @Override
    public ChangeLog openChangeLog() {
        if (!file.exists()) {
            throw RowcastException.setup(List.of(file.missing()));
        }
        return new SqliteChangeLog(file);
    }

    @Override
    public ChangeLog.Held held(@Nullable String checkpoint) {
        long drainedId = checkpoint == null ? 0 : Checkpoint.parse(checkpoint).id();
        return readOr(ChangeLog.Held.NOTHING, connection -> CaptureTables.held(connection, drainedId));
    }

    @Override
    public Queries queries() {
        return (sql, parameters) -> new SqliteQuery(file::read, sql, parameters);
    }

    @Override
    public RowReader openReader() {
        return new PlainReader(file);
    }

    @Override
    public TargetSession openTarget() {
        return new SqliteTarget(file);
    }

    private <T> T readOr(T ifMissing, SqliteFile.Use<T> work) {
        return file.exists() ? file.read(work) : ifMissing;
    }

    @Override
    public void close() {
        file.close();
    }
}
