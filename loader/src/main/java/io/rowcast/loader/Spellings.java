package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.text.Collator;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Keys that differ in their bytes, and that a target may take for the same, such as 'a' and 'A'. If they are reordered, an
 * insert is refused and tried again, but an upsert meets the wrong row silently.
 */
final class Spellings {
    private Spellings() {}

    /** {@code collated} is whether the target may find texts of this table equal that differ. */
    static boolean mayVary(Destination destination, boolean collated) {
        return IntStream.of(destination.identity())
                .mapToObj(position -> destination.columns().get(position).type())
                .anyMatch(
                        type -> (type instanceof TextType || type instanceof DynamicType) ? collated : !isExact(type));
    }

    private static boolean isExact(ColumnType type) {
        return type instanceof IntegerType
                || type instanceof TemporalType
                || type instanceof BinaryType
                || type instanceof BooleanType
                || type.equals(new OpaqueType("uuid"));
    }

    /** The same for keys that differ only in case, accents and spaces. */
    static Row plainest(Row key) {
        Collator letters = Collator.getInstance(Locale.ROOT);
        letters.setStrength(Collator.PRIMARY);
        return Row.ofLine(letters.getCollationKey(key.toString()).toByteArray());
    }
}
