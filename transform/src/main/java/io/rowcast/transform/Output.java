package io.rowcast.transform;

import io.rowcast.core.Row;
import io.rowcast.core.Write;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one change has given so far. None of it is handed on until all of it has been made. */
record Output(List<Write> writes, List<String> replaced, Clock clock) {
    Output(Clock clock) {
        this(new ArrayList<>(), new ArrayList<>(), clock);
    }

    Input input(@Nullable Row row, @Nullable Row old, Multiplier.Part part) {
        return new Input(row, old, part, clock, replaced);
    }

    Input input(@Nullable Row row, @Nullable Row old) {
        return input(row, old, Multiplier.Part.WHOLE);
    }

    void add(Write write) {
        writes.add(write);
    }
}
