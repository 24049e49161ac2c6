package io.rowcast.router;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Row;
import io.rowcast.core.role.RowReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the audiences of a few rows without a shadow, by scanning for the rows that they are linked to. */
record Preview(Routes routes, Set<String> externalIds, RowReader source) {
    List<Audience> audiences(Rule rule, List<Row> rows) {
        Function<Row, Audience> audience =
                decide(rule, rows.stream().filter(rule::passes).toList());
        return rows.stream()
                .map(row -> rule.passes(row) ? audience.apply(row) : Audience.NOBODY)
                .toList();
    }

    private Function<Row, Audience> decide(Rule rule, List<Row> rows) {
        if (rule.selector() instanceof Rule.Local local) {
            return row -> local.audience().apply(row, externalIds);
        } else if (rule.selector() instanceof Rule.Asked asked) {
            Map<Row, Audience> answers = asked.query().run(rows);
            return row -> requireNonNull(answers.get(asked.query().parameters(row)));
        }
        Rule.Linked linked = (Rule.Linked) rule.selector();
        IdentityHashMap<Row, Row> links = new IdentityHashMap<>();
        forEachLink(rows::forEach, linked.columns(), links::put);
        Map<Row, Audience> claimed = claimed(linked.claims(), new HashSet<>(links.values()));
        return row -> claimed.getOrDefault(links.get(row), Audience.NOBODY);
    }

    /** Sends the rows that have a link. Where the source must work those out, it is asked about many at a time. */
    private static void forEachLink(Consumer<Consumer<Row>> rows, Columns columns, BiConsumer<Row, Row> receiver) {
        Consumer<Row> send =
                row -> Optional.ofNullable(columns.link(row)).ifPresent(link -> receiver.accept(row, link));
        if (!columns.asksSource()) {
            rows.accept(send);
            return;
        }
        List<Row> some = new ArrayList<>();
        rows.accept(row -> {
            some.add(row);
            if (some.size() == RowQuery.MOST_ROWS) {
                columns.expect(some);
                some.forEach(send);
                some.clear();
            }
        });
        columns.expect(some);
        some.forEach(send);
    }

    private Map<Row, Audience> claimed(Rule.Claims claims, Set<Row> links) {
        Map<Row, Audience> claimed = new HashMap<>();
        if (links.isEmpty()) {
            return claimed;
        }
        Rule parent = routes.rule(claims.table().name());
        BiConsumer<Row, Audience> claim = (row, audience) ->
                claimed.merge(claims.key().link(row), audience, (one, other) -> Audience.union(List.of(one, other)));
        // Parents that need a scan or a query of their own wait for this scan to end. Of those alike, one will do.
        Map<List<Row>, Row> waiting = new LinkedHashMap<>();
        forEachLink(rows -> source.forEach(claims.table(), rows), claims.key(), (row, key) -> {
            if (!links.contains(key)) {
                return;
            } else if (claims.externalId() != null) {
                claim.accept(row, claims.externalId().audience(row));
            } else if (!parent.keepsRows()) {
                claim.accept(row, audiences(parent, List.of(row)).get(0));
            } else if (parent.passes(row)) {
                waiting.putIfAbsent(Arrays.asList(key, decidingValues(parent, row)), row);
            }
        });
        List<Row> parents = List.copyOf(waiting.values());
        List<Audience> audiences = parents.isEmpty() ? List.of() : audiences(parent, parents);
        for (int i = 0; i < parents.size(); i++) {
            claim.accept(parents.get(i), audiences.get(i));
        }
        return claimed;
    }

    private static @Nullable Row decidingValues(Rule rule, Row row) {
        return rule.selector() instanceof Rule.Linked linked
                ? linked.columns().link(row)
                : ((Rule.Asked) rule.selector()).query().parameters(row);
    }
}
