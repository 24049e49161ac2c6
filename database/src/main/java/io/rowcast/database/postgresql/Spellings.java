package io.rowcast.database.postgresql;

import io.rowcast.core.Column;
import io.rowcast.core.Sql;
import io.rowcast.core.TableName;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One spelling for the texts that a column takes for equal. The server gives no sort keys, so under a nondeterministic
 * collation it is offered plainer spellings of a text, and the plainest that it finds equal is taken.
 */
record Spellings(Server server) {
    private static final Locale TURKISH = Locale.forLanguageTag("tr");

    /** Empty if texts are equal only when they are the same. */
    Optional<UnaryOperator<List<String>>> of(TableName table, Column column) {
        if (column.type() instanceof OpaqueType type && type.name().matches("(.*\\.)?citext")) {
            return Optional.of(this::lowered);
        } else if (!(column.type() instanceof TextType)) {
            return Optional.empty();
        }
        Optional<String> collation = server.call(connection ->
                Sql.first(connection, """
                SELECT c.oid::regcollation FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation
                WHERE attrelid = to_regclass((?::text[])[1]) AND attname = ? AND NOT collisdeterministic
                  AND getdatabaseencoding() = 'UTF8'""", row -> row.getString(1), server.sqlNames(List.of(table)), column.name()));
        return collation.map(name -> texts -> plainest(name, texts));
    }

    private List<String> lowered(List<String> texts) {
        return server.call(connection -> Sql.list(
                connection,
                "SELECT lower(one) FROM unnest(?::text[]) WITH ORDINALITY given (one, place) ORDER BY place",
                row -> row.getString(1),
                (Object) texts.toArray(String[]::new)));
    }

    private List<String> plainest(String collation, List<String> texts) {
        return server.call(connection -> Sql.list(
                connection,
                """
                SELECT (SELECT offered[place][rank] FROM generate_subscripts(offered, 2) rank
                        WHERE offered[place][rank] = one COLLATE %s ORDER BY rank LIMIT 1)
                FROM unnest(?::text[]) WITH ORDINALITY given (one, place), CAST(? AS text[]) offered ORDER BY place""".formatted(collation),
                row -> row.getString(1),
                texts.toArray(String[]::new),
                texts.stream().map(Spellings::offered).toArray(String[][]::new)));
    }

    /** The text itself is the last. */
    private static String[] offered(String text) {
        List<String> cases = List.of(
                text.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT).replace('ς', 'σ'),
                text.toLowerCase(Locale.ROOT),
                text.toLowerCase(TURKISH),
                text);
        return Stream.of(
                        cases.stream()
                                .map(each -> Normalizer.normalize(each, Normalizer.Form.NFKD)
                                        .replaceAll("\\p{Mn}", "")),
                        cases.stream().map(each -> Normalizer.normalize(each, Normalizer.Form.NFC)),
                        Stream.of(text))
                .flatMap(spellings -> spellings)
                .toArray(String[]::new);
    }
}
