package io.rowcast.core;

import org.jspecify.annotations.Nullable;

/**
 * What a change asks of a target. Rows hold the destination's columns, in the text form of the target's types; a
 * column that the write leaves alone is unset. A {@code before} row sets at least the destination's identity.
 *
 * <p>A {@code where} row picks the rows whose columns equal its set fields, NULL matching NULL; null picks every row.
 */
public sealed interface Write {
    Destination destination();

    /** Adds a row. The target refuses it if the key is taken. */
    record Insert(Destination destination, Row after) implements Write {}

    /** Adds a row, or updates the one that has its key. */
    record Upsert(Destination destination, Row after) implements Write {}

    /** Changes a row, and perhaps its key. {@code after} sets the identity too. */
    record Update(Destination destination, Row before, Row after) implements Write {}

    /** A soft delete: updates the row that has this key, if there is one. */
    record Mark(Destination destination, Row after) implements Write {}

    /** Marks a merged row, then deletes it if every column of the destination's occupancy is NULL. */
    record Release(Destination destination, Row after) implements Write {}

    /** Deletes a row; or, if the multiplied columns are unset, however many rows have the rest of the key. */
    record Delete(Destination destination, Row before) implements Write {}

    /** Removes rows. */
    record Truncate(Destination destination, @Nullable Row where) implements Write {
        public Truncate(Destination destination) {
            this(destination, null);
        }
    }

    /** A soft truncate: writes the set columns of {@code after} to rows. */
    record MarkAll(Destination destination, @Nullable Row where, Row after) implements Write {
        public MarkAll(Destination destination, Row after) {
            this(destination, null, after);
        }
    }
}
