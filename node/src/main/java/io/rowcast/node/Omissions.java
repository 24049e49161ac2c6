package io.rowcast.node;

import io.rowcast.core.Column;
import io.rowcast.core.Defaults;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Index;
import io.rowcast.core.Names;
import io.rowcast.core.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a source table does for its writers and the target's does not. A copy has no need of it, but the application will. */
final class Omissions {
    private Omissions() {}

    /** A sentence for each. */
    static List<String> of(Table source, Table target) {
        List<String> omissions = new ArrayList<>();
        for (Column column : source.columns()) {
            Names.find(column.name(), target.columns(), Column::name)
                    .filter(copy -> isFilled(column) && !isFilled(copy))
                    .ifPresent(copy -> omissions.add("column " + copy.name() + " of table " + target.name()
                            + " has a counter, default or formula on the source, and none on the target"));
        }
        for (Index index : source.indexes()) {
            if (index.unique() && hasAll(target, index.columns()) && !enforces(target, index)) {
                omissions.add("unique index " + index.name() + " of the source has no counterpart on table "
                        + target.name() + " of the target");
            }
        }
        for (ForeignKey key : source.foreignKeys()) {
            String columns = String.join(", ", key.columns());
            String subject = "the foreign key (" + columns + ") of table " + target.name();
            List<ForeignKey> copies = target.foreignKeys().stream()
                    .filter(copy -> String.join(", ", copy.columns()).equalsIgnoreCase(columns))
                    .toList();
            if (key.changesChildren() && copies.stream().noneMatch(copy -> actsAlike(key, copy))) {
                omissions.add(subject + " has an ON DELETE or ON UPDATE action on the source that the target lacks");
            } else if (copies.isEmpty() && hasAll(target, key.columns())) {
                omissions.add(subject + " is on the source, and not on the target");
            }
        }
        return omissions;
    }

    private static boolean hasAll(Table table, List<String> columns) {
        return smallNames(table.columnNames()).containsAll(smallNames(columns));
    }

    /** Engines spell conditions and expressions differently, so any unique index with one may stand for another. */
    private static boolean enforces(Table target, Index index) {
        List<String> columns = smallNames(index.columns());
        return Stream.concat(
                        Stream.of(target.primaryKey()).filter(key -> !key.isEmpty()),
                        target.indexes().stream().filter(Index::unique).map(Index::columns))
                .anyMatch(key -> key.isEmpty() == columns.isEmpty() && columns.containsAll(smallNames(key)));
    }

    private static List<String> smallNames(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }

    private static boolean isFilled(Column column) {
        return column.origin() != Column.Origin.PLAIN
                || (column.expression() != null && !Defaults.isNull(column.expression()));
    }

    private static boolean actsAlike(ForeignKey key, ForeignKey copy) {
        return (!key.onDelete().changesChildren() || key.onDelete() == copy.onDelete())
                && (!key.onUpdate().changesChildren() || key.onUpdate() == copy.onUpdate());
    }
}
