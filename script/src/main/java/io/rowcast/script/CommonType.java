package io.rowcast.script;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.FloatType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a type that holds the values of several. */
public final class CommonType {
    private CommonType() {}

    /** The narrowest type that is sure to do, or else text. Null stands for the type of NULL, which any type holds. */
    public static @Nullable ColumnType of(List<@Nullable ColumnType> types) {
        ColumnType common = null;
        for (ColumnType type : types) {
            if (type != null) {
                common = common == null ? valuesOf(type) : of(common, valuesOf(type));
            }
        }
        return common;
    }

    /** The type of a column's decoded values, in no engine's terms. */
    static ColumnType valuesOf(ColumnType type) {
        if (type instanceof DynamicType dynamic) {
            return valuesOf(dynamic.suggested());
        }
        return type instanceof OpaqueType || type instanceof TextType ? TextType.UNLIMITED : type;
    }

    static boolean isNumeric(ColumnType type) {
        return type instanceof IntegerType || type instanceof DecimalType || type instanceof FloatType;
    }

    private static ColumnType of(ColumnType one, ColumnType other) {
        if (one.takesUnchanged(other)) {
            return one;
        } else if (other.takesUnchanged(one)) {
            return other;
        }
        return isNumeric(one) && isNumeric(other) ? DecimalType.UNLIMITED : TextType.UNLIMITED;
    }
}
