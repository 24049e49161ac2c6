package io.rowcast.node.plan;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Destination;
import io.rowcast.core.Hashing;
import io.rowcast.core.Position;
import io.rowcast.transform.Mapping;
import io.rowcast.transform.TableTransform;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Tells from one run to the next whether a target table's rules or routes have changed. */
public final class Fingerprints {
    private Fingerprints() {}

    /** Whether rows are found by the same rules. A source table that joins or leaves a merge changes none of the others'. */
    public static boolean identifyAlike(Position.Filled one, Position.Filled other) {
        List<String> ones = List.of(one.identity().split("-"));
        List<String> others = List.of(other.identity().split("-"));
        return ones.containsAll(others) || others.containsAll(ones);
    }

    static Position.Filled of(
            SourcePlan source,
            List<Mapping> mappings,
            Destination destination,
            TableTransform.Context context,
            Optional<Circuit> circuit) {
        String routes = mappings.stream()
                .map(mapping -> source.routes().fingerprint(mapping.source().name()))
                .collect(joining());
        boolean masks =
                mappings.stream().anyMatch(mapping -> !mapping.maskedColumns().isEmpty());
        String rules = mappings.stream()
                .map(mapping -> mapping.source().name() + mapping.fingerprint())
                .collect(joining());
        List<String> identity = IntStream.of(destination.identity())
                .mapToObj(i -> destination.columns().get(i).name())
                .sorted()
                .toList();
        String hashKey = masks ? HexFormat.of().formatHex(context.hashKey().get()) : "";
        String keyRules = mappings.stream()
                .map(mapping -> digest(mapping.fingerprint(identity) + (mapping.hashesAny(identity) ? hashKey : "")))
                .distinct()
                .sorted()
                .collect(joining("-"));
        return new Position.Filled(
                routes.isEmpty() ? "" : digest(routes + context.targetId()),
                digest(rules
                        + hashKey
                        + destination.traits().share()
                        + circuit.map(both -> both.isManual() ? "manual" : "two-way")
                                .orElse("")),
                keyRules,
                true);
    }

    /** Short, so that it gives nothing of a hash key away. */
    static String digest(String text) {
        return Hashing.brief(text);
    }
}
