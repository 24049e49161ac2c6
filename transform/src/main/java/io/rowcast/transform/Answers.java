package io.rowcast.transform;

import io.rowcast.core.Change;
import io.rowcast.core.Row;
import io.rowcast.core.RowException;
import io.rowcast.core.TableName;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What one lookup has answered, for as long as a {@link Window} may trust it. */
final class Answers {
    private static final long MOST_BYTES = 8L << 20;
    /** A larger result is worth a round trip of its own, and keeping many such would take too much memory. */
    private static final int MOST_ROWS = 64;

    private final Lookup lookup;
    private final Predicate<TableName> reach;
    private final Map<Row, List<Row>> known = new HashMap<>();
    private final Set<Row> wanted = new LinkedHashSet<>();
    private long bytes;

    Answers(Lookup lookup) {
        this.lookup = lookup;
        this.reach = lookup.reach();
    }

    boolean dependOn(TableName table) {
        return reach.test(table);
    }

    void want(Change change) {
        wanted.addAll(lookup.parametersOf(change));
    }

    /** Asks for all that is wanted and not known, and lends the answers to the lookup. */
    void lend() {
        if (bytes > MOST_BYTES) {
            forget();
        }
        fetch(wanted.stream()
                .filter(parameters -> !known.containsKey(parameters) && !parameters.isPartial())
                .toList());
        lookup.lend(known);
    }

    void takeBack() {
        wanted.clear();
        lookup.lend(Map.of());
    }

    void forget() {
        known.clear();
        bytes = 0;
    }

    private void fetch(List<Row> parameters) {
        if (parameters.isEmpty()) {
            return;
        }
        try {
            List<List<Row>> results = lookup.run(parameters, Math.min(lookup.mostRows(), MOST_ROWS) + 1);
            for (int at = 0; at < parameters.size(); at++) {
                List<Row> rows = results.get(at);
                if (rows.size() <= MOST_ROWS) {
                    known.put(parameters.get(at), rows);
                    bytes += parameters.get(at).weight()
                            + rows.stream().mapToLong(Row::weight).sum();
                }
            }
        } catch (RowException someRow) {
            // Halving leaves only the rows at fault unanswered. Each then fails by itself, under its own key.
            if (parameters.size() > 1) {
                fetch(parameters.subList(0, parameters.size() / 2));
                fetch(parameters.subList(parameters.size() / 2, parameters.size()));
            }
        }
    }
}
