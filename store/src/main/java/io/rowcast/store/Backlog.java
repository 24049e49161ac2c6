package io.rowcast.store;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** How many changes wait, and since when. */
public record Backlog(long changes, Optional<Instant> oldest) {
    public static final Backlog NONE = new Backlog(0, Optional.empty());

    Backlog plus(Journal.Batch batch) {
        return batch.changes() == 0 ? this : plus(new Backlog(batch.changes(), Optional.of(batch.oldest())));
    }

    public Backlog plus(Backlog other) {
        return new Backlog(
                changes + other.changes,
                Stream.concat(oldest.stream(), other.oldest.stream()).min(Comparator.naturalOrder()));
    }
}
