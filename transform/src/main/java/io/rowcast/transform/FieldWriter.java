package io.rowcast.transform;

import io.rowcast.core.RowBuilder;

/** Adds one field of a target row, in the text form of the target column. */
@FunctionalInterface
interface FieldWriter {
    FieldWriter UNSET = (input, row) -> row.addUnset();
    FieldWriter NULL = (input, row) -> row.add(null);

    void write(Input input, RowBuilder row);
}
