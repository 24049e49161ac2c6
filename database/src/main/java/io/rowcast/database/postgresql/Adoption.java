package io.rowcast.database.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Defaults;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Sql;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.TemporalType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a table from anywhere is defined here. A type, default, formula or index of another PostgreSQL database
 * may need objects that this one lacks, so the server itself is asked, in a way that writes nothing.
 */
final class Adoption {
    private static final int LONGEST_NAME_BYTES = 63;
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?");
    private static final Pattern QUOTED = Pattern.compile("'([^']|'')*+'");
    private static final Pattern CLOCK = Pattern.compile("(?i)CURRENT_(DATE|TIME|TIMESTAMP)");
    private static final Pattern INDEX_PARTS = Pattern.compile("(?s)USING (\\w+) \\((.*?)\\)(?: WHERE (.*))?");
    /** Options that every server understands, and that SELECT would not. */
    private static final String INDEX_OPTIONS =
            " (DESC|NULLS (FIRST|LAST)|(text|varchar|bpchar)_pattern_ops|jsonb_path_ops)\\b|\\) INCLUDE \\(.*?(?=\\))"
                    + "| NULLS NOT DISTINCT| WITH \\([^()]*\\)";

    private static final String HAS_OPERATOR_CLASS = """
            SELECT EXISTS (
                SELECT FROM pg_opclass JOIN pg_am am ON am.oid = opcmethod, pg_type t
                WHERE opcdefault AND amname = ? AND t.oid = to_regtype(?)
                  AND (opcintype = t.oid
                       OR opcintype::regtype::text = CASE WHEN typcategory = 'A' THEN 'anyarray'
                                                          WHEN typtype = 'e' THEN 'anyenum'
                                                          WHEN typtype = 'r' THEN 'anyrange'
                                                          WHEN typtype = 'm' THEN 'anymultirange'
                                                          WHEN typtype = 'c' THEN 'record' END
                       OR opcintype IN (SELECT casttarget FROM pg_cast
                                        WHERE castsource = t.oid AND castmethod = 'b' AND castcontext = 'i')))""";

    private final Server server;
    private final Connection connection;
    private final Set<String> comingTypes;
    private final Set<TableName> taken = new HashSet<>();
    private final Map<String, Boolean> understood = new HashMap<>();

    Adoption(Server server, Connection connection, Set<String> comingTypes) {
        this.comingTypes = comingTypes;
        this.server = server;
        this.connection = connection;
    }

    static boolean fits(String name) {
        return name.getBytes(UTF_8).length <= LONGEST_NAME_BYTES;
    }

    List<Table> adopt(List<Table> tables) throws SQLException {
        taken.addAll(Sql.list(
                connection,
                "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace",
                row -> server.tableName(row.getString(1), row.getString(2))));
        for (Table table : tables) {
            taken.add(table.name());
            taken.add(new TableName(table.name().schema(), table.name().name() + "_pkey"));
        }
        return tables.stream().map(this::adopt).toList();
    }

    private Table adopt(Table table) {
        boolean own = table.engine().equals(PostgresDatabase.ENGINE);
        // Events declare their types in PostgreSQL's words.
        List<Column> typed = table.columns().stream()
                .map(column -> withType(column, own || table.comesAsEvents()))
                .toList();
        String row = typed.stream()
                .map(column -> "NULL::" + (isComing(column) ? PostgresTypes.declare(column.type()) : column.declared())
                        + " AS " + Sql.quote(column.name()))
                .collect(joining(", ", " FROM (SELECT ", " OFFSET 0) sample"));
        List<String> retyped = typed.stream()
                .filter(column ->
                        !column.declared().equals(table.column(column.name()).declared()))
                .map(Column::name)
                .toList();
        List<Column> columns = typed.stream()
                .map(column -> withoutFormulaOver(retyped, column))
                .map(column -> withExpression(table, column, own, row))
                .toList();
        List<Index> indexes = table.indexes().stream()
                .flatMap(index -> index(table, index, own, row).stream())
                .toList();
        Table adopted =
                new Table(table.name(), PostgresDatabase.ENGINE, columns, table.primaryKey(), indexes, List.of());
        return adopted.withForeignKeys(table.foreignKeys().stream()
                .map(key -> own && canAct(key, adopted) ? key : key.withoutActions())
                .toList());
    }

    private Optional<Index> index(Table table, Index index, boolean own, String row) {
        String original = own ? index.definition() : null;
        boolean constraint = original != null && original.startsWith(Catalog.DEFERRABLE_UNIQUE);
        // A B-tree is no stand-in for another kind of index: it refuses long values.
        boolean sortable = !index.columns().isEmpty()
                && (original == null || constraint || original.startsWith("USING btree "))
                && (!own || understands("1" + row + " ORDER BY " + Sql.quoteAll(index.columns())));
        // What finds the rows must be unique at every moment.
        boolean kept = constraint
                ? sortable && table.key().equals(table.primaryKey())
                : original != null && understandsIndex(original, row);
        return kept || sortable
                ? Optional.of(new Index(
                        freeName(table.name(), index.name()), index.unique(), index.columns(), kept ? original : null))
                : Optional.empty();
    }

    private boolean isComing(Column column) {
        return comingTypes.contains(NamedTypes.elementOf(column.declared()));
    }

    private Column withType(Column column, boolean own) {
        boolean known =
                own && !column.declared().isEmpty() && (isComing(column) || understands("NULL::" + column.declared()));
        String declared = known ? column.declared() : PostgresTypes.declare(column.type());
        ColumnType type = known ? column.type() : PostgresTypes.read(declared);
        return new Column(column.name(), type, declared, column.nullable(), column.origin(), column.expression());
    }

    /** Over another type the same formula can give another value, as comparing citext and text does. */
    private static Column withoutFormulaOver(List<String> retyped, Column column) {
        String formula = column.origin() == Column.Origin.COMPUTED ? column.expression() : null;
        if (formula == null || retyped.stream().noneMatch(name -> mentions(formula, name))) {
            return column;
        }
        return new Column(
                column.name(), column.type(), column.declared(), column.nullable(), Column.Origin.PLAIN, null);
    }

    private static boolean mentions(String formula, String column) {
        return Pattern.compile("(?<!\\w)" + Pattern.quote(column.replace("\"", "\"\"")) + "(?!\\w)")
                .matcher(formula)
                .find();
    }

    private Column withExpression(Table source, Column column, boolean own, String row) {
        String expression = column.expression();
        if (expression != null) {
            expression = own
                    ? (understands(expression + row) ? expression : null)
                    : foreignDefault(
                            column, expression, source.column(column.name()).type());
        }
        boolean nullable = column.nullable() && !source.primaryKey().contains(column.name());
        // A counter is never strict, so that a key which the source changes can change here too.
        Column.Origin origin = switch (column.origin()) {
            case PLAIN -> Column.Origin.PLAIN;
            case COMPUTED -> expression == null ? Column.Origin.PLAIN : Column.Origin.COMPUTED;
            case COUNTER, STRICT_COUNTER ->
                !nullable && column.declared().matches("smallint|integer|bigint|numeric\\(20,0\\)")
                        ? Column.Origin.COUNTER
                        : Column.Origin.PLAIN;
        };
        return new Column(column.name(), column.type(), column.declared(), nullable, origin, expression);
    }

    /** Of another engine's defaults, constants and the current time carry over. */
    private @Nullable String foreignDefault(Column column, String expression, ColumnType sourceType) {
        if (column.origin() == Column.Origin.COMPUTED) {
            return null;
        }
        String candidate = null;
        if (NUMBER.matcher(expression).matches() || expression.matches("(?i)true|false")) {
            candidate = "'" + expression + "'";
        } else if (QUOTED.matcher(expression).matches()) {
            candidate = expression;
        } else if (CLOCK.matcher(expression).matches() && column.type() instanceof TemporalType temporal) {
            String zoneless = Defaults.isClockInUtc(sourceType) ? "(now() AT TIME ZONE 'UTC')" : "LOCALTIMESTAMP";
            candidate = temporal.kind() == TemporalType.Kind.INSTANT ? "now()" : zoneless;
        }
        return candidate != null && understands(candidate + "::" + column.declared()) ? candidate : null;
    }

    /**
     * With no key, a row that the target has moved cannot be told from one that is yet to move. And the source's action
     * may set only some of the columns, or use a default that did not carry over.
     */
    private static boolean canAct(ForeignKey key, Table child) {
        if (child.key().isEmpty() && key.onUpdate().changesChildren()) {
            return false;
        }
        List<ForeignKey.Action> actions = List.of(key.onDelete(), key.onUpdate());
        return key.columns().stream()
                .map(child::column)
                .allMatch(column -> column.nullable()
                        || !(actions.contains(ForeignKey.Action.SET_NULL)
                                || (actions.contains(ForeignKey.Action.SET_DEFAULT) && column.needsValue())));
    }

    private boolean understandsIndex(String definition, String row) {
        Matcher parts = INDEX_PARTS.matcher(definition.replaceAll(INDEX_OPTIONS, ""));
        if (!parts.matches() || !parts.group(1).matches("btree|hash|gin|gist|spgist|brin")) {
            return false;
        }
        return understands("ROW(" + parts.group(2) + "), " + Objects.requireNonNullElse(parts.group(3), "true") + row)
                && server.errors().get(() -> canIndex(parts.group(1), parts.group(2) + row));
    }

    /** A default operator class goes unnamed in a definition, though it may come from an extension. */
    private boolean canIndex(String method, String selection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT " + selection + " LIMIT 0")) {
            ResultSetMetaData values = none.getMetaData();
            for (int i = 1; i <= values.getColumnCount(); i++) {
                if (!Sql.test(connection, HAS_OPERATOR_CLASS, method, values.getColumnTypeName(i))) {
                    return false;
                }
            }
            return true;
        }
    }

    boolean understands(String selection) {
        return understood.computeIfAbsent(selection, unused -> {
            try {
                // Preparing resolves every name and runs nothing.
                Sql.execute(connection, "PREPARE rowcast_probe AS SELECT " + selection + "; DEALLOCATE rowcast_probe");
                return true;
            } catch (SQLException failure) {
                if (String.valueOf(failure.getSQLState()).matches("(42|22|3F|0A)...")) {
                    return false;
                }
                throw server.errors().translate(failure);
            }
        });
    }

    private String freeName(TableName table, String wanted) {
        String stem = wanted.startsWith("sqlite_autoindex_") ? table.name() + "_key" : wanted;
        while (!fits(stem + "_9999")) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        String name = fits(wanted) && !wanted.startsWith("sqlite_") ? wanted : stem;
        for (int number = 2; !taken.add(new TableName(table.schema(), name)); number++) {
            name = stem + "_" + number;
        }
        return name;
    }
}
