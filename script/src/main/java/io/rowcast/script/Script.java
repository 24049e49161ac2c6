package io.rowcast.script;

import io.rowcast.core.Column;
import io.rowcast.core.type.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.commons.jexl3.JexlBuilder;
import org.apache.commons.jexl3.JexlEngine;
import org.apache.commons.jexl3.JexlException;
import org.apache.commons.jexl3.JexlFeatures;
import org.apache.commons.jexl3.JexlInfo;
import org.apache.commons.jexl3.JexlScript;
import org.apache.commons.jexl3.introspection.JexlPermissions;
import org.apache.commons.jexl3.introspection.JexlSandbox;
import org.apache.commons.jexl3.parser.JexlNode;
import org.apache.commons.jexl3.parser.Parser;
import org.apache.commons.logging.impl.NoOpLog;
import org.jspecify.annotations.Nullable;

/** One expression over the columns of a row. Equal rows always give equal results. */
public final class Script {
    private static final JexlFeatures FEATURES = JexlFeatures.createNone()
            .methodCall(true)
            .comparatorNames(true)
            // Without this, JEXL reads `a ? b : f(c)` as a call of f in the namespace b.
            .namespaceIdentifier(true);
    private static final JexlInfo ORIGIN = new JexlInfo("script", 1, 1);
    private static final Functions FUNCTIONS = new Functions();
    private static final JexlEngine ENGINE = engine();

    private final JexlScript compiled;
    private final List<Integer> positions;
    private final @Nullable ColumnType type;

    private Script(JexlScript compiled, List<Integer> positions, @Nullable ColumnType type) {
        this.compiled = compiled;
        this.positions = positions;
        this.type = type;
    }

    /**
     * Compiles an expression whose variables are these columns.
     *
     * @throws ScriptException if it is not valid, or names an unknown column
     */
    public static Script compile(String text, List<Column> columns) {
        Translation translation = new Translation(text, columns);
        Map<String, ColumnType> parameters = translation.parameters();
        try {
            JexlNode tree = new Parser(";").parse(ORIGIN, FEATURES, translation.jexl(), null);
            ColumnType type = new Checker(parameters).resultOf(tree);
            JexlScript compiled = ENGINE.createScript(
                    FEATURES, ORIGIN, translation.jexl(), parameters.keySet().toArray(String[]::new));
            return new Script(compiled, translation.positions(), type);
        } catch (JexlException invalid) {
            throw new ScriptException(
                    "is not one valid expression",
                    "check its brackets and operators; it cannot hold statements or assignments");
        }
    }

    /** A type that holds every result. Empty if the result is always NULL. */
    public Optional<ColumnType> type() {
        return Optional.ofNullable(type);
    }

    public boolean readsColumns() {
        return !positions.isEmpty();
    }

    /**
     * Runs the script.
     *
     * @param row gives the decoded value of the column at a position; it is asked only for those in the script
     * @return a decoded value, or null
     * @throws ScriptException if the script fails on these values
     */
    public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
        @Nullable Object[] arguments = new Object[positions.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = row.apply(positions.get(i));
        }
        try {
            return Operands.decoded(compiled.execute(FUNCTIONS, arguments));
        } catch (JexlException failure) {
            // JEXL's own message may quote values, so it is dropped.
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof ScriptException known) {
                    throw known;
                }
            }
            throw new ScriptException("cannot work on values of these types", "check it against the columns' types");
        }
    }

    private static JexlEngine engine() {
        JexlSandbox sandbox = new JexlSandbox(false);
        sandbox.permissions(Functions.class.getName(), true, true, true)
                .read("")
                .write("")
                .execute(Checker.functionNames().toArray(String[]::new));
        return new JexlBuilder()
                .permissions(new JexlPermissions.ClassPermissions(JexlPermissions.RESTRICTED, Functions.class))
                .sandbox(sandbox)
                .features(FEATURES)
                .arithmetic(new ExactArithmetic())
                .logger(new NoOpLog())
                .strict(true)
                .safe(false)
                .silent(false)
                .antish(false)
                .cancellable(false)
                .booleanLogical(true)
                .debug(false)
                // JEXL remembers the method that a call resolved to only when it has a cache.
                .cache(16)
                .create();
    }
}
