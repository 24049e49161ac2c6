package io.rowcast.loader;

import io.rowcast.core.Destination;
import io.rowcast.core.Fields;
import io.rowcast.core.Row;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.type.ColumnType;
import io.rowcast.core.type.DynamicType;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import io.rowcast.database.RefusedException;
import io.rowcast.database.TargetSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Keeps an event from the row of another source key that the target takes for the same, such as 'A' for 'a'.
 *
 * <p>The source may hold both, or the create of one may come before the delete of the other, from another partition. A row
 * therefore belongs to the spelling that it is stored under: no other removes it, and another that would write it waits
 * until it has gone. Where deleted rows stay it never goes, so there the other spelling takes it over.
 */
record Namesakes(TargetSession session, Topology topology) {
    /** Whether a row of this table answers only to its stored spelling. */
    static boolean keptApart(Destination table, Topology.Node node) {
        Traits traits = table.traits();
        return (traits.events().partitioned() || (traits.unordered() && !traits.keepsDeletedRows()))
                && node.respelt()
                && table.isKeyed()
                && traits.filling() == Traits.Filling.COMPARED
                && IntStream.of(table.identity())
                        .anyMatch(at -> isText(table.columns().get(at).type()));
    }

    private static boolean isText(ColumnType type) {
        return type instanceof TextType
                || type instanceof DynamicType
                || (type instanceof OpaqueType opaque && opaque.name().endsWith("citext"));
    }

    /** Only texts count: 1.5 and 1.50 are one key at the source too, and events drop the zero. */
    static boolean differ(Write write, Row storedKey) {
        Destination table = write.destination();
        int[] identity = table.identity();
        Fields given = table.identityOf(Writes.found(write)).fields();
        Fields stored = storedKey.fields();
        return IntStream.range(0, identity.length).anyMatch(at -> {
            ColumnType type = table.columns().get(identity[at]).type();
            String one = given.text(at);
            String other = stored.text(at);
            return isText(type)
                    && one != null
                    && other != null
                    && !one.equals(other)
                    && type.decode(one) instanceof String text
                    && !text.equals(type.decode(other));
        });
    }

    /** Those of these writes, which have one shape, that are to be made. Throws {@link RefusedException} if one must wait. */
    List<Write> screen(List<Write> writes) {
        Write first = writes.get(0);
        Destination table = first.destination();
        if (!keptApart(table, topology.of(table)) || first instanceof Write.Insert || Writes.takesFamily(first)) {
            return writes;
        }
        Map<Integer, Row> stored = session.lock(
                table,
                writes.stream().map(Writes::found).map(table::identityAlone).toList(),
                table.identity());
        List<Write> kept = new ArrayList<>(writes.size());
        for (int place = 0; place < writes.size(); place++) {
            Write write = writes.get(place);
            Row key = stored.get(place);
            if (key == null || !differ(write, key)) {
                kept.add(write);
            } else if (write instanceof Write.Upsert && table.traits().keepsDeletedRows() && writes.size() == 1) {
                Row spelt = table.identityAlone(Writes.found(write));
                session.update(table, List.of(new Write.Update(table, withKey(table, spelt, key), spelt)));
                kept.add(write);
            } else if (write instanceof Write.Upsert
                    || write instanceof Write.Update
                    // A trigger may have respelt this very row, so its delete must not be passed over.
                    || topology.of(table).triggered()) {
                throw new RefusedException(
                        RefusedException.Rule.UNIQUE, "another row has this key, in another spelling");
            }
        }
        return kept;
    }

    private static Row withKey(Destination table, Row row, Row key) {
        Fields fields = key.fields();
        return Writes.with(
                row,
                table.identity(),
                IntStream.range(0, fields.count()).mapToObj(fields::text).toList());
    }
}
