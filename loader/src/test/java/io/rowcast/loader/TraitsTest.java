package io.rowcast.loader;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowcast.core.Destination;
import io.rowcast.core.Row;
import io.rowcast.core.Traits;
import io.rowcast.core.Write;
import io.rowcast.core.role.BatchTarget;
import io.rowcast.testkit.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TraitsTest extends OnEachEngine {
    private static final Traits ADDITIVE =
            new Traits(Map.of(), List.of("a"), List.of(), List.of(), Traits.Filling.ACCUMULATED);
    private static final Traits MULTIPLIED =
            new Traits(Map.of(), List.of(), List.of("n"), List.of(), Traits.Filling.COMPARED);
    private static final Traits MERGED =
            new Traits(Map.of(), List.of(), List.of(), List.of("a", "b"), Traits.Filling.MERGED);
    private static final String TABLE =
            "CREATE TABLE t (id integer, n integer, a integer, b integer, PRIMARY KEY (id, n))";

    /** What each write means, one at a time, in plain SQL. */
    private record Step(Write write, String sql) {}

    @Test
    void randomWritesEndAsTheyWouldOneByOne() {
        fixture.execute(TABLE, TABLE.replace(" t ", " expected "));
        for (Traits traits : List.of(ADDITIVE, MULTIPLIED, MERGED)) {
            Destination table = destination("t", traits);
            BatchTarget target = target(table);
            Random random = new Random(1);
            for (int batch = 0; batch < 120; batch++) {
                List<Step> steps = Stream.generate(() -> step(table, random))
                        .limit(1 + random.nextInt(8))
                        .toList();
                fixture.transaction(steps.stream()
                        .flatMap(step -> Stream.of(step.sql().split(";")))
                        .toArray(String[]::new));

                assertThat(apply(target, steps.stream().map(Step::write).toList()))
                        .isTrue();

                assertThat(fixture.rows("t")).as("%s", steps).isEqualTo(fixture.rows("expected"));
            }
        }
    }

    private static Step step(Destination table, Random random) {
        int id = random.nextInt(3);
        int n = random.nextInt(2);
        int value = random.nextInt(9);
        boolean first = random.nextBoolean();
        String column = first ? "a" : "b";
        String fields = first ? "%s ?" : "? %s";
        String key = id + " " + n + " ";
        String where = " WHERE id = " + id + " AND n = " + n;
        String set = "UPDATE expected SET " + column + " = "
                + (first && table.traits().equals(ADDITIVE) ? "coalesce(a, 0) + " : "") + value;
        Row row = row(table, key + fields.formatted(value));
        int kind = random.nextInt(10);
        if (kind < 5) {
            return new Step(
                    new Write.Upsert(table, row),
                    "INSERT INTO expected (id, n) VALUES (%d, %d) ON CONFLICT DO NOTHING;".formatted(id, n)
                            + set
                            + where);
        } else if (kind < 7) {
            return new Step(new Write.Mark(table, row), set + where);
        } else if (table.traits().equals(MERGED)) {
            return new Step(
                    new Write.Release(table, row(table, key + fields.formatted("-"))),
                    "UPDATE expected SET " + column + " = NULL" + where + "; DELETE FROM expected" + where
                            + " AND a IS NULL AND b IS NULL");
        } else if (kind == 7 || table.traits().equals(ADDITIVE)) {
            return new Step(delete(table, key + "? ?"), "DELETE FROM expected" + where);
        }
        Row family = row(table, id + " ? ? ?");
        return kind == 8
                ? new Step(new Write.Delete(table, family), "DELETE FROM expected WHERE id = " + id)
                : new Step(
                        new Write.MarkAll(table, family, row(table, "? ? " + fields.formatted(value))),
                        set + " WHERE id = " + id);
    }

    @Test
    void familyDeleteKeepsItsPlaceAmongPostponedWrites() {
        fixture.execute(
                "CREATE TABLE p (id integer PRIMARY KEY)",
                TABLE.replace("a integer", "a integer REFERENCES p"),
                "INSERT INTO t VALUES (2, 1, NULL, NULL)");
        Destination parent = destination("p", Traits.PLAIN);
        Destination table = destination("t", MULTIPLIED);

        assertThat(apply(
                        target(parent, table),
                        List.of(
                                insert(table, "1 1 7 -"),
                                delete(table, "1 ? ? ?"),
                                insert(table, "1 2 - -"),
                                delete(table, "2 ? ? ?"),
                                delete(table, "3 ? ? ?"),
                                insert(parent, "7"))))
                .isTrue();

        assertThat(fixture.rows("t")).containsExactly("1|2|<null>|<null>");
    }

    @Test
    void truncatesPickRowsAndStayInTheirShare() {
        fixture.execute(
                TABLE,
                "INSERT INTO t VALUES (1, 1, NULL, 0), (2, 1, 5, 0), (3, 1, 6, 0), (1, 2, NULL, 0), (2, 2, 5, 0)");
        Destination table = destination(
                "t",
                new Traits(
                        Map.of("n", engine == Engine.SQLITE ? "i1" : "1"),
                        List.of(),
                        List.of(),
                        List.of(),
                        Traits.Filling.COMPARED));
        BatchTarget target = target(table);

        apply(
                target,
                List.of(
                        new Write.Truncate(table, row(table, "? ? - ?")),
                        new Write.Truncate(table, row(table, "? ? 6 ?")),
                        new Write.MarkAll(table, row(table, "? ? 5 ?"), row(table, "? ? ? 9"))));
        assertThat(fixture.rows("t")).containsExactly("1|2|<null>|0", "2|1|5|9", "2|2|5|0");

        apply(target, List.of(new Write.Truncate(table)));
        assertThat(fixture.rows("t")).containsExactly("1|2|<null>|0", "2|2|5|0");
    }

    @Test
    void sumsAreExactOrRefused() {
        fixture.execute(
                "CREATE TABLE t (id integer PRIMARY KEY, a numeric(15, 2))",
                "INSERT INTO t VALUES (1, 0.1), (2, NULL)");
        Destination table = destination("t", ADDITIVE);
        BatchTarget target = target(table);
        Write unfit = upsert(table, "1 0.00000000000000000001");

        assertThat(apply(target, List.of(upsert(table, "1 0.2"), upsert(table, "2 -"), upsert(table, "3 -1.5"))))
                .isTrue();
        assertThat(apply(target, List.of(upsert(table, "2 1"), unfit))).isFalse();

        assertThat(refused).containsOnlyKeys(unfit);
        assertThat(fixture.query("SELECT id FROM t WHERE (id = 1 AND a = 0.3) OR (id = 2 AND a = 0) OR a = -1.5"))
                .hasSize(3);
    }

    @Test
    void streamsThatAddToTheSameRowsLoseNothing() {
        fixture.execute("CREATE TABLE t (id integer PRIMARY KEY, a integer)");
        List<Runnable> streams = new ArrayList<>();
        for (int stream = 0; stream < 3; stream++) {
            Destination table = destination("t", ADDITIVE);
            BatchTarget target = target(table);
            streams.add(() -> IntStream.range(0, 30).forEach(batch -> {
                List<Write> writes = IntStream.range(batch * 5, batch * 5 + 5)
                        .mapToObj(id -> upsert(table, id + " 1"))
                        .toList();
                assertThat(apply(target, writes)).isTrue();
            }));
        }

        streams.stream()
                .map(stream -> CompletableFuture.runAsync(stream, work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(fixture.value("SELECT count(*), min(a), max(a) FROM t")).isEqualTo("150|3|3");
    }
}
