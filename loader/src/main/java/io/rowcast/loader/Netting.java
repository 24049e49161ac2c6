package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.Filter;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Gives the loader a batch whose writes may repeat, and keep their order only for each row.
 *
 * <p>Replaying them as they come would break foreign keys and unique values on the way, and a parent that is deleted
 * and comes back would take its children with it. But each row's last state is known whatever the order, and together
 * those states are ones that the source had. So the whole batch is reduced on disk to one write for each row. Then come
 * the truncates, the deletes with children first, and the rest with parents first. Where every write counts, as with no
 * key or with triggers, a table's writes keep their order and take the place of that rest.
 */
final class Netting implements Consumer<Write>, AutoCloseable {
    private final TargetSession session;
    private final Topology topology;
    private final Scratch scratch;
    private final Loader loader;
    private final Rejections rejections;

    /** How many generations of parents each table has. */
    private final Map<Destination, Integer> depths = new HashMap<>();

    /** The writes before these addresses were to rows that a truncate removes. */
    private final Map<Destination, Long> truncated = new LinkedHashMap<>();

    /** The parents with deletes that may be {@link Respellings}. */
    private final Set<Destination> respelt = new LinkedHashSet<>();

    private final BitSet deletingDepths = new BitSet();
    private final BitSet writingDepths = new BitSet();
    private boolean lastDeletes;
    private WriteSpool writes;

    /** By two hashes of a row's identity: twice the address after that of its net write, plus one if it was deleted on the way. */
    private LongMap latest;

    /** A row's net write. */
    private record Net(Write write, boolean deletedBefore) {}

    Netting(TargetSession session, Topology topology, Scratch scratch, Loader loader, Rejections rejections) {
        this.session = session;
        this.topology = topology;
        this.scratch = scratch;
        this.loader = loader;
        this.rejections = rejections;
        this.writes = new WriteSpool(topology, scratch);
        this.latest = new LongMap(scratch);
        for (Destination table : topology.parentsFirst()) {
            depths.put(
                    table,
                    table.table().foreignKeys().stream()
                            .flatMap(key -> topology.named(key.parent()).stream())
                            .mapToInt(parent -> depths.getOrDefault(parent, -1) + 1)
                            .max()
                            .orElse(0));
        }
    }

    @Override
    public void accept(Write write) {
        Destination destination = write.destination();
        if (write instanceof Write.Truncate truncate && truncate.where() == null) {
            truncate(destination);
        } else if (write instanceof Write.Truncate || (write instanceof Write.MarkAll && !Writes.takesFamily(write))) {
            handOver();
            loader.accept(write);
        } else if (!isNetted(destination)) {
            writes.append(write, List.of());
            writingDepths.set(depth(destination));
        } else if (write instanceof Write.Update update
                && !destination.haveSameIdentity(update.before(), update.after())) {
            move(update);
        } else {
            add(write);
        }
    }

    private boolean isNetted(Destination destination) {
        return destination.isKeyed()
                && destination.traits().hasPlainWrites()
                && !topology.of(destination).triggered();
    }

    private int depth(Destination destination) {
        return requireNonNull(depths.get(destination));
    }

    /** A parent loses only the rows that do not come back, since its children's truncate may be long past. */
    private void truncate(Destination destination) {

        truncated.put(destination, writes.bytes());
        if (!emptiesByRow(destination)) {
            return;
        }
        loader.showWrites();
        try (RowReader.Scan rows = session.scan(destination)) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                add(new Write.Delete(destination, destination.identityAlone(row)));
            }
        }
    }

    private boolean emptiesByRow(Destination destination) {
        return isNetted(destination) && !topology.of(destination).references().isEmpty();
    }

    /** A row takes the values that its event lacks along to its new key. If it has none, it has moved already. */
    private void move(Write.Update update) {
        Destination destination = update.destination();
        Optional<Row> values = valuesOf(destination, update.before());
        add(new Write.Delete(destination, update.before()));
        add(
                values.isPresent()
                        ? new Write.Upsert(destination, update.after().over(values.get()))
                        : new Write.Update(destination, destination.identityAlone(update.after()), update.after()));
    }

    private Optional<Row> valuesOf(Destination destination, Row key) {
        Optional<Net> net = find(destination, key);
        if (net.isPresent() && net.get().write() instanceof Write.Upsert upsert) {
            return Optional.of(upsert.after());
        } else if (net.isPresent() ? net.get().deletedBefore() : truncated.containsKey(destination)) {
            return Optional.empty();
        }
        loader.showWrites();
        List<Column> columns = IntStream.of(destination.identity())
                .mapToObj(destination.columns()::get)
                .toList();
        Fields identity = destination.identityOf(key).fields();
        List<String> texts =
                IntStream.range(0, columns.size()).mapToObj(identity::text).toList();
        if (texts.stream().anyMatch(Objects::isNull)) {
            return Optional.empty();
        }
        try (RowReader.Scan rows = session.select(
                destination.table(), destination.columns(), new Filter.Listed(columns, List.of(texts), List.of()))) {
            Row found = null;
            for (Row row = rows.next(); row != null; row = rows.next()) {
                found = row;
            }
            return Optional.ofNullable(found)
                    .map(stored -> net.map(
                                    pending -> Writes.written(pending.write()).over(stored))
                            .orElse(stored));
        }
    }

    private long entry(Destination destination, Row row) {
        Row identity = destination.identityOf(row);
        int rank = topology.of(destination).rank();
        return latest.get(identity.hash(rank), identity.hash(~rank) | 1);
    }

    private void setEntry(Write write, long entry) {
        Row identity = write.destination().identityOf(Writes.found(write));
        int rank = topology.of(write.destination()).rank();
        latest.put(identity.hash(rank), identity.hash(~rank) | 1, entry);
    }

    private Optional<Net> find(Destination destination, Row row) {
        long entry = entry(destination, row);
        long address = entry / 2 - 1;
        return address < truncated.getOrDefault(destination, 0L)
                ? Optional.empty()
                : Optional.of(new Net(writes.read(address), entry % 2 == 1));
    }

    private void add(Write write) {
        Destination destination = write.destination();
        Optional<Net> earlier = find(destination, Writes.found(write));
        Write net = earlier.map(each -> merge(each.write(), write)).orElse(write);
        boolean deleted = write instanceof Write.Delete
                || earlier.filter(Net::deletedBefore).isPresent();
        rejections.standsFor(net, write);
        lastDeletes |= goesLast(write);
        Topology.Node node = topology.of(destination);
        if (write instanceof Write.Delete
                && node.respelt()
                && !node.references().isEmpty()) {
            respelt.add(destination);
        }
        setEntry(write, 2 * (writes.append(net, List.of()) + 1) + (deleted ? 1 : 0));
        (write instanceof Write.Delete ? deletingDepths : writingDepths).set(depth(destination));
    }

    private static Write merge(Write earlier, Write later) {
        if (earlier instanceof Write.Delete || later instanceof Write.Delete) {
            return later;
        }
        Destination destination = later.destination();
        if (earlier instanceof Write.Upsert upsert) {
            return new Write.Upsert(destination, Writes.overExisting(later).over(upsert.after()));
        }
        Row row = Writes.written(later).over(Writes.written(earlier));
        if (later instanceof Write.Upsert) {
            return new Write.Upsert(destination, row);
        }
        return later instanceof Write.Mark
                ? new Write.Mark(destination, row)
                : new Write.Update(destination, Writes.found(later), row);
    }

    /** Gives the loader all that has come so far. */
    void handOver() {
        if (writes.bytes() == 0 && truncated.isEmpty()) {
            return;
        }
        truncated.keySet().stream()
                .filter(table -> !emptiesByRow(table))
                .forEach(table -> loader.accept(new Write.Truncate(table)));
        for (int depth = deletingDepths.length(); (depth = deletingDepths.previousSetBit(depth - 1)) >= 0; ) {
            settleSpellings(depth);
            forEachAt(depth, this::delete);
        }
        // Keys that the target equates, such as 'a' and 'A', would otherwise be written first and deleted after.
        loader.catchUp();
        writingDepths.stream().forEach(depth -> forEachAt(depth, this::write));
        if (lastDeletes) {
            deletingDepths.stream()
                    .forEach(depth -> forEachAt(
                            depth,
                            net -> Optional.of(net.write())
                                    .filter(this::goesLast)
                                    .ifPresent(loader)));
        }
        close();
        lastDeletes = false;
        writes = new WriteSpool(topology, scratch);
        latest = new LongMap(scratch);
        truncated.clear();
        respelt.clear();
        deletingDepths.clear();
        writingDepths.clear();
    }

    private void settleSpellings(int depth) {
        Respellings respellings = new Respellings(session, topology, scratch, rejections, loader);
        respelt.stream()
                .filter(table -> depth(table) == depth)
                .forEach(table -> respellings.settle(
                        table,
                        receiver -> forEachAt(
                                depth,
                                net -> Optional.of(net.write())
                                        .filter(write -> write.destination().equals(table))
                                        .ifPresent(receiver)),
                        delete -> setEntry(delete, 0)));
    }

    private void forEachAt(int depth, Consumer<Net> receiver) {
        writes.forEachWithAddress((write, address) -> {
            Destination destination = write.destination();
            if (depth(destination) != depth || address < truncated.getOrDefault(destination, 0L)) {
                return;
            }
            long entry = isNetted(destination) ? entry(destination, Writes.found(write)) : 2 * (address + 1);
            if (entry / 2 - 1 == address) {
                receiver.accept(new Net(write, entry % 2 == 1));
            }
        });
    }

    /** In a cycle a parent cannot wait for its children, so those that move away from it must do so first. */
    private boolean goesLast(Write write) {
        Topology.Node node = topology.of(write.destination());
        return write instanceof Write.Delete && isNetted(write.destination()) && node.inCycle() && node.cascades();
    }

    /** An update must not find the values of a row that was deleted before it. */
    private void delete(Net net) {
        Write write = net.write();
        if (net.deletedBefore() && !(write instanceof Write.Upsert) && !goesLast(write)) {
            loader.accept(
                    write instanceof Write.Delete ? write : new Write.Delete(write.destination(), Writes.found(write)));
        }
    }

    /** A row that comes back is inserted anew, as far as the columns that only inserts write can tell. */
    private void write(Net net) {
        Write write = net.write();
        if (net.deletedBefore()
                && write instanceof Write.Upsert upsert
                && !Writes.overExisting(write).equals(upsert.after())) {
            Write renewal = new Write.Mark(write.destination(), upsert.after());
            rejections.standsFor(renewal, write);
            loader.accept(renewal);
        }
        if (!(net.deletedBefore() && write instanceof Write.Delete)) {
            loader.accept(write);
        }
    }

    @Override
    public void close() {
        try (LongMap unused = latest) {
            writes.close();
        }
    }
}
