package io.rowcast.transform;

import io.rowcast.core.Column;
import io.rowcast.core.NamedSql;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.RowcastException;
import io.rowcast.core.role.Queries;
import io.rowcast.core.type.TextType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Answers every query with one text column, from its first parameter, and counts the round trips. */
final class FakeQueries implements Queries {
    final Map<String, List<String>> answers = new HashMap<>();
    int trips;

    @Override
    public Query prepare(NamedSql sql, List<Column> parameters) {
        if (sql.pieces().get(0).contains("absent")) {
            throw RowcastException.setup("no such table: absent", "create it");
        }
        return new Query() {
            @Override
            public List<Column> columns() {
                return List.of(Column.of("result", TextType.UNLIMITED, true));
            }

            @Override
            public List<List<Row>> run(List<Row> rows, int mostRows) {
                trips++;
                return rows.stream()
                        .map(row -> answer(row.fields().text(0), mostRows))
                        .toList();
            }
        };
    }

    private List<Row> answer(String parameter, int mostRows) {
        if ("13".equals(parameter)) {
            throw new RowException("cannot work on 13", "correct the query");
        }
        return answers.getOrDefault(parameter, List.of()).stream()
                .limit(mostRows)
                .map(text -> Row.of(text))
                .toList();
    }
}
