package io.rowcast.database;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Rows that each pick the target's rows by their set fields, and that can share one condition.
 *
 * @param equal the positions of the fields that hold a value
 * @param nulls the names of the columns that must be NULL
 * @param rows just one if there is no value to tell them apart
 */
public record Where(Destination destination, List<Integer> equal, List<String> nulls, List<Fields> rows) {
    public static Where of(Destination destination, Row where) {
        return group(destination, List.of(where)).get(0);
    }

    public static List<Where> group(Destination destination, List<Row> wheres) {
        Map<List<List<?>>, Where> groups = new LinkedHashMap<>();
        for (Row where : wheres) {
            Fields fields = where.fields();
            List<Integer> equal = new ArrayList<>();
            List<String> nulls = new ArrayList<>();
            for (int i = 0; i < destination.columns().size(); i++) {
                if (fields.isNull(i)) {
                    nulls.add(destination.columns().get(i).name());
                } else if (fields.isSet(i)) {
                    equal.add(i);
                }
            }
            Where group = groups.computeIfAbsent(
                    List.of(equal, nulls), shape -> new Where(destination, equal, nulls, new ArrayList<>()));
            if (!equal.isEmpty() || group.rows.isEmpty()) {
                group.rows.add(fields);
            }
        }
        return List.copyOf(groups.values());
    }

    /** Parts of at most so many rows. */
    public List<Where> split(int most) {
        return IntStream.iterate(0, from -> from < rows.size(), from -> from + most)
                .mapToObj(from ->
                        new Where(destination, equal, nulls, rows.subList(from, Math.min(rows.size(), from + most))))
                .toList();
    }
}
