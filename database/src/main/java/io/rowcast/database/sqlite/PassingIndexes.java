package io.rowcast.database.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConnection;

/**
 * Indexes that last for one transaction. Where a reference has no index, SQLite reads the whole child table for each parent
 * that is deleted, changes its key, or arrives after a child. An index costs about what some dozens of such readings do, so
 * one is made once that many writes have taken far more of SQLite's steps than one row needs.
 */
final class PassingIndexes {
    private static final String PREFIX = "rowcast_reference_";
    private static final int ROWS_IN_PART = 50;
    private static final int STEPS_OF_A_SLOW_ROW = 2000;
    private static final int MOST_SLOW_ROWS = 32;

    private final Sql.Work<Catalog> currentCatalog;
    private final Connection connection;
    private final Map<TableName, List<ForeignKey>> unindexed = new HashMap<>();
    private final Map<TableName, Integer> slowRows = new HashMap<>();
    private final Map<ForeignKey, String> names = new HashMap<>();

    /** Writes some rows of one table. */
    @FunctionalInterface
    interface Work<T> {
        void on(Iterator<T> rows) throws SQLException;
    }

    /** Counts the steps in units of a slow row's. */
    private static final class Meter extends ProgressHandler {
        private long units;

        @Override
        protected int progress() {
            units++;
            return 0;
        }
    }

    PassingIndexes(Connection connection, Sql.Work<Catalog> currentCatalog) throws SQLException {
        this.currentCatalog = currentCatalog;
        this.connection = connection.unwrap(SQLiteConnection.class);
    }

    /** Gives the work all the rows, in order, and in small parts for as long as an index might help. */
    <T> void write(TableName table, Iterator<T> rows, Work<T> work) throws SQLException {
        while (rows.hasNext() && !unindexed(table).isEmpty()) {
            if (slowRows.getOrDefault(table, 0) >= MOST_SLOW_ROWS) {
                createFor(table);
                break;
            }
            Part<T> part = new Part<>(rows);
            Meter meter = new Meter();
            ProgressHandler.setHandler(connection, STEPS_OF_A_SLOW_ROW, meter);
            try {
                work.on(part);
            } finally {
                ProgressHandler.clearHandler(connection);
            }
            // A statement's steps add up over its runs, so any row may meet one unit.
            if (meter.units > part.given) {
                slowRows.merge(table, part.given, Integer::sum);
            }
        }
        if (rows.hasNext()) {
            work.on(rows);
        }
    }

    /** The next few rows, which may be too large to hold together. */
    private static final class Part<T> implements Iterator<T> {
        private final Iterator<T> rows;
        private int given;

        Part(Iterator<T> rows) {
            this.rows = rows;
        }

        @Override
        public boolean hasNext() {
            return given < ROWS_IN_PART && rows.hasNext();
        }

        @Override
        public T next() {
            given++;
            return rows.next();
        }
    }

    /** A savepoint may have undone those that were made before. */
    void createFor(TableName parent) throws SQLException {
        // The user may have made a lasting index since, or dropped a table.
        unindexed.remove(parent);
        for (ForeignKey key : unindexed(parent)) {
            names.putIfAbsent(key, PREFIX + names.size());
            Sql.execute(
                    connection,
                    "CREATE INDEX IF NOT EXISTS %s ON %s (%s)"
                            .formatted(
                                    names.get(key),
                                    Sql.quote(key.child().name()),
                                    terms(key).stream()
                                            .map(term -> term.sql() + term.collate())
                                            .collect(joining(", "))));
        }
        slowRows.remove(parent);
    }

    /** The references that a write to the table searches, by itself or by its cascades. */
    private List<ForeignKey> unindexed(TableName table) throws SQLException {
        List<ForeignKey> keys = unindexed.get(table);
        if (keys == null) {
            keys = new ArrayList<>();
            Catalog catalog = currentCatalog.run();
            Set<TableName> reached = new HashSet<>(Set.of(table));
            for (List<TableName> parents = List.of(table); !parents.isEmpty(); ) {
                List<ForeignKey> references = catalog.referencesTo(parents);
                for (ForeignKey key : references) {
                    if (!isIndexed(key)) {
                        keys.add(key);
                    }
                }
                parents = references.stream()
                        .filter(ForeignKey::changesChildren)
                        .map(ForeignKey::child)
                        .filter(reached::add)
                        .toList();
            }
            unindexed.put(table, keys);
        }
        return keys;
    }

    /** SQLite searches the children by the collations of their parent's columns. */
    private List<IndexLayout.Term> terms(ForeignKey key) throws SQLException {
        Optional<TableLayout> parent = currentCatalog.run().layout(key.parent().name());
        return IntStream.range(0, key.columns().size())
                .mapToObj(at -> IndexLayout.Term.of(
                        key.columns().get(at),
                        parent.flatMap(layout ->
                                        layout.column(key.parentColumns().get(at)))
                                .map(TableLayout::collationOf)
                                .orElse(IndexLayout.BINARY)))
                .toList();
    }

    private boolean isIndexed(ForeignKey key) throws SQLException {
        for (IndexLayout.Term term : terms(key)) {
            if (Sql.test(
                    connection, """
                    SELECT EXISTS (
                        SELECT 1 FROM pragma_table_info(?1) WHERE pk = 1 AND name = ?3
                          AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')
                        UNION ALL
                        SELECT 1 FROM pragma_index_list(?1) list, pragma_index_xinfo(list.name) term
                        WHERE NOT list.partial AND term.seqno = 0 AND instr(list.name, ?2) <> 1
                          AND term.name = ?3 AND term.coll = ?4 COLLATE NOCASE)""", key.child().name(), PREFIX, requireNonNull(term.column()), term.collation())) {
                return true;
            }
        }
        return false;
    }

    /** Call it just before the commit. */
    void drop() throws SQLException {
        for (String name : names.values()) {
            Sql.execute(connection, "DROP INDEX IF EXISTS " + name);
        }
        names.clear();
        slowRows.clear();
    }
}
