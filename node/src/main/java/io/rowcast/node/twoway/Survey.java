package io.rowcast.node.twoway;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Words;
import io.rowcast.core.role.ChangeStream;
import io.rowcast.core.role.Cut;
import io.rowcast.core.role.RowReader;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.VersionedRows;
import io.rowcast.store.Versions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a shadow into line with its table, where no drain has told it of the rows. What a difference means depends on why.
 *
 * <ul>
 *   <li>A table that has only grown has the same rows, in more columns.
 *   <li>One that went uncaptured for a while was edited meanwhile, at a time just after each row's last edit.
 *   <li>One that a stream has written one way meanwhile was edited too. But a row whose counters have moved may hold the other
 *       link's increments, so it is of unknown age.
 *   <li>Under a new capture the database may be an old backup. So, as at the very first, a row that differs is of unknown age
 *       and loses to any edit, and a missing row is forgotten and not deleted.
 * </ul>
 */
public final class Survey {
    private static final Logger LOG = LoggerFactory.getLogger(Survey.class);

    /** Stands for the last batch that a shadow was fed, once a one-way stream may have written its table. */
    private static final long OVERWRITTEN = -2;

    private final Replica replica;
    private final Versions versions;
    private final Shadow shadow;
    private final Cause cause;
    private final long batch;

    private enum Cause {
        GROWTH,
        GAP,
        ONE_WAY,
        NEW_CAPTURE
    }

    private Survey(Replica replica, Shadow shadow, Cause cause, long batch) {
        this.replica = replica;
        this.versions = replica.versions();
        this.shadow = shadow;
        this.cause = cause;
        this.batch = batch;
    }

    /** Marks the shadows of the link's tables that a stream is about to write one way. */
    public static void noteOneWay(Versions versions, String link, Predicate<TableName> written) {
        versions.standings(link).stream()
                .filter(known ->
                        known.fed() != OVERWRITTEN && written.test(known.table().name()))
                .forEach(known -> versions.writeDurably(() -> versions.fed(known.id(), OVERWRITTEN)));
    }

    /** Captures those of these tables that are not. */
    public static void capture(Replica replica, ChangeStream capture, List<TableName> wanted) {
        List<TableName> missing = new ArrayList<>(wanted);
        replica.tables().forEach(table -> missing.remove(table.table().name()));
        if (!missing.isEmpty()) {
            List<Table> tables = List.copyOf(
                    replica.links().from(replica.link()).describe(missing).values());
            List<Problem> problems = replica.links().method(replica.link()).check(tables);
            if (!problems.isEmpty()) {
                throw RowcastException.setup(problems);
            }
            capture.follow(tables);
        }
    }

    /** Surveys every table that needs it. The caller has the capture to itself. */
    public static void run(Replica replica, ChangeStream capture) {
        for (List<CapturedTable> due = replica.unsurveyed(); !due.isEmpty(); due = replica.unsurveyed()) {
            try (Cut cut = capture.cut(due.stream().map(CapturedTable::table).toList())) {
                replica.settle();
                List<CapturedTable> now = replica.tables();
                for (CapturedTable table : due) {
                    // One that this very drain found grown or broken waits for the next round.
                    if (now.stream()
                            .anyMatch(same ->
                                    same.id() == table.id() && same.table().equals(table.table()))) {
                        run(replica, table, cut.rows());
                    }
                }
            }
        }
    }

    private static void run(Replica replica, CapturedTable captured, RowReader rows) {
        Table table = captured.table();
        Versions versions = replica.versions();
        versions.enrol(replica.link(), table);
        replica.readStandings();
        Versions.Standing known = replica.standing(table.name()).orElseThrow();
        Shadow shadow = replica.shadow(table);
        boolean fed = replica.isFed(captured);
        versions.write(() -> {
            reshape(shadow, known.table());
            versions.store(new Versions.Standing(
                    known.id(),
                    table,
                    known.epoch(),
                    known.captured() == captured.id() ? captured.id() : 0,
                    Math.min(known.fed(), -1)));
        });
        replica.readStandings();
        if (known.epoch().equals(replica.epoch())) {
            Cause cause = fed ? Cause.GROWTH : known.fed() == OVERWRITTEN ? Cause.ONE_WAY : Cause.GAP;
            replica.inOwnBatch(batch -> new Survey(replica, shadow, cause, batch).compare(rows));
        } else {
            shadow.rows().restart();
            new Survey(replica, shadow, Cause.NEW_CAPTURE, 0).compare(rows);
        }
        long head = replica.state().journal(replica.link()).head();
        versions.writeDurably(
                () -> versions.store(new Versions.Standing(known.id(), table, replica.epoch(), captured.id(), head)));
        replica.readStandings();
    }

    /** Rows that have only gained columns are padded as they are read. */
    private static void reshape(Shadow shadow, Table former) {
        Table table = shadow.shape().table();
        if (!former.key().equals(table.key())) {
            shadow.rows().clear();
        } else if (!table.beginsWithColumnsOf(former)) {
            shadow.rows().reshape(shadow.shape().from(former.columnNames()), shadow.shape()::keyOf);
        }
    }

    private void compare(RowReader rows) {
        try (KeySet found = new KeySet(replica.state().scratch())) {
            Chunks<Row> chunks = new Chunks<>(chunk -> versions.write(() -> chunk.forEach(this::compare)));
            rows.forEach(shadow.shape().table(), row -> {
                found.add(shadow.shape().keyOf(row));
                chunks.add(row, row.weight());
            });
            chunks.flush();
            removeMissing(found);
        }
    }

    private void compare(Row row) {
        Row key = shadow.shape().keyOf(row);
        State known = shadow.latest(key);
        if (known != null && row.equals(known.held())) {
            return;
        } else if (cause == Cause.NEW_CAPTURE) {
            Version undated = Version.undated(
                    shadow.shape().digest(row),
                    known == null && shadow.circuit().isSenior(replica.link()));
            shadow.put(new State(undated, row), batch);
        } else if (cause == Cause.GROWTH && known != null && known.isLive()) {
            shadow.put(new State(known.version(), row), batch);
        } else if (cause == Cause.ONE_WAY && known != null && hasIncrements(known, row)) {
            Version undated = Version.undated(shadow.shape().digest(row), false);
            shadow.put(new State(undated.with(known.version().tallies()), row), batch);
        } else {
            shadow.edit(key, row, replica.author(shadow, 0), batch);
        }
    }

    private boolean hasIncrements(State known, Row row) {
        State edited = requireNonNull(shadow.shape().edited(known, row, replica.author(shadow, 0)));
        return !edited.version().tallies().equals(known.version().tallies());
    }

    /** Like any delete that is inferred, these stay under {@code max_deletes}. */
    private void removeMissing(KeySet found) {
        long[] counts = {0, 0};
        forEachLive(entry -> counts[found.contains(entry.key()) ? 0 : 1]++);
        if (counts[1] == 0) {
            return;
        }
        boolean deletes = cause != Cause.NEW_CAPTURE
                && shadow.circuit()
                        .outOf(replica.link())
                        .pipe()
                        .repairs()
                        .maxDeletes()
                        .allows(counts[1], counts[0] + counts[1], counts[0] == 0);
        forEachLive(entry -> {
            if (!found.contains(entry.key()) && deletes) {
                shadow.edit(entry.key(), null, replica.author(shadow, 0), batch);
            } else if (!found.contains(entry.key())) {
                shadow.rows().end(entry.key(), batch);
            }
        });
        if (!deletes) {
            LOG.warn(
                    "Table {} of {} lost {} while it was not captured; the other links keep theirs, and send them back",
                    shadow.shape().table().name(),
                    replica.link(),
                    Words.count(counts[1], "row"));
        }
    }

    private void forEachLive(Consumer<VersionedRows.Entry> receiver) {
        shadow.rows()
                .begun(-1, batch)
                .forEach(page -> versions.write(() -> page.stream()
                        .filter(entry -> shadow.state(entry).isLive())
                        .forEach(receiver)));
    }
}
