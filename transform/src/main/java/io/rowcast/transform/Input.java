package io.rowcast.transform;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.script.Script;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The source row that is being transformed. It is split into fields, and the clock is read, only on demand. */
final class Input {
    private final @Nullable Row row;
    private final @Nullable Row old;
    private final Multiplier.Part part;
    private final Clock clock;
    private final List<String> replaced;
    private @Nullable Fields fields;
    private @Nullable Fields oldFields;
    private @Nullable Instant now;

    /**
     * A truncate has no row, and an insert no old one.
     *
     * @param replaced gets the name of each column in which {@code on_invalid} acts
     */
    Input(@Nullable Row row, @Nullable Row old, Multiplier.Part part, Clock clock, List<String> replaced) {
        this.row = row;
        this.old = old;
        this.part = part;
        this.clock = clock;
        this.replaced = replaced;
    }

    @Nullable
    Row row() {
        return row;
    }

    Multiplier.Part part() {
        return part;
    }

    Fields fields() {
        if (fields == null) {
            fields = requireNonNull(row).fields();
        }
        return fields;
    }

    Fields oldFields() {
        if (oldFields == null) {
            oldFields = requireNonNull(old).fields();
        }
        return oldFields;
    }

    /** The old row in the place of the new. What is replaced in it was counted when it was new. */
    Input former() {
        return new Input(old, old, part, clock, new ArrayList<>());
    }

    Script.Images images(List<Column> columns, Dml dml) {
        IntFunction<@Nullable Object> none = position -> null;
        IntFunction<@Nullable Object> current =
                position -> new Value.Copied(columns.get(position), position).in(fields());
        IntFunction<@Nullable Object> before =
                position -> new Value.Copied(columns.get(position), position).in(oldFields());
        return new Script.Images(
                current, dml == Dml.INSERT ? none : before, dml == Dml.DELETE ? none : current, dml.name());
    }

    void replaced(String column) {
        replaced.add(column);
    }

    /** The same for every column of the row. */
    Instant now() {
        if (now == null) {
            now = clock.instant();
        }
        return now;
    }
}
