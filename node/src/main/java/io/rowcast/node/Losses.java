package io.rowcast.node;

import io.rowcast.core.StreamId;
import io.rowcast.node.plan.Links;
import io.rowcast.node.settings.Address;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.settings.PipeSettings;
import io.rowcast.reconcile.ModeSettings;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.IntoSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Says what a stream's backlog holds that no cut can give again. It goes by the settings, since the target may be away. */
final class Losses {
    private Losses() {}

    /** Each as a noun phrase. None if a rebase leaves the target as the backlog would have. */
    static List<String> of(Links links, StateStore state, Streams.Subscription stream) {
        StreamId id = stream.id();
        NodeSettings settings = links.node();
        if (!settings.pipes().containsKey(id.pipe()) || !links.isKnown(id.target())) {
            return List.of(
                    "any history that its pipe or target kept, which is unknown since that has left the configuration");
        }
        PipeSettings pipe = settings.pipe(id);
        List<IntoSettings> into = pipe.tables().tables().stream()
                .flatMap(item -> item.settings().mapping().into().stream())
                .toList();
        Map<String, Boolean> losses = new LinkedHashMap<>();
        losses.put("the history for an audit table", pipe.hasAuditTable());
        losses.put(
                "the increments of additive columns",
                pipe.tables().tables().stream()
                        .anyMatch(item ->
                                !item.settings().mapping().additiveTargets("").isEmpty()));
        losses.put(
                "the last values of deleted rows, which `on_delete` keeps",
                into.stream().anyMatch(IntoSettings::keepsDeletedRows));
        losses.put(
                "the deletes, which `extra_rows: keep` leaves undone",
                pipe.repairs().keepExtra());
        losses.put(
                "the changes that `operations` keeps a repair from making",
                pipe.tables().tables().stream()
                        .anyMatch(item ->
                                item.settings().modes().operations().size() < ModeSettings.Operation.values().length));
        losses.put(
                "which rows are new, since `load: none` leaves the others out", pipe.load() == PipeSettings.Load.NONE);
        losses.put(
                "the events for Kafka",
                settings.sends(id)
                        ? links.lanes().outgoing(id).targetKeepsEvents()
                        : links.settings(id.target()).address() instanceof Address.OfKafka);
        losses.put(
                "the order of the edits to two-way tables",
                state.journal(id.source()).tables().stream()
                        .filter(table -> stream.tables().contains(table.id()))
                        .anyMatch(table ->
                                links.twoWays().of(id, table.table().name()).isPresent()));
        return losses.keySet().stream()
                .filter(loss -> losses.getOrDefault(loss, false))
                .toList();
    }
}
