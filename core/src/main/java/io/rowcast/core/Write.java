package io.rowcast.core;

/**
 * What a change asks of a target. Rows hold the destination's columns, in the text form of the target's types; a
 * column that the write leaves alone is unset. A {@code before} row sets at least the destination's identity.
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

    record Delete(Destination destination, Row before) implements Write {}

    /** Removes every row. */
    record Truncate(Destination destination) implements Write {}

    /** A soft truncate: writes the set columns to every row. */
    record MarkAll(Destination destination, Row after) implements Write {}
}
