package io.rowcast.node.plan;

import io.rowcast.core.Problem;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which streams write each target table. It refuses writers that would clash, and tables that would feed one another without versions. */
final class TableClaims {
    private final Map<Place, List<Claim>> claims = new HashMap<>();

    /** A table, named so that two links to one database agree. */
    record Place(String url, String schema, String name) {
        static Place of(String url, String ownSchema, TableName table) {
            return new Place(url, table.schema().isEmpty() ? ownSchema : table.schema(), table.name());
        }
    }

    /**
     * One stream's writes to a table.
     *
     * @param share the external id that marks its rows, if it keeps to those
     * @param onlyAdds whether it just adds to the values that are there
     * @param header the columns that its rules name, if the table is published: a changed row goes out with those of one stream
     * @param twoWay whether it merges rows by their versions
     */
    record Claim(
            StreamId stream,
            Place source,
            Optional<String> share,
            boolean onlyAdds,
            Set<String> header,
            boolean twoWay) {
        boolean isSole() {
            return share.isEmpty() && !onlyAdds && !twoWay;
        }

        private boolean goesWith(Claim other) {
            return stream.equals(other.stream)
                    || (onlyAdds && other.onlyAdds && header.equals(other.header))
                    || (twoWay && other.twoWay)
                    || (share.isPresent() && other.share.isPresent() && !share.equals(other.share));
        }
    }

    synchronized Optional<Problem> claim(Place target, Claim claim) {
        List<Claim> writers = claims.computeIfAbsent(target, place -> new ArrayList<>());
        for (Claim other : writers) {
            if (!claim.goesWith(other)) {
                return Optional.of(clash(other.stream(), claim.stream(), target));
            }
        }
        if (!claim.twoWay() && feeds(target, claim.source(), new HashSet<>())) {
            return Optional.of(
                    new Problem(
                            "stream " + claim.stream() + " would send the changes of table " + target.name()
                                    + " back to where they came from",
                            "let the table flow one way only; or carry it both ways as a plain, captured copy, with one link for each database"));
        }
        if (!writers.contains(claim)) {
            writers.add(claim);
        }
        return Optional.empty();
    }

    private boolean feeds(Place from, Place to, Set<Place> seen) {
        return from.equals(to)
                || (seen.add(to)
                        && claims.getOrDefault(to, List.of()).stream()
                                .anyMatch(claim -> feeds(from, claim.source(), seen)));
    }

    static Problem clash(StreamId one, StreamId other, Place target) {
        return new Problem(
                "streams " + one + " and " + other + " would both write table " + target.name(),
                "declare each one's share with `origin_column` or `owner_column`, and give their sources different external ids;"
                        + " or give each a table of its own with `into`");
    }
}
