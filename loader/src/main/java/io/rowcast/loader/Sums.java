package io.rowcast.loader;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import io.rowcast.core.Write;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.Values;
import io.rowcast.database.RefusedException;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The exact arithmetic of a destination's additive columns, whose fields are amounts to add. */
final class Sums {
    private final Destination destination;
    private final List<Integer> positions;

    Sums(Destination destination) {
        this.destination = destination;
        this.positions = IntStream.of(
                        destination.positions(destination.traits().additive()).orElseThrow())
                .boxed()
                .toList();
    }

    static boolean isAdditive(Destination destination) {
        return !destination.traits().additive().isEmpty();
    }

    /** Whether it takes a deleted row's amounts from a sum. Unlike an addition, it makes no row where there is none. */
    static boolean takesAway(Write write) {
        return write instanceof Write.Mark && isAdditive(write.destination());
    }

    int[] positions() {
        return positions.stream().mapToInt(Integer::intValue).toArray();
    }

    /** The row with its amounts unset. */
    Row without(Row row) {
        return destination.keep(row, position -> !positions.contains(position));
    }

    /** One row that does what these two do in turn. */
    Row fold(Row earlier, Row later) {
        Fields first = earlier.fields();
        Fields second = later.fields();
        return replace(
                later.over(earlier),
                position ->
                        amount(first, position).add(amount(second, position)).toPlainString());
    }

    /** The row to insert where there is none. */
    Row addToNothing(Row row) {
        Fields amounts = row.fields();
        return replace(row, position -> total(position, null, amounts));
    }

    /** The row to write over one that holds {@code stored} at {@link #positions}. */
    Row addTo(Row stored, Row row) {
        Fields values = stored.fields();
        Fields amounts = row.fields();
        return replace(row, position -> total(position, values.text(positions.indexOf(position)), amounts));
    }

    private String total(int position, @Nullable String stored, Fields amounts) {
        Column column = destination.columns().get(position);
        try {
            BigDecimal before = stored == null
                    ? BigDecimal.ZERO
                    : Values.number(column.type().decode(stored));
            return column.type().encode(before.add(amount(amounts, position)));
        } catch (InvalidValueException unfit) {
            throw new RefusedException(
                    RefusedException.Rule.OTHER,
                    "column " + column.name() + ": adding to it meets " + unfit.getMessage());
        }
    }

    private static BigDecimal amount(Fields fields, int position) {
        String text = fields.text(position);
        return text == null ? BigDecimal.ZERO : new BigDecimal(text);
    }

    private Row replace(Row row, IntFunction<String> sum) {
        Fields fields = row.fields();
        RowBuilder builder = new RowBuilder();
        for (int i = 0; i < fields.count(); i++) {
            if (fields.isSet(i) && positions.contains(i)) {
                builder.add(sum.apply(i));
            } else {
                builder.copy(fields, i);
            }
        }
        return builder.build();
    }
}
