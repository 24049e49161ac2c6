package io.rowcast.database.mariadb;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.Table;
import io.rowcast.core.type.IntegerType;
import io.rowcast.core.type.TextType;
import java.util.List;
import java.util.stream.Stream;

/**
 * The part of a trigger that passes over an update which changed nothing, in a table with no key.
 *
 * <p>The trigger is shown the present time in an {@code ON UPDATE CURRENT_TIMESTAMP} column even then, just as if the
 * statement had set it. Only looking for the new row tells the two apart, and that may scan the table. But a statement sets a
 * column for all its rows or for none, so the session remembers the answer until the next.
 */
record IdleUpdates(Table table, long capture, List<String> selfUpdating) {
    /** The clock stands still within a stored function or trigger, and under SET timestamp. MySQL has no such table. */
    private static final String UPDATES_SO_FAR =
            "/*M! (SELECT sum(variable_value) FROM information_schema.session_status"
                    + " WHERE variable_name IN ('COM_UPDATE', 'COM_UPDATE_MULTI')), */ ";

    private List<String> times() {
        return table.key().isEmpty()
                ? Witness.storedColumns(table).stream()
                        .filter(selfUpdating::contains)
                        .toList()
                : List.of();
    }

    /** The statement that comes first, if any is needed. A row that {@code failed} says nothing of the others. */
    String look(String failed) {
        if (times().isEmpty()) {
            return "";
        }
        String asked = times().stream()
                .map(name -> unchanged(List.of(name)))
                .collect(joining(", ", "CAST(concat(now(6), " + UPDATES_SO_FAR, ") AS BINARY)"));
        // Whatever index or partition the statement went by may serve here too.
        List<String> indexed = Witness.storedColumns(table).stream()
                .filter(name -> table.column(name).type() instanceof TextType
                        || table.column(name).type() instanceof IntegerType
                        || table.indexes().stream()
                                .anyMatch(index -> index.columns().contains(name)))
                .toList();
        return """
                IF %1$s THEN
                    IF %7$sNOT (@rowcast_asked_%2$s <=> %3$s) THEN
                        SET @rowcast_idle_%2$s = NOT EXISTS (SELECT 1 FROM %4$s t WHERE %5$s%6$s), @rowcast_asked_%2$s = %3$s;
                    END IF;
                END IF;
                """.formatted(
                        onlyTimesBecomeNow() + " AND NOT (" + failed + ")",
                        capture,
                        asked,
                        Server.sql(table.name()),
                        indexed.isEmpty() ? "" : CaptureObjects.alike(indexed, "t", "NEW") + " AND ",
                        CaptureObjects.same(table, Witness.storedColumns(table), "t", "NEW"),
                        hasUniqueValueOr());
    }

    /** No counter tells one {@code ON DUPLICATE KEY UPDATE} from the next, but an index finds its row, so it is looked for each time. */
    private String hasUniqueValueOr() {
        return Cascades.uniqueKeys(table)
                .filter(columns -> columns.stream()
                        .noneMatch(name ->
                                Declared.of(table.column(name).declared()).isLong()))
                .map(columns -> columns.stream()
                        .map(name -> Server.of("NEW", name) + " IS NOT NULL")
                        .collect(joining(" AND ", "(", ") OR ")))
                .collect(joining());
    }

    /** What is added to the signs of an update that was not made. */
    String orIsIdle() {
        return times().isEmpty() ? "" : " OR (%s AND @rowcast_idle_%s)".formatted(onlyTimesBecomeNow(), capture);
    }

    private String onlyTimesBecomeNow() {
        List<String> times = times();
        return Stream.of(
                        Stream.of("NOT " + unchanged(times)),
                        times.stream()
                                .map(name -> "(%s OR (%s BETWEEN now() AND now(6) + INTERVAL 1 SECOND) IS TRUE)"
                                        .formatted(unchanged(List.of(name)), Server.of("NEW", name))),
                        Witness.storedColumns(table).stream()
                                .filter(name -> !times.contains(name))
                                .map(name -> unchanged(List.of(name))))
                .flatMap(conditions -> conditions)
                .collect(joining(" AND "));
    }

    private String unchanged(List<String> columns) {
        return "(" + CaptureObjects.same(table, columns, "OLD", "NEW") + ")";
    }
}
