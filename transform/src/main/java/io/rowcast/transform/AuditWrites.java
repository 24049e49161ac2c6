package io.rowcast.transform;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Destination;
import io.rowcast.core.Write;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Appends one row for each change. */
final class AuditWrites implements BiConsumer<Change, Output> {
    private final Destination destination;
    private final Gate gate;
    private final Ownership ownership;
    private final Map<Dml, RowMaker> makers = new EnumMap<>(Dml.class);
    private final RowMaker truncated;

    AuditWrites(Binding binding, Destination destination, RowMakers rows) {
        this.destination = destination;
        gate = new Gate(binding.plan());
        ownership = new Ownership(binding, destination, rows);
        Stream.of(Dml.values()).forEach(dml -> makers.put(dml, rows.whole(dml)));
        truncated = rows.truncated();
    }

    @Override
    public void accept(Change change, Output output) {
        if (change instanceof Change.Insert insert) {
            append(Dml.INSERT, output.input(insert.after(), null), output);
        } else if (change instanceof Change.Update update) {
            append(Dml.UPDATE, output.input(update.after(), update.before()), output);
        } else if (change instanceof Change.Delete delete) {
            if (!delete.presumed()) {
                append(Dml.DELETE, output.input(delete.before(), delete.before()), output);
            }
        } else {
            output.add(new Write.Insert(destination, truncated.make(output.input(null, null))));
        }
    }

    private void append(Dml dml, Input input, Output output) {
        if (!gate.skips(input, dml)) {
            ownership.require(input);
            output.add(new Write.Insert(
                    destination, requireNonNull(makers.get(dml)).make(input)));
        }
    }
}
