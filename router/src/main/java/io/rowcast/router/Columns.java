package io.rowcast.router;

import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some columns of a table, read as text that is equal for equal values of any type and engine. */
final class Columns {
    private final List<String> names;
    private final int[] positions;
    private final List<ColumnType> types;
    private final List<Likeness> likenesses;

    Columns(Table table, List<String> names) {
        this(table, names, Collections.nCopies(names.size(), Likeness.EXACT));
    }

    Columns(Table table, List<String> names, List<Likeness> likenesses) {
        this.likenesses = likenesses;
        this.names = names;
        this.positions = table.positions(names);
        this.types = names.stream().map(name -> table.column(name).type()).toList();
    }

    List<String> names() {
        return names;
    }

    /** The values as one; null if any is NULL, since that equals nothing. */
    @Nullable
    Row link(Row row) {
        Fields fields = row.fields();
        String[] texts = new String[positions.length];
        for (int i = 0; i < positions.length; i++) {
            String text = fields.text(positions[i]);
            if (text == null) {
                return null;
            }
            texts[i] = likenesses.get(i).folding().fold(comparable(types.get(i), text));
        }
        return Row.of(texts);
    }

    /** Whether {@link #link} costs a round trip for a row that was not expected. */
    boolean asksSource() {
        return likenesses.stream().anyMatch(likeness -> likeness.folding().asksForEach());
    }

    void expect(List<Row> rows) {
        for (int i = 0; i < positions.length; i++) {
            int position = positions[i];
            ColumnType type = types.get(i);
            likenesses
                    .get(i)
                    .folding()
                    .expect(rows.stream()
                            .flatMap(row -> Stream.ofNullable(row.fields().text(position)))
                            .map(text -> comparable(type, text))
                            .toList());
        }
    }

    /** The row, unless it is an event's that lacks the first column. */
    Row requireIn(Row row, Blame blame) {
        if (row.isPartial() && !row.fields().isSet(positions[0])) {
            InvalidValueException absent = InvalidValueException.absent(names.get(0));
            throw blame.of(
                    row,
                    "it reads " + absent.getMessage(),
                    absent.clarification().orElseThrow());
        }
        return row;
    }

    /** The targets that the first column names. */
    Audience audience(Row row) {
        String text = row.fields().text(positions[0]);
        return text == null ? Audience.NOBODY : Audience.of(comparable(types.get(0), text));
    }

    static String comparable(ColumnType type, String text) {
        try {
            return comparable(type.decode(text));
        } catch (InvalidValueException meaningless) {
            // It still equals itself. No external id holds a NUL.
            return '\0' + text;
        }
    }

    static String comparable(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof BigDecimal || (value instanceof Double number && Double.isFinite(number))) {
            return Values.number(value).stripTrailingZeros().toPlainString();
        }
        return Values.text(value);
    }
}
