package io.rowcast.database.sqlite;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.TableName;
import io.rowcast.database.ChangeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Drives a change log as the capture stage does. */
final class Follower implements AutoCloseable {
    static final String EPOCH = "epoch";

    final ChangeLog log;
    final List<ChangeLog.Followed> tables = new ArrayList<>();
    String checkpoint;
    Map<TableName, String> breaks = Map.of();

    Follower(Sandbox source, String... names) {
        log = source.database.triggers().open();
        checkpoint = log.install(EPOCH);
        for (String name : names) {
            tables.add(log.follow(source.table(name)));
        }
    }

    List<ChangeLog.Recorded> drain() {
        return take(log.open(EPOCH, checkpoint, List.copyOf(tables), List.of()));
    }

    List<ChangeLog.Recorded> drainRoutinely() {
        return take(log.openRoutinely(EPOCH, checkpoint, List.copyOf(tables)));
    }

    List<ChangeLog.Recorded> cut() {
        return take(log.open(
                EPOCH,
                checkpoint,
                List.copyOf(tables),
                tables.stream().map(ChangeLog.Followed::table).toList()));
    }

    private List<ChangeLog.Recorded> take(ChangeLog.Drain opened) {
        List<ChangeLog.Recorded> records = new ArrayList<>();
        try (ChangeLog.Drain drain = opened) {
            drain.sendTo(records::add);
            breaks = drain.breaks();
            checkpoint = drain.claim().orElse(checkpoint);
            tables.replaceAll(old -> new ChangeLog.Followed(
                    drain.grown().getOrDefault(old.table().name(), old.table()),
                    drain.marks().getOrDefault(old.table().name(), old.mark())));
        }
        return records;
    }

    /** Each change as "old>new", with spaces between the fields. */
    List<String> changes() {
        return drain().stream().map(Follower::show).toList();
    }

    static String show(ChangeLog.Recorded recorded) {
        return (Objects.toString(before(recorded.change()), "") + ">" + Objects.toString(after(recorded.change()), ""))
                .replace('\t', ' ');
    }

    static Row before(Change change) {
        if (change instanceof Change.Update update) {
            return update.before();
        }
        return change instanceof Change.Delete delete ? delete.before() : null;
    }

    static Row after(Change change) {
        if (change instanceof Change.Update update) {
            return update.after();
        }
        return change instanceof Change.Insert insert ? insert.after() : null;
    }

    @Override
    public void close() {
        log.close();
    }
}
