package io.rowcast.reconcile;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.Hashing;
import io.rowcast.core.Row;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Digests of the rows that a load found on its target, and which of them the source has accounted for. */
final class TargetRows implements AutoCloseable {
    private static final long UNMATCHED = 1;
    private static final long MATCHED = 2;

    private final LongMap digests;
    private final Map<Destination, Pairing> keyless;
    private final Map<Destination, Integer> numbers = new HashMap<>();
    private final Map<Destination, Long> unmatched = new LinkedHashMap<>();
    private final MessageDigest sha256 = Hashing.sha256();

    /** How a source row stands to the target's. */
    enum Match {
        EQUAL,
        DIFFERENT,
        MISSING
    }

    private record Digest(long first, long second) {}

    /** The rows of the {@code keyless} tables are known in any spelling. */
    TargetRows(Scratch scratch, Map<Destination, Pairing> keyless) {
        this.keyless = keyless;
        digests = new LongMap(scratch);
    }

    void add(Destination destination, Row row) {
        numbers.putIfAbsent(destination, numbers.size());
        Digest whole = digest(destination, 'r', destination.repeatablePartOf(respelled(destination, row)));
        digests.add(whole.first(), whole.second(), 1);
        if (destination.isKeyed()) {
            Digest key = digest(destination, 'k', destination.identityOf(row));
            digests.put(key.first(), key.second(), UNMATCHED);
        }
        unmatched.merge(destination, 1L, Long::sum);
    }

    boolean hasAny(Destination destination) {
        return numbers.containsKey(destination);
    }

    /** Pairs a source row with the target's, if there is one. */
    Match match(Destination destination, Row row) {
        if (!claim(destination, row)) {
            return Match.MISSING;
        }
        Digest whole = digest(destination, 'r', destination.repeatablePartOf(row));
        return !destination.isKeyed() || digests.get(whole.first(), whole.second()) > 0 ? Match.EQUAL : Match.DIFFERENT;
    }

    /** Takes a target row that has this identity and no partner yet, if there is one. */
    boolean claim(Destination destination, Row row) {
        if (!hasAny(destination)) {
            return false;
        }
        Digest identity = digest(
                destination, destination.isKeyed() ? 'k' : 'r', destination.identityOf(respelled(destination, row)));
        long found = digests.get(identity.first(), identity.second());
        if (destination.isKeyed() ? found != UNMATCHED : found == 0) {
            return false;
        }
        digests.put(identity.first(), identity.second(), destination.isKeyed() ? MATCHED : found - 1);
        unmatched.merge(destination, -1L, Long::sum);
        return true;
    }

    /** For each table that has any, the number of rows with no partner. */
    Map<Destination, Long> unmatched() {
        unmatched.values().removeIf(count -> count == 0);
        return unmatched;
    }

    private Row respelled(Destination destination, Row row) {
        Pairing pairing = keyless.get(destination);
        return pairing == null ? row : pairing.respelled(row);
    }

    private Digest digest(Destination destination, char kind, Row row) {
        sha256.update(ByteBuffer.allocate(Integer.BYTES + 1)
                .putInt(requireNonNull(numbers.get(destination)))
                .put((byte) kind)
                .flip());
        ByteBuffer bytes = ByteBuffer.wrap(sha256.digest(row.line()));
        return new Digest(bytes.getLong() | 1, bytes.getLong());
    }

    @Override
    public void close() {
        digests.close();
    }
}
