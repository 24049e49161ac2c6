package io.rowcast.router;

import io.rowcast.core.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A source's tables by their names in any case, so that a pipe which names thousands does not search them all for each. */
final class TableIndex {
    private final Collection<TableName> tables;
    private final String ownSchema;
    private final Map<String, List<TableName>> bySpelling = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    TableIndex(Collection<TableName> tables, String ownSchema) {
        this.tables = tables;
        this.ownSchema = ownSchema;
        for (TableName table : tables) {
            for (String spelling : List.of(table.name(), TablePattern.qualified(table, ownSchema))) {
                bySpelling
                        .computeIfAbsent(spelling, unused -> new ArrayList<>())
                        .add(table);
            }
        }
    }

    /** The table of a name, or all that a pattern matches. */
    List<TableName> select(TablePattern pattern) {
        return pattern.isName()
                ? pattern.find(bySpelling.getOrDefault(pattern.text(), List.of()), ownSchema).stream()
                        .toList()
                : tables.stream()
                        .filter(table -> pattern.matches(table, ownSchema))
                        .toList();
    }
}
