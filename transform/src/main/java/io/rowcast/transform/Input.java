package io.rowcast.transform;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import java.time.Clock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The source row that is being transformed. It is split into fields, and the clock is read, only on demand. */
final class Input {
    private final @Nullable Row row;
    private final @Nullable Row old;
    private final Clock clock;
    private @Nullable Fields fields;
    private @Nullable Instant now;

    /** A truncate has no row, and an insert no old one. */
    Input(@Nullable Row row, @Nullable Row old, Clock clock) {
        this.row = row;
        this.old = old;
        this.clock = clock;
    }

    Fields fields() {
        if (fields == null) {
            fields = requireNonNull(row).fields();
        }
        return fields;
    }

    Fields oldFields() {
        return requireNonNull(old).fields();
    }

    /** The same for every column of the row. */
    Instant now() {
        if (now == null) {
            now = clock.instant();
        }
        return now;
    }
}
