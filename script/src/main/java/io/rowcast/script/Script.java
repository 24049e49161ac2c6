package io.rowcast.script;

import io.rowcast.core.Column;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.IntegerType;
import java.time.DateTimeException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.commons.jexl3.JexlException;
import org.apache.commons.jexl3.JexlFeatures;
import org.apache.commons.jexl3.JexlInfo;
import org.apache.commons.jexl3.parser.JexlNode;
import org.apache.commons.jexl3.parser.Parser;
import org.jspecify.annotations.Nullable;

/**
 * One expression over the columns of a row. Equal inputs always give equal results.
 *
 * <p>JEXL only parses it. What runs is built from a closed list of operators and functions, with no reflection, so
 * there is no class for a script to reach.
 */
public final class Script {
    /** The result of a script that has called {@code drop()}. */
    public static final Object DROPPED = new Object();

    private static final JexlFeatures FEATURES = JexlFeatures.createNone()
            .methodCall(true)
            .comparatorNames(true)
            // Without this, JEXL reads `a ? b : f(c)` as a call of f in the namespace b.
            .namespaceIdentifier(true);
    private static final JexlInfo ORIGIN = new JexlInfo("script", 1, 1);

    private final Term term;
    private final Translation translation;

    /**
     * What a script reads. Each image gives the decoded value of the column at a position, or null throughout if the
     * change has no such image.
     *
     * @param row what bare column names stand for
     */
    public record Images(
            IntFunction<@Nullable Object> row,
            IntFunction<@Nullable Object> before,
            IntFunction<@Nullable Object> after,
            String dml) {}

    private Script(Translation translation) {
        this.translation = translation;
        term = parse(translation, new Terms(translation.variables())::ofScript);
    }

    private static <T> T parse(Translation translation, Function<JexlNode, T> reader) {
        try {
            return reader.apply(new Parser(";").parse(ORIGIN, FEATURES, translation.jexl(), null));
        } catch (JexlException invalid) {
            throw new ScriptException(
                    "is not one valid expression",
                    "check its brackets and operators; it cannot hold statements or assignments");
        }
    }

    /**
     * Compiles an expression whose variables are these columns.
     *
     * @throws ScriptException if it is not valid, or names an unknown column
     */
    public static Script compile(String text, List<Column> columns) {
        Script script = compileForChange(text, columns);
        if (script.readsChange() || script.mayDrop()) {
            throw new ScriptException(
                    "uses old, new, dml or drop(), which only a column's rule can",
                    "name the columns alone; the script is run on the old row and on the new one in turn");
        }
        return script;
    }

    /** As {@link #compile}, but the script may also use {@code old.x}, {@code new.x}, {@code dml} and {@code drop()}. */
    public static Script compileForChange(String text, List<Column> columns) {
        return new Script(new Translation(text, columns));
    }

    /**
     * Checks what can be checked without the table.
     *
     * @throws ScriptException if the text could be no table's script
     */
    public static void checkSyntax(String text) {
        parse(Translation.ofAnyTable(text), Function.identity());
    }

    /** A type that holds every result. Empty if the result is always NULL. */
    public Optional<ColumnType> type() {
        return Optional.ofNullable(term.type() instanceof IntegerType ? new IntegerType(Long.SIZE) : term.type());
    }

    public boolean readsColumns() {
        return !columnsRead().isEmpty();
    }

    public Set<String> columnsRead() {
        return Set.copyOf(translation.columnsRead());
    }

    /** Whether it is evident that rows which differ in a column that it reads get different results. */
    public boolean isReversible() {
        return parse(translation, new Reversibility(new Terms(translation.variables()))::holdsFor);
    }

    /** Whether it uses {@code old}, {@code new} or {@code dml}, so that the row alone does not decide its result. */
    public boolean readsChange() {
        return translation.readsChange();
    }

    public boolean mayDrop() {
        return translation.mayDrop();
    }

    /**
     * Runs a script that reads one row.
     *
     * @param row gives the decoded value of the column at a position; it is asked only for those in the script
     * @return a decoded value, or null
     * @throws ScriptException if the script fails on these values
     */
    public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
        return evaluateChange(new Images(row, row, row, ""));
    }

    /** As {@link #evaluate}, but the result may be {@link #DROPPED}. */
    public @Nullable Object evaluateChange(Images images) {
        try {
            return term.on(images);
        } catch (Dropped dropped) {
            return DROPPED;
        } catch (DateTimeException | ArithmeticException outOfRange) {
            // Their own messages may quote values.
            throw new ScriptException(
                    "met a date, time or number that it cannot work on", "test for that case with `condition ? a : b`");
        }
    }
}
