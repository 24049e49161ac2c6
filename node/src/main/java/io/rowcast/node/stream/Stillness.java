package io.rowcast.node.stream;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Words;
import io.rowcast.reconcile.Report;
import io.rowcast.store.Journal;
import io.rowcast.store.Streams;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Proves that nobody wrote a stream's source tables during a run, by counting their changes in the journal. */
public final class Stillness {
    /** A small table is compared in less time than may lie between two writes. */
    private static final Duration SHORTEST_WATCH = Duration.ofSeconds(1);

    private Stillness() {}

    /** Gives the run's report, or fails if any change was committed from before the run until after it. */
    public static Report.OfStream during(StreamContext stream, Callable<Report.OfStream> run) throws Exception {
        StreamId id = stream.id();
        Journal journal = stream.source().journal();
        // The run takes the stream's own pin, so this one is in the name of no target.
        try (Streams.Pin unused =
                stream.state().streams().pin(new StreamId(id.pipe(), id.source(), ""), journal.head())) {
            stream.source().drain();
            long before = journal.head();
            long end = System.nanoTime() + SHORTEST_WATCH.toNanos();
            Report.OfStream report = run.call();
            TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
            stream.source().drain();
            Set<Long> tables = stream.subscription().tables();
            stream.source().requireUnbroken(id, tables);
            long changes = journal.backlogAfter(before, tables).changes();
            if (changes > 0) {
                throw RowcastException.stopped(
                        "source " + id.source() + " is still being written: the tables of pipe " + id.pipe() + " had "
                                + Words.count(changes, "change") + " during the compare",
                        "stop whatever writes them, and run this again");
            }
            return report;
        }
    }
}
