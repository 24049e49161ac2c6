package io.rowcast.database.postgresql;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Log capture on one PostgreSQL database, through a slot and a publication of Rowcast's own. */
final class SlotLog implements ChangeLog {
    private static final Duration CONFIRM_INTERVAL = Duration.ofSeconds(1);

    private final Server server;
    private final CaptureSession session;
    private final Connection connection;
    private final Publication publication;
    private final ReplicationSlot slot;
    private final SlotReader reader;
    private final CurrentShapes shapes;
    private final Map<String, SlotMark> parsedMarks = new WeakHashMap<>();
    private long confirmedAtNanos = System.nanoTime();

    SlotLog(Server server, CaptureSession session, Function<Wal.Slot, Wal> opener) {
        this.server = server;
        this.session = session;
        this.connection = session.connection();
        this.publication = new Publication(server);
        this.slot = new ReplicationSlot(server, connection);
        this.reader = new SlotReader(() -> opener.apply(slot));
        this.shapes = new CurrentShapes(server, Watch.PUBLICATION);
    }

    @Override
    public Optional<String> epoch() {
        return session.epoch(Publication.STATE, Publication.FORMAT);
    }

    /** The publication comes first, since a slot cannot send what was logged before that existed. */
    @Override
    public String install(String epoch) {
        return server.errors().get(() -> {
            if (!server.exists(connection, Publication.STATE)) {
                uninstall();
                session.inTransaction(() -> session.execute(publication.install(Server.version(connection), epoch)));
            }
            if (slot.position(connection).isEmpty()) {
                slot.create();
            }
            return takeOver(connection);
        });
    }

    @Override
    public String takeOver(Connection snapshot) {
        SlotState state = server.errors().get(() -> SlotState.read(server, snapshot, slot));
        Checkpoint seen = Checkpoint.at(state.source(), state.drained(), state.snapshot());
        return Json.write(new SlotCheckpoint(seen, Objects.requireNonNullElse(state.confirmed(), 0L)));
    }

    @Override
    public Followed follow(Table table) {
        return session.inTransaction(() -> {
            boolean alters = !publication
                    .lackingIdentity(connection, shape(table).leaves())
                    .isEmpty();
            session.lockUnchanged(table, alters ? "ACCESS EXCLUSIVE" : "SHARE ROW EXCLUSIVE");
            session.execute(publication.publish(connection, shape(table).leaves()));
            Checkpoint since = Checkpoint.at("", 0, Checkpoint.snapshotOf(connection));
            return new Followed(table, Json.write(new SlotMark(shape(table), since)));
        });
    }

    private TableShape shape(Table table) throws SQLException {
        return TableShape.read(connection, server, Watch.PUBLICATION, table.name());
    }

    @Override
    public void forget(Followed table) {
        withdraw(server.errors().get(() -> SlotMark.parse(table.mark()).shape().oidsThenAndNow(connection, server)));
    }

    /** One at a time, so that no table stays locked while another is waited for. */
    private void withdraw(List<Long> oids) {
        oids.stream()
                .distinct()
                .forEach(oid ->
                        session.inTransaction(() -> session.execute(publication.withdraw(connection, List.of(oid)))));
    }

    @Override
    public void uninstall() {
        reader.close();
        server.errors().run(() -> {
            slot.drop();
            withdraw(publication.altered(connection));
        });
        session.inTransaction(() -> session.execute(publication.uninstall()));
    }

    @Override
    public boolean hasChanges(String checkpoint) {
        return reader.hasChanges();
    }

    @Override
    public Drain open(String epoch, String checkpoint, List<Followed> tables, List<Table> toScan) {
        SlotCheckpoint from = SlotCheckpoint.parse(checkpoint);
        SlotDrain drain = snapshot(epoch, from, tables, toScan);
        if (!drain.unpublished().isEmpty() && session.mayTryAgain()) {
            drain.close();
            drain.unpublished().forEach(leaf -> session.tryBriefly(leaf, () -> publishPartition(leaf)));
            drain = snapshot(epoch, from, tables, toScan);
        }
        try {
            server.errors().run(drain::requireUnpublishedEmpty);
            return drain;
        } catch (RuntimeException failure) {
            drain.close();
            throw failure;
        }
    }

    private boolean publishPartition(TableShape.Part leaf) throws SQLException {
        Sql.execute(connection, "LOCK TABLE ONLY " + leaf.sql() + " IN ACCESS EXCLUSIVE MODE");
        return session.execute(publication.publish(connection, List.of(leaf)));
    }

    private SlotDrain snapshot(String epoch, SlotCheckpoint from, List<Followed> tables, List<Table> toScan) {
        Connection reading = server.connect();
        try {
            session.beginReading(reading, toScan);
            SlotState state = SlotState.read(server, reading, slot);
            state.requireContinuity(server, epoch, from);
            List<Map.Entry<Table, SlotMark>> marked = tables.stream()
                    .map(table -> Map.entry(table.table(), parsedMarks.computeIfAbsent(table.mark(), SlotMark::parse)))
                    .toList();
            return new SlotDrain(
                    server,
                    reading,
                    from,
                    from.seen().then(state.snapshot(), state.drained()),
                    marked,
                    shapes,
                    (to, receiver) -> read(epoch, from, to, state.table(), receiver));
        } catch (SQLException failure) {
            server.discard(reading);
            throw server.errors().translate(failure);
        } catch (RuntimeException failure) {
            server.discard(reading);
            throw failure;
        }
    }

    /** The marker is also what moves an idle slot on, and what shows a source to have been restored. */
    private long read(String epoch, SlotCheckpoint from, Checkpoint to, long table, Consumer<Wal.Event> receiver) {
        String token = UUID.randomUUID().toString();
        server.errors()
                .run(() -> Sql.update(
                        connection,
                        "UPDATE " + server.own(Publication.STATE) + " SET drained = ?, token = ?, at = now()",
                        to.drain(),
                        token));
        Runnable check = () -> server.errors()
                .get(() -> SlotState.read(server, connection, slot))
                .requireContinuity(server, epoch, from);
        try {
            return reader.read(from, to, new SlotReader.Marker(table, token, check), receiver);
        } catch (RowcastException failure) {
            check.run();
            throw failure;
        }
    }

    @Override
    public void purge(String checkpoint, boolean thorough) {
        SlotCheckpoint drained = SlotCheckpoint.parse(checkpoint);
        if (thorough) {
            reader.confirm(drained.lsn());
            // Nothing answers a confirmation, so this sees to it that it has arrived.
            reader.close();
            server.errors().run(() -> {
                SlotState state = SlotState.read(server, connection, slot);
                if (state.source().equals(drained.seen().source())
                        && state.drained() >= drained.seen().drain()) {
                    slot.advance(drained.lsn());
                }
            });
        } else if (System.nanoTime() - confirmedAtNanos > CONFIRM_INTERVAL.toNanos()) {
            reader.confirm(drained.lsn());
            confirmedAtNanos = System.nanoTime();
        }
    }

    @Override
    public void close() {
        try (session) {
            reader.close();
        }
    }
}
