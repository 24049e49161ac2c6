package io.rowcast.node;

import io.rowcast.core.Problem;
import io.rowcast.core.StreamId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Which stream writes each target table. It refuses a second writer, and tables that would feed one another. */
final class TableClaims {
    private final Map<Place, Claim> claims = new HashMap<>();

    /** A table, named so that two links to one database agree. */
    record Place(String url, String schema, String name) {}

    private record Claim(StreamId stream, Place source) {}

    synchronized Optional<Problem> claim(StreamId stream, Place source, Place target) {
        Claim other = claims.get(target);
        if (other != null && !other.stream().equals(stream)) {
            return Optional.of(new Problem(
                    "streams " + other.stream() + " and " + stream + " would both write table " + target.name(),
                    "give each a table of its own with `into`, or leave the table out of one"));
        }
        for (Place feeding = source; feeding != null; ) {
            if (feeding.equals(target)) {
                return Optional.of(new Problem(
                        "stream " + stream + " would send the changes of table " + target.name()
                                + " back to where they came from",
                        "let the table flow one way only"));
            }
            Claim upstream = claims.get(feeding);
            feeding = upstream == null ? null : upstream.source();
        }
        claims.put(target, new Claim(stream, source));
        return Optional.empty();
    }
}
