package io.rowcast.node;

import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.node.settings.NodeSettings;
import io.rowcast.node.stream.LoadListener;
import io.rowcast.sites.lane.Handout;
import io.rowcast.store.StateStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the {@code node} command needs of the streams with one other node. */
public final class Peers {
    private Peers() {}

    /**
     * Packs all that is committed for a node with no network, and applies all that has come from it, whether or not this
     * node is running.
     *
     * @param node null for the hub
     * @return the failure of any stream that fell short
     */
    public static Optional<RowcastException> catchUp(
            NodeSettings settings, @Nullable String node, LoadListener listener) throws InterruptedException {
        String far = node != null
                ? node
                : settings.neighbours().handout().map(Handout::hub).orElse("");
        List<StreamId> streams = with(settings, far);
        try {
            Wait.orRun(settings, streams, listener);
            return Optional.empty();
        } catch (RowcastException failure) {
            return Optional.of(failure);
        }
    }

    private static List<StreamId> with(NodeSettings settings, String node) {
        return settings.streams().stream()
                .filter(id -> settings.farEnd(id)
                        .filter(far -> far.node().equals(node))
                        .isPresent())
                .toList();
    }

    /** What has come from a node and is not applied would be missing from its restore, and has no other copy. */
    public static void requireNothingUnapplied(NodeSettings settings, String node) {
        try (StateStore state = StateStore.openIfPresent(settings.state()).orElse(null)) {
            for (StreamId id : with(settings, node)) {
                if (state != null && id.comesFromNode() && hasUnapplied(state, id)) {
                    throw RowcastException.stopped(
                            "stream " + id + " holds changes of the old node that are not applied yet",
                            "let this node run until they are, and see `rowcast status` and `rowcast errors list`; or give them up with `rowcast node remove "
                                    + node + "`");
                }
            }
        }
    }

    private static boolean hasUnapplied(StateStore state, StreamId id) {
        return state.rowErrors(id).countSetAside() > 0
                || state.streams().subscription(id).stream()
                        .anyMatch(each -> state.journal(id.source())
                                        .backlogAfter(each.cursor(), each.tables())
                                        .changes()
                                > 0);
    }
}
