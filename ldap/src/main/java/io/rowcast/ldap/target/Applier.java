package io.rowcast.ldap.target;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RowReader;
import io.rowcast.database.RefusedException;
import io.rowcast.store.scratch.Spool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one attempt's writes, a chunk of different entries at a time. A write that runs into another entry {@link Waiting
 * waits} until the rest are in, and is then tried again with ever less patience.
 */
final class Applier implements Consumer<Write>, AutoCloseable {
    private static final int MOST_TASKS = 200;
    private static final long MOST_BYTES = 4 << 20;

    private final Site site;
    private final @Nullable WriteLog log;
    private final BatchTarget.Refusals refusals;
    private final @Nullable Outlook outlook;
    private final Mode mode;
    private final Finder finder;
    private final Tally leftOut;
    private final InsertedValues inserted;
    private final List<Task> chunk = new ArrayList<>();
    private final Set<Row> chunkKeys = new HashSet<>();
    private final List<Row> sweeps = new ArrayList<>();
    private long count;
    private long chunkBytes;
    private Waiting waiting;
    private @Nullable Waiting retried;
    private Step.Patience patience = Step.Patience.FULL;
    private boolean refusedAny;
    private boolean midway;

    /** Where the writes come from. */
    enum Mode {
        /** Batches. */
        STREAMED,
        /** Batches, of which only those writes are made that were cut short. */
        RECOVERING,
        /** A load or a repair, which has one write for each key, and may be sent again after a refusal. */
        COMPARED
    }

    Applier(Site site, @Nullable WriteLog log, @Nullable Outlook outlook, BatchTarget.Refusals refusals, Mode mode) {
        this.outlook = outlook;
        this.site = site;
        this.log = log;
        this.refusals = refusals;
        this.mode = mode;
        this.finder = new Finder(site);
        this.leftOut = new Tally(site.scratch());
        this.inserted = new InsertedValues(site.scratch());
        this.waiting = new Waiting(site);
    }

    @Override
    public void accept(Write write) {
        count++;
        Row signature = log == null ? null : Task.signature(write);
        WriteLog.State state = log == null ? WriteLog.State.DUE : log.next(requireNonNull(signature));
        boolean sweep = Task.isSweep(write);
        Task task = sweep ? null : Task.of(site.of(write.destination()), write, signature);
        if (task != null && mode != Mode.COMPARED) {
            task = inserted.carry(task);
        }
        if (state == WriteLog.State.MADE || (mode == Mode.RECOVERING && state != WriteLog.State.DOUBTFUL)) {
            return;
        }
        if (sweep == sweeps.isEmpty()) {
            settle();
        }
        if (task == null) {
            sweep(write);
            sweeps.add(Objects.requireNonNullElse(signature, Row.of("")));
        } else {
            submit(outlook != null && outlook.supersedes(task, count) ? task.asSuperseded() : task);
        }
    }

    /** Truncates that follow one another are settled together, since one's entries may lie below another's. */
    private void sweep(Write write) {
        EntryRows rows = site.of(write.destination());
        Destination destination = rows.destination();
        flush();
        try (Spool picked = new Spool(site.scratch())) {
            Row where = write instanceof Write.MarkAll all ? all.where() : ((Write.Truncate) write).where();
            try (RowReader.Scan scan = site.scan(rows, where)) {
                for (Row row = scan.next(); row != null; row = scan.next()) {
                    picked.append(0, List.of(row));
                }
            }
            picked.forEach(entry -> {
                Row row = entry.rows().get(0);
                submit(Task.of(
                        rows,
                        write instanceof Write.MarkAll all
                                ? new Write.Mark(destination, all.after().over(destination.identityAlone(row)))
                                : new Write.Delete(destination, row),
                        null));
            });
        }
    }

    private void submit(Task task) {
        List<Row> keys = List.of(task.keyBefore(), task.keyAfter());
        // To rename or delete a parent changes what the DNs of other entries mean.
        boolean alone = site.areParents(task.rows()) && !(task.write() instanceof Write.Insert);
        if (alone || keys.stream().anyMatch(chunkKeys::contains)) {
            flush();
        }
        if (refusedAny && keys.stream().anyMatch(key -> leftOut.get(key) > 0)) {
            keys.forEach(key -> leftOut.put(key, 1));
        } else if (mode != Mode.RECOVERING && waiting.holdsBack(task)) {
            flush();
            waiting.add(task);
        } else {
            chunk.add(task);
            chunkKeys.addAll(keys);
            chunkBytes += task.row().weight();
            if (alone || chunk.size() == MOST_TASKS || chunkBytes > MOST_BYTES) {
                flush();
            }
        }
    }

    /** Makes the writes so far, but for those that must wait. */
    void flush() {
        List<Task> tasks = List.copyOf(chunk);
        chunk.clear();
        chunkKeys.clear();
        chunkBytes = 0;
        if (tasks.isEmpty()) {
            return;
        } else if (!midway) {
            site.tree().midway(site.stream(), true);
            midway = true;
        }
        List<Step> wave = new ArrayList<>();
        Set<Row> names = new HashSet<>();
        for (Finder.Found found : finder.find(tasks)) {
            Step step = step(found);
            if (step.names().stream().anyMatch(names::contains) || step.isRefusedForGood()) {
                run(wave);
                names.clear();
                // Its entry may be one that the wave has just written.
                step = step(finder.find(List.of(found.task())).get(0));
            }
            wave.add(step);
            names.addAll(step.names());
            if (step.isRefusedForGood()) {
                run(wave);
            }
        }
        run(wave);
    }

    private Step step(Finder.Found found) {
        Step step = new Step(site, found, mode, patience, this::isComing);
        step.giveWayTo(waiting::wants);
        return step;
    }

    /** Whether a write that waits would give an entry this DN. */
    private synchronized boolean isComing(Row name) {
        return waiting.wants(name) || (retried != null && retried.wants(name));
    }

    private void run(List<Step> wave) {
        if (wave.isEmpty()) {
            return;
        }
        if (log != null && wave.stream().anyMatch(Step::mattersInOrder)) {
            for (Step step : wave) {
                if (step.mattersInOrder()) {
                    log.begin(step.task().signature());
                }
            }
            log.flush(true);
        }
        site.tree().together(wave);
        if (log != null) {
            for (Step step : wave) {
                log.end(step.task().signature(), step.isOver());
            }
            log.flush(false);
        }
        List<Step> steps = List.copyOf(wave);
        wave.clear();
        for (Step step : steps) {
            finder.note(step);
            if (!step.isOver() && mode != Mode.RECOVERING) {
                if (step.isRefusedForGood()) {
                    refuse(step.task(), step.refusal().orElseThrow());
                } else {
                    waiting.add(step);
                }
            }
        }
    }

    private void refuse(Task task, RefusedException cause) {
        Write write = task.write();
        String action =
                write instanceof Write.Update ? "the update" : write instanceof Write.Delete ? "the delete" : "the row";
        String fix = switch (cause.rule()) {
            case UNIQUE ->
                "change one of the two at the source; or, if no row there accounts for the entry that is in the way, `resync` or remove it";
            case FOREIGN_KEY -> "create the missing parent, or move or delete the entries below this one";
            case OTHER -> "correct the row at the source, or change the pipe's rules so that it fits";
        };
        Problem problem = new Problem(
                "target " + site.stream().target() + " refused " + action + " in "
                        + write.destination().describe(task.row()) + ": " + cause.getMessage(),
                fix + "; nothing is lost meanwhile");
        if (!sweeps.isEmpty() || write instanceof Write.Truncate) {
            throw RowcastException.stopped(problem.what(), problem.fix());
        }
        refusedAny = true;
        leftOut.put(task.keyBefore(), 1);
        leftOut.put(task.keyAfter(), 1);
        refusals.refused(write, problem);
    }

    /** Makes every write so far, or tells of its refusal. Gives whether none has been refused. */
    boolean settle() {
        flush();
        while (waiting.size() > 0) {
            long before = waiting.size();
            try (Waiting earlier = waiting) {
                retried = earlier;
                waiting = new Waiting(site);
                earlier.forEach(this::submit);
                flush();
            } finally {
                retried = null;
            }
            if (waiting.size() == before && !waiting.breakCycles()) {
                patience = patience.less();
            }
        }
        patience = Step.Patience.FULL;
        if (log != null && !sweeps.isEmpty()) {
            for (Row signature : sweeps) {
                log.end(signature, true);
            }
            log.flush(true);
        }
        sweeps.clear();
        return !refusedAny;
    }

    @Override
    public void close() {
        try (finder;
                leftOut;
                inserted) {
            waiting.close();
        }
    }
}
