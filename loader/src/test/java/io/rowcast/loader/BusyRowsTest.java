package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.Position;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.store.scratch.Scratch;
import io.rowcast.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Chunks of about fifty writes, with room for eight rows to wait. */
class BusyRowsTest extends OnEachEngine {
    private Destination till;
    private Destination sale;

    private BatchTarget tills(String more) {
        fixture.execute(
                "CREATE TABLE till (id integer PRIMARY KEY, code integer UNIQUE, total integer CHECK (total >= 0), note text)",
                "CREATE TABLE sale (id integer PRIMARY KEY, till integer" + more + ", n integer)",
                "INSERT INTO till VALUES (1, 1, 0, 'a')");
        till = destination("till", Traits.PLAIN);
        sale = destination("sale", Traits.PLAIN);
        return target(new Limits(10_000, new Scratch(folder), true), till, sale);
    }

    /** As a batch, and not a repair. */
    @Override
    boolean apply(BatchTarget target, List<? extends Write> writes) {
        Position from = target.position().orElseThrow();
        return target.apply(writes::forEach, listener, from, from.at(from.batch() + 1));
    }

    private List<Write> sales(int from, int to) {
        List<Write> writes = new ArrayList<>();
        for (int total = from; total < to; total++) {
            writes.add(insert(sale, total + " 1 0"));
            writes.add(update(till, "1 1 " + total + " a", "1 1 " + (total + 1) + " ?"));
        }
        return writes;
    }

    @Test
    void aCounterIsWrittenNoMoreOftenInALargerBatch() {
        BatchTarget target = tills(" REFERENCES till");

        assertThat(apply(target, sales(0, 3000))).isTrue();

        fixture.assertHolds("till", "1|1|3000|a");
        if (engine == Engine.POSTGRESQL) {
            // Each version takes the next place in the page, and the batch has some 200 chunks.
            assertThat(fixture.count("(SELECT FROM till WHERE ctid < '(0,15)') early"))
                    .isOne();
        }
    }

    @Test
    void aRefusalNamesTheWriteThatWasGiven() {
        BatchTarget target = tills("");
        Write bad = update(till, "1 1 300 a", "1 1 -1 b");
        List<Write> writes = sales(0, 300);
        writes.addAll(List.of(bad, update(till, "1 1 -1 b", "1 1 -2 c")));

        assertThat(apply(target, writes)).isFalse();

        assertThat(refused).containsOnlyKeys(bad);
        fixture.assertHolds("till", "1|1|0|a");
    }

    @Test
    void anUpdateNeverWaitsPastACascadeOrATruncate() {
        BatchTarget target = tills(" REFERENCES till ON UPDATE CASCADE");
        List<Write> writes = sales(0, 300);
        writes.addAll(List.of(update(sale, "7 1 0", "7 1 5"), update(till, "1 1 300 a", "2 1 300 a")));
        for (int id = 0; id < 300; id++) {
            int n = id == 7 ? 5 : 0;
            writes.add(update(sale, id + " 1 " + n, id + " 2 " + n));
        }
        assertThat(apply(target, writes)).isTrue();
        fixture.assertHolds("(SELECT * FROM sale WHERE n > 0) changed", "7|2|5");

        fixture.execute("DELETE FROM sale", "UPDATE till SET id = 1");
        writes = sales(0, 300);
        writes.addAll(List.of(new Write.Truncate(sale, null), new Write.Truncate(till, null)));
        assertThat(apply(target, writes)).isTrue();
        fixture.assertHolds("till");
    }

    /** Rows come, go, and change their keys and their codes, among many updates that change neither. */
    @Test
    void randomBatchesEndAsTheirModelDoes() {
        BatchTarget target = tills("");
        Map<Integer, List<Integer>> model = new TreeMap<>();
        Random random = new Random(2);
        fixture.execute("DELETE FROM till");
        for (int batch = 0; batch < 6; batch++) {
            List<Write> writes = new ArrayList<>();
            while (writes.size() < 600) {
                int id = random.nextInt(14);
                int other = random.nextInt(14);
                int code = random.nextInt(30);
                boolean isFree = model.values().stream().noneMatch(row -> row.get(0) == code);
                String before = model.containsKey(id) ? text(id, model.get(id), " ") : null;
                int kind = random.nextInt(20);
                if (before == null) {
                    if (isFree) {
                        model.put(id, List.of(code, 0));
                        writes.add(insert(till, text(id, model.get(id), " ")));
                    }
                } else if (kind == 0) {
                    model.remove(id);
                    writes.add(delete(till, before));
                } else {
                    List<Integer> old = model.remove(id);
                    int now = kind == 1 && !model.containsKey(other) ? other : id;
                    model.put(now, List.of(kind == 2 && isFree ? code : old.get(0), writes.size()));
                    writes.add(update(till, before, text(now, model.get(now), " ")));
                }
            }

            assertThat(apply(target, writes)).isTrue();
            assertThat(fixture.rows("till"))
                    .containsExactlyInAnyOrderElementsOf(model.entrySet().stream()
                            .map(row -> text(row.getKey(), row.getValue(), "|"))
                            .toList());
        }
    }

    private static String text(int id, List<Integer> row, String between) {
        return id + between + row.get(0) + between + row.get(1) + between + "a";
    }
}
