package io.rowcast.node.twoway;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Fields;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import io.rowcast.store.Versions;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What one drain's changes did to the keys of two-way tables, kept until their order is final.
 *
 * <p>Under a deferrable key two rows may share it for a while, and a shadow has room for one. So a row that finds its key taken
 * waits, known by its values, until it changes again or the drain ends.
 */
final class SeenChanges implements AutoCloseable {
    private static final int CHANGES_TOGETHER = 2000;

    private final Spool spool;
    private final Spool latecomers;

    /** How many of the latecomers with these values still wait. */
    private final LongMap waiting;

    private enum Effect {
        ARRIVE,
        /** Its rows are the old one and the new one, which have one key. */
        REWRITE,
        LEAVE,
        EMPTY
    }

    private record Seen(int table, Effect effect, long millis, List<Row> rows) {
        static Seen of(Spool.Entry entry) {
            Fields head = entry.rows().get(0).fields();
            return new Seen(
                    entry.tag(),
                    Effect.valueOf(requireNonNull(head.text(0))),
                    Long.parseLong(requireNonNull(head.text(1))),
                    entry.rows().subList(1, entry.rows().size()));
        }

        void appendTo(Spool spool) {
            spool.append(
                    table,
                    Stream.concat(Stream.of(Row.of(effect.name(), Long.toString(millis))), rows.stream())
                            .toList());
        }

        Row last() {
            return rows.get(rows.size() - 1);
        }
    }

    SeenChanges(Scratch scratch) {
        spool = new Spool(scratch);
        latecomers = new Spool(scratch);
        waiting = new LongMap(scratch);
    }

    void add(long tableId, Change change, long epochMillis) {
        Row before = Images.before(change);
        Row after = Images.after(change);
        int table = Math.toIntExact(tableId);
        int[] key = change.table().positions(change.table().key());
        if (before == null && after == null) {
            new Seen(table, Effect.EMPTY, epochMillis, List.of()).appendTo(spool);
        } else if (before != null && after != null && before.sameAt(key, after)) {
            new Seen(table, Effect.REWRITE, epochMillis, List.of(before, after)).appendTo(spool);
        } else {
            if (before != null) {
                new Seen(table, Effect.LEAVE, epochMillis, List.of(before)).appendTo(spool);
            }
            if (after != null) {
                new Seen(table, Effect.ARRIVE, epochMillis, List.of(after)).appendTo(spool);
            }
        }
    }

    /** The intakes are by the tables' ids in the journal. */
    void sendTo(Map<Long, Intake> intakes, Versions versions) {
        forEach(spool, versions, seen -> send(seen, requireNonNull(intakes.get((long) seen.table()))));
        forEach(latecomers, versions, seen -> admit(seen, requireNonNull(intakes.get((long) seen.table()))));
    }

    private static void forEach(Spool spool, Versions versions, Consumer<Seen> receiver) {
        for (long[] address = {0}; address[0] < spool.end(); ) {
            versions.write(() -> {
                for (int count = 0; count < CHANGES_TOGETHER && address[0] < spool.end(); count++) {
                    Spool.Entry change = spool.read(address[0]);
                    receiver.accept(Seen.of(change));
                    address[0] = change.next();
                }
            });
        }
    }

    private void send(Seen seen, Intake intake) {
        if (seen.effect() == Effect.EMPTY) {
            latecomers.forEach(entry -> {
                if (entry.tag() == seen.table()) {
                    admit(Seen.of(entry), intake);
                }
            });
            intake.empty(seen.millis());
        } else if (seen.effect() != Effect.ARRIVE
                && !stopsWaiting(seen.table(), seen.rows().get(0))) {
            intake.change(seen.last(), seen.effect() == Effect.REWRITE, seen.millis());
        } else if (seen.effect() != Effect.LEAVE) {
            arrive(seen, intake);
        }
    }

    private void arrive(Seen seen, Intake intake) {
        Row row = seen.last();
        if (intake.isTaken(row)) {
            waiting.add(row.hash(seen.table()) | 1, row.hash(~seen.table()), 1);
            seen.appendTo(latecomers);
        } else {
            intake.change(row, true, seen.millis());
        }
    }

    private void admit(Seen latecomer, Intake intake) {
        if (stopsWaiting(latecomer.table(), latecomer.last())) {
            intake.change(latecomer.last(), true, latecomer.millis());
        }
    }

    /** False unless such a row was waiting. */
    private boolean stopsWaiting(int table, Row row) {
        boolean waits = !waiting.isEmpty() && waiting.get(row.hash(table) | 1, row.hash(~table)) > 0;
        if (waits) {
            waiting.add(row.hash(table) | 1, row.hash(~table), -1);
        }
        return waits;
    }

    @Override
    public void close() {
        try (latecomers;
                waiting) {
            spool.close();
        }
    }
}
