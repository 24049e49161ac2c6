package io.rowcast.database;

import io.rowcast.core.Capture;
import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.RowReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A link as the source of a pipe. */
public interface SourceLink extends Link {
    /** The database's own name: for one that is a file, the file's. */
    String catalog();

    /** The user's views, materialized ones too. */
    default List<TableName> viewNames() {
        return List.of();
    }

    /** What a pipe names that is not there yet, and is waited for: a sentence each. */
    default List<String> awaited() {
        return List.of();
    }

    /** The names in a pipe that would be waited for, but evidently mean something else than they say. */
    default List<Problem> misnomers() {
        return List.of();
    }

    /** Whether it can go on from any target's position, on any node. Nothing is installed there, and its journal is only a spool. */
    default boolean followsTarget() {
        return false;
    }

    /** For one that {@link #followsTarget}: its tables are to be shown as they are at the checkpoint in that position. */
    default void standAt(String checkpoint) {}

    /** The enums and domains that these tables use, each after those that it is made of. */
    default List<NamedType> namedTypes(List<Table> tables) {
        return List.of();
    }

    /** Why capture cannot always tell a row's update from a delete and an insert, as what the table is or has. */
    default Optional<String> blursRows(Table table) {
        return Optional.empty();
    }

    /** How a link that is no database finds its changes in this way, if it can. */
    default Optional<CaptureMethod> ownCapture(Capture kind) {
        return Optional.empty();
    }

    /** Lets what now waits at a source whose capture infers deletes pass the pipe's limit on them. */
    default void allowDeletes(String pipe) {}

    /** Runs each call on a pooled connection that can only read, so it is safe for several threads. */
    default Queries queries() {
        return Queries.NONE;
    }

    /** Reads tables as they are, without capture, and changes nothing. A scan may be closed early. */
    RowReader openReader();

    /** What stands in the way of only reading these tables or views. */
    List<Problem> checkReadable(List<Table> tables);

    /**
     * Names for the other sessions' transactions, prepared ones too, that are open now and could yet commit a write here.
     * Some may be harmless. A name stays until its transaction has ended, or the server has restarted; on MariaDB and MySQL
     * those that began within one second share it, and a transaction begins when it first reaches a table.
     *
     * @return empty if this user cannot know them all
     */
    default Optional<Set<String>> openTransactions() {
        return Optional.empty();
    }

    /** Deletes the rows whose value is less than this one, in short transactions, and gives their number. */
    default long deleteBelow(Table table, Column column, String value) {
        throw RowcastException.setup(
                "change table " + table.name() + " is not in a database, so it cannot be cleaned", "remove `keep`");
    }
}
