package io.rowcast.database;

import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnLimit;
import io.rowcast.core.type.Widening;
import java.util.List;
import java.util.Set;

/** A link as the target of a pipe. */
public interface TargetLink extends Link {
    /** The name that a table called so in another database, or in the configuration, has here. */
    default TableName localName(TableName name) {
        return name;
    }

    /** False if its tables have no definitions but those that a plan gives them. */
    default boolean hasCatalog() {
        return true;
    }

    /** Begins a plan of a stream whose source has this schema, database and types. */
    default TargetPlanning beginPlan(String schema, String catalog, List<NamedType> types) {
        return TargetPlanning.BY_CATALOG;
    }

    /** What stands in the way of writing to the {@code existing} tables and creating the {@code missing}. */
    List<Problem> checkTarget(List<Table> existing, List<Table> missing);

    /**
     * These tables, defined in any engine's terms, as this link would create them: with its own types, and with
     * the defaults, formulas and indexes that carry over. The names and order of tables and columns stay, apart from
     * the letter case of a column's name.
     */
    List<Table> adopt(List<Table> tables);

    /** As {@link #adopt(List)}, once the types with these names have been created. */
    default List<Table> adopt(List<Table> tables, Set<String> comingTypes) {
        return adopt(tables);
    }

    /**
     * Given the types of another database of this engine: what creates those that the {@code declared} column types need,
     * and adds the labels that this one's enums lack.
     */
    default NamedType.Needs typeNeeds(List<NamedType> types, Set<String> declared) {
        return NamedType.Needs.NONE;
    }

    /** Whether an adopted column's type holds all that an existing column's does, and more. */
    default boolean isWider(Column wide, Column narrow) {
        return Widening.isWider(wide.type(), narrow.type());
    }

    /** What an existing or adopted column cannot hold although its type can. */
    default ColumnLimit limit(Column column) {
        return ColumnLimit.NONE;
    }

    /** The statements that add adopted, nullable columns to an existing table, and give others wider types or let them hold NULL. */
    List<String> alterStatements(Table table, List<Column> added, List<Column> widened);

    /** The statements that create adopted tables, which may refer to one another and to existing ones. */
    List<String> createStatements(List<Table> adopted);

    /** Whether it needs a whole row in every write. */
    default boolean takesEvents() {
        return false;
    }

    /** Where the streams' positions are kept, for a person. */
    default String positionPlace() {
        return "table " + PositionTable.NAME;
    }

    /** A connection for one stream's writes: a {@link TargetSession} or an {@link ApplyingSession}. Creates nothing. */
    LinkSession openTarget();
}
