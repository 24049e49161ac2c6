package io.rowcast.node;

import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Destination;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.store.CapturedTable;
import io.rowcast.transform.TableTransform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a stream does, worked out from its pipe and the two databases' tables.
 *
 * @param captured the source tables that the stream already reads, by name; they may have broken since
 * @param loaded the target tables that are in step with its position
 * @param toCreate the target tables that are missing, as the target would create them
 */
record StreamPlan(List<Leg> legs, Map<TableName, CapturedTable> captured, Set<TableName> loaded, List<Table> toCreate) {
    /** One source table on its way into one target table. */
    record Leg(Table source, TableTransform transform) {
        Destination destination() {
            return transform.destination();
        }
    }

    List<Table> sourceTables() {
        Map<TableName, Table> tables = new LinkedHashMap<>();
        legs.forEach(leg -> tables.put(leg.source().name(), leg.source()));
        return List.copyOf(tables.values());
    }

    List<Table> toCapture() {
        return sourceTables().stream()
                .filter(table -> !captured.containsKey(table.name()))
                .toList();
    }

    List<Leg> toLoad() {
        return legs.stream()
                .filter(leg -> !loaded.contains(leg.destination().name()))
                .toList();
    }

    List<Leg> alreadyLoaded() {
        return legs.stream()
                .filter(leg -> loaded.contains(leg.destination().name()))
                .toList();
    }

    Set<TableName> targetNames() {
        return legs.stream().map(leg -> leg.destination().name()).collect(toSet());
    }

    static List<Destination> destinations(List<Leg> legs) {
        return legs.stream().map(Leg::destination).toList();
    }
}
