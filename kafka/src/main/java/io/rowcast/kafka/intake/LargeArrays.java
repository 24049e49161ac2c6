package io.rowcast.kafka.intake;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowcast.core.Column;
import io.rowcast.core.Table;
import io.rowcast.kafka.event.ReadEvent;
import io.rowcast.kafka.event.RowShape;
import io.rowcast.kafka.event.Unreadable;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The columns of one topic in which NULL may stand for an unchanged TOAST value.
 *
 * <p>Debezium has a placeholder for some types of array, and sends NULL for the others. Most arrays are too small for
 * TOAST and their NULLs are real, so a column is doubted only once it has held a large one. The
 * stream may have begun after that, so before the first NULL is believed the target is searched for one.
 */
final class LargeArrays {
    /** PostgreSQL moves values out of a row of some 2 kB, the largest first. */
    private static final int LARGE = 100;

    private static final Pattern WITHOUT_PLACEHOLDER =
            Pattern.compile("(smallint|real|double|numeric|money|boolean|time|interval).*\\[]");

    private final SortedSet<String> columns;

    /** Those that the target has been searched for in vain. */
    private final SortedSet<String> small;

    LargeArrays(List<String> known, List<String> searched) {
        columns = new TreeSet<>(known);
        small = new TreeSet<>(searched);
    }

    List<String> small() {
        return List.copyOf(small);
    }

    List<String> columns() {
        return List.copyOf(columns);
    }

    /** With no schema, the column may be text, and only the elements tell. */
    void note(ReadEvent event, Table table) {
        for (Column column : event.mayHaveFiller() ? table.columns() : List.<Column>of()) {
            JsonNode value = event.after().path(column.name());
            if (value.isArray()
                    && value.size() >= LARGE
                    && (value.path(0).isFloatingPointNumber()
                            || WITHOUT_PLACEHOLDER.matcher(column.declared()).matches())) {
                columns.add(column.name());
            }
        }
    }

    /** As an array or as JSON. None of these types has a comma in an element. */
    private static boolean isLarge(String text) {
        return text.chars().filter(letter -> letter == ',').count() + 1 >= LARGE;
    }

    /** For an event of a row that was there before, and whose old values the connector did not have. */
    void requireNoDoubt(ReadEvent event, Table table, Supplier<RowShape.Targets> targets) {
        for (Column column : event.mayHaveFiller() ? table.columns() : List.<Column>of()) {
            String name = column.name();
            if (event.after().path(name).isNull()
                    && !columns.contains(name)
                    && !small.contains(name)
                    && WITHOUT_PLACEHOLDER.matcher(column.declared()).matches()) {
                (targets.get().holdsAny(name, LargeArrays::isLarge) ? columns : small).add(name);
            }
        }
        for (String column : columns) {
            if (event.mayHaveFiller() && event.after().path(column).isNull()) {
                throw new Unreadable(
                        "its column " + column
                                + " is NULL, which Debezium also sends for a large array that did not change",
                        "give the source's table REPLICA IDENTITY FULL, and update the row there once more, so that this message can be skipped");
            }
        }
    }
}
