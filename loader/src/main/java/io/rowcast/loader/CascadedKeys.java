package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Optional;

/**
 * Where the target's cascades have taken rows whose key holds their parent's.
 *
 * <p>The source's own update of such a row follows, as a rule. But a statement's changes are recorded in no fixed order, so
 * what follows may be the row's delete, by the key that it no longer has on the target.
 */
final class CascadedKeys implements AutoCloseable {
    private static final long PLACE = 1;

    private final Topology topology;
    private final WriteSpool deletes;

    /** By a row's former identity: the address of the delete that finds it now, plus one. */
    private final LongMap addresses;

    CascadedKeys(Topology topology, Scratch scratch) {
        this.topology = topology;
        this.deletes = new WriteSpool(topology, scratch);
        this.addresses = new LongMap(scratch);
    }

    /** An event may be a repeat, whose delete must find nothing. */
    void note(Destination destination, Row before, Row after) {
        if (destination.isKeyed()
                && !destination.traits().unordered()
                && !destination.haveSameIdentity(before, after)) {
            addresses.put(
                    hash(destination, before),
                    PLACE,
                    deletes.append(new Write.Delete(destination, after), List.of()) + 1);
        }
    }

    void forget(Destination destination, Row row) {
        if (!addresses.isEmpty() && addresses.get(hash(destination, row), PLACE) != 0) {
            addresses.put(hash(destination, row), PLACE, 0);
        }
    }

    /** For a row that a delete has not found. */
    Optional<Write> deleteOf(Destination destination, Row row) {
        long address = addresses.isEmpty() ? 0 : addresses.get(hash(destination, row), PLACE);
        return address == 0 ? Optional.empty() : Optional.of(deletes.read(address - 1));
    }

    private long hash(Destination destination, Row row) {
        return destination.identityOf(row).hash(topology.of(destination).rank());
    }

    @Override
    public void close() {
        try (addresses) {
            deletes.close();
        }
    }
}
