package io.rowcast.database.sqlite;

import io.rowcast.core.Column;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Names;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.type.DynamicType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.sqlite.SQLiteConfig;

/** Restates tables of any engine as SQLite would create them. */
final class Adoption {
    private static final Set<String> BUILT_IN_COLLATIONS = Set.of("nocase", "rtrim");
    private static final Pattern PLAIN_TYPE = Pattern.compile("([A-Za-z][\\w ]*+(\\([\\d\\s,+-]++\\))?)?");

    /** Words that would start a constraint. A type can hold them only in quotes, which the catalog strips. */
    private static final Pattern CONSTRAINT_WORD = Pattern.compile(
            "(?i)\\b(constraint|primary|not|null|unique|check|default|collate|references|as|deferrable)\\b");

    private final Set<String> takenNames;

    /** {@code existingNames} are folded. */
    Adoption(Set<String> existingNames) {
        this.takenNames = new HashSet<>(existingNames);
    }

    List<Table> adopt(List<Table> tables) throws SQLException {
        tables.forEach(table -> takenNames.add(Names.smallAscii(table.name().name())));
        List<Table> adopted = new ArrayList<>();
        for (Table table : tables) {
            adopted.add(adopt(table));
        }
        return adopted;
    }

    private Table adopt(Table table) throws SQLException {
        boolean own = table.engine().equals(SqliteDatabase.ENGINE);
        Table bare = bare(table, own);
        if (bare.columns().stream().anyMatch(column -> column.origin() == Column.Origin.COMPUTED)
                && !compiles(CreateStatements.table(bare))) {
            bare = bare(table, false);
        }
        List<Index> indexes = new ArrayList<>();
        for (Index index : table.indexes()) {
            String name = freeName(index.name());
            Index defined = new Index(name, index.unique(), index.columns(), index.definition());
            if (own
                    && index.definition() != null
                    && compiles(CreateStatements.table(bare), CreateStatements.index(bare, defined))) {
                indexes.add(defined);
            } else if (!index.columns().isEmpty()) {
                indexes.add(new Index(name, index.unique(), index.columns(), null));
            }
        }
        List<ForeignKey> keys =
                table.foreignKeys().stream().map(key -> foreignKey(key, own)).toList();
        return new Table(table.name(), SqliteDatabase.ENGINE, bare.columns(), table.primaryKey(), indexes, keys);
    }

    private static Table bare(Table table, boolean withFormulas) {
        List<Column> columns = table.columns().stream()
                .map(column -> column(table, column, withFormulas))
                .toList();
        return new Table(table.name(), SqliteDatabase.ENGINE, columns, table.primaryKey(), List.of(), List.of());
    }

    private static Column column(Table table, Column column, boolean withFormulas) {
        boolean dynamic = column.type() instanceof DynamicType;
        String declared =
                column.type() instanceof DynamicType type ? kept(column, type) : Declarations.of(column.type());
        Column.Origin origin = Column.Origin.PLAIN;
        if (table.primaryKey().equals(List.of(column.name())) && declared.equalsIgnoreCase("INTEGER")) {
            // So declared, a sole key is the rowid, which takes nothing but integers.
            if (dynamic && column.origin() != Column.Origin.COUNTER) {
                declared = "INT";
            } else {
                origin = Column.Origin.COUNTER;
            }
        }
        DynamicType type = Declarations.type(declared, false);
        String expression = column.expression();
        boolean inKey = table.primaryKey().contains(column.name());
        if (column.origin() == Column.Origin.COMPUTED && withFormulas && !inKey) {
            origin = Column.Origin.COMPUTED;
        } else if (column.origin() != Column.Origin.PLAIN || origin == Column.Origin.COUNTER) {
            expression = null;
        } else if (expression != null && !table.engine().equals(SqliteDatabase.ENGINE)) {
            expression = Defaults.carriedOver(expression, column.type(), type.affinity());
        }
        String collation = TableLayout.collationOf(column);
        if (dynamic && BUILT_IN_COLLATIONS.contains(Names.smallAscii(collation))) {
            declared = TableLayout.declared(declared, collation);
        }
        return new Column(column.name(), type, declared, column.nullable() && !inKey, origin, expression);
    }

    /** A declaration stays if it means the same here; ANY, for one, does so only in a STRICT table. */
    private static String kept(Column column, DynamicType type) {
        String declared = TableLayout.typeOf(column);
        boolean same = PLAIN_TYPE.matcher(declared).matches()
                && !CONSTRAINT_WORD.matcher(declared).find()
                && Declarations.type(declared, false).affinity() == type.affinity();
        return same ? declared : Declarations.of(type);
    }

    /** A SQLite source may not have enforced its actions, and what they did there arrives as changes. */
    private static ForeignKey foreignKey(ForeignKey key, boolean own) {
        return new ForeignKey(
                key.name(),
                key.child(),
                key.columns(),
                key.parent(),
                key.parentColumns(),
                own ? ForeignKey.Action.NO_ACTION : key.onDelete(),
                own ? ForeignKey.Action.NO_ACTION : key.onUpdate(),
                key.timing() == ForeignKey.Timing.DEFERRED ? key.timing() : ForeignKey.Timing.IMMEDIATE);
    }

    private String freeName(String wanted) {
        String stem = SchemaEntries.isReserved(wanted) ? "index_" + wanted : wanted;
        String name = stem;
        for (int number = 2; !takenNames.add(Names.smallAscii(name)); number++) {
            name = stem + "_" + number;
        }
        return name;
    }

    /** An expression may need a function or a collation that only the source's application has. */
    private static boolean compiles(String... statements) throws SQLException {
        try (Connection scratch = new SQLiteConfig().createConnection("jdbc:sqlite::memory:")) {
            for (String statement : statements) {
                try {
                    Sql.update(scratch, statement);
                } catch (SQLException refused) {
                    return false;
                }
            }
            return true;
        }
    }
}
