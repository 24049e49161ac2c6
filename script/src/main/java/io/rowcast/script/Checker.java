package io.rowcast.script;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.jexl3.parser.ASTIdentifier;
import org.apache.commons.jexl3.parser.ASTIdentifierAccess;
import org.apache.commons.jexl3.parser.ASTNumberLiteral;
import org.apache.commons.jexl3.parser.JexlNode;
import org.jspecify.annotations.Nullable;

/**
 * Walks a parsed script, refuses every construct that it does not know, and works out a type that holds the result.
 * On the way, an integer type has just the bits that its values may need, and null stands for the type of NULL.
 */
final class Checker {
    private static final ColumnType BOOLEAN = new BooleanType();
    private static final List<Method> FUNCTIONS = Stream.of(Functions.class.getDeclaredMethods())
            .filter(method -> Modifier.isPublic(method.getModifiers()))
            .filter(method -> !Set.of("get", "has", "set").contains(method.getName()))
            .toList();

    private final Map<String, ColumnType> parameters;

    Checker(Map<String, ColumnType> parameters) {
        this.parameters = parameters;
    }

    static Set<String> functionNames() {
        return FUNCTIONS.stream().map(Method::getName).collect(Collectors.toCollection(TreeSet::new));
    }

    @Nullable
    ColumnType resultOf(JexlNode script) {
        if (script.jjtGetNumChildren() != 1) {
            throw unknownConstruct();
        }
        ColumnType type = typeOf(script.jjtGetChild(0));
        return type instanceof IntegerType ? new IntegerType(Long.SIZE) : type;
    }

    private @Nullable ColumnType typeOf(JexlNode node) {
        if (node instanceof ASTIdentifier variable) {
            return CommonType.valuesOf(requireNonNull(parameters.get(variable.getName())));
        } else if (node instanceof ASTNumberLiteral number) {
            return number.getLiteral() instanceof Long whole
                    ? integer(BigInteger.valueOf(whole).bitLength() + 1)
                    : DecimalType.UNLIMITED;
        }
        return switch (node.getClass().getSimpleName()) {
            case "ASTNullLiteral" -> null;
            case "ASTStringLiteral" -> TextType.UNLIMITED;
            case "ASTReferenceExpression" -> typeOf(node.jjtGetChild(0));
            case "ASTReference" -> chain(node);
            case "ASTFunctionNode" -> call(node, 0);
            case "ASTNullpNode" -> CommonType.of(childTypes(node));
            case "ASTTernaryNode" -> CommonType.of(childTypes(node).subList(1, 3));
            case "ASTAddNode" -> sum(childTypes(node));
            case "ASTSubNode", "ASTUnaryMinusNode", "ASTUnaryPlusNode", "ASTModNode" ->
                number(childTypes(node), (left, right) -> Math.max(left, right) + 1);
            case "ASTMulNode" -> number(childTypes(node), Integer::sum);
            case "ASTDivNode" -> number(childTypes(node), (left, right) -> Long.SIZE + 1);
            case "ASTTrueNode",
                    "ASTFalseNode",
                    "ASTNotNode",
                    "ASTAndNode",
                    "ASTOrNode",
                    "ASTEQNode",
                    "ASTNENode",
                    "ASTLTNode",
                    "ASTLENode",
                    "ASTGTNode",
                    "ASTGENode" -> {
                childTypes(node);
                yield BOOLEAN;
            }
            default -> throw unknownConstruct();
        };
    }

    private List<@Nullable ColumnType> childTypes(JexlNode node) {
        List<@Nullable ColumnType> types = new ArrayList<>();
        for (int i = 0; i < node.jjtGetNumChildren(); i++) {
            types.add(typeOf(node.jjtGetChild(i)));
        }
        return types;
    }

    /** A value followed by method calls. */
    private @Nullable ColumnType chain(JexlNode node) {
        ColumnType type = typeOf(node.jjtGetChild(0));
        for (int i = 1; i < node.jjtGetNumChildren(); i++) {
            type = call(node.jjtGetChild(i), 1);
        }
        return type;
    }

    private @Nullable ColumnType call(JexlNode call, int receivers) {
        if (call.jjtGetNumChildren() != 2) {
            throw unknownConstruct();
        }
        String name = nameOf(call.jjtGetChild(0));
        List<@Nullable ColumnType> arguments = childTypes(call.jjtGetChild(1));
        Class<?> result = FUNCTIONS.stream()
                .filter(method ->
                        method.getName().equals(name) && method.getParameterCount() == receivers + arguments.size())
                .findFirst()
                .orElseThrow(() -> new ScriptException(
                        "calls " + name + " with the wrong number of arguments", "see docs/transforms.md"))
                .getReturnType();
        if (result == Long.class) {
            return integer(Integer.SIZE);
        } else if (result == BigDecimal.class) {
            return DecimalType.UNLIMITED;
        }
        return result == Boolean.class ? BOOLEAN : TextType.UNLIMITED;
    }

    private static String nameOf(JexlNode node) {
        if (node instanceof ASTIdentifierAccess method) {
            return method.getName();
        } else if (node instanceof ASTIdentifier function && function.getNamespace() == null) {
            return function.getName();
        }
        throw unknownConstruct();
    }

    private static ColumnType sum(List<@Nullable ColumnType> operands) {
        return operands.stream().allMatch(type -> type == null || CommonType.isNumeric(type))
                ? number(operands, (left, right) -> Math.max(left, right) + 1)
                : TextType.UNLIMITED;
    }

    private static ColumnType number(List<@Nullable ColumnType> operands, BiFunction<Integer, Integer, Integer> bits) {
        return operands.get(0) instanceof IntegerType left
                        && operands.get(operands.size() - 1) instanceof IntegerType right
                ? integer(bits.apply(left.bits(), right.bits()))
                : DecimalType.UNLIMITED;
    }

    private static ColumnType integer(int bits) {
        return bits <= Long.SIZE ? new IntegerType(bits) : DecimalType.UNLIMITED;
    }

    private static ScriptException unknownConstruct() {
        return new ScriptException(
                "is not one valid expression", "use only columns, text, numbers, operators and function calls");
    }
}
