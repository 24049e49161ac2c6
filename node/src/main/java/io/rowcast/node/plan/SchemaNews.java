package io.rowcast.node.plan;

import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.node.settings.PipeSettings.OnSchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How a source's schema stands to what one stream has seen of it.
 *
 * @param revision the journal's, when its definitions were read
 * @param matching the tables that the pipe selects, whether or not it takes them
 * @param known the tables that are not to count as new from now on
 * @param grown the tables whose growth the stream is to follow
 * @param refusals why the stream must stop
 */
public record SchemaNews(
        long revision, Set<TableName> matching, Set<TableName> known, List<Growth> grown, List<Problem> refusals) {

    /** The changes that a pipe which does not follow them cannot pass over. */
    static List<Problem> refusals(
            PipeSettings pipe, List<TableName> newTables, List<Growth> grown, Set<TableName> sent) {
        List<Problem> refusals = new ArrayList<>();
        boolean stops = pipe.onSchemaChange() == OnSchemaChange.STOP;
        String add = "set `on_schema_change: add` on pipe " + pipe.name();
        for (Growth growth : grown) {
            if (growth.mayHaveNewValues()) {
                refusals.add(new Problem(
                        growth.describe() + ", which rewrote its rows", add + ", which compares them afresh"));
            } else if (stops && sent.contains(growth.name())) {
                refusals.add(
                        new Problem(
                                growth.describe(),
                                add
                                        + " to follow it, with a rule for any column that must be masked; or `ignore` to go on without it"));
            }
        }
        if (stops) {
            newTables.forEach(table -> refusals.add(new Problem(
                    "table " + table + " is new, and matches a pattern of pipe " + pipe.name(),
                    "name it in `tables` or `exclude`; or " + add + ", or `ignore`")));
        }
        return refusals;
    }

    public Optional<Growth> growthOf(Table table) {
        return grown.stream()
                .filter(growth -> growth.name().equals(table.name()))
                .findFirst();
    }
}
