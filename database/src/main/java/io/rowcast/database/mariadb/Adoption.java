package io.rowcast.database.mariadb;

import io.rowcast.core.Column;
import io.rowcast.core.Defaults;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Table;
import io.rowcast.core.TableOrder;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides how a table from anywhere is defined here. */
final class Adoption {
    static final int KEY_BYTES = 3072;
    static final int CHARACTER_BYTES = 4;
    /** No type but text and binary data takes more of a key. */
    static final int OTHER_BYTES = 32;

    private static final int ROW_BYTES = 60_000;
    private static final int LONGEST_VARCHAR = 4000;

    private final String collation;
    private final Set<String> collations;

    Adoption(Server server) {
        collation = " COLLATE " + (server.isMariadb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
        collations = Set.copyOf(server.call(connection -> Server.list(
                connection, "SELECT collation_name FROM information_schema.collations", row -> row.getString(1))));
    }

    List<Table> adopt(List<Table> tables) {
        TableOrder order = TableOrder.ofRequiredKeys(tables);
        return tables.stream().map(table -> adopt(table, order)).toList();
    }

    private Table adopt(Table table, TableOrder order) {
        boolean own = table.engine().equals(MariaDatabase.ENGINE);
        List<Column> columns = new ArrayList<>();
        int room = ROW_BYTES;
        for (Column column : table.columns()) {
            String declared = own && !column.declared().isEmpty()
                    ? kept(column, table)
                    : declare(plain(column.type()), keyRoom(table, column), room);
            room -= Declared.of(declared).size() * CHARACTER_BYTES;
            columns.add(column(table, column, declared, own));
        }
        List<Index> indexes = table.indexes().stream()
                .filter(index -> !index.columns().isEmpty()
                        && (index.definition() == null
                                || index.unique()
                                || index.definition().startsWith("USING btree ")))
                .map(index -> new Index(index.name(), index.unique(), index.columns(), null))
                .toList();
        // Nothing can be deferred here, so a reference that only holds at a commit, or that no order can load, is left
        // out.
        List<ForeignKey> keys = table.foreignKeys().stream()
                .filter(key -> key.timing() != ForeignKey.Timing.DEFERRED)
                .filter(key -> !order.isInCycle(key) || !table.requires(key))
                .map(key -> own ? key : key.withoutActions())
                .toList();
        return new Table(table.name(), MariaDatabase.ENGINE, columns, table.primaryKey(), indexes, keys);
    }

    /** A type of this engine keeps its collation if this server has it, since references may rely on what that equates. */
    private String kept(Column column, Table table) {
        Declared declared = Declared.of(column.declared());
        if (declared.isLong() && keyRoom(table, column) > 0) {
            return declare(column.type(), keyRoom(table, column), 0);
        }
        return declared.collation().isEmpty() || has(declared.collation())
                ? column.declared()
                : column.declared().replaceFirst(" COLLATE \\w+$", collation);
    }

    /** The newest collations are listed once for all character sets, as {@code uca1400_ai_ci}. */
    private boolean has(String name) {
        return collations.contains(name) || collations.contains(name.substring(name.indexOf('_') + 1));
    }

    private static ColumnType plain(ColumnType type) {
        return type instanceof DynamicType dynamic ? dynamic.suggested() : type;
    }

    /** The bytes that a column may take so that each of its keys fits in an index; 0 if it is in none. */
    private static int keyRoom(Table table, Column column) {
        return Stream.of(
                        Stream.of(table.primaryKey()),
                        table.indexes().stream().filter(Index::unique).map(Index::columns),
                        table.foreignKeys().stream().map(ForeignKey::columns))
                .flatMap(keys -> keys)
                .filter(key -> key.contains(column.name()))
                .mapToInt(key -> share(key.stream()
                        .map(name -> plain(table.column(name).type()))
                        .toList()))
                .min()
                .orElse(0);
    }

    /** What each text or binary part of an index gets of its bytes. */
    static int share(List<ColumnType> parts) {
        int wide = (int) parts.stream()
                .filter(type -> type instanceof TextType || type instanceof BinaryType || type instanceof OpaqueType)
                .count();
        return (KEY_BYTES - (parts.size() - wide) * OTHER_BYTES) / Math.max(1, wide);
    }

    private String declare(ColumnType type, int keyRoom, int rowRoom) {
        if (type instanceof BooleanType) {
            return "tinyint(1)";
        } else if (type instanceof IntegerType integer) {
            return integer.bits() == Long.SIZE ? "bigint" : integer.bits() == Integer.SIZE ? "int" : "smallint";
        } else if (type instanceof DecimalType decimal) {
            int scale = decimal.precision() == 0 ? 30 : Math.max(0, Math.min(30, decimal.scale()));
            int digits = decimal.precision() == 0
                    ? 65
                    : Math.min(65, Math.max(0, decimal.precision() - decimal.scale()) + scale);
            return "decimal(" + digits + "," + scale + ")";
        } else if (type instanceof FloatType number) {
            return number.bits() == Float.SIZE ? "float" : "double";
        } else if (type instanceof BinaryType) {
            return keyRoom > 0 ? "varbinary(" + keyRoom + ")" : "longblob";
        } else if (type instanceof TemporalType temporal) {
            // TIMESTAMP would hold only the years 1970 to 2038.
            return switch (temporal.kind()) {
                case DATE -> "date";
                case TIME -> "time(" + temporal.precision() + ")";
                case TIMESTAMP, INSTANT -> "datetime(" + temporal.precision() + ")";
            };
        }
        int length = type instanceof TextType text ? text.maxLength() : type.equals(new OpaqueType("uuid")) ? 36 : 0;
        if (keyRoom > 0) {
            return "varchar(" + Math.min(length == 0 ? keyRoom : length, keyRoom / CHARACTER_BYTES) + ")" + collation;
        }
        boolean fits = length > 0 && length <= Math.min(LONGEST_VARCHAR, rowRoom / CHARACTER_BYTES);
        return (fits ? "varchar(" + length + ")" : "longtext") + collation;
    }

    /** A formula gives way to the source's values, since it may compute others under another collation. */
    private static Column column(Table table, Column column, String declared, boolean own) {
        boolean nullable = column.nullable() && !table.primaryKey().contains(column.name());
        Column typed =
                new Column(column.name(), Declared.of(declared).type(), declared, nullable, Column.Origin.PLAIN, null);
        boolean counts = (column.origin() == Column.Origin.COUNTER || column.origin() == Column.Origin.STRICT_COUNTER)
                && table.primaryKey().indexOf(column.name()) == 0
                && Declared.of(declared).word().endsWith("int");
        String expression = column.origin() == Column.Origin.PLAIN ? column.expression() : null;
        return new Column(
                column.name(),
                typed.type(),
                declared,
                nullable,
                counts ? Column.Origin.COUNTER : Column.Origin.PLAIN,
                expression == null
                        ? null
                        : own && expression.matches("b'[01]+'")
                                ? expression
                                : defaultOf(typed, expression, column.type()));
    }

    /** Constants and the current time carry over. */
    private static @Nullable String defaultOf(Column column, String expression, ColumnType sourceType) {
        Declared declared = Declared.of(column.declared());
        if (Defaults.isClock(expression) && declared.word().matches("datetime|timestamp")) {
            boolean inUtc = declared.word().equals("datetime") && Defaults.isClockInUtc(sourceType);
            return inUtc ? "(UTC_TIMESTAMP(" + declared.size() + "))" : "CURRENT_TIMESTAMP(" + declared.size() + ")";
        }
        try {
            // MySQL takes a default for a long column only as an expression.
            return Defaults.constant(expression, column.type())
                    .map(new Codec(column)::sql)
                    .map(literal -> declared.isLong() ? "(" + literal + ")" : literal)
                    .orElse(null);
        } catch (InvalidValueException unfit) {
            return null;
        }
    }
}
