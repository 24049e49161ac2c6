package io.rowcast.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Change;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.ChangeStream;
import io.rowcast.core.role.Cut;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Database;
import io.rowcast.store.BatchWriter;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Streams a database's changes from its change table to the journal.
 *
 * <p>A drain reads one snapshot, claims it at the source, seals the batch together with its checkpoint, and only then
 * purges. Killed before the seal, it is simply done again; killed after it, the checkpoint keeps the unpurged changes
 * from being read twice.
 */
public final class TriggerCapture implements ChangeStream {
    private static final Logger LOG = LoggerFactory.getLogger(TriggerCapture.class);

    private final String link;
    private final Database database;
    private final ChangeLog log;
    private final Journal journal;
    private final Scratch scratch;

    private TriggerCapture(String link, Database database, ChangeLog log, Journal journal, Scratch scratch) {
        this.database = database;
        this.link = link;
        this.log = log;
        this.journal = journal;
        this.scratch = scratch;
    }

    /** Takes the source's capture, if it is this journal's or there is none yet. Installs nothing. */
    public static TriggerCapture open(String link, Database database, Journal journal, Scratch scratch) {
        ChangeLog log = database.openChangeLog();
        try {
            requireSameCapture(link, log.epoch(), journal.source());
            return new TriggerCapture(link, database, log, journal, scratch);
        } catch (RuntimeException failure) {
            log.close();
            throw failure;
        }
    }

    /** Fails as a drain would if continuity is broken, and changes nothing. */
    public static void check(String link, Database database, Optional<Journal> journal) {
        try (ChangeLog log = database.openChangeLog()) {
            Optional<Journal.Source> source = journal.flatMap(Journal::source);
            requireSameCapture(link, log.epoch(), source);
            String checkpoint = source.map(Journal.Source::checkpoint).orElse(null);
            if (checkpoint == null) {
                return;
            }
            List<ChangeLog.Followed> tables = unbroken(journal.orElseThrow()).stream()
                    .map(TriggerCapture::followed)
                    .toList();
            try (ChangeLog.Drain drain = log.open(source.orElseThrow().epoch(), checkpoint, tables, List.of())) {
                List<Problem> breaks = drain.breaks().values().stream()
                        .flatMap(reason -> RowcastException.broken(reason).problems().stream())
                        .toList();
                if (!breaks.isEmpty()) {
                    throw new RowcastException(RowcastException.Kind.BROKEN, breaks, null);
                }
            }
        }
    }

    private static void requireSameCapture(String link, Optional<String> installed, Optional<Journal.Source> known) {
        if (installed.isPresent() && !installed.equals(known.map(Journal.Source::epoch))) {
            throw RowcastException.setup(
                    "source " + link + " is already captured, for another state folder",
                    "a source is captured once, so add this pipe to that configuration; or, if its state folder is lost, run `rowcast uninstall` and load afresh");
        }
        if (installed.isEmpty() && known.map(Journal.Source::checkpoint).isPresent()) {
            throw RowcastException.broken(
                    "source " + link + " has lost Rowcast's change table, or is another database than before");
        }
    }

    @Override
    public void follow(List<Table> tables) {
        if (journal.source().isEmpty()) {
            journal.begin(UUID.randomUUID().toString(), database.schema(), database.catalog());
        }
        if (source().checkpoint() == null) {
            journal.installed(log.install(source().epoch()));
        }
        Set<TableName> followed =
                unbroken(journal).stream().map(each -> each.table().name()).collect(toSet());
        for (Table table : tables) {
            if (!followed.contains(table.name())) {
                // A broken capture's triggers may have moved to another name with their table.
                journal.tables().stream()
                        .filter(old -> old.table().name().equals(table.name()))
                        .forEach(old -> log.forget(followed(old)));
                journal.addTable(table, log.follow(table).mark());
                LOG.debug("Capturing table {} of {}", table.name(), link);
            }
        }
    }

    @Override
    public void retainOnly(Set<Long> tableIds) {
        retainOnly(log, journal, tableIds);
    }

    /** Stops capturing every table of a journal but those that have these ids. */
    public static void retainOnly(ChangeLog log, Journal journal, Set<Long> tableIds) {
        for (CapturedTable table : journal.tables()) {
            if (!tableIds.contains(table.id())) {
                boolean succeeded = unbroken(journal).stream()
                        .anyMatch(other -> other.id() != table.id()
                                && other.table().name().equals(table.table().name()));
                if (!succeeded) {
                    log.forget(followed(table));
                }
                journal.removeTable(table);
            }
        }
    }

    @Override
    public boolean hasChanges() {
        return checkpoint().filter(log::hasChanges).isPresent();
    }

    @Override
    public long drain() {
        if (checkpoint().isPresent()) {
            List<CapturedTable> tables = unbroken(journal);
            try (ChangeLog.Drain drain = open(tables, List.of())) {
                journal(drain, tables);
            }
        }
        return journal.head();
    }

    @Override
    public Cut cut(List<Table> toScan) {
        List<CapturedTable> tables = unbroken(journal);
        ChangeLog.Drain drain = open(tables, toScan);
        try {
            journal(drain, tables);
            return new Cut(drain.rows(), journal.head());
        } catch (RuntimeException failure) {
            drain.close();
            throw failure;
        }
    }

    private ChangeLog.Drain open(List<CapturedTable> tables, List<Table> toScan) {
        List<ChangeLog.Followed> followed =
                tables.stream().map(TriggerCapture::followed).toList();
        ChangeLog.Drain drain = log.open(source().epoch(), checkpoint().orElseThrow(), followed, toScan);
        if (!drain.needsRenewal()) {
            return drain;
        }
        drain.close();
        log.renew(followed);
        return log.open(source().epoch(), checkpoint().orElseThrow(), followed, toScan);
    }

    private void journal(ChangeLog.Drain drain, List<CapturedTable> tables) {
        Map<TableName, Long> ids =
                tables.stream().collect(Collectors.toMap(each -> each.table().name(), CapturedTable::id));
        BatchWriter batch = write(drain, ids);
        byId(drain.grown(), ids).forEach(batch::redefine);
        Optional<String> claimed = drain.claim();
        if (claimed.isPresent() || !drain.marks().isEmpty() || !drain.breaks().isEmpty()) {
            batch.seal(claimed.or(this::checkpoint).orElseThrow(), byId(drain.marks(), ids), byId(drain.breaks(), ids));
        }
    }

    /** The recorded order is nearly always right, so it is written at once, and written over if it was not. */
    private BatchWriter write(ChangeLog.Drain drain, Map<TableName, Long> ids) {
        try (Traces traces = new Traces(scratch)) {
            BatchWriter recordedOrder = journal.append();
            long[] oldestMillis = {Long.MAX_VALUE};
            drain.sendTo(recorded -> {
                traces.add(recorded);
                oldestMillis[0] = Math.min(oldestMillis[0], recorded.epochMillis());
                recordedOrder.add(idOf(recorded.change(), ids), recorded.change(), recorded.epochMillis());
            });
            try (Chain chain = new Chain(traces, scratch)) {
                if (!chain.solve()) {
                    return recordedOrder;
                }
                BatchWriter chained = journal.append();
                try (Replay replay = new Replay(
                        traces, chain, scratch, change -> chained.add(idOf(change, ids), change, oldestMillis[0]))) {
                    drain.sendTo(replay);
                }
                return chained;
            }
        }
    }

    private static long idOf(Change change, Map<TableName, Long> ids) {
        return requireNonNull(ids.get(change.table().name()));
    }

    private static <T> Map<Long, T> byId(Map<TableName, T> byName, Map<TableName, Long> ids) {
        return byName.entrySet().stream()
                .collect(Collectors.toMap(entry -> ids.get(entry.getKey()), Map.Entry::getValue));
    }

    @Override
    public void tidy(boolean thorough) {
        checkpoint().ifPresent(checkpoint -> log.purge(checkpoint, thorough));
    }

    private Journal.Source source() {
        return journal.source().orElseThrow();
    }

    private Optional<String> checkpoint() {
        return journal.source().map(Journal.Source::checkpoint);
    }

    private static List<CapturedTable> unbroken(Journal journal) {
        return journal.tables().stream()
                .filter(table -> table.broken().isEmpty())
                .toList();
    }

    private static ChangeLog.Followed followed(CapturedTable table) {
        return new ChangeLog.Followed(table.table(), table.mark());
    }

    @Override
    public void close() {
        log.close();
    }
}
