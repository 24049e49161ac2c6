package io.rowcast.router;

import io.rowcast.core.Column;
import io.rowcast.core.EventTraits;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One table's filter and route, checked against the source. A table that has neither goes to everyone. */
final class Rule {
    private final Table table;
    private final @Nullable RowScript filter;
    private final Selector selector;
    private final String fingerprint;
    private final int slot;
    private final EventTraits events;

    /** What a route decides by. */
    sealed interface Selector {}

    /**
     * Decides by the row alone.
     *
     * @param naming the column whose value is the external id, if that is all there is to it
     */
    record Local(
            BiFunction<Row, Set<String>, Audience> audience,
            boolean perTarget,
            @Nullable Column naming) implements Selector {
        static final Local EVERYONE = new Local((row, ids) -> Audience.EVERYONE, false, null);
    }

    /** Decides by asking the source. */
    record Asked(RowQuery query) implements Selector {}

    /**
     * Decides by the claims on the value of some columns.
     *
     * @param enforced whether a foreign key has the source keep the link whole
     */
    record Linked(Columns columns, Claims claims, boolean enforced) implements Selector {}

    /**
     * The rows of a parent or lookup table, each of which gives its key to an audience.
     *
     * @param externalId the column that names that audience; null for a parent, which gives its own
     */
    record Claims(
            int slot, Table table, Columns key, @Nullable Columns externalId) {}

    Rule(Table table, @Nullable RowScript filter, Selector selector, String fingerprint, int slot, EventTraits events) {
        this.events = events;
        this.table = table;
        this.filter = filter;
        this.selector = selector;
        this.fingerprint = fingerprint;
        this.slot = slot;
    }

    static Rule plain(Table table) {
        return new Rule(table, null, Local.EVERYONE, "", 0, EventTraits.NONE);
    }

    Table table() {
        return table;
    }

    EventTraits events() {
        return events;
    }

    Selector selector() {
        return selector;
    }

    String fingerprint() {
        return fingerprint;
    }

    /** The number of its rows in the shadow, which is greater than its parent's. */
    int slot() {
        return slot;
    }

    boolean keepsRows() {
        return !(selector instanceof Local);
    }

    boolean passes(Row row) {
        return filter == null || filter.passes(row);
    }
}
