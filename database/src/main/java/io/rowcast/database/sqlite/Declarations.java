package io.rowcast.database.sqlite;

import io.rowcast.core.Names;
import io.rowcast.core.type.BinaryType;
import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.DynamicType.Affinity;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TemporalType;
import io.rowcast.core.type.TextType;

/** Column declarations, read as types and chosen for types. */
final class Declarations {
    /** The digits that a double always keeps. */
    private static final int EXACT_DIGITS = 15;

    private Declarations() {}

    static DynamicType type(String declared, boolean strict) {
        String words = Names.smallAscii(declared)
                .replaceAll("\\([^)]*\\)", " ")
                .strip()
                .replaceAll("\\s+", " ");
        Affinity affinity = strict && words.equals("any") ? Affinity.NONE : affinity(words);
        return new DynamicType(affinity, suggested(words, affinity));
    }

    /** SQLite's own rules, in their order. */
    private static Affinity affinity(String words) {
        if (words.contains("int")) {
            return Affinity.NUMERIC;
        } else if (words.matches(".*(char|clob|text).*")) {
            return Affinity.TEXT;
        } else if (words.isEmpty() || words.contains("blob")) {
            return Affinity.NONE;
        }
        return words.matches(".*(real|floa|doub).*") ? Affinity.REAL : Affinity.NUMERIC;
    }

    /** SQLite enforces no width, length or scale, so none is suggested. */
    private static ColumnType suggested(String words, Affinity affinity) {
        return switch (words) {
            case "bool", "boolean" -> new BooleanType();
            case "date" -> TemporalType.DATE;
            case "time", "time without time zone" -> TemporalType.TIME;
            case "datetime", "timestamp", "timestamp without time zone" -> TemporalType.TIMESTAMP;
            case "timestamptz", "timestamp with time zone" -> TemporalType.INSTANT;
            case "numeric", "decimal", "dec", "number", "num", "money" -> DecimalType.UNLIMITED;
            case "blob", "tinyblob", "mediumblob", "longblob", "binary", "varbinary", "bytea" -> new BinaryType();
            default -> {
                if (words.matches(".*\\b((u|tiny|small|medium|big)?int(eger|\\d+)?|(big)?serial|long)\\b.*")) {
                    yield new IntegerType(Long.SIZE);
                }
                yield affinity == Affinity.REAL ? new FloatType(Double.SIZE) : TextType.UNLIMITED;
            }
        };
    }

    /** A declaration whose affinity leaves the type's values as they are. */
    static String of(ColumnType type) {
        if (type instanceof DynamicType dynamic) {
            return switch (dynamic.affinity()) {
                case NONE -> "";
                case TEXT -> "TEXT";
                case NUMERIC -> "NUMERIC";
                case REAL -> "REAL";
            };
        } else if (type instanceof BooleanType) {
            return "BOOLEAN";
        } else if (type instanceof IntegerType) {
            return "INTEGER";
        } else if (type instanceof FloatType) {
            return "REAL";
        } else if (type instanceof BinaryType) {
            return "BLOB";
        } else if (type instanceof DecimalType decimal && fitsDouble(decimal)) {
            return "NUMERIC(" + decimal.precision() + "," + decimal.scale() + ")";
        } else if (type instanceof TextType text && text.maxLength() > 0) {
            return "VARCHAR(" + text.maxLength() + ")";
        } else if (type instanceof TemporalType temporal) {
            return temporal.kind() == TemporalType.Kind.INSTANT
                    ? "TIMESTAMPTZ"
                    : temporal.kind().name();
        }
        return "TEXT";
    }

    private static boolean fitsDouble(DecimalType decimal) {
        return decimal.precision() > 0
                && decimal.precision() <= EXACT_DIGITS
                && decimal.scale() >= 0
                && decimal.scale() <= EXACT_DIGITS;
    }
}
