package io.rowcast.node.twoway;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.store.Versions;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;
import java.util.Map;

/** What one drain's changes did to the keys of two-way tables, kept until their order is final. */
final class SeenChanges implements AutoCloseable {
    private static final int CHANGES_TOGETHER = 2000;

    private final Spool spool;

    private enum Effect {
        PUT,
        REMOVE,
        EMPTY
    }

    SeenChanges(Scratch scratch) {
        spool = new Spool(scratch);
    }

    void add(long tableId, Change change, long epochMillis) {
        Row before = Images.before(change);
        Row after = Images.after(change);
        int[] key = change.table().positions(change.table().key());
        if (before == null && after == null) {
            add(Effect.EMPTY, tableId, epochMillis, Row.of(""));
        }
        if (before != null && (after == null || !before.sameAt(key, after))) {
            add(Effect.REMOVE, tableId, epochMillis, before);
        }
        if (after != null) {
            add(Effect.PUT, tableId, epochMillis, after);
        }
    }

    private void add(Effect effect, long tableId, long millis, Row row) {
        spool.append(Math.toIntExact(tableId), List.of(Row.of(effect.name(), Long.toString(millis)), row));
    }

    /** The intakes are by the tables' ids in the journal. */
    void sendTo(Map<Long, Intake> intakes, Versions versions) {
        for (long[] address = {0}; address[0] < spool.end(); ) {
            versions.write(() -> {
                for (int count = 0; count < CHANGES_TOGETHER && address[0] < spool.end(); count++) {
                    Spool.Entry change = spool.read(address[0]);
                    send(change.rows(), requireNonNull(intakes.get((long) change.tag())));
                    address[0] = change.next();
                }
            });
        }
    }

    private static void send(List<Row> change, Intake intake) {
        Fields head = change.get(0).fields();
        Effect effect = Effect.valueOf(requireNonNull(head.text(0)));
        long millis = Long.parseLong(requireNonNull(head.text(1)));
        if (effect == Effect.EMPTY) {
            intake.empty(millis);
        } else {
            intake.change(change.get(1), effect == Effect.PUT, millis);
        }
    }

    @Override
    public void close() {
        spool.close();
    }
}
