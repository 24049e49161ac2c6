package io.rowcast.kafka.publish;

import io.rowcast.core.Destination;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.Snapshot;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;

/** How one {@link Publication}'s writes become messages. Its tables are always what the rules want. */
public interface TopicFormat {
    /** Several tables may share one. */
    String topic(TableName table);

    /** How a missing topic is created. */
    default NewTopic define(String topic) {
        return new NewTopic(topic, Optional.empty(), Optional.empty());
    }

    /** A message that the readers of its topics pass over, if the format has one. */
    default Optional<byte[]> filler() {
        return Optional.empty();
    }

    /** The table as it is published, with the same columns in the same order. A computed column is not written. */
    Table adopt(Table wanted);

    /** What keeps these adopted tables from being published. */
    List<Problem> check(List<Table> tables);

    /** Takes the publisher over: closing the result closes it. */
    BatchTarget target(Publisher publisher, List<Destination> destinations);

    /** What the topics hold of these destinations now, for comparing. */
    Snapshot openSnapshot(List<Destination> destinations);
}
