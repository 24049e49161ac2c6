package io.rowcast.router;

import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.store.PartWriter;
import io.rowcast.store.RouteFile;
import io.rowcast.store.Shadow;
import io.rowcast.store.scratch.Scratch;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** Routes runs of a journal's batches into a router's file, for one set of targets. */
record RouteWriter(Routes routes, PipeJournal journal, RouteFile file, Set<String> externalIds, Scratch scratch) {
    private static final String OUT_OF_STEP = "out of step";

    RouteWriter {
        externalIds = Set.copyOf(externalIds);
    }

    RouteWriter forTargets(Set<String> others) {
        return new RouteWriter(routes, journal, file, others, scratch);
    }

    /** Whether the file's cursor counts the batches of this journal, and not those of an earlier one. */
    boolean isOfThisJournal() {
        RouteFile.Head head = file.head();
        String epoch = journal.epoch();
        return !epoch.isEmpty() && head.epoch().equals(epoch) && head.cursor() <= journal.head();
    }

    /** Whether a change has shown that the shadow lacks a row. */
    boolean isOutOfStep() {
        return file.head().shadow().equals(OUT_OF_STEP);
    }

    Audiences audiences(Shadow shadow) {
        return new Audiences(shadow, externalIds);
    }

    Outbox outbox(PartWriter parts) {
        return new Outbox(parts, journal.idsInPipe());
    }

    void routeExactly(long after, long last, Map<Long, Table> routed, PartWriter parts, Shadow shadow) {
        ExactRouting routing = new ExactRouting(routes, audiences(shadow), outbox(parts), scratch);
        journal.forEachBatch(after, last, routed, parts, routing::route);
    }

    /** Does the work in one transaction. If it finds the shadow out of step, only that is stored. */
    void write(BiFunction<PartWriter, Shadow, RouteFile.Head> work) {
        try {
            file.write(work);
        } catch (ExactRouting.OutOfStep failure) {
            RouteFile.Head old = file.head();
            file.write((parts, shadow) -> new RouteFile.Head(
                    old.epoch(), old.rules(), OUT_OF_STEP, old.cursor(), old.floor(), old.exactSince()));
            throw new RowcastException(
                    RowcastException.Kind.TRANSIENT,
                    "a row of table " + failure.getMessage() + " changed that the router had not seen",
                    "let Rowcast try again; it then reads the table afresh and compares the targets");
        }
    }
}
