package io.rowcast.database.postgresql;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.core.role.TextEquality;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import io.rowcast.database.TextWeights;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Which texts a column takes for equal, where those need not be the same. */
record Equalities(Server server) {
    Optional<TextEquality> of(TableName table, Column column) {
        if (column.type() instanceof OpaqueType type && type.name().matches("(.*\\.)?citext")) {
            return Optional.of(new TextWeights(texts -> ask("lower(one)", texts)));
        } else if (!(column.type() instanceof TextType)) {
            return Optional.empty();
        }
        return server.call(connection -> Sql.first(
                connection,
                """
                SELECT c.oid::regcollation, concat(c.oid, ' ', pg_collation_actual_version(c.oid))
                FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation
                WHERE attrelid = to_regclass((?::text[])[1]) AND attname = ? AND NOT collisdeterministic""",
                row -> new SortKeys(row.getString(1), row.getString(2)),
                server.sqlNames(List.of(table)),
                column.name()));
    }

    /** What an expression gives for each text, which it calls {@code one}. */
    private List<String> ask(String expression, List<String> texts) {
        return server.call(connection -> Sql.list(
                connection,
                "SELECT " + expression + " FROM unnest(?::text[]) WITH ORDINALITY given (one, place) ORDER BY place",
                row -> row.getString(1),
                (Object) texts.toArray(String[]::new)));
    }

    /** The server gives no sort keys, but under a nondeterministic collation a text's hash is that of its sort key. */
    private final class SortKeys implements TextEquality {
        private static final int MOST_REMEMBERED = 20_000;

        private final String digest;
        private final String version;
        private final Map<String, String> known = new HashMap<>();

        SortKeys(String collation, String version) {
            this.digest = "concat(hashtextextended(one COLLATE %1$s, 1), ' ', hashtextextended(one COLLATE %1$s, 2))"
                    .formatted(collation);
            this.version = version;
        }

        @Override
        public synchronized String fold(String text) {
            if (!known.containsKey(text)) {
                expect(List.of(text));
            }
            return requireNonNull(known.get(text));
        }

        @Override
        public String version() {
            return version;
        }

        @Override
        public boolean asksForEach() {
            return true;
        }

        @Override
        public synchronized void expect(List<String> texts) {
            if (known.size() > MOST_REMEMBERED) {
                known.clear();
            }
            List<String> missing = texts.stream()
                    .filter(text -> !known.containsKey(text))
                    .distinct()
                    .toList();
            if (!missing.isEmpty()) {
                List<String> digests = ask(digest, missing);
                IntStream.range(0, missing.size()).forEach(at -> known.put(missing.get(at), digests.get(at)));
            }
        }
    }
}
