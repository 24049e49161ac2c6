package io.rowcast.sites.lane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Change;
import io.rowcast.core.Column;
import io.rowcast.core.Row;
import io.rowcast.core.Table;
import io.rowcast.core.TableName;
import io.rowcast.core.type.OpaqueType;
import io.rowcast.core.type.TextType;
import io.rowcast.database.ChangeLog;
import io.rowcast.database.Json;
import io.rowcast.store.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LaneTest {
    private static final Table TABLE = table(Column.of("v", TextType.UNLIMITED, true));

    private final FakePeer peer = new FakePeer();
    private final Incoming incoming = new Incoming(peer.lane(), false, false, false);
    private final List<Change> journal = new ArrayList<>();
    private Want.Taken taken = Want.Taken.NOTHING;

    private static Table table(Column second) {
        return new Table(
                TableName.of("t"),
                "postgresql",
                List.of(Column.of("id", TextType.UNLIMITED, false), second),
                List.of("id"),
                List.of(),
                List.of());
    }

    private Outgoing sender(long acknowledged) {
        Outgoing outgoing = new Outgoing(peer.lane());
        outgoing.resume(
                "history",
                acknowledged,
                Catalog.of("public", "db", Map.of(TABLE, "stamp"), List.of()),
                List.of(TABLE),
                false);
        return outgoing;
    }

    private static Change insert(long id) {
        return new Change.Insert(TABLE, Row.of(Long.toString(id), "a\tb\\N\n"));
    }

    private static void pack(Outgoing outgoing, long last) {
        long after = outgoing.end();
        outgoing.pack(new Place(last, last), Instant.EPOCH, changes -> {
            for (long batch = after + 1; batch <= last; batch++) {
                changes.accept(insert(batch));
            }
        });
    }

    private void drain() {
        try (LaneDrain drain =
                new LaneDrain(incoming, taken, List.of(new ChangeLog.Followed(TABLE, "stamp")), List.of(), false)) {
            List<Change> batch = new ArrayList<>();
            drain.sendTo(recorded -> batch.add(recorded.change()));
            journal.addAll(batch);
            taken = drain.claim().map(text -> Json.read(text, Want.Taken.class)).orElse(taken);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void lostParcelsAndLateAcknowledgementsLoseAndRepeatNothing(int seed) {
        Random random = new Random(seed);
        Outgoing outgoing = sender(0);
        for (int step = 0; step < 500; step++) {
            switch (random.nextInt(9)) {
                case 0, 1 -> pack(outgoing, outgoing.end() + 1 + random.nextInt(3));
                case 2, 3 -> drain();
                case 4 -> incoming.acknowledge(taken);
                case 5, 6 -> outgoing.settle(place -> true);
                case 7 -> outgoing = sender(outgoing.acknowledged());
                default -> {
                    peer.parcels.clear();
                    outgoing = sender(outgoing.acknowledged());
                }
            }
        }
        assertThat(journal).hasSizeGreaterThan(20);
        assertThat(journal)
                .isEqualTo(IntStream.rangeClosed(1, journal.size())
                        .mapToObj(LaneTest::insert)
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "1\ta\tb", "1\ta\n2", "1\ta\r", "1\ta\\", "1\t\\.", "1\t\\U", "1\ta\\N", "1\\\tb"})
    void aRowThatATargetCouldReadOtherwiseIsRefusedWithItsWholeBatch(String line) {
        sender(0).pack(new Place(1, 1), Instant.EPOCH, changes -> {
            changes.accept(insert(1));
            changes.accept(new Change.Insert(TABLE, Row.ofLine(line.getBytes(UTF_8))));
        });
        assertThatThrownBy(this::drain).hasMessageContainingAll("node north", "malformed row of table t");
        assertThat(taken).isEqualTo(Want.Taken.NOTHING);
    }

    @Test
    void anAnswerStandsOnlyAsLongAsTheBundlesThatItCameWith() {
        Outgoing outgoing = sender(0);
        pack(outgoing, 1);
        incoming.ask();
        outgoing.tell(incoming.said().question(), Streams.State.STREAMING, null);
        sender(0);
        assertThat(incoming.isAnswered()).isTrue();

        peer.parcels.clear();
        sender(0);
        assertThat(incoming.isAnswered()).isFalse();
    }

    @Test
    void whatWasPackedByOtherRulesIsWithdrawnBeforeTheStreamRuns() {
        pack(sender(0), 1);
        Lane same = peer.lane();
        Outgoing.sweep(peer, List.of(new Outgoing(same)));
        assertThat(peer.parcels).isNotEmpty();

        Lane masked = new Lane(peer, same.node(), same.pipe(), same.name(), "with a mask", same.opened());
        Outgoing.sweep(peer, List.of(new Outgoing(masked)));

        assertThat(peer.parcels).isEmpty();
        pack(sender(0), 2);
        drain();
        assertThat(journal).containsExactly(insert(1), insert(2));
    }

    @Test
    void aFrameThatIsCutShortAnywhereIsRefused() {
        pack(sender(0), 1);
        List<byte[]> frames = peer.parcels.values().iterator().next();
        byte[] whole = frames.get(0);
        for (int length = 1; length < whole.length; length++) {
            frames.set(0, Arrays.copyOf(whole, length));
            assertThatThrownBy(this::drain).hasMessageContaining("cut short or corrupt");
        }
        assertThat(journal).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            character varying(20) # true
            numeric(10,2)[] # true
            timestamp(3) with time zone # true
            int(10) unsigned # true
            text references secret # false
            text default f() # false
            text; DROP TABLE t # false
            text FROM secret # false
            "odd type" # false
            """)
    void aHubTakesOnlyThePlainNameOfATypeFromAMember(String declared, boolean plain) {
        Column sent = new Column("v", new OpaqueType(declared), declared, true, Column.Origin.COMPUTED, "f()");
        assertThat(Distrust.strip(table(sent)).column("v"))
                .isEqualTo(
                        plain
                                ? new Column("v", sent.type(), declared, true, Column.Origin.PLAIN, null)
                                : Column.of("v", TextType.UNLIMITED, true));
    }
}
