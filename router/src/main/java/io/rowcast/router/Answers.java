package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds changes back until there are enough to ask the source about them together, and then passes them on in order. */
final class Answers {
    private static final int MOST_BYTES = 2 << 20;

    private final Routes routes;
    private final boolean askAboutOldRows;
    private final Consumer<Change> receiver;
    private final List<Change> waiting = new ArrayList<>();
    private final Map<RowQuery, List<Row>> questions = new LinkedHashMap<>();
    private final Map<RowQuery, Map<Row, Audience>> answers = new HashMap<>();
    private final Map<Columns, List<Row>> expected = new HashMap<>();
    private final boolean asksSource;
    private int asked;
    private long bytes;

    Answers(Routes routes, boolean askAboutOldRows, Consumer<Change> receiver) {
        this.routes = routes;
        this.askAboutOldRows = askAboutOldRows;
        this.receiver = receiver;
        this.asksSource = routes.rules().stream()
                .anyMatch(rule -> rule.selector() instanceof Rule.Asked
                        || askingLinks(rule).findAny().isPresent());
    }

    void add(Change change) {
        if (asksSource) {
            Rule rule = routes.rule(change.table().name());
            note(rule, Images.before(change), askAboutOldRows);
            note(rule, Images.after(change), true);
        }
        if (asked == 0) {
            bytes = 0;
            receiver.accept(change);
            return;
        }
        waiting.add(change);
        if (asked >= RowQuery.MOST_ROWS || bytes >= MOST_BYTES) {
            flush();
        }
    }

    private void note(Rule rule, @Nullable Row row, boolean ask) {
        if (row != null) {
            bytes += row.weight();
            if (ask && rule.selector() instanceof Rule.Asked route && rule.passes(row)) {
                questions
                        .computeIfAbsent(route.query(), query -> new ArrayList<>())
                        .add(row);
                asked++;
            }
            askingLinks(rule).forEach(columns -> {
                expected.computeIfAbsent(columns, unused -> new ArrayList<>()).add(row);
                asked++;
            });
        }
    }

    private Stream<Columns> askingLinks(Rule rule) {
        return Stream.concat(
                        rule.selector() instanceof Rule.Linked linked ? Stream.of(linked.columns()) : Stream.empty(),
                        routes.claimsOf(rule).stream().map(Rule.Claims::key))
                .filter(Columns::asksSource);
    }

    void flush() {
        expected.forEach(Columns::expect);
        expected.clear();
        questions.forEach((query, rows) -> answers.put(query, query.run(rows)));
        waiting.forEach(receiver);
        waiting.clear();
        questions.clear();
        answers.clear();
        asked = 0;
        bytes = 0;
    }

    /** The answer for a row of the change that is being passed on. */
    Audience of(RowQuery query, Row row) {
        return requireNonNull(requireNonNull(answers.get(query)).get(query.parameters(row)));
    }
}
