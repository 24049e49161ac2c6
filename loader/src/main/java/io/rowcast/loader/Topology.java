package io.rowcast.loader;

import static java.util.Objects.requireNonNull;

import io.rowcast.core.Destination;
import io.rowcast.core.ForeignKey;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.TableOrder;
import io.rowcast.database.TargetSession;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a stream's target tables depend on one another, and what the target does when they are written. */
final class Topology {
    private final Map<Destination, Node> nodes = new LinkedHashMap<>();
    private final Map<TableName, Destination> byName;
    private final List<Destination> parentsFirst;

    /**
     * One destination.
     *
     * @param rank its place in the order, parents first
     * @param group the same for all tables tied by foreign keys
     * @param triggered whether the target does more at a write than its definitions show, so that none may be folded
     * @param references the foreign keys, of any table, that refer to it
     * @param loose the positions of columns that can be NULL for a while, to open a cycle of references
     * @param respelt whether its keys may have several {@link Spellings}
     */
    record Node(
            int rank,
            int group,
            boolean triggered,
            boolean inCycle,
            List<ForeignKey> references,
            BitSet loose,
            boolean respelt) {
        /** The columns of its destination, other than the key, whose change the target passes on to other rows. */
        List<int[]> cascadingColumns(Destination destination) {
            return references.stream()
                    .filter(key -> key.onUpdate().changesChildren())
                    .flatMap(key -> destination.positions(key.parentColumns()).stream())
                    .filter(positions -> !Arrays.equals(positions, destination.identity()))
                    .toList();
        }

        boolean cascades() {
            return references.stream().anyMatch(ForeignKey::changesChildren);
        }
    }

    Topology(List<Destination> destinations, TargetSession session) {
        TargetSession.Reactions reactions =
                session.reactions(destinations.stream().map(Destination::name).toList());
        TableOrder declared =
                TableOrder.of(destinations.stream().map(Destination::table).toList());
        byName = destinations.stream().collect(Collectors.toMap(Destination::name, each -> each));
        parentsFirst = bindingOrder(destinations, session::canDefer).parentsFirst().stream()
                .map(name -> requireNonNull(byName.get(name)))
                .toList();
        Map<TableName, Integer> groups = groups(destinations, reactions.entangled());
        Map<TableName, List<ForeignKey>> references =
                reactions.references().stream().collect(Collectors.groupingBy(ForeignKey::parent));
        for (Destination destination : parentsFirst) {
            List<ForeignKey> cyclic = destination.table().foreignKeys().stream()
                    .filter(declared::isInCycle)
                    .toList();
            BitSet loose = new BitSet();
            cyclic.stream()
                    .filter(key -> !session.canDefer(key))
                    .forEach(key -> loose.or(looseColumns(destination, key)));
            nodes.put(
                    destination,
                    new Node(
                            nodes.size(),
                            requireNonNull(groups.get(destination.name())),
                            reactions.triggered().contains(destination.name())
                                    || reactions.entangled().contains(destination.name()),
                            !cyclic.isEmpty(),
                            references.getOrDefault(destination.name(), List.of()),
                            loose,
                            Spellings.mayVary(destination, reactions.collated().contains(destination.name()))));
        }
    }

    /** The order by those keys that no deferring or NULL can get round; within a cycle the others are left out. */
    private static TableOrder bindingOrder(List<Destination> destinations, Predicate<ForeignKey> deferrable) {
        TableOrder declared =
                TableOrder.of(destinations.stream().map(Destination::table).toList());
        return TableOrder.of(destinations.stream()
                .map(destination -> {
                    Table table = destination.table();
                    List<ForeignKey> binding = table.foreignKeys().stream()
                            .filter(key -> !declared.isInCycle(key) || isRigid(destination, key, deferrable))
                            .toList();
                    return table.withForeignKeys(binding);
                })
                .toList());
    }

    private static boolean isRigid(Destination destination, ForeignKey key, Predicate<ForeignKey> deferrable) {
        return !deferrable.test(key)
                && destination.positions(key.columns()).isPresent()
                && looseColumns(destination, key).isEmpty();
    }

    /** The keys that tie several tables into a cycle which no order of writes can satisfy. */
    static List<ForeignKey> rigidCycles(List<Destination> destinations, Predicate<ForeignKey> deferrable) {
        TableOrder order = bindingOrder(destinations, deferrable);
        return destinations.stream()
                .flatMap(destination -> destination.table().foreignKeys().stream()
                        .filter(key -> !key.parent().equals(key.child())
                                && order.isInCycle(key)
                                && isRigid(destination, key, deferrable)))
                .toList();
    }

    private static BitSet looseColumns(Destination destination, ForeignKey key) {
        BitSet loose = new BitSet();
        destination
                .positions(key.columns())
                .ifPresent(positions -> IntStream.of(positions)
                        .filter(position -> destination.columns().get(position).nullable())
                        .forEach(loose::set));
        if (destination.isKeyed()) {
            IntStream.of(destination.identity()).forEach(loose::clear);
        }
        return loose;
    }

    private static Map<TableName, Integer> groups(List<Destination> destinations, Set<TableName> entangled) {
        Map<TableName, Integer> groups = new HashMap<>();
        destinations.forEach(destination ->
                groups.put(destination.name(), entangled.contains(destination.name()) ? 0 : groups.size() + 1));
        for (Destination destination : destinations) {
            for (ForeignKey key : destination.table().foreignKeys()) {
                Integer parents = groups.get(key.parent());
                Integer own = groups.get(destination.name());
                if (parents != null && !parents.equals(own)) {
                    groups.replaceAll((name, group) -> group.equals(own) ? parents : group);
                }
            }
        }
        return groups;
    }

    Node of(Destination destination) {
        return requireNonNull(nodes.get(destination));
    }

    Optional<Destination> named(TableName table) {
        return Optional.ofNullable(byName.get(table));
    }

    /** The destinations by rank. */
    List<Destination> parentsFirst() {
        return parentsFirst;
    }

    /** Whether the target itself may change or delete this table's rows when their parents change. */
    static boolean followsCascades(Destination destination) {
        return destination.table().foreignKeys().stream().anyMatch(ForeignKey::changesChildren);
    }
}
