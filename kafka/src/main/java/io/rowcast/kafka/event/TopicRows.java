package io.rowcast.kafka.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.rowcast.core.Row;
import io.rowcast.core.RowcastException;
import io.rowcast.core.role.RowReader;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.TopicReader;
import io.rowcast.store.scratch.LongMap;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.store.scratch.Spool;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a consumer would hold after reading some topics from their beginning, kept on disk.
 *
 * <p>Each event's row is appended to a spool, and a map tells which entry counts for each key. Equal rows of a table with no
 * key are numbered, and a delete takes the last. Partitions have no order between them, so there the events' times decide: a
 * truncate ends every row that is older, and a key that has moved to another partition keeps its newer row.
 */
final class TopicRows implements AutoCloseable {
    private static final int UNCOMMITTED = -1;

    private final Cluster cluster;
    private final TopicReader reader;
    private final Spool entries;
    private final LongMap addresses;
    private final LongMap counts;
    private final Map<TableEvents, Extent> extents = new HashMap<>();
    private int tags;

    /** Where one table's entries lie in the spool. */
    private static final class Extent {
        private final int tag;
        private final long first;
        private long end;
        private long truncated = Long.MIN_VALUE;
        private long lastStamp;

        Extent(int tag, long first) {
            this.tag = tag;
            this.first = first;
            this.end = first;
        }
    }

    /** The first row of an entry; the second, unless the entry is of a delete, is the table's. */
    private record Label(long first, long second, long stamp, int partition) {
        static Label of(Spool.Entry entry) {
            ByteBuffer bytes = ByteBuffer.wrap(entry.rows().get(0).line());
            return new Label(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getInt());
        }

        Row row() {
            return Row.ofLine(ByteBuffer.allocate(3 * Long.BYTES + Integer.BYTES)
                    .putLong(first)
                    .putLong(second)
                    .putLong(stamp)
                    .putInt(partition)
                    .array());
        }
    }

    TopicRows(Cluster cluster, Scratch scratch) {
        this.cluster = cluster;
        this.reader = new TopicReader(cluster, IsolationLevel.READ_COMMITTED);
        this.entries = new Spool(scratch);
        this.addresses = new LongMap(scratch);
        this.counts = new LongMap(scratch);
    }

    /** The topic's partitions, each with the offset after all that has been written to it. */
    Map<TopicPartition, Long> ends(String topic) {
        Map<TopicPartition, Long> ends = new LinkedHashMap<>();
        cluster.partitions(List.of(topic))
                .forEach(partition -> ends.put(partition, reader.end(partition, IsolationLevel.READ_UNCOMMITTED)));
        return ends;
    }

    boolean hasLostEvents(String topic) {
        return ends(topic).keySet().stream().anyMatch(partition -> reader.start(partition) > 0);
    }

    boolean knows(TableEvents table) {
        return extents.containsKey(table);
    }

    /** Reads a topic up to these ends, unless that has been done. */
    void read(TableEvents table, Supplier<Map<TopicPartition, Long>> ends) {
        if (knows(table)) {
            return;
        }
        Extent extent = new Extent(++tags, entries.end());
        ends.get()
                .forEach((partition, end) -> reader.read(partition, 0, end, record -> {
                    try {
                        take(
                                table,
                                extent,
                                record.partition(),
                                payload(record.key()),
                                payload(table.envelope().withoutSchema(record.value())),
                                record.headers());
                    } catch (Encoding.NotJson garbled) {
                        throw RowcastException.stopped(
                                cluster.settings() + ": the message at topic " + record.topic() + ", partition "
                                        + record.partition() + ", offset " + record.offset()
                                        + " is not JSON, so the topic cannot be compared with its source",
                                "give the pipe a `topic_prefix` of its own, or delete that topic and run `rowcast resync PIPE`");
                    }
                }));
        extents.put(table, extent);
    }

    /** Spares the work of following a table that was found empty. */
    void forgetIfEmpty(TableEvents table) {
        extents.computeIfPresent(table, (same, extent) -> extent.first == extent.end ? null : extent);
    }

    /** Takes note of a message of the open transaction, if its topic has been read. */
    void follow(TableEvents table, ProducerRecord<byte[], byte[]> message) {
        Extent extent = extents.get(table);
        if (extent != null) {
            take(
                    table,
                    extent,
                    UNCOMMITTED,
                    payload(message.key()),
                    payload(table.envelope().withoutSchema(message.value())),
                    message.headers());
        }
    }

    private static JsonNode payload(byte @Nullable [] json) {
        JsonNode tree = json == null ? MissingNode.getInstance() : Encoding.parse(json);
        return tree.size() == 2 && tree.path("schema").isObject() && tree.has("payload") ? tree.path("payload") : tree;
    }

    private void take(TableEvents table, Extent extent, int partition, JsonNode key, JsonNode event, Headers headers) {
        long stamp = event.path("ts_ns").asLong(extent.lastStamp);
        extent.lastStamp = stamp;
        Row after = event.path("after").isObject() ? table.rows().row(event, "after", headers) : null;
        if (event.path("op").asText().equals("t")) {
            extent.truncated = Math.max(extent.truncated, stamp);
        } else if (!table.destination().isKeyed()) {
            if (event.path("before").isObject()) {
                Label old = label(
                        extent,
                        table.destination().identityOf(table.rows().row(event, "before", headers)),
                        stamp,
                        partition);
                counts.put(old.first(), old.second(), Math.max(0, counts.get(old.first(), old.second()) - 1));
                addresses.put(old.first(), old.second() + counts.get(old.first(), old.second()), 0);
            }
            if (after != null) {
                Label all = label(extent, table.destination().identityOf(after), stamp, partition);
                append(
                        extent,
                        new Label(all.first(), all.second() + counts.get(all.first(), all.second()), stamp, partition),
                        after);
                counts.add(all.first(), all.second(), 1);
            }
        } else if (key.isObject()) {
            Label label = label(extent, Row.of(key.toString()), stamp, partition);
            Optional<Label> rival = latest(label).map(Label::of);
            if (rival.filter(other ->
                            other.partition() != partition && partition != UNCOMMITTED && other.stamp() > stamp)
                    .isEmpty()) {
                append(extent, label, after);
            }
        }
    }

    private static Label label(Extent extent, Row identity, long stamp, int partition) {
        return new Label(identity.hash(2L * extent.tag) | 1, identity.hash(2L * extent.tag + 1), stamp, partition);
    }

    private Optional<Spool.Entry> latest(Label label) {
        long address = addresses.get(label.first(), label.second());
        return address == 0 ? Optional.empty() : Optional.of(entries.read(address - 1));
    }

    private void append(Extent extent, Label label, @Nullable Row row) {
        long address = entries.append(extent.tag, row == null ? List.of(label.row()) : List.of(label.row(), row));
        addresses.put(label.first(), label.second(), address + 1);
        extent.end = entries.end();
    }

    private static Optional<Row> living(Extent extent, Spool.Entry entry) {
        return entry.rows().stream()
                .skip(1)
                .filter(row -> Label.of(entry).stamp() > extent.truncated)
                .findFirst();
    }

    /** The row that has this one's key. */
    Optional<Row> find(TableEvents table, Row row) {
        Extent extent = requireNonNull(extents.get(table));
        JsonNode key = payload(requireNonNull(table.rows().key(row)).getBytes(UTF_8));
        return latest(label(extent, Row.of(key.toString()), 0, 0)).flatMap(entry -> living(extent, entry));
    }

    /** It gives no row that is written meanwhile. */
    RowReader.Scan scan(TableEvents table) {
        Extent extent = requireNonNull(extents.get(table));
        long end = extent.end;
        return new RowReader.Scan() {
            private long next = extent.first;

            @Override
            public @Nullable Row next() {
                while (next < end) {
                    long address = next;
                    Spool.Entry entry = entries.read(address);
                    next = entry.next();
                    Label label = Label.of(entry);
                    Optional<Row> row = living(extent, entry);
                    if (entry.tag() == extent.tag
                            && row.isPresent()
                            && addresses.get(label.first(), label.second()) == address + 1) {
                        return row.get();
                    }
                }
                return null;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void close() {
        try (entries;
                addresses;
                counts) {
            reader.close();
        }
    }
}
