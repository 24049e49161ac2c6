package io.rowcast.database.mariadb;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.role.Queries;
import io.rowcast.core.role.TextEquality;
import io.rowcast.core.type.TextType;
import io.rowcast.database.TextWeights;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tells which texts a collation takes for equal, as InnoDB does when it looks for a parent's children. Only the server
 * knows that, so it is asked, for many texts at once.
 */
final class Collations {
    private static final int MOST_REMEMBERED = 20_000;
    private static final int MOST_IN_ONE_QUERY = 200;

    private final Server server;
    private final Map<Text, String> weights = new HashMap<>();

    private record Text(String collation, String text) {}

    Collations(Server server) {
        this.server = server;
    }

    /** Whether only the server can compare its texts. */
    static boolean needsServer(String collation) {
        return !collation.isEmpty() && !collation.matches("utf8\\w*_bin");
    }

    /** See {@link Queries#equality}. */
    static Optional<TextEquality> equality(Server server, Column column) {
        String collation = Declared.of(column.declared()).collation();
        if (collation.isEmpty() || collation.endsWith("_bin") || !(column.type() instanceof TextType)) {
            return Optional.empty();
        }
        String weight = "hex(weight_string(" + collated("?", collation) + "))";
        TextWeights weights = new TextWeights(texts -> server.call(connection -> Sql.one(
                connection,
                "SELECT " + String.join(", ", Collections.nCopies(texts.size(), weight)),
                row -> {
                    List<String> found = new ArrayList<>();
                    while (found.size() < texts.size()) {
                        found.add(row.getString(found.size() + 1));
                    }
                    return found;
                },
                texts.toArray())));
        if (collation.matches(".*_(nopad|0900)_.*")) {
            return Optional.of(weights);
        }
        // Other characters may weigh what a space does, and then count as padding too.
        return Optional.of(text -> withoutTrailing(weights.fold(" "), weights.fold(withoutTrailing(" ", text))));
    }

    private static String withoutTrailing(String padding, String text) {
        int end = text.length();
        while (!padding.isEmpty() && text.startsWith(padding, end - padding.length())) {
            end -= padding.length();
        }
        return text.substring(0, end);
    }

    /** The same for all texts that are equal, and for few that are not. */
    String weight(String collation, String text) {
        if (!needsServer(collation)) {
            return text.stripTrailing();
        }
        prepare(collation, List.of(text));
        return requireNonNull(weights.get(new Text(collation, text)));
    }

    /** Fetches the weights that are about to be asked for. */
    void prepare(String collation, List<String> texts) {
        if (weights.size() > MOST_REMEMBERED) {
            weights.clear();
        }
        List<String> missing = texts.stream()
                .filter(text -> !weights.containsKey(new Text(collation, text)))
                .distinct()
                .toList();
        for (int from = 0; from < missing.size(); from += MOST_IN_ONE_QUERY) {
            List<String> some = missing.subList(from, Math.min(missing.size(), from + MOST_IN_ONE_QUERY));
            String weight = "hex(trim(TRAILING weight_string(%s) FROM weight_string(rtrim(%s))))"
                    .formatted(collated("' '", collation), collated("?", collation));
            server.call(connection -> Sql.one(
                    connection,
                    "SELECT " + String.join(", ", Collections.nCopies(some.size(), weight)),
                    row -> {
                        for (int i = 0; i < some.size(); i++) {
                            weights.put(
                                    new Text(collation, some.get(i)),
                                    Server.digest(String.valueOf(row.getString(i + 1))));
                        }
                        return true;
                    },
                    some.toArray()));
        }
    }

    boolean areEqual(String collation, String one, String other) {
        return one.equals(other)
                || (!collation.isEmpty()
                        && server.call(connection -> Sql.test(
                                connection, "SELECT %1$s = %1$s".formatted(collated("?", collation)), one, other)));
    }

    private static String collated(String value, String collation) {
        return "CONVERT(%s USING %s) COLLATE %s".formatted(value, ServerText.characterSet(collation), collation);
    }
}
