package io.rowcast.script;

import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.InvalidValueException;
import io.rowcast.core.type.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Functions of exact decimals. */
final class NumberFunctions {
    private static final ColumnType NUMBER = DecimalType.UNLIMITED;

    private NumberFunctions() {}

    static void addTo(Functions all) {
        all.define("number to_number", 1, 1, NUMBER, given -> parse(given.get(0)));
        all.define("abs", 1, 1, NUMBER, given -> given.number(0).abs());
        all.define("sign", 1, 1, new IntegerType(2), given ->
                (long) given.number(0).signum());
        all.define("floor", 1, 1, NUMBER, given -> rounded(given, RoundingMode.FLOOR));
        all.define("ceil ceiling", 1, 1, NUMBER, given -> rounded(given, RoundingMode.CEILING));
        all.define("round", 1, 2, NUMBER, given -> rounded(given, RoundingMode.HALF_UP));
        all.define("trunc", 1, 2, NUMBER, given -> rounded(given, RoundingMode.DOWN));
        all.define("power pow", 2, 2, NUMBER, given -> power(given.number(0), given.count(1)));
        all.define("sqrt", 1, 1, NUMBER, given -> given.number(0).sqrt(MathContext.DECIMAL128));
        all.define("mod", 2, 2, terms -> Operators.remainder(terms.get(0), terms.get(1)));
    }

    private static BigDecimal parse(Object value) {
        try {
            if (value instanceof String text && text.length() > Operands.MOST_DIGITS) {
                throw Operands.wrongKind(value, "a number");
            }
            return Operands.number(Values.number(value instanceof String text ? text.strip() : value));
        } catch (InvalidValueException notANumber) {
            throw Operands.wrongKind(value, "a number");
        }
    }

    private static BigDecimal rounded(Functions.Arguments given, RoundingMode mode) {
        int places = given.has(1) ? given.count(1) : 0;
        return given.number(0).setScale(Math.max(-Operands.MOST_DIGITS, Math.min(Operands.MOST_DIGITS, places)), mode);
    }

    /** By squaring, so that a result past the limit is noticed before it is worked out. */
    private static BigDecimal power(BigDecimal base, int exponent) {
        long size = Math.abs((long) exponent);
        BigDecimal result = BigDecimal.ONE;
        for (long bit = Long.highestOneBit(size); bit > 0; bit >>= 1) {
            result = result.multiply(result);
            result = Operands.number((size & bit) == 0 ? result : result.multiply(base));
        }
        return exponent < 0 ? Operators.quotient(BigDecimal.ONE, result) : result;
    }
}
