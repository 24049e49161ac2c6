package io.rowcast.node.plan;

import io.rowcast.core.Position;
import io.rowcast.core.Problem;
import io.rowcast.core.RowcastException;
import io.rowcast.core.StreamId;
import io.rowcast.core.TableName;
import io.rowcast.database.PositionTable;
import io.rowcast.store.CapturedTable;
import io.rowcast.store.Journal;
import io.rowcast.store.StateStore;
import io.rowcast.store.Streams;
import io.rowcast.transform.Mapping;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Checks that a target is the one that the state remembers, and words the way back from each kind of break. */
public final class Continuity {
    private Continuity() {}

    static void require(StreamId id, Optional<StateStore> state, Optional<Position> position) {
        Optional<Streams.Subscription> subscription =
                state.flatMap(store -> store.streams().subscription(id));
        Optional<Journal.Source> source =
                state.flatMap(store -> store.journal(id.source()).source());
        OptionalLong applied = subscription.map(Streams.Subscription::applied).orElse(OptionalLong.empty());
        if (applied.isPresent() && position.map(Position::revision).orElse(-1L) < applied.getAsLong()) {
            throw RowcastException.broken(
                    "target " + id.target() + " lacks changes that it had taken from pipe " + id.pipe()
                            + ": it was restored or replaced, or table " + PositionTable.NAME + " was changed",
                    "stop the node, run " + uninstall(id, "")
                            + ", drop or empty the pipe's tables there, and run again to load afresh");
        }
        if (position.isPresent()
                && (subscription.isEmpty()
                        || source.filter(known -> known.epoch()
                                                .equals(position.get().epoch())
                                        && known.head() >= position.get().batch())
                                .isEmpty())) {
            throw RowcastException.broken(
                    "target " + id.target() + " holds a position of pipe " + id.pipe()
                            + " that this state folder does not know",
                    "point `state` at the folder that this pipe ran with; or, if that is lost or was restored, run `rowcast uninstall`,"
                            + " drop or empty the target's tables, and run again to load afresh");
        }
    }

    static void requireStillThere(StreamId id, List<Mapping> loaded, Set<TableName> existing) {
        List<Problem> missing = loaded.stream()
                .filter(mapping -> !existing.contains(mapping.targetName()))
                .map(mapping -> new Problem(
                        "table " + mapping.targetName() + " was loaded, and is now missing from target " + id.target(),
                        "put it back; or, to load it afresh, stop the node and run "
                                + uninstall(
                                        id,
                                        " --table "
                                                + word(mapping.source().name().toString()))))
                .toList();
        if (!missing.isEmpty()) {
            throw new RowcastException(RowcastException.Kind.STOPPED, missing, null);
        }
    }

    public static RowcastException brokenTable(StreamId id, CapturedTable table) {
        return brokenTable(
                id, table.table().name(), table.broken().orElseThrow().reason());
    }

    public static RowcastException brokenTable(StreamId id, TableName table, String reason) {
        return RowcastException.broken(
                reason,
                "stop the node, run `rowcast uninstall " + word(id.pipe()) + " --table "
                        + word(table.toString())
                        + "`, drop the target's table or alter it to match, and run again to load it afresh");
    }

    /** The command that removes one stream. */
    public static String uninstall(StreamId id, String moreOptions) {
        return "`rowcast uninstall " + word(id.pipe()) + " --source " + word(id.source()) + " --target "
                + word(id.target()) + moreOptions + "`";
    }

    /** A name as one word of a shell command. */
    private static String word(String name) {
        return name.matches("[\\w.-]+") ? name : "'" + name.replace("'", "'\\''") + "'";
    }
}
