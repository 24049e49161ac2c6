package io.rowcast.sites.lane;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Snapshot;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import io.rowcast.database.ScannedSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bundles that have arrived, up to a cut if one is to be read. */
final class LaneDrain implements ChangeLog.Drain {
    /** A backlog is journaled in batches of about this much, and never less than a bundle. */
    private static final long MOST_BYTES = 32 << 20;

    private final Incoming incoming;
    private final Lane lane;
    private final Want.Taken from;
    private final Offer offer;
    private final Shown shown;
    private final Map<TableName, String> breaks = new HashMap<>();
    private final Map<TableName, Table> grown = new HashMap<>();
    private final Map<Integer, Table> taken = new HashMap<>();
    private final List<Offer.Bundle> bundles = new ArrayList<>();
    private final Offer.@Nullable PackedCut cut;

    /** A {@code detached} stream follows no new table, so nothing waits for that. Its resync compares them all. */
    LaneDrain(
            Incoming incoming,
            Want.Taken from,
            List<ChangeLog.Followed> followed,
            List<Table> toScan,
            boolean detached) {
        this.incoming = incoming;
        this.lane = incoming.lane();
        this.from = from;
        Optional<Incoming.Current> current = incoming.current();
        if (current.isEmpty()) {
            requireSenderUnbroken();
        }
        this.offer = current.orElseGet(incoming::require).offer();
        this.shown = current.orElseGet(incoming::require).shown();
        requireContinuity();
        followed.forEach(this::examine);
        if (incoming.standing(offer, from).map(offer.end()::equals).orElse(true)) {
            requireSenderUnbroken();
        }
        this.cut = toScan.isEmpty()
                ? null
                : incoming.cut(offer, from, toScan.stream().map(Table::name).toList());
        long bytes = 0;
        boolean waits = cut == null
                && !detached
                && incoming.needsEveryChange()
                && taken.size() < shown.tables().size();
        for (Offer.Bundle bundle : waits ? List.<Offer.Bundle>of() : incoming.takeable(offer, from)) {
            if (cut != null || bytes < MOST_BYTES) {
                bundles.add(bundle);
                bytes += bundle.bytes();
            }
        }
        if (cut != null) {
            incoming.noteCut(true);
        }
    }

    private void requireSenderUnbroken() {
        incoming.failureElsewhere()
                .filter(failure -> failure.kind() == RowcastException.Kind.BROKEN)
                .ifPresent(failure -> {
                    throw failure;
                });
    }

    private void requireContinuity() {
        if (from.history().isEmpty()) {
            return;
        }
        if (!from.history().equals(offer.history())) {
            throw RowcastException.broken("node " + lane.node() + " has begun pipe " + lane.pipe()
                    + " afresh, so what it now sends does not follow on from what it sent before");
        } else if (from.place().batch() < offer.base().batch()) {
            throw RowcastException.broken("this node lacks changes that it had taken from node " + lane.node()
                    + ", so its state folder was restored from a backup");
        }
    }

    private void examine(ChangeLog.Followed followed) {
        Table known = followed.table();
        int index = shown.indexOf(known.name());
        if (index < 0
                || !shown.stamp(index).equals(followed.mark())
                || !shown.tables().get(index).beginsWithColumnsOf(known)) {
            breaks.put(
                    known.name(),
                    "node " + lane.node() + " no longer sends the same rows and columns of table " + known.name());
            return;
        }
        Table now = known.withColumns(shown.tables().get(index).columns());
        if (!now.equals(known)) {
            grown.put(known.name(), now);
        }
        taken.put(index, grown.getOrDefault(known.name(), known));
    }

    @Override
    public Map<TableName, String> breaks() {
        return breaks;
    }

    @Override
    public Map<TableName, String> marks() {
        return grown.keySet().stream()
                .collect(Collectors.toMap(name -> name, name -> shown.stamp(shown.indexOf(name))));
    }

    @Override
    public Map<TableName, Table> grown() {
        return grown;
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public void sendTo(Consumer<ChangeLog.Recorded> receiver) {
        for (Offer.Bundle bundle : bundles) {
            try (Unpacker changes = new Unpacker(lane, bundle.parcels(), shown.tables(), taken)) {
                for (Change change = changes.next(); change != null; change = changes.next()) {
                    receiver.accept(new ChangeLog.Recorded(change, 0, 0, bundle.oldest()));
                }
            }
        }
    }

    @Override
    public Optional<String> claim() {
        Optional<Place> reached = bundles.isEmpty()
                ? incoming.standing(offer, from)
                : Optional.of(bundles.get(bundles.size() - 1).last());
        return Optional.ofNullable(cut)
                .map(Offer.PackedCut::at)
                .or(() -> reached)
                .map(place -> new Want.Taken(offer.history(), place))
                .filter(to -> !to.equals(from))
                .map(Json::write);
    }

    @Override
    public Snapshot rows() {
        if (cut == null) {
            return new NoTables();
        }
        CutRows rows = new CutRows(lane, shown, cut, this::close);
        return rows.cut().kept() == null ? rows : new KeptElsewhere(incoming, rows);
    }

    /** A resync compares no table if all of them flow both ways, so no cut was asked of the sender. */
    private record NoTables() implements ScannedSnapshot {
        @Override
        public long estimateRows(Table table) {
            throw new IllegalStateException("no cut of table " + table.name() + " was asked for");
        }

        @Override
        public Scan scan(Table table, List<Column> columns) {
            throw new IllegalStateException("no cut of table " + table.name() + " was asked for");
        }

        @Override
        public void close() {}
    }

    @Override
    public void close() {
        if (cut != null) {
            incoming.noteCut(false);
        }
    }
}
