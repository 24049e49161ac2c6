package io.rowcast.loader;

import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.database.RefusedException;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The writes that the target has refused for good. The listener hears of each once, in the form that it gave. */
final class Rejections implements AutoCloseable {
    private static final long ORIGIN = 1;
    private static final long TOLD = 2;

    private final StreamId stream;
    private final Topology topology;
    private final Scratch scratch;
    private final BatchTarget.Refusals listener;
    private final WriteSpool origins;

    /** By a write's hash: the address of the one that it stands for, and the last search that told of it. */
    private final LongMap notes;

    private @Nullable Postponed leftOut;
    private long search = 1;
    private boolean any;

    Rejections(StreamId stream, Topology topology, Scratch scratch, BatchTarget.Refusals listener) {
        this.stream = stream;
        this.topology = topology;
        this.scratch = scratch;
        this.listener = listener;
        this.origins = new WriteSpool(topology, scratch);
        this.notes = new LongMap(scratch);
    }

    /** A fresh list that tells nobody. */
    Rejections unheard() {
        return new Rejections(stream, topology, scratch, (write, problem) -> {});
    }

    /** Whether any write was left out, so that the transaction must not commit. */
    boolean any() {
        return any;
    }

    /** Whether this write comes after a refused one that it must not overtake. */
    boolean covers(Write write) {
        return leftOut != null && leftOut.blocks(write);
    }

    /** Notes a write that the loader made up. */
    void standsFor(Write madeUp, Write given) {
        if (!madeUp.equals(given)) {
            notes.put(origins.hash(madeUp), ORIGIN, origins.append(original(given), List.of()) + 1);
        }
    }

    private Write original(Write write) {
        long address = notes.get(origins.hash(write), ORIGIN);
        return address == 0 ? write : origins.read(address - 1);
    }

    void reject(Write refused, RefusedException cause) {
        Write write = original(refused);
        any = true;
        if (leftOut == null) {
            leftOut = new Postponed(topology, scratch);
        }
        leftOut.add(refused);
        long hash = origins.hash(write);
        long told = notes.get(hash, TOLD);
        // Equal writes to a table with no key are different rows. With a key, several made-up writes have one cause.
        if (told == 0 || (told == search && !write.destination().isKeyed())) {
            notes.put(hash, TOLD, search);
            String action = write instanceof Write.Delete
                    ? "the delete"
                    : write instanceof Write.Update ? "the update" : "the row";
            Problem problem = problem(action + " in " + write.destination().describe(Writes.found(write)), cause);
            Optional<String> fix =
                    write.destination().traits().unordered() ? whileWaiting(problem, cause) : Optional.empty();
            if (fix.isPresent()) {
                listener.premature(write, new Problem(problem.what(), fix.get()));
            } else {
                listener.refused(write, problem);
            }
        }
    }

    /** The fix, if the refusal may only mean that another event has yet to arrive. */
    private static Optional<String> whileWaiting(Problem problem, RefusedException cause) {
        String waiting =
                "none if the events that it waits for are on their way, as it is tried again with them; otherwise ";
        if (Statements.NOT_THERE.equals(cause.getMessage())) {
            return Optional.of(
                    waiting
                            + "insert the row on the target, or have the source send it whole, as REPLICA IDENTITY FULL or a new snapshot does");
        }
        return Optional.of(waiting + problem.fix()).filter(fix -> cause.rule() != RefusedException.Rule.OTHER);
    }

    /** The same writes are about to be gone through again. */
    void startOver() {
        search++;
        if (leftOut != null) {
            leftOut.close();
            leftOut = null;
        }
    }

    /** For a refusal that is not of one row. */
    RowcastException stop(String what, RefusedException cause) {
        Problem problem = problem(what, cause);
        return RowcastException.stopped(problem.what(), problem.fix());
    }

    private Problem problem(String what, RefusedException cause) {
        String fix = switch (cause.rule()) {
            case UNIQUE -> "remove or change the target's row that is in the way, or drop the constraint";
            case FOREIGN_KEY -> "put right the target's related rows, or make the constraint DEFERRABLE, or drop it";
            case OTHER -> "change the target, or the pipe's rules, so that the row fits";
        };
        return new Problem(
                "target " + stream.target() + " refused " + what + ": " + cause.getMessage(),
                fix + "; nothing is lost meanwhile");
    }

    @Override
    public void close() {
        try (origins;
                notes) {
            startOver();
        }
    }
}
