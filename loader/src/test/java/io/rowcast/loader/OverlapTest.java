package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowcast.core.Destination;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.store.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Chunks of about ten writes, so that nearly every write is given while the target works on earlier ones. */
class OverlapTest extends OnEachEngine {
    private Destination seat;

    private BatchTarget overlapping() {
        fixture.execute("CREATE TABLE seat (id integer PRIMARY KEY, code integer UNIQUE CHECK (code > 0))");
        seat = destination("seat", Traits.PLAIN);
        return target(new Limits(3000, new Scratch(folder), true), seat);
    }

    private List<Write> inserts(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> insert(seat, id + " " + id))
                .toList();
    }

    /** Codes pass from row to row, which a folded chunk is now and then refused for. */
    @Test
    void randomBatchesEndAsTheirModelDoes() {
        BatchTarget target = overlapping();
        Map<Integer, Integer> model = new TreeMap<>();
        Random random = new Random(1);
        for (int batch = 0; batch < 20; batch++) {
            List<Write> writes = new ArrayList<>();
            while (writes.size() < 80) {
                int id = 10 + random.nextInt(40);
                int code = 1 + random.nextInt(80);
                Integer old = model.get(id);
                if (old != null && random.nextInt(4) == 0) {
                    writes.add(delete(seat, id + " " + model.remove(id)));
                } else if (!model.containsValue(code)) {
                    model.put(id, code);
                    writes.add(
                            old == null
                                    ? insert(seat, id + " " + code)
                                    : update(seat, id + " " + old, id + " " + code));
                }
            }

            assertThat(apply(target, writes)).isTrue();
            assertThat(fixture.rows("seat"))
                    .containsExactlyInAnyOrderElementsOf(model.entrySet().stream()
                            .map(row -> row.getKey() + "|" + row.getValue())
                            .toList());
        }
    }

    @Test
    void refusalInAnyChunkIsToldOnceAndHoldsBackItsRow() {
        BatchTarget target = overlapping();
        Write bad = insert(seat, "999 0");
        for (int place = 0; place < 40; place += 3) {
            List<Write> writes = new ArrayList<>(inserts(1, 41));
            writes.add(place, bad);
            writes.add(place + 12 > writes.size() ? writes.size() : place + 12, update(seat, "999 0", "999 -1"));
            refused.clear();

            assertThat(apply(target, writes)).isFalse();
            assertThat(refused).hasSize(1);
            assertThat(refused.values()).allMatch(words -> words.contains("id=999"));
            assertThat(fixture.count("seat")).isZero();
        }
    }

    @Test
    void batchThatFailsHalfWayLeavesNothingAndFreesTheSession() {
        BatchTarget target = overlapping();

        assertThatThrownBy(() -> target.apply(
                        receiver -> {
                            inserts(1, 100).forEach(receiver);
                            throw new IllegalStateException("no more");
                        },
                        listener,
                        AT,
                        AT))
                .hasMessage("no more");
        target.undo();

        fixture.execute("INSERT INTO seat VALUES (1, 1)");
        assertThat(apply(target, inserts(2, 100))).isTrue();
        assertThat(fixture.count("seat")).isEqualTo(99);
    }

    @Test
    void loadKeepsWhatItSavedAndUndoesTheRest() {
        BatchTarget target = overlapping();

        try (BatchTarget.Load load = target.load(List.of(seat), AT, listener)) {
            inserts(1, 51).forEach(load::write);
            load.save();
            inserts(51, 101).forEach(load::write);
        }
        assertThat(fixture.count("seat")).isEqualTo(50);

        try (BatchTarget.Load load = target.load(List.of(seat), AT, listener)) {
            inserts(51, 101).forEach(load::write);
            assertThat(load.finish(AT)).isTrue();
        }
        assertThat(fixture.count("seat")).isEqualTo(100);
    }
}
