package io.rowcast.database.mariadb;

import io.rowcast.core.ForeignKey;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the triggers of all captured tables together cost the server's memory.
 *
 * <p>A statement opens a table once for each time that its triggers name it, and each of these parses all of that
 * table's own triggers. So small triggers still add up where many captured tables cascade into one another.
 */
final class TriggerWeight {
    /** MariaDB 10.11 takes about 600 MB to parse so many. */
    private static final long MOST_CHARACTERS = 2_000_000;

    private final Map<TableName, Long> characters = new HashMap<>();
    private final Map<String, List<Opening>> openings = new LinkedHashMap<>();

    private record Opening(TableName table, ForeignKey key) {}

    void add(Table table, Cascades cascades) {
        cascades.steps().forEach((root, steps) -> {
            CascadeNotes notes = new CascadeNotes(root, steps, table, 1, "");
            characters.merge(
                    root.table().name(),
                    (long) notes.before().length() + notes.after().length(),
                    Long::sum);
            List<Opening> opened = openings.computeIfAbsent(root.name(), unused -> new ArrayList<>());
            notes.openings().forEach(key -> opened.add(new Opening(key.child(), key)));
            if (root.event().equals("UPDATE")) {
                opened.add(new Opening(root.table().name(), steps.get(0).key()));
            }
        });
    }

    /** Why the triggers are too much, if they are. */
    Optional<String> obstacle() {
        return openings.entrySet().stream()
                .filter(root -> root.getValue().stream().mapToLong(this::weight).sum() > MOST_CHARACTERS)
                .findFirst()
                .flatMap(root -> root.getValue().stream()
                        .max(Comparator.comparingLong(this::weight))
                        .map(heaviest -> "the triggers for the cascades of " + root.getKey()
                                + " would take too much of the server's memory, above all through constraint "
                                + heaviest.key().name() + " of table "
                                + heaviest.key().child()));
    }

    private long weight(Opening opening) {
        return characters.getOrDefault(opening.table(), 0L);
    }
}
