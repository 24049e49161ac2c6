package io.rowcast.store;

import io.rowcast.core.Table;
import java.util.Optional;

/**
 * A table that a source's capture follows. Once broken it stays so; capturing the table again gives it a new id.
 *
 * @param table its latest definition; earlier rows of the journal may lack its last columns
 * @param mark the engine's own note of how the table stood
 */
public record CapturedTable(long id, Table table, String mark, Optional<Break> broken) {
    /** The journal has all of the table's changes up to the batch {@code after}, and none that came later. */
    public record Break(long after, String reason) {}
}
