package io.rowcast.loader;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.database.TargetSession;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the net deletes that would meet a row which a net upsert keeps under another of its key's {@link Spellings}.
 *
 * <p>Events tell of a change from 'a' to 'A' as a delete and a create. A parent cannot be deleted first, since its children
 * still refer to it, and deleting it last takes the new row. Only the target knows which keys it equates, so it is asked
 * which row each of them finds.
 */
record Respellings(TargetSession session, Topology topology, Scratch scratch, Rejections rejections, Loader loader) {
    private static final int ASKED_TOGETHER = 500;

    /**
     * Gives the loader what takes the place of such deletes.
     *
     * @param nets sends the table's net writes
     * @param settled is told of each delete that is no longer to be made
     */
    void settle(Destination table, Consumer<Consumer<Write>> nets, Consumer<Write> settled) {
        // A counter has one spelling, and some databases refuse the update by which a lock on its row is taken.
        if (IntStream.of(table.identity()).noneMatch(at -> isPlain(table, at))) {
            return;
        }
        loader.showWrites();
        try (WriteSpool deletes = new WriteSpool(topology, scratch);
                LongMap byStoredKey = new LongMap(scratch)) {
            withStoredKeys(table, nets, Write.Delete.class, (delete, key) -> {
                if (key == null) {
                    // It finds nothing now, but might after the upserts.
                    settled.accept(delete);
                    loader.accept(delete);
                } else if (byStoredKey.get(key.hash(0), key.hash(1) | 1) != 0
                        || (Namesakes.keptApart(table, topology.of(table)) && Namesakes.differ(delete, key))) {
                    settled.accept(delete);
                } else {
                    byStoredKey.put(key.hash(0), key.hash(1) | 1, deletes.append(delete, List.of()) + 1);
                }
            });
            if (byStoredKey.isEmpty()) {
                return;
            }
            withStoredKeys(table, nets, Write.Upsert.class, (upsert, key) -> {
                long address = key == null ? 0 : byStoredKey.get(key.hash(0), key.hash(1) | 1);
                if (address != 0) {
                    Write delete = deletes.read(address - 1);
                    settled.accept(delete);
                    if (!table.identityOf(Writes.found(upsert)).equals(key)) {
                        rename(delete, upsert);
                    }
                }
            });
        }
    }

    private static boolean isPlain(Destination table, int position) {
        return table.columns().get(position).origin() == Column.Origin.PLAIN;
    }

    /** An upsert leaves the key as it is stored. */
    private void rename(Write delete, Write upsert) {
        Destination table = delete.destination();
        Write update = new Write.Update(table, Writes.found(delete), table.identityAlone(Writes.found(upsert)));
        rejections.standsFor(update, upsert);
        loader.accept(update);
    }

    private void withStoredKeys(
            Destination table,
            Consumer<Consumer<Write>> nets,
            Class<? extends Write> kind,
            BiConsumer<Write, @Nullable Row> receiver) {
        List<Write> some = new ArrayList<>();
        nets.accept(write -> {
            if (kind.isInstance(write)) {
                some.add(write);
            }
            if (some.size() == ASKED_TOGETHER) {
                ask(table, some, receiver);
                some.clear();
            }
        });
        ask(table, some, receiver);
    }

    /** If the target refuses a key, it will refuse its write too, and then nothing is committed. */
    private void ask(Destination table, List<Write> writes, BiConsumer<Write, @Nullable Row> receiver) {
        List<Row> keys =
                writes.stream().map(Writes::found).map(table::identityAlone).toList();
        Map<Integer, Row> stored = new HashMap<>();
        if (!keys.isEmpty()
                && session.attempt(() -> stored.putAll(session.lock(table, keys, table.identity())))
                        .isEmpty()) {
            for (int place = 0; place < writes.size(); place++) {
                receiver.accept(writes.get(place), stored.get(place));
            }
        }
    }
}
