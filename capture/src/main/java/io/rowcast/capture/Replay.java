package io.rowcast.capture;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.database.ChangeLog;
import io.rowcast.store.scratch.LongArray;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;

/** Takes a drain's changes in recorded order, and passes them on in their chain's. Those that must wait are spooled. */
final class Replay implements Consumer<ChangeLog.Recorded>, AutoCloseable {
    private static final long BALANCE = 0;
    private static final long FIRST_STUCK = 1;
    private static final long LAST_STUCK = 2;
    private static final long DUE = 3;
    private static final long TOUCHED = 4;

    private final Traces traces;
    private final Chain chain;
    private final Consumer<Change> receiver;
    private final List<Table> tables = new ArrayList<>();
    private final IdentityHashMap<Table, Integer> tableNumbers = new IdentityHashMap<>();
    private final Spool held;
    private final LongArray addresses;
    private final LongArray nextStuck;
    private final LongMap stuck;
    private long recorded;
    private long place;

    Replay(Traces traces, Chain chain, Scratch scratch, Consumer<Change> receiver) {
        this.traces = traces;
        this.chain = chain;
        this.receiver = receiver;
        this.held = new Spool(scratch);
        this.addresses = new LongArray(scratch);
        this.nextStuck = new LongArray(scratch);
        this.stuck = new LongMap(scratch);
        for (long change = 0; change < traces.count(); change++) {
            if (chain.isStuck(change)) {
                noteStuck(change);
            }
        }
        if (!stuck.isEmpty()) {
            postponeNetEffects();
        }
    }

    /** A net effect starts from what the other changes of its keys leave, so it is due only after them. */
    private void postponeNetEffects() {
        long reached = 0;
        for (long at = 0; at < chain.played(); at++) {
            long change = chain.at(at);
            reached = Math.max(reached, change + 1);
            if (stuck.get(traces.oldKey(change), TOUCHED) + stuck.get(traces.newKey(change), TOUCHED) > 0) {
                long group = traces.group(change);
                stuck.put(group, DUE, Math.max(reached, stuck.get(group, DUE)));
            }
        }
    }

    /** Links each group's stuck changes, counted from 1, and sums what they do to each image. */
    private void noteStuck(long change) {
        long group = traces.group(change);
        long previous = stuck.get(group, LAST_STUCK);
        if (previous == 0) {
            stuck.put(group, FIRST_STUCK, change + 1);
        } else {
            nextStuck.set(previous - 1, change + 1);
        }
        stuck.put(group, LAST_STUCK, change + 1);
        stuck.put(group, DUE, change + 1);
        touch(traces.oldKey(change));
        touch(traces.newKey(change));
        adjust(traces.oldImage(change), -1);
        adjust(traces.newImage(change), 1);
    }

    @Override
    public void accept(ChangeLog.Recorded next) {
        long change = recorded++;
        if (place < chain.played() && chain.at(place) == change) {
            receiver.accept(next.change());
            place++;
        } else {
            hold(change, next.change());
        }
        for (; place < chain.played() && chain.at(place) <= change; place++) {
            receiver.accept(recall(chain.at(place)));
        }
        if (stuck.get(traces.group(change), DUE) == change + 1) {
            sendNetEffect(traces.group(change));
        }
    }

    private void sendNetEffect(long group) {
        for (long link = stuck.get(group, FIRST_STUCK); link != 0; link = nextStuck.get(link - 1)) {
            if (stuck.get(traces.oldImage(link - 1), BALANCE) < 0) {
                adjust(traces.oldImage(link - 1), 1);
                Spool.Entry entry = held.read(addresses.get(link - 1));
                receiver.accept(
                        new Change.Delete(tables.get(entry.tag()), entry.rows().get(0)));
            }
        }
        for (long link = stuck.get(group, FIRST_STUCK); link != 0; link = nextStuck.get(link - 1)) {
            if (stuck.get(traces.newImage(link - 1), BALANCE) > 0) {
                adjust(traces.newImage(link - 1), -1);
                Spool.Entry entry = held.read(addresses.get(link - 1));
                receiver.accept(new Change.Insert(
                        tables.get(entry.tag()), entry.rows().get(entry.rows().size() - 1)));
            }
        }
    }

    private void touch(long key) {
        if (key != Traces.NONE) {
            stuck.put(key, TOUCHED, 1);
        }
    }

    private void adjust(long image, long amount) {
        if (image != Traces.NONE) {
            stuck.add(image, BALANCE, amount);
        }
    }

    private void hold(long number, Change change) {
        int table = tableNumbers.computeIfAbsent(change.table(), each -> {
            tables.add(each);
            return tables.size() - 1;
        });
        List<Row> rows = List.of();
        if (change instanceof Change.Insert insert) {
            rows = List.of(insert.after());
        } else if (change instanceof Change.Update update) {
            rows = List.of(update.before(), update.after());
        } else if (change instanceof Change.Delete delete) {
            rows = List.of(delete.before());
        }
        addresses.set(number, held.append(table, rows));
    }

    /** A truncate never waits, so it is never recalled. */
    private Change recall(long number) {
        Spool.Entry entry = held.read(addresses.get(number));
        Table table = tables.get(entry.tag());
        Row first = entry.rows().get(0);
        if (entry.rows().size() == 2) {
            return new Change.Update(table, first, entry.rows().get(1));
        }
        return traces.oldImage(number) == Traces.NONE
                ? new Change.Insert(table, first)
                : new Change.Delete(table, first);
    }

    @Override
    public void close() {
        try (held;
                addresses;
                nextStuck;
                stuck) {
            tables.clear();
        }
    }
}
