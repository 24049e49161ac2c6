package io.rowcast.kafka.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowcast.core.Change;
import io.rowcast.database.Json;
import io.rowcast.kafka.publish.Publisher;
import io.rowcast.store.Payload;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Sends one batch's changes, and then the rows of its cut, as {@link Slice}s. */
final class SliceWriter {
    /** It leaves room in a consumer's fetch, whatever the topic allows. */
    private static final int LARGEST_BODY = 512 << 10;

    /** Far below any time-out of a transaction. */
    private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(5);

    private final Publisher publisher;
    private final String topic;
    private final int bodyBytes;
    private final long attempt = ThreadLocalRandom.current().nextLong();
    private final Payload payload = new Payload();
    private final Map<Long, Section> sections = new LinkedHashMap<>();
    private Slice.Kind kind = Slice.Kind.CHANGES;
    private @Nullable Section section;
    private int slices;
    private int changeSlices;
    private long changes;
    private long committedNanos = System.nanoTime();

    /** The rows of one table of a cut. */
    private static final class Section {
        private final long table;
        private final int index;
        private @Nullable Future<RecordMetadata> first;
        private int slices;
        private long rows;

        Section(long table, int index) {
            this.table = table;
            this.index = index;
        }
    }

    SliceWriter(Publisher publisher, String topic) {
        this.publisher = publisher;
        this.topic = topic;
        this.bodyBytes = (int) Math.min(LARGEST_BODY, publisher.limits(topic).largest() - Slice.HEADER_BYTES);
    }

    void add(long table, Change change) {
        if (kind == Slice.Kind.CHANGES) {
            changes++;
        } else {
            sectionOf(table).rows++;
        }
        payload.add(table, change);
        if (payload.isFull()) {
            flush();
        }
    }

    private Section sectionOf(long table) {
        if (section == null || section.table != table) {
            flush();
            section = new Section(table, slices);
            if (sections.put(table, section) != null) {
                throw new IllegalStateException("the rows of a table must come together");
            }
        }
        return section;
    }

    void beginRows() {
        flush();
        kind = Slice.Kind.ROWS;
    }

    private void flush() {
        if (payload.isEmpty()) {
            return;
        }
        byte[] entry = payload.take();
        for (int from = 0; from < entry.length; from += bodyBytes) {
            int length = Math.min(bodyBytes, entry.length - from);
            Future<RecordMetadata> sent = send(new Slice(
                    kind, attempt, slices++, from + length == entry.length, ByteBuffer.wrap(entry, from, length)));
            if (section == null) {
                changeSlices++;
            } else if (section.slices++ == 0) {
                section.first = sent;
            }
        }
        if (System.nanoTime() - committedNanos > COMMIT_INTERVAL.toNanos()) {
            publisher.commit();
            committedNanos = System.nanoTime();
        }
    }

    private Future<RecordMetadata> send(Slice slice) {
        return publisher.send(new ProducerRecord<>(topic, 0, null, slice.write()));
    }

    boolean hasChanges() {
        return changes > 0;
    }

    /** Sends the seal, and leaves its transaction open. Without a basis the batch has no cut. */
    Seal.Placed seal(@Nullable Seal before, String catalog, Seal.@Nullable Basis basis) {
        flush();
        Map<Long, Seal.Rows> rows = new LinkedHashMap<>();
        sections.forEach((table, each) -> rows.put(
                table,
                new Seal.Rows(publisher.offsetOf(requireNonNull(each.first)), each.index, each.slices, each.rows)));
        Seal seal = new Seal(
                before == null ? UUID.randomUUID().toString() : before.history(),
                before == null ? 0 : before.number() + 1,
                attempt,
                changeSlices,
                changes + (before == null ? 0 : before.changes()),
                System.currentTimeMillis(),
                catalog,
                basis == null ? null : new Seal.Cut(basis, rows));
        Slice slice = new Slice(Slice.Kind.SEAL, attempt, slices, true, UTF_8.encode(Json.write(seal)));
        return new Seal.Placed(seal, publisher.offsetOf(send(slice)) + 1);
    }
}
