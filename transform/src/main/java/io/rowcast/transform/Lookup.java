package io.rowcast.transform;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.TableName;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.InvalidValueException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A rule's query, run for one source row unless a {@link Window} has lent it the answer. */
final class Lookup {
    private static final Duration REACH_INTERVAL = Duration.ofSeconds(2);

    private final RowQuery text;
    private final Supplier<Queries.Query> preparer;
    private final Queries target;
    private final int[] positions;
    private final int mostRows;
    private final boolean takesMasked;
    private Optional<Queries.Query> query;
    private Map<Row, List<Row>> lent = Map.of();
    private boolean servesDeletes;
    private Predicate<TableName> reach = table -> true;
    private long reachDueNanos = System.nanoTime();

    /** A query at the target may read a table that is yet to be created, so its failure waits for {@link #check}. */
    Lookup(RowQuery text, Mapping mapping, TableTransform.Context context, Checks checks) {
        this(
                text,
                mapping,
                context.target(),
                () -> text.prepare(context),
                text.answered().isPresent() ? Optional.empty() : text.check(context, true, checks));
    }

    private Lookup(
            RowQuery text,
            Mapping mapping,
            Queries target,
            Supplier<Queries.Query> preparer,
            Optional<Queries.Query> query) {
        this.text = text;
        this.target = target;
        this.preparer = preparer;
        this.query = query;
        mostRows = text.mostRows();
        positions = text.parameters().stream().mapToInt(Value.Copied::position).toArray();
        takesMasked = text.parameters().stream()
                .anyMatch(from ->
                        mapping.tableMasks().all().contains(from.column().name()));
    }

    static Lookup atSender(RowQuery text, Mapping mapping, Queries source) {
        Queries.Query query = text.prepare(source);
        return new Lookup(text, mapping, Queries.NONE, () -> query, Optional.of(query));
    }

    void check(TableTransform.Context context, Checks checks) {
        query = query.or(() -> text.check(context, false, checks));
    }

    RowQuery text() {
        return text;
    }

    /** The catalog is not asked for every batch, yet a view may be redefined. */
    Predicate<TableName> reach() {
        if (System.nanoTime() - reachDueNanos >= 0) {
            reach = text.reach(target);
            reachDueNanos = System.nanoTime() + REACH_INTERVAL.toNanos();
        }
        return reach;
    }

    int mostRows() {
        return mostRows;
    }

    Optional<ColumnType> type() {
        return text.answered()
                .map(RowQuery.Answered::type)
                .or(() -> query.map(prepared -> prepared.columns().get(0).type()));
    }

    void serveDeletes() {
        servesDeletes = true;
    }

    /** The parameters that it may be asked for while this change is transformed. */
    List<Row> parametersOf(Change change) {
        if (change instanceof Change.Insert insert) {
            return List.of(insert.after().project(positions));
        } else if (change instanceof Change.Update update) {
            Row after = update.after().project(positions);
            return mostRows > 1 ? List.of(after, update.before().project(positions)) : List.of(after);
        }
        return servesDeletes && change instanceof Change.Delete delete
                ? List.of(delete.before().project(positions))
                : List.of();
    }

    List<List<Row>> run(List<Row> parameters, int rows) {
        if (query.isEmpty()) {
            query = Optional.of(preparer.get());
        }
        return query.get().run(parameters, rows);
    }

    void lend(Map<Row, List<Row>> answers) {
        lent = answers;
    }

    /** The decoded results for a source row. Throws {@link InvalidValueException} if it fails or gives too many. */
    List<@Nullable Object> results(Row source) {
        if (text.answered().isPresent()) {
            Tagged.Results given = text.answered().get().results().in(source.fields(), Tagged.Results.class);
            if (given == null || given.values().size() > mostRows) {
                throw Tagged.malformed();
            }
            return given.values();
        }
        Row parameters = source.project(positions);
        if (parameters.isPartial()) {
            text.parameters().forEach(from -> from.requireIn(source.fields()));
        }
        List<Row> rows = lent.get(parameters);
        if (rows == null) {
            try {
                rows = run(List.of(parameters), mostRows + 1).get(0);
            } catch (RowException failure) {
                // The database's reason may quote a parameter.
                throw new InvalidValueException("the result of a query that fails on this row"
                        + (takesMasked ? "" : ": " + failure.problems().get(0).what()));
            }
        }
        if (rows.size() > mostRows) {
            throw new InvalidValueException(
                    "the result of a query that gives more than " + (mostRows == 1 ? "one row" : mostRows + " rows"));
        }
        List<@Nullable Object> results = new ArrayList<>(rows.size());
        for (Row row : rows) {
            String result = row.fields().text(0);
            results.add(result == null ? null : type().orElseThrow().decode(result));
        }
        return results;
    }
}
