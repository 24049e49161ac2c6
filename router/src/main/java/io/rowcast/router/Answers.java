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
import org.jspecify.annotations.Nullable;

/** Holds changes back until there are enough to run their queries together, and then passes them on in order. */
final class Answers {
    private static final int MOST_BYTES = 2 << 20;

    private final Routes routes;
    private final boolean askAboutOldRows;
    private final Consumer<Change> receiver;
    private final List<Change> waiting = new ArrayList<>();
    private final Map<RowQuery, List<Row>> questions = new LinkedHashMap<>();
    private final Map<RowQuery, Map<Row, Audience>> answers = new HashMap<>();
    private final boolean hasQueries;
    private int asked;
    private long bytes;

    Answers(Routes routes, boolean askAboutOldRows, Consumer<Change> receiver) {
        this.routes = routes;
        this.askAboutOldRows = askAboutOldRows;
        this.receiver = receiver;
        this.hasQueries = routes.rules().stream().anyMatch(rule -> rule.selector() instanceof Rule.Asked);
    }

    void add(Change change) {
        if (hasQueries) {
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
        }
    }

    void flush() {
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
