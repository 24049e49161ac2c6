package io.rowcast.core;

import java.util.Optional;

/**
 * What the topic of a table of {@link Table#EVENTS events} leaves untold.
 *
 * @param compacted whether a delete may be missing before a create of the same key
 * @param partitioned whether the events of one key may overtake those of another
 * @param lacksCascades whether a row that a cascade changes at the source gets no event
 */
public record EventTraits(boolean compacted, boolean partitioned, boolean lacksCascades) {
    public static final EventTraits NONE = new EventTraits(false, false, false);

    /** Those of a target table that both topics fill. */
    public EventTraits or(EventTraits other) {
        return new EventTraits(
                compacted || other.compacted, partitioned || other.partitioned, lacksCascades || other.lacksCascades);
    }

    /** The old row that this insert may replace unannounced, of which only the key is known. */
    public Optional<Row> displacedBy(Change.Insert insert) {
        Table table = insert.table();
        if (!compacted || table.primaryKey().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(table.keyAlone(insert.after()));
    }
}
