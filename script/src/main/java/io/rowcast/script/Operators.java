package io.rowcast.script;

import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;

/** Operators under which numbers stay exact, nothing is coerced by guessing, and NULL spreads as in SQL. */
final class Operators {
    private static final ColumnType BOOLEAN = new BooleanType();
    private static final int QUOTIENT_DIGITS = 34;

    private Operators() {}

    static Term add(Term left, Term right) {
        boolean numeric =
                Term.types(List.of(left, right)).stream().allMatch(type -> type == null || CommonType.isNumeric(type));
        return strict(
                numeric ? numberType(left, right, Operators::carry) : TextType.UNLIMITED, left, right, (one, other) -> {
                    if (one instanceof String || other instanceof String) {
                        String head = Operands.text(one);
                        String tail = Operands.text(other);
                        Operands.requireRoom((long) head.length() + tail.length());
                        return head + tail;
                    }
                    return Operands.number(Operands.number(one).add(Operands.number(other)));
                });
    }

    static Term subtract(Term left, Term right) {
        return arithmetic(left, right, Operators::carry, BigDecimal::subtract);
    }

    static Term multiply(Term left, Term right) {
        return arithmetic(left, right, Integer::sum, BigDecimal::multiply);
    }

    static Term divide(Term left, Term right) {
        return arithmetic(left, right, (one, other) -> Long.SIZE + 1, Operators::quotient);
    }

    static Term remainder(Term left, Term right) {
        return arithmetic(left, right, Operators::carry, (dividend, divisor) -> dividend.remainder(nonZero(divisor)));
    }

    static BigDecimal quotient(BigDecimal dividend, BigDecimal divisor) {
        try {
            return dividend.divide(nonZero(divisor));
        } catch (ArithmeticException neverEnds) {
            int digits = QUOTIENT_DIGITS + dividend.precision();
            return dividend.divide(divisor, new MathContext(digits, RoundingMode.HALF_UP));
        }
    }

    static Term not(Term operand) {
        return new Term(BOOLEAN, images -> {
            Object value = operand.on(images);
            return value == null ? null : !Operands.truth(value);
        });
    }

    /** Stops at the first operand that is {@code decisive}: true for `or`, false for `and`. */
    static Term logic(List<Term> operands, boolean decisive) {
        return new Term(BOOLEAN, images -> {
            for (Term operand : operands) {
                if (Operands.truth(operand.on(images)) == decisive) {
                    return decisive;
                }
            }
            return !decisive;
        });
    }

    static Term choice(Term test, Term yes, Term no) {
        return new Term(
                CommonType.of(Term.types(List.of(yes, no))),
                images -> (Operands.truth(test.on(images)) ? yes : no).on(images));
    }

    static Term coalesce(List<Term> operands) {
        return new Term(CommonType.of(Term.types(operands)), images -> {
            for (Term operand : operands) {
                Object value = operand.on(images);
                if (value != null) {
                    return value;
                }
            }
            return null;
        });
    }

    static Term equal(Term left, Term right) {
        return new Term(BOOLEAN, images -> {
            Object one = left.on(images);
            Object other = right.on(images);
            return (one == null || other == null) ? (one == null && other == null) : Operands.compare(one, other) == 0;
        });
    }

    static Term ordered(Term left, Term right, IntPredicate order) {
        return new Term(BOOLEAN, images -> {
            Object one = left.on(images);
            Object other = right.on(images);
            return one != null && other != null && order.test(Operands.compare(one, other));
        });
    }

    static ColumnType integer(int bits) {
        return bits <= Long.SIZE ? new IntegerType(bits) : DecimalType.UNLIMITED;
    }

    private static Term arithmetic(
            Term left, Term right, IntBinaryOperator bits, BinaryOperator<BigDecimal> operation) {
        return strict(
                numberType(left, right, bits),
                left,
                right,
                (one, other) -> Operands.number(operation.apply(Operands.number(one), Operands.number(other))));
    }

    private static Term strict(ColumnType type, Term left, Term right, BinaryOperator<Object> operation) {
        return new Term(type, images -> {
            Object one = left.on(images);
            Object other = right.on(images);
            return one == null || other == null ? null : operation.apply(one, other);
        });
    }

    private static int carry(int leftBits, int rightBits) {
        return Math.max(leftBits, rightBits) + 1;
    }

    private static ColumnType numberType(Term left, Term right, IntBinaryOperator bits) {
        return left.type() instanceof IntegerType one && right.type() instanceof IntegerType other
                ? integer(bits.applyAsInt(one.bits(), other.bits()))
                : DecimalType.UNLIMITED;
    }

    private static BigDecimal nonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw new ScriptException("divides by zero", "guard the division, as in `b == 0 ? null : a / b`");
        }
        return divisor;
    }
}
