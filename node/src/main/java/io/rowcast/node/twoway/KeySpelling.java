package io.rowcast.node.twoway;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Names;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.Table;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Finds the keys that would not come back from a target as they went, such as a time that SQLite holds as text with a T in it.
 * Their source would take them for those of other rows.
 */
public final class KeySpelling {
    private final Table source;
    private final List<Part> parts = new ArrayList<>();

    /** A key column that may hold one value in several ways, with its place and type at each end. */
    private record Part(int position, ColumnType type, int targetPosition, ColumnType targetType) {
        boolean comesBack(Row sent, Row written) {
            String text = sent.fields().text(position);
            String there = written.fields().text(targetPosition);
            if (text == null || there == null) {
                return true;
            }
            try {
                String back = type.convert(targetType, there);
                return back.equals(text) || Objects.deepEquals(type.decode(back), type.decode(text));
            } catch (InvalidValueException unfit) {
                return false;
            }
        }
    }

    public KeySpelling(Table source, Destination destination) {
        this.source = source;
        for (String name : source.key()) {
            ColumnType type = source.column(name).type();
            if (type instanceof DynamicType || type instanceof TextType) {
                Names.find(name, destination.columns(), Column::name)
                        .filter(column -> !column.type().equals(type))
                        .ifPresent(column -> parts.add(new Part(
                                source.columnNames().indexOf(name),
                                type,
                                destination.columns().indexOf(column),
                                column.type())));
            }
        }
    }

    /**
     * Whether to merge a source's row, given the destination's row that is made of it. A live one with such a key is refused.
     * So a tombstone with one is of no row at the target, though it may have the key of another there.
     */
    public boolean admits(Row sent, Row written, boolean live) {
        boolean comesBack = parts.stream().allMatch(part -> part.comesBack(sent, written));
        if (live && !comesBack) {
            throw refusal(Destination.describe(source.name(), source.columns(), source.positions(source.key()), sent));
        }
        return comesBack;
    }

    static RowException refusal(String row) {
        return new RowException(
                row + ": the target spells this key otherwise, so it would come back as a second row",
                "write the key as the target does, or give its columns the same type at both ends");
    }
}
