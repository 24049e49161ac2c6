package io.rowcast.transform;

import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.RowcastException;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.script.ScriptException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one kind of target row, such as an insert's, from source rows. */
final class RowMaker {
    private final FieldWriter[] writers;
    private final Failure failure;
    private RowBuilder builder = new RowBuilder();

    /** Words the failure of the column at a position. */
    @FunctionalInterface
    interface Failure {
        RowcastException of(@Nullable Row row, int column, RuntimeException cause);
    }

    RowMaker(List<FieldWriter> writers, Failure failure) {
        this.writers = writers.toArray(FieldWriter[]::new);
        this.failure = failure;
    }

    Row make(Input input) {
        int at = 0;
        try {
            for (; at < writers.length; at++) {
                writers[at].write(input, builder);
            }
            return builder.build();
        } catch (InvalidValueException | ScriptException cause) {
            throw failure.of(input.row(), at, cause);
        } finally {
            if (at < writers.length) {
                builder = new RowBuilder();
            }
        }
    }
}
