package io.rowcast.transform;

import io.rowcast.core.EventTraits;
import io.rowcast.core.Table;
import java.util.List;

/** Refuses a key on the target that could pass from one source row to another with no event, or none in time, to tell. */
final class EventKeys {
    private static final String AT_PUBLISHER = "; or put the rule in the pipe that publishes";

    private EventKeys() {}

    static void check(Binding binding, EventTraits events) {
        Table source = binding.mapping().source();
        IntoSettings into = binding.mapping().into();
        List<PlannedColumn> key = binding.key().stream()
                .map(binding.written()::get)
                .filter(column -> column != null && !column.multiplies())
                .toList();
        if (key.isEmpty() || source.primaryKey().isEmpty() || into.audit()) {
            return;
        }
        String topic = "the topic of " + source.name();
        String target = "the key of target table " + binding.mapping().targetName();
        String ownKey = "(" + String.join(", ", source.primaryKey()) + ")";
        if (events.partitioned()
                && !key.stream()
                        .flatMap(column -> column.tellsApart().stream())
                        .toList()
                        .containsAll(source.primaryKey())) {
            binding.refuse(
                    topic + " has several partitions, and " + target + " may be the same for two values of " + ownKey
                            + ", so a late delete could remove another source row's values",
                    "copy " + ownKey + " into that key, or read a topic with one partition" + AT_PUBLISHER);
        }
        // A row that stays need not be found by its old values.
        if (events.compacted() && into.onDelete() != IntoSettings.OnDelete.IGNORE) {
            key.stream()
                    .flatMap(column -> column.on(Dml.INSERT).stream())
                    .flatMap(value -> value.inputs().stream())
                    .filter(name -> !source.primaryKey().contains(name))
                    .findFirst()
                    .ifPresent(name -> binding.refuse(
                            topic + " is compacted, so the old value of column " + name + " is unknown, and " + target
                                    + " needs it",
                            "make that key from " + ownKey + " alone, or read a topic that is not compacted"
                                    + AT_PUBLISHER));
        }
    }
}
