package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.NamedSql;
import io.rowcast.core.RowcastException;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The SQL of a {@code lookup} or {@code multiply} rule, with the source column of each of its parameters. */
record RowQuery(
        NamedSql sql,
        List<Value.Copied> parameters,
        int mostRows,
        MappingSettings.Side side,
        Optional<Answered> answered,
        Location location) {
    /** Where a row holds the results, if the source's node has run the query. */
    record Answered(Carried results, ColumnType type) {}

    /** Throws a {@link RowcastException} of kind SETUP, with the rule's place, if the query cannot serve. */
    Queries.Query prepare(TableTransform.Context context) {
        return prepare(side == MappingSettings.Side.TARGET ? context.target() : context.source());
    }

    Queries.Query prepare(Queries database) {
        boolean atTarget = side == MappingSettings.Side.TARGET;
        Queries.Query query;
        try {
            query = database.prepare(
                    sql, parameters.stream().map(Value.Copied::column).toList());
        } catch (RowcastException invalid) {
            if (invalid.kind() != RowcastException.Kind.SETUP) {
                throw invalid;
            }
            throw refusal(
                    "the query cannot run at the " + (atTarget ? "target: " : "source: ")
                            + invalid.problems().get(0).what(),
                    "correct it, or choose the other side with `transform_at`");
        }
        if (query.columns().size() != 1) {
            throw refusal("the query gives " + query.columns().size() + " columns", "select just one");
        }
        return query;
    }

    /** Prepares the query, or tells why not. A failure at the target is passed over if it is {@code excused}. */
    Optional<Queries.Query> check(TableTransform.Context context, boolean excused, Checks checks) {
        try {
            return Optional.of(prepare(context));
        } catch (RowcastException invalid) {
            if (invalid.kind() != RowcastException.Kind.SETUP) {
                throw invalid;
            } else if (!excused || side == MappingSettings.Side.SOURCE) {
                invalid.problems().forEach(checks::refuse);
            }
            return Optional.empty();
        }
    }

    /** Whether it runs at the target, and holds this table's name as a word. */
    boolean namesAtTarget(TableName table) {
        return side == MappingSettings.Side.TARGET && mentions(sql.with(at -> " "), table.name());
    }

    /** The tables of the target that it may read, as its views and routines now stand. */
    Predicate<TableName> reach(Queries target) {
        return side == MappingSettings.Side.TARGET ? Reach.of(sql.with(at -> " "), target) : table -> false;
    }

    static boolean mentions(String sql, String word) {
        int flags = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS;
        return Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)", flags)
                .matcher(sql)
                .find();
    }

    private RowcastException refusal(String what, String fix) {
        return RowcastException.setup(List.of(location.problem(what, fix)));
    }
}
