package io.rowcast.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.RowReader;
import io.rowcast.core.role.Snapshot;
import io.rowcast.core.type.TextType;
import io.rowcast.database.ChangeLog;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Random statements on one table, recorded as triggers would. Values are few, so that images keep coming back. */
final class History {
    private static final int[] KEY = {0};

    final List<Row> start = new ArrayList<>();
    final List<Row> rows = new ArrayList<>();
    final List<ChangeLog.Recorded> recorded = new ArrayList<>();

    private final Random random;
    private final Table table;
    private final int deepest;
    private final boolean insertsLate;
    private long statement;

    /** With {@code deepest} at 1 no trigger of the application writes, so changes are recorded as they happen. */
    History(long seed, boolean keyed, int deepest) {
        this.random = new Random(seed);
        this.deepest = deepest;
        this.insertsLate = deepest > 1 && random.nextBoolean();
        this.table = new Table(
                TableName.of("t"),
                "postgresql",
                List.of(Column.of("id", TextType.UNLIMITED, false), Column.of("v", TextType.UNLIMITED, false)),
                keyed ? List.of("id") : List.of(),
                List.of(),
                List.of());
        for (int count = random.nextInt(5); count > 0; count--) {
            Row row = anyRow();
            if (fits(rows, row)) {
                rows.add(row);
            }
        }
        start.addAll(rows);
        for (int count = 1 + random.nextInt(5); count > 0; count--) {
            statement += random.nextInt(2);
            if (random.nextInt(10) == 0) {
                rows.clear();
                note(new Change.Truncate(table), 2);
            } else {
                run(1);
            }
        }
    }

    /** As if functions had made the nested changes, which leaves the depths all the same. */
    void hideDepths() {
        recorded.replaceAll(each -> new ChangeLog.Recorded(each.change(), each.statement(), 0, 0));
    }

    boolean truncates() {
        return recorded.stream().anyMatch(each -> each.change() instanceof Change.Truncate);
    }

    /** The rows at the end. */
    Snapshot snapshot() {
        return new Snapshot() {
            @Override
            public Scan scan(Table scanned, List<Column> columns) {
                return scanOf(rows.iterator());
            }

            @Override
            public Scan scan(Table scanned, List<Column> columns, Selection selection) {
                return scanOf(rows.stream()
                        .filter(row -> ((Among) selection).values().contains(row.project(KEY)))
                        .iterator());
            }

            @Override
            public long estimateRows(Table scanned) {
                return rows.size();
            }

            @Override
            public Optional<String> highest(Table scanned, Column column) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Optional<String> boundary(Table scanned, Column column, String from, long count) {
                throw new UnsupportedOperationException();
            }

            @Override
            public void close() {}
        };
    }

    private static RowReader.Scan scanOf(Iterator<Row> found) {
        return new RowReader.Scan() {
            @Override
            public Row next() {
                return found.hasNext() ? found.next() : null;
            }

            @Override
            public void close() {}
        };
    }

    /** A statement changes all its rows before any trigger fires, and the application's may fire before Rowcast's. */
    private void run(int depth) {
        List<Change> changes = new ArrayList<>();
        List<Row> untouched = new ArrayList<>(rows);
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            change(untouched, changes);
        }
        List<Change> late = new ArrayList<>();
        for (Change change : changes) {
            maybeNest(depth);
            if (insertsLate && change instanceof Change.Insert) {
                late.add(change);
            } else {
                note(change, 2 * depth);
            }
            maybeNest(depth);
        }
        late.forEach(change -> note(change, 2 * depth - 1));
    }

    private void maybeNest(int depth) {
        if (depth < deepest && random.nextInt(4) == 0) {
            run(depth + 1);
        }
    }

    private void change(List<Row> untouched, List<Change> changes) {
        Row after = anyRow();
        if (untouched.isEmpty() || random.nextInt(3) == 0) {
            if (fits(rows, after)) {
                rows.add(after);
                changes.add(new Change.Insert(table, after));
            }
            return;
        }
        Row before = untouched.remove(random.nextInt(untouched.size()));
        rows.remove(before);
        if (random.nextInt(3) > 0 && fits(rows, after)) {
            rows.add(after);
            changes.add(new Change.Update(table, before, after));
        } else {
            changes.add(new Change.Delete(table, before));
        }
    }

    private void note(Change change, int depth) {
        recorded.add(new ChangeLog.Recorded(change, statement, depth, 0));
    }

    private Row anyRow() {
        return Row.of("k" + random.nextInt(4), "v" + random.nextInt(2));
    }

    private boolean fits(List<Row> state, Row row) {
        return table.key().isEmpty()
                || state.stream().noneMatch(other -> other.project(KEY).equals(row.project(KEY)));
    }

    /** Plays changes from the start, and fails if one removes a row that is absent or takes a key that is in use. */
    List<Row> playStrictly(List<Change> changes) {
        List<Row> state = new ArrayList<>(start);
        for (Change change : changes) {
            if (change instanceof Change.Insert insert) {
                add(state, insert.after());
            } else if (change instanceof Change.Update update) {
                remove(state, update.before());
                add(state, update.after());
            } else if (change instanceof Change.Delete delete) {
                remove(state, delete.before());
            } else {
                state.clear();
            }
        }
        return state;
    }

    private void add(List<Row> state, Row row) {
        assertThat(fits(state, row)).as("the key of %s is free", row).isTrue();
        state.add(row);
    }

    private static void remove(List<Row> state, Row row) {
        assertThat(state.remove(row)).as("%s is present", row).isTrue();
    }
}
