package io.rowcast.transform;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.script.ScriptException;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one kind of target row, such as an insert's, from source rows. */
final class RowMaker {
    private final Mapping mapping;
    private final Destination destination;
    private final FieldWriter[] writers;
    private final Clock clock;
    private RowBuilder builder = new RowBuilder();

    RowMaker(Mapping mapping, Destination destination, List<FieldWriter> writers, Clock clock) {
        this.mapping = mapping;
        this.destination = destination;
        this.writers = writers.toArray(FieldWriter[]::new);
        this.clock = clock;
    }

    /** A truncate has no row, and an insert no old one. */
    Row make(@Nullable Row row, @Nullable Row old) {
        Input input = new Input(row, old, clock);
        int at = 0;
        try {
            for (; at < writers.length; at++) {
                writers[at].write(input, builder);
            }
        } catch (InvalidValueException invalid) {
            throw stop(
                    row,
                    at,
                    "it cannot take " + invalid.getMessage(),
                    "change the target column to a type that holds the value, or convert it with a `script` rule");
        } catch (ScriptException failure) {
            throw stop(
                    row,
                    at,
                    failure.what(),
                    failure.fix() + " (" + mapping.into().location() + ")");
        }
        return builder.build();
    }

    /** Names the row by its source key, since the target's may be the very value that failed. */
    private RowcastException stop(@Nullable Row row, int column, String cause, String fix) {
        builder = new RowBuilder();
        Table source = mapping.source();
        String which = row == null
                ? "a truncate of table " + source.name()
                : Destination.describe(source.name(), source.columns(), source.positions(mapping.sourceKey()), row);
        return RowcastException.stopped(
                which + ", column " + destination.columns().get(column).name() + " of target table "
                        + destination.name() + ": " + cause,
                fix);
    }
}
