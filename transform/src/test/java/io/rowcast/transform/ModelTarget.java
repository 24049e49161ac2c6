package io.rowcast.transform;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One keyed table in memory. It fails on an insert of a taken key, and on an update of a missing row. */
final class ModelTarget {
    private final Map<Row, Map<String, String>> rows = new HashMap<>();
    private List<String> sums = List.of();

    void apply(Write write) {
        Destination table = write.destination();
        sums = table.traits().additive();
        if (write instanceof Write.Insert insert) {
            assertThat(rows.put(table.identityOf(insert.after()), fields(table, insert.after())))
                    .isNull();
        } else if (write instanceof Write.Upsert upsert) {
            set(rows.computeIfAbsent(table.identityOf(upsert.after()), key -> new HashMap<>()), table, upsert.after());
        } else if (write instanceof Write.Update update) {
            Map<String, String> row = requireNonNull(rows.remove(table.identityOf(update.before())));
            set(row, table, update.after());
            assertThat(rows.put(table.identityOf(update.after()), row)).isNull();
        } else if (write instanceof Write.Mark mark) {
            set(rows.get(table.identityOf(mark.after())), table, mark.after());
        } else if (write instanceof Write.Release release) {
            Map<String, String> row = rows.get(table.identityOf(release.after()));
            set(row, table, release.after());
            if (table.traits().occupancy().stream().map(row::get).allMatch(Objects::isNull)) {
                rows.remove(table.identityOf(release.after()));
            }
        } else if (write instanceof Write.Delete delete) {
            rows.values().removeIf(matching(table, delete.before()));
        } else if (write instanceof Write.Truncate truncate) {
            rows.values().removeIf(matching(table, truncate.where()));
        } else if (write instanceof Write.MarkAll all) {
            rows.values().stream().filter(matching(table, all.where())).forEach(row -> set(row, table, all.after()));
        }
    }

    /** Without NULL fields, and without the rows whose sum has gone back to zero. */
    Set<Map<String, String>> rows() {
        rows.values().forEach(row -> row.values().removeIf(Objects::isNull));
        return rows.values().stream()
                .filter(row -> sums.stream().map(row::get).noneMatch("0"::equals))
                .collect(toSet());
    }

    private void set(Map<String, String> row, Destination table, Row after) {
        fields(table, after)
                .forEach((name, text) -> row.put(
                        name,
                        sums.contains(name)
                                ? Long.toString(Long.parseLong(row.getOrDefault(name, "0")) + Long.parseLong(text))
                                : text));
    }

    private static Predicate<Map<String, String>> matching(Destination table, Row where) {
        return row -> where == null
                || fields(table, where).entrySet().stream()
                        .allMatch(field -> Objects.equals(row.get(field.getKey()), field.getValue()));
    }

    private static Map<String, String> fields(Destination table, Row row) {
        Map<String, String> set = new HashMap<>();
        Fields fields = row.fields();
        IntStream.range(0, fields.count())
                .filter(fields::isSet)
                .forEach(at -> set.put(table.columns().get(at).name(), fields.text(at)));
        return set;
    }
}
