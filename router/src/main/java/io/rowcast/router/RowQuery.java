package io.rowcast.router;

import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.ColumnType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The query of a route, run at the live source for many rows at a time. */
final class RowQuery {
    /** The rows to ask about at once. */
    static final int MOST_ROWS = 250;

    static final int MOST_IDS = 10_000;

    private final Queries.Query query;
    private final int[] positions;
    private final boolean readsMasked;
    private final Blame blame;

    /** Throws {@link RowcastException} if the source refuses the query. */
    RowQuery(Queries source, NamedSql sql, List<String> parameters, Blame blame) {
        this.query = source.prepare(
                sql, parameters.stream().map(blame.table()::column).toList());
        this.positions = blame.table().positions(parameters);
        this.readsMasked = parameters.stream().anyMatch(blame.maskedColumns()::contains);
        this.blame = blame;
    }

    boolean hasResult() {
        return !query.columns().isEmpty();
    }

    Row parameters(Row row) {
        return row.project(positions);
    }

    /** The audiences of these rows, by their {@link #parameters}. */
    Map<Row, Audience> run(List<Row> rows) {
        Map<Row, Row> distinct = new LinkedHashMap<>();
        rows.forEach(row -> distinct.putIfAbsent(parameters(row), row));
        List<Row> asked = List.copyOf(distinct.values());
        Map<Row, Audience> answers = new HashMap<>();
        for (int from = 0; from < asked.size(); from += MOST_ROWS) {
            ask(asked.subList(from, Math.min(asked.size(), from + MOST_ROWS)), answers);
        }
        return answers;
    }

    /** A failure does not say which row caused it, so the rows are halved until it is found. */
    private void ask(List<Row> rows, Map<Row, Audience> answers) {
        List<Row> parameters = rows.stream().map(this::parameters).toList();
        List<List<Row>> results;
        try {
            results = query.run(parameters, MOST_IDS + 1);
        } catch (RowException failure) {
            if (rows.size() == 1) {
                // The database's reason may quote a parameter.
                String what = readsMasked
                        ? "the source refuses the query"
                        : failure.problems().get(0).what();
                throw blame.of(rows.get(0), what, "change the query so that it works on every row");
            }
            ask(rows.subList(0, rows.size() / 2), answers);
            ask(rows.subList(rows.size() / 2, rows.size()), answers);
            return;
        }
        ColumnType type = query.columns().get(0).type();
        for (int i = 0; i < rows.size(); i++) {
            if (results.get(i).size() > MOST_IDS) {
                throw blame.of(
                        rows.get(i), "the query gives more than " + MOST_IDS + " rows", "select each external id once");
            }
            answers.put(
                    parameters.get(i),
                    Audience.of(results.get(i).stream()
                            .flatMap(result -> Stream.ofNullable(result.fields().text(0)))
                            .map(text -> Columns.comparable(type, text))));
        }
    }
}
