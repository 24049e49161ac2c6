package io.rowcast.kafka.batch;

import io.rowcast.core.Column;
import io.rowcast.core.Destination;
import io.rowcast.core.Problem;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.core.role.RelayingTarget;
import io.rowcast.core.role.Snapshot;
import io.rowcast.kafka.publish.Publication;
import io.rowcast.kafka.publish.Publisher;
import io.rowcast.kafka.publish.TopicFormat;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;

/** Publishes all of a stream's tables to one partition, in whole batches. */
public record BatchFormat(Publication publication) implements TopicFormat {
    @Override
    public String topic(TableName table) {
        return topic();
    }

    private String topic() {
        return publication.cluster().settings().batchTopic(publication.stream());
    }

    @Override
    public NewTopic define(String topic) {
        return new NewTopic(topic, Optional.of(1), Optional.empty()).configs(Map.of("cleanup.policy", "delete"));
    }

    /** A slice that no seal names. */
    @Override
    public Optional<byte[]> filler() {
        return Optional.of(new Slice(Slice.Kind.ROWS, 0, 0, true, ByteBuffer.allocate(0)).write());
    }

    /** Every value travels, since a worker's target may be unable to compute it. */
    @Override
    public Table adopt(Table wanted) {
        return wanted.withColumns(
                wanted.columns().stream().map(BatchFormat::writable).toList());
    }

    private static Column writable(Column column) {
        return switch (column.origin()) {
            case PLAIN, COUNTER -> column;
            case STRICT_COUNTER ->
                new Column(
                        column.name(),
                        column.type(),
                        column.declared(),
                        column.nullable(),
                        Column.Origin.COUNTER,
                        column.expression());
            case COMPUTED ->
                new Column(
                        column.name(), column.type(), column.declared(), column.nullable(), Column.Origin.PLAIN, null);
        };
    }

    @Override
    public List<Problem> check(List<Table> tables) {
        return List.of();
    }

    @Override
    public BatchTarget target(Publisher publisher, List<Destination> destinations) {
        List<Table> tables = destinations.stream()
                .map(each -> each.table().withColumns(each.columns()))
                .toList();
        return new BatchPublisher(
                publisher,
                new Notices(publication.cluster(), publication.stream().pipe()),
                topic(),
                new Catalog(publication.schema(), publication.catalog(), tables, publication.types()),
                destinations);
    }

    @Override
    public Snapshot openSnapshot(List<Destination> destinations) {
        throw RelayingTarget.incomparable(publication.stream());
    }
}
