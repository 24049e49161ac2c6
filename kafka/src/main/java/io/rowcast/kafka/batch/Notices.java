package io.rowcast.kafka.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowcast.database.Json;
import io.rowcast.kafka.Cluster;
import io.rowcast.kafka.publish.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What the publishers under one prefix say in its compacted topic, which outlasts the batches: the last seal and the last cut
 * of each batch topic, and the catalogs.
 */
final class Notices {
    static final String HEAD = "head ";
    static final String CUT = "cut ";
    static final String TABLES = "tables ";

    private static final Duration RECENT = Duration.ofSeconds(5);

    private final Cluster cluster;

    private final TopicPartition partition;
    private final Map<String, byte[]> latest = new TreeMap<>();
    private final Map<String, Catalog> catalogs = new HashMap<>();
    private @Nullable Uuid topicId;
    private long next;
    private long refreshedNanos = System.nanoTime() - RECENT.toNanos();

    Notices(Cluster cluster, String pipe) {
        this.cluster = cluster;

        this.partition = new TopicPartition(cluster.settings().ownTopic(pipe), 0);
    }

    Cluster cluster() {
        return cluster;
    }

    synchronized Notices recent() {
        return System.nanoTime() - refreshedNanos > RECENT.toNanos() ? refreshed() : this;
    }

    /** With all that was committed before the call. */
    synchronized Notices refreshed() {
        Uuid found = Optional.ofNullable(
                        cluster.describe(List.of(partition.topic())).get(partition.topic()))
                .map(TopicDescription::topicId)
                .orElse(null);
        if (!Objects.equals(found, topicId)) {
            topicId = found;
            latest.clear();
            next = 0;
        }
        try (TopicReader reader = new TopicReader(cluster, IsolationLevel.READ_COMMITTED)) {
            // The committed end may lag behind a transaction that has only just ended.
            long end = found == null ? 0 : reader.end(partition, IsolationLevel.READ_UNCOMMITTED);
            reader.read(partition, next, end, this::note);
            next = end;
        }
        refreshedNanos = System.nanoTime();
        return this;
    }

    private void note(ConsumerRecord<byte[], byte[]> message) {
        if (message.key() != null) {
            latest.compute(new String(message.key(), UTF_8), (key, former) -> message.value());
        }
    }

    /** The batch topics that have begun. */
    synchronized List<String> topics() {
        return latest.keySet().stream()
                .filter(key -> key.startsWith(HEAD))
                .map(key -> key.substring(HEAD.length()))
                .toList();
    }

    Seal.Placed head(String topic) {
        return seal(HEAD + topic);
    }

    Seal.Placed cut(String topic) {
        return seal(CUT + topic);
    }

    private Seal.Placed seal(String key) {
        return Json.readWhole(new String(require(key), UTF_8), Seal.Placed.class, () -> Gap.garbled(partition.topic()));
    }

    synchronized boolean hasCatalog(String digest) {
        return latest.containsKey(TABLES + digest);
    }

    synchronized Catalog catalog(String digest) {
        return catalogs.computeIfAbsent(digest, unused -> Catalog.read(partition.topic(), require(TABLES + digest)));
    }

    private synchronized byte[] require(String key) {
        byte[] value = (latest.containsKey(key) ? this : refreshed()).latest.get(key);
        if (value == null) {
            throw Gap.forgotten(partition.topic());
        }
        return value;
    }
}
