package io.rowcast.node.twoway;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Hashing;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Table;
import io.rowcast.core.Write;
import io.rowcast.database.TargetSession;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.ConflictLog;
import io.rowcast.store.PendingRows;
import io.rowcast.store.VersionedRows;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Merges the states that a stream brings into one two-way table, inside the target's transaction. The caller keeps the link's
 * capture from draining meanwhile.
 *
 * <p>Every row is locked and decided before any is written, so what a locked row has that its shadow lacks is an edit of the
 * application's, made since the last drain, and never the work of a cascade.
 */
public final class Inflow implements AutoCloseable {
    private final Replica replica;
    private final StreamId id;
    private final Shadow shadow;
    private final Shape shape;
    private final TargetRows target;
    private final Merge merge;
    private final KeySet arrived;
    private final Chunks<State> waiting = new Chunks<>(this::decide);
    private boolean anyPending;
    private long latestStamp;
    private long conflicts;
    private long writes;

    /** With {@code insists}, values that differ under one version give way to the stream's. */
    public Inflow(Replica replica, StreamId id, Destination destination, TargetSession session, boolean insists) {
        this.replica = replica;
        this.id = id;
        Table table = replica.tables().stream()
                .map(CapturedTable::table)
                .filter(each -> each.name().equals(destination.name())
                        && each.columnNames()
                                .containsAll(destination.columns().stream()
                                        .map(Column::name)
                                        .toList()))
                .findFirst()
                .orElseThrow(() -> new RowcastException(
                        RowcastException.Kind.TRANSIENT,
                        "table " + destination + " has just changed on " + id.target(),
                        "run again"));
        this.shadow = replica.shadow(table);
        this.shape = shadow.shape();
        this.target = new TargetRows(shape, destination, session);
        this.merge = new Merge(
                shape,
                shadow.circuit().isManual(),
                shadow.share(
                        shadow.circuit().share(id),
                        replica.links().settings(id.source()).externalId(),
                        session),
                replica.clock(shadow).apply(System.currentTimeMillis()),
                insists);
        this.arrived = new KeySet(replica.state().scratch());
    }

    /** Takes a state, whose row is the destination's. */
    public void add(Version version, Row row) {
        waiting.add(new State(version, row), row.weight());
    }

    /** What the link's drains have made of the key of one of the destination's rows. */
    public String versionOf(Row row) {
        return shadow.rows()
                .latest(target.keyOf(row))
                .map(VersionedRows.Entry::version)
                .orElse("");
    }

    public void decideRest() {
        waiting.flush();
    }

    private void decide(List<State> states) {
        List<Row> keys = states.stream().map(state -> target.keyOf(state.row())).toList();
        Map<Row, Row> found = target.lock(keys.stream().distinct().toList());
        replica.versions().write(() -> {
            for (int i = 0; i < states.size(); i++) {
                arrived.add(keys.get(i));
                decide(keys.get(i), states.get(i), found.get(keys.get(i)));
            }
        });
    }

    private void decide(Row key, State sent, @Nullable Row found) {
        Optional<VersionedRows.Entry> pending = shadow.pending().get(key).map(PendingRows.Pending::entry);
        Optional<VersionedRows.Entry> entry = pending.or(() -> shadow.rows().latest(key));
        State known = entry.map(shadow::state).orElse(null);
        State here = pending.isPresent() ? known : shape.edited(known, found, merge.author());
        String sender = id.sourceLink();
        boolean fromSender = entry.filter(each -> each.via().equals(sender)).isPresent();
        State there = new State(
                sent.version(),
                here != null && !sent.isLive()
                        ? here.row()
                        : target.over(sent.row(), here == null ? null : here.held()));

        Merge.Result result = merge.of(here, there, fromSender);
        latestStamp = Math.max(latestStamp, there.version().stamp());
        if (merge.manual()) {
            overtake(key, there.version());
        }
        result.loss().ifPresent(loss -> record(key, loss, result.state()));
        State state = result.state();
        if (state == null || (state.equals(known) && !result.answers())) {
            return;
        }
        boolean sendersOwn = there.version().life() == Version.Life.AWAY
                ? state.version().life() == Version.Life.AWAY
                : state.version().equals(there.version())
                        && target.isWhole()
                        && (!state.isLive() || state.row().equals(there.row()));
        String via = state.equals(known) ? entry.orElseThrow().via() : sendersOwn ? sender : "";
        String asker = result.answers()
                ? sender
                : pending.map(VersionedRows.Entry::asker).orElse("");
        shadow.pending().put(shadow.entry(state, via, asker), found);
        anyPending = true;
    }

    /** An open conflict is over once a later state of the other side has come. */
    private void overtake(Row key, Version later) {
        ConflictLog log = replica.versions().conflicts();
        for (ConflictLog.Numbered open : log.open(shadow.id(), key)) {
            Version held = Version.parse(open.conflict().version());
            if (later.follows(held) && !held.follows(later)) {
                log.overtake(open.id());
                anyPending = true;
            }
        }
    }

    private void record(Row key, Merge.Loss loss, @Nullable State kept) {
        Version version = loss.state().version();
        String subject = shape.describe(loss.state().row());
        // Increments that a delete drops have no edit of their own to be known by.
        String change = kept != null && kept.version().follows(version)
                ? version.text()
                : version.writer() + " " + version.stamp();
        replica.versions()
                .conflicts()
                .add(new ConflictLog.Conflict(
                        id.target(),
                        id.pipe(),
                        shadow.id(),
                        key,
                        subject,
                        loss.outcome(),
                        Hashing.digest(subject.toLowerCase(Locale.ROOT) + change),
                        Row.of(shape.table().columnNames().toArray(String[]::new)),
                        version.text(),
                        loss.state().row(),
                        kept == null ? "" : kept.version().text(),
                        (kept == null ? loss.state() : kept).row(),
                        Instant.now()));
        conflicts++;
        anyPending = true;
    }

    /** After all of the sender's rows have come: offers it those of its share that it lacked, to take or to answer. */
    public void offerOthers() {
        shadow.rows()
                .begun(-1, Long.MAX_VALUE - 1)
                .forEach(page -> replica.versions().write(() -> {
                    for (VersionedRows.Entry entry : page) {
                        State state = shadow.state(entry);
                        if (state.isLive()
                                && !arrived.contains(entry.key())
                                && merge.share()
                                        .map(rows -> rows.test(state.row()))
                                        .orElse(true)) {
                            shadow.pending().put(shadow.entry(state, entry.via(), id.sourceLink()), state.row());
                            anyPending = true;
                        }
                    }
                }));
    }

    /** Sends the deletes that the decisions ask for, or else the other writes. */
    public void write(boolean deletes, Consumer<Write> receiver) {
        shadow.pending()
                .all()
                .forEach(page -> page.forEach(pending -> writeOf(pending)
                        .filter(write -> write instanceof Write.Delete == deletes)
                        .ifPresent(write -> {
                            receiver.accept(write);
                            writes++;
                        })));
    }

    private Optional<Write> writeOf(PendingRows.Pending pending) {
        return target.write(pending.found(), shadow.state(pending.entry()).held());
    }

    /** Reads the written rows back, so that what the table's own triggers and defaults did is not taken for an edit. */
    public void readBack() {
        for (List<PendingRows.Pending> page : shadow.pending().all()) {
            List<VersionedRows.Entry> written = page.stream()
                    .filter(pending -> writeOf(pending)
                            .filter(write -> !(write instanceof Write.Delete))
                            .isPresent())
                    .map(PendingRows.Pending::entry)
                    .toList();
            Map<Row, Row> now =
                    target.read(written.stream().map(VersionedRows.Entry::key).toList());
            requireSameKeys(written, now);
            replica.versions()
                    .write(() -> written.forEach(entry -> {
                        Row row = now.getOrDefault(entry.key(), entry.row());
                        if (!row.equals(entry.row())) {
                            shadow.pending()
                                    .put(
                                            new VersionedRows.Entry(
                                                    entry.key(), entry.version(), row, entry.via(), entry.asker()),
                                            null);
                        }
                    }));
        }
    }

    /** A key that the target has respelled, such as a UUID in capitals, finds a row that has another. */
    private void requireSameKeys(List<VersionedRows.Entry> written, Map<Row, Row> found) {
        for (VersionedRows.Entry entry : written) {
            if (!found.containsKey(entry.key())
                    && !target.read(List.of(entry.key())).isEmpty()) {
                throw KeySpelling.refusal(shape.describe(entry.row()));
            }
        }
    }

    /** Notes, if these tables have left anything pending, that it counts once the position has this revision. */
    public static boolean intend(List<Inflow> tables, long revision) {
        Optional<Inflow> latest =
                tables.stream().filter(each -> each.anyPending).max(Comparator.comparingLong(each -> each.latestStamp));
        latest.ifPresent(table -> table.replica.intend(table.id, revision, table.latestStamp));
        return latest.isPresent();
    }

    public long conflicts() {
        return conflicts;
    }

    public long writes() {
        return writes;
    }

    @Override
    public void close() {
        arrived.close();
    }
}
