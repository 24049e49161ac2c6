package io.rowcast.node.plan;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.Traits;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.transform.Rule;
import io.rowcast.transform.TableTransform;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a stream does.
 *
 * @param legs in the order of the pipe's tables, and of each one's {@code into}
 * @param loadOrder for each destination, its legs in the order to load them in
 * @param loaded the target tables that are in step with the stream's position
 * @param toCreate the target tables that are missing, as the target would create them
 * @param typeStatements what gives the target the enums, labels and domains that it lacks
 * @param alterStatements what gives its tables the columns and wider types that they lack
 * @param batch the batch that the transforms' variables tell of
 */
public record StreamPlan(
        SourcePlan source,
        List<Leg> legs,
        Map<Destination, List<Leg>> loadOrder,
        Map<TableName, Position.Filled> filled,
        Set<TableName> loaded,
        List<Table> toCreate,
        List<String> typeStatements,
        List<String> alterStatements,
        AtomicReference<TableTransform.Context.Batch> batch) {

    /**
     * One source table on its way into one target table.
     *
     * @param name stays the same from run to run
     */
    public record Leg(String name, TableTransform transform) {
        private static final Pattern NAME = Pattern.compile("(?s)(.+?) -> (.+?)(?: \\(\\d+\\))?");

        /** {@code twins} is the number of earlier legs between the same tables. */
        static String nameOf(TableName source, TableName target, long twins) {
            return source + " -> " + target + (twins == 0 ? "" : " (" + (twins + 1) + ")");
        }

        /** Whether the leg of this name has such a rule. With no link at hand, tables go by their names without a schema. */
        public static boolean hasRule(String name, PipeSettings pipe, Class<? extends Rule> kind) {
            Matcher tables = NAME.matcher(name);
            return tables.matches()
                    && pipe.tables().tables().stream()
                            .filter(item -> !item.pattern().isName()
                                    || bare(item.pattern().text()).equals(bare(tables.group(1))))
                            .flatMap(item -> item.settings().mapping().targetsWith(kind, tables.group(1)).stream())
                            .anyMatch(target -> bare(target).equals(bare(tables.group(2))));
        }

        private static String bare(String table) {
            return table.substring(table.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        }

        public Table source() {
            return transform.mapping().source();
        }

        public Traits.Filling filling() {
            return destination().traits().filling();
        }

        public Destination destination() {
            return transform.destination();
        }
    }

    public List<Destination> destinations() {
        return List.copyOf(loadOrder.keySet());
    }

    /** Whether its changes are events, which keep their order only for each row. */
    public boolean isUnordered() {
        return legs.stream().anyMatch(leg -> leg.source().comesAsEvents());
    }

    public List<Destination> toLoad() {
        return destinations().stream()
                .filter(destination -> !loaded.contains(destination.name()))
                .toList();
    }
}
