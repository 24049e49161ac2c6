package io.rowcast.core;

/** One row's insert, update or delete, or a table's truncate, at the source. Rows hold every column of the table, unless it is of {@link Table#EVENTS}. */
public sealed interface Change {
    Table table();

    record Insert(Table table, Row after) implements Change {}

    record Update(Table table, Row before, Row after) implements Change {}

    /** It is {@code presumed} if no event told of it, and it only clears a row that an insert {@link EventTraits#displacedBy may replace}. */
    record Delete(Table table, Row before, boolean presumed) implements Change {
        public Delete(Table table, Row before) {
            this(table, before, false);
        }
    }

    record Truncate(Table table) implements Change {}
}
