package io.rowcast.database.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowcast.core.Hashing;
import io.rowcast.database.Json;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table stood when its triggers were made, as digests.
 *
 * @param uniqueIndexes those in which the triggers watch for REPLACE
 * @param count null until the table's first drain
 */
record Mark(int tableId, String definition, List<String> uniqueIndexes, String triggers, Census.@Nullable Count count) {
    private static final int DIGEST_BYTES = 12;

    static Mark of(TableLayout table, int tableId) {
        return of(table, tableId, table.columns().size());
    }

    /** The mark that the table had while it had only its first columns. */
    static Mark of(TableLayout whole, int tableId, int width) {
        TableLayout table = new TableLayout(
                whole.name(),
                whole.body(),
                whole.columns().subList(0, width),
                whole.primaryKey(),
                whole.indexes(),
                whole.rowid());
        return new Mark(
                tableId,
                definition(whole, width),
                table.uniqueIndexes().stream()
                        .map(index -> digest(Stream.of(index.definition())))
                        .toList(),
                digest(new Triggers(table, tableId).statements().stream()),
                null);
    }

    Mark with(Census.@Nullable Count other) {
        return new Mark(tableId, definition, uniqueIndexes, triggers, other);
    }

    static Mark parse(String text) {
        return Json.read(text, Mark.class);
    }

    /** Leaves out what foreign keys refer to, which SQLite rewrites when a parent is renamed. */
    private static String definition(TableLayout table, int width) {
        List<Phrase> items = new ArrayList<>(table.body().items());
        items.subList(width, table.columns().size()).clear();
        List<String> parts = new ArrayList<>();
        for (Phrase item : items) {
            for (int at = 0; at < item.size(); at++) {
                parts.add(item.slice(at, at + 1).sql());
                if (item.hasAt(at, "REFERENCES")) {
                    at += item.hasAt(at + 2, "(") ? 2 : 1;
                }
            }
        }
        parts.add(table.body().slice(1, table.body().size()).sql());
        return digest(IntStream.range(0, parts.size()).mapToObj(i -> i + " " + parts.get(i)));
    }

    /** A digest of these texts, whatever their order. */
    static String digest(Stream<String> texts) {
        byte[] joined = texts.sorted().collect(joining("\0")).getBytes(UTF_8);
        return HexFormat.of().formatHex(Hashing.sha256().digest(joined), 0, DIGEST_BYTES);
    }

    String text() {
        return Json.write(this);
    }
}
