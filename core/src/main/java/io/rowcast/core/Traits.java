package io.rowcast.core;

import java.util.List;
import java.util.Map;

/**
 * How a destination differs from a plain copy of one table. Columns are given by name.
 *
 * @param share the text, in the target's form, that these key columns hold in all of the stream's rows; other rows of
 *     the table are not the stream's to read or delete
 * @param additive columns whose field is a plain decimal to add to the stored value, NULL counting as zero on both
 *     sides; such a destination gets only upserts, marks, deletes and truncates
 * @param multiplied key columns that tell apart the rows made from one source row
 * @param occupancy columns that are all NULL once no source table has a part in a merged row
 * @param unordered whether its writes may repeat, and keep their order only for each row
 * @param events what else is lost on their way, if so
 * @param keepsDeletedRows whether the row of a delete event stays, marked or not
 */
public record Traits(
        Map<String, String> share,
        List<String> additive,
        List<String> multiplied,
        List<String> occupancy,
        Filling filling,
        boolean unordered,
        EventTraits events,
        boolean keepsDeletedRows) {
    public static final Traits PLAIN = new Traits(Map.of(), List.of(), List.of(), List.of(), Filling.COMPARED);

    public Traits(
            Map<String, String> share,
            List<String> additive,
            List<String> multiplied,
            List<String> occupancy,
            Filling filling) {
        this(share, additive, multiplied, occupancy, filling, false, EventTraits.NONE, false);
    }

    /** Whether each row is written whole, and stands for one row of the source. */
    public boolean hasPlainWrites() {
        return filling == Filling.COMPARED && additive.isEmpty() && multiplied.isEmpty() && occupancy.isEmpty();
    }

    /** How a load treats the rows that are already on the target. */
    public enum Filling {
        /** Each source row gives whole target rows, so only those that are missing or differ need writing. */
        COMPARED,
        /** Several source tables each give a part of a row, so every write is made; making it again is harmless. */
        MERGED,
        /** Writes append or add up, so each must be made exactly once. */
        ACCUMULATED
    }
}
