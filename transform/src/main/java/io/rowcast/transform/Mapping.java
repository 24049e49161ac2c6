package io.rowcast.transform;

import io.rowcast.config.Location;
import io.rowcast.core.Column;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One source table on its way into one target table.
 *
 * @param sourceKey the source columns that identify a row, in the source's spelling; empty if there are none
 */
public record Mapping(Table source, List<String> sourceKey, IntoSettings into, TableName targetName) {
    /**
     * The mappings of one source table, checked against its columns. One that has a problem is left out.
     *
     * @param key empty for the table's own key
     * @param into empty for a copy of every column into a table of the same name
     */
    public static List<Mapping> of(
            Table source, List<String> key, List<IntoSettings> into, Location location, Consumer<Problem> problems) {
        Checks checks = new Checks(problems);
        List<String> sourceKey = key.isEmpty()
                ? source.key()
                : key.stream()
                        .flatMap(name -> checks.sourceColumn(source, name, location).stream())
                        .map(Column::name)
                        .distinct()
                        .toList();
        List<Mapping> mappings = (into.isEmpty() ? List.of(IntoSettings.copyAll(null, location)) : into)
                .stream()
                        .map(each -> new Mapping(source, sourceKey, each, targetName(source, each.table())))
                        .filter(mapping -> Plan.of(mapping, problems).isPresent())
                        .toList();
        return checks.passed() ? mappings : List.of();
    }

    public Mapping renamed(TableName name) {
        return new Mapping(source, sourceKey, into, name);
    }

    private static TableName targetName(Table source, @Nullable String typed) {
        if (typed == null) {
            return source.name();
        }
        int dot = typed.indexOf('.');
        return dot > 0 && dot < typed.length() - 1
                ? new TableName(typed.substring(0, dot), typed.substring(dot + 1))
                : TableName.of(typed);
    }
}
