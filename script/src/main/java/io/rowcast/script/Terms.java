package io.rowcast.script;

import io.rowcast.core.type.BooleanType;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DecimalType;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.jexl3.parser.ASTIdentifier;
import org.apache.commons.jexl3.parser.ASTIdentifierAccess;
import org.apache.commons.jexl3.parser.ASTNumberLiteral;
import org.apache.commons.jexl3.parser.ASTStringLiteral;
import org.apache.commons.jexl3.parser.JexlNode;

/** Turns a parsed script into terms, and refuses every construct that it does not know. */
final class Terms {
    private static final ColumnType BOOLEAN = new BooleanType();
    private static final Term ZERO = new Term(new IntegerType(1), images -> 0L);

    private final Map<String, Term> variables;

    Terms(Map<String, Term> variables) {
        this.variables = variables;
    }

    Term ofScript(JexlNode script) {
        if (script.jjtGetNumChildren() != 1) {
            throw unknownConstruct();
        }
        return of(script.jjtGetChild(0));
    }

    Term of(JexlNode node) {
        if (node instanceof ASTIdentifier variable) {
            return Optional.ofNullable(variables.get(variable.getName())).orElseThrow(Terms::unknownConstruct);
        } else if (node instanceof ASTNumberLiteral literal) {
            Number number = literal.getLiteral();
            return new Term(
                    number instanceof Long whole
                            ? Operators.integer(BigInteger.valueOf(whole).bitLength() + 1)
                            : DecimalType.UNLIMITED,
                    images -> number);
        } else if (node instanceof ASTStringLiteral literal) {
            String text = literal.getLiteral();
            return new Term(TextType.UNLIMITED, images -> text, text);
        }
        String kind = node.getClass().getSimpleName();
        return switch (kind) {
            case "ASTReference" -> chain(node);
            case "ASTFunctionNode" -> call(node, List.of());
            default -> operator(kind, children(node));
        };
    }

    private static Term operator(String kind, List<Term> operands) {
        return switch (kind) {
            case "ASTNullLiteral" -> new Term(null, images -> null);
            case "ASTTrueNode" -> new Term(BOOLEAN, images -> true);
            case "ASTFalseNode" -> new Term(BOOLEAN, images -> false);
            case "ASTReferenceExpression" -> operands.get(0);
            case "ASTNullpNode" -> Operators.coalesce(operands);
            case "ASTTernaryNode" -> Operators.choice(operands.get(0), operands.get(1), operands.get(2));
            case "ASTAddNode" -> Operators.add(operands.get(0), operands.get(1));
            case "ASTSubNode" -> Operators.subtract(operands.get(0), operands.get(1));
            case "ASTUnaryMinusNode" -> Operators.subtract(ZERO, operands.get(0));
            case "ASTUnaryPlusNode" -> Operators.subtract(operands.get(0), ZERO);
            case "ASTMulNode" -> Operators.multiply(operands.get(0), operands.get(1));
            case "ASTDivNode" -> Operators.divide(operands.get(0), operands.get(1));
            case "ASTModNode" -> Operators.remainder(operands.get(0), operands.get(1));
            case "ASTNotNode" -> Operators.not(operands.get(0));
            case "ASTAndNode" -> Operators.logic(operands, false);
            case "ASTOrNode" -> Operators.logic(operands, true);
            case "ASTEQNode" -> Operators.equal(operands.get(0), operands.get(1));
            case "ASTNENode" -> Operators.not(Operators.equal(operands.get(0), operands.get(1)));
            case "ASTLTNode" -> Operators.ordered(operands.get(0), operands.get(1), order -> order < 0);
            case "ASTLENode" -> Operators.ordered(operands.get(0), operands.get(1), order -> order <= 0);
            case "ASTGTNode" -> Operators.ordered(operands.get(0), operands.get(1), order -> order > 0);
            case "ASTGENode" -> Operators.ordered(operands.get(0), operands.get(1), order -> order >= 0);
            default -> throw unknownConstruct();
        };
    }

    private List<Term> children(JexlNode node) {
        List<Term> terms = new ArrayList<>();
        for (int i = 0; i < node.jjtGetNumChildren(); i++) {
            terms.add(of(node.jjtGetChild(i)));
        }
        return terms;
    }

    /** A value followed by method calls. */
    private Term chain(JexlNode node) {
        Term term = of(node.jjtGetChild(0));
        for (int i = 1; i < node.jjtGetNumChildren(); i++) {
            term = call(node.jjtGetChild(i), List.of(term));
        }
        return term;
    }

    private Term call(JexlNode call, List<Term> receiver) {
        if (call.jjtGetNumChildren() != 2) {
            throw unknownConstruct();
        }
        String name = nameOf(call.jjtGetChild(0));
        List<Term> arguments = new ArrayList<>(receiver);
        arguments.addAll(children(call.jjtGetChild(1)));
        return Functions.ALL.call(name, arguments);
    }

    /** Without the prefix that {@link Translation} gives it. */
    static String nameOf(JexlNode node) {
        String name;
        if (node instanceof ASTIdentifierAccess method) {
            name = method.getName();
        } else if (node instanceof ASTIdentifier function && function.getNamespace() == null) {
            name = function.getName();
        } else {
            throw unknownConstruct();
        }
        return name.substring(name.indexOf('_') + 1);
    }

    private static ScriptException unknownConstruct() {
        return new ScriptException(
                "is not one valid expression", "use only columns, text, numbers, operators and function calls");
    }
}
