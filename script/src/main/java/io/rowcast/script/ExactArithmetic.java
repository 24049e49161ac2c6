package io.rowcast.script;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import org.apache.commons.jexl3.JexlArithmetic;
import org.apache.commons.jexl3.JexlContext;
import org.apache.commons.jexl3.JexlOperator;
import org.apache.commons.jexl3.JexlOptions;
import org.jspecify.annotations.Nullable;

/** JEXL's operators, redone so that numbers stay exact, nothing is coerced by guessing, and NULL spreads as in SQL. */
final class ExactArithmetic extends JexlArithmetic {
    private static final int QUOTIENT_DIGITS = 34;

    ExactArithmetic() {
        super(true);
    }

    @Override
    public JexlArithmetic options(JexlOptions options) {
        return this;
    }

    @Override
    public JexlArithmetic options(JexlContext context) {
        return this;
    }

    /** Lets NULL through to every operator. */
    @Override
    public boolean isStrict(JexlOperator operator) {
        return false;
    }

    @Override
    public @Nullable Object add(@Nullable Object left, @Nullable Object right) {
        if (left != null && right != null && (left instanceof String || right instanceof String)) {
            String head = Operands.text(left);
            String tail = Operands.text(right);
            Operands.requireRoom((long) head.length() + tail.length());
            return head + tail;
        }
        return calculate(left, right, BigDecimal::add);
    }

    @Override
    public @Nullable Object subtract(@Nullable Object left, @Nullable Object right) {
        return calculate(left, right, BigDecimal::subtract);
    }

    @Override
    public @Nullable Object multiply(@Nullable Object left, @Nullable Object right) {
        return calculate(left, right, BigDecimal::multiply);
    }

    @Override
    public @Nullable Object divide(@Nullable Object left, @Nullable Object right) {
        return calculate(left, right, (dividend, divisor) -> {
            try {
                return dividend.divide(nonZero(divisor));
            } catch (ArithmeticException neverEnds) {
                int digits = QUOTIENT_DIGITS + dividend.precision();
                return dividend.divide(divisor, new MathContext(digits, RoundingMode.HALF_UP));
            }
        });
    }

    @Override
    public @Nullable Object mod(@Nullable Object left, @Nullable Object right) {
        return calculate(left, right, (dividend, divisor) -> dividend.remainder(nonZero(divisor)));
    }

    @Override
    public @Nullable Object negate(@Nullable Object value) {
        return subtract(0L, value);
    }

    @Override
    public @Nullable Object positivize(@Nullable Object value) {
        return subtract(value, 0L);
    }

    @Override
    public @Nullable Object not(@Nullable Object value) {
        return value == null ? null : !Operands.truth(value);
    }

    @Override
    public boolean toBoolean(@Nullable Object value) {
        return Operands.truth(value);
    }

    @Override
    public boolean testPredicate(@Nullable Object value) {
        return Operands.truth(value);
    }

    @Override
    public boolean equals(@Nullable Object left, @Nullable Object right) {
        return (left == null && right == null) || holds(left, right, order -> order == 0);
    }

    @Override
    public boolean lessThan(@Nullable Object left, @Nullable Object right) {
        return holds(left, right, order -> order < 0);
    }

    @Override
    public boolean lessThanOrEqual(@Nullable Object left, @Nullable Object right) {
        return holds(left, right, order -> order <= 0);
    }

    @Override
    public boolean greaterThan(@Nullable Object left, @Nullable Object right) {
        return holds(left, right, order -> order > 0);
    }

    @Override
    public boolean greaterThanOrEqual(@Nullable Object left, @Nullable Object right) {
        return holds(left, right, order -> order >= 0);
    }

    private static boolean holds(@Nullable Object left, @Nullable Object right, IntPredicate order) {
        return left != null && right != null && order.test(Operands.compare(left, right));
    }

    private static @Nullable Object calculate(
            @Nullable Object left, @Nullable Object right, BinaryOperator<BigDecimal> operation) {
        if (left == null || right == null) {
            return null;
        }
        return Operands.number(operation.apply(Operands.number(left), Operands.number(right)));
    }

    private static BigDecimal nonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw new ScriptException("divides by zero", "guard the division, as in `b == 0 ? null : a / b`");
        }
        return divisor;
    }
}
