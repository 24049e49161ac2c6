package io.rowcast.database.sqlite;

import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.RowBuilder;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds rows by an identity that no index is known to cover.
 *
 * <p>A query for each row would scan the table once for each. Instead one scan serves them all: SQLite keeps the rows
 * that match in the most telling column, and those are compared here in text form, exactly in type and bytes.
 */
final class RowFinder {
    private static final int MOST_LISTED_VALUES = 30_000;
    private static final int SAMPLED_ROWS = 100;

    private final Statements statements;
    private final TableLayout layout;
    private final List<String> identity;
    private final boolean takesEveryMatch;

    /** The row at {@code locator} has the identity at position {@code wanted}. */
    record Match(int wanted, Row locator) {}

    RowFinder(Statements statements, TableLayout layout, List<String> identity, boolean takesEveryMatch) {
        this.statements = statements;
        this.layout = layout;
        this.identity = identity;
        this.takesEveryMatch = takesEveryMatch;
    }

    /** The matches in the order of the identities. No row is matched twice. */
    List<Match> find(List<Row> identities) throws SQLException {
        Map<Row, Deque<Integer>> waiting = new HashMap<>();
        for (int i = 0; i < identities.size(); i++) {
            waiting.computeIfAbsent(identities.get(i), unused -> new ArrayDeque<>(1))
                    .add(i);
        }
        List<String> locator =
                layout.locator().stream().map(IndexLayout.Term::column).toList();
        List<@Nullable Object> values = new ArrayList<>();
        String sql = "SELECT %s FROM %s%s"
                .formatted(
                        Clauses.columns(
                                Clauses.ROW,
                                Stream.concat(locator.stream(), identity.stream())
                                        .toList()),
                        Clauses.aliased(layout.name()),
                        filter(waiting.keySet(), values));
        List<Match> matches = new ArrayList<>();
        RowBuilder builder = new RowBuilder();
        try (PreparedStatement statement = statements.prepareOnce(sql, values);
                ResultSet rows = statement.executeQuery()) {
            while (!waiting.isEmpty() && rows.next()) {
                Row found = Cells.row(rows, locator.size() + 1, identity.size(), builder);
                Deque<Integer> takers = waiting.get(found);
                if (takers != null) {
                    int taker = takesEveryMatch ? takers.getFirst() : takers.removeFirst();
                    matches.add(new Match(taker, Cells.row(rows, 1, locator.size(), builder)));
                    if (takers.isEmpty()) {
                        waiting.remove(found);
                    }
                }
            }
        }
        matches.sort(Comparator.comparingInt(Match::wanted));
        return matches;
    }

    private String filter(Set<Row> identities, List<@Nullable Object> values) {
        if (identity.isEmpty() || identities.size() > MOST_LISTED_VALUES) {
            return "";
        }
        List<Fields> sample =
                identities.stream().limit(SAMPLED_ROWS).map(Row::fields).toList();
        int telling = IntStream.range(0, identity.size())
                .boxed()
                .max(Comparator.comparingLong(position -> sample.stream()
                        .map(fields -> fields.text(position))
                        .filter(Objects::nonNull)
                        .distinct()
                        .count()))
                .orElseThrow();
        identities.forEach(row -> values.add(Cells.value(row.fields().text(telling))));
        String column = Clauses.column(Clauses.ROW, identity.get(telling));
        return " WHERE " + column + " IN (" + Statements.parameters(values.size()) + ")"
                + (values.contains(null) ? " OR " + column + " IS NULL" : "");
    }
}
