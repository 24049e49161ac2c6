package io.rowcast.router;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.store.RouteFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a router stores of its rules, to tell later whether its parts and its shadow still serve.
 *
 * @param rules a digest of them all
 * @param shadow a digest of the rules that need the shadow, and then "/id:width:types" for each table in it; empty if there is none
 * @param perTarget whether a script tests each target, and so leaves audiences in the shadow that hold only for these targets
 * @param tables those in the pipe, as if they had always been
 */
record RouteNotes(String rules, String shadow, boolean perTarget, Map<TableName, TableNote> tables) {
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
        // The parts hold no changes of a table outside the pipe, so it matters which those are.
        Stream<String> facts = routes.rules().stream()
                .map(rule -> fact(rule, ids) + (routes.isInPipe(rule.table().name()) ? "" : " outside"))
                .sorted();
        return new RouteNotes(
                routes.rules().isEmpty() ? "" : Routes.digest(facts),
                digest(shadowed, ids, perTarget ? externalIds : Set.of()) + layouts,
                perTarget,
                routes.rules().stream()
                        .map(rule -> rule.table().name())
                        .filter(routes::isInPipe)
                        .collect(toMap(name -> name, name -> note(routes, name, ids))));
    }

    private static TableNote note(Routes routes, TableName name, Map<TableName, Long> ids) {
        Rule rule = routes.rule(name);
        Stream<String> captures = routes.lineage(name).stream().map(each -> String.valueOf(ids.get(each)));
        String digest = rule.fingerprint().isEmpty()
                ? ""
                : Routes.digest(Stream.concat(Stream.of(rule.fingerprint()), captures));
        return new TableNote(requireNonNull(ids.get(name)), digest, rule.slot(), 0, 0);
    }

    private static String digest(Collection<Rule> rules, Map<TableName, Long> ids, Set<String> externalIds) {
        Stream<String> facts = rules.stream().map(rule -> fact(rule, ids)).sorted();
        return rules.isEmpty()
                ? ""
                : Routes.digest(Stream.concat(facts, externalIds.stream().sorted()));
    }

    private static String fact(Rule rule, Map<TableName, Long> ids) {
        return ids.get(rule.table().name()) + " " + rule.slot() + " " + rule.fingerprint();
    }

    /** Whether a stored note of the rules is of these. */
    boolean areStoredAs(String stored) {
        return stored.equals(rules) || stored.startsWith(rules + "/");
    }

    /** The tables that a head tells of, by their ids. One with the digest alone speaks for them all. */
    Map<Long, TableNote> tablesOf(RouteFile.Head head) {
        return head.rules().equals(rules)
                ? tables.values().stream().collect(toMap(TableNote::id, note -> note.since(0, head.exactSince())))
                : TableNote.read(head.rules());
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
