package io.rowcast.database;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Write;
import io.rowcast.core.role.RowReader;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A session of a SQL database, which the loader writes through. Constraints stay on, and its scans and queries see its own
 * writes.
 *
 * <p>The rows of one call all leave the same fields unset, and on a keyed table no key appears in two of them. A call
 * that the database refuses throws {@link RefusedException}, and may have done part of its work: roll back to a
 * savepoint.
 */
public non-sealed interface TargetSession extends LinkSession, RowReader {
    /** What the target does of its own accord when these tables are written. */
    Reactions reactions(Collection<TableName> tables);

    /** Lets every constraint that allows it wait for the end of this transaction, or checks them all at once. */
    void deferConstraints(boolean defer);

    /** Whether {@link #deferConstraints} reaches this foreign key. */
    boolean canDefer(ForeignKey key);

    /** Inserts rows, which need not fit in memory. Unset columns get their defaults. */
    void insert(Destination destination, Iterator<Row> rows);

    /**
     * Finds each row by the identity of its {@code before}, and writes the set fields of its {@code after}. Without a
     * key, each update takes one row that no other update of the call takes.
     *
     * @return for each update, the number of rows that it found
     */
    int[] update(Destination destination, List<Write.Update> updates);

    /**
     * As {@link #update} for each list, with foreign keys checked only after them all. An engine that can defer every
     * foreign key has nothing more to do.
     *
     * @return the number of rows found in all
     */
    default long updateJointly(List<List<Write.Update>> updates) {
        return updates.stream()
                .flatMapToInt(run -> IntStream.of(update(run.get(0).destination(), run)))
                .sum();
    }

    /**
     * Deletes the rows that have these rows' identities. Without a key, each takes one row.
     *
     * @return for each row, the number of rows that it found
     */
    int[] delete(Destination destination, List<Row> rows);

    /** Deletes however many rows each of {@code wheres} picks, if the {@code vacant} columns are all NULL in them. */
    void deleteWhere(Destination destination, List<Row> wheres, List<String> vacant);

    /** Writes the set fields to the rows that {@code where} picks. */
    void updateAll(Destination destination, Row where, Row row);

    /** Removes the rows that these truncates pick within their shares, given children first, as one step. */
    void deleteAll(List<Write.Truncate> truncates);

    /**
     * Locks the rows that have these rows' keys, until the transaction ends.
     *
     * @return the stored fields at these positions, by the place in {@code rows} of each row that was found
     */
    Map<Integer, Row> lock(Destination destination, List<Row> rows, int[] positions);

    /** The destination's columns of the rows in its share. */
    Scan scan(Destination destination);

    /** These columns of the rows that a filter picks, in any share. */
    Scan select(Table table, List<Column> columns, Filter filter);

    /** Why a commit would be refused now, if it would. It may read whole tables. */
    Optional<RefusedException> checkDeferred();

    /** Sends these columns of each row that refers by this key to a parent that is not there. */
    void orphans(ForeignKey key, List<String> columns, Consumer<Row> receiver);

    /** Runs the work, and undoes it if it throws {@link RefusedException}, which is returned. Calls may nest. */
    Optional<RefusedException> attempt(Runnable work);

    /**
     * A target's own reactions to writes.
     *
     * @param triggered the tables that have triggers or rules other than Rowcast's
     * @param references the foreign keys, of any table, that refer to the tables asked about
     * @param collated the tables in which texts that differ may be found equal
     * @param entangled the tables between which a foreign key cascades that their definitions do not show
     */
    record Reactions(
            Set<TableName> triggered, List<ForeignKey> references, Set<TableName> collated, Set<TableName> entangled) {
        public Reactions(Set<TableName> triggered, List<ForeignKey> references, Set<TableName> collated) {
            this(triggered, references, collated, Set.of());
        }
    }
}
