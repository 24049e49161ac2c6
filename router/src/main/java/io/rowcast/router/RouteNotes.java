package io.rowcast.router;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a router stores of its rules, to tell later whether its parts and its shadow still serve.
 *
 * @param rules a digest of them all
 * @param shadow a digest of the rules that need the shadow, and then "/id:width:types" for each table in it; empty if there is none
 * @param perTarget whether a script tests each target, and so leaves audiences in the shadow that hold only for these targets
 */
record RouteNotes(String rules, String shadow, boolean perTarget) {
    static RouteNotes of(Routes routes, Map<TableName, Long> ids, Set<String> externalIds) {
        List<Rule> shadowed = routes.rules().stream().filter(routes::isInShadow).toList();
        boolean perTarget =
                shadowed.stream().anyMatch(rule -> rule.selector() instanceof Rule.Local local && local.perTarget());
        String layouts = shadowed.stream()
                .map(rule -> "/" + ids.get(rule.table().name()) + ":"
                        + rule.table().columns().size() + ":"
                        + Routes.digest(rule.table().columns().stream().map(Column::declared)))
                .sorted()
                .collect(joining());
        SortedMap<String, Long> idsByFact = idsByFact(routes, ids);
        return new RouteNotes(
                idsByFact.isEmpty() ? "" : Routes.digest(idsByFact.keySet().stream()),
                digest(shadowed, ids, perTarget ? externalIds : Set.of()) + layouts,
                perTarget);
    }

    private static String digest(Collection<Rule> rules, Map<TableName, Long> ids, Set<String> externalIds) {
        Stream<String> facts = rules.stream().map(rule -> fact(rule, ids)).sorted();
        return rules.isEmpty()
                ? ""
                : Routes.digest(Stream.concat(facts, externalIds.stream().sorted()));
    }

    /** The parts hold no changes of a table outside the pipe, so it matters which those are. */
    private static SortedMap<String, Long> idsByFact(Routes routes, Map<TableName, Long> ids) {
        SortedMap<String, Long> idsByFact = new TreeMap<>();
        for (Rule rule : routes.rules()) {
            TableName name = rule.table().name();
            idsByFact.put(fact(rule, ids) + (routes.isInPipe(name) ? "" : " outside"), requireNonNull(ids.get(name)));
        }
        return idsByFact;
    }

    private static String fact(Rule rule, Map<TableName, Long> ids) {
        return ids.get(rule.table().name()) + " " + rule.slot() + " " + rule.fingerprint();
    }

    /**
     * The ids of the tables that have joined, if stored rules differ from these in nothing else. A digest does not say which,
     * so it tries the likely ones: any one table, and those that were captured last.
     */
    static Optional<Set<Long>> joined(String stored, Routes routes, Map<TableName, Long> ids) {
        SortedMap<String, Long> idsByFact = idsByFact(routes, ids);
        List<Long> all = idsByFact.values().stream().sorted().toList();
        return IntStream.range(0, all.size())
                .boxed()
                .flatMap(at -> Stream.of(Set.of(all.get(at)), Set.copyOf(all.subList(at, all.size()))))
                .filter(joined -> joined.size() < all.size())
                .filter(joined -> stored.equals(Routes.digest(idsByFact.entrySet().stream()
                        .filter(fact -> !joined.contains(fact.getValue()))
                        .map(Map.Entry::getKey))))
                .findFirst();
    }

    /** Whether a stored shadow has the table with this id. */
    static boolean holds(String stored, long id) {
        return stored.contains("/" + id + ":");
    }

    /** Whether a stored shadow's note differs from this one only in its tables' columns. */
    boolean outgrow(String stored) {
        return !stored.equals(shadow) && stored.split("/", 2)[0].equals(shadow.split("/", 2)[0]);
    }

    /** The tables with only the columns that a stored shadow has. */
    static Map<Long, Table> narrowedTo(String stored, Map<Long, Table> tables) {
        Map<Long, Table> narrow = new HashMap<>(tables);
        Stream.of(stored.split("/", -1))
                .skip(1)
                .map(note -> note.split(":", -1))
                .forEach(note -> narrow.computeIfPresent(
                        Long.valueOf(note[0]),
                        (id, table) -> table.withColumns(table.columns().subList(0, Integer.parseInt(note[1])))));
        return narrow;
    }
}
