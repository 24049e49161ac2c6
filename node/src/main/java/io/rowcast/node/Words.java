package io.rowcast.node;

import static java.util.stream.Collectors.joining;

import io.rowcast.core.TableName;
import java.util.List;

/** Lists for messages. */
final class Words {
    private static final int MOST_NAMED = 12;

    private Words() {}

    static String tables(List<TableName> names) {
        String listed =
                names.stream().limit(MOST_NAMED).map(TableName::toString).collect(joining(", "));
        return (names.size() == 1 ? "table " : "tables ")
                + listed
                + (names.size() > MOST_NAMED ? " and " + (names.size() - MOST_NAMED) + " more" : "");
    }
}
