package io.rowcast.database.sqlite;

import io.rowcast.core.Names;
import io.rowcast.core.Problem;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What stands in the way of using a file as a source or a target. */
final class Checks {
    private static final int MOST_COLUMNS = 2_000;

    private Checks() {}

    static List<Problem> ofSource(SqliteFile file, List<Table> tables) {
        if (!file.exists()) {
            return List.of(file.missing());
        }
        List<Problem> problems = new ArrayList<>(file.writeProblems());
        return file.read(connection -> {
            Catalog catalog = new Catalog(connection);
            for (Table table : tables) {
                catalog.layout(table.name().name()).ifPresent(layout -> problems.addAll(ofCapture(file, layout)));
                compile(file, connection, table, TableScan.query(table.name(), table.columnNames()))
                        .ifPresent(problems::add);
            }
            return problems;
        });
    }

    static List<Problem> ofReading(SqliteFile file, List<Table> tables) {
        return file.readOr(
                List.of(file.missing()),
                connection -> tables.stream()
                        .flatMap(table ->
                                compile(file, connection, table, TableScan.query(table.name(), table.columnNames()))
                                        .stream())
                        .toList());
    }

    static List<Problem> ofCapture(SqliteFile file, TableLayout table) {
        String subject = file + ": table " + table.name();
        if (table.columns().size() > CaptureTables.MOST_COLUMNS) {
            return List.of(new Problem(
                    subject + " has " + table.columns().size() + " columns, and at most " + CaptureTables.MOST_COLUMNS
                            + " can be captured",
                    "exclude the table, or split it"));
        }
        return ofLocator(file, table);
    }

    private static List<Problem> ofLocator(SqliteFile file, TableLayout table) {
        return table.locator().isEmpty()
                ? List.of(new Problem(
                        file + ": table " + table.name() + " has no primary key, and its columns rowid, _rowid_ and oid"
                                + " hide every name of the rowid",
                        "rename one of those columns"))
                : List.of();
    }

    static List<Problem> ofTarget(SqliteFile file, List<Table> existing, List<Table> missing) {
        List<Problem> problems = new ArrayList<>(file.writeProblems());
        Set<String> taken = new HashSet<>();
        if (file.exists()) {
            taken.addAll(file.read(connection -> {
                Catalog catalog = new Catalog(connection);
                for (Table table : existing) {
                    catalog.layout(table.name().name()).ifPresent(layout -> problems.addAll(ofLocator(file, layout)));
                    String insert = "INSERT INTO " + Sql.quote(table.name().name()) + " DEFAULT VALUES";
                    // It cannot compile while its parent is missing, and that is about to be created.
                    if (table.foreignKeys().stream()
                            .noneMatch(key -> Names.find(
                                            key.parent().name(),
                                            missing,
                                            each -> each.name().name())
                                    .isPresent())) {
                        compile(file, connection, table, insert).ifPresent(problems::add);
                    }
                }
                return catalog.schema().names();
            }));
        }
        for (Table table : missing) {
            obstacle(table, taken)
                    .map(reason -> new Problem(
                            file + ": table " + table.name() + " cannot be created, because " + reason,
                            "give it another name or other columns with `into`"))
                    .ifPresent(problems::add);
        }
        return problems;
    }

    private static Optional<String> obstacle(Table table, Set<String> taken) {
        if (SchemaEntries.isReserved(table.name().name())) {
            return Optional.of("names that begin with sqlite_ or rowcast_ are reserved");
        } else if (!taken.add(Names.smallAscii(table.name().name()))) {
            return Optional.of("another table, view or index has that name, in some letter case");
        } else if (table.columns().isEmpty() || table.columns().size() > MOST_COLUMNS) {
            return Optional.of("it has " + table.columns().size() + " columns, and SQLite takes 1 to " + MOST_COLUMNS);
        }
        Set<String> columns = new HashSet<>();
        return table.columnNames().stream()
                .filter(name -> !columns.add(Names.smallAscii(name)))
                .findFirst()
                .map(name -> "column " + name + " differs from another only in letter case");
    }

    /** Preparing a statement, without running it, shows a missing function, collation or parent key. */
    private static Optional<Problem> compile(SqliteFile file, Connection connection, Table table, String sql) {
        try {
            connection.prepareStatement(sql).close();
            return Optional.empty();
        } catch (SQLException failure) {
            return Optional.of(new Problem(
                    file + ": table " + table.name() + " cannot be used: " + SqliteErrors.words(failure),
                    "correct the table's definition, or exclude the table"));
        }
    }
}
