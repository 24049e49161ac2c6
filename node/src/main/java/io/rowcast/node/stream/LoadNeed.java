package io.rowcast.node.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.TableName;
import io.rowcast.node.plan.StreamPlan;
import io.rowcast.node.settings.PipeSettings;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Says whether a stream must be brought to a cut before it goes on, and with which tables.
 *
 * @param cursor the last batch that is applied, or holds nothing for the stream
 */
record LoadNeed(StreamPlan plan, PipeSettings pipe, Inbox inbox, Position position, long cursor) {
    /** The target tables whose rows were chosen by other routes than the present ones. */
    static Set<TableName> rerouted(StreamPlan plan, Inbox inbox, Position position, long since) {
        Set<TableName> rerouted = new HashSet<>();
        for (StreamPlan.Leg leg : plan.legs()) {
            TableName table = leg.destination().name();
            Position.Filled before = position.tables().get(table);
            String routes = requireNonNull(plan.filled().get(table)).routes();
            if (before != null
                    && (!before.routes().equals(routes)
                            || since < inbox.exactSince(leg.source().name()))) {
                rerouted.add(table);
            }
        }
        return rerouted;
    }

    /** Whether the table was once in step, and has since gained a source table or had one captured afresh. */
    static boolean isInterrupted(Position position, TableName table) {
        Position.Filled before = position.tables().get(table);
        return before != null && !before.complete() && position.loadingSince().isEmpty();
    }

    boolean isDue() {
        return !plan.toLoad().isEmpty() || isOutdated() || hasGrown();
    }

    boolean hasGrown() {
        return pipe.hasCuts() && new Following(plan).needsComparison();
    }

    /** Whether any loaded table was filled by other rules or routes than the present ones. */
    boolean isOutdated() {
        Set<TableName> rerouted = rerouted(plan, inbox, position, cursor);
        return plan.loaded().stream().anyMatch(table -> isOutdated(table, rerouted));
    }

    /** As {@link #isOutdated}, but not for a table with no key that has only gained a column: its changes still lead on. */
    boolean hasOtherRules() {
        Set<TableName> rerouted = rerouted(plan, inbox, position, cursor);
        return plan.loaded().stream()
                .anyMatch(table ->
                        isOutdated(table, rerouted) && (rerouted.contains(table) || !hasOnlyNewIdentity(table)));
    }

    private boolean isOutdated(TableName table, Set<TableName> rerouted) {
        return !Objects.equals(plan.filled().get(table), position.tables().get(table))
                || (pipe.load() == PipeSettings.Load.AUTO && rerouted.contains(table));
    }

    private boolean hasOnlyNewIdentity(TableName table) {
        Position.Filled before = position.tables().get(table);
        return before != null
                && before.complete()
                && before.rules()
                        .equals(requireNonNull(plan.filled().get(table)).rules())
                && plan.legs().stream()
                        .filter(leg -> leg.destination().name().equals(table))
                        .anyMatch(new Following(plan)::hasNewIdentity);
    }

    /** The legs of the tables that are not joining the stream. */
    List<StreamPlan.Leg> running() {
        Set<TableName> joining = joining();
        return plan.legs().stream()
                .filter(leg -> !joining.contains(leg.destination().name()))
                .toList();
    }

    private Set<TableName> joining() {
        return plan.toLoad().stream().map(Destination::name).collect(toSet());
    }

    /**
     * Tables that join a running stream are loaded at a cut that the others are first brought to. If those others refer to
     * them, their backlog may not apply without them, so all are compared with the cut instead.
     */
    boolean takesAll() {
        Set<TableName> joining = joining();
        return hasGrown()
                || isOutdated()
                || plan.toLoad().stream().anyMatch(this::hasBacklog)
                || running().stream()
                        .flatMap(leg -> leg.destination().table().foreignKeys().stream())
                        .anyMatch(key -> joining.contains(key.parent()));
    }

    /** Whether some of the destination's source tables have been streaming to it all along. */
    private boolean hasBacklog(Destination destination) {
        return isInterrupted(position, destination.name())
                && plan.legs().stream()
                                .filter(leg -> leg.destination().equals(destination))
                                .map(leg -> leg.source().name())
                                .distinct()
                                .count()
                        > 1;
    }
}
