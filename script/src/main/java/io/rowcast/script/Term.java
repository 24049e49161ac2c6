package io.rowcast.script;

import io.rowcast.core.type.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled part of a script.
 *
 * @param type holds every result; an integer type has just the bits that it may need, and null is the type of NULL
 * @param literal the text, if the term is nothing but text in quotes
 */
record Term(
        @Nullable ColumnType type,
        Evaluation evaluation,
        @Nullable String literal) {
    /** Gives a decoded value, or null. */
    @FunctionalInterface
    interface Evaluation {
        @Nullable
        Object on(Script.Images images);
    }

    Term(@Nullable ColumnType type, Evaluation evaluation) {
        this(type, evaluation, null);
    }

    static List<@Nullable ColumnType> types(List<Term> terms) {
        List<@Nullable ColumnType> types = new ArrayList<>();
        terms.forEach(term -> types.add(term.type()));
        return types;
    }

    @Nullable
    Object on(Script.Images images) {
        return evaluation.on(images);
    }

    String requireLiteral(String what) {
        if (literal == null) {
            throw new ScriptException("gives " + what + " that is not plain text", "write it in single quotes");
        }
        return literal;
    }
}
