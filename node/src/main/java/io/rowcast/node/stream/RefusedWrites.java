package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Problem;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Write;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The writes that the target refused in earlier attempts at a transaction, with their causes. */
final class RefusedWrites implements AutoCloseable {
    private static final long EXACT = 1;
    private static final long WHOLE_ROW = 2;

    private final LongMap addresses;
    private final Spool causes;
    private long attemptStart;
    private boolean learned;
    private @Nullable Problem last;

    RefusedWrites(Scratch scratch) {
        addresses = new LongMap(scratch);
        causes = new Spool(scratch);
    }

    boolean isEmpty() {
        return addresses.isEmpty();
    }

    /**
     * A write that is refused again was not recognised, since the loader made it up from others. Then every write to its
     * row is kept back.
     */
    void add(Write write, Problem cause) {
        last = cause;
        long known = addresses.get(Signatures.of(write), EXACT);
        boolean again = known != 0 && known <= attemptStart;
        long hash = again ? Signatures.ofRow(write) : Signatures.of(write);
        long kind = again ? WHOLE_ROW : EXACT;
        if (addresses.get(hash, kind) == 0) {
            addresses.put(hash, kind, causes.append(0, List.of(Row.of(cause.toString()))) + 1);
            learned = true;
        }
    }

    /** Fails if the attempt that was just refused taught nothing, so that another would end the same way. */
    void nextAttempt() {
        if (!learned) {
            throw new RowcastException(RowcastException.Kind.STOPPED, List.of(requireNonNull(last)), null);
        }
        learned = false;
        attemptStart = causes.end();
    }

    /** Why one of these writes was refused in an earlier attempt, if any was. */
    Optional<String> causeOf(List<Write> writes) {
        return writes.stream()
                .flatMap(write -> Stream.of(
                        addresses.get(Signatures.of(write), EXACT), addresses.get(Signatures.ofRow(write), WHOLE_ROW)))
                .filter(address -> address != 0 && address <= attemptStart)
                .findFirst()
                .map(address -> causes.read(address - 1).rows().get(0).fields().text(0));
    }

    @Override
    public void close() {
        try (addresses;
                causes) {
            last = null;
        }
    }
}
