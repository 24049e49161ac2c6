package io.rowcast.script;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.jexl3.parser.ASTIdentifier;
import org.apache.commons.jexl3.parser.ASTNumberLiteral;
import org.apache.commons.jexl3.parser.ASTStringLiteral;
import org.apache.commons.jexl3.parser.JexlNode;

/**
 * Recognises the usual scripts on a key whose columns could be read back from their result: a number that is shifted or
 * scaled, and values that are joined into text.
 *
 * <p>A result's layout has a letter for each of its parts. An integer ends where its digits do, so the parts can be found
 * again if a separator lies between any two values, and at most one value is no integer. A separator that could be taken for a
 * minus sign passes too: it would take a negative key, and a text that ends in that separator.
 */
record Reversibility(Terms terms) {
    private static final String INTEGER = "i";
    private static final String OTHER_VALUE = "v";
    private static final String DIGITS = "d";
    private static final String SEPARATOR = "s";
    private static final String UNKNOWN = "?";

    boolean holdsFor(JexlNode script) {
        String layout = layout(script.jjtGetChild(0)).replace(DIGITS, "");
        return !layout.contains(UNKNOWN)
                && layout.indexOf(OTHER_VALUE) == layout.lastIndexOf(OTHER_VALUE)
                && !layout.replace(OTHER_VALUE, INTEGER).contains(INTEGER + INTEGER);
    }

    private String layout(JexlNode node) {
        if (node instanceof ASTIdentifier) {
            return terms.of(node).type() instanceof IntegerType ? INTEGER : OTHER_VALUE;
        } else if (node instanceof ASTNumberLiteral) {
            return DIGITS;
        } else if (node instanceof ASTStringLiteral text) {
            return text.getLiteral().chars().allMatch(Character::isDigit) ? DIGITS : SEPARATOR;
        }
        return switch (node.getClass().getSimpleName()) {
            case "ASTReferenceExpression" -> joined(children(node), "");
            case "ASTAddNode" ->
                terms.of(node).type() instanceof TextType ? joined(children(node), "") : arithmetic(node);
            case "ASTSubNode", "ASTMulNode" -> arithmetic(node);
            case "ASTFunctionNode" -> call(Terms.nameOf(node.jjtGetChild(0)), children(node.jjtGetChild(1)));
            default -> UNKNOWN;
        };
    }

    private String arithmetic(JexlNode node) {
        int constant = node.jjtGetChild(0) instanceof ASTNumberLiteral ? 0 : 1;
        String other = layout(node.jjtGetChild(1 - constant));
        return node.jjtGetChild(constant) instanceof ASTNumberLiteral number
                        && number.getLiteral() instanceof Long whole
                        && whole != 0
                        && other.length() == 1
                ? other
                : UNKNOWN;
    }

    private String call(String function, List<JexlNode> arguments) {
        return switch (function) {
            case "text", "concat" -> joined(arguments, "");
            case "concat_ws" -> joined(arguments.subList(1, arguments.size()), separator(arguments.get(0)));
            default -> UNKNOWN;
        };
    }

    private String separator(JexlNode node) {
        return node instanceof ASTStringLiteral ? layout(node) : UNKNOWN;
    }

    private String joined(List<JexlNode> parts, String between) {
        return parts.stream().map(this::layout).collect(joining(between));
    }

    private static List<JexlNode> children(JexlNode node) {
        return IntStream.range(0, node.jjtGetNumChildren())
                .mapToObj(node::jjtGetChild)
                .toList();
    }
}
