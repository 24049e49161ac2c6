package io.rowcast.node.stream;

import io.rowcast.store.RowErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The changes that have stopped a stream, known by their signatures, and those of them that a person has skipped. */
final class Stops {
    private final RowErrors errors;
    private final List<Long> toSkip;

    /** Each skips one change, so that an equal one beside it still passes. */
    private final List<Long> unusedSkips = new ArrayList<>();

    private OptionalLong stoppedAt;

    Stops(RowErrors errors) {
        this.errors = errors;
        this.toSkip = new ArrayList<>(errors.toSkip());
        this.stoppedAt = errors.stoppedAt();
    }

    /** The same changes are about to be gone through again. */
    void startOver() {
        unusedSkips.clear();
        unusedSkips.addAll(toSkip);
    }

    boolean hasSkips() {
        return !toSkip.isEmpty();
    }

    boolean isSkipped(long signature) {
        return toSkip.contains(signature);
    }

    /** Whether a skip is left for any of these, which is then used up. */
    boolean useSkip(Stream<Long> signatures) {
        return signatures.anyMatch(unusedSkips::remove);
    }

    void stop(long signature, long batch, String leg, String subject, String cause) {
        errors.stop(signature, batch, leg, subject, cause);
        stoppedAt = OptionalLong.of(batch);
    }

    /** While a load is due, a stop may be one of its rows, which getting past the batch does not settle. */
    void committed(long batch, boolean loadIsDue) {
        boolean usedSkip = unusedSkips.size() < toSkip.size();
        if (stoppedAt.isPresent() && stoppedAt.getAsLong() <= batch && (usedSkip || !loadIsDue)) {
            errors.passed(batch);
            toSkip.clear();
            stoppedAt = OptionalLong.empty();
        }
    }
}
