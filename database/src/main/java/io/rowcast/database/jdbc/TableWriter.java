package io.rowcast.database.jdbc;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The statements that write one destination. */
final class TableWriter {
    private final Connection connection;
    private final JdbcErrors errors;
    private final Destination destination;
    private final List<Cell> cells;
    private final String table;
    private final KeylessRows keyless;
    private final ReadBack readBack;

    TableWriter(Connection connection, Dialect dialect, JdbcErrors errors, Destination destination) {
        this.connection = connection;
        this.errors = errors;
        this.destination = destination;
        this.cells = Cell.of(destination.columns(), dialect);
        this.table = dialect.sql(destination.name());
        this.keyless = new KeylessRows(connection, dialect, destination, cells);
        this.readBack = new ReadBack(connection, errors, destination, table, cells);
    }

    void insert(Iterator<Row> rows) throws SQLException {
        try (Batches batches = new Batches(connection, counts -> {})) {
            ReadBack.Samples samples = readBack.new Samples();
            int[] set = null;
            String sql = "";
            while (rows.hasNext()) {
                Row row = rows.next();
                if (set == null) {
                    set = setIn(row).toArray();
                    sql = insertSql(set);
                }
                batches.add(
                        new Clause(
                                sql, Clause.values(cells, row, set, cell -> "").parameters()),
                        row.weight());
                samples.add(row, row);
                if (samples.isFull()) {
                    batches.flush();
                    samples.verify();
                }
            }
            batches.flush();
            samples.verify();
        }
    }

    private String insertSql(int[] set) {
        if (set.length == 0) {
            return "INSERT INTO " + table + " DEFAULT VALUES";
        }
        return "INSERT INTO %s (%s)%s VALUES (%s)"
                .formatted(
                        table,
                        IntStream.of(set).mapToObj(cells::get).map(Cell::sql).collect(joining(", ")),
                        IntStream.of(set).anyMatch(this::isStrict) ? " OVERRIDING SYSTEM VALUE" : "",
                        String.join(", ", Collections.nCopies(set.length, "?")));
    }

    int[] update(List<Write.Update> updates) throws SQLException {
        IntStream.Builder found = IntStream.builder();
        try (Batches batches = counting(found)) {
            for (Write.Update update : updates) {
                int[] changed = changed(update);
                Clause assignment = assignment(update.after(), changed);
                if (!destination.isKeyed()) {
                    found.add(keyless.change(update.before(), assignment));
                } else if (changed.length == 0) {
                    batches.flush();
                    found.add(stored(update.before(), new int[0]).size());
                } else {
                    batches.add(
                            updating(assignment).and(byKey(update.before())),
                            update.after().weight());
                }
            }
            batches.flush();
        }
        int[] counts = found.build().toArray();
        readBack(updates, counts);
        return counts;
    }

    /** From the last, since only a row's last values can be read. */
    private void readBack(List<Write.Update> updates, int[] counts) throws SQLException {
        ReadBack.Samples samples = readBack.new Samples();
        Set<Row> rewritten = new HashSet<>();
        for (int at = updates.size() - 1; at >= 0; at--) {
            Write.Update update = updates.get(at);
            Row key = destination.identityOf(update.after()).isPartial() ? update.before() : update.after();
            if (counts[at] > 0) {
                if (!rewritten.contains(destination.identityOf(key))) {
                    samples.add(update.after(), key);
                }
                rewritten.add(destination.identityOf(update.before()));
            }
        }
        samples.verify();
    }

    /** Leaves out what stays as it is and a database may not let an update name: the key, and identity columns. */
    private int[] changed(Write.Update update) throws SQLException {
        Fields before = update.before().fields();
        Fields after = update.after().fields();
        BitSet changed = new BitSet();
        setIn(update.after()).forEach(changed::set);
        for (int at : destination.identity()) {
            if (before.isSet(at) && Objects.equals(before.text(at), after.text(at))) {
                changed.clear(at);
            }
        }
        for (int at : changed.stream().filter(this::isStrict).toArray()) {
            Cell cell = cells.get(at);
            if (stored(update.before(), new int[] {at}).stream()
                    .anyMatch(row -> !cell.same(row.fields().text(0), after.text(at)))) {
                throw cell.refused("another value, though it is GENERATED ALWAYS");
            }
            changed.clear(at);
        }
        return changed.stream().toArray();
    }

    int[] delete(List<Row> rows) throws SQLException {
        IntStream.Builder found = IntStream.builder();
        try (Batches batches = counting(found)) {
            for (Row row : rows) {
                if (destination.isKeyed()) {
                    batches.add(Clause.of("DELETE FROM " + table).and(byKey(row)), row.weight());
                } else {
                    found.add(keyless.delete(row));
                }
            }
            batches.flush();
        }
        return found.build().toArray();
    }

    private Batches counting(IntStream.Builder found) {
        return new Batches(connection, counts -> {
            if (IntStream.of(counts).anyMatch(count -> count < 0)) {
                throw RowcastException.setup(
                        errors.settings() + ": its driver does not say how many rows a statement of a batch found",
                        "use a newer driver");
            }
            IntStream.of(counts).forEach(found);
        });
    }

    /** {@code vacant} are names as SQL. */
    void deleteWhere(List<Row> wheres, List<String> vacant) throws SQLException {
        Clause nulls = Clause.of(
                vacant.stream().map(name -> " AND " + name + " IS NULL").collect(joining()));
        try (Batches batches = new Batches(connection, counts -> {})) {
            for (Row where : wheres) {
                batches.add(
                        Clause.of("DELETE FROM " + table)
                                .and(Clause.where(cells, where))
                                .and(nulls),
                        where.weight());
            }
            batches.flush();
        }
    }

    void updateAll(Row where, Row row) throws SQLException {
        int[] set = setIn(row).toArray();
        if (set.length > 0) {
            updating(assignment(row, set)).and(Clause.where(cells, where)).run(connection);
        }
    }

    /** An update that changes nothing takes the lock, since not every database has FOR UPDATE. */
    Map<Integer, Row> lock(List<Row> rows, int[] positions) throws SQLException {
        int assignable =
                IntStream.of(positions).filter(at -> !isStrict(at)).findFirst().orElse(positions[0]);
        String column = cells.get(assignable).sql();
        Map<Integer, Row> locked = new HashMap<>();
        for (int i = 0; i < rows.size(); i++) {
            updating(Clause.of(column + " = " + column)).and(byKey(rows.get(i))).run(connection);
            for (Row row : stored(rows.get(i), positions)) {
                locked.put(i, row);
            }
        }
        return locked;
    }

    private List<Row> stored(Row key, int[] positions) throws SQLException {
        List<Cell> wanted = IntStream.of(positions).mapToObj(cells::get).toList();
        try (TableScan scan =
                new TableScan(connection, errors, wanted, Clause.of(table).and(byKey(key)))) {
            List<Row> rows = new ArrayList<>();
            for (Row row = scan.next(); row != null; row = scan.next()) {
                rows.add(row);
            }
            return rows;
        }
    }

    private Clause assignment(Row row, int[] positions) {
        return Clause.values(cells, row, positions, cell -> cell.sql() + " = ?");
    }

    private Clause updating(Clause assignment) {
        return Clause.of("UPDATE " + table + " SET ").and(assignment);
    }

    private Clause byKey(Row row) {
        return Clause.where(cells, row, IntStream.of(destination.identity()));
    }

    private IntStream setIn(Row row) {
        return IntStream.range(0, cells.size()).filter(row.fields()::isSet);
    }

    private boolean isStrict(int position) {
        return cells.get(position).column().origin() == Column.Origin.STRICT_COUNTER;
    }
}
