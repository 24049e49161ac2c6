package io.rowcast.kafka.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Change;
import io.rowcast.core.Images;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.ColumnType;
import io.rowcast.kafka.event.ReadEvent;
import io.rowcast.kafka.event.RowShape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class TopicDrainTest {
    private static final long DAY = Duration.ofDays(1).toMillis();
    private static final String TOAST = "__debezium_unavailable_value";
    private static final Topic TOPIC = new Topic("t", "id", 2, TableName.of("t"), Optional.of(Duration.ofDays(1)));

    private final long now = System.currentTimeMillis();
    private final List<Change> sent = new ArrayList<>();

    private record NoTarget() implements RowShape.Targets {
        @Override
        public Optional<ColumnType> typeOf(String field) {
            return Optional.empty();
        }

        @Override
        public boolean isStated(String field) {
            return false;
        }

        @Override
        public void requireUnused(String field) {}

        @Override
        public boolean holdsAny(String field, Predicate<String> test) {
            return false;
        }
    }

    /** Both partitions are read up to offset 5. */
    private static Checkpoint.Progress readAt(long millis) {
        return new Checkpoint.Progress(
                "id", millis, List.of(5L, 5L), List.of(0, 0), false, List.of(), null, null, Order.FIRST, Order.FIRST);
    }

    private TopicDrain drain(Checkpoint.Progress from) {
        Table table = new RowShape(create(0, 0, now).requireEvent(), new NoTarget()).table(TOPIC.table());
        return new TopicDrain(
                TOPIC, new Changes(TOPIC, table, new HashMap<>(), NoTarget::new, ""), NoTarget::new, from, Map.of());
    }

    private static Message create(int partition, long offset, long millis) {
        return message(partition, offset, millis, 1, "'op':'c','after':{'id':1,'body':'x'}");
    }

    private static Message message(int partition, long offset, long millis, int id, String envelope) {
        return Message.of(
                new ConsumerRecord<>(
                        "t",
                        partition,
                        offset,
                        millis,
                        TimestampType.CREATE_TIME,
                        0,
                        0,
                        ("{\"id\":" + id + "}").getBytes(UTF_8),
                        ("{" + envelope + "}").replace('\'', '"').getBytes(UTF_8),
                        new RecordHeaders(),
                        Optional.empty()),
                new ReadEvent.Parser(),
                false);
    }

    private void take(TopicDrain drain, Message message) {
        drain.take(message, (change, from) -> sent.add(change));
        drain.advance(message.raw().partition(), message.raw().offset() + 1);
    }

    private Message firstHalf(int id, int lsn) {
        Message delete = message(0, 5, now, id, "'op':'d','before':{'id':%d},'source':{'lsn':%d}".formatted(id, lsn));
        delete.raw().headers().add("__debezium.newkey", new byte[0]);
        return delete;
    }

    private Message secondHalf(int id, int lsn) {
        return message(
                1, 5, now, id, "'op':'c','after':{'id':%d,'body':'%s'},'source':{'lsn':%d}".formatted(id, TOAST, lsn));
    }

    @Test
    void aRowTakesNoValuesFromAnotherRowsKeyChange() {
        TopicDrain drain = drain(readAt(now));
        take(drain, firstHalf(1, 100));
        take(drain, secondHalf(11, 100));
        // The create of 12 and the delete of 3 are in partitions that lag.
        take(drain, firstHalf(2, 200));
        take(drain, secondHalf(13, 300));

        assertThat(sent)
                .map(change -> Images.all(change).stream()
                        .map(row -> row.fields().text(0))
                        .toList())
                .containsExactly(List.of("1", "11"), List.of("2"), List.of("13", "13"));
    }

    @Test
    void theDeleteOfAKeyChangeWaitsOnlyForACreateThatIsStillToCome() {
        TopicDrain early = drain(readAt(now));
        take(early, firstHalf(1, 100));
        early.finish((change, from) -> sent.add(change));
        assertThat(sent).isEmpty();

        TopicDrain late = drain(early.progress());
        take(late, message(1, 5, now + 1, 11, "'op':'c','after':{'id':11,'body':'x'},'source':{'lsn':100}"));
        take(late, firstHalf(1, 100));
        late.finish((change, from) -> sent.add(change));
        assertThat(sent).hasExactlyElementsOfTypes(Change.Insert.class, Change.Delete.class);
    }

    @Test
    void aTransactionThatCommitsLaterIsNoRepeatThoughItWroteEarlier() {
        TopicDrain drain = drain(readAt(now));
        String source = "'source':{'lsn':%d,'sequence':'[\\'%d\\',\\'%1$d\\']'}";
        take(drain, message(0, 5, now, 7, "'op':'c','after':{'id':7,'body':'x'}," + source.formatted(200, 50)));
        take(drain, message(0, 6, now, 1, "'op':'d','before':{'id':1}," + source.formatted(100, 210)));
        take(drain, secondHalf(11, 100));

        assertThat(sent).hasExactlyElementsOfTypes(Change.Insert.class, Change.Update.class);
    }

    @Test
    void aCheckpointNeedsNoMarksOfTheLog() {
        String text = Checkpoint.first("public")
                .with(new TreeMap<>(Map.of("t", readAt(now))))
                .text();
        Checkpoint older = Checkpoint.parse(text.replace("\"small\":null,\"logged\":null,", ""));

        assertThat(text).contains("\"small\":null,\"logged\":null,");
        assertThat(drain(older.topics().get("t")).progress().logged()).isEmpty();
    }

    @Test
    void aHoleIsAsOldAsWhatCameBeforeIt() {
        TopicDrain drain = drain(readAt(now - 3 * DAY));
        assertThat(drain.mayHaveMissedDeletes(create(0, 9, now))).isTrue();

        take(drain, create(0, 5, now - DAY / 2));
        assertThat(drain.mayHaveMissedDeletes(create(0, 9, now))).isFalse();
        assertThat(drain(drain.progress()).mayHaveMissedDeletes(create(1, 9, now)))
                .isTrue();
    }

    @Test
    void aHoleAfterALongSilenceIsNoBreakForAStreamThatKeptUp() {
        TopicDrain drain = drain(readAt(now - 3 * DAY));
        drain.noteEnd(0, 5);
        drain.noteEnd(1, 6);
        assertThat(drain(drain.progress()).mayHaveMissedDeletes(create(1, 9, now)))
                .isTrue();

        drain.noteEnd(1, 5);
        TopicDrain next = drain(drain.progress());
        assertThat(next.mayHaveMissedDeletes(create(1, 9, now))).isFalse();
        next.noteEnd(0, 5);
        next.noteEnd(1, 5);
        assertThat(next.progress()).isEqualTo(drain.progress());
    }
}
